//! Paints a tile's ground straight from its shapes, so that curves are as sharp at any size of frame.

use bevy::math::{DVec2, IVec2, Vec2};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Style,
    tile::{ACROSS, Layer as Pixels},
    window::{CLIFF, GROUND, TILE},
};
use crate::{
    content::Colour,
    render::lanes::{
        Floats, LANES, Split, Words, counting, look_up_halved, round_low_bits, truncate,
    },
    world::{
        rally::{
            RallyWorld,
            land::{Layer, Paint, Stroke},
        },
        texture::Texture,
    },
};

const RIM_METRES: f32 = 1.0;
/// How far the land's edge wanders, and how deep each layer of the cliff under it is.
const COAST_METRES: f32 = 1.6;
const STRATUM_METRES: f32 = 1.1;
const FAR: f32 = 1e4;

/// Working space.
#[derive(Default)]
pub struct Ground {
    found: Vec<u32>,
    near: Vec<Near>,
}

/// A stroke that may show in this tile.
#[derive(Clone, Copy)]
struct Near {
    centre: Vec2,
    ahead: Vec2,
    half: Vec2,
    radius: f32,
    along: f32,
    layer: Layer,
    /// From the tile's middle.
    distance: f32,
}

/// Where a tile's pixels lie on the ground.
#[derive(Clone, Copy)]
struct Patch {
    first: Vec2,
    right: Vec2,
    down: Vec2,
    middle: Vec2,
    radius: f32,
}

impl Patch {
    fn new(rally_world: &RallyWorld, corner: IVec2, scale: f32) -> Self {
        let on_ground = |pixel: Vec2| rally_world.projection.to_ground(pixel / scale);
        let half = TILE.as_vec2() / 2.0;
        let (first, middle) = (
            on_ground(corner.as_vec2() + 0.5),
            on_ground(corner.as_vec2() + half),
        );
        Self {
            first,
            right: on_ground(Vec2::X),
            down: on_ground(Vec2::Y),
            middle,
            radius: on_ground(half).length(),
        }
    }

    fn shifted(self, by: Vec2) -> Self {
        Self {
            first: self.first + by,
            middle: self.middle + by,
            ..self
        }
    }

    #[inline(always)]
    fn at<S: Simd>(&self, simd: S, block: usize) -> [Floats<S>; 2] {
        let (start, column) = (
            self.first + self.down * (block / ACROSS) as f32,
            counting(simd) + (block % ACROSS * LANES) as f32,
        );
        [
            column * self.right.x + start.x,
            column * self.right.y + start.y,
        ]
    }
}

impl Ground {
    /// It is not yet lit.
    #[simd]
    pub fn paint<S: Simd>(
        &mut self,
        simd: S,
        rally_world: &RallyWorld,
        corner: IVec2,
        style: Style,
        pixels: &mut Pixels,
    ) {
        let patch = Patch::new(rally_world, corner, style.scale);
        self.gather(rally_world, &patch);
        let (land, coats) = self.near.split_at(
            self.near
                .partition_point(|near| near.layer <= Layer::Causeway),
        );
        let inland = inland_by(land);
        if inland > -patch.radius - COAST_METRES {
            // Nothing under a coat that covers the whole tile can show.
            let covers = |near: &Near| {
                near.distance + patch.radius + rally_world.paints[&near.layer].ragged + RIM_METRES
                    < 0.0
            };
            let top = coats
                .iter()
                .rfind(|near| covers(near))
                .map(|near| near.layer);
            if top.is_none() {
                open_land(simd, rally_world, &patch, style, pixels);
            }
            for strokes in coats
                .chunk_by(|a, b| a.layer == b.layer)
                .filter(|strokes| Some(strokes[0].layer) >= top)
            {
                coat(simd, strokes, rally_world, &patch, style, pixels);
            }
        }
        if inland < patch.radius + COAST_METRES + RIM_METRES {
            self.cut_coast(simd, rally_world, patch, pixels);
        } else {
            for block in pixels {
                (Words::load_array(simd, block.0) & 0xff_ffff | (GROUND << 24))
                    .store_array(&mut block.0);
            }
        }
    }

    /// Lists the strokes that can be the nearest of their layer to some pixel.
    fn gather(&mut self, rally_world: &RallyWorld, patch: &Patch) {
        let (strokes, middle) = (&rally_world.land.strokes, patch.middle.as_dvec2());
        strokes.gather(
            [
                middle - DVec2::splat(patch.radius.into()),
                middle + DVec2::splat(patch.radius.into()),
            ],
            &mut self.found,
        );
        self.near.clear();
        let near = |&number: &u32| {
            let Stroke {
                shape,
                layer,
                along,
            } = strokes.all[number as usize];
            let [centre, ahead, half] =
                [shape.centre, shape.ahead, shape.half].map(|pair| pair.as_vec2());
            Near {
                centre,
                ahead,
                half,
                radius: shape.radius as f32,
                along,
                layer,
                distance: shape.distance(middle) as f32,
            }
        };
        for numbers in self
            .found
            .chunk_by(|&a, &b| strokes.all[a as usize].layer == strokes.all[b as usize].layer)
        {
            let least = numbers
                .iter()
                .map(|number| near(number).distance)
                .fold(FAR, f32::min);
            let furthest =
                (least + 2.0 * patch.radius).min(patch.radius + COAST_METRES + RIM_METRES);
            self.near.extend(
                numbers
                    .iter()
                    .map(near)
                    .filter(|near| near.distance <= furthest),
            );
        }
    }

