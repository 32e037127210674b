//! The polygon renderer: a tile-based rasteriser with a hierarchical depth buffer.
//!
//! The world is a list of chunks of faces. Those in the view frustum are sorted from near to far (`draw_list`). The
//! frame is then drawn in bands of 16 rows, which threads share out, and each band is finished while it is in the cache:
//!
//! 1. Chunks that the band's depth buffer already hides are skipped (`depth_buffer`).
//! 2. The first band to need a chunk projects its faces (`setup`) and works out how to colour them (`shading`).
//! 3. Each face is depth-tested in tiles of 16 by 16 pixels, and painted only where it passes (`texturing`).
//! 4. The floor and the sky fill what is left (`sky`), and translucent quads are blended on top (`translucent`).
//!
//! `band` runs those steps for the classic picture. The `full` one culls, projects and finds spans in the same way, but
//! tests four samples a pixel, and shades a tile only once all its faces are known.

mod band;
mod bounds;
mod canvas;
mod depth_buffer;
mod draw_list;
mod dynamic;
mod footprint;
mod full;
mod perspective;
mod setup;
mod shading;
mod sky;
mod texturing;
mod translucent;

use bevy::math::Vec2;

use self::{
    band::FaceSetup,
    draw_list::{Content, DrawList, Pass},
    full::FullRenderer,
};
pub use self::{
    dynamic::{DynamicGeometry, ShadowCaster, ShadowKind},
    perspective::Perspective,
    translucent::{DITHER_PIXELS, TranslucentQuad},
};
use super::{Quality, Target};
use crate::{scene::camera::Camera, world::polygon_world::PolygonWorld};

/// Holds buffers that are reused from frame to frame.
#[derive(Default)]
pub struct PolygonRenderer {
    classic: DrawList<FaceSetup>,
    full: FullRenderer,
}

impl PolygonRenderer {
    pub fn draw(
        &mut self,
        world: &PolygonWorld,
        dynamic: &DynamicGeometry,
        camera: &Camera,
        target: Target,
    ) {
        let width = target.frame.width;
        let height = target.frame.height;
        let focal = camera.focal_length(width, height);
        let principal_point = Vec2::new(width as f32 * target.centre, height as f32 / 2.0) - 0.5;
        let perspective = Perspective::new(camera, focal, principal_point, width, height);
        self.draw_through(world, dynamic, perspective, target);
    }

    /// As [`Self::draw`], through any perspective that has the frame's size.
    pub fn draw_through(
        &mut self,
        world: &PolygonWorld,
        dynamic: &DynamicGeometry,
        perspective: Perspective,
        target: Target,
    ) {
        let pass = |content| Pass {
            world,
            dynamic,
            perspective,
            content,
        };
        match target.quality {
            Quality::Classic => band::draw(&mut self.classic, pass(Content::Classic), target),
            Quality::Full => self.full.draw(pass(Content::Full), target),
        }
    }

    /// From now on, draws only the chunks that were drawn in the last frame, which had this quality.
    pub fn freeze_culling(&mut self, quality: Quality) {
        match quality {
            Quality::Classic => self.classic.freeze_culling(),
            Quality::Full => self.full.list.freeze_culling(),
        }
    }

    pub fn unfreeze_culling(&mut self) {
        self.classic.unfreeze_culling();
        self.full.list.unfreeze_culling();
    }
}
