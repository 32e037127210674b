//! Plans each row of the frame: sky, or banded ground with a row of the road's texture on it.
//!
//! The road's segments claim rows from the bottom of the frame upwards. Each takes only the rows above all that is
//! nearer, so a crest hides what is behind it, and no row is planned twice.

use super::{
    palette::Palette,
    road::{RoadProjection, RoadSample},
    row::{
        HeadlightBeam, LaneMarks, PlainRoad, RoadRow, RoadSurface, Row, RowSource, Strip, TexelRow,
    },
};
use crate::{
    content::{
        Colour, Side,
        highway::map::{Form, Verge},
    },
    render::lanes::ColourTransform,
    scene::highway::View,
    world::{
        highway::{
            leg::{Slice, WALL_METRES},
            setting::LoadedTheme,
        },
        texture::Texture,
    },
};

/// The length of one dark band and one light one.
const BAND_PERIOD_METRES: f64 = 24.0;
/// How far from the road's edge the water starts.
pub const SHORE_METRES: f32 = 9.0;
const HEADLIGHT_METRES: f32 = 75.0;

pub fn plan_rows(
    rows: &mut Vec<Row>,
    view: &View,
    road: &RoadProjection,
    palette: &Palette,
    has_textures: bool,
) {
    rows.resize(road.frame_size.y as usize, Row::filled(palette.fog()));
    let sky_rows = for_each_ground_row(view, road, palette, |y, ground| {
        rows[y] = ground.plan(has_textures);
    });
    for (y, row) in rows[..sky_rows].iter_mut().enumerate() {
        *row = Row::filled(sky_at(y, road, palette));
    }
}

pub fn sky_at(y: usize, road: &RoadProjection, palette: &Palette) -> Colour {
    palette.sky((road.horizon - y as f32) / road.focal)
}

/// Visits each row of ground, with its number. Returns how many rows of sky are left above them.
#[inline(always)]
pub fn for_each_ground_row(
    view: &View,
    road: &RoadProjection,
    palette: &Palette,
    mut visit: impl FnMut(usize, &GroundRow),
) -> usize {
    // All the rows from this one down are ground.
    let mut y = road.frame_size.y as usize;
    for (number, [near, far]) in (0..).zip(road.samples.array_windows()) {
        let rows_covered = near.centre.y - far.centre.y;
        let is_facing_camera = rows_covered > 0.0;
        let segment = Segment {
            number,
            row_metres: (far.distance - near.distance) / rows_covered,
            shift_per_row: (near.centre.x - far.centre.x) / rows_covered,
            scale_per_row: (near.scale - far.scale) / rows_covered,
        };
        while is_facing_camera && y > 0 && y as f32 - 0.5 >= far.centre.y {
            y -= 1;
            let share = ((near.centre.y - y as f32 - 0.5) / rows_covered).max(0.0);
            let sample = near.lerp_on_screen(far, share);
            visit(y, &GroundRow::new(view, palette, sample, segment));
        }
    }
    y
}

/// What the rows of one segment of the road share.
#[derive(Clone, Copy)]
pub struct Segment {
    number: u8,
    /// How much of the road's length a row covers.
    pub row_metres: f32,
    /// How the column of the road's middle, and the scale, change from a row to the one below.
    pub shift_per_row: f32,
    pub scale_per_row: f32,
}

/// All that decides how one row of ground looks.
pub struct GroundRow<'a> {
    pub view: &'a View<'a>,
    pub palette: &'a Palette,
    pub sample: RoadSample,
    pub segment: Segment,
    /// How far along the road it is from the start.
    pub metres: f64,
    pub slice: Slice,
    /// The stage whose road texture it has.
    stage: usize,
    /// From 0 in a dark band to 1 in a light one.
    pub band: f32,
    pub fog: Colour,
    pub fog_share: u32,
}

/// The ground on one side of the road, from the road outwards.
struct Roadside {
    verge: Colour,
    /// The column where the verge meets the shore.
    verge_edge: f32,
    shore: Colour,
    /// The column where the shore meets what is beyond it.
    shore_edge: f32,
    beyond: Colour,
}

impl<'a> GroundRow<'a> {
    #[inline]
    fn new(view: &'a View<'a>, palette: &'a Palette, sample: RoadSample, segment: Segment) -> Self {
        let metres = f64::from(sample.distance) - view.car.pose.position.z;
        let (leg, _) = view.journey.leg_at(metres);
        let slice = view.journey.seen_from(-view.car.pose.position.z, metres);
        Self {
            view,
            palette,
            sample,
            segment,
            metres,
            slice,
            stage: leg.stages[0],
            band: band_at(metres, segment.row_metres),
            fog: if slice.form == Form::Tunnel {
                palette.tunnel_fog()
            } else {
                palette.fog()
            },
            fog_share: palette.fog_share(sample.distance),
        }
    }

    #[inline]
    fn plan(&self, has_textures: bool) -> Row {
        let left = self.roadside(Side::Left);
        let right = self.roadside(Side::Right);
        let half_width = self.slice.half_width;
        let lefts = self
            .slice
            .centres
            .map(|centre| self.column(centre - half_width));
        let width = 2.0 * half_width * self.sample.scale;
        let strip = |colour: Colour, end: f32| Strip { colour, end };
        Row {
            // The ground runs a pixel under the road, so that rounding leaves no gap.
            strips: [
                strip(left.beyond, left.shore_edge),
                strip(left.shore, left.verge_edge),
                strip(left.verge, lefts[0] + 1.0),
                strip(left.verge, lefts[1] + 1.0),
                strip(right.verge, right.verge_edge),
                strip(right.shore, right.shore_edge),
                strip(right.beyond, f32::MAX),
            ],
            road: Some(RoadRow {
                lefts,
                middle: (lefts[0] + lefts[1] + width) / 2.0,
                width,
                surface: self.road_surface(width, has_textures),
            }),
            headlights: self.headlights(),
            source: Some(self.source()),
        }
    }

