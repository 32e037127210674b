//! Lays a rally's `Shortcut` pieces.

use bevy::math::{DVec2, Vec3Swizzles};

use super::{
    builder::RallyBuilder,
    land::{GroundLayer, Shape},
};
use crate::{
    content::{Result, planar::Ground},
    world::{
        route::{Route, SPACING},
        shortcut::{MAX_SHORTCUTS, Shortcut},
    },
};

/// A short cut takes in this many stations of the road at each end, in which to turn.
const TURN_STATIONS: usize = 6;
/// Its corners are rounded from this far before them.
const ROUNDING_METRES: f64 = 14.0;
const MAX_METRES: f64 = 1000.0;

impl RallyBuilder<'_> {
    /// `along` is where it leaves the road and joins it again, in control points. Between those it passes `via`.
    pub fn lay_shortcut(
        &mut self,
        along: [f64; 2],
        via: &[[f64; 2]],
        width: f64,
        surface: Ground,
    ) -> Result<()> {
        let road = self.road;
        let [from, to] = along.map(|along| (road.metres(along) / SPACING) as usize);
        let leaves = from.saturating_sub(TURN_STATIONS);
        let rejoins = to + TURN_STATIONS;

        let mut corners = vec![road.station(leaves).at, road.station(from).at];
        corners.extend(via.iter().copied().map(DVec2::from));
        corners.extend([road.station(to).at, road.station(rejoins).at]);
        let metres = corners.array_windows().map(|[a, b]| a.distance(*b)).sum();
        if let Some(fault) = self.fault_in_shortcut(leaves, rejoins, metres) {
            return Err(self.origin.error(self.source, fault));
        }

        let path = Route::rounding(&corners, ROUNDING_METRES, width / 2.0, false);
        let is_off_road = |at: DVec2| {
            (leaves..=rejoins)
                .map(|index| road.station(index))
                .all(|station| station.at.distance(at) > station.half_width + width / 4.0)
        };
        let shapes = (path.points.array_windows())
            .map(|[from, to]| Shape::line(from.position.xz(), to.position.xz(), width / 2.0))
            .filter(|shape| is_off_road(shape.centre));
        self.lay(GroundLayer::Patch(surface), shapes)?;
        self.shortcuts.push(Shortcut {
            leaves,
            rejoins,
            points: path.points,
        });
        Ok(())
    }

    fn fault_in_shortcut(&self, leaves: usize, rejoins: usize, metres: f64) -> Option<String> {
        let stations = self.road.stations();
        let earliest = self.shortcuts.last().map_or(0, |last| last.rejoins);
        Some(if self.shortcuts.len() == MAX_SHORTCUTS {
            format!("the map is past the limit of {MAX_SHORTCUTS} short cuts")
        } else if rejoins <= leaves + 2 * TURN_STATIONS || rejoins >= stations {
            "`along` must run forwards, and end before the road does".into()
        } else if rejoins - leaves >= stations / 2 {
            "a short cut must skip less than half of the road".into()
        } else if leaves < earliest {
            "a short cut must begin after the one before it has ended".into()
        } else if metres > MAX_METRES {
            format!("this is past the limit of {MAX_METRES} m for a short cut")
        } else if (leaves..=rejoins).any(|index| self.road.station(index).height > 0.0) {
            "a short cut cannot skip a viaduct".into()
        } else {
            return None;
        })
    }
}
