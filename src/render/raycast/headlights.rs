//! The light that headlights throw on walls and meshes. It comes from their pools on the floor.

use arrayvec::ArrayVec;
use bevy::math::{Vec2, Vec3};

use crate::scene::city::{Pool, PoolStyle, View};

/// Only this many pools give light, within this many metres of the eye. The player's are listed first.
const MAX_POOLS: usize = 16;
const RANGE_METRES: f32 = 70.0;
/// A beam is wider than its pool.
const SPREAD: f32 = 1.35;
const COLOUR: Vec3 = Vec3::new(1.3, 1.2, 0.95);

#[derive(Default)]
pub struct Headlights {
    pools: ArrayVec<Pool, MAX_POOLS>,
}

impl Headlights {
    pub fn of(view: &View) -> Self {
        let eye = Vec2::new(view.eye.x, view.eye.z);
        let gives_light = |pool: &&Pool| {
            matches!(pool.style, PoolStyle::Light) && pool.at.distance(eye) < RANGE_METRES
        };
        let pools = view.pools.iter().filter(gives_light);
        Self {
            pools: pools.take(MAX_POOLS).copied().collect(),
        }
    }

    #[inline]
    pub fn on(&self, point: Vec2) -> Vec3 {
        let mut strength = 0.0;
        for pool in &self.pools {
            let reach = SPREAD * pool.radius;
            let falloff = 1.0 - pool.at.distance_squared(point) / (reach * reach);
            strength += pool.strength * falloff.max(0.0);
        }
        COLOUR * strength
    }
}
