//! Lists a frame's sprites: parallax layers, scenery and cars; and its particles and weather.

use bevy::math::{EulerRot, Vec2, Vec3, ops};

use super::{
    Easel,
    bakery::{LIGHT_STEPS, Order},
    palette,
    ribbon::{ABOVE, BEHIND, Spot},
    shape::Shape,
    sprite::{Haze, Placed},
};
use crate::{
    content::{Colour, Side, highway::map::Form},
    scene::car::CarLook,
    world::rng::Rng,
};

/// Parallax layers are behind everything on the road, and the weather is in front of it all.
const SKY: f32 = 1e6;
const SCREEN: f32 = -1e6;
/// Scenery is turned this many degrees, to show the side that faces the road.
const SCENERY_TURN: i16 = 20;
/// Things grow out of the ground over this share of the view's far end, so that none pops in.
const EMERGING: f32 = 0.2;
const INDICATOR: Colour = Colour::hex(0xffb020);
const GHOST: Colour = Colour::hex(0x70d0ff);

pub fn add_all(easel: &mut Easel) {
    let view = easel.view;
    add_layers(easel, 0, view.theme_blend.share);
    if view.theme_blend.share > 0.0 {
        add_layers(easel, 1, 1.0 - view.theme_blend.share);
    }
    add_scenery(easel);
    for traffic in &view.traffic {
        if let Some(spot) = add_car(easel, traffic.model, &traffic.look, 4, false) {
            add_indicator(easel, traffic.model, &traffic.look, &spot, traffic.blink);
        }
    }
    for &pose in &view.ghosts {
        add_car(
            easel,
            view.highway.fixtures.car,
            &CarLook {
                pose,
                ..CarLook::default()
            },
            6,
            true,
        );
    }
    if view.shows_car {
        add_car(easel, view.highway.fixtures.car, &view.car, 2, false);
        add_puffs(easel);
    }
    if view.journey.at(-view.car.pose.position.z).form != Form::Tunnel {
        add_weather(easel);
    }
}

impl Easel<'_> {
    /// A sprite with its model's origin at a pixel, unfogged.
    fn place(&mut self, order: Order, at: Vec2, pixels_a_metre: f32) -> Placed {
        let index = self.bakery.sprite(self.view.highway, order, pixels_a_metre);
        let scale = pixels_a_metre / self.bakery.sprites[index].pixels_a_metre;
        // On a whole pixel, so that a distant sprite keeps its look as it moves.
        let corner = at.round() - self.bakery.sprites[index].anchor * scale;
        Placed {
            sprite: index,
            corner,
            scale,
            fog: self.palette.fog(),
            fog_share: 0,
            haze: None,
            is_ghost: false,
        }
    }

    /// Whether something that reaches so many pixels from a column can be in the frame.
    fn is_in_view(&self, x: f32, reach: f32) -> bool {
        x + reach > 0.0 && x - reach < self.ribbon.size.x
    }

    /// From 1 for what is near down to 0 at the end of the view.
    pub fn emerged(&self, spot: &Spot) -> f32 {
        ((1.0 - spot.distance / self.ribbon.range()[1]) / EMERGING).min(1.0)
    }
}

/// One of the two themes' layers. As a theme goes, its land sinks and its sky rises out of view.
fn add_layers(easel: &mut Easel, which: usize, gone: f32) {
    let (view, ribbon) = (easel.view, easel.ribbon);
    let stage = view.theme_blend.stages[which];
    let unit = ribbon.size.y.min(ribbon.size.x * 9.0 / 16.0);
    let period = (4.0 * 16.0 / 9.0 * unit).max(1.5 * ribbon.size.x);
    let ground = ribbon
        .spots
        .iter()
        .map(|spot| spot.at.y)
        .fold(f32::MAX, f32::min);
    let heading = view.eye.headings[which] + view.toy.map_or(0.0, |toy| 2.0 * f64::from(toy.x));
    for (index, ornament) in view.highway.stages[stage]
        .setting
        .ornaments
        .iter()
        .enumerate()
    {
        let model = &view.highway.models[usize::from(ornament.model)];
        let pixels_a_metre = ornament.height * unit / model.max.y.max(0.01);
        let turns =
            f64::from(ornament.place) - heading * f64::from(0.6 * ornament.slide * unit / period);
        let x = ribbon.middle + (turns - turns.round()) as f32 * period;
        if !easel.is_in_view(x, model.radius() * pixels_a_metre * 1.2) {
            continue;
        }
        let is_aloft = ornament.lift > 0.02;
        let departure = if is_aloft {
            -ribbon.size.y * gone * gone
        } else {
            (ornament.height + ornament.lift) * unit * gone * 1.05
        };
        let y = ribbon.horizon - ornament.lift * unit
            + departure
            + (ribbon.horizon - ribbon.level_horizon).max(0.0) * 0.15 * ornament.slide;
        let order = Order {
            model: ornament.model,
            light: [stage as u8, stage as u8, 0],
            mirrored: ornament.mirrored,
            ..Order::default()
        };
        let placed = Placed {
            fog: easel.palette.sky(if is_aloft {
                (ribbon.horizon - y) / ribbon.focal
            } else {
                0.0
            }),
            fog_share: (ornament.haze * 256.0) as u32,
            haze: (!is_aloft).then_some(Haze {
                horizon: ribbon.horizon,
                depth: 0.04 * unit * ornament.haze + 1e-3,
            }),
            ..easel.place(order, Vec2::new(x, y + 1.0), pixels_a_metre)
        };
        easel.add(
            SKY - index as f32,
            ground.min(ribbon.horizon + 1.0),
            Shape::Sprite(placed),
        );
    }
}

