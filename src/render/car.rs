//! Poses and paints a car's model, for any renderer that draws or bakes one.

use bevy::math::{DMat3, Mat3, Vec3};

use crate::{
    content::{Colour, model::Finish},
    scene::car::{CarLook, WHEEL_RADIUS},
    sim::stunt::car::{MOUNTS, RIDE_HEIGHT},
    world::{
        light::Light,
        mesh::{Polygon, area_vector},
        model::Model,
    },
};

/// Visits the polygons of a car's body and wheels that face `eye`, with their normals and the line of sight.
pub fn for_each_polygon(
    model: &Model,
    car: &CarLook,
    eye: Vec3,
    mut visit: impl FnMut(&Polygon, Vec3, Vec3),
) {
    let (axes, middle) = (
        DMat3::from_quat(car.pose.rotation).as_mat3(),
        car.pose.position.as_vec3(),
    );
    let mut pose = |model: &Model, turn: Mat3, at: Vec3| {
        for polygon in model.polygons.iter().map(|polygon| polygon.moved(turn, at)) {
            let sight = (polygon.corners[0] + polygon.corners[2]) / 2.0 - eye;
            if area_vector(&polygon.corners).dot(sight) < 0.0 {
                visit(&polygon, polygon.normal(), sight.normalize());
            }
        }
    };
    let body = axes
        * Mat3::from_rotation_x(car.lean[0] as f32)
        * Mat3::from_rotation_z(car.lean[1] as f32);
    pose(model, body, middle - body.y_axis * RIDE_HEIGHT as f32);
    let Some(wheel) = &model.wheel else { return };
    for (mount, droop) in MOUNTS.iter().zip(car.droop) {
        let steer = Mat3::from_rotation_y(if mount.z < 0.0 {
            -car.steer as f32
        } else {
            0.0
        });
        let roll = Mat3::from_rotation_x(-(car.roll % std::f64::consts::TAU) as f32);
        let side = Mat3::from_diagonal(Vec3::new(mount.x.signum() as f32, 1.0, 1.0));
        pose(
            wheel,
            axes * steer * roll * side,
            middle + axes * mount.with_y(WHEEL_RADIUS - RIDE_HEIGHT - droop).as_vec3(),
        );
    }
}

pub fn colour_of(
    polygon: &Polygon,
    car: &CarLook,
    light: &Light,
    normal: Vec3,
    sight: Vec3,
) -> Colour {
    if car.braking && polygon.finish == Finish::BrakeLight {
        polygon.paint.lerp(Colour::WHITE, 0.3)
    } else {
        light.shine(polygon.paint, polygon.finish, normal, sight)
    }
}
