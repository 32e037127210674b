//! The commands that paint the floor, and how they are rasterised into cells.

use bevy::math::{IVec2, Vec2};

use super::{
    cells::{CHUNK, CHUNK_CELLS, cells_in_square},
    chunking::Binning,
    floor::texel_tags,
    floor_edges::find_edges,
    octagon::{Coverage, Octagon},
};
use crate::{
    content::{Colour, image::Image, planar::Ground},
    world::texture::Texture,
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
        start: Cap,
    },
    Picture {
        index: usize,
        corner: IVec2,
    },
}

/// How a band starts. Its end is always round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cap {
    Round,
    Square,
}

impl Cap {
    /// How far a point is on the painted side of a band's start, in cells.
    fn clearance(self, [from, to]: [IVec2; 2], point: Vec2) -> f32 {
        match (self, (to - from).as_vec2().try_normalize()) {
            (Self::Square, Some(along)) => along.dot(point - from.as_vec2()),
            _ => f32::MAX,
        }
    }
}

impl PaintStroke {
    /// A picture has many.
    fn surface(&self) -> Option<Surface> {
        match *self {
            Self::Fill(_, surface) | Self::Band { surface, .. } => Some(surface),
            Self::Picture { .. } => None,
        }
    }

    /// Whether its outline may cut across cells.
    fn may_slant(&self) -> bool {
        match self {
            Self::Fill(area, _) => area.is_chamfered(),
            Self::Band { .. } => true,
            Self::Picture { .. } => false,
        }
    }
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

/// A PNG that lies on the floor.
pub struct FloorPicture {
    /// The index of its image in [`FloorPainter::images`].
    pub image: usize,
    pub cells_per_pixel: f32,
    /// Each pixel drives as the nearest of these colours does.
    pub legend: Vec<(Colour, Ground)>,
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
    /// The strength of lamps, from 0 to 1. Under lamplight the tarmac is wet.
    pub lamps: f32,
}

/// The cells of a chunk of paint. The top byte of each colour has its [`texel_tags`].
pub struct PaintedChunk {
    pub textured: [u32; CHUNK_CELLS],
    /// For when textures are off.
    pub plain: [u32; CHUNK_CELLS],
    /// The packed edge that crosses each.
    pub edges: [u32; CHUNK_CELLS],
}

/// What a stroke leaves on one cell.
struct CellPaint {
    textured: u32,
    /// For when textures are off.
    plain: u32,
    ground: Ground,
    reflection: f32,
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
                start,
            } => {
                let ends = ends.map(|end| end - corner);
                let middle = Vec2::splat(CHUNK as f32 / 2.0);
                let outside_by = (distance_to_line(ends, middle) - radius as f32)
                    .max(-start.clearance(ends, middle));
                if outside_by > HALF_DIAGONAL {
                    None
                } else if outside_by < -HALF_DIAGONAL {
                    Some(PaintStroke::Fill(Octagon::WHOLE_CHUNK, aligned(surface)))
                } else {
                    Some(PaintStroke::Band {
                        ends,
                        radius,
                        surface: aligned(surface),
                        start,
                    })
                }
            }
            PaintStroke::Picture { index, corner: at } => Some(PaintStroke::Picture {
                index,
                corner: at - corner,
            }),
        }
    }

    pub fn paint(&self, strokes: &[PaintStroke]) -> PaintedChunk {
        let mut chunk = PaintedChunk {
            textured: [0; CHUNK_CELLS],
            plain: [0; CHUNK_CELLS],
            edges: [0; CHUNK_CELLS],
        };
        let mut is_painted = [false; CHUNK_CELLS];
        let mut surfaces = [None; CHUNK_CELLS];
        // From the top down, so that each cell is painted once.
        for stroke in strokes.iter().rev() {
            cells_in_square(self.bounds(stroke), IVec2::ZERO, CHUNK).for_each(|(cell, index)| {
                if !is_painted[index]
                    && let Some(paint) = self.sample(stroke, cell)
                {
                    let tags = texel_tags::of(paint.ground, self.reflection_of(&paint));
                    chunk.textured[index] = paint.textured & 0xff_ffff | tags;
                    chunk.plain[index] = paint.plain & 0xff_ffff | tags;
                    is_painted[index] = true;
                    surfaces[index] = stroke.surface();
                }
            });
        }
        if strokes.iter().any(PaintStroke::may_slant) {
            self.trace_edges(strokes, &surfaces, &mut chunk);
        }
        chunk
    }

    fn reflection_of(&self, paint: &CellPaint) -> f32 {
        const WET_TARMAC: f32 = 0.58;
        match paint.ground {
            Ground::Tarmac => paint.reflection.max(WET_TARMAC * self.lamps),
            _ => paint.reflection,
        }
    }

    /// `surfaces` has what each cell was painted with.
    fn trace_edges(
        &self,
        strokes: &[PaintStroke],
        surfaces: &[Option<Surface>; CHUNK_CELLS],
        chunk: &mut PaintedChunk,
    ) {
        let surface_at = |point: Vec2| {
            let top = strokes.iter().rfind(|stroke| self.covers(stroke, point));
            top.and_then(PaintStroke::surface)
        };
        find_edges(surfaces, surface_at, |index, edge, beyond| {
            if let Some(surface) = surface_at(beyond) {
                let colour = self.sample_surface(surface, beyond.as_ivec2()).textured;
                chunk.edges[index] = edge.packed_with(Colour(colour));
                chunk.textured[index] |= texel_tags::HAS_EDGE;
                chunk.plain[index] |= texel_tags::HAS_EDGE;
            }
        });
    }

    /// `point` is in cells. A picture covers whole cells.
    #[inline]
    fn covers(&self, stroke: &PaintStroke, point: Vec2) -> bool {
        match *stroke {
            PaintStroke::Fill(area, _) => area.contains(point),
            PaintStroke::Band {
                ends,
                radius,
                start,
                ..
            } => {
                distance_to_line(ends, point) <= radius as f32
                    && start.clearance(ends, point) >= 0.0
            }
            PaintStroke::Picture { .. } => {
                let [min, max] = self.bounds(stroke);
                let cell = point.floor().as_ivec2();
                let is_inside = cell.cmpge(min).all() && cell.cmplt(max).all();
                is_inside && self.sample(stroke, cell).is_some()
            }
        }
    }

    #[inline]
    fn sample(&self, stroke: &PaintStroke, cell: IVec2) -> Option<CellPaint> {
        match *stroke {
            PaintStroke::Fill(area, surface) => match area.coverage(cell) {
                Coverage::None => None,
                _ => Some(self.sample_surface(surface, cell)),
            },
            PaintStroke::Band { surface, .. } => {
                let is_inside = self.covers(stroke, cell.as_vec2() + 0.5);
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
                reflection: 0.0,
            },
            Paint::Texture { index, offset } => {
                let texture = &self.textures[usize::from(index)];
                let texel = offset + cell;
                CellPaint {
                    textured: texture.at(texel.x as usize, texel.y as usize),
                    plain: texture.plain.0,
                    ground,
                    reflection: texture.reflection,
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
            reflection: 0.0,
        })
    }
}

fn distance_to_line([from, to]: [IVec2; 2], point: Vec2) -> f32 {
    let start = from.as_vec2();
    let along = (to - from).as_vec2();
    let t = (point - start).dot(along) / along.length_squared().max(1e-6);
    point.distance(start + along * t.clamp(0.0, 1.0))
}