fn add_scenery(easel: &mut Easel) {
    let (view, [near, far]) = (easel.view, easel.ribbon.range());
    let metres = -view.car.pose.position.z;
    for (at, prop, leg) in view
        .journey
        .props(metres + f64::from(near), metres + f64::from(far))
    {
        let Some(spot) = easel.ribbon.at((at - metres) as f32) else {
            continue;
        };
        let model = &view.highway.models[usize::from(prop.model)];
        let (foot, pixels_a_metre) = (spot.place(prop.offset, 0.0), spot.scale * prop.scale);
        let (reach, top) = (
            model.radius() * pixels_a_metre,
            model.max.y * pixels_a_metre,
        );
        if !easel.is_in_view(foot.x, 1.5 * reach) || foot.y - top > spot.clip {
            continue;
        }
        let stage = leg.stages[0] as u8;
        let turn = prop.side.map_or(0, |side| {
            if side == Side::Left && !prop.mirrored {
                SCENERY_TURN
            } else {
                -SCENERY_TURN
            }
        });
        let order = Order {
            model: prop.model,
            light: [stage, stage, 0],
            turn: [turn, 0, 0],
            mirrored: prop.mirrored,
            ..Order::default()
        };
        let placed = easel.place(
            order,
            foot + Vec2::Y * (top * (1.0 - easel.emerged(&spot))),
            pixels_a_metre,
        );
        if prop.side.is_some() && spot.distance < 140.0 && spot.at.y < spot.clip {
            let radii = Vec2::new(
                0.8 * reach,
                (0.5 * reach * ABOVE * spot.scale / easel.ribbon.focal).min(0.12 * reach),
            );
            let opacity = 0.3 * (1.0 - spot.distance / 140.0).min(1.0);
            easel.add(
                spot.distance,
                spot.clip,
                Shape::Blot {
                    middle: foot + Vec2::X * (0.25 * reach),
                    radii,
                    colour: Colour::hex(0x0c1028),
                    opacity,
                },
            );
        }
        easel.add(
            spot.distance,
            spot.clip.min(foot.y + 1.0),
            Shape::Sprite(Placed {
                fog_share: easel.palette.fog_at(spot.distance),
                ..placed
            }),
        );
    }
}

/// Draws a car from the angle at which it is seen, to the nearest `step` degrees. Returns where it is.
fn add_car(
    easel: &mut Easel,
    model: u16,
    car: &CarLook,
    step: i16,
    is_ghost: bool,
) -> Option<Spot> {
    let (view, ribbon) = (easel.view, easel.ribbon);
    let spot = ribbon.at((view.car.pose.position.z - car.pose.position.z) as f32)?;
    let (size, depth) = (
        &view.highway.models[usize::from(model)],
        ribbon.focal / spot.scale,
    );
    let [foot, at] = [0.0, car.pose.position.y as f32]
        .map(|height| spot.place(car.pose.position.x as f32, height));
    if depth < 3.0 || !easel.is_in_view(at.x, size.radius() * spot.scale * 1.5) {
        return None;
    }
    let (yaw, pitch, _) = car.pose.rotation.to_euler(EulerRot::YXZ);
    // A sprite has one scale, so a long vehicle that was turned fully would reach across the road.
    let turning = (4.6 / (size.max.z - size.min.z)).min(1.0);
    let bearing = turning * ops::atan((at.x - ribbon.middle) / ribbon.focal);
    let elevation = turning * ops::atan((foot.y - ribbon.horizon) / ribbon.focal) + spot.slope;
    // A tumbling car passes through many angles, and needs fewer of them.
    let step = if pitch.abs() > 0.01 || yaw.abs() > 0.8 {
        15
    } else {
        step
    };
    let degrees =
        |radians: f32, step: i16| (radians.to_degrees() / f32::from(step)).round() as i16 * step;
    let order = Order {
        model,
        light: [
            view.theme_blend.stages[0] as u8,
            view.theme_blend.stages[1] as u8,
            (view.theme_blend.share * LIGHT_STEPS).round() as u8,
        ],
        turn: [
            degrees(ops::atan(spot.heading) - yaw as f32 - bearing, step),
            degrees(pitch as f32, step),
            degrees(car.lean[1] as f32, 3),
        ],
        elevation: degrees(elevation.clamp(0.0, 0.6), step.clamp(3, 4)) as i8,
        steer: degrees(car.steer as f32, 20) as i8,
        braking: car.braking,
        is_close: true,
        ..Order::default()
    };
    let placed = easel.place(order, at, spot.scale * easel.emerged(&spot).max(0.01));
    if is_ghost {
        easel.add(
            spot.distance + 0.01,
            spot.clip,
            Shape::Sprite(Placed {
                fog: GHOST,
                fog_share: 170,
                is_ghost,
                ..placed
            }),
        );
        return Some(spot);
    }
    let (length, sideways) = (
        size.max.z - size.min.z,
        ops::sin(f32::from(order.turn[0]).to_radians()).abs(),
    );
    let radii = Vec2::new(
        size.max.x * 1.3 + 0.4 * length * sideways,
        (0.62 * length * ops::sin(elevation.max(0.02))).max(0.1),
    ) * spot.scale;
    let shadow = Shape::Blot {
        middle: foot + Vec2::Y * (0.2 * radii.y),
        radii,
        colour: Colour::hex(0x0c1028),
        opacity: 0.65 * easel.emerged(&spot),
    };
    easel.add(spot.distance + length, spot.clip, shadow);
    easel.add(
        spot.distance,
        spot.clip,
        Shape::Sprite(Placed {
            fog_share: easel.palette.fog_at(spot.distance),
            ..placed
        }),
    );
    Some(spot)
}

