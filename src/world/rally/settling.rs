//! Stands what was laid out on the flat onto the terrain, and lights its lamps at night.

use bevy::math::{DVec2, Vec2, Vec3Swizzles};

use super::{Floater, LAMP_METRES, Prop, builder::RallyBuilder, heightmap::Heightmap};
use crate::{
    content::{Result, budget::Item, rally::terrain::MAX_ELEVATION},
    world::{model::Model, origin::Origin, route::Waypoint},
};

/// A prop sinks to the lowest ground within this share of its radius, so that no side of it hangs in the air.
const FOOTPRINT_SHARE: f64 = 0.5;

impl RallyBuilder<'_> {
    pub fn settle_on(&mut self, heightmap: &Heightmap, floaters: &mut [Floater]) {
        for (prop, extent) in &mut self.props {
            prop.elevation = lowest_ground(heightmap, prop, &self.models[prop.model as usize]);
            let rise = Vec2::Y * (prop.elevation * self.projection.cos);
            *extent = extent.map(|corner| corner - rise);
        }
        let floating = floaters.iter_mut().map(|floater| &mut floater.prop);
        for prop in self.loose.iter_mut().chain(floating) {
            prop.elevation = heightmap.height(prop.at) as f32;
        }
        // No road passes over another, so a gate can count at any height.
        for gate in &mut self.gates {
            gate.centre.y = heightmap.height(gate.centre.xz());
            gate.half_size.y = MAX_ELEVATION;
        }
        for shortcut in &mut self.shortcuts {
            settle_waypoints(&mut shortcut.points, heightmap);
        }
    }

    /// Marks the props that light the ground, and makes their extents take in their light.
    pub fn light_lamps(&mut self) -> Result<()> {
        self.origin = Origin::Field("lamps");
        let mut lamps = Vec::new();
        for name in &self.map.lamps {
            lamps.push(self.model(name, Some(self.source), 1.0)?);
        }

        let reach = Vec2::new(1.0, self.projection.sin) * LAMP_METRES;
        let mut area = 0.0;
        for (prop, [low, high]) in &mut self.props {
            prop.is_lamp = lamps.contains(&prop.model);
            if prop.is_lamp {
                let foot = self.projection.to_plane(prop.foot());
                *low = low.min(foot - reach);
                *high = high.max(foot + reach);
                area += f64::from((2.0 * reach).element_product());
            }
        }
        self.charge(Item::SpriteArea, area)
    }
}

pub fn settle_waypoints(points: &mut [Waypoint], heightmap: &Heightmap) {
    for point in points {
        point.position.y = heightmap.height(point.position.xz());
    }
}

fn lowest_ground(heightmap: &Heightmap, prop: &Prop, model: &Model) -> f32 {
    let reach = FOOTPRINT_SHARE * f64::from(model.radius() * prop.scale);
    let heights = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y]
        .map(|direction| heightmap.height(prop.at + direction * reach));
    heights
        .into_iter()
        .fold(heightmap.height(prop.at), f64::min) as f32
}
