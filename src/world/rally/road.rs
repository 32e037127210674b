//! The road: a spline of cubic Bézier curves through the control points, as evenly spaced stations.

use bevy::math::{DVec2, DVec3, Vec3Swizzles};

use super::land::{GroundLayer, Shape, Stroke};
use crate::{
    content::{
        Result, Source,
        planar::Ground,
        rally::map::{Rally, TILE_METRES},
        stunt::block::Material,
    },
    world::{
        arena::{GRID_POINTS, RUN_OFF_POINTS},
        curve::smoothstep,
        route::{Route, SPACING, Waypoint},
    },
};

const MAX_METRES: f64 = 20_000.0;
/// The least that is raced of a point-to-point road, in stations.
const MIN_RACED_STATIONS: usize = 25;
const STEEPEST: f64 = 0.2;
/// The width of a road whose first point gives none.
const USUAL_WIDTH: f64 = 12.0;
/// How far a curve's handles reach, as a share of the distance between its ends.
const HANDLE_SHARE: f64 = 0.36;

pub struct Road {
    pub route: Route,
    /// The metres from the start to each control point, and on a circuit then round to the first again.
    knots: Vec<f64>,
    surfaces: Vec<Ground>,
}

/// A place on the road's middle line.
#[derive(Clone, Copy)]
pub struct Station {
    pub at: DVec2,
    pub ahead: DVec2,
    pub height: f64,
    pub half_width: f64,
}

impl Station {
    /// `side` is -1 on the left and 1 on the right.
    pub fn edge(&self, side: f64, gap: f64) -> DVec2 {
        self.at + self.ahead.perp() * (side * (self.half_width + gap))
    }
}

fn waypoint(at: DVec2, height: f64, half_width: f64) -> Waypoint {
    let position = DVec3::new(at.x, height, at.y);
    Waypoint {
        position,
        up: DVec3::Y,
        half_width,
        surface: Some(Material::Concrete),
        pace_kmh: None,
        railed: true,
    }
}

/// A point of a cubic Bézier curve, by de Casteljau's algorithm.
fn bezier([a, b, c, d]: [DVec2; 4], t: f64) -> DVec2 {
    let middle = b.lerp(c, t);
    let early = a.lerp(b, t).lerp(middle, t);
    let late = middle.lerp(c.lerp(d, t), t);
    early.lerp(late, t)
}

impl Road {
    pub fn new(map: &Rally, source: &Source) -> Result<Self> {
        check(map, source)?;
        let count = map.points.len();
        let at = |index: usize| DVec2::from(map.points[index % count].at);
        let tangent = |index: usize| {
            let [before, after] =
                [index + count - 1, index].map(|from| (at(from + 1) - at(from)).normalize());
            match index {
                0 if map.point_to_point => after,
                _ if map.point_to_point && index == count - 1 => before,
                _ => (before + after).normalize_or(after),
            }
        };
        let widths: Vec<f64> = carried(map.points.iter().map(|point| point.width), USUAL_WIDTH);

        let mut corners: Vec<Waypoint> = Vec::new();
        let mut knots = Vec::new();
        let mut metres = 0.0;
        for index in 0..count - usize::from(map.point_to_point) {
            let next = (index + 1) % count;
            let from = at(index);
            let to = at(next);
            let handle = from.distance(to) * HANDLE_SHARE;
            let controls = [
                from,
                from + tangent(index) * handle,
                to - tangent(next) * handle,
                to,
            ];
            let steps = from.distance(to).ceil();
            knots.push(metres);
            for t in (0..=steps as u32).map(|step| f64::from(step) / steps) {
                let place = bezier(controls, t);
                let eased = |from: f64, to: f64| from + (to - from) * smoothstep(t);
                let height = eased(map.points[index].height, map.points[next].height);
                let corner = waypoint(place, height, eased(widths[index], widths[next]) / 2.0);
                if let Some(last) = corners.last() {
                    metres += last.position.distance(corner.position);
                }
                corners.push(corner);
            }
        }
        knots.push(metres);
        let surfaces = carried(map.points.iter().map(|point| point.surface), Ground::Gravel);
        let mut route = Route::through(&corners, !map.point_to_point);
        if map.point_to_point {
            end_stage(&mut route, source)?;
        }
        Ok(Self {
            route,
            knots,
            surfaces,
        })
    }

    /// What a free drive has in place of a road: somewhere to start, and to be put back.
    pub fn spot(at: DVec2, ahead: DVec2) -> Self {
        let points = [at, at + ahead * 0.01]
            .map(|at| waypoint(at, 0.0, 0.0))
            .to_vec();
        Self {
            route: Route {
                points,
                closed: false,
            },
            knots: vec![0.0],
            surfaces: Vec::new(),
        }
    }

    /// How many stations it has; a free drive has none.
    pub fn stations(&self) -> usize {
        if self.surfaces.is_empty() {
            0
        } else {
            self.route.points.len()
        }
    }

    /// How many of its stations lead on to another.
    pub fn segments(&self) -> usize {
        self.stations()
            .saturating_sub(usize::from(!self.route.closed))
    }

    /// In metres.
    pub fn length(&self) -> f64 {
        self.knots[self.knots.len() - 1]
    }

