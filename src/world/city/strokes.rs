//! What is done to the floor: paint, shadows and lamplight, and what they come to at each cell.

use bevy::math::{IVec2, Vec2, Vec3, Vec3A};

use super::{
    cells::{CHUNK, CHUNK_CELLS},
    octagon::{Octagon, Share},
};
use crate::{
    content::{Colour, image::Image, planar::Ground},
    world::{light::Light, texture::Texture},
};

/// Something done to the floor. Once measured from a chunk's corner, like strokes make like chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stroke {
    Fill(Octagon, Paint, Ground),
    /// All within a radius of a line, in cells.
    Band([IVec2; 2], i32, Paint, Ground),
    /// A picture, and its corner.
    Picture(usize, IVec2),
    /// What an octagon casts between two heights, in cells.
    Shadow(Octagon, [i32; 2]),
    Lamp(IVec2, i32, Colour),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Paint {
    Plain(Colour),
    /// A texture, one texel to a cell, and the texel at the origin.
    Texture(u16, IVec2),
}

pub struct Picture {
    pub image: Image,
    pub cells_a_pixel: f32,
    pub legend: Vec<(Colour, Ground)>,
}

/// All that strokes refer to.
pub struct Materials<'a> {
    pub textures: &'a [Texture],
    pub pictures: &'a [Picture],
    pub light: Light,
    pub lamps: f32,
}

