//! Tiled's objects: the route, the start, gates, walls, patches of a surface, and pictures that stand.

use std::f64::consts::TAU;

use bevy::math::DVec2;
use tiled::{Object, ObjectShape, Properties};

use super::{
    Importer, Inherited, charge_properties, is_set, merged, number,
    stamps::{Flips, StampPlacement},
};
use crate::content::{
    Result,
    budget::Item,
    grid::rectangle,
    planar::Ground,
    rally::{
        map::{Body, Piece, Point, TILE_METRES},
        mosaic::Stamp,
    },
};

/// How far outside the map an object may reach, to allow for rounding.
const SLACK_METRES: f64 = 0.004;
/// Points of a route that are nearer together than this are merged.
const MIN_POINT_GAP_METRES: f64 = 2.0;
/// A start this near to a point of the route moves on to that point.
const START_SNAP_METRES: f64 = 6.0;

/// To the nearest centimetre.
fn rounded(at: DVec2) -> [f64; 2] {
    ((at * 100.0).round() / 100.0).to_array()
}

fn label(object: &Object) -> String {
    format!("the object {} `{}`", object.id(), object.name)
}

impl Importer<'_> {
    pub(super) fn add_object(&mut self, object: &Object, layer: &Inherited) -> Result<()> {
        let label = label(object);
        let properties = merged([&layer.properties, &object.properties]);
        self.afford(charge_properties(self.budget, &properties), &label)?;
        let surface = self.surface(&properties)?;

        let (outline, is_closed) = self.outline(object, layer);
        let middle = outline.iter().sum::<DVec2>() / outline.len().max(1) as f64;
        let size = self.size.as_dvec2() * TILE_METRES;
        let is_inside = |at: &DVec2| {
            (at.cmpge(DVec2::splat(-SLACK_METRES)) & at.cmple(size + SLACK_METRES)).all()
        };
        let is = |kind: &str| {
            [&object.user_type, &object.name]
                .iter()
                .any(|own| own.trim().eq_ignore_ascii_case(kind))
        };
        let is_gate = is("gate") || is("checkpoint");

        let map = &mut self.import.map;
        if outline.is_empty() {
            self.leave_out(format_args!("{label}, which is text"));
        } else if !outline.iter().all(is_inside) {
            self.leave_out(format_args!("{label}, which reaches outside the map"));
        } else if is("start") {
            let [east, south] = rounded(middle);
            let heading = number(&properties, "heading").unwrap_or(90.0) % 360.0;
            map.start = Some([east, south, heading]);
        } else if object.get_tile().is_some() {
            let inherited = Inherited {
                properties,
                ..*layer
            };
            self.add_tile_object(object, middle, &inherited)?;
        } else if is("route") && outline.len() >= 3 && map.points.is_empty() {
            map.points = route_points(&outline, &properties);
        } else if is_gate && outline.len() >= 2 {
            let far = if is_closed {
                outline.len() / 2
            } else {
                outline.len() - 1
            };
            map.pieces.push(Piece::Gate {
                from: rounded(outline[0]),
                to: rounded(outline[far]),
            });
        } else if is("route") || is_gate {
            self.leave_out(format_args!(
                "{label}: a map has one route, of three points or more, and a gate needs two"
            ));
        } else if is("wall") || is_set(&properties, "wall") {
            let mut points: Vec<[f64; 2]> = outline.iter().copied().map(rounded).collect();
            if is_closed {
                points.push(points[0]);
            }
            map.pieces.push(Piece::Wall(points));
        } else if is_closed && let Some(surface) = surface {
            // The top layer is looked over, and then each tile may be tested against each side.
            let tests = f64::from(self.size.element_product()) * (outline.len() + 1) as f64;
            self.afford(self.budget.charge(Item::OverlapTest, tests), &label)?;
            self.fill_area(&outline, surface)?;
        } else {
            self.leave_out(format_args!(
                "{label}, which is no start, route, gate, wall or area with a `surface`"
            ));
        }
        Ok(())
    }

    /// Adds a picture that stands. `inherited` has the object's own properties too.
    fn add_tile_object(&mut self, object: &Object, at: DVec2, inherited: &Inherited) -> Result<()> {
        let (Some(tile), ObjectShape::Rect { width, height }) = (object.get_tile(), &object.shape)
        else {
            return Ok(());
        };
        let placing = StampPlacement::Object(DVec2::new((*width).into(), (*height).into()));
        let flips = Flips {
            diagonal: tile.flip_d,
            horizontal: tile.flip_h,
            vertical: tile.flip_v,
        };
        let (stamp, properties) =
            self.stamp(tile.get_tileset(), tile.id(), flips, placing, inherited)?;

        let body = match number(&properties, "solid") {
            Some(radius) if radius > 0.0 => Body::Solid(radius.clamp(0.1, 40.0)),
            None if is_set(&properties, "wall") => Body::Solid(1.0),
            _ => Body::Nothing,
        };
        if object.visible && inherited.tint.w > 0.0 {
            let at = rounded(at);
            self.import
                .map
                .pieces
                .push(Piece::Stamp { stamp, at, body });
        }
        if object.rotation != 0.0 {
            self.leave_out(format_args!("the rotation of {}", label(object)));
        }
        Ok(())
    }

    /// Its corners in metres, and whether the last leads to the first.
    fn outline(&self, object: &Object, layer: &Inherited) -> (Vec<DVec2>, bool) {
        let pair = |(x, y): (f32, f32)| DVec2::new(x.into(), y.into());
        let (corners, is_closed) = match object.shape {
            _ if object.tile_data().is_some() => (vec![DVec2::ZERO], false),
            ObjectShape::Point(..) => (vec![DVec2::ZERO], false),
            ObjectShape::Rect { width, height } | ObjectShape::Capsule { width, height } => (
                [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y]
                    .map(|corner| corner * pair((width, height)))
                    .to_vec(),
                true,
            ),
            ObjectShape::Ellipse { width, height } => (
                (0..16)
                    .map(|step| {
                        (DVec2::from_angle(TAU * f64::from(step) / 16.0) + 1.0) / 2.0
                            * pair((width, height))
                    })
                    .collect(),
                true,
            ),
            ObjectShape::Polyline { ref points } => {
                (points.iter().copied().map(pair).collect(), false)
            }
            ObjectShape::Polygon { ref points } => {
                (points.iter().copied().map(pair).collect(), true)
            }
            ObjectShape::Text { .. } => (Vec::new(), false),
        };
        // Tiled measures both ways in tile heights, and turns and moves things as they look on its screen.
        let on_screen =
            |at: DVec2| DVec2::new((at.x - at.y) * self.tile.x / self.tile.y, at.x + at.y) / 2.0;
        let turn = DVec2::from_angle(f64::from(object.rotation).to_radians());
        let place = |corner: DVec2| {
            let tiles = (on_screen(pair((object.x, object.y)))
                + turn.rotate(on_screen(corner))
                + layer.offset)
                / self.tile;
            (DVec2::new(tiles.y + tiles.x, tiles.y - tiles.x) - self.origin.as_dvec2())
                * TILE_METRES
        };
        (corners.into_iter().map(place).collect(), is_closed)
    }

    /// Gives a surface to the tiles whose middles are in an outline, by a stamp with no picture.
    fn fill_area(&mut self, outline: &[DVec2], surface: Ground) -> Result<()> {
        let stamp = self.number(Stamp {
            surface: Some(surface),
            ..Stamp::default()
        })?;
        let is_clear = |&stamp: &u16| {
            stamp == 0
                || matches!(&self.stamps.all[usize::from(stamp) - 1], Stamp { png, wall: false, .. } if png.is_empty())
        };
        if !self
            .layers
            .last()
            .is_some_and(|layer| layer.iter().all(is_clear))
        {
            self.new_layer(|_, _| Ok(0))?;
        }
        let [low, high] = [DVec2::min, DVec2::max].map(|pick| {
            (outline.iter().copied().fold(outline[0], pick) / TILE_METRES)
                .as_ivec2()
                .min(self.size - 1)
        });
        for tile in rectangle(low, high + 1) {
            let at = (tile.as_dvec2() + 0.5) * TILE_METRES;
            let edges = outline.iter().zip(outline.iter().cycle().skip(1));
            let crossings = edges.filter(|(a, b)| {
                (a.y > at.y) != (b.y > at.y)
                    && at.x < a.x + (at.y - a.y) * (b.x - a.x) / (b.y - a.y)
            });
            // The even-odd rule.
            if crossings.count() % 2 == 1
                && let Some(layer) = self.layers.last_mut()
            {
                layer[(tile.y * self.size.x + tile.x) as usize] = stamp;
            }
        }
        Ok(())
    }

    /// Makes the route begin where it passes nearest to the start.
    pub(super) fn start_the_route(&mut self) {
        let map = &mut self.import.map;
        if map.points.is_empty() {
            map.pieces
                .retain(|piece| !matches!(piece, Piece::Gate { .. }));
            self.import
                .notices
                .insert("there is no usable object named `route`, so the map is a free drive, with no gates".into());
            return;
        }
        let Some([east, south, _]) = map.start.take() else {
            return;
        };
        let start = DVec2::new(east, south);
        let width = map.points[0].width.take();
        let candidates =
            (0..map.points.len()).map(|side| StartPoint::on_side(&map.points, side, start));
        let nearest =
            candidates.min_by(|a, b| a.at.distance(start).total_cmp(&b.at.distance(start)));
        if let Some(StartPoint { at, index, is_new }) = nearest {
            if is_new {
                map.points.insert(
                    index,
                    Point {
                        at: at.into(),
                        ..Point::default()
                    },
                );
            }
            map.points.rotate_left(index);
        }
        map.points[0].width = width;
    }
}

