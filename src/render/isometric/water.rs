//! Water that moves. Tiles hold it as a still, lit colour with its reflections, and each frame adds ripples to that.
//!
//! The ripples are the water's texture less its average colour. Two copies slide across each other, so that their sum
//! changes its shape as it flows. Each row also takes its still colour from a little to one side, so reflections wobble.

use std::f32::consts::SQRT_2;

use bevy::math::{IVec2, Mat2, Vec2, Vec3, ops};
use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::{
    DrawSettings, Viewport,
    below::{repeat_metres, repeat_size},
    filter::fill_with_repeats,
};
use crate::{
    content::{Colour, image::Image},
    render::lanes::{LANES, Words},
    world::rally::RallyWorld,
};

/// In the plane, in m/s. It is that of a texture with no `flow`.
const USUAL_FLOW: Vec2 = Vec2::new(0.3, 0.25);
/// The second copy drifts this much faster than the first, and starts so many repeats away.
const CROSS_CURRENT: Vec2 = Vec2::new(-0.9, 0.25);
const SECOND_START: Vec2 = Vec2::new(0.37, 0.61);
/// The contrast of each copy, as a share of the texture's.
const STRENGTH: f32 = 0.62;
/// A channel of one copy is from 0 to 127, and this where it changes nothing.
const LEVEL: u8 = 64;
/// How far a reflection sways each way, and its wave's radians for each metre down the plane and for each second.
const WOBBLE_METRES: f32 = 0.11;
const WOBBLE_PER_METRE: f32 = 8.0;
const WOBBLE_PER_SECOND: f32 = 3.5;

#[derive(Default)]
pub struct Ripples {
    /// One repeat, and then a block more of each row.
    picture: Image,
    repeat_size: IVec2,
    /// In pixels a second.
    velocities: [Vec2; 2],
}

/// The ripples at one moment, as they lie in the frame.
pub struct Waves<'a> {
    ripples: &'a Ripples,
    /// For each copy, its pixel at the frame's top left.
    corners: [IVec2; 2],
    viewport: Viewport,
    seconds: f32,
}

/// The same along one row of the frame.
pub struct WaveRow<'a> {
    /// For each copy, its row, and the pixel of that in the frame's first column.
    copies: [(&'a [u32], u32); 2],
    period: u32,
    /// How far to the right the still colour is read from. It is less than a block.
    pub wobble: usize,
}

impl Ripples {
    /// It is empty unless there is water to move.
    pub fn new(level: Level, world: &RallyWorld, settings: DrawSettings) -> Self {
        let Some(texture) = world.water().filter(|_| settings.has_ripples()) else {
            return Self::default();
        };
        // The texture lies square to the world, so the picture repeats after each diagonal of that square.
        let repeat_size = repeat_size(repeat_metres(world, texture) * SQRT_2, settings);
        let per_pixel = repeat_size.as_vec2().recip();
        let to_repeats =
            Mat2::from_cols(Vec2::new(1.0, -1.0) * per_pixel.x, Vec2::ONE * per_pixel.y);
        let mut picture = Image::filled(repeat_size.x as usize + LANES, repeat_size.y as usize, 0);
        dispatch!(level, simd => fill_with_repeats(simd, texture, to_repeats, &mut picture));

        let gain = world.light.on(Vec3::Y) * STRENGTH;
        let rest = f32::from(LEVEL) / 255.0;
        let offset = rest - texture.plain.rgb() * gain;
        for pixel in picture.pixels.iter_mut() {
            let ripple = Colour(*pixel).rgb() * gain + offset;
            *pixel = Colour::from_rgb(ripple.min(Vec3::splat(127.0 / 255.0))).0;
        }

        let flow = if texture.flow == [0.0; 2] {
            USUAL_FLOW * settings.scale
        } else {
            to_repeats.inverse() * Vec2::from(texture.flow)
        };
        Self {
            picture,
            repeat_size,
            velocities: [flow, flow + CROSS_CURRENT * settings.scale],
        }
    }

    pub fn at(&self, viewport: &Viewport, seconds: f32) -> Waves<'_> {
        let repeat_size = self.repeat_size.max(IVec2::ONE);
        let starts = [Vec2::ZERO, SECOND_START * repeat_size.as_vec2()];
        let corners = [0, 1].map(|copy| {
            let shift = (starts[copy] - self.velocities[copy] * seconds)
                .round()
                .as_ivec2();
            (viewport.corner + shift).rem_euclid(repeat_size)
        });
        Waves {
            ripples: self,
            corners,
            viewport: *viewport,
            seconds,
        }
    }
}

impl Waves<'_> {
    /// There must be water.
    pub fn row(&self, y: usize) -> WaveRow<'_> {
        let Ripples {
            picture,
            repeat_size,
            ..
        } = self.ripples;
        let copies = self.corners.map(|corner| {
            let row = (corner.y as usize + y) % repeat_size.y as usize;
            (
                &picture.pixels[row * picture.width..][..picture.width],
                corner.x as u32,
            )
        });
        let metres = (self.viewport.corner.y + y as i32) as f32 / self.viewport.scale;
        let sway = ops::sin(metres * WOBBLE_PER_METRE + self.seconds * WOBBLE_PER_SECOND);
        let reach = (WOBBLE_METRES * self.viewport.scale).min((LANES / 2 - 1) as f32);
        WaveRow {
            copies,
            period: repeat_size.x as u32,
            wobble: ((sway + 1.0) * reach + 0.5) as usize,
        }
    }
}

impl WaveRow<'_> {
    /// Adds the ripples to sixteen pixels from column `x`.
    #[inline(always)]
    pub fn ripple<S: Simd>(&self, simd: S, still: Words<S>, x: usize) -> Words<S> {
        let mut sum = u8x64::splat(simd, 0);
        for (row, start) in self.copies {
            let column = (start + x as u32) % self.period;
            sum += Words::from_slice(simd, &row[column as usize..][..LANES]).bitcast::<u8x64<S>>();
        }
        let rest = u8x64::splat(simd, 2 * LEVEL);
        let brightened = still
            .bitcast::<u8x64<S>>()
            .saturating_add(sum.saturating_sub(rest));
        brightened
            .saturating_sub(rest.saturating_sub(sum))
            .bitcast()
    }
}
