//! What is done to the floor: paint, shadows and lamplight, and what they come to at each cell.

use bevy::math::{IVec2, Vec2, Vec3};

use super::{
    cells::{CHUNK, CHUNK_CELLS, index_in_chunk},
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
                let Picture { image, cells_a_pixel, .. } = &self.pictures[index];
                [at, at + (Vec2::new(image.width as f32, image.height as f32) * cells_a_pixel).as_ivec2()]
            }
            Stroke::Shadow(area, heights) => {
                let ([min, max], [a, b]) =
                    (area.bounds(), heights.map(|height| (-self.sunward() * height as f32).as_ivec2()));
                [min + a.min(b) - 1, max + a.max(b) + 1]
            }
        }
    }

    /// The stroke as the chunk with this corner sees it, if it touches that.
    pub fn localise(&self, stroke: &Stroke, corner: IVec2) -> Option<Stroke> {
        let paint = |paint: Paint| match paint {
            Paint::Texture(index, _) => {
                Paint::Texture(index, corner % Vec2::from(self.textures[usize::from(index)].size()).as_ivec2())
            }
            plain => plain,
        };
        Some(match *stroke {
            Stroke::Fill(area, with, ground) => {
                Stroke::Fill(area.measured_from(corner).within_chunk()?, paint(with), ground)
            }
            Stroke::Band(ends, radius, with, ground) => {
                let (ends, half_diagonal) = (ends.map(|end| end - corner), 0.71 * CHUNK as f32);
                match distance_to(ends, Vec2::splat(CHUNK as f32 / 2.0)) - radius as f32 {
                    outside if outside > half_diagonal => return None,
                    outside if outside < -half_diagonal => Stroke::Fill(Octagon::WHOLE_CHUNK, paint(with), ground),
                    _ => Stroke::Band(ends, radius, paint(with), ground),
                }
            }
            Stroke::Picture(index, at) => Stroke::Picture(index, at - corner),
            Stroke::Lamp(at, radius, colour) => {
                (self.lamps > 0.0).then_some(Stroke::Lamp(at - corner, radius, colour))?
            }
            Stroke::Shadow(area, heights) => {
                let (area, reach) = (area.measured_from(corner), heights.map(|height| height as f32));
                let grown =
                    Octagon { min: area.min - Octagon::WHOLE_CHUNK.max, max: area.max - Octagon::WHOLE_CHUNK.min };
                let corners = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|corner| (corner * CHUNK).as_vec2());
                if corners.iter().all(|&corner| area.is_hit(corner, self.sunward(), reach)) {
                    Stroke::WHOLE_SHADOW
                } else {
                    grown.is_hit(Vec2::ZERO, self.sunward(), reach).then_some(Stroke::Shadow(area, heights))?
                }
            }
        })
    }

    /// The light at a cell, given the strokes that touch it.
    pub fn light_at(&self, strokes: &[Stroke], cell: IVec2) -> Vec3 {
        let (mut is_shaded, mut lamplight) = (false, Vec3::ZERO);
        for stroke in strokes {
            match *stroke {
                Stroke::Shadow(area, [low, high]) => {
                    is_shaded =
                        is_shaded || area.is_hit(cell.as_vec2() + 0.5, self.sunward(), [low as f32, high as f32])
                }
                Stroke::Lamp(at, radius, colour) => {
                    let nearness = (1.0 - cell.distance_squared(at) as f32 / (radius * radius) as f32).max(0.0);
                    lamplight += colour.rgb() * (nearness * nearness * self.lamps);
                }
                _ => {}
            }
        }
        lamplight / lamplight.max_element().max(0.8) * 0.8
            + if is_shaded { self.light.in_shadow() } else { self.light.on(Vec3::Y) }
    }

    /// The colour of each cell of a chunk, with its ground as the top byte.
    pub fn paint(&self, strokes: &[Stroke]) -> [u32; CHUNK_CELLS] {
        let mut texels = [0; CHUNK_CELLS];
        for stroke in strokes {
            let [min, max] = self.bounds(stroke).map(|cell| cell.clamp(IVec2::ZERO, IVec2::splat(CHUNK)));
            for cell in (min.y..max.y).flat_map(|z| (min.x..max.x).map(move |x| IVec2::new(x, z))) {
                if let Some((colour, ground)) = self.mark(stroke, cell) {
                    texels[index_in_chunk(cell)] = colour & 0xff_ffff | (ground as u32) << 24;
                }
            }
        }
        texels
    }

    /// The stroke as it is with textures off.
    pub fn untextured(&self, stroke: Stroke) -> Stroke {
        let plain = |paint| match paint {
            Paint::Texture(index, _) => Paint::Plain(self.textures[usize::from(index)].plain),
            plain => plain,
        };
        match stroke {
            Stroke::Fill(area, paint, ground) => Stroke::Fill(area, plain(paint), ground),
            Stroke::Band(ends, radius, paint, ground) => Stroke::Band(ends, radius, plain(paint), ground),
            other => other,
        }
    }

    fn mark(&self, stroke: &Stroke, cell: IVec2) -> Option<(u32, Ground)> {
        let colour = |paint: Paint| match paint {
            Paint::Plain(colour) => colour.0,
            Paint::Texture(index, first) => {
                self.textures[usize::from(index)].at((first.x + cell.x) as usize, (first.y + cell.y) as usize)
            }
        };
        match *stroke {
            Stroke::Fill(area, paint, ground) => {
                (!matches!(area.share(cell), Share::None)).then(|| (colour(paint), ground))
            }
            Stroke::Band(ends, radius, paint, ground) => {
                (distance_to(ends, cell.as_vec2() + 0.5) <= radius as f32).then(|| (colour(paint), ground))
            }
            Stroke::Picture(index, at) => {
                let Picture { image, cells_a_pixel, legend } = &self.pictures[index];
                let pixel = ((cell - at).as_vec2() / cells_a_pixel).as_uvec2();
                let colour =
                    Colour(image.at((pixel.x as usize).min(image.width - 1), (pixel.y as usize).min(image.height - 1)));
                let nearest =
                    legend.iter().min_by_key(|(key, _)| (key.rgb().distance_squared(colour.rgb()) * 1e6) as u32);
                (colour.opacity() >= 0.5).then(|| (colour.0, nearest.map_or(Ground::Tarmac, |entry| entry.1)))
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
    point.distance(from + along * ((point - from).dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0))
}
