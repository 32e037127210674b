//! Scenery that follows rules: rows beside the road, woods and rocks away from it, and what floats above.

use std::f64::consts::TAU;

use bevy::math::{DVec2, Vec3Swizzles};

use super::{
    Floater, Prop,
    bins::Bins,
    builder::{CAUSEWAY_MARGIN_METRES, RallyBuilder},
    land::{GroundLayer, Shape, Stroke, Wall, layer_at},
};
use crate::{
    content::{
        Name, Result, Side, Source,
        budget::Item,
        rally::map::{Body, Scatter, TILE_METRES},
    },
    world::{
        distance_field::{Disc, DistanceField},
        gate::GateKind,
        origin::Origin,
        rng::Rng,
        scatter::{HECTARE, clumpiness, spots},
    },
};

/// Scattered models come in this many sizes and turns, so that they share sprites.
const VARIANTS: usize = 4;
/// A row is walked in steps of this length, to find where each model is due.
const ROW_STEP_METRES: f64 = 0.25;

/// Where the models of a `Row` piece stand.
pub struct Row {
    /// Where it begins and ends, in control points.
    pub along: [f64; 2],
    /// With none, it stands on both.
    pub side: Option<Side>,
    /// Metres from the road's edge.
    pub gap: f64,
    /// Metres from one model to the next.
    pub every: f64,
}

