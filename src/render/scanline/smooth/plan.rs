//! Plans each row of the full picture: its strips, what they are filled with, and which of them reflect.

use arrayvec::ArrayVec;
use bevy::math::{Vec3, ops};

use super::{
    Boundary, Fill, MirrorSpan, Mirrors, SmoothRow, Strip,
    grain::{Grain, Octave, wrapped},
    road_filter::{SmoothRoad, SmoothSurface},
};
use crate::{
    content::{
        Colour, Side,
        highway::map::{Form, Verge},
    },
    render::{
        lanes::ColourTransform,
        scanline::{
            ground::{GroundRow, SHORE_METRES, for_each_ground_row, fraction, sky_at},
            lighting::{shadow_opacity, tunnel_lamplight},
            palette::Palette,
            road::RoadProjection,
            row::{HeadlightBeam, TexelRow},
        },
    },
    scene::highway::View,
    world::{highway::leg::WALL_METRES, texture::Texture},
};

/// Indices into a row's grains.
const GROUND: usize = 0;
const WATER: usize = 1;
/// The width and length of a cell of each, in metres.
const GROUND_CELL: [f32; 2] = [1.7, 4.0];
const WATER_CELL: [f32; 2] = [2.2, 1.6];
/// The share by which the ground's patches are darker and lighter than its bands.
const GROUND_CONTRAST: f32 = 0.028;
/// How far the water runs up and down the shore, in metres, and how fast, in radians a second.
const SURF_METRES: f32 = 0.9;
const SURF_RATE: f32 = 1.1;
/// Near a crest the road is seen edge on, and a boundary's slant has no limit but this.
const MAX_SLANT: f32 = 48.0;
/// The road's mip level has at most this many texels to a pixel, and at least half as many.
const MAX_TEXELS_PER_PIXEL: f32 = 3.0;
/// With no textures, the road is this many texels across, at most.
const PLAIN_TEXEL_BITS: u32 = 9;

const FRAME_EDGE: Boundary = Boundary {
    column: -1e6,
    slant: 0.0,
};

pub fn plan_rows(
    rows: &mut Vec<SmoothRow>,
    view: &View,
    road: &RoadProjection,
    palette: &Palette,
    has_textures: bool,
) {
    rows.resize_with(road.frame_size.y as usize, SmoothRow::default);
    let surf = SURF_METRES * ops::sin(view.seconds * palette.water_flow * SURF_RATE);
    let sky_rows = for_each_ground_row(view, road, palette, |y, ground| {
        let planner = Planner {
            ground,
            road,
            has_textures,
            surf,
            sky: palette.sky((y as f32 - road.horizon) / road.focal),
        };
        rows[y] = planner.plan();
    });
    for (y, row) in rows[..sky_rows].iter_mut().enumerate() {
        *row = SmoothRow::default();
        row.strips.push(Strip {
            start: FRAME_EDGE,
            fill: Fill::Flat(sky_at(y, road, palette)),
        });
    }

    let crests = road.samples.iter().map(|sample| sample.clip_row);
    for crest in crests.chain([road.top_of_ground()]) {
        mark_crest(rows, crest);
    }
}

/// A row shows what covers its middle. The one that a crest crosses takes the rest from its neighbour.
fn mark_crest(rows: &mut [SmoothRow], crest: f32) {
    if (1.0..rows.len() as f32 - 1.0).contains(&crest) {
        let y = crest as usize;
        let above = ((crest - y as f32) * 256.0) as u32;
        rows[y].crest = Some(if above <= 128 {
            (y - 1, above)
        } else {
            (y + 1, 256 - above)
        });
    }
}

struct Planner<'a> {
    ground: &'a GroundRow<'a>,
    road: &'a RoadProjection,
    has_textures: bool,
    /// How far the water has drawn back, in metres.
    surf: f32,
    /// What a mirror here would show of the sky.
    sky: Colour,
}

