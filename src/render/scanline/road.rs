//! Projects the road onto the screen, by walking away from the camera in segments.
//!
//! The walk goes by *depth*, which sets the scale. The theme's depth curve turns each depth into a *distance* along the
//! road, which says what curve and slope are there. Summing the curves twice gives the road's sideways shift, and
//! summing the slopes gives its height. The road never really turns: each row is only shifted.

use std::ops::Range;

use bevy::math::{DVec3, Vec2};

use crate::{
    content::highway::theme::Depth,
    scene::{camera::Camera, highway::View},
    world::highway::leg::BEND_PER_CURVE,
};

/// How far the camera is behind the car, and above it, in metres.
pub const CAMERA_BEHIND: f32 = 7.5;
pub const CAMERA_ABOVE: f32 = 2.75;
pub const NEAR_DEPTH: f32 = 1.2;
const FAR_DEPTH: f32 = 727.5;
const SEGMENTS: usize = 160;
/// With the easing depth curve, the horizon is this far ahead.
const EASED_HORIZON_METRES: f32 = 330.0;
/// How far a level road's horizon is above the middle of the frame, in focal lengths.
const HORIZON_LIFT: f32 = 0.06;
/// At the ends of its range, the title's mouse lifts the horizon by this many focal lengths, and sets this curve.
const TOY_LIFT: f32 = 0.3;
const TOY_CURVE: f32 = 7.0;

/// The road at one depth, as it falls on the screen.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoadSample {
    /// Along the road, ahead of the car.
    pub distance: f32,
    /// The pixel where the road's offset is 0.
    pub centre: Vec2,
    /// Pixels to a metre.
    pub scale: f32,
    /// The row of the last crest before it. Nothing here can be seen from that row down.
    pub clip_row: f32,
    /// How far the road has turned to the right of the camera, in radians.
    pub heading: f32,
    pub slope: f32,
}

impl RoadSample {
    /// The pixel of a point that is so many metres to the right, and above the road.
    pub fn project(&self, offset: f32, height: f32) -> Vec2 {
        self.centre + Vec2::new(offset, -height) * self.scale
    }

    /// The sample that is `share` of the way to a farther one, measured on the screen.
    pub fn lerp_on_screen(&self, far: &Self, share: f32) -> Self {
        // The scale is linear on the screen. What is linear along the road needs a perspective correction.
        let scale = self.scale + (far.scale - self.scale) * share;
        let share_of_road = share * far.scale / scale;
        let lerp = |near: f32, far: f32| near + (far - near) * share_of_road;
        Self {
            distance: lerp(self.distance, far.distance),
            centre: self.centre.lerp(far.centre, share),
            scale,
            clip_row: far.clip_row,
            heading: lerp(self.heading, far.heading),
            slope: lerp(self.slope, far.slope),
        }
    }
}

/// How far ahead of the car the road at this depth is.
pub fn distance_at(depth: f32, curve: Depth) -> f32 {
    match curve {
        // Behind the car the curve gives way to perspective, or what has been passed would stay in view for seconds.
        Depth::EaseOutQuad if depth < CAMERA_BEHIND => {
            let stretch_at_car = EASED_HORIZON_METRES / (2.0 * CAMERA_BEHIND);
            let stretch = 1.0 + (stretch_at_car - 1.0) / (1.0 + 2.5 * (CAMERA_BEHIND - depth));
            (depth - CAMERA_BEHIND) * stretch
        }
        // The scale falls as (1 - t)², where t is the share of the way to the horizon.
        Depth::EaseOutQuad => EASED_HORIZON_METRES * (1.0 - (CAMERA_BEHIND / depth).sqrt()),
        Depth::Perspective => depth - CAMERA_BEHIND,
    }
}

/// All lengths but the samples' distances are in pixels.
#[derive(Default)]
pub struct RoadProjection {
    pub frame_size: Vec2,
    pub focal: f32,
    /// The column that lies straight ahead.
    pub middle: f32,
    /// The row of the horizon on a level road.
    pub level_horizon: f32,
    /// The row of the horizon as the camera now tilts.
    pub horizon: f32,
    /// The ends of the segments, from near to far.
    pub samples: Vec<RoadSample>,
}

