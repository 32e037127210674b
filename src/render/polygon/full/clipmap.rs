//! A cached shadow map of what stands still: a clipmap of nested levels round the camera.
//!
//! Each level is a window of 8 by 8 pages, with texels twice as large as the last. It wraps round, so as the camera
//! moves only the pages that come into it are drawn. A page depends only on the world and its place, and a point's level
//! only on the camera, so what is in the cache never changes a picture.
//!
//! The projection is oblique: a point's texel is where its shadow meets the floor, and its height is its own y. So level
//! ground needs no bias, however low the sun is.

use bevy::math::{IVec2, Rect, Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::shadow_page::{HeightField, MAX_HEIGHT, PAGE_SIDE, Projection, occlusion};
use crate::{
    render::{
        lanes::{
            Floats, Words, gather, truncate,
            vectors::{PowersOfTwo, Vectors, saturate},
        },
        polygon::Perspective,
    },
    world::{
        mesh::{Chunk, DepthLayer},
        polygon_world::PolygonWorld,
    },
};

const WINDOW_PAGES: usize = 8;
const WINDOW_SIDE: usize = WINDOW_PAGES * PAGE_SIDE;
const WINDOW_BITS: u32 = WINDOW_SIDE.ilog2();
/// A window moves by whole pages, but always holds this many texels on each side of where it should be centred.
const WINDOW_REACH: f32 = ((WINDOW_SIDE - PAGE_SIDE) / 2 - 2) as f32;
/// It is centred this many of its texels ahead of the anchor, since nothing behind the camera is seen.
const WINDOW_LEAD: f32 = 130.0;
/// The anchor is about where the car is: at this depth, and this far down the picture.
const ANCHOR_METRES: f32 = 6.0;
const ANCHOR_ROW_SHARE: f32 = 0.8;
/// Shadows fade out over this share of the last level.
const FADE_SHARE: f32 = 0.25;

/// What a clipmap is for.
#[derive(Clone, Copy, Default)]
pub struct ClipmapStyle {
    pub to_light: Vec3,
    pub finest_texel_metres: f32,
    pub levels: usize,
    /// A caster counts fully once it is this far above a surface, at the finest level.
    pub ramp_metres: f32,
}

#[derive(Default)]
pub struct Clipmap {
    world_id: Option<u64>,
    style: ClipmapStyle,
    /// To the texels of the finest level.
    projection: Projection,
    casters: Vec<Caster>,
    /// Level by level, and row by row.
    texels: Vec<u32>,
    /// Which page each slot of each level holds.
    pages: Vec<Option<IVec2>>,
    /// In the finest level's texels.
    anchor: Vec2,
    /// From the anchor to the middle of a window, in that window's texels.
    lead: Vec2,
}

/// A chunk that casts shadows.
struct Caster {
    is_prop: bool,
    /// Into the world's chunks, or into its moving chunks for a prop.
    index: usize,
    /// In the finest level's texels.
    bounds: Rect,
}

impl Clipmap {
    /// Brings the windows to a camera. A world must always have the same style.
    #[simd]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        world: &PolygonWorld,
        style: ClipmapStyle,
        perspective: &Perspective,
        field: &mut HeightField,
    ) {
        if self.world_id != Some(world.id) {
            self.reset(world, style);
        }
        let size = Vec2::new(perspective.width as f32, perspective.height as f32);
        let ray = perspective.ray(size * Vec2::new(0.5, ANCHOR_ROW_SHARE));
        self.anchor = self.texel_of(perspective.eye + ray * ANCHOR_METRES);
        self.lead = perspective.forward().xz() * WINDOW_LEAD;

        let side = WINDOW_PAGES as i32;
        for level in 0..style.levels {
            let middle = self.anchor / (1 << level) as f32 + self.lead;
            let first = (middle / PAGE_SIDE as f32).round().as_ivec2() - side / 2;
            for number in 0..side * side {
                let page = first + IVec2::new(number % side, number / side);
                let slot = (page & (side - 1)).as_usizevec2();
                let slot_row = level * WINDOW_PAGES + slot.y;
                if self.pages[slot_row * WINDOW_PAGES + slot.x].replace(page) != Some(page) {
                    self.draw_page(simd, world, level, page, field);
                    let start = (slot_row * WINDOW_SIDE + slot.x) * PAGE_SIDE;
                    field.finish(simd, &mut self.texels[start..], WINDOW_SIDE);
                }
            }
        }
    }

    fn reset(&mut self, world: &PolygonWorld, style: ClipmapStyle) {
        let chunks = || world.chunks.iter().chain(&world.moving_chunks);
        let casts = |chunk: &Chunk| {
            let is_still = chunk
                .prop
                .as_ref()
                .is_none_or(|prop| prop.has_still_shadow());
            chunk.layer == DepthLayer::Solid && is_still
        };
        let tops = chunks()
            .filter(|chunk| casts(chunk))
            .map(|chunk| chunk.max.y);
        let top = tops.fold(1.0, f32::max);
        let texel = style.finest_texel_metres;
        let slant = style.to_light / style.to_light.y;
        self.projection = Projection {
            origin: Vec3::ZERO,
            axes: [
                Vec3::new(1.0, -slant.x, 0.0) / texel,
                Vec3::new(0.0, -slant.z, 1.0) / texel,
                Vec3::Y * (MAX_HEIGHT / top),
            ],
            texel_steps: [Vec3::X * texel, Vec3::Z * texel],
            to_light: style.to_light,
        };

        self.casters.clear();
        for (index, chunk) in chunks().enumerate().filter(|(_, chunk)| casts(chunk)) {
            let [low, high] = [chunk.min.y, chunk.max.y].map(|y| {
                let [min, max] = [chunk.min, chunk.max].map(|at| self.texel_of(at.with_y(y)));
                Rect { min, max }
            });
            let prop_index = index.checked_sub(world.chunks.len());
            self.casters.push(Caster {
                is_prop: prop_index.is_some(),
                index: prop_index.unwrap_or(index),
                bounds: low.union(high),
            });
        }

        self.world_id = Some(world.id);
        self.style = style;
        self.texels
            .resize(style.levels * WINDOW_SIDE * WINDOW_SIDE, 0);
        self.pages.clear();
        self.pages
            .resize(style.levels * WINDOW_PAGES * WINDOW_PAGES, None);
    }

    fn texel_of(&self, point: Vec3) -> Vec2 {
        let [across, down, _] = self.projection.axes;
        Vec2::new(across.dot(point), down.dot(point))
    }

    #[inline(always)]
    fn draw_page<S: Simd>(
        &self,
        simd: S,
        world: &PolygonWorld,
        level: usize,
        page: IVec2,
        field: &mut HeightField,
    ) {
        let scale = (1 << level) as f32;
        let corner = page.as_vec2() * (PAGE_SIDE as f32 * scale);
        let reach = Rect::from_corners(corner, corner + PAGE_SIDE as f32 * scale).inflate(scale);
        let [across, down, up] = self.projection.axes;
        let to_page = Projection {
            origin: Vec3::new(corner.x, 0.0, corner.y) * self.style.finest_texel_metres,
            axes: [across / scale, down / scale, up],
            ..self.projection
        };

        for caster in &self.casters {
            if caster.bounds.intersect(reach).is_empty() {
                continue;
            }
            let chunks = if caster.is_prop {
                &world.moving_chunks
            } else {
                &world.chunks
            };
            let error_metres = self.style.finest_texel_metres * scale / 2.0;
            for face in chunks[caster.index].faces_within(error_metres) {
                let normal = face.normal_unless_hidden(!caster.is_prop);
                if normal.dot(to_page.to_light) > 0.0 {
                    field.add_quad(simd, to_page.of_quad(&face.corners));
                }
            }
        }
    }

    /// See [`Projection::bias`]. It is for the finest level.
    #[inline(always)]
    pub fn bias<S: Simd>(&self, normals: Vectors<S>) -> Floats<S> {
        self.projection.bias(normals)
    }

    /// How much of the light is kept from sixteen points. Each is looked up in texels of at least `blur_metres`.
    #[inline(always)]
    pub fn occlusion<S: Simd>(
        &self,
        simd: S,
        [x, y, z]: Vectors<S>,
        bias: Floats<S>,
        blur_metres: Floats<S>,
    ) -> Floats<S> {
        let [across, down, up] = self.projection.axes;
        let columns = x * across.x + y * across.y;
        let rows = z * down.z + y * down.y;

        // The least scale at which a window holds each point.
        let needed = least_scale(columns - self.anchor.x, self.lead.x)
            .max(least_scale(rows - self.anchor.y, self.lead.y));
        let last_scale = (1 << (self.style.levels - 1)) as f32;
        let wanted = needed.max(blur_metres * across.x).min(last_scale);
        let scales = PowersOfTwo::at_least(wanted);

        let shrink = scales.reciprocals(simd);
        let (columns, within_across) = wrap(columns * shrink);
        let (rows, within_down) = wrap(rows * shrink);
        let indices = (scales.exponents() << WINDOW_BITS | rows) << WINDOW_BITS | columns;
        let texels = gather(simd, &self.texels, indices);

        let heights = y * up.y + bias * scales.values();
        let sharpness = shrink * (1.0 / (self.style.ramp_metres * up.y));
        let fade = saturate((needed - last_scale) * (-1.0 / (FADE_SHARE * last_scale)));
        occlusion(texels, [within_across, within_down], heights, sharpness) * fade
    }
}

/// Along one axis, the least scale at which a window that leads by so much holds these offsets from the anchor.
#[inline(always)]
fn least_scale<S: Simd>(offsets: Floats<S>, lead: f32) -> Floats<S> {
    (offsets * (1.0 / (lead + WINDOW_REACH))).max(offsets * (1.0 / (lead - WINDOW_REACH)))
}

/// The texel of a window that each coordinate falls in, and how far into it.
#[inline(always)]
fn wrap<S: Simd>(coordinates: Floats<S>) -> (Words<S>, Floats<S>) {
    let whole = coordinates.floor();
    (
        truncate(whole) & (WINDOW_SIDE - 1) as u32,
        coordinates - whole,
    )
}
