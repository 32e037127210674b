//! Smoke, dust, sparks and flames, as soft quads that face the camera.

use bevy::math::{Vec2, Vec3};

use super::{Lister, billboard, rectangle};
use crate::{
    render::polygon::TranslucentQuad,
    scene::particles::{Particles, Puff},
    world::mesh::Face,
};

/// Smaller puffs are sparks and grit, which have sharp edges.
const GRIT_METRES: f32 = 0.2;
/// In the full picture, a spark is drawn along the path that it takes across the view in this time.
const STREAK_SECONDS: f32 = 0.035;
const STREAK_WIDTH_SHARE: f32 = 0.45;
/// What glows for longer than this is confetti, not fire.
const MAX_FIRE_SECONDS: f32 = 1.0;
/// In the full picture, smoke and dust are this much wider, and fade all the way from their middles.
const BILLOW: f32 = 1.45;
const BILLOW_OPACITY_SHARE: f32 = 0.9;

impl Lister<'_> {
    pub(super) fn add_puffs(&mut self, particles: &Particles) {
        let view = self.view;
        let daylight = view.track.world.light.on(Vec3::Y);
        for puff in &particles.puffs {
            let position = puff.position - puff.velocity * view.particle_lead_seconds;
            let (colour, radius, opacity) = puff.look(daylight);
            // One that drifts close to the camera would fill the picture, so it fades out.
            let depth = (position - view.camera.position).dot(view.camera.forward);
            let opacity = opacity * ((depth - 2.0) / 1.5).min(1.0);
            if opacity <= 0.03 {
                continue;
            }

            let is_grit = radius < GRIT_METRES;
            let is_fire = puff.kind.glows && puff.kind.seconds < MAX_FIRE_SECONDS;
            let round = |radius| billboard(&view.camera, position, Vec2::splat(radius));
            let hardness = if is_grit { 4.0 } else { 1.3 };
            let plain = TranslucentQuad::soft(round(radius), colour, opacity, hardness);
            self.blend(match (self.quality.is_full(), is_fire, is_grit) {
                (true, true, _) if puff.kind.start_radius >= GRIT_METRES => {
                    plain.glowing(Face::FULL_GLOW)
                }
                (true, true, true) if !view.is_calm => {
                    let corners = self.streak(puff, position, radius * STREAK_WIDTH_SHARE);
                    TranslucentQuad::soft(corners, colour, opacity, 1.5).glowing(Face::FULL_GLOW)
                }
                (true, false, false) => TranslucentQuad::puff(
                    round(radius * BILLOW),
                    colour,
                    opacity * BILLOW_OPACITY_SHARE,
                ),
                _ => plain,
            });
        }
    }

    /// A rectangle that faces the camera, and lies along a puff's path relative to it.
    fn streak(&self, puff: &Puff, position: Vec3, half_width: f32) -> [Vec3; 4] {
        let camera = &self.view.camera;
        let sight = (position - camera.position).normalize_or(camera.forward);
        let path = (puff.velocity - self.view.velocity) * STREAK_SECONDS;
        let across_view = path.reject_from_normalized(sight);
        let along = across_view.normalize_or(camera.right());
        rectangle(
            position,
            along * (half_width + across_view.length() / 2.0),
            along.cross(sight) * half_width,
        )
    }
}
