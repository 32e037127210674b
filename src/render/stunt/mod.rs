//! Hands a stunt scene to the polygon renderer: cars, movers, gates and particles, with their shadows and lamps.

mod cars;
mod gates;
mod movers;
mod puffs;

use std::iter;

use bevy::math::{Vec2, Vec3};

use super::{
    Quality, Target, overlay,
    polygon::{DynamicGeometry, PolygonRenderer, TranslucentQuad},
    stopwatch::FrameStage,
};
use crate::scene::{Scene, camera::Camera, debug_draw::DebugFace, overlay::Overlay, stunt::View};

#[derive(Default)]
pub struct StuntRenderer {
    polygons: PolygonRenderer,
    geometry: DynamicGeometry,
}

/// Lists what moves in one view.
struct Lister<'a> {
    geometry: &'a mut DynamicGeometry,
    view: &'a View<'a>,
    quality: Quality,
}

impl StuntRenderer {
    pub fn draw(&mut self, view: &View, scene: &Scene, mut target: Target) {
        // These overlays show one face for each pixel, as only the classic picture has.
        let shows_faces = |kind| overlay::is_probed(kind) && kind != Overlay::Overdraw;
        if scene.overlay.is_some_and(shows_faces) {
            target.quality = Quality::Classic;
        }
        let quality = target.quality;

        let mut lap = target.post_process.stopwatch.lap();
        let mut lister = Lister {
            geometry: &mut self.geometry,
            view,
            quality,
        };
        lister.list(scene);
        lap.end_stage(FrameStage::Setup);

        let world = &view.track.world;
        self.polygons.unfreeze_culling();
        if let Some(culling_camera) = &view.culling {
            // Occlusion is found by drawing, so draw from that camera first to learn which chunks it shows.
            let same_target = Target {
                frame: &mut *target.frame,
                ..target
            };
            self.polygons
                .draw(world, &self.geometry, culling_camera, same_target);
            self.polygons.freeze_culling(quality);
        }
        let camera = match quality {
            Quality::Classic => view.camera,
            Quality::Full => view.camera.shaken(view.shake),
        };
        self.polygons.draw(world, &self.geometry, &camera, target);
    }
}

impl Lister<'_> {
    /// Translucent quads are blended in the order that they are listed here.
    fn list(&mut self, scene: &Scene) {
        let view = self.view;
        self.geometry.clear();
        self.geometry.seconds = view.seconds;
        self.geometry.view_index = view.seat;

        let others_particles = view.others.iter().filter_map(|other| other.particles);
        let all_particles = iter::once(view.particles).chain(others_particles);
        for skid in all_particles.clone().flat_map(|particles| &particles.marks) {
            self.blend(TranslucentQuad::tint(
                skid.corners,
                skid.colour,
                skid.opacity,
            ));
        }
        self.add_cars();
        self.add_movers();
        for ghost in &view.ghosts {
            self.add_ghost(ghost);
        }
        for (number, gate) in scene.course.gates.iter().enumerate() {
            self.add_gate(gate, number);
        }
        let impacts = view.impacts.filter(|_| self.quality.is_full());
        for particles in all_particles.chain(impacts) {
            self.add_puffs(particles);
        }
        for &DebugFace { corners, colour } in &scene.debug_draw.faces {
            self.blend(TranslucentQuad::tint(corners, colour, colour.opacity()));
        }
    }

    fn blend(&mut self, quad: TranslucentQuad) {
        self.geometry.translucent.push(quad);
    }
}

/// `right` and `up` go from the middle to the sides.
fn rectangle(middle: Vec3, right: Vec3, up: Vec3) -> [Vec3; 4] {
    [
        middle - right - up,
        middle + right - up,
        middle + right + up,
        middle - right + up,
    ]
}

/// A rectangle that faces the camera.
fn billboard(camera: &Camera, middle: Vec3, radii: Vec2) -> [Vec3; 4] {
    rectangle(middle, camera.right() * radii.x, camera.up * radii.y)
}
