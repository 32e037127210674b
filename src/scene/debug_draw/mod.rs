//! Debug drawing: lines in the world, for the overlays and the editor.

mod collision;
mod route;

use std::f64::consts::TAU;

use bevy::math::{DQuat, DVec3, Vec3};

use crate::{
    content::Colour,
    sim::{
        highway,
        planar::{forward, lift},
    },
};

const CYAN: Colour = Colour::hex(0x50e8ff);
const WHITE: Colour = Colour::WHITE;
const YELLOW: Colour = Colour::hex(0xffe040);
const PINK: Colour = Colour::hex(0xff50d0);
const GREEN: Colour = Colour::hex(0x60ff80);
const RED: Colour = Colour::hex(0xff4030);

const RING_SIDES: u32 = 12;

#[derive(Clone, Debug, Default)]
pub struct DebugDraw {
    /// Drawn with no depth test, so they show through everything.
    pub lines: Vec<DebugLine>,
    /// Translucent quads, which only the stunt mode draws.
    pub faces: Vec<DebugFace>,
}

#[derive(Clone, Copy, Debug)]
pub struct DebugLine {
    pub from: DVec3,
    pub to: DVec3,
    pub colour: Colour,
}

#[derive(Clone, Copy, Debug)]
pub struct DebugFace {
    pub corners: [Vec3; 4],
    pub colour: Colour,
}

impl DebugDraw {
    pub fn line(&mut self, from: DVec3, to: DVec3, colour: Colour) {
        self.lines.push(DebugLine { from, to, colour });
    }

    /// A polyline.
    pub fn path(&mut self, points: impl IntoIterator<Item = DVec3>, colour: Colour) {
        let mut previous = None;
        for point in points {
            if let Some(previous) = previous {
                self.line(previous, point, colour);
            }
            previous = Some(point);
        }
    }

    /// The twelve edges of a box.
    pub fn cuboid(&mut self, centre: DVec3, rotation: DQuat, half_size: DVec3, colour: Colour) {
        let half_axis = |axis: usize| DVec3::AXES[axis % 3] * half_size;
        for axis in 0..3 {
            let along = half_axis(axis);
            for first in [-half_axis(axis + 1), half_axis(axis + 1)] {
                for second in [-half_axis(axis + 2), half_axis(axis + 2)] {
                    let from = centre + rotation * (-along + first + second);
                    let to = centre + rotation * (along + first + second);
                    self.line(from, to, colour);
                }
            }
        }
    }

    /// A circle, which is level before `rotation`.
    fn ring(&mut self, centre: DVec3, rotation: DQuat, radius: f64, colour: Colour) {
        let points = (0..=RING_SIDES).map(|step| {
            let angle = TAU * f64::from(step) / f64::from(RING_SIDES);
            centre + rotation * lift(forward(angle) * radius)
        });
        self.path(points, colour);
    }

    fn cross(&mut self, centre: DVec3, half_size: f64, colour: Colour) {
        for axis in DVec3::AXES {
            self.line(centre - axis * half_size, centre + axis * half_size, colour);
        }
    }
}

/// The distances along a highway at which its lines are sampled: from just behind a car to far ahead.
fn highway_samples(car: &highway::car::Car) -> impl Iterator<Item = f64> {
    const STEP_METRES: f64 = 3.0;
    const STEPS: i32 = 80;
    (-1..STEPS).map(|step| car.metres + STEP_METRES * f64::from(step))
}
