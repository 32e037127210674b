//! The rows of a frame: sky, or ground in bands with a row of the road's picture on it.

use fearless_simd::prelude::*;

use super::{
    palette::Palette,
    ribbon::{Ribbon, Spot},
};
use crate::{
    content::{
        Colour, Side,
        highway::map::{Form, Verge},
    },
    render::brush::{blocks, brightened, columns, fill},
    render::lanes::{
        Block, Grade, LANES, Split, counting, load_some, look_up, overwrite, prefetch, spread,
        truncate, update,
    },
    scene::highway::View,
    world::{
        highway::leg::WALL_METRES,
        texture::{MAX_SIDE, Texture},
    },
};

/// One dark band and one light one.
pub const BAND_METRES: f64 = 24.0;
const SHORE_METRES: f32 = 9.0;
const KERB_SHARE: f32 = 0.06;
const BEAM_METRES: f32 = 75.0;

/// Room for a row of the road's picture, lit and fogged.
pub type Line = [Block; MAX_SIDE / LANES + 1];

#[derive(Clone, Copy, Default)]
pub struct Row {
    /// Colours from the left, each with the column at which it ends.
    stretches: [(Colour, f32); 7],
    road: Option<Road>,
    /// The middle of the headlights' beam, half its width, and its strength.
    beam: Option<[f32; 3]>,
    /// The stretch of the ribbon that it shows, and how far ahead that is.
    pub source: Option<(u8, f32)>,
}

#[derive(Clone, Copy)]
struct Road {
    /// The left edge of each half, the column at which the right half takes over, and the width of one.
    lefts: [f32; 2],
    middle: f32,
    width: f32,
    surface: Surface,
}

#[derive(Clone, Copy)]
enum Surface {
    /// The first texel and the number of them in the row of the texture, in the copy that suits this scale.
    Picture {
        texture: u16,
        first: u32,
        count: u32,
        grade: Grade,
    },
    /// The tarmac, the kerbs, and the lane marks with the number of lanes.
    Plain(Colour, Colour, Option<(Colour, u32)>),
}

pub fn plan(rows: &mut Vec<Row>, view: &View, ribbon: &Ribbon, palette: &Palette, textures: bool) {
    rows.clear();
    let sky = |y: usize| Row {
        stretches: [(
            palette.sky((ribbon.horizon - y as f32) / ribbon.focal),
            f32::MAX,
        ); 7],
        ..Row::default()
    };
    rows.extend((0..ribbon.size.y as usize).map(sky));
    // Each stretch of road takes the rows above all that is nearer, so a crest hides what is behind it.
    let mut free = rows.len();
    for (segment, [near, far]) in (0..).zip(ribbon.spots.array_windows()) {
        while free > 0 && free as f32 - 0.5 >= far.at.y && near.at.y > far.at.y {
            free -= 1;
            let spot = Ribbon::between(
                near,
                far,
                ((near.at.y - free as f32 - 0.5) / (near.at.y - far.at.y)).max(0.0),
            );
            let depth_of_row = (far.distance - near.distance) / (near.at.y - far.at.y);
            rows[free] = Row {
                source: Some((segment, spot.distance)),
                ..ground_row(view, palette, &spot, depth_of_row, textures)
            };
        }
    }
}

/// As `rem_euclid(1.0)`, with no call to the C library.
fn fraction(turns: f64) -> f32 {
    let part = (turns - turns as i64 as f64) as f32;
    part + f32::from(part < 0.0)
}

/// How far a place is into the light band, from 0 to 1, over a row that covers `blur` metres.
pub fn banding(metres: f64, blur: f32) -> f32 {
    let wave = (fraction(metres / BAND_METRES) - 0.5).abs() - 0.25;
    let edge = (wave * BAND_METRES as f32 / blur.max(1e-3)).clamp(-0.5, 0.5);
    0.5 + edge * (2.0 - blur / 5.0).clamp(0.0, 1.0)
}

