//! What is built for the road: viaducts, bridges and ramps.

use bevy::math::{DVec2, Vec2, Vec3};

use super::{
    bins::Bins,
    builder::RallyBuilder,
    land::{BEVEL_SLOPE, Deck, GroundLayer, Shape, Wall},
    road::Station,
};
use crate::{
    content::{Result, Side, model::Finish, planar::Ground},
    world::{asset_cache::TextureRef, mesh::Polygon, route::SPACING},
};

/// The least height at which one road crosses another.
const HEADROOM_METRES: f64 = 3.6;
const GIRDER_METRES: f64 = 0.9;
const PARAPET_WIDTH: f64 = 0.6;
const PARAPET_HEIGHT: f64 = 0.7;
/// A rise that reaches the ground from any deck.
const TO_GROUND: f64 = -100.0;
/// A car that is more than this below a deck passes under its walls.
const UNDERPASS_METRES: f64 = 1.5;
/// How near to a viaduct a road on the ground must come to pass under it.
const CROSSING_METRES: f64 = 3.0;
/// Road that is within this many stations of a viaduct is its own approach.
const APPROACH_STATIONS: f64 = 20.0;
/// How many segments of a viaduct make one model.
const MODEL_SEGMENTS: usize = 4;

fn raised(at: DVec2, height: f64) -> Vec3 {
    Vec3::new(at.x as f32, height as f32, at.y as f32)
}

/// A point `gap` outside one edge of the road, and `rise` above it. `side` is -1 or 1.
fn corner(station: &Station, side: f64, gap: f64, rise: f64) -> Vec3 {
    raised(station.edge(side, gap), (station.height + rise).max(0.0))
}

/// A viaduct from one station to the next.
struct Segment {
    index: usize,
    from: Station,
    to: Station,
    /// Another road passes under, so it is a girder and not solid to the ground.
    is_span: bool,
}

impl Segment {
    fn height(&self) -> f64 {
        (self.from.height + self.to.height) / 2.0
    }
}

