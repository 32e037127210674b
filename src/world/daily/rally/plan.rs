//! A rally map as it is put together: its road's control points, its pieces, and the land in use.

use std::{fmt::Write, ops::Range};

use bevy::math::DVec2;

use super::{
    Model, Setting,
    circuit::{BRIDGE_METRES, Circuit, SAME_PART_METRES},
    polygon::MAP_METRES,
};
use crate::{
    content::{Side, planar::Ground, rally::map::Body},
    world::{daily::random::Choose, rng::Rng},
};

/// About how far apart the control points are.
const KNOT_METRES: f64 = 11.0;
const BRIDGE_HEIGHT_METRES: f64 = 5.0;
/// Half the length of a bridge's level deck.
const DECK_METRES: f64 = 18.0;

pub struct Plan<'a> {
    pub circuit: &'a Circuit,
    pub setting: &'a Setting,
    pub half_width: f64,
    pub pieces: Vec<String>,
    /// The stretches that are tarmac.
    pub paved: Vec<Range<f64>>,
    surface: Ground,
    /// The metres from the start to each control point, and then round to the first again.
    knots: Vec<f64>,
    taken: Vec<Plot>,
}

/// A disc of land that is in use.
struct Plot {
    centre: DVec2,
    radius: f64,
}

/// Models beside the road.
pub struct Row<'a> {
    pub model: &'a str,
    /// With none, it stands on both.
    pub side: Option<Side>,
    pub gap: f64,
    pub every: f64,
    pub body: Body,
}

impl<'a> Plan<'a> {
    pub fn new(circuit: &'a Circuit, setting: &'a Setting, rng: &mut Rng) -> Self {
        let count = (circuit.lap_metres / KNOT_METRES).round();
        let mut knots: Vec<f64> = (0..=count as u32)
            .map(|index| circuit.lap_metres * f64::from(index) / count)
            .collect();
        let mut paved = Vec::new();
        if let Some(crossing) = circuit.crossing {
            // The road levels out at every point, so each of the bridge's slopes must span just two.
            let offsets = [-BRIDGE_METRES, -DECK_METRES, DECK_METRES, BRIDGE_METRES];
            knots.retain(|knot| (knot - crossing.over).abs() > BRIDGE_METRES + KNOT_METRES / 2.0);
            knots.extend(offsets.map(|offset| crossing.over + offset));
            knots.sort_by(f64::total_cmp);
            paved.push(crossing.over - BRIDGE_METRES - 1.0..crossing.over + BRIDGE_METRES - 1.0);
        }
        Self {
            circuit,
            setting,
            half_width: rng.whole(13..=16) / 2.0,
            pieces: Vec::new(),
            paved,
            surface: *rng.pick(&setting.surfaces),
            knots,
            taken: Vec::new(),
        }
    }

    /// The entries of the map's `points`.
    pub fn points(&self) -> Vec<String> {
        let mut points = Vec::new();
        let mut last_surface = None;
        for &metres in &self.knots[..self.knots.len() - 1] {
            let mut fields = format!("at: {}", place(self.circuit.pose(metres).at));
            if points.is_empty() {
                let _ = write!(fields, ", width: {}", 2.0 * self.half_width);
            }
            let is_paved = self.paved.iter().any(|paved| paved.contains(&metres));
            let surface = if is_paved {
                Ground::Tarmac
            } else {
                self.surface
            };
            if last_surface.replace(surface) != Some(surface) {
                let _ = write!(fields, ", surface: {surface:?}");
            }
            if let Some(crossing) = self.circuit.crossing
                && (metres - crossing.over).abs() < DECK_METRES + 1.0
            {
                let _ = write!(fields, ", height: {BRIDGE_HEIGHT_METRES}");
            }
            points.push(format!("({fields})"));
        }
        points
    }

    /// A distance round the lap, counted in control points.
    pub fn along(&self, metres: f64) -> f64 {
        let last = self.knots.len() - 1;
        let metres = metres.rem_euclid(self.circuit.lap_metres);
        let index = self.knots[..last].partition_point(|&knot| knot <= metres) - 1;
        index as f64 + (metres - self.knots[index]) / (self.knots[index + 1] - self.knots[index])
    }

