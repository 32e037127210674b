//! Scenery that follows rules: rows beside the road, woods and rocks away from it, and what floats above.

use std::f64::consts::TAU;

use bevy::math::DVec2;

use super::{
    Floater, Prop,
    bins::Bins,
    land::{Layer, Shape, Stroke, Wall, layer_at},
    projection::Projection,
    site::{MAX_PROPS, Site},
};
use crate::{
    content::{
        Name, Result, Side, Source,
        rally::map::{Body, Scatter, TILE_METRES},
    },
    world::{gate::Kind, rng::Rng, scenery::Clearing},
};

/// Scattered models come in this many sizes and turns, so that they share sprites.
const VARIANTS: usize = 4;
const CLUMP_METRES: f64 = 36.0;
const MAX_TRIES: f64 = 4e6;

impl Site<'_> {
    pub fn plant_row(
        &mut self,
        prop: Prop,
        along: [f64; 2],
        side: Option<Side>,
        [gap, every]: [f64; 2],
        body: Body,
    ) -> Result<()> {
        const STEP_METRES: f64 = 0.25;
        let [from, to] = along.map(|along| self.road.metres(along));
        for sign in Side::BOTH
            .into_iter()
            .filter(|&own| side.is_none_or(|side| side == own))
            .map(Side::sign)
        {
            let mut last: Option<DVec2> = None;
            // They are spaced by their own distance, which in a bend is not the road's.
            for step in 0..=((to - from) / STEP_METRES) as u32 {
                let station = self.road.station_at(from + f64::from(step) * STEP_METRES);
                let at = station.edge(sign, gap);
                if last.is_some_and(|last| {
                    (at - last).dot(station.ahead) < 0.0 && at.distance(last) < 3.0 * every
                        || at.distance(last) < every - STEP_METRES / 2.0
                }) {
                    continue;
                }
                if let (Some(last), Body::Fence) = (last.replace(at), body) {
                    self.walls.push(Wall {
                        shape: Shape::line(last, at, 0.3),
                        heights: [-1.0, 3.0],
                    });
                }
                let facing = -station.ahead.perp() * sign;
                self.stand(
                    Prop {
                        at,
                        heading: libm::atan2(facing.x, -facing.y),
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
            let station = self.road.station(
                self.road
                    .route
                    .crossing(&gate)
                    .filter(|_| gate.kind != Kind::Finish)
                    .unwrap_or(0),
            );
            let heading = libm::atan2(station.ahead.x, -station.ahead.y);
            if gate.kind == Kind::Finish {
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

    /// Strews the scenery, and returns what floats above it.
    pub fn strew(&mut self, strokes: &Bins<Stroke>) -> Result<Vec<Floater>> {
        let discs: Vec<_> = self
            .road
            .route
            .points
            .iter()
            .map(|point| {
                (
                    DVec2::new(point.position.x, point.position.z).as_vec2(),
                    point.half_width as f32,
                )
            })
            .collect();
        let grounds = Grounds {
            clearing: Clearing::round(&discs),
            strokes,
            taken: self.taken()?,
            size: DVec2::from(self.map.size.map(f64::from)) * TILE_METRES,
        };
        let Self { map, landscape, .. } = *self;
        let (rules, source) = match (&map.scenery, self.tiling) {
            (Some(rules), _) => (&rules[..], self.source),
            (None, None) => (&landscape.scenery[..], self.landscape_source),
            (None, Some(_)) => (&[][..], self.source),
        };
        if rules.iter().map(|rule| rule.density).sum::<f64>() * grounds.size.element_product() / 1e4
            > MAX_TRIES
        {
            return Err(source.error_at_word(
                "scenery",
                format!(
                    "on a map of this size, the scenery is far past the limit of {MAX_PROPS} models"
                ),
            ));
        }
        for (number, rule) in (0..).zip(rules) {
            self.scatter(
                rule,
                source,
                &grounds,
                self.map.seed.wrapping_mul(64).wrapping_add(number),
            )?;
        }
        let mut floaters = Vec::new();
        for (number, above) in (100..)
            .zip(&landscape.above)
            .filter(|_| map.mosaic.is_none())
        {
            let model = self.model(
                &above.model,
                Some(self.landscape_source),
                above.scale[0].max(above.scale[1]),
            )?;
            for (at, mut rng) in grounds.spots(above.density, self.map.seed ^ number) {
                if grounds.is_within(at, above.distance) {
                    floaters.push(Floater {
                        prop: variant(model, at, above.scale, &mut rng),
                        speed: above.speed,
                        opacity: above.opacity,
                    });
                }
            }
        }
        Ok(floaters)
    }

    /// The ground that models placed by hand stand on.
    fn taken(&self) -> Result<Bins<Shape>> {
        let placed = self.props.iter().filter(|prop| !prop.is_unique);
        let shapes = placed.map(|prop| {
            Shape::line(
                prop.at,
                prop.at,
                f64::from(self.models[prop.model as usize].radius() * prop.scale) + 1.0,
            )
        });
        self.bins(shapes.collect(), |shape| shape.bounds(0.0))
    }

    fn scatter(
        &mut self,
        rule: &Scatter,
        source: &Source,
        grounds: &Grounds,
        seed: u64,
    ) -> Result<()> {
        let model = self.model(&rule.model, Some(source), rule.scale[0].max(rule.scale[1]))?;
        let (shape, behind) = (
            self.models[model as usize].clone(),
            Projection::new(self.map.ratio).behind().as_dvec2(),
        );
        for (at, mut rng) in grounds.spots(rule.density, seed) {
            if !grounds.is_within(at, rule.distance)
                || clumpiness(at, seed) > rule.cover
                || !grounds.is_open(at)
            {
                continue;
            }
            let prop = variant(model, at, rule.scale, &mut rng);
            let hides_road = |share: f64| {
                grounds.is_within(
                    at + behind * f64::from(shape.max.y * prop.scale) * share,
                    [f64::MIN, -1.0],
                )
            };
            if !hides_road(0.45) && !hides_road(0.9) {
                self.stand(prop, rule.body)?;
            }
        }
        Ok(())
    }
}

struct Grounds<'a> {
    clearing: Clearing,
    strokes: &'a Bins<Stroke>,
    taken: Bins<Shape>,
    size: DVec2,
}

impl Grounds<'_> {
    /// One place in each square of a grid, with a generator of its own, so that a change in one spot moves no other.
    fn spots(&self, density: f64, seed: u64) -> impl Iterator<Item = (DVec2, Rng)> + use<> {
        let side = 100.0 / density.sqrt();
        let [columns, rows] = (self.size / side)
            .ceil()
            .to_array()
            .map(|count| count as u64);
        (0..rows)
            .flat_map(move |row| (0..columns).map(move |column| (column, row)))
            .map(move |(column, row)| {
                let mut rng = Rng::new(seed << 32 ^ row << 16 ^ column);
                let jitter = DVec2::new(rng.unit().into(), rng.unit().into()) * 0.85;
                ((DVec2::new(column as f64, row as f64) + jitter) * side, rng)
            })
    }

    /// Whether a place is this far from the road's edge.
    fn is_within(&self, at: DVec2, [least, most]: [f64; 2]) -> bool {
        let is_road = |stroke: &&Stroke| matches!(stroke.layer, Layer::Causeway);
        let rough = f64::from(self.clearing.clearance(at.as_vec2()).min(5000.0)) + 4.0;
        let near = || {
            self.strokes
                .near(at, 8.0)
                .filter(is_road)
                .map(|stroke| stroke.shape.distance(at) + 4.0)
                .reduce(f64::min)
        };
        (least..=most).contains(&if rough < 10.0 {
            near().unwrap_or(rough)
        } else {
            rough
        })
    }

    fn is_open(&self, at: DVec2) -> bool {
        layer_at(self.strokes, at, 2.0) == Some(Layer::Land)
            && self
                .taken
                .near(at, 0.0)
                .all(|shape| shape.distance(at) > 0.0)
    }
}

fn variant(model: u32, at: DVec2, [small, large]: [f32; 2], rng: &mut Rng) -> Prop {
    let share = rng.below(VARIANTS) as f32 / (VARIANTS - 1) as f32;
    Prop::new(
        model,
        at,
        f64::from(share) * 0.7 * TAU + 0.4,
        small + (large - small) * share,
    )
}

/// Smooth noise from 0 to 1.
fn clumpiness(at: DVec2, seed: u64) -> f64 {
    let place = at / CLUMP_METRES;
    let knot = |x: f64, y: f64| {
        f64::from(
            Rng::new(!seed << 32 ^ ((place.x + x) as u64) << 16 ^ (place.y + y) as u64).unit(),
        )
    };
    let [top, bottom] =
        [0.0, 1.0].map(|y| knot(0.0, y) + (knot(1.0, y) - knot(0.0, y)) * place.x.fract());
    // Blending gathers the values round a half, so they are spread out again.
    crate::world::curve::smoothstep(top + (bottom - top) * place.y.fract())
}
