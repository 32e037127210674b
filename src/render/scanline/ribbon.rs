//! Where the road lies on the frame at each distance, found by walking away from the camera.
//!
//! The walk goes by depth, which sets the scale. The theme's depth curve then says how far along
//! the road each depth is, and so which row of the road's picture, which curve and which hill.

use bevy::math::{DVec3, Vec2};

use crate::{
    content::highway::theme::Depth,
    scene::{camera::Camera, highway::View},
    world::highway::leg::BEND_PER_CURVE,
};

/// How far the camera is behind the car, and above it.
pub const BEHIND: f32 = 7.5;
pub const ABOVE: f32 = 2.75;
const DEPTHS: [f32; 2] = [1.2, 727.5];
const STEPS: usize = 160;
/// With the easing curve, the horizon is this far ahead.
const EASED_METRES: f32 = 330.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    /// Along the road, ahead of the car.
    pub distance: f32,
    /// Where offset 0 is, in pixels.
    pub at: Vec2,
    /// Pixels to a metre.
    pub scale: f32,
    /// The row of the last crest before it, below which nothing here can be seen.
    pub clip: f32,
    /// How far the road has turned to the right of the camera, in radians, and how it climbs.
    pub heading: f32,
    pub slope: f32,
}

impl Spot {
    pub fn place(&self, offset: f32, height: f32) -> Vec2 {
        self.at + Vec2::new(offset, -height) * self.scale
    }
}

#[derive(Default)]
pub struct Ribbon {
    pub size: Vec2,
    pub focal: f32,
    /// The column that lies straight ahead.
    pub middle: f32,
    /// The row of the horizon on a level road, and as the camera now tilts.
    pub level_horizon: f32,
    pub horizon: f32,
    /// Near to far.
    pub spots: Vec<Spot>,
}

/// How far ahead of the car the road at this depth is.
pub fn distance_at(depth: f32, curve: Depth) -> f32 {
    match curve {
        // Behind the car it gives way to perspective, or what has been passed would stay in view for seconds.
        Depth::EaseOutQuad if depth < BEHIND => {
            (depth - BEHIND)
                * (1.0 + (EASED_METRES / (2.0 * BEHIND) - 1.0) / (1.0 + 2.5 * (BEHIND - depth)))
        }
        // The scale falls as (1 - t)², where t is the share of the way to the horizon.
        Depth::EaseOutQuad => EASED_METRES * (1.0 - (BEHIND / depth).sqrt()),
        Depth::Perspective => depth - BEHIND,
    }
}

impl Ribbon {
    pub fn lay(&mut self, view: &View, width: usize, height: usize, centre: f32) {
        self.middle = width as f32 * centre;
        self.size = Vec2::new(width as f32, height as f32);
        self.focal = Camera::looking(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y, view.spread)
            .focal_length(width, height);
        let pitch = view.toy.map_or(view.eye.pitch as f32, |_| 0.0);
        self.level_horizon =
            self.size.y / 2.0 - self.focal * (0.06 + view.toy.map_or(0.0, |toy| 0.3 * toy.y));
        self.horizon = self.level_horizon + pitch * self.focal;
        // The toy raises the camera with the horizon, so that the car stays where it is.
        let above = ABOVE + view.toy.map_or(0.0, |toy| 0.3 * toy.y * BEHIND);
        let (metres, curves) = (
            -view.car.pose.position.z,
            view.theme_blend
                .settings(view.highway)
                .map(|setting| setting.theme.depth),
        );

        self.spots.clear();
        let (mut last_depth, mut heading, mut across, mut rise) = (BEHIND, 0.0, 0.0, 0.0);
        let (mut highest, mut clip) = (f32::MAX, f32::MAX);
        for step in 0..=STEPS {
            let t = step as f32 / STEPS as f32;
            let depth = DEPTHS[0] + (DEPTHS[1] - DEPTHS[0]) * t * t * (0.35 + 0.65 * t);
            let [from, to] = curves.map(|curve| distance_at(depth, curve));
            let distance = from + (to - from) * view.theme_blend.share;
            let slice = view.journey.at(metres + f64::from(distance));
            let (curve, slope) = view
                .toy
                .map_or((slice.curve, slice.slope), |toy| (7.0 * toy.x, 0.0));
            let stride = depth - std::mem::replace(&mut last_depth, depth);
            let turn = if depth > BEHIND {
                curve * BEND_PER_CURVE * stride
            } else {
                0.0
            };
            across += (heading + turn / 2.0) * stride;
            rise += (slope + self.spots.last().map_or(slope, |last| last.slope)) / 2.0 * stride;
            heading += turn;
            let scale = self.focal / depth;
            let at = Vec2::new(
                self.middle + (across - view.eye.offset as f32) * scale,
                self.horizon + (above - pitch * BEHIND - rise) * scale,
            );
            (highest, clip) = (
                highest.min(at.y),
                if at.y > highest { highest } else { clip },
            );
            self.spots.push(Spot {
                distance,
                at,
                scale,
                clip,
                heading,
                slope,
            });
        }
    }

    pub fn range(&self) -> [f32; 2] {
        [0, STEPS].map(|step| self.spots[step].distance)
    }

    /// `None` behind the camera and beyond the view.
    pub fn at(&self, distance: f32) -> Option<Spot> {
        let next = self.spots.partition_point(|spot| spot.distance < distance);
        let (near, far) = (self.spots.get(next.checked_sub(1)?)?, self.spots.get(next)?);
        let t = (distance - near.distance) / (far.distance - near.distance);
        Some(Self::between(
            near,
            far,
            t * near.scale / (t * near.scale + (1.0 - t) * far.scale),
        ))
    }

    /// The spot that is `share` of the way across the frame from one to the next.
    pub fn between(near: &Spot, far: &Spot, share: f32) -> Spot {
        let scale = near.scale + (far.scale - near.scale) * share;
        let t = share * far.scale / scale;
        let mix = |a: f32, b: f32| a + (b - a) * t;
        let (distance, at) = (
            mix(near.distance, far.distance),
            near.at.lerp(far.at, share),
        );
        Spot {
            distance,
            at,
            scale,
            clip: far.clip,
            heading: mix(near.heading, far.heading),
            slope: mix(near.slope, far.slope),
        }
    }
}
