//! Poses and lights a stunt track's movers for the polygon renderer, with their shadows.

use bevy::math::{DVec3, Mat3, Vec3};

use super::Lister;
use crate::{
    render::{
        car::SHADOW_COLOUR,
        polygon::{ShadowCaster, ShadowKind, TranslucentQuad},
    },
    world::{
        mesh::{Face, area_vector},
        stunt::movers::{Mover, OrientedBox, Role},
    },
};

/// Shadows fade out towards this distance from the camera, and this height above the ground.
const SHADOW_RANGE_METRES: f32 = 160.0;
const SHADOW_HEIGHT_METRES: f64 = 24.0;
const SHADOW_OPACITY: f32 = 0.5;
const SHADOW_HARDNESS: f32 = 2.5;
/// How far a shadow's soft edge reaches beyond its box.
const SHADOW_SPREAD_METRES: f64 = 1.0;
/// The share of its opacity that such a shadow has in the full picture, where the sun casts a shadow too.
const FULL_OPACITY_SHARE: f32 = 0.6;

impl Lister<'_> {
    pub(super) fn add_movers(&mut self) {
        for mover in &self.view.track.movers {
            self.add_mover(mover);
        }
    }

    fn add_mover(&mut self, mover: &Mover) {
        let camera = &self.view.camera;
        let transform = mover.transform(f64::from(self.view.seconds));
        let rotation = transform.matrix3.as_mat3();
        let origin = transform.translation.as_vec3();
        if self.quality.is_full() {
            self.add_sun_shadow(mover, rotation, origin);
        }
        if (origin - camera.position).dot(camera.forward) < -mover.visible_radius {
            return;
        }

        let world = &self.view.track.world;
        let eye = rotation.transpose() * (camera.position - origin);
        for polygon in &mover.polygons {
            let is_front = area_vector(&polygon.corners).dot(eye - polygon.corners[0]) > 0.0;
            if is_front
                && let Some(face) = Face::still(
                    &polygon.moved(rotation, origin),
                    &world.light,
                    &world.textures,
                )
            {
                face.add_above_floor(&mut self.geometry.faces);
            }
        }
        for part in mover.parts.iter().filter(|part| part.role != Role::Frame) {
            self.add_shadow_below(&part.shape.transformed(&transform));
        }
    }

    fn add_sun_shadow(&mut self, mover: &Mover, rotation: Mat3, origin: Vec3) {
        let distance = origin.distance(self.view.camera.position) - mover.visible_radius;
        let remoteness = distance.max(0.0) / SHADOW_RANGE_METRES;
        if remoteness >= 1.0 {
            return;
        }
        let corners = || mover.polygons.iter().flat_map(|polygon| polygon.corners);
        let min = corners().fold(Vec3::MAX, Vec3::min);
        let max = corners().fold(Vec3::MIN, Vec3::max);
        let caster = ShadowCaster {
            centre: rotation * min.midpoint(max) + origin,
            radius: min.distance(max) / 2.0,
            strength: (3.0 * (1.0 - remoteness)).min(1.0),
            kind: ShadowKind::Sun,
        };
        self.geometry.add_casters([caster], |quads| {
            let posed = mover
                .polygons
                .iter()
                .map(|polygon| polygon.moved(rotation, origin));
            quads.extend(posed.map(|polygon| polygon.corners));
        });
    }

    /// It falls straight down, as a car's does, so that it shows where on the road the box is.
    fn add_shadow_below(&mut self, shape: &OrientedBox) {
        let camera = &self.view.camera;
        let track = self.view.track;
        let remoteness = shape.centre.as_vec3().distance(camera.position) / SHADOW_RANGE_METRES;
        if remoteness >= 1.0 {
            return;
        }
        let down = DVec3::NEG_Y;
        let Some(ground) = track.collider.ray(shape.centre, down, SHADOW_HEIGHT_METRES) else {
            return;
        };

        // Seen from above, the box is mostly its two longest half-axes.
        let mut half_axes = [0, 1, 2].map(|axis| {
            (shape.axes.col(axis) * (shape.half_size[axis] + SHADOW_SPREAD_METRES)).with_y(0.0)
        });
        half_axes.sort_unstable_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
        let [long, short, _] = half_axes;
        let short = short * long.cross(short).y.signum();

        let middle = shape.centre + down * ground.distance;
        let corners = [-long - short, long - short, long + short, short - long]
            .map(|offset| (middle + offset).as_vec3());
        let height = (ground.distance / SHADOW_HEIGHT_METRES) as f32;
        let mut opacity = SHADOW_OPACITY * (1.0 - height) * (1.0 - remoteness * remoteness);
        if self.quality.is_full() {
            opacity *= FULL_OPACITY_SHARE;
        }
        self.blend(TranslucentQuad::shadow(
            corners,
            SHADOW_COLOUR,
            opacity,
            SHADOW_HARDNESS,
        ));
    }
}
