//! Paints one scanline of the full picture: strips of ground, water and road, with anti-aliased boundaries.
//!
//! A boundary that slants by n columns a row covers those n pixels in a linear ramp. So strips are painted from left to
//! right, each running on under the next, which is blended in over its own ramp.

mod grain;
mod plan;
mod road_filter;

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

pub use self::plan::plan_rows;
use self::{
    grain::Grain,
    road_filter::{RoadTexels, SmoothRoad},
};
use super::row::{HeadlightBeam, MAX_SHUFFLE_STEP, RowSource};
use crate::{
    content::Colour,
    render::{
        lanes::{
            Floats, LANES, UnpackedColours, Words, gather, gather_ascending, lane_indices,
            load_padded, overwrite, prefetch, truncate, update,
        },
        spans::columns,
    },
    world::texture::Texture,
};

#[derive(Clone, Default)]
pub struct SmoothRow {
    /// From left to right. The first starts at the frame's edge.
    strips: ArrayVec<Strip, 9>,
    road: Option<SmoothRoad>,
    /// That of the ground, and that of the water.
    grains: [Grain; 2],
    headlights: Option<HeadlightBeam>,
    /// A crest crosses it, so it takes so many 256ths of the row with this number.
    crest: Option<(usize, u32)>,
    pub mirrors: Mirrors,
    /// How dark a shadow is here, in 256ths.
    pub shadow_opacity: u32,
    /// For the overlays.
    pub source: Option<RowSource>,
}

#[derive(Clone, Copy)]
struct Strip {
    start: Boundary,
    fill: Fill,
}

/// Where a line along the road crosses a row.
#[derive(Clone, Copy)]
struct Boundary {
    column: f32,
    /// Columns a row.
    slant: f32,
}

impl Boundary {
    /// How many pixels of the row it passes through.
    #[inline(always)]
    fn ramp_width(self) -> f32 {
        self.slant.abs().max(1.0)
    }

