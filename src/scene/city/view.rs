//! One frame of a town, for the raycaster: a level camera, moving models, and decals on the floor.

use arrayvec::ArrayVec;
use bevy::math::{DVec2, Vec2, Vec3, Vec3Swizzles};

use crate::{
    content::Colour,
    scene::guide::Guide,
    sim::planar::lift,
    world::{animation::Driving, city::Town},
};

/// The most models in a view, and the most decals.
pub const MAX_INSTANCES: usize = 512;
/// Models are culled as if they all had this radius.
const MODEL_RADIUS: f32 = 4.0;
/// The tangent of half the widest field of view, whatever the frame's shape.
const MAX_SPREAD: f32 = 4.0;

pub struct View<'a> {
    pub town: &'a Town,
    pub eye: Vec3,
    pub forward: Vec2,
    /// As a [`Camera`](crate::scene::camera::Camera)'s.
    pub spread: f64,
    /// The clock by which scenery moves.
    pub seconds: f32,
    pub models: ArrayVec<ModelInstance, MAX_INSTANCES>,
    pub pools: ArrayVec<Pool, MAX_INSTANCES>,
    pub guide: Guide<'a>,
}

/// An instance of one of the town's models.
#[derive(Clone, Copy, Debug)]
pub struct ModelInstance {
    pub figure: u16,
    pub position: Vec3,
    pub forward: Vec2,
    pub scale: f32,
    /// How much its base rises for each metre east and south. It is sheared to that, which looks like a tilt.
    pub slope: Vec2,
    /// Its own light, in place of the light where it stands.
    pub glow: Option<Colour>,
    /// Half of what is behind it shows through.
    pub is_ghost: bool,
    pub animation: Animation,
    /// For a puff of smoke or dust.
    pub cloud: Option<Cloud>,
}

/// How the full picture poses a model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Animation {
    /// The seconds that its motions follow, in place of the view's.
    pub clock: Option<f32>,
    pub driving: Driving,
    /// How far its body leans to the left, in radians.
    pub roll: f32,
}

/// How the full picture draws a puff, which the classic one draws as a cube.
#[derive(Clone, Copy, Debug)]
pub struct Cloud {
    pub radius: f32,
    pub opacity: f32,
}

/// A round decal on the floor.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    pub at: Vec2,
    pub radius: f32,
    pub style: PoolStyle,
    /// Its opacity, from 0 to 1.
    pub strength: f32,
}

#[derive(Clone, Copy, Debug)]
pub enum PoolStyle {
    Shade,
    Light,
    Ring(Colour),
}

impl ModelInstance {
    /// A solid model that stands on the floor.
    pub(super) fn new(figure: u16, at: DVec2, forward: DVec2) -> Self {
        Self {
            figure,
            position: lift(at).as_vec3(),
            forward: forward.as_vec2(),
            scale: 1.0,
            slope: Vec2::ZERO,
            glow: None,
            is_ghost: false,
            animation: Animation::default(),
            cloud: None,
        }
    }

    pub(super) fn at_height(mut self, height: f32) -> Self {
        self.position.y = height;
        self
    }
}

impl View<'_> {
    pub(super) fn add_model(&mut self, model: ModelInstance) {
        if self.may_see(model.position.xz(), MODEL_RADIUS) && !self.models.is_full() {
            self.models.push(model);
        }
    }

    pub(super) fn add_decal(&mut self, decal: Pool) {
        if self.may_see(decal.at, decal.radius) && !self.pools.is_full() && decal.strength > 0.0 {
            self.pools.push(decal);
        }
    }

    /// A generous frustum test for a circle on the floor.
    fn may_see(&self, centre: Vec2, radius: f32) -> bool {
        let offset = centre - self.eye.xz();
        let depth = offset.dot(self.forward);
        let aside = offset.dot(self.forward.perp()).abs();
        let is_in_range = (-radius..self.town.environment.fog_metres).contains(&depth);
        is_in_range && aside < MAX_SPREAD * (depth + 2.0 * radius)
    }
}