    /// Whether a place on the road is on the bridge or near its underpass.
    pub fn is_at_crossing(&self, metres: f64) -> bool {
        self.circuit.crossing.is_some_and(|crossing| {
            self.circuit.apart(metres, crossing.over) < BRIDGE_METRES + 4.0
                || self.circuit.apart(metres, crossing.under) < 26.0
        })
    }

    /// The distance from a place to the nearest edge of the road.
    pub fn room_at(&self, at: DVec2) -> f64 {
        self.room_among(at, self.circuit.samples())
    }

    /// As [`Self::room_at`], but leaving out the part of the road round `metres`.
    pub fn room_from_other_parts(&self, at: DVec2, metres: f64) -> f64 {
        let is_other = |other: &f64| self.circuit.apart(*other, metres) > SAME_PART_METRES / 2.0;
        self.room_among(at, self.circuit.samples().filter(is_other))
    }

    fn room_among(&self, at: DVec2, samples: impl Iterator<Item = f64>) -> f64 {
        let distances = samples.map(|metres| self.circuit.pose(metres).at.distance(at));
        distances.fold(f64::INFINITY, f64::min) - self.half_width
    }

    /// Whether a disc is on the map, clear of all that is in use, and `gap` or more from the road.
    pub fn is_free(&self, centre: DVec2, radius: f64, gap: f64) -> bool {
        let overlaps = |plot: &Plot| plot.centre.distance(centre) < plot.radius + radius;
        centre.min_element() > radius + 6.0
            && centre.max_element() < f64::from(MAP_METRES) - radius - 6.0
            && !self.taken.iter().any(overlaps)
            && self.room_at(centre) >= radius + gap
    }

    pub fn take(&mut self, centre: DVec2, radius: f64) {
        self.taken.push(Plot { centre, radius });
    }

    pub fn add_row(&mut self, stretch: &Range<f64>, row: Row) {
        let Row {
            model,
            side,
            gap,
            every,
            body,
        } = row;
        let from = self.along(stretch.start);
        let mut to = self.along(stretch.end);
        if to < from {
            to += (self.knots.len() - 1) as f64;
        }
        self.pieces.push(format!(
            "Row(model: {model:?}, along: ({from:.2}, {to:.2}), side: {side:?}, gap: {gap}, every: {every}, body: {body:?})"
        ));
        for side in Side::BOTH
            .into_iter()
            .filter(|each| side != Some(each.other()))
        {
            for metres in (stretch.start as i32..=stretch.end as i32).step_by(4) {
                let pose = self.circuit.pose(metres.into());
                self.take(pose.beside(side, self.half_width + gap), 1.5);
            }
        }
    }

    /// Adds a piece that follows a line. `opening` is its text up to `points`, such as `Land(`.
    pub fn add_band(&mut self, opening: &str, points: &[DVec2], width: f64) {
        let points: Vec<String> = points.iter().copied().map(place).collect();
        let points = points.join(", ");
        self.pieces
            .push(format!("{opening}points: [{points}], width: {width})"));
    }

    pub fn add_patch(&mut self, surface: Ground, points: &[DVec2], width: f64) {
        self.add_band(&format!("Patch(surface: {surface:?}, "), points, width);
    }

    /// Stands a solid model on land of its own, with its front towards `facing`.
    pub fn add_prop(&mut self, model: &Model, at: DVec2, facing: DVec2) {
        let Model {
            model,
            scale,
            radius,
            reversed,
        } = model;
        let facing = if *reversed { -facing } else { facing };
        let facing = libm::atan2(facing.x, -facing.y).to_degrees();
        self.add_band("Land(", &[at], 2.0 * radius + 16.0);
        self.pieces.push(format!(
            "Prop(model: {model:?}, at: {}, facing: {facing:.0}, scale: {scale}, body: Solid({radius}))",
            place(at)
        ));
        self.take(at, radius + 2.0);
    }
}

/// A place as a map file writes it.
pub fn place(at: DVec2) -> String {
    let at = at.clamp(DVec2::ZERO, DVec2::splat(MAP_METRES.into()));
    format!("({:.1}, {:.1})", at.x, at.y)
}
