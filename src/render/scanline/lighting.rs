//! How much light reaches a place in the full picture: shade from props, cliffs and tunnels, and light from lamps.

use bevy::math::{Vec2, Vec3};

use super::{
    draw_list::DrawList,
    ground::fraction,
    halo::PlacedHalo,
    palette::Palette,
    road::{CAMERA_ABOVE, RoadSample},
    shadows::SHADOW_PER_HEIGHT,
    shape::{Shape, SoftEllipse},
    walls::PANEL_METRES,
};
use crate::{
    content::{
        Side,
        highway::map::{Form, Verge},
    },
    world::highway::leg::Slice,
};

/// Shadows have faded out by this depth.
pub const SHADOW_DEPTH: f32 = 260.0;
const SHADOW_OPACITY: f32 = 0.38;
/// The share of that which is lost at night.
const NIGHT_WEAKENING: f32 = 0.4;
/// The light on a car that is wholly in a shadow.
const SHADE: Vec3 = Vec3::new(0.56, 0.59, 0.74);
/// The height at which a car is tested for shade, and the places along it, in metres.
const CAR_HEIGHT: f32 = 0.8;
const CAR_STATIONS: [f32; 4] = [-1.8, -0.6, 0.6, 1.8];
/// How far on to the road the shadow of a cliff on the left reaches, on average, and how wide its fringe is.
const CLIFF_SHADOW_METRES: f32 = 12.0;
const CLIFF_FRINGE_METRES: f32 = 4.0;
/// The light midway between a tunnel's lamps, where that under them is 1.
const BETWEEN_LAMPS: f32 = 0.66;
/// What the headlights add at their brightest, and how far they reach.
const HEADLIGHT_GAIN: Vec3 = Vec3::new(0.6, 0.55, 0.4);
const HEADLIGHT_METRES: f32 = 130.0;
/// A pool of lamplight has faded out by this depth, and is at most this wide to each side.
const POOL_DEPTH: f32 = 200.0;
const MAX_POOL_METRES: f32 = 13.0;

/// From 0 to 1.
pub fn shadow_opacity(depth: f32, palette: &Palette) -> f32 {
    let fade = (2.0 - 2.0 * depth / SHADOW_DEPTH).clamp(0.0, 1.0);
    let through_fog = 1.0 - palette.fog_share(depth) as f32 / 256.0;
    SHADOW_OPACITY * fade * through_fog * (1.0 - NIGHT_WEAKENING * palette.headlights)
}

/// The light so far along a tunnel, up to 1. It is averaged over `blur_metres`, roughly.
pub fn tunnel_lamplight(metres: f64, blur_metres: f32) -> f32 {
    // Every other panel has a lamp.
    let period = 2.0 * PANEL_METRES;
    let from_lamp = 2.0 * (fraction(metres / period + 0.25) - 0.5).abs();
    let dimness = from_lamp * from_lamp * (3.0 - 2.0 * from_lamp);
    let contrast = (1.0 - 2.0 * blur_metres / period as f32).max(0.0);
    1.0 - (1.0 - BETWEEN_LAMPS) * (0.5 + (dimness - 0.5) * contrast)
}

pub struct CarShade {
    /// Scales each channel.
    pub light: Vec3,
    /// How much of it is in a tunnel, from 0 to 1.
    pub tunnel: f32,
}

/// A calm picture leaves out what would flicker: the shadows of props, and a tunnel's lamps.
pub fn shade_on_car(
    list: &DrawList,
    sample: &RoadSample,
    offset: f32,
    half_width: f32,
) -> CarShade {
    let view = list.view;
    let metres = f64::from(sample.distance) - view.car.pose.position.z;
    // What shades a point is what would shade the ground where that point's own shadow falls.
    let shift = SHADOW_PER_HEIGHT * CAR_HEIGHT;
    let depth = list.road.depth_of(sample) + shift.y;
    let offsets = [-half_width, half_width].map(|side| offset + shift.x + side);

    let mut shadow = 0.0;
    let mut tunnel = 0.0;
    let weight = 1.0 / CAR_STATIONS.len() as f32;
    for station in CAR_STATIONS {
        let slice = view.journey.at(metres + f64::from(2.0 * station));
        let mut cover = cliff_shadow(&slice, offset);
        if !view.is_calm && depth < SHADOW_DEPTH {
            cover += (list.shadows).cover_of_line(list.sprites, depth + station, offsets);
        }
        shadow += weight * cover.min(1.0);
        tunnel += weight * f32::from(slice.form == Form::Tunnel);
    }

    let blur_metres = if view.is_calm { f32::INFINITY } else { 0.0 };
    let wall_light = list.palette.tunnel[0].rgb().lerp(Vec3::ONE, 0.62);
    let in_tunnel = wall_light * (0.9 * tunnel_lamplight(metres, blur_metres));
    let strength = shadow_opacity(depth, list.palette) / SHADOW_OPACITY;
    CarShade {
        light: (Vec3::ONE.lerp(SHADE, shadow * strength)).lerp(in_tunnel, tunnel),
        tunnel,
    }
}

/// From 0 to 1.
fn cliff_shadow(slice: &Slice, offset: f32) -> f32 {
    if slice.form != Form::Open || slice.verges[Side::Left as usize] != Verge::Cliff {
        return 0.0;
    }
    let inside = slice.edge(Side::Left) + CLIFF_SHADOW_METRES - offset;
    (0.5 + inside / CLIFF_FRINGE_METRES).clamp(0.0, 1.0)
}

/// The light on something of this radius, which the player's headlights may add to. It scales each channel.
pub fn in_headlights(list: &DrawList, sample: &RoadSample, offset: f32, radius: f32) -> Vec3 {
    let distance = sample.distance;
    let aside = ((offset - list.view.car.pose.position.x as f32).abs() - radius).max(0.0);
    let across = aside / (2.5 + 0.3 * distance.max(0.0));
    let fade_in = ((distance - 2.0) / 4.0).clamp(0.0, 1.0);
    let fade_out = (1.0 - distance / HEADLIGHT_METRES).max(0.0);
    let strength = list.palette.headlights * fade_in * fade_out * (1.0 - across * across).max(0.0);
    Vec3::ONE + HEADLIGHT_GAIN * strength
}

/// Lists the light that a halo's lamps throw on the ground under them. The higher they are, the wider it is.
pub fn add_pool(list: &mut DrawList, placed: &PlacedHalo, distance: f32) {
    let Some(sample) = list.road.at(distance) else {
        return;
    };
    let halo = &list.sprites.halos[placed.id];
    let depth = list.road.depth_of(&sample);
    let height = -halo.centre.y * placed.scale.y / sample.scale;
    let metres = (1.2 + height).clamp(1.0, MAX_POOL_METRES);
    let foreshortening = CAMERA_ABOVE / (depth + 0.5 * metres);
    let pool = SoftEllipse {
        middle: sample
            .centre
            .with_x(placed.origin.x + halo.centre.x * placed.scale.x),
        radii: Vec2::new(1.0, foreshortening) * (metres * sample.scale),
        colour: halo.colour,
        opacity: 0.45 * placed.strength * (1.0 - depth / POOL_DEPTH),
        is_light: true,
    };
    if pool.opacity > 0.0 {
        list.add_on_ground(distance, sample.clip_row, Shape::Ellipse(pool));
    }
}
