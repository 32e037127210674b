//! Lists a model that faces the camera: a sprite of runs in the classic picture, and in the full one an outline, with its
//! halo, the light that it throws on the ground, and its reflection.

use bevy::math::{Rect, Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Band,
    baking::HighwayKey,
    draw_list::{DrawList, UNCLIPPED},
    halo::PlacedHalo,
    lighting,
    outline::{Ink, Outline, Placement, Ripples},
    shape::Shape,
    sprite::{Haze, PlacedSprite},
};
use crate::{
    content::Colour,
    render::{Quality, lanes::LANES, sprite_cache::SpriteId},
};

/// In the classic picture, what is less opaque than the first is left out, and than the second is stippled.
const CLASSIC_OPACITIES: [f32; 2] = [0.3, 0.75];
/// The light at the very foot of a prop.
const FOOT_LIGHT: Colour = Colour::hex(0xa8a8c0);
/// A reflection has faded out this many of its own heights below its mirror's row.
const REFLECTION_HEIGHTS: f32 = 1.15;
/// It has also faded out this many focal lengths below, and on a wet road by this distance. Both bound the overdraw.
const MAX_REFLECTION_LENGTH: f32 = 0.42;
const WET_ROAD_METRES: f32 = 240.0;
/// A prop's or a car's glow has faded out by this distance.
const GLOW_METRES: f32 = 420.0;
/// How much a glow's reflection is drawn out.
const STREAK_STRETCH: f32 = 1.35;
/// The most by which waves shift a reflection, in focal lengths.
const MAX_RIPPLE: f32 = 0.01;

pub struct Billboard {
    pub key: HighwayKey,
    /// The pixel of its model's origin.
    pub origin: Vec2,
    pub pixels_per_metre: f32,
    pub tint: Tint,
    /// How strongly its lamps glow, from 0 to 1. This and the next count only in the full picture.
    pub glow: f32,
    /// The row of the ground under it, if that can be seen.
    pub mirror_row: Option<f32>,
}

#[derive(Clone, Copy)]
pub struct Tint {
    pub fog: Colour,
    /// In 256ths.
    pub fog_share: u32,
    pub opacity: f32,
    /// Scales each channel, in the full picture.
    pub light: Vec3,
    pub gradient: Gradient,
}

impl Tint {
    pub fn fogged(fog: Colour, fog_share: u32) -> Self {
        Self {
            fog,
            fog_share,
            opacity: 1.0,
            light: Vec3::ONE,
            gradient: Gradient::None,
        }
    }
}

/// How a sprite changes from row to row. The classic picture has only haze.
#[derive(Clone, Copy)]
pub enum Gradient {
    None,
    Haze(Haze),
    DarkFoot(RowRamp),
    /// It is a reflection, which fades away down the ramp.
    Reflection(RowRamp),
}

/// Goes from 0 at one row to 256 at a lower one.
#[derive(Clone, Copy)]
pub struct RowRamp {
    top: f32,
    per_row: f32,
}

impl RowRamp {
    pub fn between(top: f32, bottom: f32) -> Self {
        Self {
            top: top - 0.5,
            per_row: 256.0 / (bottom - top).max(0.01),
        }
    }

    #[inline(always)]
    fn at(self, y: usize) -> u32 {
        (((y as i32 as f32 - self.top) * self.per_row) as i32).clamp(0, 256) as u32
    }
}

impl Billboard {
    /// No part of it shows from `clip_row` down.
    pub fn add_to(&self, list: &mut DrawList, distance: f32, clip_row: f32) {
        match list.quality {
            Quality::Classic => self.add_runs(list, distance, clip_row),
            Quality::Full => self.add_outline(list, distance, clip_row),
        }
    }

