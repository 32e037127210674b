//! The commands that paint and light the floor, and how they are rasterised into cells.

use std::ops::Range;

use bevy::math::{IVec2, Vec2, Vec3, Vec3A};

use super::{
    cells::{CHUNK, CHUNK_CELLS},
    chunking::Binning,
    octagon::{Coverage, Octagon},
};
use crate::{
    content::{Colour, image::Image, planar::Ground},
    world::{light::Light, texture::Texture},
};

/// Paint on the floor. All measures are in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PaintStroke {
    Fill(Octagon, Surface),
    /// Everything within `radius` of a line.
    Band {
        ends: [IVec2; 2],
        radius: i32,
        surface: Surface,
    },
    Picture {
        index: usize,
        corner: IVec2,
    },
}

/// How a part of the floor looks and drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    pub paint: Paint,
    pub ground: Ground,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Paint {
    Plain(Colour),
    /// One texel to a cell.
    Texture {
        index: u16,
        /// The texel that falls on cell (0, 0).
        offset: IVec2,
    },
}

impl Paint {
    pub fn texture(index: u16) -> Self {
        Self::Texture {
            index,
            offset: IVec2::ZERO,
        }
    }

    /// A surface that looks like this and drives as tarmac.
    pub fn on_tarmac(self) -> Surface {
        self.on(Ground::Tarmac)
    }

    pub fn on(self, ground: Ground) -> Surface {
        Surface {
            paint: self,
            ground,
        }
    }
}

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

/// A PNG that lies on the floor.
pub struct FloorPicture {
    /// The index of its image in [`FloorPainter::images`].
    pub image: usize,
    pub cells_per_pixel: f32,
    /// Each pixel drives as the nearest of these colours does.
    pub legend: Vec<(Colour, Ground)>,
}

/// The cells of some bounds that lie in a square, each with its index in that square.
fn cells_in_square(
    bounds: [IVec2; 2],
    corner: IVec2,
    side: i32,
) -> impl Iterator<Item = (IVec2, usize)> {
    let [min, max] = bounds.map(|cell| (cell - corner).clamp(IVec2::ZERO, IVec2::splat(side)));
    (min.y..max.y).flat_map(move |z| {
        (min.x..max.x).map(move |x| (corner + IVec2::new(x, z), (z * side + x) as usize))
    })
}

/// Bins and rasterises paint strokes.
pub struct FloorPainter<'a> {
    pub textures: &'a [Texture],
    pub pictures: &'a [FloorPicture],
    pub images: &'a [Image],
    /// The town's size in chunks.
    pub span: IVec2,
    /// The stroke that lies under all the others, and is the only one beyond the town.
    pub base: PaintStroke,
}

/// What a stroke leaves on one cell.
struct CellPaint {
    textured: u32,
    /// For when textures are off.
    plain: u32,
    ground: Ground,
}

impl Binning for FloorPainter<'_> {
    type Command = PaintStroke;

    fn bounds(&self, stroke: &PaintStroke) -> [IVec2; 2] {
        match *stroke {
            PaintStroke::Fill(area, _) => area.bounds(),
            PaintStroke::Band {
                ends: [a, b],
                radius,
                ..
            } => [a.min(b) - radius, a.max(b) + radius + 1],
            PaintStroke::Picture { index, corner } => {
                let picture = &self.pictures[index];
                let size = self.images[picture.image].size().as_vec2() * picture.cells_per_pixel;
                [corner, corner + size.as_ivec2()]
            }
        }
    }

    fn add(&self, stroke: &PaintStroke, corner: IVec2, list: &mut Vec<PaintStroke>) {
        // The border repeats to the horizon, so only the base may paint it.
        let is_inside = corner.as_uvec2().cmplt((self.span * CHUNK).as_uvec2());
        if (is_inside.all() || *stroke == self.base)
            && let Some(local) = self.localise(stroke, corner.max(IVec2::ZERO))
        {
            if matches!(local, PaintStroke::Fill(Octagon::WHOLE_CHUNK, _)) {
                list.clear();
            }
            list.push(local);
        }
    }
}

