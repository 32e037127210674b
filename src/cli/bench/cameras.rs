//! `bench --cameras`: fixed viewpoints, to compare this renderer with another on the same frames.

use std::path::Path;

use bevy::math::{DQuat, DVec3};

use crate::{
    cli::values::{Size, two_vectors},
    content::{Result, Source},
    scene::{Scene, View, camera::Camera},
    sim::Pose,
};

/// Where the car is from a chase camera, in metres.
const CAR_AHEAD: f64 = 5.5;
const CAR_BELOW: f64 = 1.9;
/// From the middle of the car to the road, in metres.
const CAR_RIDE_HEIGHT: f64 = 0.62;

/// Reads rows of a place and a forward vector. Each camera sees 90 degrees across a frame of this size.
pub fn read(path: &Path, size: Size) -> Result<Vec<Camera>> {
    let source = Source::read(path)?;
    let text = source.text();
    // A frame wider than 16:9 shows more to the sides than the spread says.
    let spread = (size.height as f64 * 16.0 / 9.0 / size.width as f64).min(1.0);

    let mut cameras = Vec::new();
    for line in text.lines().map(str::trim) {
        let is_header_or_comment = line.starts_with(['x', 'X', '#']);
        if line.is_empty() || is_header_or_comment {
            continue;
        }
        let Some([eye, forward]) = two_vectors(line.split_whitespace()) else {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            return Err(source.error_at(
                start..start + line.len(),
                "expected six numbers: x, y, z, forward_x, forward_y and forward_z",
            ));
        };
        cameras.push(Camera::looking(eye, forward, DVec3::Y, spread));
    }
    if cameras.is_empty() {
        return Err(source.error("there are no cameras in this file"));
    }
    Ok(cameras)
}

/// Puts the stunt car and its shadow in front of a camera, as they would be in a race.
pub fn put_car_before(scene: &mut Scene, camera: Camera) {
    let View::Stunt(view) = &mut scene.view else {
        return;
    };
    let level_forward = camera.forward.with_y(0.0);
    let ahead = level_forward.normalize_or(camera.up).as_dvec3();
    let pose = Pose {
        position: camera.position.as_dvec3() + ahead * CAR_AHEAD - DVec3::Y * CAR_BELOW,
        rotation: DQuat::from_rotation_y(libm::atan2(-ahead.x, -ahead.z)),
    };

    if let Some(car) = &mut view.car {
        car.pose = pose;
    }
    if let Some(shadow) = &mut view.shadow {
        shadow.pose = Pose {
            position: pose.position - DVec3::Y * CAR_RIDE_HEIGHT,
            ..pose
        };
    }
}
