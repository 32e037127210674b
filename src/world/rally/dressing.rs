//! What the full picture adds to a model: halos round what glows, and the room that its moving parts sweep.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::{Prop, projection::Projection};
use crate::{
    content::{Colour, model::Finish},
    world::{light::Light, mesh::Polygon, model::Model},
};

/// No halo or ambient occlusion reaches further than this outside its model.
pub const AURA_METRES: f32 = 3.0;
/// Glowing polygons that are this near to each other share a halo.
const HALO_MERGE_METRES: f32 = 0.25;
const MAX_HALOS: usize = 12;
/// What glows white is a sign or a cloud that only takes no shade, and has no halo.
const MIN_HALO_CHROMA: f32 = 0.2;
/// A moving part is posed at this many moments, to find how far it goes.
const POSES: usize = 16;
/// It may go this much further between those moments.
const SWEEP_SLACK: f32 = 1.1;
/// The shadow of a part that moves further than this moves with it. That of any other stays still.
const SHADOW_TRAVEL_METRES: f32 = 3.0;

pub struct Dressing {
    pub halos: Vec<Halo>,
    /// The least and greatest corner of a box round its moving parts, wherever they go.
    sweep: [Vec3; 2],
    pub has_moving_shadow: bool,
}

/// Some neighbouring polygons that give light.
#[derive(Clone, Copy)]
pub struct Halo {
    min: Vec3,
    max: Vec3,
    pub colour: Colour,
    pub is_brake_light: bool,
}

impl Halo {
    pub fn middle(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// That of what glows, and not of the light round it.
    pub fn source_radius(&self) -> f32 {
        (self.max - self.min).max_element() / 2.0
    }

    fn of(polygon: &Polygon) -> Self {
        Self {
            min: polygon.corners.into_iter().fold(Vec3::MAX, Vec3::min),
            max: polygon.corners.into_iter().fold(Vec3::MIN, Vec3::max),
            colour: polygon.paint,
            is_brake_light: polygon.finish == Finish::BrakeLight,
        }
    }

    fn touches(&self, other: &Self) -> bool {
        let gap = (self.min - other.max).max(other.min - self.max);
        self.is_brake_light == other.is_brake_light && gap.max_element() < HALO_MERGE_METRES
    }

    /// It keeps the brighter colour.
    fn absorb(&mut self, other: &Self) {
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
        if other.colour.rgb().element_sum() > self.colour.rgb().element_sum() {
            self.colour = other.colour;
        }
    }
}

impl Dressing {
    pub fn new(model: &Model) -> Self {
        let mut min = Vec3::MAX;
        let mut max = Vec3::MIN;
        let mut travel = 0.0_f32;
        for pose in 0..POSES {
            let seconds = model.loop_seconds() * pose as f32 / POSES as f32;
            let mut at_rest = model.polygons.iter().filter(|polygon| polygon.moves);
            model.for_each_moving_polygon(seconds, |polygon| {
                min = polygon.corners.into_iter().fold(min, Vec3::min);
                max = polygon.corners.into_iter().fold(max, Vec3::max);
                if let Some(rest) = at_rest.next() {
                    travel = travel.max(rest.corners[0].distance(polygon.corners[0]));
                }
            });
        }
        Self {
            halos: halos_of(model),
            sweep: [min, max],
            has_moving_shadow: travel > SHADOW_TRAVEL_METRES,
        }
    }

    /// The middle of the moving parts. The model must have some.
    pub fn sweep_middle(&self) -> Vec3 {
        self.sweep[0].midpoint(self.sweep[1])
    }

    /// The least and greatest corner of what a prop's moving parts and their shadow can cover in the plane.
    pub fn moving_extent(&self, prop: &Prop, projection: Projection, light: &Light) -> [Vec2; 2] {
        let [min, max] = self.sweep.map(|corner| corner * SWEEP_SLACK);
        let radius = min.abs().max(max.abs()).xz().length();
        let corners = [
            Vec3::new(-radius, 0.0, -radius),
            Vec3::new(radius, max.y, radius),
        ];
        prop.extent_of_box(corners, projection, light)
    }
}

fn halos_of(model: &Model) -> Vec<Halo> {
    let gives_light = |polygon: &&Polygon| {
        let paint = polygon.paint.rgb();
        let is_coloured = paint.max_element() - paint.min_element() > MIN_HALO_CHROMA;
        let glows = matches!(polygon.finish, Finish::Glow | Finish::BrakeLight);
        glows && is_coloured && polygon.skin.is_none()
    };
    let mut halos: Vec<Halo> = Vec::new();
    for new in model.polygons.iter().filter(gives_light).map(Halo::of) {
        if let Some(halo) = halos.iter_mut().find(|halo| halo.touches(&new)) {
            halo.absorb(&new);
        } else if halos.len() < MAX_HALOS {
            halos.push(new);
        }
    }
    halos
}
