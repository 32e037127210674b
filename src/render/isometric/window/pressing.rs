//! Presses a rut into the pixels that the window holds.

use std::ops::Range;

use bevy::math::IVec2;

use super::TileWindow;
use crate::render::{
    isometric::{blocks::BlockSet, heights, surface::Field},
    lanes::{LANES, OPAQUE},
};

impl TileWindow {
    /// Recolours the bare ground in part of a row of a tile that it holds, once for each sample that no rut has covered yet.
    /// `y` and the `spans` of the samples are from the tile's corner. Land whose elevation is above `highest` hides the rut.
    pub fn press_rut(
        &mut self,
        tile: IVec2,
        y: i32,
        spans: &[Range<i32>],
        highest: i32,
        recolour: impl Fn(u32) -> u32,
    ) {
        let pressed = spans.iter().filter(|span| !span.is_empty()).cloned();
        let Some(columns) = pressed.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
            return;
        };
        self.slot_mut(tile).dirty |=
            BlockSet::in_rows(y..y + 1) & BlockSet::in_columns(columns.clone());
        let corner = self.slot_corner(tile);
        let stride = self.stride();
        let row_start = (corner.y + y) as usize * stride;
        for column in columns {
            let x = (corner.x + column) as usize;
            let index = row_start + x;
            let is_hidden =
                (self.elevations.get(index)).is_some_and(|&steps| i32::from(steps) > highest);
            let is_ground = matches!(
                u32::from(self.heights[index]),
                heights::GROUND | heights::RUTTED
            );
            if !is_ground || is_hidden {
                continue;
            }
            let samples = spans.iter().fold(0, |bits, span| {
                bits << 1 | u32::from(span.contains(&column))
            });
            let new_samples = samples & !self.rutted_samples(index);
            if new_samples != 0 {
                let pixel = (0..new_samples.count_ones())
                    .fold(self.pixels[index], |pixel, _| recolour(pixel));
                self.set_rutted(index, pixel | OPAQUE, new_samples);
                if x < LANES {
                    self.set_rutted(index + stride - LANES, pixel | OPAQUE, new_samples);
                }
            }
        }
    }

    /// A bit for each.
    fn rutted_samples(&self, index: usize) -> u32 {
        match self.surfaces.get(index) {
            Some(surface) => (surface & Field::Rut.bits()) >> Field::Rut.shift(),
            None => u32::from(u32::from(self.heights[index]) == heights::RUTTED),
        }
    }

    fn set_rutted(&mut self, index: usize, pixel: u32, samples: u32) {
        self.pixels[index] = pixel;
        self.heights[index] = heights::RUTTED as u8;
        if let Some(surface) = self.surfaces.get_mut(index) {
            *surface |= samples << Field::Rut.shift();
        }
    }
}
