//! Checks that cars can get round a rally's road, and through its gates.

use bevy::math::Vec3Swizzles;

use super::land::{Land, Wall};
use crate::{
    content::{Result, Source},
    world::{
        arena::{Arena, start_point},
        gate::Gate,
        origin::Origin,
        route::Route,
    },
};

/// Nothing solid may be this near to the road's middle. It is more than half of the route's spacing,
/// so that no wall slips between two points.
const CLEARANCE_METRES: f64 = 1.2;

/// `wall_origins` says where each of the land's walls comes from.
pub fn check_road(
    land: &Land,
    wall_origins: &[Origin],
    route: &Route,
    source: &Source,
) -> Result<()> {
    let is_road = route.closed || start_point(route) > 0;
    let way = if is_road { "road" } else { "start" };
    for point in &route.points {
        let at = point.position.xz();
        let height = point.position.y;
        let place = || format!("at ({:.0}, {:.0})", at.x, at.y);
        if land.floor(at, height).height < 0.0 {
            let field = if is_road { "points" } else { "start" };
            let message = format!("the {way} has no ground under it {}", place());
            return Err(source.error_at_word(field, message));
        }

        let above_land = height - land.elevation(at);
        let blocks = |wall: &Wall| wall.contact(at, above_land, CLEARANCE_METRES).is_some();
        if land.nearest_wall(at, height, CLEARANCE_METRES).is_some()
            && let Some(index) = land.walls.all.iter().rposition(blocks)
        {
            let message = format!("a wall or something solid blocks the {way} {}", place());
            return Err(wall_origins[index].error(source, message));
        }
    }
    Ok(())
}

/// `way` names the route in an error.
pub fn check_gates(route: &Route, way: &str, gates: &[Gate], source: &Source) -> Result<()> {
    for gate in gates {
        if route.crossing(gate).is_none() {
            let at = gate.centre.xz();
            let message = format!(
                "{way} does not pass through the gate at ({:.0}, {:.0})",
                at.x, at.y
            );
            return Err(source.error_at_word("Gate", message));
        }
    }
    Ok(())
}
