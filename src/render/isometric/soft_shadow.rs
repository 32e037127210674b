//! Soft shadows and ambient occlusion, by blurring a model's hard shadow and its footprint.
//!
//! The blur is separable and *à trous*: a few passes of a (1, 2, 1) kernel, each with half the stride of the last.
//! What high parts cast is blurred more than the rest, so a shadow is sharp at its model's foot and soft at its tip.
//!
//! A pixel of the result has its shade in its lowest byte, its occlusion in the next, and its caster's height code in
//! the top one.

use bevy::math::{IRect, IVec2, Vec2};
use fearless_simd::{prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::{
    heights,
    projected::ProjectedModel,
    raster::{ONE_SAMPLE, Placement, SampleBuffer},
    sprite::{Drawing, HeightSprite},
};
use crate::{
    content::Colour,
    render::lanes::{LANES, UnpackedColours, Words, lane_indices},
    world::texture::Texture,
};

/// The radius of the blur of all of a shadow, of the further blur of its tip, and of that of a footprint.
const EDGE_METRES: f32 = 0.08;
const PENUMBRA_METRES: f32 = 0.3;
const OCCLUSION_METRES: f32 = 1.0;
const MAX_RADIUS_PIXELS: i32 = 96;
/// Each step of a caster's height gives so many 255ths of its shadow the further blur.
const PENUMBRA_PER_STEP: u8 = 5;
/// Each step of a model's height occludes the ground under it by so many 255ths.
const OCCLUSION_PER_STEP: u8 = 22;
/// The ground is foreshortened, so a blur reaches this many times as far across as down.
const FORESHORTENING: i32 = 2;
/// Multiplies ground from which the whole sky is hidden.
const OCCLUDED: Colour = Colour::hex(0x7884a4);
const OCCLUSION_SHIFT: u32 = 8;

/// All that a soft shadow is made from.
#[derive(Default)]
pub struct ShadowCaster {
    pub shadow: ProjectedModel,
    pub footprint: ProjectedModel,
}

impl ShadowCaster {
    /// The pixels that its soft shadow may touch, from its foot.
    pub fn pixel_bounds(&self, scale: f32) -> IRect {
        let radii = Radii::new(scale);
        let shadow = grown(
            self.shadow.pixel_bounds(Vec2::ZERO),
            radii.edge + radii.penumbra,
        );
        if self.footprint.faces.is_empty() {
            return shadow;
        }
        shadow.union(grown(
            self.footprint.pixel_bounds(Vec2::ZERO),
            radii.occlusion,
        ))
    }
}

/// In pixels, across and down.
struct Radii {
    edge: IVec2,
    penumbra: IVec2,
    occlusion: IVec2,
}

impl Radii {
    fn new(scale: f32) -> Self {
        let radius = |metres: f32| {
            let across = ((metres * scale).round() as i32).clamp(1, MAX_RADIUS_PIXELS);
            IVec2::new(across, (across / FORESHORTENING).max(1))
        };
        Self {
            edge: radius(EDGE_METRES),
            penumbra: radius(PENUMBRA_METRES),
            occlusion: radius(OCCLUSION_METRES),
        }
    }
}

/// Holds buffers that are reused from one shadow to the next. Each has a byte for each pixel.
#[derive(Default)]
pub struct ShadowBlur {
    heights: Vec<u8>,
    shade: Vec<u8>,
    occlusion: Vec<u8>,
    spare: Vec<u8>,
}

impl ShadowBlur {
    /// Replaces a sprite with a soft shadow, or the part of it that is within `wanted`.
    #[simd]
    pub fn paint<S: Simd>(
        &mut self,
        simd: S,
        caster: ShadowView,
        wanted: IRect,
        sprite: &mut HeightSprite,
        buffer: &mut SampleBuffer,
    ) {
        let ShadowView {
            caster,
            textures,
            scale,
        } = caster;
        let radii = Radii::new(scale);
        let reach = radii.occlusion.max(radii.edge + radii.penumbra);
        // The whole of a shadow has a blank margin already.
        let is_whole = wanted == caster.pixel_bounds(scale);
        let bounds = if is_whole {
            wanted
        } else {
            grown(wanted, reach)
        };
        let width = bounds.width() as usize;
        for (model, codes) in [
            (&caster.footprint, &mut self.occlusion),
            (&caster.shadow, &mut self.heights),
        ] {
            let drawing = Drawing {
                faces: &model.faces,
                textures,
                pattern: ONE_SAMPLE,
                placement: Placement::at(Vec2::ZERO),
            };
            sprite.rasterise(simd, drawing, bounds, buffer);
            read_heights(simd, sprite, codes);
        }

        for code in &mut self.occlusion {
            *code = weight_of(*code, OCCLUSION_PER_STEP);
        }
        filter(
            &mut self.occlusion,
            &mut self.spare,
            width,
            radii.occlusion,
            blend,
        );
        self.blur_shade(width, &radii);
        // A penumbra takes the height of what casts it.
        let greatest = |before: u8, own: u8, after: u8| before.max(own).max(after);
        filter(
            &mut self.heights,
            &mut self.spare,
            width,
            radii.edge + radii.penumbra,
            greatest,
        );
        self.write(simd, bounds, wanted, sprite);
    }

    #[inline(always)]
    fn blur_shade(&mut self, width: usize, radii: &Radii) {
        self.shade.resize(self.heights.len(), 0);
        for (shade, &code) in self.shade.iter_mut().zip(&self.heights) {
            *shade = weight_of(code, PENUMBRA_PER_STEP);
        }
        filter(
            &mut self.shade,
            &mut self.spare,
            width,
            radii.penumbra,
            blend,
        );
        for (shade, &code) in self.shade.iter_mut().zip(&self.heights) {
            let is_caster = code > heights::MODEL_FOOT as u8;
            let sharp_part = if is_caster {
                !weight_of(code, PENUMBRA_PER_STEP)
            } else {
                0
            };
            *shade = shade.saturating_add(sharp_part);
        }
        filter(&mut self.shade, &mut self.spare, width, radii.edge, blend);
    }

    /// Makes a sprite of the `wanted` part of the buffers, which cover `bounds`.
    #[inline(always)]
    fn write<S: Simd>(&self, simd: S, bounds: IRect, wanted: IRect, sprite: &mut HeightSprite) {
        let none = Words::splat(simd, 0);
        let start = wanted.min - bounds.min;
        sprite.reset(wanted);
        sprite.is_smooth = false;
        for y in 0..sprite.size.y {
            for x in (0..sprite.size.x).step_by(LANES) {
                let index = ((start.y + y) * bounds.width() + start.x + x) as usize;
                let darkness = widen(simd, &self.shade[index..])
                    | widen(simd, &self.occlusion[index..]) << OCCLUSION_SHIFT;
                let is_dark =
                    darkness.simd_ne(0) & lane_indices(simd).simd_lt((sprite.size.x - x) as f32);
                if is_dark.any_true() {
                    let pixels = darkness | widen(simd, &self.heights[index..]) << heights::SHIFT;
                    sprite.store(IVec2::new(x, y), is_dark.select(pixels, none));
                }
            }
        }
    }
}

/// A caster, with what is needed to rasterise it.
pub struct ShadowView<'a> {
    pub caster: &'a ShadowCaster,
    pub textures: &'a [Texture],
    /// Pixels to a metre of the plane.
    pub scale: f32,
}

