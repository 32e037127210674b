//! What is built for the road: viaducts, bridges and ramps.

use bevy::math::{DVec2, Vec2, Vec3};

use super::{
    bins::Bins,
    builder::RallyBuilder,
    land::{Deck, Layer, Shape, Wall},
    road::Station,
};
use crate::{
    content::{Result, Side, model::Finish, planar::Ground},
    world::{asset_cache::TextureRef, mesh::Polygon, route::SPACING},
};

/// The least height at which one road crosses another.
const HEADROOM_METRES: f64 = 3.6;
const GIRDER_METRES: f64 = 0.9;
const PARAPET: DVec2 = DVec2::new(0.6, 0.7);

fn raised(at: DVec2, height: f64) -> Vec3 {
    Vec3::new(at.x as f32, height as f32, at.y as f32)
}

/// A road's texture on a quad that runs from its near left corner to the right, and then ahead.
fn deck_polygon(corners: [Vec3; 4], skin: TextureRef, metres: [f64; 2]) -> Polygon {
    let [near, far] = metres.map(|metres| -metres as f32 / skin.metres[1]);
    Polygon::mapped(
        corners,
        skin,
        [
            Vec2::new(0.01, near),
            Vec2::new(0.99, near),
            Vec2::new(0.99, far),
        ],
    )
}

