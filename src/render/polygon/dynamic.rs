//! What moves, and so is listed afresh for each frame.

use std::ops::Range;

use bevy::math::Vec3;

use super::TranslucentQuad;
use crate::world::{lamp::Lamp, mesh::Face};

/// The classic picture draws only the faces and the translucent quads.
#[derive(Default)]
pub struct DynamicGeometry {
    pub faces: Vec<Face>,
    /// Blended in this order.
    pub translucent: Vec<TranslucentQuad>,
    /// Only so many lamps and casters have any effect, so those that matter most come first.
    pub lamps: Vec<Lamp>,
    pub(super) casters: Vec<(ShadowCaster, Range<usize>)>,
    /// Each caster has a range of them.
    pub(super) caster_quads: Vec<[Vec3; 4]>,
    /// The time by which scenery is posed and textures flow.
    pub seconds: f32,
    /// Which view of a split screen it is for. Each keeps the shadows round its own camera.
    pub view_index: usize,
}

/// Something that casts a shadow of its own shape.
#[derive(Clone, Copy, Debug)]
pub struct ShadowCaster {
    /// A sphere that holds it.
    pub centre: Vec3,
    pub radius: f32,
    /// From 0 to 1.
    pub strength: f32,
    pub kind: ShadowKind,
}

#[derive(Clone, Copy, Debug)]
pub enum ShadowKind {
    /// It keeps the sun off whatever is behind it.
    Sun,
    /// It keeps all light off the surface under it, whichever way that faces. The caster's centre is on that surface.
    Contact { normal: Vec3, blur_metres: f32 },
}

impl DynamicGeometry {
    pub fn clear(&mut self) {
        self.faces.clear();
        self.translucent.clear();
        self.lamps.clear();
        self.casters.clear();
        self.caster_quads.clear();
    }

    /// Adds casters that share a shape, which `list_quads` adds to a list.
    pub fn add_casters(
        &mut self,
        casters: impl IntoIterator<Item = ShadowCaster>,
        list_quads: impl FnOnce(&mut Vec<[Vec3; 4]>),
    ) {
        let first = self.caster_quads.len();
        list_quads(&mut self.caster_quads);
        let quads = first..self.caster_quads.len();
        self.casters
            .extend(casters.into_iter().map(|caster| (caster, quads.clone())));
    }
}
