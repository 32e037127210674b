//! What shows that a gate would count: a curtain across an arch, or else a spinning diamond.

use bevy::math::{DMat3, Mat3, Vec3};

use super::{Lister, rectangle};
use crate::{
    content::Colour,
    render::{
        Quality,
        polygon::{DITHER_PIXELS, TranslucentQuad},
    },
    world::{
        gate::{Gate, GateKind},
        mesh::area_vector,
    },
};

const CHECKPOINT: Colour = Colour::hex(0x38f0ff);
const FINISH: Colour = Colour::hex(0xffd23c);
const BLINKS_PER_SECOND: f32 = 2.0;
/// How many of a dither's pixels each strip of a classic curtain covers, from the bottom. It is thin there, so the
/// road shows through.
const CURTAIN_DENSITIES: [u32; 5] = [1, 1, 2, 4, 8];
/// The share of an arch's height that its curtain fills.
const CURTAIN_SHARE: f32 = 0.8;
/// A full curtain has so many strips that it seems to thicken smoothly, between these opacities.
const SMOOTH_STRIPS: usize = 32;
const FOOT_OPACITY: f32 = 0.05;
const HEAD_OPACITY: f32 = 0.62;
/// Bands of light fall down it, in place of a blink.
const RIPPLES: f32 = 2.5;
const RIPPLE_DEPTH: f32 = 0.4;
const CURTAIN_GLOW: u8 = 150;
/// It fades as the camera comes within this distance, so that passing through is no flash.
const CURTAIN_FADE_METRES: f32 = 9.0;
/// From the middle of a gate's diamond to its corners.
const DIAMOND_RADII: Vec3 = Vec3::new(2.0, 1.3, 2.0);

impl Lister<'_> {
    /// A gate blinks while it would count.
    pub(super) fn add_gate(&mut self, gate: &Gate, number: usize) {
        let view = self.view;
        let would_count = view.progress.awaits(number, gate);
        let is_blink_on = view.is_calm || (view.seconds * BLINKS_PER_SECOND).fract() < 0.6;
        let is_bright = would_count && is_blink_on;
        let is_finish = gate.kind == GateKind::Finish;
        let colour = if is_finish { FINISH } else { CHECKPOINT };

        if gate.is_arch && would_count {
            match self.quality {
                Quality::Classic => self.add_dithered_curtain(gate, colour, is_bright),
                Quality::Full => self.add_smooth_curtain(gate, colour),
            }
        } else if !gate.is_arch && (would_count || is_finish) {
            self.add_diamond(gate, colour, is_bright);
        }
    }

    fn add_dithered_curtain(&mut self, gate: &Gate, colour: Colour, is_bright: bool) {
        for (strip, density) in CURTAIN_DENSITIES.into_iter().enumerate() {
            let density = if is_bright { density } else { density / 2 };
            let corners = self.curtain_strip(gate, strip, CURTAIN_DENSITIES.len());
            let opacity = density as f32 / DITHER_PIXELS as f32;
            self.blend(TranslucentQuad::shell(corners, colour, opacity));
        }
    }

    fn add_smooth_curtain(&mut self, gate: &Gate, colour: Colour) {
        let view = self.view;
        let through = DMat3::from_quat(gate.rotation).z_axis.as_vec3();
        let offset = view.camera.position - gate.centre.as_vec3();
        let is_in_line = offset.length() < 2.0 * CURTAIN_FADE_METRES + gate.half_size.x as f32;
        let fade = if is_in_line {
            (offset.dot(through).abs() / CURTAIN_FADE_METRES).min(1.0)
        } else {
            1.0
        };
        let seconds = if view.is_calm { 0.0 } else { view.seconds };
        for strip in 0..SMOOTH_STRIPS {
            let height = (strip as f32 + 0.5) / SMOOTH_STRIPS as f32;
            let cycle = (RIPPLES * height + BLINKS_PER_SECOND * seconds).fract();
            let ripple = 1.0 - RIPPLE_DEPTH * (2.0 * cycle - 1.0).abs();
            let opacity = FOOT_OPACITY + (HEAD_OPACITY - FOOT_OPACITY) * height * height;
            let corners = self.curtain_strip(gate, strip, SMOOTH_STRIPS);
            let quad = TranslucentQuad::tint(corners, colour, opacity * ripple * fade);
            self.blend(quad.glowing(CURTAIN_GLOW));
        }
    }

    /// One of so many level strips across an arch, facing the eye.
    fn curtain_strip(&self, gate: &Gate, strip: usize, count: usize) -> [Vec3; 4] {
        let axes = DMat3::from_quat(gate.rotation).as_mat3();
        let centre = gate.centre.as_vec3();
        let half = gate.half_size.as_vec3();
        let eye_side = (self.view.camera.position - centre)
            .dot(axes.z_axis)
            .signum();
        let share = CURTAIN_SHARE / count as f32;
        let middle = centre + axes.y_axis * (half.y * (2.0 * share * strip as f32 - (1.0 - share)));
        rectangle(
            middle,
            axes.x_axis * (half.x * eye_side),
            axes.y_axis * (half.y * share),
        )
    }

    fn add_diamond(&mut self, gate: &Gate, colour: Colour, is_bright: bool) {
        let opacity = match (self.quality, is_bright) {
            (Quality::Classic, true) => 0.5,
            (Quality::Classic, false) => 0.25,
            (Quality::Full, true) => 0.8,
            (Quality::Full, false) => 0.5,
        };
        let spin = Mat3::from_rotation_y(self.view.seconds * 2.0);
        for octant in 0..8 {
            let corners = diamond_face(spin, octant);
            let light = self
                .view
                .track
                .world
                .light
                .on(area_vector(&corners).normalize());
            let colour = colour.lit(light.lerp(Vec3::ONE, 0.4));
            let corners = corners.map(|corner| corner + gate.centre.as_vec3());
            self.blend(TranslucentQuad::shell(corners, colour, opacity));
        }
    }
}

/// A face of an octahedron round the origin. Bit `n` of `octant` is set if it is on the negative side of axis `n`.
fn diamond_face(spin: Mat3, octant: usize) -> [Vec3; 4] {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let sign = if octant >> axis & 1 == 0 { 1.0 } else { -1.0 };
        spin.col(axis) * (DIAMOND_RADII[axis] * sign)
    });
    let faces_outwards = x.cross(y).dot(z) > 0.0;
    if faces_outwards {
        [x, y, z, z]
    } else {
        [y, x, z, z]
    }
}