    fn add_runs(&self, list: &mut DrawList, distance: f32, clip_row: f32) {
        let [least_opacity, solid_opacity] = CLASSIC_OPACITIES;
        if self.tint.opacity < least_opacity {
            return;
        }
        let id = (list.sprites).runs_for(list.view.highway, self.key, self.pixels_per_metre);
        let sprite = &list.sprites.runs[id];
        let scale = self.pixels_per_metre / sprite.pixels_per_metre;
        let placed = PlacedSprite {
            id,
            // The origin goes on a whole pixel, so that a distant sprite does not shimmer as it moves.
            corner: self.origin.round() - sprite.origin * scale,
            scale,
            fog: self.tint.fog,
            fog_share: self.tint.fog_share,
            haze: match self.tint.gradient {
                Gradient::Haze(haze) => Some(haze),
                _ => None,
            },
            is_stippled: self.tint.opacity < solid_opacity,
        };
        list.add(distance, clip_row, Shape::Sprite(placed));
    }

    fn add_outline(&self, list: &mut DrawList, distance: f32, clip_row: f32) {
        let outline = PlacedOutline {
            id: (list.sprites).outline_for(list.view.highway, self.key, self.pixels_per_metre),
            origin: self.origin,
            scale: Vec2::splat(self.pixels_per_metre),
            margin: 0.0,
            light: Ink::light_of(self.tint.light),
            fog: self.tint.fog,
            fog_share: self.tint.fog_share,
            opacity: (self.tint.opacity * 256.0) as u32,
            gradient: self.tint.gradient,
        };
        let halo = self.halo(list, distance);

        // A sun's glow is the sky round it. A lamp's lies over its own post.
        let is_glow_behind = self.key.variant.is_on_horizon;
        if let Some(halo) = halo.filter(|_| is_glow_behind) {
            list.add(distance, clip_row, Shape::Halo(halo));
        }
        list.add(distance, clip_row, Shape::Outline(outline));
        if let Some(halo) = halo.filter(|_| !is_glow_behind) {
            let crest = list
                .road
                .at(distance)
                .map_or(clip_row, |sample| sample.clip_row);
            list.add(distance, crest, Shape::Halo(halo));
            if self.mirror_row.is_some() {
                lighting::add_pool(list, &halo, distance);
            }
        }
        let strength = 1.0 - list.palette.wetness * (1.0 - self.fade_by(distance, WET_ROAD_METRES));
        if let Some(mirror_row) = self.mirror_row.filter(|_| strength > 0.0) {
            add_reflection(list, outline, halo, mirror_row, distance, strength);
        }
    }

    fn halo(&self, list: &mut DrawList, distance: f32) -> Option<PlacedHalo> {
        let glow = self.glow * self.fade_by(distance, GLOW_METRES);
        if glow <= 0.0 {
            return None;
        }
        let through_fog = 1.0 - self.tint.fog_share as f32 / 256.0;
        Some(PlacedHalo {
            id: list.sprites.halo_for(list.view.highway, self.key)?,
            origin: self.origin,
            scale: Vec2::splat(self.pixels_per_metre),
            strength: glow * through_fog * self.tint.opacity,
            is_reflection: false,
        })
    }

    /// From 1 at half of `limit` to 0 at the whole. What is on the horizon never fades.
    fn fade_by(&self, distance: f32, limit: f32) -> f32 {
        if self.key.variant.is_on_horizon {
            1.0
        } else {
            (2.0 - 2.0 * distance / limit).clamp(0.0, 1.0)
        }
    }
}

