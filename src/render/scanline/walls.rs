//! Lists the flat-coloured faces that run along the road: rails, cliffs and tunnels.

use bevy::math::Vec2;

use super::{Easel, ribbon::Spot, shape::Shape};
use crate::{
    content::{
        Colour, Side,
        highway::map::{Form, Verge},
    },
    world::{
        highway::leg::{Slice, WALL_METRES},
        rng::Rng,
    },
};

const PANEL_METRES: f64 = 12.0;
const TUNNEL_HEIGHT: f32 = 8.0;
const CLIFF_HEIGHT: f32 = 26.0;
const LAMP: Colour = Colour::hex(0xffe8a8);

/// Where two panels meet.
#[derive(Clone, Copy)]
struct Joint {
    number: i64,
    spot: Spot,
    slice: Slice,
}

impl Joint {
    /// A point `out` metres beyond the line of the wall on one side.
    fn on(&self, side: Side, out: f32, height: f32) -> Vec2 {
        self.spot.place(
            self.slice.edge(side) + side.sign() as f32 * (WALL_METRES + out),
            height,
        )
    }

    fn has_cliff(&self, side: Side) -> bool {
        self.slice.form == Form::Open && self.slice.verges[side as usize] == Verge::Cliff
    }

    /// The foot, shoulder and top of a cliff here.
    fn crags(&self, side: Side) -> [Vec2; 3] {
        let mut rng = Rng::new((self.number * 2 + side as i64) as u64);
        let (shoulder, top) = (rng.between(0.3, 0.55), rng.between(0.85, 1.1));
        [
            self.on(side, 0.0, 0.0),
            self.on(side, rng.between(0.5, 3.0), CLIFF_HEIGHT * shoulder),
            self.on(side, rng.between(5.0, 9.0), CLIFF_HEIGHT * top),
        ]
    }
}

pub fn add_all(easel: &mut Easel) {
    let (view, [near, far]) = (easel.view, easel.ribbon.range());
    let metres = -view.car.pose.position.z;
    let [first, last] =
        [near, far].map(|distance| ((metres + f64::from(distance)) / PANEL_METRES).floor() as i64);
    let mut before: Option<Joint> = None;
    for number in first..=last {
        let distance = ((number as f64 * PANEL_METRES - metres) as f32).max(near + 0.01);
        let Some(spot) = easel.ribbon.at(distance) else {
            continue;
        };
        let joint = Joint {
            number,
            spot,
            slice: view.journey.at(number as f64 * PANEL_METRES),
        };
        if let Some(before) = before.replace(joint) {
            add_panel(easel, &before, &joint);
        }
    }
}

fn add_panel(easel: &mut Easel, near: &Joint, far: &Joint) {
    let (palette, band) = (easel.palette, (near.number & 1) as usize);
    let fog = palette
        .fog_at(far.spot.distance)
        .max(((1.0 - easel.emerged(&far.spot)) * 256.0) as u32);
    let is_tunnel = near.slice.form == Form::Tunnel;
    // In the distance a panel is under a pixel long, and its colour must not flicker.
    let banded = |pair: [Colour; 2]| {
        pair[band].lerp(pair[1 - band], (far.spot.distance / 500.0 - 0.2).min(0.5))
    };
    let mut face = |corners: [Vec2; 4], colour: Colour, is_inside: bool| {
        let haze = if is_inside {
            palette.tunnel[1]
        } else {
            palette.fog()
        };
        easel.add(
            far.spot.distance,
            far.spot.clip.max(near.spot.clip.min(near.spot.at.y)),
            Shape::Quad(corners, colour.mix(haze, fog)),
        );
    };
    let strip = |side: Side, [low, high]: [[f32; 2]; 2]| {
        [
            near.on(side, low[0], low[1]),
            far.on(side, low[0], low[1]),
            far.on(side, high[0], high[1]),
            near.on(side, high[0], high[1]),
        ]
    };
    if is_tunnel {
        let roof = |inward: f32| {
            [
                (near, Side::Left),
                (far, Side::Left),
                (far, Side::Right),
                (near, Side::Right),
            ]
            .map(|(joint, side)| joint.on(side, -inward, TUNNEL_HEIGHT))
        };
        face(
            roof(2.5),
            banded(palette.tunnel).lerp(Colour::hex(0), 0.35),
            true,
        );
    } else if far.slice.form == Form::Tunnel {
        let hill = |side: Side| {
            [
                far.on(side, 0.0, 0.0),
                far.on(side, 90.0, 0.0),
                far.on(side, 22.0, 30.0),
                far.on(side, 0.0, 36.0),
            ]
        };
        let brow = |low: f32, high: f32| {
            [
                far.on(Side::Left, 0.0, low),
                far.on(Side::Right, 0.0, low),
                far.on(Side::Right, 0.0, high),
                far.on(Side::Left, 0.0, high),
            ]
        };
        for (side, colour) in Side::BOTH.into_iter().zip(palette.cliff) {
            face(hill(side), colour, false);
            face(
                [
                    far.on(side, 0.0, 5.5),
                    far.on(side, 0.0, TUNNEL_HEIGHT),
                    far.on(side, -2.5, TUNNEL_HEIGHT),
                    far.on(side, 0.0, 5.5),
                ],
                palette.rail[0],
                false,
            );
            face(
                [
                    far.on(side, 0.0, 0.0),
                    far.on(side, 1.5, 0.0),
                    far.on(side, 1.5, 10.0),
                    far.on(side, 0.0, 10.0),
                ],
                palette.rail[0],
                false,
            );
        }
        face(
            brow(10.0, 36.0),
            palette.cliff[0].lerp(palette.cliff[1], 0.5),
            false,
        );
        face(brow(TUNNEL_HEIGHT, 10.0), palette.rail[0], false);
    }
    for side in Side::BOTH {
        if is_tunnel {
            face(
                strip(side, [[-0.2, 0.0], [0.0, 5.5]]),
                banded(palette.tunnel),
                true,
            );
            face(
                strip(side, [[0.0, 5.5], [-2.5, TUNNEL_HEIGHT]]),
                banded(palette.tunnel).lerp(Colour::hex(0), 0.18),
                true,
            );
            if band == 0 {
                face(strip(side, [[-0.4, 5.9], [-0.8, 6.3]]), LAMP, true);
            }
        } else if near.has_cliff(side) {
            let ([a, b, c], [d, e, f]) = (near.crags(side), far.crags(side));
            let mut rng = Rng::new(near.number as u64 ^ 0x55);
            for corners in [[a, d, e, e], [a, e, b, b], [b, e, f, f], [b, f, c, c]] {
                face(
                    corners,
                    palette.cliff[0].lerp(palette.cliff[1], rng.unit()),
                    false,
                );
            }
        } else if near.slice.has_wall(side) {
            face(
                strip(side, [[0.0, 0.35], [0.0, 0.95]]),
                banded(palette.rail),
                false,
            );
            face(
                [
                    far.on(side, 0.0, 0.0),
                    far.on(side, 0.25, 0.0),
                    far.on(side, 0.25, 1.0),
                    far.on(side, 0.0, 1.0),
                ],
                palette.rail[0].lerp(Colour::hex(0), 0.4),
                false,
            );
        }
        if far.has_cliff(side) && !near.has_cliff(side) {
            let [foot, shoulder, top] = far.crags(side);
            let (skirt, back) = (
                far.on(side, 130.0, 0.0),
                far.on(side, 60.0, CLIFF_HEIGHT * 0.9),
            );
            face([foot, skirt, back, shoulder], palette.cliff[0], false);
            face([shoulder, back, top, top], palette.cliff[1], false);
        }
    }
}