/// What lies on one side of the road, from the road outwards.
struct Roadside {
    verge: Fill,
    verge_edge: Boundary,
    shore: Fill,
    shore_edge: Boundary,
    beyond: Fill,
    /// Where the water starts, if there is any.
    water_edge: Option<f32>,
}

impl Planner<'_> {
    fn plan(&self) -> SmoothRow {
        let ground = self.ground;
        let slice = &ground.slice;
        let has_water = slice.form == Form::Bridge || slice.verges.contains(&Verge::Water);
        let water = has_water.then(|| self.water_grain());
        let grains = [self.ground_grain(), water.unwrap_or_default()];
        let fills = [GROUND, WATER].map(|index| match grains[index].flat_colour() {
            Some(colour) => Fill::Flat(colour),
            None => Fill::Grain(index),
        });
        let sides = Side::BOTH.map(|side| self.roadside(side, fills));
        let road = self.smooth_road();
        SmoothRow {
            strips: self.strips(&sides, &road),
            mirrors: self.mirrors(&sides, &road),
            road: Some(road),
            grains,
            headlights: ground.headlights().map(|beam| self.softened(beam)),
            crest: None,
            shadow_opacity: (256.0 * self.shadow_opacity()) as u32,
            source: Some(ground.source()),
        }
    }

    /// A wet road scatters less of the beam back.
    fn softened(&self, beam: HeadlightBeam) -> HeadlightBeam {
        HeadlightBeam {
            half_width: 1.25 * beam.half_width,
            strength: beam.strength * (1.0 - 1.5 * self.road_reflection()).max(0.3),
            hardness: 1.0,
            ..beam
        }
    }

    fn is_tunnel(&self) -> bool {
        self.ground.slice.form == Form::Tunnel
    }

    fn shadow_opacity(&self) -> f32 {
        if self.is_tunnel() {
            return 0.0;
        }
        let depth = self.road.focal / self.ground.sample.scale;
        shadow_opacity(depth, self.ground.palette)
    }

    /// The line that runs along the road at an offset.
    fn boundary(&self, offset: f32) -> Boundary {
        let segment = &self.ground.segment;
        let slant = segment.shift_per_row + offset * segment.scale_per_row;
        Boundary {
            column: self.ground.column(offset),
            slant: slant.clamp(-MAX_SLANT, MAX_SLANT),
        }
    }

    fn roadside(&self, side: Side, [land, water]: [Fill; 2]) -> Roadside {
        let ground = self.ground;
        let palette = ground.palette;
        let flat = |pair: [Colour; 2]| Fill::Flat(ground.banded(pair));
        let out_by =
            |metres: f32| self.boundary(ground.slice.edge(side) + side.sign() as f32 * metres);
        let dry = Roadside {
            verge: land,
            verge_edge: out_by(WALL_METRES),
            shore: land,
            shore_edge: out_by(SHORE_METRES + self.surf),
            beyond: land,
            water_edge: None,
        };
        match (ground.slice.form, ground.slice.verges[side as usize]) {
            (Form::Tunnel, _) => Roadside {
                verge: flat(palette.tunnel.map(|colour| colour.lit(Vec3::splat(0.6)))),
                ..dry
            },
            (Form::Bridge, _) => Roadside {
                verge: flat([palette.rail[0]; 2]),
                shore: water,
                beyond: water,
                water_edge: Some(dry.verge_edge.column),
                ..dry
            },
            (_, Verge::Water) => Roadside {
                shore: flat(palette.shore),
                beyond: water,
                water_edge: Some(dry.shore_edge.column),
                ..dry
            },
            _ => dry,
        }
    }

    fn strips(&self, [left, right]: &[Roadside; 2], road: &SmoothRoad) -> ArrayVec<Strip, 9> {
        let slice = &self.ground.slice;
        let mut strips = ArrayVec::<Strip, 9>::new();
        let mut add = |start: Boundary, fill: Fill| {
            if strips.last().is_none_or(|last| last.fill != fill) {
                strips.push(Strip { start, fill });
            }
        };
        add(FRAME_EDGE, left.beyond);
        add(left.shore_edge, left.shore);
        add(left.verge_edge, left.verge);
        add(road.lefts[0], Fill::Road(0));
        let [left_centre, right_centre] = slice.centres;
        if right_centre - left_centre > 2.0 * slice.half_width {
            add(self.boundary(left_centre + slice.half_width), left.verge);
            add(road.lefts[1], Fill::Road(1));
        } else if right_centre != left_centre {
            let seam = self.boundary((left_centre + right_centre) / 2.0);
            add(seam, Fill::Road(1));
        }
        add(self.boundary(slice.edge(Side::Right)), right.verge);
        add(right.verge_edge, right.shore);
        add(right.shore_edge, right.beyond);
        strips
    }

    /// Fresnel's law, roughly: a mirror is weakest underfoot, and whole where it is seen edge on.
    fn grazing(&self) -> f32 {
        let depth = self.road.focal / self.ground.sample.scale;
        0.55 + 0.45 * depth / (depth + 12.0)
    }

    fn water_reflection(&self) -> f32 {
        self.ground.palette.water_reflection * self.grazing()
    }

    fn road_reflection(&self) -> f32 {
        if self.is_tunnel() {
            0.0
        } else {
            self.ground.texture().reflection * self.grazing()
        }
    }

    fn mirrors(&self, [left, right]: &[Roadside; 2], road: &SmoothRoad) -> Mirrors {
        let water = |columns: Option<[f32; 2]>| {
            columns.map_or(MirrorSpan::default(), |columns| MirrorSpan {
                columns,
                strength: self.water_reflection(),
            })
        };
        let roads = MirrorSpan {
            columns: [road.lefts[0].column, road.lefts[1].column + road.width],
            strength: self.road_reflection(),
        };
        let spans = [
            water(left.water_edge.map(|edge| [f32::MIN, edge])),
            roads,
            water(right.water_edge.map(|edge| [edge, f32::MAX])),
        ];
        let reflects = spans.iter().any(|span| span.strength > 0.0);
        Mirrors {
            spans,
            ripple: if reflects { self.ripple() } else { 0.0 },
        }
    }

    /// Waves that grow towards the camera, but more slowly than perspective would have it, so that far ones still show.
    fn ripple(&self) -> f32 {
        let nearness = (self.ground.sample.scale / self.road.focal).sqrt();
        let turns = f64::from(nearness * 70.0 - self.ground.view.seconds * 1.3);
        let wave = |turns: f64| 4.0 * (fraction(turns) - 0.5).abs() - 1.0;
        let waves = wave(turns) + wave(turns * 0.37);
        waves * self.road.focal * nearness * 0.009
    }

    /// A grain with no pattern yet. `drift` moves it across the road, in cells.
    fn plain_grain(&self, colours: [Colour; 2], cell_width: f32, drift: f64) -> Grain {
        let ground = self.ground;
        let cells_per_pixel = 1.0 / (ground.sample.scale * cell_width);
        Grain {
            colours: colours.map(|colour| colour.mix(ground.fog, ground.fog_share)),
            octaves: Default::default(),
            first_cell: wrapped(drift - f64::from(ground.sample.centre.x * cells_per_pixel)),
            cells_per_pixel,
        }
    }

    /// `drift` moves it along the road, in cells.
    fn octave(&self, is_coarse: bool, cell_length: f32, drift: f64, amplitude: f32) -> Octave {
        let cells = self.ground.metres / f64::from(cell_length) + drift;
        let amplitude = if self.has_textures { amplitude } else { 0.0 };
        let row_cells = self.ground.segment.row_metres / cell_length;
        Octave::new(is_coarse, cells, row_cells, amplitude)
    }

    fn ground_grain(&self) -> Grain {
        let [width, length] = GROUND_CELL;
        let [dark, light] = self.ground.palette.ground;
        let colour = dark.lerp(light, self.ground.band);
        let colours = [-GROUND_CONTRAST, GROUND_CONTRAST]
            .map(|contrast| colour.lit(Vec3::splat(1.0 + contrast)));
        Grain {
            octaves: [
                self.octave(false, length, 0.0, 16.0),
                self.octave(true, length, 0.0, 12.0),
                Octave::default(),
            ],
            ..self.plain_grain(colours, width, 0.0)
        }
    }

    /// Two trains of waves pass through each other, over a slow swell.
    fn water_grain(&self) -> Grain {
        let [width, length] = WATER_CELL;
        let palette = self.ground.palette;
        let [dark, light] = palette.water;
        let reflection = self.water_reflection();
        let colours = [
            dark.lit(Vec3::splat(0.92)),
            light.lerp(self.sky, 0.6 * reflection),
        ];
        let drift = f64::from(self.ground.view.seconds * palette.water_flow);
        Grain {
            octaves: [
                self.octave(false, length, 0.9 * drift, 2.6),
                self.octave(false, 1.7 * length, 20.0 - 0.6 * drift, 2.6),
                self.octave(true, 2.0 * length, 0.8 * drift, 1.6),
            ],
            ..self.plain_grain(colours, width, 0.5 * drift)
        }
    }

    fn smooth_road(&self) -> SmoothRoad {
        let ground = self.ground;
        let metres = 2.0 * ground.slice.half_width;
        let width = metres * ground.sample.scale;
        let edges = |side: usize| {
            [-0.5, 0.5].map(|share| self.boundary(ground.slice.centres[side] + share * metres))
        };
        let [left, right] = edges(0);
        let most_bits = ((width * MAX_TEXELS_PER_PIXEL) as u32).max(1).ilog2();
        let texture = ground.texture();
        let (bits, surface) = if self.has_textures {
            let bits = most_bits.min(texture.width_bits);
            (bits, self.textured(texture, 1 << bits))
        } else {
            let bits = most_bits.min(PLAIN_TEXEL_BITS);
            (bits, SmoothSurface::Plain(ground.plain_road()))
        };
        SmoothRoad {
            lefts: [left, edges(1)[0]],
            width,
            widening: right.slant - left.slant,
            texels: 1 << bits,
            surface,
        }
    }

    /// At a mip level whose texels are longer than the row, a box filter needs only two rows of them.
    fn textured(&self, texture: &Texture, count: u32) -> SmoothSurface {
        let ground = self.ground;
        let repeats_per_row = ground.segment.row_metres / texture.metres[1];
        let bits = ((1.0 / repeats_per_row) as u32).max(1).ilog2();
        let height = 1 << bits.min(texture.height_bits);
        let footprint = (repeats_per_row * height as f32).clamp(1e-4, 1.0);

        // The top of the texture points ahead.
        let flowed = f64::from(texture.flow[1] * ground.view.seconds);
        let v = fraction(-ground.metres / f64::from(texture.metres[1]) - flowed);
        let place = (v + 1.0) * height as f32 - 0.5;
        let first = place as u32;
        let share = (place - first as f32 - 0.5) / footprint + 0.5;
        SmoothSurface::Textured {
            texture: ground.setting().road,
            rows: [first, first + 1].map(|row| TexelRow::of(texture, height + row % height, count)),
            weight: (share.clamp(0.0, 1.0) * 256.0) as u32,
            light_and_fog: self.road_light_and_fog(),
        }
    }

    /// A wet road takes some of the sky's colour, and one in a tunnel has a pool of light under each lamp.
    fn road_light_and_fog(&self) -> ColourTransform {
        let ground = self.ground;
        let mut light = ground.road_light();
        if self.is_tunnel() {
            light = light.lit(Vec3::splat(tunnel_lamplight(
                ground.metres,
                ground.segment.row_metres,
            )));
        }
        let fog = ground.fog_share as f32 / 256.0;
        let sky = 0.35 * self.road_reflection() * (1.0 - fog);
        let veil = ground.fog.lerp(self.sky, sky / (sky + fog).max(1e-6));
        ColourTransform::new(light, veil, ((sky + fog) * 256.0) as u32)
    }
}