/// Hangs a sprite and its halo upside down from the row of the ground under them.
fn add_reflection(
    list: &mut DrawList,
    outline: PlacedOutline,
    halo: Option<PlacedHalo>,
    mirror_row: f32,
    distance: f32,
    strength: f32,
) {
    let flipped = |origin: Vec2| origin.with_y(2.0 * mirror_row - origin.y);
    let bounds = outline.bounds(&list.sprites.outlines[outline.id]);
    let height = mirror_row - bounds.min.y;
    let length = (REFLECTION_HEIGHTS * height).min(MAX_REFLECTION_LENGTH * list.road.focal);
    let rows = [
        mirror_row + 1.0,
        mirror_row + 0.5 * height,
        mirror_row + height,
    ];
    let meets_mirror = |y: f32| {
        let row = &list.rows[(y as usize).min(list.rows.len() - 1)];
        row.mirrors.meet([bounds.min.x, bounds.max.x])
    };
    if !rows.into_iter().any(meets_mirror) {
        return;
    }

    let clip_row = list
        .road
        .at(distance)
        .map_or(UNCLIPPED, |sample| sample.clip_row);
    let fade = RowRamp::between(mirror_row, mirror_row + length);
    let reflection = PlacedOutline {
        origin: flipped(outline.origin),
        scale: outline.scale * Vec2::new(1.0, -1.0),
        margin: MAX_RIPPLE * list.road.focal,
        opacity: (outline.opacity as f32 * strength) as u32,
        gradient: Gradient::Reflection(fade),
        ..outline
    };
    list.add_on_ground(
        distance,
        clip_row.min(mirror_row + length),
        Shape::Outline(reflection),
    );
    if let Some(halo) = halo {
        let streak = PlacedHalo {
            origin: flipped(halo.origin),
            scale: halo.scale * Vec2::new(1.0, -STREAK_STRETCH),
            strength: halo.strength * strength,
            is_reflection: true,
            ..halo
        };
        list.add_on_ground(distance, clip_row, Shape::Halo(streak));
    }
}

/// Where and how to paint an outline.
#[derive(Clone, Copy)]
pub struct PlacedOutline {
    pub id: SpriteId,
    origin: Vec2,
    /// Pixels to a metre.
    scale: Vec2,
    /// How many columns waves may shift it by.
    margin: f32,
    /// These four are as an [`Ink`]'s.
    light: Colour,
    fog: Colour,
    fog_share: u32,
    opacity: u32,
    gradient: Gradient,
}

impl PlacedOutline {
    pub fn bounds(&self, outline: &Outline) -> Rect {
        let [first, second] = [outline.bounds.min, outline.bounds.max];
        let bounds = Rect::from_corners(
            self.origin + first * self.scale,
            self.origin + second * self.scale,
        );
        let margin = Vec2::X * self.margin;
        Rect {
            min: bounds.min - margin,
            max: bounds.max + margin,
        }
    }

    #[simd]
    pub fn paint<S: Simd>(&self, simd: S, band: &mut Band, pixels: &mut [u32]) {
        let window = &band.window;
        let rows = band.rows;
        let mut ripples = None;
        if let Gradient::Reflection(_) = self.gradient {
            let columns = [window.columns.start, window.columns.end].map(|x| x as f32);
            let rows = &rows[window.rows.clone()];
            if !rows.iter().any(|row| row.mirrors.meet(columns)) {
                return;
            }
            let shifts: &mut Ripples = ripples.insert(Ripples::default());
            for (index, row) in rows.iter().enumerate() {
                shifts[index / LANES].0[index % LANES] = row.mirrors.ripple.to_bits();
            }
        }

        let packets = &band.sprites.outlines[self.id].packets;
        let placement = Placement::upright(self.origin, self.scale);
        let accumulator = &mut *band.accumulator;
        accumulator.add(simd, window, packets, &placement, ripples.as_ref());
        accumulator.resolve(
            simd,
            window,
            pixels,
            #[inline(always)]
            |y| {
                let mut ink = self.ink_at(y);
                ink.mirrors = ripples.is_some().then(|| &rows[y].mirrors);
                ink
            },
        );
    }

    #[inline(always)]
    fn ink_at<'a>(&self, y: usize) -> Ink<'a> {
        let mut ink = Ink {
            light: self.light,
            fog: self.fog,
            fog_share: self.fog_share,
            opacity: self.opacity,
            ..Ink::PLAIN
        };
        match self.gradient {
            Gradient::None => {}
            Gradient::Haze(haze) => ink.fog_share = haze.added_to(self.fog_share, y),
            Gradient::DarkFoot(ramp) => {
                let darkness = ramp.at(y).pow(2) >> 8;
                ink.light = self.light.times(Colour::WHITE.mix(FOOT_LIGHT, darkness));
            }
            Gradient::Reflection(ramp) => ink.opacity = (self.opacity * (256 - ramp.at(y))) >> 8,
        }
        ink
    }
}
