//! Smoke, dust, sparks and flames, as soft quads that face the camera.

use bevy::math::{Vec2, Vec3, ops};

use super::{Lister, billboard, rectangle};
use crate::{
    content::Colour,
    render::{Quality, polygon::TranslucentQuad},
    scene::particles::{Particles, Puff},
    world::mesh::Face,
};

/// Smaller puffs are sparks and grit, which have sharp edges.
const GRIT_METRES: f32 = 0.2;
/// In the full picture, a spark is drawn along the path that it takes across the view in this time.
const STREAK_SECONDS: f32 = 0.035;
const STREAK_WIDTH_SHARE: f32 = 0.4;
const STREAK_HARDNESS: f32 = 1.5;
/// Debris, clippings and confetti are chips, which turn by so many radians a second.
const TUMBLE_RATE: f32 = 9.0;
/// In the full picture, smoke and dust are this much wider, and fade all the way from their middles.
const BILLOW: f32 = 1.45;
const BILLOW_OPACITY_SHARE: f32 = 0.9;

/// A puff as it is at the view's moment.
struct PuffLook {
    position: Vec3,
    colour: Colour,
    radius: f32,
    opacity: f32,
}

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

            let look = PuffLook {
                position,
                colour,
                radius,
                opacity,
            };
            self.blend(match self.quality {
                Quality::Classic => self.disc(&look),
                Quality::Full => self.full_quad(puff, &look),
            });
        }
    }

    fn disc(&self, look: &PuffLook) -> TranslucentQuad {
        let hardness = if look.radius < GRIT_METRES { 4.0 } else { 1.3 };
        let corners = billboard(&self.view.camera, look.position, Vec2::splat(look.radius));
        TranslucentQuad::soft(corners, look.colour, look.opacity, hardness)
    }

    fn full_quad(&self, puff: &Puff, look: &PuffLook) -> TranslucentQuad {
        let kind = puff.kind;
        let is_grit = kind.start_radius.max(kind.end_radius) < GRIT_METRES;
        // A fan's air is bright too, but it swells where a flame shrinks.
        let is_fire = kind.glows && kind.end_radius < kind.start_radius;
        match (is_fire, is_grit) {
            (true, _) if self.view.is_calm => self.disc(look),
            (true, false) => self.disc(look).glowing(Face::FULL_GLOW),
            (true, true) => {
                let corners = self.streak(puff, look.position, look.radius * STREAK_WIDTH_SHARE);
                TranslucentQuad::soft(corners, look.colour, look.opacity, STREAK_HARDNESS)
                    .glowing(Face::FULL_GLOW)
            }
            (false, true) => {
                TranslucentQuad::tint(self.chip(puff, look), look.colour, look.opacity)
            }
            (false, false) => {
                let radii = Vec2::splat(look.radius * BILLOW);
                let corners = billboard(&self.view.camera, look.position, radii);
                TranslucentQuad::puff(corners, look.colour, look.opacity * BILLOW_OPACITY_SHARE)
            }
        }
    }

    /// A rectangle that faces the camera, and turns and narrows as if it tumbled. No two are in step, since their
    /// velocities differ.
    fn chip(&self, puff: &Puff, look: &PuffLook) -> [Vec3; 4] {
        let camera = &self.view.camera;
        let angle = TUMBLE_RATE * puff.age * puff.kind.seconds + puff.velocity.x + puff.velocity.z;
        let (sin, cos) = ops::sin_cos(angle);
        let along = camera.right() * cos + camera.up * sin;
        let across = camera.up * cos - camera.right() * sin;
        let width_share = 0.3 + 0.5 * sin.abs();
        rectangle(
            look.position,
            along * look.radius,
            across * (look.radius * width_share),
        )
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
