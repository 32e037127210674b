//! Plants a kart circuit's rows and scattered scenery on the ground that its track and pieces leave free.

use std::f64::consts::FRAC_PI_2;

use bevy::math::{DVec2, Vec2, Vec3Swizzles};

use super::{builder::TownBuilder, circuit::size_in_metres, octagon::Octagon};
use crate::{
    content::{
        Name, Result, Side,
        budget::Item,
        city::{
            map::Circuit,
            piece::Piece,
            trackside::{TracksideRow, TracksideScatter},
        },
        stunt::block::Facing,
    },
    world::{
        origin::Origin,
        route::Route,
        scatter::{HECTARE, clumpiness, spots},
    },
};

const FACINGS: [Facing; 4] = [Facing::North, Facing::East, Facing::South, Facing::West];
/// A row's models may come this much nearer to the track than its `gap`, since the route is only sampled.
const SLACK_METRES: f64 = 0.3;
/// Models may overlap by this share of their radius, as the crowns of trees do.
const OVERLAP_SHARE: f64 = 0.3;

struct Planter<'a, 'town> {
    builder: &'a mut TownBuilder<'town>,
    route: &'a Route,
    half_width: f64,
    size: DVec2,
    /// The ground that pieces and earlier models have taken.
    taken: Vec<Octagon>,
}

/// A model at one scale.
struct Plant<'a> {
    model: &'a Name,
    scale: f32,
    radius: f64,
}

pub fn plant(builder: &mut TownBuilder, circuit: &Circuit, route: &Route) -> Result<()> {
    if circuit.rows.is_empty() && circuit.scenery.is_empty() {
        return Ok(());
    }
    let mut planter = Planter {
        builder,
        route,
        half_width: f64::from(circuit.width) / 2.0,
        size: size_in_metres(circuit).as_dvec2(),
        taken: Vec::new(),
    };
    for piece in circuit.under.iter().chain(&circuit.pieces) {
        planter.keep_off(piece)?;
    }
    for (index, row) in circuit.rows.iter().enumerate() {
        planter.builder.origin = Origin::Entry("rows", index);
        planter.plant_row(row)?;
    }
    for (index, rule) in circuit.scenery.iter().enumerate() {
        planter.builder.origin = Origin::Entry("scenery", index);
        planter.scatter(rule, index as u64)?;
    }
    Ok(())
}

impl Planter<'_, '_> {
    fn keep_off(&mut self, piece: &Piece) -> Result<()> {
        match *piece {
            Piece::Floor { area, .. }
            | Piece::Wall { area, .. }
            | Piece::Deck { area, .. }
            | Piece::Clear { area } => {
                self.taken.push(Octagon::of(area));
            }
            Piece::Prop {
                ref model,
                at,
                scale,
                ..
            } => {
                let radius = self.plant_of(model, scale)?.radius;
                self.taken.push(round(Vec2::from(at).as_dvec2(), radius));
            }
            Piece::Ramp {
                from, to, width, ..
            } => {
                self.taken
                    .push(Octagon::line(from.into(), to.into(), width));
            }
            Piece::Props {
                ref model,
                from,
                to,
                ..
            } => {
                let width = 2.0 * self.plant_of(model, 1.0)?.radius as f32;
                self.taken
                    .push(Octagon::line(from.into(), to.into(), width));
            }
            Piece::Picture { .. } | Piece::Lamp { .. } => {}
        }
        Ok(())
    }

    fn plant_of<'a>(&mut self, model: &'a Name, scale: f32) -> Result<Plant<'a>> {
        let source = self.builder.source;
        let radius = self.builder.assets.model(model, Some(source))?.radius() * scale;
        Ok(Plant {
            model,
            scale,
            radius: radius.into(),
        })
    }

    fn plant_row(&mut self, row: &TracksideRow) -> Result<()> {
        let plant = self.plant_of(&row.model, row.scale)?;
        let route = self.route;
        let [first, last] = row
            .along
            .map(|laps| (laps * route.points.len() as f64) as isize);
        for side in Side::BOTH {
            if row.side == Some(side.other()) {
                continue;
            }
            // Models are spaced by their own distance, which in a bend is not the track's.
            let mut last_place: Option<DVec2> = None;
            for index in (first..last).map(|points| route.ahead(0, points)) {
                let outward = route.forward(index).xz().perp() * side.sign();
                let reach = self.half_width + row.gap + plant.radius;
                let at = route.points[index].position.xz() + outward * reach;
                if last_place.is_some_and(|last| last.distance(at) < row.every - SLACK_METRES) {
                    continue;
                }
                let room = [row.gap - SLACK_METRES, f64::MAX];
                if self.stand(&plant, at, facing_along(-outward), room)? {
                    last_place = Some(at);
                }
            }
        }
        Ok(())
    }

    fn scatter(&mut self, rule: &TracksideScatter, seed: u64) -> Result<()> {
        let plant = self.plant_of(&rule.model, rule.scale)?;
        let tries = rule.density * self.size.element_product() / HECTARE;
        self.builder.charge(Item::PlacementTry, tries)?;
        for (at, mut rng) in spots(self.size, rule.density, seed) {
            if clumpiness(at, seed) <= rule.cover {
                self.stand(&plant, at, FACINGS[rng.below(FACINGS.len())], rule.distance)?;
            }
        }
        Ok(())
    }

    /// Stands a model, if the ground is free and its distance from the track is within `room`. Returns whether it did.
    fn stand(&mut self, plant: &Plant, at: DVec2, facing: Facing, room: [f64; 2]) -> Result<bool> {
        let tests = self.route.points.len() + self.taken.len();
        self.builder.charge(Item::OverlapTest, 4.0 * tests as f64)?;

        let to_middle = (self.route.points.iter())
            .map(|point| point.position.xz().distance_squared(at))
            .fold(f64::MAX, f64::min)
            .sqrt();
        let to_track = to_middle - self.half_width - plant.radius;
        // A model stands square to the map, so on a slanting track its corner is nearer than its side.
        let covers_track = self.route.points.iter().any(|point| {
            let outside = (point.position.xz() - at).abs() - plant.radius;
            outside.max(DVec2::ZERO).length() < self.half_width - SLACK_METRES
        });
        let to_fence = at.min(self.size - at).min_element() - plant.radius;
        let footprint = round(at, plant.radius * (1.0 - OVERLAP_SHARE));
        let is_free = (room[0]..=room[1]).contains(&to_track)
            && !covers_track
            && to_fence > 0.0
            && !self.taken.iter().any(|taken| taken.overlaps(footprint));
        if is_free {
            self.taken.push(footprint);
            self.builder
                .prop(plant.model, at.as_vec2(), facing, plant.scale)?;
        }
        Ok(is_free)
    }
}

/// The octagon round a circle.
fn round(centre: DVec2, radius: f64) -> Octagon {
    let centre = centre.as_vec2();
    Octagon::line(centre, centre, 2.0 * radius as f32)
}

/// The point of the compass that is nearest to a direction.
fn facing_along(direction: DVec2) -> Facing {
    let quarters = (libm::atan2(direction.x, -direction.y) / FRAC_PI_2).round() as i32;
    FACINGS[quarters.rem_euclid(4) as usize]
}
