//! Scatters an environment's patches and models over the floor, clear of the track.

use std::f32::consts::TAU;

use bevy::math::{Mat3, Vec2, Vec3, Vec3Swizzles, ops};

use super::{
    asset_cache::{AssetCache, over_budget},
    distance_field::{Disc, DistanceField},
    light::direction,
    mesh::{DepthLayer, Polygon, fan},
    polygon_world::{PolygonWorldBuilder, charge_placements},
    rng::Rng,
};
use crate::content::{
    Result, Source,
    environment::{Environment, Patches, Scatter},
};

const SEED: u64 = 3;
/// How many random places are tried for a patch or a clump before it is left out.
const MAX_TRIES: usize = 400;
const PATCH_CORNERS: u32 = 14;
/// The farthest that a patch's middle lies from the track.
const PATCH_REACH_METRES: f32 = 220.0;
/// How far the middle of a patch that is not bare may lie inside the track.
const PATCH_OVERLAP_METRES: f32 = 20.0;

/// Charges for the most that [`scatter`] can place.
pub fn charge(assets: &mut AssetCache, environment: &Environment, source: &Source) -> Result<()> {
    for rule in &environment.scenery {
        let model = assets.model(&rule.model, Some(source))?;
        charge_placements(&assets.budget, &model, rule.count as usize)
            .map_err(|over| over_budget(over, &rule.model, source))?;
    }
    Ok(())
}

pub fn scatter(
    builder: &mut PolygonWorldBuilder,
    environment: &Environment,
    source: &Source,
    track: &DistanceField,
) -> Result<()> {
    let mut scatterer = Scatterer {
        source,
        track,
        rng: Rng::new(SEED),
        patches: Vec::new(),
        bare_patches: Vec::new(),
    };
    for rule in &environment.patches {
        scatterer.lay_patches(builder, rule)?;
    }
    for rule in &environment.scenery {
        scatterer.place_models(builder, rule)?;
    }
    Ok(())
}

pub fn on_floor(at: Vec2) -> Vec3 {
    Vec3::new(at.x, 0.0, at.y)
}

struct Scatterer<'a> {
    /// The environment's file.
    source: &'a Source,
    track: &'a DistanceField,
    rng: Rng,
    patches: Vec<Disc>,
    /// The patches on which no model may stand.
    bare_patches: Vec<Disc>,
}

impl Scatterer<'_> {
    /// A random place whose distance from the track is in this range, by rejection sampling.
    fn random_place(&mut self, [least, most]: [f32; 2]) -> Option<Vec2> {
        for _ in 0..MAX_TRIES {
            let share = Vec2::new(self.rng.unit(), self.rng.unit());
            let at = self.track.origin + share * self.track.size();
            if (least..=most).contains(&self.track.clearance(at)) {
                return Some(at);
            }
        }
        None
    }

    fn lay_patches(&mut self, builder: &mut PolygonWorldBuilder, rule: &Patches) -> Result<()> {
        let texture = builder.assets.texture(&rule.texture, Some(self.source))?;
        for _ in 0..rule.count {
            let radius = rule.radius * self.rng.between(0.5, 1.0);
            let nearest = if rule.bare {
                radius
            } else {
                -PATCH_OVERLAP_METRES
            };
            let Some(centre) = self.random_place([nearest, PATCH_REACH_METRES]) else {
                continue;
            };
            let overlaps = |other: &Disc| other.centre.distance(centre) < radius + other.radius;
            if self.patches.iter().any(overlaps) {
                continue;
            }

            let disc = Disc { centre, radius };
            self.patches.push(disc);
            if rule.bare {
                self.bare_patches.push(disc);
            }
            let outline = self.patch_outline(disc);
            let polygons = fan(&outline).map(|corners| Polygon {
                paint: rule.tint,
                ..Polygon::projected(corners, texture)
            });
            builder.add(DepthLayer::Patch, polygons);
        }
        Ok(())
    }

    /// An uneven ellipse within a disc.
    fn patch_outline(&mut self, Disc { centre, radius }: Disc) -> Vec<Vec3> {
        let turn = Mat3::from_rotation_y(self.rng.unit() * TAU);
        let radii = Vec3::new(radius, 1.0, radius * self.rng.between(0.55, 0.9));
        let to_ellipse = turn * Mat3::from_diagonal(radii);
        let corner = |index: u32| {
            let bearing = -TAU * (index as f32 + 0.7 * self.rng.unit()) / PATCH_CORNERS as f32;
            on_floor(centre) + to_ellipse * direction(bearing, 0.0)
        };
        (0..PATCH_CORNERS).map(corner).collect()
    }

    fn place_models(&mut self, builder: &mut PolygonWorldBuilder, rule: &Scatter) -> Result<()> {
        let model = builder.assets.model(&rule.model, Some(self.source))?;
        let clump_radius = model.radius() * rule.scale[1] * 1.7 * (rule.clump as f32 - 1.0).sqrt();
        for _ in 0..rule.count / rule.clump {
            let Some(middle) = self.random_place(rule.distance) else {
                continue;
            };
            for _ in 0..rule.clump {
                let (sin, cos) = ops::sin_cos(self.rng.unit() * TAU);
                let offset = Vec3::new(sin, 0.0, cos) * clump_radius * self.rng.unit().sqrt();
                let at = on_floor(middle) + offset;
                let scale = self.rng.between(rule.scale[0], rule.scale[1]);

                let is_off_track = self.track.clearance(at.xz()) > model.radius() * scale;
                if is_off_track && !self.is_bare(at.xz()) {
                    let turn = Mat3::from_rotation_y(self.rng.unit() * TAU);
                    builder.place_out_of_step(&model, turn * scale, at);
                }
            }
        }
        Ok(())
    }

    fn is_bare(&self, at: Vec2) -> bool {
        self.bare_patches
            .iter()
            .any(|patch| at.distance_squared(patch.centre) <= patch.radius * patch.radius)
    }
}