    /// The metres from the start to a place that is counted in control points. Past the last, a circuit goes round again.
    pub fn metres(&self, along: f64) -> f64 {
        let count = self.surfaces.len();
        if !self.route.closed && along >= (count - 1) as f64 {
            return self.length();
        }
        let laps = along as usize / count;
        let index = along as usize % count;
        laps as f64 * self.length()
            + self.knots[index]
            + (self.knots[index + 1] - self.knots[index]) * along.fract()
    }

    pub fn station(&self, index: usize) -> Station {
        let index = self.route.ahead(index, 0);
        let Waypoint {
            position,
            half_width,
            ..
        } = self.route.points[index];
        Station {
            at: position.xz(),
            ahead: self.route.forward(index).xz().normalize_or(DVec2::X),
            height: position.y,
            half_width,
        }
    }

    pub fn station_at(&self, metres: f64) -> Station {
        let place = if self.route.closed {
            metres.rem_euclid(self.length()) / SPACING
        } else {
            metres.max(0.0) / SPACING
        };
        let from = self.station(place as usize);
        let to = self.station(place as usize + 1);
        Station {
            at: from.at.lerp(to.at, place.fract()),
            ahead: from
                .ahead
                .lerp(to.ahead, place.fract())
                .normalize_or(to.ahead),
            ..from
        }
    }

    pub fn surface(&self, index: usize) -> Ground {
        let passed = self
            .knots
            .partition_point(|&knot| knot <= index as f64 * SPACING);
        self.surfaces[(passed - 1).min(self.surfaces.len() - 1)]
    }

    /// The road from one station to a later one, wider by `margin`.
    pub fn shape(&self, index: usize, stations: usize, margin: f64) -> Shape {
        let from = self.station(index);
        Shape::line(
            from.at,
            self.station((index + stations).min(self.stations())).at,
            from.half_width + margin,
        )
    }

    /// The strokes of the parts that lie on the ground.
    pub fn strokes(&self) -> impl Iterator<Item = Stroke> {
        (0..self.segments())
            .filter(|&index| self.station(index).height < 0.1)
            .map(|index| Stroke {
                shape: self.shape(index, 1, 0.0),
                layer: GroundLayer::Road(self.surface(index)),
                along: ((index as f64 + 0.5) * SPACING) as f32,
            })
    }
}

/// Checks that a point-to-point road has room for a race, and makes computer drivers stop at its end.
fn end_stage(route: &mut Route, source: &Source) -> Result<()> {
    let least = GRID_POINTS + MIN_RACED_STATIONS + RUN_OFF_POINTS;
    if route.points.len() < least {
        let metres = least as f64 * SPACING;
        let message = format!("a `point_to_point` road must be {metres} m long or more");
        return Err(source.error_at_word("points", message));
    }
    if let Some(last) = route.points.last_mut() {
        last.pace_kmh = Some(0.0);
    }
    Ok(())
}

/// Each value, or else the last that was given.
fn carried<T: Copy>(values: impl Iterator<Item = Option<T>>, mut last: T) -> Vec<T> {
    let next = |value: Option<T>| {
        last = value.unwrap_or(last);
        last
    };
    values.map(next).collect()
}

fn check(map: &Rally, source: &Source) -> Result<()> {
    if map.points.len() < 3 {
        return Err(source.error_at_word(
            "points",
            "a road needs three `points` or more; with none, the map is a free drive",
        ));
    }
    let size = DVec2::from(map.size.map(f64::from)) * TILE_METRES;
    let mut metres = 0.0;
    for (index, point) in map.points.iter().enumerate() {
        let [at, next, after] =
            [0, 1, 2].map(|step| DVec2::from(map.points[(index + step) % map.points.len()].at));
        let rise = map.points[(index + 1) % map.points.len()].height - point.height;
        // A point-to-point road does not go on from its last point.
        let has_point = |step: usize| !map.point_to_point || index + step < map.points.len();
        if has_point(1) {
            metres += at.distance(next);
        }
        let cos_turn = (next - at)
            .normalize()
            .dot((after - next).normalize_or_zero());
        let fault = if at.cmpgt(size).any() {
            format!(
                "is outside the map, whose `size` is {} x {} m",
                size.x, size.y
            )
        } else if has_point(1) && at.distance(next) < 2.0 {
            "is less than 2 m from the next".into()
        } else if has_point(2) && cos_turn < -0.95 {
            "leads to one where the road turns back on itself; add a point to round the turn".into()
        } else if map.terrain.is_some() && point.height > 0.0 {
            "has a `height`, but a viaduct cannot stand on `terrain`; use `elevation`".into()
        } else if map.terrain.is_none() && (point.elevation.is_some() || point.camber != 0.0) {
            "has an `elevation` or a `camber`, so the map needs `terrain: ()`".into()
        } else if has_point(1) && rise.abs() > STEEPEST * at.distance(next) {
            let needed = rise.abs() / STEEPEST;
            format!("is too steep a climb to the next, which must be {needed:.0} m away")
        } else if index == 0 && point.height > 0.0 {
            "is the start, so it must be on the ground".into()
        } else if metres > MAX_METRES {
            format!("takes the road past the limit of {MAX_METRES} m")
        } else {
            continue;
        };
        return Err(source.error_at_entry(
            "points",
            index,
            format!("point {index}, {:?}, {fault}", (at.x, at.y)),
        ));
    }
    Ok(())
}
