//! Paints one scanline: strips of flat colour, the road scaled across them, and the headlights over both.
//!
//! A row has one light and one fog. So its row of the road's texture is lit and fogged a texel at a time, not a pixel at
//! a time, and then stretched over the pixels with nearest-texel sampling.

use fearless_simd::prelude::*;

use crate::{
    content::Colour,
    render::{
        lanes::{
            ColourTransform, LANES, LaneBlock, UnpackedColours, gather, gather_ascending,
            lane_indices, load_padded, overwrite, prefetch, truncate, update,
        },
        spans::{blocks, brightened, columns, fill},
    },
    world::texture::{MAX_SIDE, Texture},
};

/// With no textures, the share of the road's width that each kerb takes.
const KERB_SHARE: f32 = 0.06;

/// Indices into [`Row::strips`] of those that start where a road ends.
const MEDIAN: usize = 3;
const RIGHT_VERGE: usize = 4;

/// Room for a row of the road's texture, lit and fogged. The spare block lets a load run past its last texel.
pub type LitTexels = [LaneBlock; MAX_SIDE / LANES + 1];

#[derive(Clone, Copy)]
pub struct Row {
    /// From the left: the far ground, the shore and the verge; the median; and the verge, shore and far ground again.
    pub strips: [Strip; 7],
    pub road: Option<RoadRow>,
    pub headlights: Option<HeadlightBeam>,
    /// For the overlays.
    pub source: Option<RowSource>,
}

/// One colour, from where the strip before it ends up to the column `end`.
#[derive(Clone, Copy)]
pub struct Strip {
    pub colour: Colour,
    pub end: f32,
}

/// Up to this many texels a pixel, sixteen pixels show fewer than sixteen texels, even after rounding.
pub const MAX_SHUFFLE_STEP: f32 = 0.99;

/// The part of the road that a row shows.
#[derive(Clone, Copy)]
pub struct RowSource {
    /// Tells neighbouring segments of the road apart, for the overlay.
    pub segment: u8,
    /// In metres ahead of the car.
    pub distance: f32,
}

/// A left road and a right road, in columns. They coincide unless the road is split.
#[derive(Clone, Copy)]
pub struct RoadRow {
    /// The left edge of each.
    pub lefts: [f32; 2],
    /// Where the right road takes over, if they overlap.
    pub middle: f32,
    /// Each road's width.
    pub width: f32,
    pub surface: RoadSurface,
}

#[derive(Clone, Copy)]
pub enum RoadSurface {
    Textured {
        texture: u16,
        row: TexelRow,
        light_and_fog: ColourTransform,
    },
    Plain(PlainRoad),
}

/// The road with no textures.
#[derive(Clone, Copy)]
pub struct PlainRoad {
    pub tarmac: Colour,
    pub kerb: Colour,
    pub marks: Option<LaneMarks>,
}

/// A row of one mip level, as a range of a texture's texels.
#[derive(Clone, Copy)]
pub struct TexelRow {
    pub first: u32,
    pub count: u32,
}

impl TexelRow {
    /// The level that is `count` texels across, in a row of the whole rip map. [`crate::world::texture`] has the layout.
    pub fn of(texture: &Texture, row: u32, count: u32) -> Self {
        Self {
            first: (row << (texture.width_bits + 1)) + count,
            count,
        }
    }
}

#[derive(Clone, Copy)]
pub struct LaneMarks {
    pub colour: Colour,
    pub lanes: u32,
}

#[derive(Clone, Copy)]
pub struct HeadlightBeam {
    /// In columns.
    pub middle: f32,
    pub half_width: f32,
    /// From 0 to 1.
    pub strength: f32,
    /// From 1 up. The greater it is, the wider its flat middle and the harder its edges.
    pub hardness: f32,
}

impl Row {
    pub fn filled(colour: Colour) -> Self {
        Self {
            strips: [Strip {
                colour,
                end: f32::MAX,
            }; 7],
            road: None,
            headlights: None,
            source: None,
        }
    }

    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        textures: &[Texture],
        lit_texels: &mut LitTexels,
        pixels: &mut [u32],
    ) {
        self.paint_strips(simd, pixels);
        if let Some(road) = &self.road {
            road.paint(simd, textures, lit_texels, pixels);
        }
        if let Some(beam) = self.headlights {
            beam.paint(simd, pixels);
        }
    }

    #[inline(always)]
    fn paint_strips<S: Simd>(&self, simd: S, pixels: &mut [u32]) {
        // Skip what the roads will cover, overlapping them by one pixel so that no gap opens.
        let [left_road_end, right_road_end] = match &self.road {
            Some(road) => road.lefts.map(|left| left + road.width - 1.0),
            None => [0.0; 2],
        };
        let mut painted_to = 0.0;
        for (index, strip) in self.strips.iter().enumerate() {
            let start = match index {
                MEDIAN => left_road_end.max(painted_to),
                RIGHT_VERGE => right_road_end.max(painted_to),
                _ => painted_to,
            };
            fill(simd, pixels, [start, strip.end], strip.colour);
            painted_to = strip.end.max(painted_to);
        }
    }
}

/// The part of one road to paint, in columns.
#[derive(Clone, Copy)]
struct RoadSpan {
    road_left: f32,
    start: f32,
    end: f32,
}