impl RallyBuilder<'_> {
    /// Stands copies of `prop` beside the road, each facing it.
    pub fn plant_row(&mut self, prop: Prop, row: &Row, body: Body) -> Result<()> {
        let [from, to] = row.along.map(|along| self.road.metres(along));
        let steps = ((to - from) / ROW_STEP_METRES) as u32;
        for side in Side::BOTH {
            if row.side == Some(side.other()) {
                continue;
            }
            self.charge(Item::PlacementTry, steps.into())?;

            // Models are spaced by their own distance, which in a bend is not the road's.
            let mut last: Option<DVec2> = None;
            for step in 0..=steps {
                let station = self
                    .road
                    .station_at(from + f64::from(step) * ROW_STEP_METRES);
                let at = station.edge(side.sign(), row.gap);
                if let Some(last) = last {
                    let apart = at.distance(last);
                    // On the inside of a tight bend, the row's line runs backwards for a while.
                    let doubles_back =
                        (at - last).dot(station.ahead) < 0.0 && apart < 3.0 * row.every;
                    if doubles_back || apart < row.every - ROW_STEP_METRES / 2.0 {
                        continue;
                    }
                    if body == Body::Fence {
                        self.add_wall(Wall {
                            shape: Shape::line(last, at, 0.3),
                            heights: [-1.0, 3.0],
                        })?;
                    }
                }
                last = Some(at);

                let facing = -station.ahead.perp() * side.sign();
                let heading = libm::atan2(facing.x, -facing.y);
                self.stand(
                    Prop {
                        at,
                        heading,
                        ..prop
                    },
                    body,
                )?;
            }
        }
        Ok(())
    }

    /// An arch over the finish, and a flag on each side of a checkpoint.
    pub fn mark_gates(&mut self) -> Result<()> {
        for gate in self.gates.clone() {
            let index = match gate.kind {
                GateKind::Finish => 0,
                GateKind::Checkpoint => self.road.route.crossing(&gate).unwrap_or(0),
            };
            let station = self.road.station(index);
            let heading = libm::atan2(station.ahead.x, -station.ahead.y);
            if gate.kind == GateKind::Finish {
                let scale = (station.half_width as f32 + 1.5) / 7.5;
                let arch = self.model(&Name::like("rally_arch"), None, scale)?;
                self.stand(Prop::new(arch, station.at, heading, scale), Body::Nothing)?;
            } else if station.height == 0.0 && self.tiling.is_none() {
                let flag = self.model(&Name::like("rally_flag"), None, 1.0)?;
                for side in [-1.0, 1.0] {
                    self.stand(
                        Prop::new(flag, station.edge(side, 1.5), heading, 1.0),
                        Body::Nothing,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Scatters the scenery over the open land, and returns what floats above it.
    pub fn scatter_scenery(&mut self, strokes: &Bins<Stroke>) -> Result<Vec<Floater>> {
        let Self { map, landscape, .. } = *self;
        let road: Vec<Disc> = (self.road.route.points.iter())
            .map(|point| Disc {
                centre: point.position.xz().as_vec2(),
                radius: point.half_width as f32,
            })
            .collect();
        let ground = OpenGround {
            from_road: DistanceField::around(&road),
            strokes,
            taken: self.taken_ground(),
            size: DVec2::from(map.size.map(f64::from)) * TILE_METRES,
        };

        let (rules, source) = match (&map.scenery, self.tiling) {
            (Some(rules), _) => (&rules[..], self.source),
            (None, None) => (&landscape.scenery[..], self.landscape_source),
            (None, Some(_)) => (&[][..], self.source),
        };
        let origin_of = |index: usize| match map.scenery {
            Some(_) => Origin::Entry("scenery", index),
            None => Origin::Field("landscape"),
        };
        for (index, rule) in rules.iter().enumerate() {
            self.origin = origin_of(index);
            self.charge_tries(&ground, rule.density)?;
        }
        for (index, rule) in rules.iter().enumerate() {
            self.origin = origin_of(index);
            let seed = map.seed.wrapping_mul(64).wrapping_add(index as u64);
            self.scatter(rule, source, &ground, seed)?;
        }

        if map.mosaic.is_some() {
            return Ok(Vec::new());
        }
        self.origin = Origin::Field("landscape");
        self.scatter_floaters(&ground)
    }

    /// Each place that is tried is tested against the strokes and models that lie there.
    fn charge_tries(&self, ground: &OpenGround, density: f64) -> Result<()> {
        /// A test against a shape takes as long as this many of the budget's overlap tests.
        const TESTS_PER_SHAPE: f64 = 8.0;
        let area = ground.size.element_product();
        let tries = density * area / HECTARE + 1.0;
        let depth = ground.strokes.mean_depth(area) + ground.taken.mean_depth(area);
        self.charge(Item::PlacementTry, tries)?;
        self.charge(Item::OverlapTest, tries * depth * TESTS_PER_SHAPE)
    }

    fn scatter_floaters(&mut self, ground: &OpenGround) -> Result<Vec<Floater>> {
        let mut floaters = Vec::new();
        for (number, rule) in (100..).zip(&self.landscape.above) {
            self.charge_tries(ground, rule.density)?;
            let largest = rule.scale[0].max(rule.scale[1]);
            let model = self.model(&rule.model, Some(self.landscape_source), largest)?;
            for (at, mut rng) in spots(ground.size, rule.density, self.map.seed ^ number) {
                if ground.is_within(at, rule.distance) {
                    let prop = variant(model, at, rule.scale, &mut rng);
                    self.charge_prop(&prop)?;
                    floaters.push(Floater {
                        prop,
                        speed: rule.speed,
                        opacity: rule.opacity,
                    });
                }
            }
        }
        Ok(floaters)
    }

    /// Discs round the models that the map's own pieces have placed.
    fn taken_ground(&self) -> Bins<Shape> {
        let disc_round = |prop: &Prop| {
            let radius = self.models[prop.model as usize].radius() * prop.scale;
            Shape::line(prop.at, prop.at, f64::from(radius) + 1.0)
        };
        let props = self.props.iter().map(|(prop, _)| prop);
        let discs = props.filter(|prop| !prop.is_unique).map(disc_round);
        Bins::new(discs.collect(), |shape| shape.bounds(0.0))
    }

    fn scatter(
        &mut self,
        rule: &Scatter,
        source: &Source,
        ground: &OpenGround,
        seed: u64,
    ) -> Result<()> {
        let model = self.model(&rule.model, Some(source), rule.scale[0].max(rule.scale[1]))?;
        let height = self.models[model as usize].max.y;
        let behind = self.projection.behind().as_dvec2();
        for (at, mut rng) in spots(ground.size, rule.density, seed) {
            if !ground.is_within(at, rule.distance)
                || clumpiness(at, seed) > rule.cover
                || !ground.is_open(at)
            {
                continue;
            }
            let prop = variant(model, at, rule.scale, &mut rng);
            // Whether the part of it at this share of its height shows in front of the road.
            let hides_road = |share: f64| {
                let hidden = at + behind * f64::from(height * prop.scale) * share;
                ground.is_within(hidden, [f64::MIN, -1.0])
            };
            if !hides_road(0.45) && !hides_road(0.9) {
                self.stand(prop, rule.body)?;
            }
        }
        Ok(())
    }
}

/// What decides where scenery may grow.
struct OpenGround<'a> {
    from_road: DistanceField,
    strokes: &'a Bins<Stroke>,
    taken: Bins<Shape>,
    /// In metres.
    size: DVec2,
}

impl OpenGround<'_> {
    /// Whether a place's distance from the road's edge is in this range.
    fn is_within(&self, at: DVec2, [least, most]: [f64; 2]) -> bool {
        // The distance field is too coarse near the road, where the causeway's shapes are measured instead.
        let mut metres = f64::from(self.from_road.clearance(at.as_vec2()).min(5000.0)) + 4.0;
        if metres < 10.0 {
            let exact = (self.strokes.near(at, 8.0))
                .filter(|stroke| stroke.layer == GroundLayer::Causeway)
                .map(|stroke| stroke.shape.distance(at) + CAUSEWAY_MARGIN_METRES);
            metres = exact.reduce(f64::min).unwrap_or(metres);
        }
        (least..=most).contains(&metres)
    }

    fn is_open(&self, at: DVec2) -> bool {
        layer_at(self.strokes, at, 2.0) == Some(GroundLayer::Land)
            && self
                .taken
                .near(at, 0.0)
                .all(|shape| shape.distance(at) > 0.0)
    }
}

/// A prop with one of a few sizes and headings.
fn variant(model: u32, at: DVec2, [small, large]: [f32; 2], rng: &mut Rng) -> Prop {
    let share = rng.below(VARIANTS) as f32 / (VARIANTS - 1) as f32;
    Prop::new(
        model,
        at,
        f64::from(share) * 0.7 * TAU + 0.4,
        small + (large - small) * share,
    )
}
