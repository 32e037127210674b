//! Texture mapping for the tops of decks and ramps, 16 columns at a time.
//!
//! Where a plane is `drop` metres below the eye, a pixel that is `rows` below the plane's horizon
//! shows it at a depth of `drop * focal_length / rows`. Texture coordinates are linear in that depth
//! along each ray, so a row of a strip takes one division and one gather.

use bevy::math::{Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    camera::RayCamera,
    depth::DepthPlane,
    flowed_texels, mip_level,
    packet::Directions,
    slabs::FaceHit,
    strip::{Opacity, Spans, StripCanvas},
};
use crate::{
    render::lanes::{Floats, UnpackedColours, Words, round_low_bits, sample_ripmap},
    world::city::decks::Deck,
};

/// Scales a pixel's footprint in depth, which trades blur against shimmer.
const MIP_BIAS: f32 = 1.2;
/// What decks are lit with while the lamps are fully on. The floor's pools of light do not reach them.
const FLOODLIGHT: Vec3 = Vec3::new(0.36, 0.3, 0.18);
/// Keeps depths finite in the rows of a tile that are above the horizon.
const MIN_ROWS: f32 = 0.01;

/// The top of a slab that some rays hit.
pub struct DeckHit<'a, S: Simd> {
    pub deck: &'a Deck,
    pub face: FaceHit<'a, S>,
    /// In world space.
    pub rays: Directions<S>,
    pub is_covered: bool,
    pub is_textured: bool,
    pub is_full: bool,
}

/// One of a texture's two coordinates, in texels: `at_eye + per_metre * depth`.
struct TextureAxis<S: Simd> {
    at_eye: f32,
    per_metre: Floats<S>,
    /// The texels that one pixel covers: across the frame, for each metre of depth; and up it, for each square metre.
    footprint: Vec2,
    size_bits: u32,
}

#[simd]
pub fn paint<S: Simd>(
    simd: S,
    camera: &RayCamera,
    canvas: &mut StripCanvas<S>,
    spans: Spans<S>,
    hit: &DeckHit<S>,
) {
    let deck = hit.deck;
    let lane = hit.face.sample_lane;
    let texture = &camera.geometry().deck_textures[deck.texture];
    let light = if texture.glow {
        Vec3::ONE
    } else {
        light_on(camera, deck, hit.is_covered)
    };
    let lighting = camera.light_and_fog(light, hit.face.depths[lane]);
    let drop = camera.eye_height() - deck.plane_at(camera.position().as_dvec2()) as f32;
    let horizon = camera.horizon_of_slope(deck.slope.as_vec2(), hit.rays);
    if hit.is_full {
        canvas.depth_plane = Some(DepthPlane::lying(camera, drop, horizon));
    }
    if !hit.is_textured {
        let colours = UnpackedColours::splat(simd, texture.plain).transformed(simd, &lighting);
        canvas.fill(spans, Opacity::Opaque, colours);
        return;
    }

    let depth_by_rows = drop * camera.focal_length;
    let mut across = TextureAxis::new(camera, hit, 0, texture.width_bits, depth_by_rows);
    let mut down = TextureAxis::new(camera, hit, 1, texture.height_bits, depth_by_rows);
    if hit.is_full {
        let [flowed_across, flowed_down] =
            flowed_texels(texture.flow, texture.size(), camera.view.seconds);
        across.at_eye -= flowed_across;
        down.at_eye -= flowed_down;
    }

    let rows = spans.rows.clone();
    canvas.paint(
        spans,
        Opacity::Opaque,
        #[inline(always)]
        |y| {
            if !rows.contains(&y) {
                return Words::splat(simd, 0);
            }
            let below_horizon = (-horizon + (y as i32 as f32 + 0.5)).max(MIN_ROWS);
            let depths = Floats::splat(simd, depth_by_rows) / below_horizon;
            let coordinates = [across.texels(depths), down.texels(depths)];
            let levels = [across.mip_level(depths[lane]), down.mip_level(depths[lane])];
            let texels = sample_ripmap(simd, texture, coordinates, levels);
            UnpackedColours::new(texels).transformed(simd, &lighting)
        },
    );
}

fn light_on(camera: &RayCamera, deck: &Deck, is_covered: bool) -> Vec3 {
    let daylight = &camera.geometry().light;
    let slope = deck.slope.as_vec2();
    let sunlight = if is_covered {
        daylight.in_shadow()
    } else {
        daylight.on(Vec3::new(-slope.x, 1.0, -slope.y).normalize())
    };
    (sunlight + FLOODLIGHT * camera.environment().lamps).min(Vec3::ONE)
}

impl<S: Simd> TextureAxis<S> {
    #[inline(always)]
    fn new(
        camera: &RayCamera,
        hit: &DeckHit<S>,
        index: usize,
        size_bits: u32,
        depth_by_rows: f32,
    ) -> Self {
        let size = (1 << size_bits) as f32;
        let axis = hit.deck.texture_axes[index] * size;
        let per_metre = hit.rays.x * axis.x + hit.rays.z * axis.y;
        let from_origin = camera.position() - hit.deck.origin.as_vec2();
        Self {
            at_eye: from_origin.dot(axis) - 0.5,
            per_metre,
            footprint: Vec2::new(
                camera.view.forward.perp().dot(axis).abs() / camera.focal_length,
                MIP_BIAS * per_metre[hit.face.sample_lane].abs() / depth_by_rows,
            ),
            size_bits,
        }
    }

    #[inline(always)]
    fn texels(&self, depths: Floats<S>) -> Words<S> {
        round_low_bits(self.per_metre * depths + self.at_eye)
    }

    #[inline(always)]
    fn mip_level(&self, depth: f32) -> u32 {
        mip_level((self.footprint.x + self.footprint.y * depth) * depth).min(self.size_bits)
    }
}