    /// The columns where its ramp starts and ends.
    #[inline(always)]
    fn ramp(self) -> [f32; 2] {
        let half_width = self.ramp_width() / 2.0;
        [self.column - half_width, self.column + half_width]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fill {
    Flat(Colour),
    /// An index into the row's grains.
    Grain(usize),
    /// The left or the right one.
    Road(usize),
}

/// The parts of a row that reflect: the water on the left, the roads, and the water on the right.
#[derive(Clone, Copy, Default)]
pub struct Mirrors {
    spans: [MirrorSpan; 3],
    /// How many columns the waves shift a reflection by.
    pub ripple: f32,
}

#[derive(Clone, Copy, Default)]
struct MirrorSpan {
    columns: [f32; 2],
    /// From 0 to 1.
    strength: f32,
}

impl Mirrors {
    /// Whether any part between two columns reflects.
    #[inline(always)]
    pub fn meet(&self, [left, right]: [f32; 2]) -> bool {
        let meets = |span: &MirrorSpan| span.columns[0] < right && left < span.columns[1];
        (self.spans.iter()).any(|span| span.strength > 0.0 && meets(span))
    }

    /// How much each of the sixteen pixels from column `x` reflects.
    #[inline(always)]
    pub fn strengths<S: Simd>(&self, simd: S, x: usize) -> Floats<S> {
        let columns = pixel_centres(simd, x);
        let mut strengths = Floats::splat(simd, 0.0);
        for span in &self.spans {
            let is_in_span = columns.simd_gt(span.columns[0]) & columns.simd_lt(span.columns[1]);
            strengths = is_in_span.select(Floats::splat(simd, span.strength), strengths);
        }
        strengths
    }
}

/// What a thread paints rows with.
#[derive(Default)]
pub struct RowBuffers {
    road: RoadTexels,
    /// The row on the other side of a crest.
    neighbour: Vec<u32>,
}

/// Paints row `y` of the frame.
#[inline(always)]
pub fn paint_row<S: Simd>(
    simd: S,
    rows: &[SmoothRow],
    y: usize,
    textures: &[Texture],
    buffers: &mut RowBuffers,
    pixels: &mut [u32],
) {
    let RowBuffers { road, neighbour } = buffers;
    neighbour.resize(pixels.len(), 0);
    rows[y].paint(simd, textures, road, pixels);
    if let Some((other, weight)) = rows[y].crest {
        rows[other].paint(simd, textures, road, neighbour);
        for x in (0..pixels.len()).step_by(LANES) {
            let other = UnpackedColours::new(load_padded(simd, &neighbour[x..]));
            update(
                simd,
                pixels,
                x,
                #[inline(always)]
                |own| UnpackedColours::new(own).mix(other, Words::splat(simd, weight)),
            );
        }
    }
}

impl SmoothRow {
    #[simd]
    fn paint<S: Simd>(
        &self,
        simd: S,
        textures: &[Texture],
        road_texels: &mut RoadTexels,
        pixels: &mut [u32],
    ) {
        for (index, strip) in self.strips.iter().enumerate() {
            let next = self.strips.get(index + 1);
            let end = next.map_or(f32::MAX, |next| next.start.ramp()[1]);
            if columns([strip.start.ramp()[0] - 1.0, end + 1.0], pixels).is_empty() {
                continue;
            }
            match (strip.fill, &self.road) {
                (Fill::Flat(colour), _) => {
                    let colours = Words::splat(simd, colour.0);
                    paint_strip(
                        simd,
                        strip.start,
                        end,
                        pixels,
                        #[inline(always)]
                        |_| colours,
                    );
                }
                (Fill::Grain(index), _) => {
                    let grain = self.grains[index].sampler(simd);
                    paint_strip(
                        simd,
                        strip.start,
                        end,
                        pixels,
                        #[inline(always)]
                        |x| grain.colours(simd, x),
                    );
                }
                (Fill::Road(side), Some(road)) => {
                    let road = road.sampler(simd, side, textures, road_texels);
                    paint_strip(
                        simd,
                        strip.start,
                        end,
                        pixels,
                        #[inline(always)]
                        |x| road.colours(simd, x),
                    );
                }
                (Fill::Road(_), None) => {}
            }
        }
        if let Some(beam) = self.headlights {
            beam.paint(simd, pixels);
        }
    }
}

/// Paints whole blocks, from a boundary to at least the column `end`. `colours_at` is given each one's first column.
#[inline(always)]
fn paint_strip<S: Simd>(
    simd: S,
    start: Boundary,
    end: f32,
    pixels: &mut [u32],
    colours_at: impl Fn(usize) -> Words<S>,
) {
    let width = pixels.len();
    let [ramp_start, ramp_end] = start.ramp();
    let ramp = columns([ramp_start, ramp_end], pixels);
    let solid_start = ramp.end.next_multiple_of(LANES).min(width);
    let solid_end = columns([0.0, end], pixels).end.next_multiple_of(LANES);

    let weight_per_column = 256.0 / start.ramp_width();
    for x in (ramp.start / LANES * LANES..solid_start).step_by(LANES) {
        let weights = (pixel_centres(simd, x) - ramp_start) * weight_per_column;
        let weights = truncate(weights.max(0.0).min(256.0));
        let colours = UnpackedColours::new(colours_at(x));
        update(
            simd,
            pixels,
            x,
            #[inline(always)]
            |old| UnpackedColours::new(old).mix(colours, weights),
        );
    }

    let mut next = solid_start;
    overwrite(
        simd,
        &mut pixels[solid_start..solid_end.clamp(solid_start, width)],
        #[inline(always)]
        |block| {
            // The same columns of the next row.
            prefetch(block, width);
            next += LANES;
            colours_at(next - LANES)
        },
    );
}

/// The x of the middles of the sixteen pixels from column `x`.
#[inline(always)]
pub fn pixel_centres<S: Simd>(simd: S, x: usize) -> Floats<S> {
    lane_indices(simd) + (x as i32 as f32 + 0.5)
}

/// The entries of a table on each side of sixteen places in it, and how far each place is from one to the other.
pub struct Neighbours<S: Simd> {
    pub before: Words<S>,
    pub after: Words<S>,
    pub shares: Floats<S>,
}

impl<S: Simd> Neighbours<S> {
    /// The places are not negative, and rise by at most `step` from lane to lane.
    #[inline(always)]
    pub fn of(simd: S, table: &[u32], places: Floats<S>, step: f32) -> Self {
        let indices = truncate(places);
        let shares = places - indices.cast_signed().to_float::<Floats<S>>();
        if step < MAX_SHUFFLE_STEP {
            Self {
                before: gather_ascending(simd, table, indices),
                after: gather_ascending(simd, &table[1..], indices),
                shares,
            }
        } else {
            Self {
                before: gather(simd, table, indices),
                after: gather(simd, &table[1..], indices),
                shares,
            }
        }
    }

    /// Interpolates entries that are colours. A sharpness above 1 squeezes the blend into the middle of the way.
    #[inline(always)]
    pub fn blended(&self, sharpness: f32) -> Words<S> {
        let weights = (self.shares - 0.5) * (256.0 * sharpness) + 128.0;
        let weights = truncate(weights.max(0.0).min(256.0));
        UnpackedColours::new(self.before).mix(UnpackedColours::new(self.after), weights)
    }
}
