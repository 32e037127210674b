//! Lists the smoke, sparks and debris round the player's car, and the rain and snow in front of everything.

use bevy::math::{Vec2, Vec3, ops};

use super::{
    draw_list::{DrawList, UNCLIPPED},
    palette,
    road::{CAMERA_BEHIND, RoadSample},
    shape::{Polygon, Shape, SoftEllipse},
};
use crate::{
    content::{Colour, highway::map::Form},
    scene::particles::Puff,
    world::rng::Rng,
};

/// A spark's streak is the way that it has come in this long.
const STREAK_SECONDS: f32 = 0.03;
/// How many times as wide as a spark or a flame its glow is.
const GLOW_WIDTHS: f32 = 4.0;
/// How many times a chip turns over in its life.
const CHIP_TURNS: f32 = 3.0;
/// The share of its height with which a chip or a spark bounces.
const BOUNCE: f32 = 0.35;
/// The weather is in front of everything on the road.
const WEATHER_DISTANCE: f32 = -1e6;
/// In full rain or snow.
const MAX_DROPS: f32 = 150.0;
const RAIN_OPACITY: f32 = 0.7;
/// Driving this far takes every drop through its whole life.
const DROP_LIFE_METRES: f64 = 60.0;

pub fn add_puffs(list: &mut DrawList) {
    let view = list.view;
    let Some(at_car) = list.road.at(0.0).filter(|_| view.shows_car) else {
        return;
    };
    let light = palette::light(palette::themes(view), view.theme_blend.share).on(Vec3::Y);
    let is_full = list.quality.is_full();
    let mut puffs = PuffList {
        list,
        at_car,
        light,
    };
    for puff in &view.particles.puffs {
        puffs.add(puff, is_full);
    }
    if is_full {
        for puff in &view.impacts.fragments.puffs {
            puffs.add(puff, is_full);
        }
        // Dust is the ground's own colour.
        puffs.light *= puffs.list.palette.ground[1].lerp(Colour::WHITE, 0.25).rgb();
        for puff in &view.impacts.dust.puffs {
            puffs.add(puff, is_full);
        }
    }
}

/// Puffs stay close to the car, so they are drawn in true perspective whatever the theme's depth curve.
struct PuffList<'a, 'list> {
    list: &'a mut DrawList<'list>,
    at_car: RoadSample,
    light: Vec3,
}

impl PuffList<'_, '_> {
    fn project(&self, position: Vec3) -> Vec2 {
        let road = self.list.road;
        let vanishing_point = Vec2::new(road.middle, road.level_horizon);
        let at_cars_depth = self.at_car.project(position.x, position.y);
        let depth = (CAMERA_BEHIND - position.z).max(1.0);
        vanishing_point + (at_cars_depth - vanishing_point) * (CAMERA_BEHIND / depth)
    }

    fn add(&mut self, puff: &Puff, is_full: bool) {
        let (colour, radius, opacity) = puff.look(self.light);
        let depth = CAMERA_BEHIND - puff.position.z;
        // One that drifts close to the camera would fill the picture, so it fades out.
        let opacity = opacity * ((depth - 3.0) / 1.5).min(1.0);
        if opacity <= 0.03 {
            return;
        }
        let round = SoftEllipse {
            middle: self.project(puff.position),
            radii: Vec2::splat(radius * self.list.road.focal / depth),
            colour,
            opacity,
            is_light: false,
        };
        let is_heavy = is_full && puff.kind.lift < 0.0;
        match (is_heavy, is_full && puff.kind.glows) {
            (true, true) => self.add_spark(puff, round),
            (true, false) => self.add_chip(puff, round),
            (false, true) => {
                self.add_glow(puff, round);
                self.add_shape(puff, Shape::Ellipse(round));
            }
            (false, false) => self.add_shape(puff, Shape::Ellipse(round)),
        }
    }

    fn add_shape(&mut self, puff: &Puff, shape: Shape) {
        self.list.add(-puff.position.z, UNCLIPPED, shape);
    }

    fn add_glow(&mut self, puff: &Puff, round: SoftEllipse) {
        let glow = SoftEllipse {
            radii: round.radii * GLOW_WIDTHS,
            colour: puff.kind.end_colour,
            opacity: 0.25 * round.opacity,
            is_light: true,
            ..round
        };
        self.add_shape(puff, Shape::Ellipse(glow));
    }

    /// A streak along its motion past the car. A calm one is a dim dot.
    fn add_spark(&mut self, puff: &Puff, mut round: SoftEllipse) {
        let view = self.list.view;
        let position = bounced(puff.position);
        round.middle = self.project(position);
        if view.is_calm {
            round.radii *= 0.5;
            round.opacity *= 0.4;
            self.add_shape(puff, Shape::Ellipse(round));
            return;
        }
        let past_car = puff.velocity + Vec3::Z * view.speed;
        let tail = self.project(bounced(puff.position - past_car * STREAK_SECONDS));
        let ahead = (round.middle - tail).normalize_or(Vec2::X) * (0.35 * round.radii.x);
        let head = round.middle;
        let corners = [tail, head + ahead.perp(), head + ahead, head - ahead.perp()];
        self.add_glow(puff, round);
        self.add_polygon(puff, corners, round);
    }

    /// A flat shard that tumbles, and so catches the light and loses it.
    fn add_chip(&mut self, puff: &Puff, mut round: SoftEllipse) {
        let middle = self.project(bounced(puff.position));
        // Its sideways speed changes slowly, and tells it from the others.
        let angle = std::f32::consts::TAU * CHIP_TURNS * puff.age + 2.0 * puff.velocity.x;
        let turn = Vec2::new(ops::cos(angle), ops::sin(angle));
        let facing = ops::cos(1.7 * angle);
        let along = turn * (1.5 * round.radii.x);
        let across = turn.perp() * (round.radii.x * facing);
        let corners = [along, across, -0.7 * along + 0.4 * across, -across];
        round.colour = round.colour.lit(Vec3::splat(0.9 + 0.35 * facing));
        round.opacity = (3.0 * round.opacity).min(1.0);
        self.add_polygon(puff, corners.map(|corner| middle + corner), round);
    }

    /// It takes its colour and opacity from `round`.
    fn add_polygon(&mut self, puff: &Puff, corners: [Vec2; 4], round: SoftEllipse) {
        let polygon = Polygon {
            opacity: round.opacity,
            ..Polygon::new(corners, round.colour)
        };
        self.add_shape(puff, Shape::SmoothQuad(polygon));
    }
}

/// Particles fall through the road, so what is below it is shown as a bounce.
fn bounced(position: Vec3) -> Vec3 {
    position.with_y(position.y.max(-BOUNCE * position.y))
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
            let corners = [
                tail,
                tail + half_width * 0.5,
                head + half_width,
                head - half_width,
            ];
            list.shape_of(Polygon {
                opacity: RAIN_OPACITY,
                ..Polygon::new(corners, list.palette.fog().lerp(Colour::WHITE, 0.45))
            })
        } else {
            Shape::Ellipse(SoftEllipse {
                middle: head,
                radii: Vec2::splat(size + 0.5),
                colour: Colour::WHITE,
                opacity: 0.95,
                is_light: false,
            })
        };
        list.add(WEATHER_DISTANCE, UNCLIPPED, shape);
    }
}
