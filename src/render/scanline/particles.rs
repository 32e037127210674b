//! Lists the smoke and sparks round the player's car, and the rain and snow in front of everything.

use bevy::math::{Vec2, Vec3};

use super::{
    draw_list::{DrawList, UNCLIPPED},
    palette,
    road::CAMERA_BEHIND,
    shape::{Shape, SoftEllipse},
};
use crate::{
    content::{Colour, highway::map::Form},
    world::rng::Rng,
};

/// The weather is in front of everything on the road.
const WEATHER_DISTANCE: f32 = -1e6;
/// In full rain or snow.
const MAX_DROPS: f32 = 150.0;
/// Driving this far takes every drop through its whole life.
const DROP_LIFE_METRES: f64 = 60.0;

/// Puffs stay close to the car, so they are drawn in true perspective whatever the theme's depth curve.
pub fn add_puffs(list: &mut DrawList) {
    let view = list.view;
    let road = list.road;
    if !view.shows_car {
        return;
    }
    let Some(at_car) = road.at(0.0) else {
        return;
    };
    let light = palette::light(palette::themes(view), view.theme_blend.share).on(Vec3::Y);
    let vanishing_point = Vec2::new(road.middle, road.level_horizon);

    for puff in &view.particles.puffs {
        let (colour, radius, opacity) = puff.look(light);
        let depth = CAMERA_BEHIND - puff.position.z;
        // One that drifts close to the camera would fill the picture, so it fades out.
        let opacity = opacity * ((depth - 3.0) / 1.5).min(1.0);
        if opacity > 0.03 {
            let at_cars_depth = at_car.project(puff.position.x, puff.position.y);
            let ellipse = SoftEllipse {
                middle: vanishing_point
                    + (at_cars_depth - vanishing_point) * (CAMERA_BEHIND / depth),
                radii: Vec2::splat(radius * road.focal / depth),
                colour,
                opacity,
            };
            list.add(-puff.position.z, UNCLIPPED, Shape::Ellipse(ellipse));
        }
    }
}

/// How rain or snow moves.
struct Precipitation {
    seed: u64,
    /// How fast a drop ages while the car stands still.
    lives_per_second: f64,
    /// How far a drop drifts to the right and falls in its life, in focal lengths.
    fall: Vec2,
    is_streaked: bool,
}

const RAIN: Precipitation = Precipitation {
    seed: 1,
    lives_per_second: 1.5,
    fall: Vec2::new(0.03, 0.3),
    is_streaked: true,
};

const SNOW: Precipitation = Precipitation {
    seed: 0,
    lives_per_second: 0.25,
    fall: Vec2::new(0.03, 0.1),
    is_streaked: false,
};

pub fn add_weather(list: &mut DrawList) {
    let view = list.view;
    let palette = list.palette;
    if view.journey.at(-view.car.pose.position.z).form != Form::Tunnel {
        add_drops(list, &RAIN, palette.rain);
        add_drops(list, &SNOW, palette.snow);
    }
}

/// Drops stream out from the vanishing point, faster as the car speeds up. They have no state: the same seed gives the
/// same drops in every frame, and each one's age comes from the time and the distance driven.
fn add_drops(list: &mut DrawList, kind: &Precipitation, strength: f32) {
    let view = list.view;
    let road = list.road;
    let lives_driven = -view.car.pose.position.z / DROP_LIFE_METRES;
    let lives_waited = f64::from(view.seconds) * kind.lives_per_second;
    let dot_pixels = (road.frame_size.y / 360.0).max(1.0);
    let vanishing_point = Vec2::new(road.middle, road.horizon);

    let mut rng = Rng::new(kind.seed);
    for _ in 0..(strength * MAX_DROPS) as u32 {
        let start = Vec2::new(rng.signed(), rng.signed()) * Vec2::new(0.3, 0.22);
        let phase = f64::from(rng.unit());
        let age = (phase + lives_driven + lives_waited).fract() as f32;
        let pixel_at = |age: f32| {
            let depth = 1.15 - age;
            vanishing_point + (start + kind.fall * (age - 0.6)) * road.focal / depth
        };
        let head = pixel_at(age);
        let size = dot_pixels * (0.35 + 1.5 * age * age);

        let shape = if kind.is_streaked {
            let tail = pixel_at(age - 0.035);
            let half_width = Vec2::X * (0.4 * size).max(0.5);
            Shape::Quad {
                corners: [
                    tail,
                    tail + half_width * 0.5,
                    head + half_width,
                    head - half_width,
                ],
                colour: list.palette.fog().lerp(Colour::WHITE, 0.45),
            }
        } else {
            Shape::Ellipse(SoftEllipse {
                middle: head,
                radii: Vec2::splat(size + 0.5),
                colour: Colour::WHITE,
                opacity: 0.95,
            })
        };
        list.add(WEATHER_DISTANCE, UNCLIPPED, shape);
    }
}