    /// Ends the land at its rim, and hangs the cliff under that: the same edge again, lower down, for each layer.
    #[inline(always)]
    fn cut_coast<S: Simd>(
        &mut self,
        simd: S,
        rally_world: &RallyWorld,
        top: Patch,
        pixels: &mut Pixels,
    ) {
        for (depth, &colour) in rally_world.landscape.cliff.iter().enumerate() {
            let patch =
                top.shifted(rally_world.projection.behind() * (STRATUM_METRES * depth as f32));
            self.gather(rally_world, &patch);
            let land = &self.near[..self
                .near
                .partition_point(|near| near.layer <= Layer::Causeway)];
            if depth > 0 && inland_by(land) < -patch.radius - COAST_METRES {
                continue;
            }
            for (index, block) in pixels.iter_mut().enumerate() {
                let (old, [x, z]) = (Words::load_array(simd, block.0), patch.at(simd, index));
                let is_hole = old.simd_lt(CLIFF << 24);
                if depth > 0 && !is_hole.any_true() {
                    continue;
                }
                let mut nearest = [Floats::splat(simd, FAR); 3];
                for near in land {
                    let kind = [Layer::Land, Layer::Chasm]
                        .iter()
                        .position(|&layer| layer == near.layer)
                        .unwrap_or(2);
                    nearest[kind] = nearest[kind].min(measure(near, x, z).0);
                }
                let outside = nearest[0].max(-nearest[1]).min(nearest[2])
                    + wander(x * 0.3, z * 0.3) * COAST_METRES;
                let new = if depth == 0 {
                    let rimmed = Split::new(old).mix(
                        Split::splat(simd, colour),
                        share(outside + RIM_METRES, 0.2, colour.opacity()),
                    );
                    outside
                        .simd_lt(0.0)
                        .select(rimmed & 0xff_ffff | (GROUND << 24), Words::splat(simd, 0))
                } else {
                    // Upright streaks make the rock look faceted.
                    let streaks = share(
                        wave((x - z) * 0.13 + depth as f32 * 0.17) + wave((x - z) * 0.31) * 0.6,
                        0.3,
                        0.16,
                    );
                    let rock = Split::splat(simd, colour)
                        .mix(Split::splat(simd, Colour::hex(0x141830)), streaks);
                    (is_hole & outside.simd_lt(0.0)).select(rock & 0xff_ffff | (CLIFF << 24), old)
                };
                new.store_array(&mut block.0);
            }
        }
    }
}

/// How far the tile's middle is within the land's edge, before that wanders.
fn inland_by(strokes: &[Near]) -> f32 {
    let nearest = |layer| {
        strokes
            .iter()
            .filter(|near| near.layer == layer)
            .map(|near| near.distance)
            .fold(FAR, f32::min)
    };
    -nearest(Layer::Land)
        .max(-nearest(Layer::Chasm))
        .min(nearest(Layer::Causeway))
}

#[inline(always)]
fn open_land<S: Simd>(
    simd: S,
    rally_world: &RallyWorld,
    patch: &Patch,
    style: Style,
    pixels: &mut Pixels,
) {
    let sampler = Sampler::new(rally_world, &rally_world.paints[&Layer::Land], None, style);
    let [first, second] = rally_world.landscape.blotches;
    for (index, block) in pixels.iter_mut().enumerate() {
        let [x, z] = patch.at(simd, index);
        let (texels, field) = (
            sampler.sample(simd, x, z),
            wander(x * 0.07, z * 0.07) + wave(x * 0.23 + z * 0.17) * 0.04,
        );
        let is_first = field.simd_gt(0.0);
        let strength = is_first.select(
            Floats::splat(simd, first.opacity()),
            Floats::splat(simd, second.opacity()),
        );
        let blotch = is_first.select(Words::splat(simd, first.0), Words::splat(simd, second.0));
        let shares = truncate(((field.abs() - 0.22) * 9.0).max(0.0).min(1.0) * strength * 256.0);
        Split::new(texels)
            .mix(Split::new(blotch), shares)
            .store_array(&mut block.0);
    }
}