impl RoadProjection {
    /// `centre` is how far across the frame the view's middle is, and `shake` moves the picture, in focal lengths.
    pub fn update(&mut self, view: &View, [width, height]: [usize; 2], centre: f32, shake: Vec2) {
        let (pitch, lift) = match view.toy {
            Some(toy) => (0.0, TOY_LIFT * toy.y),
            None => (view.eye.pitch as f32, 0.0),
        };
        let camera = Camera::looking(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y, view.spread);
        self.frame_size = Vec2::new(width as f32, height as f32);
        self.focal = camera.focal_length(width, height);
        self.middle = width as f32 * centre + self.focal * shake.x;
        self.level_horizon = self.frame_size.y / 2.0 - self.focal * (HORIZON_LIFT + lift + shake.y);
        self.horizon = self.level_horizon + pitch * self.focal;

        // The camera moves up and down against the horizon, so that the car stays in its place on the screen.
        let camera_height = CAMERA_ABOVE + lift * CAMERA_BEHIND - pitch * CAMERA_BEHIND;
        self.walk(view, camera_height);
    }

    fn walk(&mut self, view: &View, camera_height: f32) {
        let car_metres = -view.car.pose.position.z;
        let depth_curves = view
            .theme_blend
            .settings(view.highway)
            .map(|setting| setting.theme.depth);
        // The sums start from the car's depth, so the first step goes backwards.
        let mut last_depth = CAMERA_BEHIND;
        let mut heading = 0.0;
        let mut shift = 0.0;
        let mut rise = 0.0;
        let mut highest_row = f32::MAX;
        let mut clip_row = f32::MAX;

        self.samples.clear();
        for segment in 0..=SEGMENTS {
            // Segments are shortest near the camera, where they cover the most rows.
            let t = segment as f32 / SEGMENTS as f32;
            let depth = NEAR_DEPTH + (FAR_DEPTH - NEAR_DEPTH) * t * t * (0.35 + 0.65 * t);
            let step = depth - last_depth;
            last_depth = depth;

            let [from, to] = depth_curves.map(|curve| distance_at(depth, curve));
            let distance = from + (to - from) * view.theme_blend.share;
            let slice = view.journey.at(car_metres + f64::from(distance));
            let (curve, slope) = match view.toy {
                Some(toy) => (TOY_CURVE * toy.x, 0.0),
                None => (slice.curve, slice.slope),
            };

            // Integrate by the trapezium rule. The road is straight from the camera to the car.
            let turn = if depth > CAMERA_BEHIND {
                curve * BEND_PER_CURVE * step
            } else {
                0.0
            };
            let last_slope = self.samples.last().map_or(slope, |last| last.slope);
            shift += (heading + turn / 2.0) * step;
            rise += (slope + last_slope) / 2.0 * step;
            heading += turn;

            let scale = self.focal / depth;
            let centre = Vec2::new(
                self.middle + (shift - view.eye.offset as f32) * scale,
                self.horizon + (camera_height - rise) * scale,
            );
            // A road that comes back down the screen has gone over a crest.
            if centre.y > highest_row {
                clip_row = highest_row;
            }
            highest_row = highest_row.min(centre.y);

            self.samples.push(RoadSample {
                distance,
                centre,
                scale,
                clip_row,
                heading,
                slope,
            });
        }
    }

    /// The distances ahead of the car that are in view. The first is negative.
    pub fn distances(&self) -> Range<f32> {
        self.samples[0].distance..self.samples[SEGMENTS].distance
    }

    /// The row where the ground meets the sky.
    pub fn top_of_ground(&self) -> f32 {
        let rows = self.samples.iter().map(|sample| sample.centre.y);
        rows.fold(f32::MAX, f32::min)
    }

    pub fn depth_of(&self, sample: &RoadSample) -> f32 {
        self.focal / sample.scale
    }

    /// A depth that is out of view is taken to the nearest that is in it.
    pub fn at_depth(&self, depth: f32) -> RoadSample {
        let scale = self.focal / depth.max(NEAR_DEPTH);
        let next = self.samples.partition_point(|sample| sample.scale > scale);
        let next = next.clamp(1, SEGMENTS);
        let near = &self.samples[next - 1];
        let far = &self.samples[next];
        let share = (near.scale - scale) / (near.scale - far.scale);
        near.lerp_on_screen(far, share.clamp(0.0, 1.0))
    }

    /// `None` for a distance that is not in view.
    pub fn at(&self, distance: f32) -> Option<RoadSample> {
        let next = self
            .samples
            .partition_point(|sample| sample.distance < distance);
        let near = self.samples.get(next.checked_sub(1)?)?;
        let far = self.samples.get(next)?;
        let t = (distance - near.distance) / (far.distance - near.distance);
        let share_on_screen = t * near.scale / (t * near.scale + (1.0 - t) * far.scale);
        Some(near.lerp_on_screen(far, share_on_screen))
    }
}