impl RoadRow {
    #[inline(always)]
    fn paint<S: Simd>(
        &self,
        simd: S,
        textures: &[Texture],
        lit_texels: &mut LitTexels,
        pixels: &mut [u32],
    ) {
        let left = RoadSpan {
            road_left: self.lefts[0],
            start: self.lefts[0],
            end: self.middle.min(self.lefts[0] + self.width),
        };
        let right = RoadSpan {
            road_left: self.lefts[1],
            start: self.middle.max(self.lefts[1]),
            end: self.lefts[1] + self.width,
        };
        let spans: &[RoadSpan] = if self.lefts[0] == self.lefts[1] {
            &[RoadSpan {
                end: right.end,
                ..left
            }]
        } else {
            &[left, right]
        };

        for &span in spans {
            match self.surface {
                RoadSurface::Textured {
                    texture,
                    row,
                    light_and_fog,
                } => {
                    light_texels(
                        simd,
                        &textures[usize::from(texture)],
                        row,
                        &light_and_fog,
                        lit_texels,
                    );
                    self.stretch_texels(simd, span, lit_texels, row.count, pixels);
                }
                RoadSurface::Plain(plain) => {
                    let road = [span.road_left, self.width];
                    plain.paint(simd, road, [span.start, span.end], pixels);
                }
            }
        }
    }

    /// Scales `count` texels to the road's width.
    #[inline(always)]
    fn stretch_texels<S: Simd>(
        &self,
        simd: S,
        span: RoadSpan,
        lit_texels: &LitTexels,
        count: u32,
        pixels: &mut [u32],
    ) {
        let texels = bytemuck::cast_slice(lit_texels);
        let frame_width = pixels.len();
        let range = columns([span.start, span.end], pixels);
        let texels_per_pixel = count as f32 / self.width;
        let mut from_road_left =
            lane_indices(simd) + (range.start as i32 as f32 + 0.5 - span.road_left);
        overwrite(
            simd,
            &mut pixels[range],
            #[inline(always)]
            |block| {
                // The same columns of the next row.
                prefetch(block, frame_width);
                let indices = truncate(
                    (from_road_left * texels_per_pixel)
                        .max(0.0)
                        .min(count as f32 - 1.0),
                );
                from_road_left += LANES as f32;
                // Magnified, the sixteen pixels show fewer than sixteen texels, which one shuffle can spread.
                if texels_per_pixel < MAX_SHUFFLE_STEP {
                    gather_ascending(simd, texels, indices)
                } else {
                    gather(simd, texels, indices)
                }
            },
        );
    }
}

impl PlainRoad {
    /// Paints the part between two columns of a road with this left edge and width.
    #[inline(always)]
    pub fn paint<S: Simd>(
        self,
        simd: S,
        [left, width]: [f32; 2],
        [start, end]: [f32; 2],
        pixels: &mut [u32],
    ) {
        const MARK_HALF_WIDTH_SHARE: f32 = 0.008;
        let part = |from: f32, to: f32| {
            [
                (left + from * width).max(start),
                (left + to * width).min(end),
            ]
        };
        fill(simd, pixels, [start, end], self.kerb);
        fill(
            simd,
            pixels,
            part(KERB_SHARE, 1.0 - KERB_SHARE),
            self.tarmac,
        );
        let Some(marks) = self.marks else {
            return;
        };
        for line in 1..marks.lanes {
            // The lanes take the middle 92% of the road, as the traffic does.
            let middle = 0.04 + 0.92 * line as f32 / marks.lanes as f32;
            let mark = part(
                middle - MARK_HALF_WIDTH_SHARE,
                middle + MARK_HALF_WIDTH_SHARE,
            );
            fill(simd, pixels, mark, marks.colour);
        }
    }
}

#[inline(always)]
fn light_texels<S: Simd>(
    simd: S,
    texture: &Texture,
    row: TexelRow,
    light_and_fog: &ColourTransform,
    lit_texels: &mut LitTexels,
) {
    let texels = &texture.texels[row.first as usize..];
    for (x, LaneBlock(lit)) in (0..row.count as usize).step_by(LANES).zip(lit_texels) {
        UnpackedColours::new(load_padded(simd, &texels[x..]))
            .transformed(simd, light_and_fog)
            .store_array(lit);
    }
}

impl HeadlightBeam {
    /// Brightens the row, fully in the middle of the beam and less towards its edges.
    #[inline(always)]
    pub fn paint<S: Simd>(self, simd: S, pixels: &mut [u32]) {
        for x in blocks(
            [self.middle - self.half_width, self.middle + self.half_width],
            pixels,
        ) {
            // From -1 to 1.
            let across =
                (lane_indices(simd) + (x as i32 as f32 - self.middle)) * (1.0 / self.half_width);
            // A parabola, cut off at 1.
            let falloff = ((across * across - 1.0) * -self.hardness).max(0.0).min(1.0);
            let shares = truncate(falloff * (self.strength * 256.0));
            update(
                simd,
                pixels,
                x,
                #[inline(always)]
                |dark| UnpackedColours::new(dark).mix(brightened(dark), shares),
            );
        }
    }
}