/// Lays the strokes of one layer, with a rim round them.
#[inline(always)]
fn coat<S: Simd>(
    simd: S,
    strokes: &[Near],
    rally_world: &RallyWorld,
    patch: &Patch,
    style: Style,
    pixels: &mut Pixels,
) {
    let (layer, paint) = (strokes[0].layer, &rally_world.paints[&strokes[0].layer]);
    let is_road = matches!(layer, Layer::Road(_));
    let sampler = Sampler::new(
        rally_world,
        paint,
        is_road.then_some(2.0 * strokes[0].radius),
        style,
    );
    for (index, block) in pixels.iter_mut().enumerate() {
        let [x, z] = patch.at(simd, index);
        let (mut outside, mut u, mut v) = (Floats::splat(simd, FAR), x, z);
        for near in strokes {
            let (distance, ahead, right) = measure(near, x, z);
            let is_nearer = distance.simd_lt(outside);
            outside = outside.min(distance);
            if is_road {
                u = is_nearer.select((right * (0.5 / near.radius) + 0.5).max(0.005).min(0.995), u);
                v = is_nearer.select(-ahead - near.along, v);
            } else if layer == Layer::StartLine {
                (u, v) = (right, ahead);
            }
        }
        if paint.ragged > 0.0 {
            outside += wander(x, z) * paint.ragged;
        }
        if outside.simd_lt(RIM_METRES).any_true() {
            let old = Split::new(Words::load_array(simd, block.0));
            let rimmed = old.mix(
                Split::splat(simd, paint.rim),
                share(-outside + RIM_METRES, 0.3, paint.rim.opacity()),
            );
            let texels = Split::new(sampler.sample(simd, u, v));
            Split::new(rimmed)
                .mix(texels, share(-outside, 1.5 / style.scale, 1.0))
                .store_array(&mut block.0);
        }
    }
}

/// The distance from a stroke's edge, and how far each place is ahead of its middle and to the right.
#[inline(always)]
fn measure<S: Simd>(near: &Near, x: Floats<S>, z: Floats<S>) -> (Floats<S>, Floats<S>, Floats<S>) {
    let (x, z) = (x - near.centre.x, z - near.centre.y);
    let (ahead, right) = (
        x * near.ahead.x + z * near.ahead.y,
        z * near.ahead.x - x * near.ahead.y,
    );
    let (past, beside) = (
        (ahead.abs() - near.half.x).max(0.0),
        (right.abs() - near.half.y).max(0.0),
    );
    (
        (past * past + beside * beside).sqrt() - near.radius,
        ahead,
        right,
    )
}

/// In 256ths: none at a depth of 0, and `opacity` from a depth of `soft`.
#[inline(always)]
fn share<S: Simd>(depth: Floats<S>, soft: f32, opacity: f32) -> Words<S> {
    truncate((depth * (1.0 / soft)).max(0.0).min(1.0) * (256.0 * opacity))
}

/// Much like the sine of so many turns.
#[inline(always)]
fn wave<S: Simd>(turns: Floats<S>) -> Floats<S> {
    let part = turns - ((turns + 12_582_912.0) - 12_582_912.0);
    part * (part.abs() * -16.0 + 8.0)
}

/// Smooth noise from -1 to 1, with bumps a few metres across.
#[inline(always)]
fn wander<S: Simd>(x: Floats<S>, z: Floats<S>) -> Floats<S> {
    let bend = wave(z * 0.083 - x * 0.047);
    wave(x * 0.131 + z * 0.057 + bend * 0.3) * 0.55
        + wave(z * 0.217 - x * 0.101 - bend * 0.25) * 0.45
}

/// A texture at the size that suits the frame.
struct Sampler<'a> {
    texture: &'a Texture,
    /// Texels for each unit across and down.
    texels: [f32; 2],
    halvings: [u32; 2],
    is_plain: bool,
}

impl<'a> Sampler<'a> {
    /// A road's texture is stretched over its `width`; any other is laid by the metre.
    fn new(rally_world: &'a RallyWorld, paint: &Paint, width: Option<f32>, style: Style) -> Self {
        let texture = &rally_world.textures[usize::from(paint.texture)];
        let ([across, down], pixels) = (texture.size(), 0.8 * style.scale);
        let texels = [
            if width.is_some() {
                across
            } else {
                across / texture.metres[0]
            },
            down / texture.metres[1],
        ];
        let halvings = texture.halvings([
            texels[0] / pixels / width.map_or(1.0, |_| 12.0),
            texels[1] / pixels,
        ]);
        Self {
            texture,
            texels,
            halvings,
            is_plain: !style.textures,
        }
    }

    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, u: Floats<S>, v: Floats<S>) -> Words<S> {
        if self.is_plain {
            return Words::splat(simd, self.texture.plain.0);
        }
        let places = [
            round_low_bits(u * self.texels[0] - 0.5),
            round_low_bits(v * self.texels[1] - 0.5),
        ];
        look_up_halved(simd, self.texture, places, self.halvings)
    }
}
