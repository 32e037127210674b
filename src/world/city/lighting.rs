//! The commands that light and shade the floor, and how they are rasterised into cells.

use std::ops::Range;

use bevy::math::{IVec2, Vec2, Vec3, Vec3A};

use super::{
    cells::{CHUNK, CHUNK_CELLS, cells_in_square},
    chunking::Binning,
    floor_edges::{ShadowEdgeCodes, find_edges},
    octagon::Octagon,
};
use crate::{content::Colour, world::light::Light};

/// Shadow or lamplight on the floor. All measures are in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LightStroke {
    /// The shadow of a prism that stands over `area` between two heights.
    Shadow { area: Octagon, heights: [i32; 2] },
    Lamp {
        at: IVec2,
        radius: i32,
        colour: Colour,
    },
}

impl LightStroke {
    const WHOLE_SHADOW: Self = Self::Shadow {
        area: Octagon::WHOLE_CHUNK,
        heights: [0; 2],
    };
}

/// Bins and rasterises light strokes.
pub struct FloorLighter {
    light: Light,
    /// The strength of lamps, from 0 to 1.
    lamps: f32,
    /// How far towards the sun something must be, for each cell of its height, to shade a place.
    pub sunward: Vec2,
    pub edge_codes: ShadowEdgeCodes,
    /// The town's size in chunks.
    span: IVec2,
}

impl Binning for FloorLighter {
    type Command = LightStroke;

    fn bounds(&self, stroke: &LightStroke) -> [IVec2; 2] {
        match *stroke {
            LightStroke::Lamp { at, radius, .. } => [at - radius, at + radius + 1],
            LightStroke::Shadow { area, heights } => {
                let [min, max] = area.bounds();
                let [a, b] = heights.map(|height| (-self.sunward * height as f32).as_ivec2());
                [min + a.min(b) - 1, max + a.max(b) + 1]
            }
        }
    }

    /// A long, slanting shadow crosses only a few of the chunks in each row of its bounds.
    fn columns(&self, stroke: &LightStroke, rows: Range<i32>) -> Range<i32> {
        /// In cells, to allow for rounding.
        const MARGIN: i32 = 2;
        let [first, end] = self.bounds(stroke);
        let LightStroke::Shadow { area, heights } = *stroke else {
            return first.x..end.x;
        };
        if self.sunward.y.abs() < 0.01 {
            return first.x..end.x;
        }

        // The heights between which the prism's shadow falls on these rows, and how far it has moved there.
        let [min, max] = area.bounds();
        let [low, high] = heights.map(|height| height as f32);
        let [a, b] = [min.y - rows.end - MARGIN, max.y - rows.start + MARGIN].map(|gap| {
            let height = (gap as f32 / self.sunward.y).max(low).min(high);
            (-self.sunward.x * height) as i32
        });
        first.x.max(min.x + a.min(b) - MARGIN)..end.x.min(max.x + a.max(b) + MARGIN)
    }

    /// A shadow over the whole chunk goes first in the list, and stands for all the others.
    fn add(&self, stroke: &LightStroke, corner: IVec2, list: &mut Vec<LightStroke>) {
        // The border repeats to the horizon, so nothing may light or shade it.
        let is_inside = corner.as_uvec2().cmplt((self.span * CHUNK).as_uvec2());
        if !is_inside.all() {
            return;
        }
        match *stroke {
            LightStroke::Lamp { at, radius, colour } => {
                if self.lamps > 0.0 {
                    let at = at - corner;
                    list.push(LightStroke::Lamp { at, radius, colour });
                }
            }
            LightStroke::Shadow { .. } if list.first() == Some(&LightStroke::WHOLE_SHADOW) => {}
            LightStroke::Shadow { area, heights } => {
                let area = area.measured_from(corner);
                if self.shades_whole_chunk(area, heights) {
                    list.retain(|other| matches!(other, LightStroke::Lamp { .. }));
                    list.insert(0, LightStroke::WHOLE_SHADOW);
                } else if self.shades_part_of_chunk(area, heights) {
                    list.push(LightStroke::Shadow { area, heights });
                }
            }
        }
    }
}

