//! Tiled's objects: the route, the start, gates, walls, patches of a surface, and pictures that stand.

use std::f64::consts::TAU;

use bevy::math::DVec2;
use tiled::{Object, ObjectShape};

use super::{Importer, Inherited, is_set, merged, number, stamps::Placing};
use crate::content::{
    Result,
    grid::rectangle,
    planar::Ground,
    rally::{
        map::{Body, Piece, Point, TILE_METRES},
        mosaic::Stamp,
    },
};

impl Importer<'_> {
    pub(super) fn add_object(&mut self, object: &Object, layer: &Inherited) -> Result<()> {
        let properties = merged([&layer.properties, &object.properties]);
        let label = format!("the object {} `{}`", object.id(), object.name);
        let (outline, is_closed) = self.outline(object, layer);
        let is = |kind: &str| {
            [&object.user_type, &object.name]
                .iter()
                .any(|own| own.trim().eq_ignore_ascii_case(kind))
        };
        let middle = outline.iter().sum::<DVec2>() / outline.len().max(1) as f64;
        let rounded = |at: DVec2| ((at * 100.0).round() / 100.0).to_array();
        let size = self.size.as_dvec2() * TILE_METRES;
        let (surface, map) = (self.surface(&properties)?, &mut self.import.map);
        if outline.is_empty() {
            self.leave_out(format_args!("{label}, which is text"));
        } else if !outline
            .iter()
            .all(|at| (at.cmpge(DVec2::splat(-0.004)) & at.cmple(size + 0.004)).all())
        {
            self.leave_out(format_args!("{label}, which reaches outside the map"));
        } else if is("start") {
            map.start = Some([
                rounded(middle)[0],
                rounded(middle)[1],
                number(&properties, "heading").unwrap_or(90.0) % 360.0,
            ]);
        } else if let Some(tile) = object.get_tile() {
            let ObjectShape::Rect { width, height } = object.shape else {
                return Ok(());
            };
            let (placing, flips) = (
                Placing::Object(DVec2::new(width.into(), height.into())),
                [tile.flip_d, tile.flip_h, tile.flip_v],
            );
            let (stamp, properties) = self.stamp(
                tile.get_tileset(),
                tile.id(),
                flips,
                placing,
                &Inherited {
                    properties,
                    ..layer.clone()
                },
            )?;
            let radius = number(&properties, "solid")
                .or(is_set(&properties, "wall").then_some(1.0))
                .filter(|&radius| radius > 0.0);
            let body = radius.map_or(Body::Nothing, |radius| Body::Solid(radius.clamp(0.1, 40.0)));
            self.import
                .map
                .pieces
                .extend(
                    (object.visible && layer.tint.w > 0.0).then_some(Piece::Stamp {
                        stamp,
                        at: rounded(middle),
                        body,
                    }),
                );
            if object.rotation != 0.0 {
                self.leave_out(format_args!("the rotation of {label}"));
            }
        } else if is("route") && outline.len() >= 3 && map.points.is_empty() {
            map.points = outline
                .iter()
                .map(|&at| Point {
                    at: rounded(at),
                    ..Point::default()
                })
                .collect();
            map.points
                .dedup_by(|a, b| DVec2::from(a.at).distance(b.at.into()) < 2.0);
            map.points
                .pop_if(|last| DVec2::from(last.at).distance(outline[0]) < 2.0);
            map.points.iter_mut().take(1).for_each(|first| {
                first.width = number(&properties, "width").map(|width| width.clamp(6.0, 30.0))
            });
        } else if (is("gate") || is("checkpoint")) && outline.len() >= 2 {
            let far = if is_closed {
                outline.len() / 2
            } else {
                outline.len() - 1
            };
            map.pieces.push(Piece::Gate {
                from: rounded(outline[0]),
                to: rounded(outline[far]),
            });
        } else if is("route") || is("gate") || is("checkpoint") {
            self.leave_out(format_args!(
                "{label}: a map has one route, of three points or more, and a gate needs two"
            ));
        } else if is("wall") || is_set(&properties, "wall") {
            map.pieces.push(Piece::Wall(
                outline
                    .iter()
                    .chain(outline.first().filter(|_| is_closed))
                    .copied()
                    .map(rounded)
                    .collect(),
            ));
        } else if let Some(surface) = surface.filter(|_| is_closed) {
            self.coat(&outline, surface)?;
        } else {
            self.leave_out(format_args!(
                "{label}, which is no start, route, gate, wall or area with a `surface`"
            ));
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
    fn coat(&mut self, outline: &[DVec2], surface: Ground) -> Result<()> {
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
            if let (1, Some(layer)) = (crossings.count() % 2, self.layers.last_mut()) {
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
        let (start, count, width) = (
            DVec2::new(east, south),
            map.points.len(),
            map.points[0].width.take(),
        );
        let nearest = |index: usize| {
            let [from, to] =
                [index, (index + 1) % count].map(|index| DVec2::from(map.points[index].at));
            let at = from.lerp(
                to,
                ((start - from).dot(to - from) / from.distance_squared(to).max(1e-9))
                    .clamp(0.0, 1.0),
            );
            match () {
                () if at.distance(from) < 6.0 => (from, index, false),
                () if at.distance(to) < 6.0 => (to, (index + 1) % count, false),
                () => (at.round(), index + 1, true),
            }
        };
        if let Some((at, index, is_new)) = (0..count)
            .map(nearest)
            .min_by(|a, b| a.0.distance(start).total_cmp(&b.0.distance(start)))
        {
            map.points.splice(
                index..index,
                is_new.then_some(Point {
                    at: at.into(),
                    ..Point::default()
                }),
            );
            map.points.rotate_left(index);
        }
        map.points[0].width = width;
    }
}