/// How much sunlight each pixel of a soft shadow loses, in 256ths.
#[inline(always)]
pub fn shade<S: Simd>(pixels: Words<S>) -> Words<S> {
    let byte = pixels & 0xff;
    byte + (byte >> 7)
}

/// How much of the sky is hidden from each, in 256ths.
#[inline(always)]
pub fn occlusion<S: Simd>(pixels: Words<S>) -> Words<S> {
    shade(pixels >> OCCLUSION_SHIFT)
}

/// Darkens the ground's pixels by their occlusion.
#[inline(always)]
pub fn occluded<S: Simd>(simd: S, pixels: Words<S>, occlusion: Words<S>) -> Words<S> {
    let colours = UnpackedColours::new(pixels);
    let darkest = colours.times(UnpackedColours::splat(simd, OCCLUDED));
    colours.mix(UnpackedColours::new(darkest), occlusion)
}

/// Darkness adds up, so that no seam shows between the shadows of two pieces of one wall. The higher caster is kept.
#[inline(always)]
pub fn joined<S: Simd>(first: Words<S>, second: Words<S>) -> Words<S> {
    let sums: Words<S> = first
        .bitcast::<u8x64<S>>()
        .saturating_add(second.bitcast::<u8x64<S>>())
        .bitcast();
    sums & heights::COLOUR_BITS | first.max(second) & !heights::COLOUR_BITS
}