impl FloorPainter<'_> {
    /// The stroke as measured from a chunk's corner, if it touches that chunk.
    fn localise(&self, stroke: &PaintStroke, corner: IVec2) -> Option<PaintStroke> {
        const HALF_DIAGONAL: f32 = 0.71 * CHUNK as f32;
        let aligned = |mut surface: Surface| {
            if let Paint::Texture { index, offset } = &mut surface.paint {
                let size = Vec2::from(self.textures[usize::from(*index)].size());
                *offset = corner % size.as_ivec2();
            }
            surface
        };
        match *stroke {
            PaintStroke::Fill(area, surface) => {
                let area = area.measured_from(corner).within_chunk()?;
                Some(PaintStroke::Fill(area, aligned(surface)))
            }
            PaintStroke::Band {
                ends,
                radius,
                surface,
            } => {
                let ends = ends.map(|end| end - corner);
                let middle = Vec2::splat(CHUNK as f32 / 2.0);
                let outside_by = distance_to_line(ends, middle) - radius as f32;
                if outside_by > HALF_DIAGONAL {
                    None
                } else if outside_by < -HALF_DIAGONAL {
                    Some(PaintStroke::Fill(Octagon::WHOLE_CHUNK, aligned(surface)))
                } else {
                    Some(PaintStroke::Band {
                        ends,
                        radius,
                        surface: aligned(surface),
                    })
                }
            }
            PaintStroke::Picture { index, corner: at } => Some(PaintStroke::Picture {
                index,
                corner: at - corner,
            }),
        }
    }

    /// The colour of each cell of a chunk, with textures and without. The top byte is its ground.
    pub fn paint(&self, strokes: &[PaintStroke]) -> [[u32; CHUNK_CELLS]; 2] {
        let mut textured = [0; CHUNK_CELLS];
        let mut plain = [0; CHUNK_CELLS];
        let mut is_painted = [false; CHUNK_CELLS];
        // From the top down, so that each cell is painted once.
        for stroke in strokes.iter().rev() {
            cells_in_square(self.bounds(stroke), IVec2::ZERO, CHUNK).for_each(|(cell, index)| {
                if !is_painted[index]
                    && let Some(paint) = self.sample(stroke, cell)
                {
                    let ground = (paint.ground as u32) << 24;
                    textured[index] = paint.textured & 0xff_ffff | ground;
                    plain[index] = paint.plain & 0xff_ffff | ground;
                    is_painted[index] = true;
                }
            });
        }
        [textured, plain]
    }

    #[inline]
    fn sample(&self, stroke: &PaintStroke, cell: IVec2) -> Option<CellPaint> {
        match *stroke {
            PaintStroke::Fill(area, surface) => match area.coverage(cell) {
                Coverage::None => None,
                _ => Some(self.sample_surface(surface, cell)),
            },
            PaintStroke::Band {
                ends,
                radius,
                surface,
            } => {
                let is_inside = distance_to_line(ends, cell.as_vec2() + 0.5) <= radius as f32;
                is_inside.then(|| self.sample_surface(surface, cell))
            }
            PaintStroke::Picture { index, corner } => {
                self.sample_picture(&self.pictures[index], cell - corner)
            }
        }
    }

    #[inline]
    fn sample_surface(&self, Surface { paint, ground }: Surface, cell: IVec2) -> CellPaint {
        match paint {
            Paint::Plain(colour) => CellPaint {
                textured: colour.0,
                plain: colour.0,
                ground,
            },
            Paint::Texture { index, offset } => {
                let texture = &self.textures[usize::from(index)];
                let texel = offset + cell;
                CellPaint {
                    textured: texture.at(texel.x as usize, texel.y as usize),
                    plain: texture.plain.0,
                    ground,
                }
            }
        }
    }

    /// `cell` is measured from the picture's corner. A transparent pixel leaves no paint.
    fn sample_picture(&self, picture: &FloorPicture, cell: IVec2) -> Option<CellPaint> {
        let image = &self.images[picture.image];
        let pixel = (cell.as_vec2() / picture.cells_per_pixel).as_uvec2();
        let x = (pixel.x as usize).min(image.width - 1);
        let y = (pixel.y as usize).min(image.height - 1);
        let colour = Colour(image.at(x, y));
        if colour.opacity() < 0.5 {
            return None;
        }

        let difference = |key: &Colour| (key.rgb().distance_squared(colour.rgb()) * 1e6) as u32;
        let nearest = picture.legend.iter().min_by_key(|(key, _)| difference(key));
        Some(CellPaint {
            textured: colour.0,
            plain: colour.0,
            ground: nearest.map_or(Ground::Tarmac, |&(_, ground)| ground),
        })
    }
}

fn distance_to_line([from, to]: [IVec2; 2], point: Vec2) -> f32 {
    let start = from.as_vec2();
    let along = (to - from).as_vec2();
    let t = (point - start).dot(along) / along.length_squared().max(1e-6);
    point.distance(start + along * t.clamp(0.0, 1.0))
}

/// Bins and rasterises light strokes.
pub struct FloorLighter {
    light: Light,
    /// The strength of lamps, from 0 to 1.
    lamps: f32,
    /// How far towards the sun something must be, for each cell of its height, to shade a place.
    sunward: Vec2,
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
        Self {
            light,
            lamps,
            sunward: Vec2::new(light.to_sun.x, light.to_sun.z) / light.to_sun.y.max(LOWEST_SUN),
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

    /// The light at each of the `N` cells of a square, given the strokes that touch it.
    pub fn light<const N: usize>(&self, strokes: &[LightStroke], corner: IVec2) -> [Vec3A; N] {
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
        lights
    }
}
