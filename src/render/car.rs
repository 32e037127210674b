//! Poses and paints a car's model, for any renderer that draws or bakes one. Scenery is baked as a car with no wheels.

use std::f64::consts::TAU;

use bevy::math::{DMat3, DQuat, DVec3, EulerRot, Mat3, Vec3};

use crate::{
    content::{Colour, model::Finish},
    scene::car::{CarLook, WHEEL_RADIUS},
    sim::{
        Pose,
        stunt::car::{MOUNTS, RIDE_HEIGHT},
    },
    world::{
        light::Light,
        mesh::{Polygon, area_vector},
        model::Model,
    },
};

/// What the soft shadows under cars and scenery darken towards.
pub const SHADOW_COLOUR: Colour = Colour::hex(0x0c1028);

/// A polygon of a posed model that faces the eye.
pub struct FrontFace {
    pub polygon: Polygon,
    pub normal: Vec3,
    /// The unit vector from the eye to its middle.
    pub sight: Vec3,
}

impl FrontFace {
    pub fn is_lit_brake_light(&self, car: &CarLook) -> bool {
        car.braking && self.polygon.finish == Finish::BrakeLight
    }

    /// Its paint, as it looks in this light.
    #[inline(always)]
    pub fn shine(&self, light: &Light) -> Colour {
        light.shine(
            self.polygon.paint,
            self.polygon.finish,
            self.normal,
            self.sight,
        )
    }

    /// As [`Self::shine`], but a brake light glows while the car brakes.
    #[inline(always)]
    pub fn colour(&self, car: &CarLook, light: &Light) -> Colour {
        if self.is_lit_brake_light(car) {
            self.polygon.paint.lerp(Colour::WHITE, 0.3)
        } else {
            self.shine(light)
        }
    }
}

/// A model that stands at the origin to be baked into a sprite. The angles are a sprite key's, in radians.
pub fn sprite_pose(yaw: f64, pitch: f64, roll: f64) -> CarLook {
    CarLook {
        pose: Pose {
            position: DVec3::Y * RIDE_HEIGHT,
            rotation: DQuat::from_euler(EulerRot::YXZ, -yaw, pitch, 0.0),
        },
        // Only the body rolls, and the wheels stay on the ground.
        body_roll: roll,
        ..CarLook::default()
    }
}

/// Visits those polygons of a car's body and wheels that face `eye`.
pub fn for_each_front_face(
    model: &Model,
    car: &CarLook,
    eye: Vec3,
    mut visit: impl FnMut(FrontFace),
) {
    for_each_part(model, car, |part, rotation, origin| {
        // Back faces are culled in the part's own space, which spares moving them.
        let local_eye = rotation.transpose() * (eye - origin);
        for polygon in &part.polygons {
            if area_vector(&polygon.corners).dot(middle_of(polygon) - local_eye) < 0.0 {
                let polygon = polygon.moved(rotation, origin);
                visit(FrontFace {
                    normal: polygon.normal(),
                    sight: (middle_of(&polygon) - eye).normalize(),
                    polygon,
                });
            }
        }
    });
}

/// Visits the corners of all the polygons of a car's body and wheels.
pub fn for_each_quad(model: &Model, car: &CarLook, mut visit: impl FnMut([Vec3; 4])) {
    for_each_part(model, car, |part, rotation, origin| {
        for polygon in &part.polygons {
            visit(polygon.moved(rotation, origin).corners);
        }
    });
}

/// Visits the body and each wheel, with the rotation and the origin that pose it.
fn for_each_part(model: &Model, car: &CarLook, mut visit_part: impl FnMut(&Model, Mat3, Vec3)) {
    let axes = DMat3::from_quat(car.pose.rotation).as_mat3();
    let middle = car.pose.position.as_vec3();

    let body_axes = axes
        * Mat3::from_rotation_x(car.body_pitch as f32)
        * Mat3::from_rotation_z(car.body_roll as f32);
    visit_part(
        model,
        body_axes,
        middle - body_axes.y_axis * RIDE_HEIGHT as f32,
    );

    let Some(wheel) = &model.wheel else {
        return;
    };
    for (mount, droop) in MOUNTS.iter().zip(car.droop) {
        let is_front = mount.z < 0.0;
        let steer = Mat3::from_rotation_y(if is_front { -car.steer as f32 } else { 0.0 });
        let spin = Mat3::from_rotation_x(-(car.wheel_spin % TAU) as f32);
        // The model is of a right wheel, and is mirrored for the left.
        let mirror = Mat3::from_diagonal(Vec3::new(mount.x.signum() as f32, 1.0, 1.0));
        let hub = mount.with_y(WHEEL_RADIUS - RIDE_HEIGHT - droop).as_vec3();
        visit_part(wheel, axes * steer * spin * mirror, middle + axes * hub);
    }
}

fn middle_of(polygon: &Polygon) -> Vec3 {
    (polygon.corners[0] + polygon.corners[2]) / 2.0
}