/// The first sixteen bytes, one to a lane.
#[inline(always)]
pub fn widen<S: Simd>(simd: S, bytes: &[u8]) -> Words<S> {
    let bytes = &bytes[..LANES];
    Words::from_fn(simd, |lane| bytes[lane].into())
}

fn grown(bounds: IRect, by: IVec2) -> IRect {
    IRect {
        min: bounds.min - by,
        max: bounds.max + by,
    }
}

/// Gives the height code of each pixel, and a block of zeros after them.
#[inline(always)]
fn read_heights<S: Simd>(simd: S, sprite: &HeightSprite, codes: &mut Vec<u8>) {
    codes.clear();
    codes.resize(sprite.size.element_product() as usize + LANES, 0);
    for y in 0..sprite.size.y {
        for x in sprite.span(y).step_by(LANES) {
            let pixels = sprite.load(simd, IVec2::new(x, y)).to_array();
            let index = (y * sprite.size.x + x) as usize;
            codes[index..][..LANES]
                .copy_from_slice(&pixels.map(|pixel| (pixel >> heights::SHIFT) as u8));
        }
    }
}

/// A weight that grows with a height code, up to 255.
#[inline(always)]
fn weight_of(code: u8, per_step: u8) -> u8 {
    let steps = code.saturating_sub(heights::MODEL_FOOT as u8);
    (u16::from(steps) * u16::from(per_step)).min(255) as u8
}

#[inline(always)]
fn blend(before: u8, own: u8, after: u8) -> u8 {
    ((u16::from(before) + 2 * u16::from(own) + u16::from(after) + 2) >> 2) as u8
}

/// Applies a kernel of three taps across and down, at strides that add up to `radius`.
///
/// The picture is taken as one long row, so within `radius` of its edges it is only right where it is blank.
#[inline(always)]
fn filter(
    bytes: &mut Vec<u8>,
    spare: &mut Vec<u8>,
    width: usize,
    radius: IVec2,
    kernel: impl Fn(u8, u8, u8) -> u8,
) {
    spare.resize(bytes.len(), 0);
    for (mut remaining, step) in [(radius.x as usize, 1), (radius.y as usize, width)] {
        while remaining > 0 {
            let stride = remaining.div_ceil(2);
            remaining -= stride;
            let offset = (stride * step).min(bytes.len() / 2);
            let end = bytes.len() - offset;
            spare[..offset].fill(0);
            spare[end..].fill(0);
            let length = end - offset;
            let [before, own, after] =
                [0, offset, 2 * offset].map(|start| &bytes[start..][..length]);
            for (index, byte) in spare[offset..][..length].iter_mut().enumerate() {
                *byte = kernel(before[index], own[index], after[index]);
            }
            std::mem::swap(bytes, spare);
        }
    }
}
