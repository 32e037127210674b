//! Lays out a rally map: its land or mosaic, its pieces and its gates.

use bevy::math::{DVec2, DVec3};

use super::{
    Prop,
    builder::{CAUSEWAY_MARGIN_METRES, RallyBuilder},
    land::{GroundLayer, Shape, Wall},
    mosaic::Tiling,
    planting::Row,
    profile::Profile,
    terrain,
};
use crate::{
    content::{
        Result,
        budget::Item,
        rally::map::{Body, Piece, TILE_METRES},
    },
    world::{
        arena::{finish_point, lap_gates, line_gate, start_point},
        gate::GateKind,
        origin::Origin,
    },
};

/// How many checkpoints a map gets if it has no `Gate` pieces.
const CHECKPOINTS: usize = 4;
const MAX_CHECKPOINTS: usize = 63;
const GATE_MARGIN_METRES: f64 = 9.0;
/// How many of the road's stations one shape spans, of the land and of the causeway.
const SHORE_STATIONS: usize = 6;
const CAUSEWAY_STATIONS: usize = 4;

impl RallyBuilder<'_> {
    /// Lays everything but the scattered scenery, which must keep clear of all this.
    pub fn lay_out(&mut self) -> Result<()> {
        if self.tiling.is_some() && self.map.terrain.is_some() {
            let message = "a `mosaic` cannot lie on `terrain`";
            return Err(self.source.error_at_field("terrain", message));
        }
        match self.tiling {
            Some(tiling) => self.lay_mosaic(tiling)?,
            None => self.lay_land()?,
        }
        self.origin = Origin::Field("points");
        self.raise_viaducts()?;
        for (index, piece) in self.map.pieces.iter().enumerate() {
            self.origin = Origin::Entry("pieces", index);
            if let Some(fault) = self.fault_in(piece) {
                return Err(self.source.error_at_entry("pieces", index, fault));
            }
            self.place(piece)?;
        }
        self.origin = Origin::Field("points");
        self.add_lap_gates()
    }

    pub fn size_in_metres(&self) -> DVec2 {
        DVec2::from(self.map.size.map(f64::from)) * TILE_METRES
    }

    fn lay_mosaic(&mut self, tiling: &Tiling) -> Result<()> {
        self.origin = Origin::Field("mosaic");
        for wall in tiling.walls() {
            self.add_wall(wall)?;
        }
        for layer in &tiling.layers {
            for ((_, middle), &number) in tiling.tiles().zip(layer) {
                if tiling.stamps[usize::from(number)].stands
                    && let Some(model) = self.billboard(number)?
                {
                    self.stand(Prop::new(model, middle, 0.0, 1.0), Body::Nothing)?;
                }
            }
        }
        Ok(())
    }

    /// Lays the land, the road, and a causeway that carries the road over any chasm.
    fn lay_land(&mut self) -> Result<()> {
        let road = self.road;
        let has_road = road.stations() > 0;
        if has_road && let Some(shore) = self.map.shore {
            let elevations = Profile::planned_elevations(self.map, road);
            for index in (0..road.stations()).step_by(SHORE_STATIONS) {
                // High ground needs room to fall to the sea.
                let cliff = (elevations.as_ref()).map_or(0.0, |all| all[index] / terrain::STEEPEST);
                let along = index as f64;
                let swell = 1.0 + 0.22 * libm::sin(along * 0.11) + 0.12 * libm::sin(along * 0.29);
                self.lay(
                    GroundLayer::Land,
                    [road.shape(index, SHORE_STATIONS, shore * swell + cliff)],
                )?;
            }
        } else {
            let whole_map = Shape::rectangle(DVec2::ZERO, self.size_in_metres(), 24.0);
            self.lay(GroundLayer::Land, [whole_map])?;
        }
        if !has_road {
            return Ok(());
        }

        for index in (0..road.stations()).step_by(CAUSEWAY_STATIONS) {
            let shape = road.shape(index, CAUSEWAY_STATIONS, CAUSEWAY_MARGIN_METRES);
            self.lay(GroundLayer::Causeway, [shape])?;
        }
        for stroke in road.strokes() {
            self.add_stroke(stroke)?;
        }
        self.lay_line(start_point(&road.route))?;
        if !road.route.closed {
            self.lay_line(finish_point(&road.route))?;
        }
        Ok(())
    }

    /// Paints a start or finish line across the road.
    fn lay_line(&mut self, station: usize) -> Result<()> {
        let station = self.road.station(station);
        let line = Shape {
            centre: station.at,
            ahead: station.ahead,
            half: DVec2::new(1.3, station.half_width - 0.5),
            radius: 0.2,
        };
        self.lay(GroundLayer::StartLine, [line])
    }

    fn fault_in(&self, piece: &Piece) -> Option<String> {
        let road = self.road;
        let size = self.size_in_metres();
        let lap = self.map.points.len() as f64;
        Some(match *piece {
            Piece::Row { .. } | Piece::Ramp { .. } | Piece::Crest { .. } | Piece::Shortcut { .. } if road.stations() == 0 => {
                "this needs a road, but the map has no `points`".into()
            }
            Piece::Prop { at, .. } | Piece::Stamp { at, .. } if DVec2::from(at).cmpgt(size).any() => {
                format!("this is outside the map, whose `size` is {} x {} m", size.x, size.y)
            }
            Piece::Row { along: [from, to], .. } if to < from || to - from > lap => {
                "`along` must run forwards, for a lap at most; to pass the start, count on past the last point".into()
            }
            Piece::Ramp { along, .. } if road.station_at(road.metres(along)).height > 0.0 => {
                "a ramp cannot stand on a viaduct".into()
            }
            Piece::Ramp { .. } if self.map.terrain.is_some() => {
                "a ramp cannot stand on `terrain`; use a `Crest`".into()
            }
            Piece::Crest { .. } if self.map.terrain.is_none() => {
                "a crest needs the map to have `terrain: ()`".into()
            }
            _ => return None,
        })
    }

    fn place(&mut self, piece: &Piece) -> Result<()> {
        let named_in = Some(self.source);
        match *piece {
            Piece::Row {
                ref model,
                along,
                side,
                gap,
                every,
                scale,
                body,
            } => {
                let model = self.model(model, named_in, scale)?;
                let row = Row {
                    along,
                    side,
                    gap,
                    every,
                };
                self.plant_row(Prop::new(model, DVec2::ZERO, 0.0, scale), &row, body)
            }
            Piece::Ramp {
                along,
                length,
                height,
                side,
            } => self.build_ramp(self.road.metres(along), length, height, side),
            // The terrain shapes it, with the rest of the road.
            Piece::Crest { length, .. } => self.charge(Item::PlacementTry, length),
            Piece::Shortcut {
                along,
                ref points,
                width,
                surface,
            } => self.lay_shortcut(along, points, width, surface),
            Piece::Patch {
                surface,
                ref points,
                width,
            } => self.lay(
                GroundLayer::Patch(surface),
                Shape::band(points, width / 2.0),
            ),
            Piece::Field {
                ref texture,
                ref points,
                width,
            } => {
                let texture = self.assets.texture(texture, named_in)?;
                self.lay(
                    GroundLayer::Field(texture.index),
                    Shape::band(points, width / 2.0),
                )
            }
            Piece::Land { ref points, width } => {
                self.lay(GroundLayer::Land, Shape::band(points, width / 2.0))
            }
            Piece::Chasm { ref points, width } => {
                self.lay(GroundLayer::Chasm, Shape::band(points, width / 2.0))
            }
            Piece::Tiles { surface, at, size } => {
                let [corner, size] =
                    [at, size].map(|tiles| DVec2::from(tiles.map(f64::from)) * TILE_METRES);
                self.lay(
                    GroundLayer::Patch(surface),
                    [Shape::rectangle(corner, size, 1.5)],
                )
            }
            Piece::Prop {
                ref model,
                at,
                facing,
                scale,
                body,
            } => {
                let model = self.model(model, named_in, scale)?;
                self.stand(
                    Prop::new(model, at.into(), facing.to_radians(), scale),
                    body,
                )
            }
            Piece::Stamp { stamp, at, body } => match self.billboard(stamp)? {
                Some(model) => self.stand(Prop::new(model, at.into(), 0.0, 1.0), body),
                None => Err(self
                    .origin
                    .error(self.source, "the `mosaic` has no stamp of this number")),
            },
            Piece::Wall(ref points) => {
                Shape::band(points, 0.1).try_for_each(|shape| self.add_wall(Wall::tall(shape)))
            }
            Piece::Gate { from, to } => {
                let line = Shape::line(from.into(), to.into(), 0.0);
                let [centre, ahead] =
                    [line.centre, line.ahead.perp()].map(|at| DVec3::new(at.x, 0.0, at.y));
                self.gates
                    .push(line_gate(GateKind::Checkpoint, centre, ahead, line.half.x));
                Ok(())
            }
        }
    }

    /// Puts the finish before the map's own gates, with checkpoints too if it has none.
    fn add_lap_gates(&mut self) -> Result<()> {
        if self.road.stations() == 0 {
            self.gates.clear();
            return Ok(());
        }
        if self.gates.len() > MAX_CHECKPOINTS {
            let message = format!("the map is past the limit of {MAX_CHECKPOINTS} gates");
            return Err(self.source.error_at_word("pieces", message));
        }
        let checkpoints = if self.gates.is_empty() {
            CHECKPOINTS
        } else {
            0
        };
        let gates = lap_gates(&self.road.route, checkpoints, GATE_MARGIN_METRES);
        self.gates.splice(..0, gates);
        self.mark_gates()
    }
}