fn add_indicator(easel: &mut Easel, model: u16, car: &CarLook, spot: &Spot, side: Option<Side>) {
    let size = &easel.view.highway.models[usize::from(model)];
    let (Some(side), Some(rear)) = (side, easel.ribbon.at(spot.distance - size.max.z)) else {
        return;
    };
    let middle = rear.place(
        car.pose.position.x as f32 + side.sign() as f32 * size.max.x * 0.85,
        0.85,
    );
    let radii = Vec2::splat((0.42 * rear.scale).max(easel.ribbon.size.y / 180.0));
    easel.add(
        spot.distance,
        spot.clip,
        Shape::Blot {
            middle,
            radii,
            colour: INDICATOR,
            opacity: 1.0,
        },
    );
}

/// Puffs stay close to the car, and are drawn in its own perspective whatever the depth curve.
fn add_puffs(easel: &mut Easel) {
    let (view, ribbon) = (easel.view, easel.ribbon);
    let Some(spot) = ribbon.at(0.0) else { return };
    let light = palette::light(
        view.theme_blend
            .settings(view.highway)
            .map(|setting| &setting.theme),
        view.theme_blend.share,
    )
    .on(Vec3::Y);
    let vanishing = Vec2::new(ribbon.middle, ribbon.level_horizon);
    for puff in &view.particles.puffs {
        let (depth, (colour, radius, opacity)) = (BEHIND - puff.position.z, puff.look(light));
        let opacity = opacity * ((depth - 3.0) / 1.5).min(1.0);
        if opacity > 0.03 {
            let middle = vanishing
                + (spot.place(puff.position.x, puff.position.y) - vanishing) * (BEHIND / depth);
            easel.add(
                -puff.position.z,
                f32::MAX,
                Shape::Blot {
                    middle,
                    radii: Vec2::splat(radius * ribbon.focal / depth),
                    colour,
                    opacity,
                },
            );
        }
    }
}

/// Drops and flakes stream out from the middle of the picture, faster as the car speeds up.
fn add_weather(easel: &mut Easel) {
    let (view, ribbon, palette) = (easel.view, easel.ribbon, easel.palette);
    let (travel, dot) = (
        -view.car.pose.position.z / 60.0,
        (ribbon.size.y / 360.0).max(1.0),
    );
    let vanishing = Vec2::new(ribbon.middle, ribbon.horizon);
    for (amount, falling, is_rain) in [(palette.rain, 1.5, true), (palette.snow, 0.25, false)] {
        let mut rng = Rng::new(is_rain.into());
        for _ in 0..(amount * 150.0) as u32 {
            let (start, phase) = (
                Vec2::new(rng.signed(), rng.signed()) * Vec2::new(0.3, 0.22),
                f64::from(rng.unit()),
            );
            let age = (phase + travel + f64::from(view.seconds) * falling).fract() as f32;
            let place = |age: f32| {
                vanishing
                    + (start + Vec2::new(0.03, if is_rain { 0.3 } else { 0.1 }) * (age - 0.6))
                        * ribbon.focal
                        / (1.15 - age)
            };
            let (head, size) = (place(age), dot * (0.35 + 1.5 * age * age));
            let shape = if is_rain {
                let (tail, wide) = (place(age - 0.035), Vec2::X * (0.4 * size).max(0.5));
                Shape::Quad(
                    [tail, tail + wide * 0.5, head + wide, head - wide],
                    palette.fog().lerp(Colour::WHITE, 0.45),
                )
            } else {
                Shape::Blot {
                    middle: head,
                    radii: Vec2::splat(size + 0.5),
                    colour: Colour::WHITE,
                    opacity: 0.95,
                }
            };
            easel.add(SCREEN, f32::MAX, shape);
        }
    }
}
