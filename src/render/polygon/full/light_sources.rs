//! Gathers a frame's shadow maps and lamps, and finds which parts of the screen each lamp or moving shadow may reach.

use arrayvec::ArrayVec;
use bevy::math::Vec3;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    clipmap::{Clipmap, ClipmapStyle},
    moving_shadow::{MovingShadow, ShadowVolume},
    shadow_page::HeightField,
};
use crate::{
    render::{
        lanes::LANES,
        polygon::{
            Perspective, ShadowCaster, ShadowKind,
            bounds::{BoundsPacket, Interval, ScreenBounds},
            canvas::ROWS,
            draw_list::Pass,
        },
    },
    world::lamp::Lamp,
};

const MAX_SHADOWS: usize = 24;
const MAX_LAMPS: usize = 24;
/// The world's lamps, and the shadows of its moving props, fade out towards these distances from the camera.
const LAMP_RANGE_METRES: f32 = 150.0;
const PROP_SHADOW_RANGE_METRES: f32 = 160.0;
/// They do so over this share of them.
const FADE_SHARE: f32 = 0.35;
/// A moving prop that is smaller than this casts no shadow.
const MIN_PROP_RADIUS: f32 = 2.5;

/// The sky's light is taken to come from straight above, through texels so large that its shadows have no shape.
const SKY_MAP: ClipmapStyle = ClipmapStyle {
    to_light: Vec3::Y,
    finest_texel_metres: 2.5,
    levels: 1,
    ramp_metres: 5.0,
};

fn sun_map(to_sun: Vec3) -> ClipmapStyle {
    ClipmapStyle {
        to_light: to_sun,
        finest_texel_metres: 0.125,
        levels: 6,
        ramp_metres: 0.16,
    }
}

/// The shadows of what stands still, round one view's camera.
#[derive(Default)]
pub struct StillShadows {
    pub sun: Clipmap,
    pub sky: Clipmap,
}

/// A bit for each moving shadow, and each lamp, that may reach some part of the screen.
#[derive(Clone, Copy, Default)]
pub struct Influences {
    pub shadows: u32,
    pub lamps: u32,
}

#[derive(Default)]
pub struct LightSources {
    /// By the view's index.
    pub still_shadows: Vec<StillShadows>,
    /// Only as many are in use as there are bounds.
    pub shadows: Vec<MovingShadow>,
    shadow_bounds: ArrayVec<ScreenBounds, MAX_SHADOWS>,
    pub lamps: ArrayVec<Lamp, MAX_LAMPS>,
    lamp_bounds: ArrayVec<ScreenBounds, MAX_LAMPS>,
    field: HeightField,
    /// The indices of the world's lamps that are in range.
    near_lamps: Vec<usize>,
    /// Those of the prop whose shadow is being drawn.
    prop_quads: Vec<[Vec3; 4]>,
}

impl LightSources {
    #[simd]
    pub fn update<S: Simd>(&mut self, simd: S, pass: &Pass) {
        let Pass {
            world,
            dynamic,
            perspective,
            ..
        } = pass;
        if self.still_shadows.len() <= dynamic.view_index {
            self.still_shadows
                .resize_with(dynamic.view_index + 1, Default::default);
        }
        let StillShadows { sun, sky } = &mut self.still_shadows[dynamic.view_index];
        let sun_style = sun_map(world.light.to_sun);
        sun.update(simd, world, sun_style, perspective, &mut self.field);
        sky.update(simd, world, SKY_MAP, perspective, &mut self.field);

        self.shadows.resize_with(MAX_SHADOWS, Default::default);
        self.shadow_bounds.clear();
        for (caster, quads) in &dynamic.casters {
            if let Some(volume) = self.admit_shadow(simd, pass, caster) {
                let quads = &dynamic.caster_quads[quads.clone()];
                let shadow = &mut self.shadows[self.shadow_bounds.len() - 1];
                shadow.draw(simd, caster, &volume, quads, &mut self.field);
            }
        }
        self.draw_prop_shadows(simd, pass);
        self.list_lamps(simd, pass);
    }

    /// Makes room for a caster's shadow, if there is any left and it may be seen.
    fn admit_shadow<S: Simd>(
        &mut self,
        simd: S,
        pass: &Pass,
        caster: &ShadowCaster,
    ) -> Option<ShadowVolume> {
        let volume = ShadowVolume::of(caster, pass.world.light.to_sun);
        let bounds = screen_bounds(simd, &pass.perspective, volume.bounds(caster))?;
        self.shadow_bounds.try_push(bounds).ok()?;
        Some(volume)
    }