    pub fn source(&self) -> RowSource {
        RowSource {
            segment: self.segment.number,
            distance: self.sample.distance,
        }
    }

    /// Where an offset across the road is in this row.
    pub fn column(&self, offset: f32) -> f32 {
        self.sample.project(offset, 0.0).x
    }

    /// This row's colour from a pair of bands, with its fog.
    pub fn banded(&self, [dark, light]: [Colour; 2]) -> Colour {
        dark.lerp(light, self.band).mix(self.fog, self.fog_share)
    }

    #[inline(always)]
    fn roadside(&self, side: Side) -> Roadside {
        let palette = self.palette;
        let ground = self.banded(palette.ground);
        let (verge, shore, beyond) = match (self.slice.form, self.slice.verges[side as usize]) {
            (Form::Tunnel, _) => (self.banded(palette.tunnel), ground, ground),
            (Form::Bridge, _) => {
                let water = self.banded(palette.water);
                (self.banded([palette.rail[0]; 2]), water, water)
            }
            (_, Verge::Water) => (
                ground,
                self.banded(palette.shore),
                self.banded(palette.water),
            ),
            _ => (ground, ground, ground),
        };
        let out_by = |metres: f32| self.column(self.slice.edge(side) + side.sign() as f32 * metres);
        Roadside {
            verge,
            verge_edge: out_by(WALL_METRES),
            shore,
            shore_edge: out_by(SHORE_METRES),
            beyond,
        }
    }

    pub fn setting(&self) -> &'a LoadedTheme {
        &self.view.highway.stages[self.stage].setting
    }

    pub fn texture(&self) -> &'a Texture {
        &self.view.highway.studio.textures[usize::from(self.setting().road)]
    }

    pub fn road_light(&self) -> Colour {
        let palette = self.palette;
        if self.slice.form == Form::Tunnel {
            palette.road_light.lerp(palette.tunnel[0], 0.45)
        } else {
            palette.road_light
        }
    }

    /// `width` is the road's, in pixels.
    fn road_surface(&self, width: f32, has_textures: bool) -> RoadSurface {
        if !has_textures {
            return RoadSurface::Plain(self.plain_road());
        }
        RoadSurface::Textured {
            texture: self.setting().road,
            row: self.texel_row(self.texture(), width),
            light_and_fog: ColourTransform::new(self.road_light(), self.fog, self.fog_share),
        }
    }

    pub fn plain_road(&self) -> PlainRoad {
        let light = self.road_light().rgb();
        let lit = |colour: Colour| colour.lit(light).mix(self.fog, self.fog_share);
        let marks = LaneMarks {
            colour: lit(Colour::WHITE),
            lanes: self.view.highway.stages[self.stage].lanes,
        };
        PlainRoad {
            tarmac: lit(self.texture().plain),
            kerb: self.banded(self.palette.rail),
            marks: if self.band > 0.5 { Some(marks) } else { None },
        }
    }

    /// The row of the road's texture at this distance, at the mip levels that suit a road so many pixels wide.
    fn texel_row(&self, texture: &Texture, pixels: f32) -> TexelRow {
        let [width, height] = texture.size();
        let length_metres = texture.metres[1];
        let mip_level = |texels_per_pixel: f32, last_level: u32| {
            ((texels_per_pixel * 1.5) as u32)
                .max(1)
                .ilog2()
                .min(last_level)
        };
        let level_across = mip_level(width / pixels, texture.width_bits);
        let level_down = mip_level(
            self.segment.row_metres / length_metres * height,
            texture.height_bits,
        );

        // The top of the texture points ahead.
        let v = fraction(-self.metres / f64::from(length_metres));
        let full_size_row = (v * height).min(height - 1.0) as u32;
        let row = (full_size_row | 1 << texture.height_bits) >> level_down;
        TexelRow::of(texture, row, 1 << (texture.width_bits - level_across))
    }

    /// The beam starts just ahead of the car, and then widens and fades with distance.
    pub fn headlights(&self) -> Option<HeadlightBeam> {
        let distance = self.sample.distance;
        let fade_in = ((distance - 1.0) / 3.0).min(1.0);
        let fade_out = (1.0 - distance / HEADLIGHT_METRES).max(0.0);
        let strength = self.palette.headlights * fade_in * fade_out;
        if strength > 0.0 {
            Some(HeadlightBeam {
                middle: self.column(self.view.car.pose.position.x as f32),
                half_width: (2.6 + 0.13 * distance) * self.sample.scale,
                strength,
                hardness: 1.8,
            })
        } else {
            None
        }
    }
}

/// A square wave from 0 to 1, filtered over the length of road that a row covers, so that far bands do not flicker.
fn band_at(metres: f64, row_metres: f32) -> f32 {
    let triangle_wave = (fraction(metres / BAND_PERIOD_METRES) - 0.5).abs() - 0.25;
    let square_wave =
        (triangle_wave * BAND_PERIOD_METRES as f32 / row_metres.max(1e-3)).clamp(-0.5, 0.5);
    let contrast = (2.0 - row_metres / 5.0).clamp(0.0, 1.0);
    0.5 + square_wave * contrast
}

/// As `rem_euclid(1.0)`, with no call to the C library.
pub fn fraction(value: f64) -> f32 {
    let part = (value - value as i64 as f64) as f32;
    part + f32::from(part < 0.0)
}