impl RallyBuilder<'_> {
    /// Builds a viaduct wherever the road leaves the ground.
    pub fn raise_viaducts(&mut self) -> Result<()> {
        let road = self.road;
        let stations = road.stations();
        let is_raised = |index: usize| road.station(index).height > 0.02;
        let raised: Vec<usize> = (0..road.segments())
            .filter(|&index| is_raised(index) || is_raised(index + 1))
            .collect();
        if raised.is_empty() {
            return Ok(());
        }

        let grounded = Bins::new(road.strokes().collect(), |stroke| {
            stroke.shape.bounds(CROSSING_METRES)
        });
        let crosses_road = |index: usize| {
            let station = road.station(index);
            let is_other_road = |along: f32| {
                let apart = (f64::from(along) / SPACING - index as f64).abs();
                apart.min(stations as f64 - apart) > APPROACH_STATIONS
            };
            let is_over_road = |at: DVec2| {
                grounded.near(at, 0.0).any(|stroke| {
                    is_other_road(stroke.along) && stroke.shape.distance(at) < CROSSING_METRES
                })
            };
            [station.edge(-1.0, 0.0), station.at, station.edge(1.0, 0.0)]
                .into_iter()
                .any(is_over_road)
        };

        let stone = self
            .assets
            .texture(&self.landscape.viaduct, Some(self.landscape_source))?;
        for group in raised.chunk_by(|a, b| b - a == 1 && b % MODEL_SEGMENTS != 0) {
            let mut polygons = Vec::new();
            for &index in group {
                let segment = Segment {
                    index,
                    from: road.station(index),
                    to: road.station(index + 1),
                    is_span: crosses_road(index),
                };
                if segment.is_span && segment.from.height < HEADROOM_METRES {
                    let DVec2 { x, y } = segment.from.at;
                    let message = format!(
                        "the road runs into itself at ({x:.0}, {y:.0}); a bridge needs a `height` of 4 or more there"
                    );
                    return Err(self.source.error_at_word("points", message));
                }

                self.add_viaduct_deck(&segment, &mut polygons)?;
                for side in [-1.0, 1.0] {
                    self.add_viaduct_side(&segment, side, stone, &mut polygons)?;
                }
                if !segment.is_span && crosses_road((index + stations - 1) % stations) {
                    self.add_abutment(&segment.from, -1.0, stone, &mut polygons)?;
                }
                if !segment.is_span && crosses_road((index + 1) % stations) {
                    self.add_abutment(&segment.to, 1.0, stone, &mut polygons)?;
                }
            }
            self.add_structure(polygons)?;
        }
        Ok(())
    }

    fn add_viaduct_deck(&mut self, segment: &Segment, polygons: &mut Vec<Polygon>) -> Result<()> {
        let Segment {
            index, from, to, ..
        } = segment;
        let ground = self.road.surface(*index);
        let texture = self.texture_of(GroundLayer::Road(ground))?;
        // It overlaps its neighbours, so that no gap opens on the outside of a bend.
        let line = Shape::line(from.at, to.at, 0.0);
        let half = DVec2::new(line.half.x + 1.0, from.half_width + PARAPET_WIDTH);
        self.add_deck(Deck {
            shape: Shape { half, ..line },
            height: segment.height(),
            slope: (to.height - from.height) / from.at.distance(to.at).max(0.1),
            ground,
            is_bevelled: false,
        })?;

        // Two triangles, since a climbing bend is not flat.
        let [a, b] = [-1.0, 1.0].map(|side| corner(from, side, 0.0, 0.0));
        let [c, d] = [1.0, -1.0].map(|side| corner(to, side, 0.0, 0.0));
        let [near, far] = [*index, index + 1]
            .map(|station| -(station as f64 * SPACING) as f32 / texture.metres[1]);
        let [uv_a, uv_b] = [0.01, 0.99].map(|u| Vec2::new(u, near));
        let [uv_c, uv_d] = [0.99, 0.01].map(|u| Vec2::new(u, far));
        polygons.push(Polygon::mapped([a, b, c, c], texture, [uv_a, uv_b, uv_c]));
        polygons.push(Polygon::mapped([c, d, a, a], texture, [uv_c, uv_d, uv_a]));
        Ok(())
    }

    /// A parapet, and the wall or girder under it. `side` is -1 on the left and 1 on the right.
    fn add_viaduct_side(
        &mut self,
        segment: &Segment,
        side: f64,
        stone: TextureRef,
        polygons: &mut Vec<Polygon>,
    ) -> Result<()> {
        let Segment { from, to, .. } = segment;
        // Sweeps a line of the profile, whose points are a gap and a rise, along the segment.
        let sweep = |inner: [f64; 2], outer: [f64; 2]| {
            let [a, b] = [inner, outer].map(|[gap, rise]| corner(from, side, gap, rise));
            let [c, d] = [outer, inner].map(|[gap, rise]| corner(to, side, gap, rise));
            if side > 0.0 {
                [a, b, c, d]
            } else {
                [d, c, b, a]
            }
        };

        let paint = self.landscape.parapet[segment.index % 2];
        let parapet = [
            [0.0, 0.0],
            [0.0, PARAPET_HEIGHT],
            [PARAPET_WIDTH, PARAPET_HEIGHT],
            [PARAPET_WIDTH, 0.0],
        ];
        for &[inner, outer] in parapet.array_windows() {
            polygons.push(Polygon::painted(sweep(inner, outer), paint, Finish::Matte));
        }
        let foot = if segment.is_span {
            -GIRDER_METRES
        } else {
            TO_GROUND
        };
        let wall = sweep([PARAPET_WIDTH, 0.0], [PARAPET_WIDTH, foot]);
        polygons.push(Polygon::projected(wall, stone));

        let [near, far] = [from, to].map(|end| end.edge(side, PARAPET_WIDTH / 2.0));
        let lowest = if segment.is_span {
            segment.height() - UNDERPASS_METRES
        } else {
            -1.0
        };
        self.add_wall(Wall {
            shape: Shape::line(near, far, PARAPET_WIDTH / 2.0),
            heights: [lowest, segment.height() + 3.0],
        })
    }

    /// The end wall of the solid part, next to a span. `facing` is 1 if it faces ahead, and -1 if back.
    fn add_abutment(
        &mut self,
        end: &Station,
        facing: f64,
        stone: TextureRef,
        polygons: &mut Vec<Polygon>,
    ) -> Result<()> {
        let corners = [
            [facing, TO_GROUND],
            [-facing, TO_GROUND],
            [-facing, 0.0],
            [facing, 0.0],
        ]
        .map(|[side, rise]| corner(end, side, PARAPET_WIDTH, rise));
        polygons.push(Polygon::projected(corners, stone));
        self.add_wall(Wall {
            shape: Shape::line(end.edge(-1.0, 0.0), end.edge(1.0, 0.0), 0.3),
            heights: [-1.0, end.height - UNDERPASS_METRES],
        })
    }

    /// `metres` is where its lip is along the road. With a `side`, the ramp covers 55% of the road's width, on that side.
    pub fn build_ramp(
        &mut self,
        metres: f64,
        length: f64,
        height: f64,
        side: Option<Side>,
    ) -> Result<()> {
        let station = self.road.station_at(metres - length / 2.0);
        let ahead = station.ahead;
        let half_length = length / 2.0;
        let half_width = station.half_width * if side.is_some() { 0.55 } else { 1.0 };
        let aside = side.map_or(0.0, |side| side.sign() * (station.half_width - half_width));
        let centre = station.at + ahead.perp() * aside;

        // The deck takes in the bevel behind the lip.
        let bevel = height / BEVEL_SLOPE;
        let slope = height / length;
        self.add_deck(Deck {
            shape: Shape {
                centre: centre + ahead * (bevel / 2.0),
                ahead,
                half: DVec2::new(half_length + bevel / 2.0, half_width),
                radius: 0.0,
            },
            height: (height + slope * bevel) / 2.0,
            slope,
            ground: Ground::Tarmac,
            is_bevelled: true,
        })?;

        // The left and right ends of a level edge across the ramp.
        let edge = |along: f64, half_width: f64, up: f64| {
            [-half_width, half_width]
                .map(|right| raised(centre + ahead * along + ahead.perp() * right, up))
        };
        let [foot_left, foot_right] = edge(-half_length, half_width, 0.0);
        let [lip_left, lip_right] = edge(half_length, half_width - bevel, height);
        let [back_left, back_right] = edge(half_length + bevel, half_width, 0.0);
        let bevels = [
            [lip_left, lip_right, back_right, back_left],
            [foot_left, lip_left, back_left, back_left],
            [lip_right, foot_right, back_right, back_right],
        ];
        let paint = self.landscape.parapet[0];
        let mut polygons = bevels
            .map(|corners| Polygon::painted(corners, paint, Finish::Matte))
            .to_vec();

        let texture = self.assets.stock("rally_ramp")?;
        let uv = [
            Vec2::new(0.0, 0.99),
            Vec2::new(half_width as f32 / 2.0, 0.99),
            Vec2::new((half_width - bevel / 2.0) as f32 / 2.0, 0.01),
        ];
        polygons.push(Polygon::mapped(
            [foot_left, foot_right, lip_right, lip_left],
            texture,
            uv,
        ));
        self.add_structure(polygons)
    }
}
