//! Textures the open land, and blends a layer of fields, roads or patches over it.

use fearless_simd::prelude::*;

use super::{
    Canvas, RIM_METRES, coverage,
    gloss::Gloss,
    noise::{noise, wave},
    ramp,
    strokes::{FAR_METRES, GroundRegion, NearbyStroke},
};
use crate::{
    render::{
        isometric::{DrawSettings, filter::Filter, tile::TilePixels},
        lanes::{Floats, UnpackedColours, Words, round_low_bits, sample_ripmap, truncate},
    },
    world::{
        rally::{
            RallyWorld,
            land::{GroundLayer, Paint},
        },
        texture::Texture,
    },
};

/// In the classic picture, a surface fades in over this width inside its edge.
const FADE_PIXELS: f32 = 1.5;
/// A rim's outer edge fades over this width.
const RIM_FADE_METRES: f32 = 0.3;
/// Every road takes the mip level that suits this width.
const USUAL_ROAD_METRES: f32 = 12.0;

/// Fills the tile with the land's texture, in large blotches of two colours that hide its repeats.
#[inline(always)]
pub fn paint_open_land<S: Simd>(
    simd: S,
    world: &RallyWorld,
    region: &GroundRegion,
    settings: DrawSettings,
    pixels: &mut TilePixels,
) {
    let sampler = Sampler::new(
        world,
        &world.paints[&GroundLayer::Land],
        Mapping::ByTheMetre,
        settings,
    );
    let [first, second] = world.landscape.blotches;
    for (index, block) in pixels.iter_mut().enumerate() {
        let [x, z] = region.places(simd, index);
        let texels = sampler.sample(simd, x, z);

        // The peaks of a slow noise take the first colour, and its troughs the second.
        let field = noise(x * 0.07, z * 0.07) + wave(x * 0.23 + z * 0.17) * 0.04;
        let is_first = field.simd_gt(0.0);
        let opacity = is_first.select(
            Floats::splat(simd, first.opacity()),
            Floats::splat(simd, second.opacity()),
        );
        let colours = is_first.select(Words::splat(simd, first.0), Words::splat(simd, second.0));
        let shares = truncate(((field.abs() - 0.22) * 9.0).max(0.0).min(1.0) * opacity * 256.0);
        UnpackedColours::new(texels)
            .mix(UnpackedColours::new(colours), shares)
            .store_array(&mut block.0);
    }
}

/// Blends in the union of some strokes, which are all of one layer, with a rim round it.
#[inline(always)]
pub fn paint_layer<S: Simd>(
    simd: S,
    strokes: &[NearbyStroke],
    world: &RallyWorld,
    region: &GroundRegion,
    settings: DrawSettings,
    canvas: &mut Canvas,
) {
    let layer = strokes[0].layer;
    let paint = &world.paints[&layer];
    let is_road = matches!(layer, GroundLayer::Road(_));
    let mapping = if is_road {
        Mapping::AcrossRoad
    } else {
        Mapping::ByTheMetre
    };
    let mut sampler = Sampler::new(world, paint, mapping, settings);
    let gloss = Gloss::of(layer, world, settings);
    // A lake's texture is added in each frame, as its ripples.
    sampler.has_textures &= is_road || !gloss.ripples;
    canvas.surfaces.may_shine |= gloss.shines();

    for (index, block) in canvas.pixels.iter_mut().enumerate() {
        let [x, z] = region.places(simd, index);
        let mut distance = Floats::splat(simd, FAR_METRES);
        // A texture lies square to the world, unless it follows a road or the start line.
        let mut u = x;
        let mut v = z;
        for stroke in strokes {
            let offsets = stroke.measure(x, z);
            let is_nearest = offsets.distance.simd_lt(distance);
            distance = distance.min(offsets.distance);
            if is_road {
                // Kept inside the texture, so that one edge of the road never shows the other.
                let across = (offsets.right * (0.5 / stroke.radius) + 0.5)
                    .max(0.005)
                    .min(0.995);
                u = is_nearest.select(across, u);
                v = is_nearest.select(-offsets.ahead - stroke.along, v);
            } else if layer == GroundLayer::StartLine {
                u = offsets.right;
                v = offsets.ahead;
            }
        }
        if paint.ragged > 0.0 {
            distance += noise(x, z) * paint.ragged;
        }

        if distance.simd_lt(RIM_METRES).any_true() {
            let old = UnpackedColours::new(Words::load_array(simd, block.0));
            let rim_shares = ramp(-distance + RIM_METRES, RIM_FADE_METRES, paint.rim.opacity());
            let with_rim = old.mix(UnpackedColours::splat(simd, paint.rim), rim_shares);
            let mut texels = sampler.sample(simd, u, v);
            let shares = if settings.is_full() {
                coverage(distance, settings)
            } else {
                ramp(-distance, FADE_PIXELS / settings.scale, 1.0)
            };
            if canvas.surfaces.may_shine {
                let surfaces = &mut canvas.surfaces.blocks[index];
                texels = gloss.apply(simd, texels, [x, z], distance, shares, surfaces);
            }
            block.store(UnpackedColours::new(with_rim).mix(UnpackedColours::new(texels), shares));
        }
    }
}

/// What a texture's first coordinate measures. The second is always in metres.
#[derive(Clone, Copy)]
enum Mapping {
    ByTheMetre,
    /// From 0 at a road's left edge to 1 at its right.
    AcrossRoad,
}

/// Reads a texture at the mip levels that suit the frame's scale.
struct Sampler<'a> {
    texture: &'a Texture,
    texels_per_u: f32,
    texels_per_v: f32,
    mip_levels: [u32; 2],
    /// Only in the full picture.
    filter: Option<Filter>,
    has_textures: bool,
}

impl<'a> Sampler<'a> {
    fn new(world: &'a RallyWorld, paint: &Paint, mapping: Mapping, settings: DrawSettings) -> Self {
        let texture = world.texture_of(paint);
        let [width, height] = texture.size();
        let (texels_per_u, metres_per_u) = match mapping {
            Mapping::ByTheMetre => (width / texture.metres[0], 1.0),
            Mapping::AcrossRoad => (width, USUAL_ROAD_METRES),
        };
        let texels_per_v = height / texture.metres[1];
        // The ground is foreshortened, so a metre of it covers fewer pixels than a metre of the plane.
        let pixels_per_metre = 0.8 * settings.scale;
        let texels_per_pixel = [
            texels_per_u / pixels_per_metre / metres_per_u,
            texels_per_v / pixels_per_metre,
        ];
        Self {
            texture,
            texels_per_u,
            texels_per_v,
            mip_levels: texture.mip_levels(texels_per_pixel),
            filter: settings
                .is_full()
                .then(|| Filter::new(texture, texels_per_pixel)),
            has_textures: settings.has_textures,
        }
    }

    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, u: Floats<S>, v: Floats<S>) -> Words<S> {
        if !self.has_textures {
            return Words::splat(simd, self.texture.plain.0);
        }
        if let Some(filter) = &self.filter {
            return filter.sample(
                simd,
                self.texture,
                [u * self.texels_per_u, v * self.texels_per_v],
            );
        }
        let columns = round_low_bits(u * self.texels_per_u - 0.5);
        let rows = round_low_bits(v * self.texels_per_v - 0.5);
        sample_ripmap(simd, self.texture, [columns, rows], self.mip_levels)
    }
}