/// A place on the route at which it could begin.
struct StartPoint {
    at: DVec2,
    /// Its index among the route's points, once it is one of them.
    index: usize,
    is_new: bool,
}

impl StartPoint {
    /// The nearest place to `start` on the side that leaves the point with this index.
    fn on_side(points: &[Point], side: usize, start: DVec2) -> Self {
        let ends = [side, (side + 1) % points.len()];
        let [from, to] = ends.map(|index| DVec2::from(points[index].at));
        let t = (start - from).dot(to - from) / from.distance_squared(to).max(1e-9);
        let nearest = from.lerp(to, t.clamp(0.0, 1.0));
        for (index, at) in ends.into_iter().zip([from, to]) {
            if nearest.distance(at) < START_SNAP_METRES {
                return Self {
                    at,
                    index,
                    is_new: false,
                };
            }
        }
        Self {
            at: nearest.round(),
            index: side + 1,
            is_new: true,
        }
    }
}

fn route_points(outline: &[DVec2], properties: &Properties) -> Vec<Point> {
    let is_near =
        |point: &Point, at: DVec2| DVec2::from(point.at).distance(at) < MIN_POINT_GAP_METRES;
    let mut points: Vec<Point> = (outline.iter())
        .map(|&at| Point {
            at: rounded(at),
            ..Point::default()
        })
        .collect();
    points.dedup_by(|a, b| is_near(a, b.at.into()));
    points.pop_if(|last| is_near(last, outline[0]));
    if let Some(first) = points.first_mut() {
        first.width = number(properties, "width").map(|width| width.clamp(6.0, 30.0));
    }
    points
}