impl FloorLighter {
    pub fn new(light: Light, lamps: f32, span: IVec2) -> Self {
        // A very low sun would cast shadows across the whole town.
        const LOWEST_SUN: f32 = 0.35;
        let sunward = Vec2::new(light.to_sun.x, light.to_sun.z) / light.to_sun.y.max(LOWEST_SUN);
        Self {
            light,
            lamps,
            sunward,
            edge_codes: ShadowEdgeCodes::new(sunward),
            span,
        }
    }

    #[inline]
    fn shades(&self, area: Octagon, heights: [i32; 2], point: Vec2) -> bool {
        area.is_hit(point, self.sunward, heights.map(|height| height as f32))
    }

    /// A shadow is convex, so it covers a chunk if it covers the four corners.
    fn shades_whole_chunk(&self, area: Octagon, heights: [i32; 2]) -> bool {
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .into_iter()
            .all(|corner| self.shades(area, heights, (corner * CHUNK).as_vec2()))
    }

    /// Tests the chunk's corner against the Minkowski difference of the area and the chunk.
    fn shades_part_of_chunk(&self, area: Octagon, heights: [i32; 2]) -> bool {
        let grown = Octagon {
            min: area.min - Octagon::WHOLE_CHUNK.max,
            max: area.max - Octagon::WHOLE_CHUNK.min,
        };
        self.shades(grown, heights, Vec2::ZERO)
    }

    /// For each cell of a chunk, the code of the shadow's edge that crosses it.
    pub fn shadow_edges(
        &self,
        strokes: &[LightStroke],
        shaded: &[bool; CHUNK_CELLS],
    ) -> [u8; CHUNK_CELLS] {
        let mut codes = [ShadowEdgeCodes::NONE as u8; CHUNK_CELLS];
        let is_even = shaded.iter().all(|&is_shaded| is_shaded == shaded[0]);
        if !is_even {
            let is_shaded = |point: Vec2| {
                strokes.iter().any(|stroke| match *stroke {
                    LightStroke::Shadow { area, heights } => self.shades(area, heights, point),
                    LightStroke::Lamp { .. } => false,
                })
            };
            find_edges(shaded, is_shaded, |index, edge, _| {
                codes[index] = self.edge_codes.code_of(edge, shaded[index]);
            });
        }
        codes
    }

    /// The light at each of the `N` cells of a square, given the strokes that touch it, and whether each is in the shade.
    pub fn light<const N: usize>(
        &self,
        strokes: &[LightStroke],
        corner: IVec2,
    ) -> ([Vec3A; N], [bool; N]) {
        /// The brightest that lamplight gets, however many lamps overlap.
        const MAX_LAMPLIGHT: f32 = 0.8;
        let mut shaded = [false; N];
        let mut lights = [Vec3A::ZERO; N];
        for stroke in strokes {
            let cells = cells_in_square(self.bounds(stroke), corner, N.isqrt() as i32);
            match *stroke {
                LightStroke::WHOLE_SHADOW => shaded.fill(true),
                LightStroke::Shadow { area, heights } => cells.for_each(|(cell, index)| {
                    shaded[index] =
                        shaded[index] || self.shades(area, heights, cell.as_vec2() + 0.5);
                }),
                LightStroke::Lamp { at, radius, colour } => {
                    let colour = Vec3A::from(colour.rgb());
                    cells.for_each(|(cell, index)| {
                        let out = cell.distance_squared(at) as f32 / (radius * radius) as f32;
                        let falloff = (1.0 - out).max(0.0);
                        lights[index] += colour * (falloff * falloff * self.lamps);
                    });
                }
            }
        }

        let sunlight = Vec3A::from(self.light.on(Vec3::Y));
        let shade = Vec3A::from(self.light.in_shadow());
        for (light, is_shaded) in lights.iter_mut().zip(shaded) {
            let lamplight = *light / light.max_element().max(MAX_LAMPLIGHT) * MAX_LAMPLIGHT;
            *light = lamplight + if is_shaded { shade } else { sunlight };
        }
        (lights, shaded)
    }
}
