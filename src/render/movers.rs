//! Poses and lights a stunt track's movers for the polygon renderer, with soft shadows under them.

use arrayvec::ArrayVec;
use bevy::math::{DVec3, Vec3};

use super::{
    car::SHADOW_COLOUR,
    polygon::{DynamicGeometry, TranslucentQuad},
};
use crate::{
    scene::{camera::Camera, stunt::View},
    world::{
        mesh::{Face, area_vector, fan},
        stunt::{
            Track,
            movers::{Mover, OrientedBox, Role},
        },
    },
};

/// Shadows fade out towards this distance from the camera, and this height above the ground.
const SHADOW_RANGE_METRES: f32 = 160.0;
const SHADOW_HEIGHT_METRES: f64 = 24.0;
const SHADOW_OPACITY: f32 = 0.5;
const SHADOW_HARDNESS: f32 = 2.5;
/// How far a shadow's soft edge reaches beyond its box.
const SHADOW_SPREAD_METRES: f64 = 1.0;

pub(super) fn add_movers(geometry: &mut DynamicGeometry, view: &View) {
    let seconds = f64::from(view.seconds);
    for mover in &view.track.movers {
        add_mover(geometry, view.track, &view.camera, mover, seconds);
    }
}

fn add_mover(
    geometry: &mut DynamicGeometry,
    track: &Track,
    camera: &Camera,
    mover: &Mover,
    seconds: f64,
) {
    let transform = mover.transform(seconds);
    let rotation = transform.matrix3.as_mat3();
    let origin = transform.translation.as_vec3();
    if (origin - camera.position).dot(camera.forward) < -mover.visible_radius {
        return;
    }

    let world = &track.world;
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
            add_above_floor(geometry, face);
        }
    }
    for part in mover.parts.iter().filter(|part| part.role != Role::Frame) {
        add_shadow(geometry, track, camera, &part.shape.transformed(&transform));
    }
}

/// The floor hides nothing, since it is not in the depth buffer. So a face is clipped to it here.
fn add_above_floor(geometry: &mut DynamicGeometry, face: Face) {
    if face.corners.iter().all(|corner| corner.y >= 0.0) {
        geometry.faces.push(face);
        return;
    }

    let mut outline = ArrayVec::<Vec3, 8>::new();
    for (index, &from) in face.corners.iter().enumerate() {
        let to = face.corners[(index + 1) % 4];
        if from.y > 0.0 && from != to {
            outline.push(from);
        }
        if (from.y > 0.0) != (to.y > 0.0) {
            outline.push(from.lerp(to, from.y / (from.y - to.y)));
        }
    }
    for corners in fan(&outline) {
        // Texture coordinates are counted from the first corner, which has moved.
        let shift = corners[0] - face.corners[0];
        let uv = face.uv.map(|uv| uv.with_w(uv.w + uv.truncate().dot(shift)));
        geometry.faces.push(Face {
            corners,
            uv,
            ..face
        });
    }
}

/// It falls straight down, as a car's does, so that it shows where on the road the box is.
fn add_shadow(geometry: &mut DynamicGeometry, track: &Track, camera: &Camera, shape: &OrientedBox) {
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
    let opacity = SHADOW_OPACITY * (1.0 - height) * (1.0 - remoteness * remoteness);
    geometry.translucent.push(TranslucentQuad::shadow(
        corners,
        SHADOW_COLOUR,
        opacity,
        SHADOW_HARDNESS,
    ));
}