impl Materials<'_> {
    /// How far towards the sun something must be, for each cell of its height, to shade a place.
    fn sunward(&self) -> Vec2 {
        Vec2::new(self.light.to_sun.x, self.light.to_sun.z) / self.light.to_sun.y.max(0.35)
    }

    pub fn bounds(&self, stroke: &Stroke) -> [IVec2; 2] {
        match *stroke {
            Stroke::Fill(area, ..) => area.bounds(),
            Stroke::Band([a, b], radius, ..) => [a.min(b) - radius, a.max(b) + radius + 1],
            Stroke::Lamp(at, radius, _) => [at - radius, at + radius + 1],
            Stroke::Picture(index, at) => {
                let Picture {
                    image,
                    cells_a_pixel,
                    ..
                } = &self.pictures[index];
                [
                    at,
                    at + (Vec2::new(image.width as f32, image.height as f32) * cells_a_pixel)
                        .as_ivec2(),
                ]
            }
            Stroke::Shadow(area, heights) => {
                let ([min, max], [a, b]) = (
                    area.bounds(),
                    heights.map(|height| (-self.sunward() * height as f32).as_ivec2()),
                );
                [min + a.min(b) - 1, max + a.max(b) + 1]
            }
        }
    }

    /// The stroke as the chunk with this corner sees it, if it touches that.
    pub fn localise(&self, stroke: &Stroke, corner: IVec2) -> Option<Stroke> {
        let paint = |paint: Paint| match paint {
            Paint::Texture(index, _) => Paint::Texture(
                index,
                corner % Vec2::from(self.textures[usize::from(index)].size()).as_ivec2(),
            ),
            plain => plain,
        };
        Some(match *stroke {
            Stroke::Fill(area, with, ground) => Stroke::Fill(
                area.measured_from(corner).within_chunk()?,
                paint(with),
                ground,
            ),
            Stroke::Band(ends, radius, with, ground) => {
                let (ends, half_diagonal) = (ends.map(|end| end - corner), 0.71 * CHUNK as f32);
                match distance_to(ends, Vec2::splat(CHUNK as f32 / 2.0)) - radius as f32 {
                    outside if outside > half_diagonal => return None,
                    outside if outside < -half_diagonal => {
                        Stroke::Fill(Octagon::WHOLE_CHUNK, paint(with), ground)
                    }
                    _ => Stroke::Band(ends, radius, paint(with), ground),
                }
            }
            Stroke::Picture(index, at) => Stroke::Picture(index, at - corner),
            Stroke::Lamp(at, radius, colour) => {
                (self.lamps > 0.0).then_some(Stroke::Lamp(at - corner, radius, colour))?
            }
            Stroke::Shadow(area, heights) => {
                let (area, reach) = (
                    area.measured_from(corner),
                    heights.map(|height| height as f32),
                );
                let grown = Octagon {
                    min: area.min - Octagon::WHOLE_CHUNK.max,
                    max: area.max - Octagon::WHOLE_CHUNK.min,
                };
                let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
                    .map(|corner| (corner * CHUNK).as_vec2());
                if corners
                    .iter()
                    .all(|&corner| area.is_hit(corner, self.sunward(), reach))
                {
                    Stroke::WHOLE_SHADOW
                } else {
                    grown
                        .is_hit(Vec2::ZERO, self.sunward(), reach)
                        .then_some(Stroke::Shadow(area, heights))?
                }
            }
        })
    }

    /// The cells of a stroke's bounds that lie in a square, each with its number there.
    fn cells(
        &self,
        stroke: &Stroke,
        corner: IVec2,
        side: i32,
    ) -> impl Iterator<Item = (IVec2, usize)> + use<> {
        let [min, max] = self
            .bounds(stroke)
            .map(|cell| (cell - corner).clamp(IVec2::ZERO, IVec2::splat(side)));
        (min.y..max.y).flat_map(move |z| {
            (min.x..max.x).map(move |x| (corner + IVec2::new(x, z), (z * side + x) as usize))
        })
    }

    /// The light at each of the `N` cells of a square, given the strokes that touch it.
    pub fn light<const N: usize>(&self, strokes: &[Stroke], corner: IVec2) -> [Vec3A; N] {
        let (mut shaded, mut lights, sunward) = ([false; N], [Vec3A::ZERO; N], self.sunward());
        for stroke in strokes {
            let cells = self.cells(stroke, corner, N.isqrt() as i32);
            match *stroke {
                Stroke::WHOLE_SHADOW => shaded.fill(true),
                Stroke::Shadow(area, [low, high]) => cells.for_each(|(cell, index)| {
                    shaded[index] = shaded[index]
                        || area.is_hit(cell.as_vec2() + 0.5, sunward, [low as f32, high as f32]);
                }),
                Stroke::Lamp(at, radius, colour) => {
                    let colour = Vec3A::from(colour.rgb());
                    cells.for_each(|(cell, index)| {
                        let nearness = (1.0
                            - cell.distance_squared(at) as f32 / (radius * radius) as f32)
                            .max(0.0);
                        lights[index] += colour * (nearness * nearness * self.lamps);
                    });
                }
                _ => {}
            }
        }
        let daylight = [self.light.on(Vec3::Y), self.light.in_shadow()].map(Vec3A::from);
        for (light, is_shaded) in lights.iter_mut().zip(shaded) {
            *light = *light / light.max_element().max(0.8) * 0.8 + daylight[usize::from(is_shaded)];
        }
        lights
    }

    /// The colour of each cell of a chunk, with textures and without. The top byte is its ground.
    pub fn paint(&self, strokes: &[Stroke]) -> [[u32; CHUNK_CELLS]; 2] {
        let (mut texels, mut is_painted) = ([[0; CHUNK_CELLS]; 2], [false; CHUNK_CELLS]);
        for stroke in strokes.iter().rev() {
            self.cells(stroke, IVec2::ZERO, CHUNK)
                .for_each(|(cell, index)| {
                    if !is_painted[index]
                        && let Some((colours, ground)) = self.mark(stroke, cell)
                    {
                        [texels[0][index], texels[1][index]] =
                            colours.map(|colour| colour & 0xff_ffff | (ground as u32) << 24);
                        is_painted[index] = true;
                    }
                });
        }
        texels
    }

    #[inline]
    fn mark(&self, stroke: &Stroke, cell: IVec2) -> Option<([u32; 2], Ground)> {
        let colours = |paint: Paint| match paint {
            Paint::Plain(colour) => [colour.0; 2],
            Paint::Texture(index, first) => {
                let texture = &self.textures[usize::from(index)];
                [
                    texture.at((first.x + cell.x) as usize, (first.y + cell.y) as usize),
                    texture.plain.0,
                ]
            }
        };
        match *stroke {
            Stroke::Fill(area, paint, ground) => {
                (!matches!(area.share(cell), Share::None)).then(|| (colours(paint), ground))
            }
            Stroke::Band(ends, radius, paint, ground) => (distance_to(ends, cell.as_vec2() + 0.5)
                <= radius as f32)
                .then(|| (colours(paint), ground)),
            Stroke::Picture(index, at) => {
                let Picture {
                    image,
                    cells_a_pixel,
                    legend,
                } = &self.pictures[index];
                let pixel = ((cell - at).as_vec2() / cells_a_pixel).as_uvec2();
                let colour = Colour(image.at(
                    (pixel.x as usize).min(image.width - 1),
                    (pixel.y as usize).min(image.height - 1),
                ));
                let nearest = legend
                    .iter()
                    .min_by_key(|(key, _)| (key.rgb().distance_squared(colour.rgb()) * 1e6) as u32);
                (colour.opacity() >= 0.5).then(|| {
                    (
                        [colour.0; 2],
                        nearest.map_or(Ground::Tarmac, |entry| entry.1),
                    )
                })
            }
            Stroke::Shadow(..) | Stroke::Lamp(..) => None,
        }
    }
}

impl Stroke {
    pub const WHOLE_SHADOW: Self = Self::Shadow(Octagon::WHOLE_CHUNK, [0; 2]);

    pub fn is_light(&self) -> bool {
        matches!(self, Self::Shadow(..) | Self::Lamp(..))
    }

    /// Adds it to a chunk's list, and drops what it makes needless.
    pub fn join(self, list: &mut Vec<Self>) {
        match self {
            Self::Fill(Octagon::WHOLE_CHUNK, ..) => list.retain(Self::is_light),
            Self::Shadow(..) if list.contains(&Self::WHOLE_SHADOW) => return,
            Self::WHOLE_SHADOW => list.retain(|other| !matches!(other, Self::Shadow(..))),
            _ => {}
        }
        list.push(self);
    }
}

fn distance_to(ends: [IVec2; 2], point: Vec2) -> f32 {
    let (from, along) = (ends[0].as_vec2(), (ends[1] - ends[0]).as_vec2());
    point.distance(
        from + along
            * ((point - from).dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0),
    )
}