    fn draw_prop_shadows<S: Simd>(&mut self, simd: S, pass: &Pass) {
        let chunks = pass.world.moving_chunks.iter();
        for prop in chunks.filter_map(|chunk| chunk.prop.as_ref()) {
            let radius = prop.sweep.half_size.length();
            let distance = prop.sweep.centre.distance(pass.perspective.eye) - radius;
            let caster = ShadowCaster {
                centre: prop.sweep.centre,
                radius,
                strength: fade(distance, PROP_SHADOW_RANGE_METRES),
                kind: ShadowKind::Sun,
            };
            if caster.strength > 0.0
                && radius > MIN_PROP_RADIUS
                && !prop.has_still_shadow()
                && let Some(volume) = self.admit_shadow(simd, pass, &caster)
            {
                let quads = &mut self.prop_quads;
                quads.clear();
                prop.for_each_polygon(pass.dynamic.seconds, |polygon| quads.push(polygon.corners));
                let shadow = &mut self.shadows[self.shadow_bounds.len() - 1];
                shadow.draw(simd, &caster, &volume, quads, &mut self.field);
            }
        }
    }

    /// The dynamic lamps, and then the world's from the nearest.
    fn list_lamps<S: Simd>(&mut self, simd: S, pass: &Pass) {
        let lamps = &pass.world.lamps;
        let distance = |index: usize| lamps[index].position.distance(pass.perspective.eye);
        self.near_lamps.clear();
        self.near_lamps.reserve(lamps.len());
        self.near_lamps
            .extend((0..lamps.len()).filter(|&index| distance(index) < LAMP_RANGE_METRES));
        self.near_lamps
            .sort_unstable_by_key(|&index| (distance(index).to_bits(), index));
        let faded = self.near_lamps.iter().map(|&index| {
            let strength = pass.world.darkness * fade(distance(index), LAMP_RANGE_METRES);
            Lamp {
                colour: lamps[index].colour * strength,
                ..lamps[index]
            }
        });

        self.lamps.clear();
        self.lamp_bounds.clear();
        for lamp in pass.dynamic.lamps.iter().copied().chain(faded) {
            if self.lamps.is_full() {
                break;
            }
            if let Some(bounds) = screen_bounds(simd, &pass.perspective, lamp_box(&lamp)) {
                self.lamps.push(lamp);
                self.lamp_bounds.push(bounds);
            }
        }
    }

    /// What may reach any part of these bounds.
    pub fn influences_on(&self, target: &ScreenBounds) -> Influences {
        let reaching = |all: &[ScreenBounds]| {
            let mut bits = 0;
            for (index, bounds) in all.iter().enumerate() {
                let reaches =
                    overlap(bounds.rows, target.rows) & overlap(bounds.columns, target.columns);
                bits |= u32::from(reaches) << index;
            }
            bits
        };
        Influences {
            shadows: reaching(&self.shadow_bounds),
            lamps: reaching(&self.lamp_bounds),
        }
    }

    /// Finds what may reach each tile of the band that starts at row `top`.
    pub fn influences_in_band(&self, top: usize, tiles: &mut [Influences]) {
        let tiles_reached = |bounds: &ScreenBounds| {
            if !bounds.rows.bands().contains((top / ROWS) as u16) {
                return 0..0;
            }
            usize::from(bounds.columns.first) / LANES..usize::from(bounds.columns.last) / LANES + 1
        };
        tiles.fill(Influences::default());
        for (index, bounds) in self.shadow_bounds.iter().enumerate() {
            for tile in &mut tiles[tiles_reached(bounds)] {
                tile.shadows |= 1 << index;
            }
        }
        for (index, bounds) in self.lamp_bounds.iter().enumerate() {
            for tile in &mut tiles[tiles_reached(bounds)] {
                tile.lamps |= 1 << index;
            }
        }
    }
}

fn overlap(a: Interval, b: Interval) -> bool {
    a.first <= b.last && b.first <= a.last
}

/// From 1 close by to 0 at the end of the range.
fn fade(distance: f32, range: f32) -> f32 {
    ((range - distance) / (FADE_SHARE * range)).clamp(0.0, 1.0)
}

/// The least and greatest corners of a box that holds all that a lamp lights.
fn lamp_box(lamp: &Lamp) -> [Vec3; 2] {
    let Some(beam) = lamp.beam else {
        return [-1.0, 1.0].map(|side| lamp.position + side * lamp.reach_metres);
    };
    let end = lamp.position + beam.direction * lamp.reach_metres;
    let half_width = lamp.reach_metres * (1.0 - beam.edge_cosine * beam.edge_cosine).sqrt();
    [
        lamp.position.min(end - half_width),
        lamp.position.max(end + half_width),
    ]
}

/// `None` if the box between two corners is out of view.
#[simd]
fn screen_bounds<S: Simd>(
    simd: S,
    perspective: &Perspective,
    corners: [Vec3; 2],
) -> Option<ScreenBounds> {
    let offsets = corners.map(|corner| corner - perspective.eye);
    let packet = BoundsPacket::of_boxes(simd, perspective, [offsets].into_iter());
    (packet.visible_lanes() & 1 != 0).then(|| packet.lane(0))
}