fn ground_row(view: &View, palette: &Palette, spot: &Spot, blur: f32, textures: bool) -> Row {
    let metres = f64::from(spot.distance) - view.car.pose.position.z;
    let (leg, along) = view.journey.leg_at(metres);
    let (slice, band, fog) = (
        leg.at(along),
        banding(metres, blur),
        palette.fog_at(spot.distance),
    );
    let is_tunnel = slice.form == Form::Tunnel;
    let haze = if is_tunnel {
        palette.tunnel[1]
    } else {
        palette.fog()
    };
    let banded = |[dark, light]: [Colour; 2]| dark.lerp(light, band).mix(haze, fog);
    let x = |offset: f32| spot.place(offset, 0.0).x;
    // For each side: what is furthest out, then where and what the two strips nearer the road are.
    let [left, right] = Side::BOTH.map(|side| {
        let beyond = |metres: f32| x(slice.edge(side) + side.sign() as f32 * metres);
        let (far, shore, verge) = match (slice.form, slice.verges[side as usize]) {
            (Form::Tunnel, _) => (palette.ground, palette.ground, palette.tunnel),
            (Form::Bridge, _) => (palette.water, palette.water, [palette.rail[0]; 2]),
            (_, Verge::Water) => (palette.water, palette.shore, palette.ground),
            _ => (palette.ground, palette.ground, palette.ground),
        };
        (
            banded(far),
            beyond(SHORE_METRES),
            banded(shore),
            beyond(WALL_METRES),
            banded(verge),
        )
    });
    let lefts = slice.centres.map(|centre| x(centre - slice.half_width));
    let width = 2.0 * slice.half_width * spot.scale;
    let kit = &view.highway.stages[leg.stages[0]];
    let texture = &view.highway.studio.textures[usize::from(kit.setting.road)];
    let light = if is_tunnel {
        palette.road_light.lerp(palette.tunnel[0], 0.45)
    } else {
        palette.road_light
    };
    let surface = if textures {
        let (first, count) = picture_row(texture, metres, blur, width);
        Surface::Picture {
            texture: kit.setting.road,
            first,
            count,
            grade: Grade::new(light, haze, fog),
        }
    } else {
        let lit = |colour: Colour| colour.lit(light.rgb()).mix(haze, fog);
        Surface::Plain(
            lit(texture.plain),
            banded(palette.rail),
            (band > 0.5).then_some((lit(Colour::WHITE), kit.lanes)),
        )
    };
    let reach = spot.distance / BEAM_METRES;
    let strength =
        palette.headlights * ((spot.distance - 1.0) / 3.0).min(1.0) * (1.0 - reach).max(0.0);
    let beam_width = (2.6 + 0.13 * spot.distance) * spot.scale;
    Row {
        stretches: [
            (left.0, left.1),
            (left.2, left.3),
            (left.4, lefts[0] + 1.0),
            (left.4, lefts[1] + 1.0),
            (right.4, right.3),
            (right.2, right.1),
            (right.0, f32::MAX),
        ],
        road: Some(Road {
            lefts,
            middle: (lefts[0] + lefts[1] + width) / 2.0,
            width,
            surface,
        }),
        beam: (strength > 0.0).then(|| [x(view.car.pose.position.x as f32), beam_width, strength]),
        source: None,
    }
}

/// The picture's row moves on with the distance, and wraps round.
fn picture_row(texture: &Texture, metres: f64, blur: f32, pixels: f32) -> (u32, u32) {
    let ([width, height], length) = (texture.size(), texture.metres[1]);
    let level =
        |texels_a_pixel: f32, bits: u32| ((texels_a_pixel * 1.5) as u32).max(1).ilog2().min(bits);
    let row = (fraction(-metres / f64::from(length)) * height).min(height - 1.0) as u32;
    let row =
        (row | 1 << texture.height_bits) >> level(blur / length * height, texture.height_bits);
    let count = 1 << (texture.width_bits - level(width / pixels, texture.width_bits));
    ((row << (texture.width_bits + 1)) + count, count)
}