impl RallyBuilder<'_> {
    /// Builds wherever the road leaves the ground. It is solid, but for a span wherever another road passes under.
    pub fn raise_viaducts(&mut self) -> Result<()> {
        let road = self.road;
        let raised: Vec<usize> = (0..road.stations())
            .filter(|&index| {
                road.station(index)
                    .height
                    .max(road.station(index + 1).height)
                    > 0.02
            })
            .collect();
        if raised.is_empty() {
            return Ok(());
        }
        let strokes = Bins::new(road.strokes().collect(), |stroke| stroke.shape.bounds(3.0));
        let crosses = |index: usize| {
            let station = road.station(index);
            let is_other = |along: f32| {
                let apart = (f64::from(along) / SPACING - index as f64).abs();
                apart.min(road.stations() as f64 - apart) > 20.0
            };
            [station.edge(-1.0, 0.0), station.at, station.edge(1.0, 0.0)]
                .into_iter()
                .any(|at| {
                    strokes
                        .near(at, 0.0)
                        .any(|stroke| is_other(stroke.along) && stroke.shape.distance(at) < 3.0)
                })
        };
        let stone = self
            .assets
            .texture(&self.landscape.viaduct, Some(self.landscape_source))?;
        for group in raised.chunk_by(|a, b| b - a == 1 && b % 4 != 0) {
            let mut polygons = Vec::new();
            for &index in group {
                let (from, is_span) = (road.station(index), crosses(index));
                if is_span && from.height < HEADROOM_METRES {
                    let DVec2 { x, y } = from.at;
                    return Err(self.source.error_at_word(
                        "points",
                        format!("the road runs into itself at ({x:.0}, {y:.0}); a bridge needs a `height` of 4 or more there"),
                    ));
                }
                let abutments = [index + road.stations() - 1, index + 1]
                    .map(|other| !is_span && crosses(other % road.stations()));
                self.raise(index, is_span, abutments, stone, &mut polygons)?;
            }
            self.add_structure(polygons)?;
        }
        Ok(())
    }

    fn raise(
        &mut self,
        index: usize,
        is_span: bool,
        abutments: [bool; 2],
        stone: TextureRef,
        polygons: &mut Vec<Polygon>,
    ) -> Result<()> {
        let (ends, ground) = (
            [index, index + 1].map(|index| self.road.station(index)),
            self.road.surface(index),
        );
        let ([from, to], skin) = (ends, self.texture_of(Layer::Road(ground))?);
        let shape = Shape::line(from.at, to.at, 0.0);
        let (height, slope) = (
            (from.height + to.height) / 2.0,
            (to.height - from.height) / from.at.distance(to.at).max(0.1),
        );
        let half = DVec2::new(shape.half.x + 1.0, from.half_width + PARAPET.x);
        self.add_deck(Deck {
            shape: Shape { half, ..shape },
            height,
            slope,
            ground,
            is_bevelled: false,
        })?;
        let corner = |end: &Station, side: f64, gap: f64, rise: f64| {
            raised(end.edge(side, gap), (end.height + rise).max(0.0))
        };
        let deck = [(&from, -1.0), (&from, 1.0), (&to, 1.0), (&to, -1.0)]
            .map(|(end, side)| corner(end, side, 0.0, 0.0));
        let metres = [index, index + 1].map(|index| index as f64 * SPACING);
        // Two triangles, since a climbing bend is not flat.
        let whole = deck_polygon(deck, skin, metres);
        polygons.push(Polygon {
            corners: [deck[0], deck[1], deck[2], deck[2]],
            ..whole
        });
        polygons.push(Polygon {
            corners: [deck[2], deck[3], deck[0], deck[0]],
            uv: [whole.uv[2], whole.uv[2].with_x(0.01), whole.uv[0]],
            ..whole
        });
        let (foot, paint) = (
            if is_span { -GIRDER_METRES } else { -100.0 },
            self.landscape.parapet[index % 2],
        );
        for side in [-1.0, 1.0] {
            let strip = |a: [f64; 2], b: [f64; 2]| {
                let quad = [(&from, a), (&from, b), (&to, b), (&to, a)]
                    .map(|(end, [gap, rise])| corner(end, side, gap, rise));
                if side > 0.0 {
                    quad
                } else {
                    [quad[3], quad[2], quad[1], quad[0]]
                }
            };
            let profile = [
                [0.0, 0.0],
                [0.0, PARAPET.y],
                [PARAPET.x, PARAPET.y],
                [PARAPET.x, 0.0],
            ];
            polygons.extend(
                profile
                    .array_windows()
                    .map(|&[a, b]| Polygon::painted(strip(a, b), paint, Finish::Matte)),
            );
            polygons.push(Polygon::projected(
                strip([PARAPET.x, 0.0], [PARAPET.x, foot]),
                stone,
            ));
            let [near, far] = ends.map(|end| end.edge(side, PARAPET.x / 2.0));
            let heights = [if is_span { height - 1.5 } else { -1.0 }, height + 3.0];
            self.add_wall(Wall {
                shape: Shape::line(near, far, PARAPET.x / 2.0),
                heights,
            })?;
        }
        for (end, side) in ends
            .iter()
            .zip([-1.0, 1.0])
            .zip(abutments)
            .filter_map(|(end, is_open)| is_open.then_some(end))
        {
            let face = [(side, -100.0), (-side, -100.0), (-side, 0.0), (side, 0.0)];
            polygons.push(Polygon::projected(
                face.map(|(side, rise)| corner(end, side, PARAPET.x, rise)),
                stone,
            ));
            let shape = Shape::line(end.edge(-1.0, 0.0), end.edge(1.0, 0.0), 0.3);
            self.add_wall(Wall {
                shape,
                heights: [-1.0, end.height - 1.5],
            })?;
        }
        Ok(())
    }

    /// `metres` is where its lip is.
    pub fn build_ramp(
        &mut self,
        metres: f64,
        length: f64,
        height: f64,
        side: Option<Side>,
    ) -> Result<()> {
        let station = self.road.station_at(metres - length / 2.0);
        let half = DVec2::new(
            length / 2.0,
            station.half_width * if side.is_some() { 0.55 } else { 1.0 },
        );
        let centre = station.at
            + station.ahead.perp()
                * side.map_or(0.0, |side| side.sign() * (station.half_width - half.y));
        let bevel = height / 1.5;
        let shape = Shape {
            centre: centre + station.ahead * (bevel / 2.0),
            ahead: station.ahead,
            half: half + DVec2::new(bevel / 2.0, 0.0),
            radius: 0.0,
        };
        let slope = height / length;
        self.add_deck(Deck {
            shape,
            height: (height + slope * bevel) / 2.0,
            slope,
            ground: Ground::Tarmac,
            is_bevelled: true,
        })?;
        let corner = |ahead: f64, right: f64, up: f64| {
            raised(
                centre + station.ahead * ahead + station.ahead.perp() * right,
                up,
            )
        };
        let [foot, lip, back] = [
            [-half.x, half.y, 0.0],
            [half.x, half.y - bevel, height],
            [half.x + bevel, half.y, 0.0],
        ]
        .map(|[ahead, right, up]| [corner(ahead, -right, up), corner(ahead, right, up)]);
        let skin = self.assets.stock("rally_ramp")?;
        let sides = [
            [lip[0], lip[1], back[1], back[0]],
            [foot[0], lip[0], back[0], back[0]],
            [lip[1], foot[1], back[1], back[1]],
        ];
        let mut polygons = sides
            .map(|corners| Polygon::painted(corners, self.landscape.parapet[0], Finish::Matte))
            .to_vec();
        let uv = [
            Vec2::new(0.0, 0.99),
            Vec2::new(half.y as f32 / 2.0, 0.99),
            Vec2::new((half.y - bevel / 2.0) as f32 / 2.0, 0.01),
        ];
        polygons.push(Polygon::mapped(
            [foot[0], foot[1], lip[1], lip[0]],
            skin,
            uv,
        ));
        self.add_structure(polygons)?;
        Ok(())
    }
}
