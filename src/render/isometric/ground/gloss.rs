//! Makes a layer of the ground shine: water with its shallows, ice, and wet roads with their puddles.

use fearless_simd::prelude::*;

use super::{noise::noise, ramp};
use crate::{
    content::{Colour, planar::Ground},
    render::{
        isometric::{DrawSettings, surface::Field},
        lanes::{Floats, LaneBlock, UnpackedColours, Words},
    },
    world::rally::{RallyWorld, land::GroundLayer},
};

/// Water is paler over this width inside its edge, and darker by this depth.
const SHALLOWS_METRES: f32 = 2.6;
const SHALLOWS_COLOUR: Colour = Colour::hex(0xc8f8f0);
const SHALLOWS_OPACITY: f32 = 0.38;
const DEEPS_METRES: f32 = 12.0;
const DEEPS_COLOUR: Colour = Colour::hex(0x0c3870);
const DEEPS_OPACITY: f32 = 0.22;
/// Multiplies a wet road.
const WET_COLOUR: Colour = Colour::hex(0xd0d0d8);
/// Puddles lie where a noise is greater than this, and fade in over so much more.
const PUDDLE_LEVEL: f32 = 0.05;
const PUDDLE_FADE: f32 = 0.45;
/// The sky, as it shows in them.
const PUDDLE_COLOUR: Colour = Colour::hex(0xb8cce4);
const PUDDLE_OPACITY: f32 = 0.3;
/// How much more they mirror than the road does.
const PUDDLE_GLOSS: f32 = 0.25;

#[derive(Default)]
pub struct Gloss {
    /// In 256ths.
    reflection: u32,
    pub ripples: bool,
    is_wet: bool,
}

impl Gloss {
    /// Nothing shines in the classic picture.
    pub fn of(layer: GroundLayer, world: &RallyWorld, settings: DrawSettings) -> Self {
        if !settings.is_full() {
            return Self::default();
        }
        let is_water = matches!(
            layer,
            GroundLayer::Road(Ground::Water) | GroundLayer::Patch(Ground::Water)
        );
        Self {
            reflection: (world.gloss_of(layer) * 256.0) as u32,
            ripples: is_water && settings.has_ripples(),
            is_wet: world.weather.wets(layer),
        }
    }

    pub fn shines(&self) -> bool {
        self.reflection > 0 || self.ripples
    }

    /// Blends the layer into a block's surfaces by its `shares` of the pixels, and returns its own colours.
    /// `distance` is from its edge, and negative within it.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        mut colours: Words<S>,
        [x, z]: [Floats<S>; 2],
        distance: Floats<S>,
        shares: Words<S>,
        surfaces: &mut LaneBlock,
    ) -> Words<S> {
        let mut reflection = Words::splat(simd, self.reflection);
        if self.ripples {
            colours = tinted(
                simd,
                colours,
                DEEPS_COLOUR,
                ramp(-distance, DEEPS_METRES, DEEPS_OPACITY),
            );
            let shallows = ramp(distance + SHALLOWS_METRES, SHALLOWS_METRES, 1.0);
            let shallows = (shallows * shallows * (SHALLOWS_OPACITY * 256.0) as u32) >> 16;
            colours = tinted(simd, colours, SHALLOWS_COLOUR, shallows);
        }
        if self.is_wet {
            let depth = noise(x * 0.33, z * 0.33) * 0.6
                + noise(z * 0.8, x * 0.8) * 0.35
                + noise(x * 2.3, z * 2.3) * 0.12
                - PUDDLE_LEVEL;
            colours = UnpackedColours::new(colours).times(UnpackedColours::splat(simd, WET_COLOUR));
            colours = tinted(
                simd,
                colours,
                PUDDLE_COLOUR,
                ramp(depth, PUDDLE_FADE, PUDDLE_OPACITY),
            );
            reflection = (reflection + ramp(depth, PUDDLE_FADE, PUDDLE_GLOSS)).min(256);
        }

        let water = Words::splat(simd, if self.ripples { 256 } else { 0 });
        let glossed = Field::Gloss.blend(surfaces.load(simd), reflection, shares);
        surfaces.store(Field::Water.blend(glossed, water, shares));
        colours
    }
}

#[inline(always)]
fn tinted<S: Simd>(simd: S, colours: Words<S>, tint: Colour, shares: Words<S>) -> Words<S> {
    UnpackedColours::new(colours).mix(UnpackedColours::splat(simd, tint), shares)
}