impl Row {
    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        textures: &[Texture],
        line: &mut Line,
        pixels: &mut [u32],
    ) {
        // The road covers whatever ground is under it, so that is left out.
        let covered = self.road.map_or([0.0; 2], |road| {
            [
                road.lefts[0] + road.width - 1.0,
                road.lefts[1] + road.width - 1.0,
            ]
        });
        let mut start = 0.0;
        for (index, &(colour, end)) in self.stretches.iter().enumerate() {
            let from = if index == 3 || index == 4 {
                covered[index - 3].max(start)
            } else {
                start
            };
            fill(simd, pixels, [from, end], colour);
            start = end.max(start);
        }
        if let Some(road) = &self.road {
            let halves = [
                [road.lefts[0], road.middle.min(road.lefts[0] + road.width)],
                [road.middle.max(road.lefts[1]), road.lefts[1] + road.width],
            ];
            // They are one but at a fork.
            let halves = if road.lefts[0] == road.lefts[1] {
                &[[halves[0][0], halves[1][1]]]
            } else {
                &halves[..]
            };
            for (left, &span) in road.lefts.into_iter().zip(halves) {
                road.paint_half(simd, left, span, textures, line, pixels);
            }
        }
        if let Some([middle, half_width, strength]) = self.beam {
            for x in blocks([middle - half_width, middle + half_width], pixels) {
                let across = (counting(simd) + (x as i32 as f32 - middle)) * (1.0 / half_width);
                let shares = truncate(
                    ((across * across - 1.0) * -1.8).max(0.0).min(1.0) * (strength * 256.0),
                );
                update(
                    simd,
                    pixels,
                    x,
                    #[inline(always)]
                    |dark| Split::new(dark).mix(brightened(dark), shares),
                );
            }
        }
    }
}

impl Road {
    #[inline(always)]
    fn paint_half<S: Simd>(
        &self,
        simd: S,
        left: f32,
        [from, to]: [f32; 2],
        textures: &[Texture],
        line: &mut Line,
        pixels: &mut [u32],
    ) {
        match self.surface {
            Surface::Picture {
                texture,
                first,
                count,
                grade,
            } => {
                let texels = &textures[usize::from(texture)].texels[first as usize..];
                for (x, Block(lit)) in (0..count as usize).step_by(LANES).zip(&mut *line) {
                    Split::new(load_some(simd, &texels[x..]))
                        .graded(simd, &grade)
                        .store_array(lit);
                }
                let line = bytemuck::cast_slice(line);
                let (span, step, width) = (
                    columns([from, to], pixels),
                    count as f32 / self.width,
                    pixels.len(),
                );
                let mut across = counting(simd) + (span.start as i32 as f32 + 0.5 - left);
                overwrite(
                    simd,
                    &mut pixels[span],
                    #[inline(always)]
                    |block| {
                        prefetch(block, width);
                        let indices = truncate((across * step).max(0.0).min(count as f32 - 1.0));
                        across += LANES as f32;
                        if step < 0.99 {
                            spread(simd, line, indices)
                        } else {
                            look_up(simd, line, indices)
                        }
                    },
                );
            }
            Surface::Plain(tarmac, kerb, marks) => {
                let part = |start: f32, end: f32| {
                    [
                        (left + start * self.width).max(from),
                        (left + end * self.width).min(to),
                    ]
                };
                fill(simd, pixels, [from, to], kerb);
                fill(simd, pixels, part(KERB_SHARE, 1.0 - KERB_SHARE), tarmac);
                if let Some((colour, lanes)) = marks {
                    for line in 1..lanes {
                        let at = 0.04 + 0.92 * line as f32 / lanes as f32;
                        fill(simd, pixels, part(at - 0.008, at + 0.008), colour);
                    }
                }
            }
        }
    }
}
