//! Lists the traffic, the ghosts and the players' cars, each as the sprite for the angle from which it is seen.

use bevy::math::{EulerRot, Vec2, ops};

use super::{
    baking::{HighwayKey, HighwayVariant, LightBlend},
    billboard::{Billboard, Tint},
    draw_list::DrawList,
    lighting,
    road::RoadSample,
    shadows,
    shape::{Shape, SoftEllipse},
};
use crate::{
    content::{Colour, Side},
    render::car::SHADOW_COLOUR,
    scene::car::CarLook,
    world::model::Model,
};

const INDICATOR: Colour = Colour::hex(0xffb020);
const GHOST: Colour = Colour::hex(0x70d0ff);
/// In 256ths.
const GHOST_TINT: u32 = 170;
const GHOST_OPACITY: f32 = 0.55;
/// A car behind the player's would fill the picture, so it fades away between these depths.
const FADING_DEPTHS: [f32; 2] = [4.9, 6.6];
/// One that passes wide of the camera hides nothing, and stays until these.
const WIDE_FADING_DEPTHS: [f32; 2] = [3.0, 4.2];
/// From where it counts as behind to where it counts as wide: metres from the camera to its nearer side.
const WIDE_METRES: [f32; 2] = [1.2, 2.6];
/// The darkness under a car has gone when it is this far off the ground.
const CONTACT_METRES: f32 = 0.8;
/// How strongly its lamps glow when it brakes by day.
const BRAKING_GLOW: f32 = 0.9;
/// A sprite has one scale, so a longer vehicle that was turned fully would reach across the road. It is turned less.
const FULL_TURN_MAX_METRES: f32 = 4.6;

/// The degrees between sprites. A tumbling car passes through many angles quickly, so it takes large steps.
const TUMBLING_STEP: i16 = 15;
const ROLL_STEP: i16 = 3;
const STEER_STEP: i16 = 20;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Player,
    Traffic,
    Ghost,
}

impl Role {
    /// The degrees of yaw and pitch between its sprites.
    fn angle_step(self) -> i16 {
        match self {
            Self::Player => 2,
            Self::Traffic => 4,
            Self::Ghost => 6,
        }
    }
}

pub fn add_cars(list: &mut DrawList) {
    let view = list.view;
    let own_model = view.model;
    for vehicle in view.traffic.iter().chain(&view.others) {
        if let Some(car) = CarInView::new(list, vehicle.model, &vehicle.look) {
            car.add(list, Role::Traffic);
            if let Some(side) = vehicle.blink {
                car.add_indicator(list, side);
            }
        }
    }
    for &pose in &view.ghosts {
        let look = CarLook {
            pose,
            ..CarLook::default()
        };
        if let Some(car) = CarInView::new(list, own_model, &look) {
            car.add(list, Role::Ghost);
        }
    }
    if view.shows_car
        && let Some(car) = CarInView::new(list, own_model, &view.car)
    {
        car.add(list, Role::Player);
    }
}

/// A car, and where it is on the screen.
struct CarInView<'a> {
    model_index: u16,
    model: &'a Model,
    look: &'a CarLook,
    sample: RoadSample,
    /// The pixel of its model's origin, and that of the road under it.
    origin: Vec2,
    foot: Vec2,
    /// How far to the right of straight ahead it is seen, and from how far above, in radians.
    bearing: f32,
    elevation: f32,
    opacity: f32,
}

impl<'a> CarInView<'a> {
    fn new<'list: 'a>(list: &DrawList<'list>, model_index: u16, look: &'a CarLook) -> Option<Self> {
        let view = list.view;
        let road = list.road;
        let model: &Model = &view.highway.models[usize::from(model_index)];
        let position = look.pose.position;
        let sample = road.at((view.car.pose.position.z - position.z) as f32)?;
        let origin = sample.project(position.x as f32, position.y as f32);
        let foot = sample.project(position.x as f32, 0.0);
        let aside = (position.x - view.eye.offset).abs() as f32 - model.max.x;
        let opacity = opacity_near_camera(road.depth_of(&sample), aside);
        if opacity <= 0.0 || !list.is_in_view(origin.x, model.radius() * sample.scale * 1.5) {
            return None;
        }

        let turn_share = (FULL_TURN_MAX_METRES / (model.max.z - model.min.z)).min(1.0);
        Some(Self {
            model_index,
            model,
            look,
            sample,
            origin,
            foot,
            bearing: turn_share * ops::atan((origin.x - road.middle) / road.focal),
            elevation: turn_share * ops::atan((foot.y - road.horizon) / road.focal) + sample.slope,
            opacity,
        })
    }

    fn add(&self, list: &mut DrawList, role: Role) {
        let sample = &self.sample;
        let key = self.sprite_key(LightBlend::of(list.view.theme_blend), role);
        let mut billboard = Billboard {
            key,
            origin: self.origin,
            // A far car grows from nothing.
            pixels_per_metre: sample.scale * list.fade_in(sample).max(0.01),
            tint: Tint {
                opacity: self.opacity,
                ..Tint::fogged(list.palette.fog(), list.palette.fog_share(sample.distance))
            },
            glow: 0.0,
            mirror_row: None,
        };
        if role == Role::Ghost {
            billboard.tint = Tint {
                opacity: GHOST_OPACITY * self.opacity,
                ..Tint::fogged(GHOST, GHOST_TINT)
            };
            // Behind any solid car that is level with it.
            billboard.add_to(list, sample.distance + 0.01, sample.clip_row);
            return;
        }
        if list.quality.is_full() {
            self.light(list, &mut billboard, role);
        }
        self.add_blob_shadow(list, key.yaw);
        billboard.add_to(list, sample.distance, sample.clip_row);
    }

    /// Gives it what the full picture has: a shadow, shade, headlights, glowing lamps and a reflection.
    fn light(&self, list: &mut DrawList, billboard: &mut Billboard, role: Role) {
        let sample = &self.sample;
        let position = self.look.pose.position.as_vec3();
        let half_width = self.model.max.x;
        let shade = lighting::shade_on_car(list, sample, position.x, half_width);
        billboard.tint.light = shade.light;
        if role != Role::Player {
            billboard.tint.light *= lighting::in_headlights(list, sample, position.x, half_width);
        }
        let braking = if self.look.braking { BRAKING_GLOW } else { 0.0 };
        billboard.glow = list.palette.glow.max(shade.tunnel).max(braking);
        if sample.centre.y < sample.clip_row {
            // The sprite is seen from above, and its reflection hangs from its nearer wheels.
            let to_wheels = 0.5 * self.model.max.z * ops::sin(self.elevation.max(0.0));
            billboard.mirror_row = Some(self.foot.y + to_wheels * sample.scale);
        }
        if self.opacity > 0.5 {
            shadows::add_car(list, billboard.key, sample, position);
        }
    }

    fn sprite_key(&self, light: LightBlend, role: Role) -> HighwayKey {
        let (yaw, pitch, _) = self.look.pose.rotation.to_euler(EulerRot::YXZ);

        // An oncoming vehicle is turned right round.
        let is_tumbling = pitch.abs() > 0.01 || ops::sin(yaw as f32).abs() > 0.72;
        let step = if is_tumbling {
            TUMBLING_STEP
        } else {
            role.angle_step()
        };
        let yaw_as_seen = ops::atan(self.sample.heading) - yaw as f32 - self.bearing;
        HighwayKey {
            model: self.model_index.into(),
            yaw: quantise(yaw_as_seen, step),
            pitch: quantise(pitch as f32, step),
            roll: quantise(self.look.body_roll as f32, ROLL_STEP),
            variant: HighwayVariant {
                light,
                elevation: quantise(self.elevation.clamp(0.0, 0.6), step.clamp(3, 4)) as i8,
                steer: quantise(self.look.steer as f32, STEER_STEP) as i8,
                is_braking: self.look.braking,
                is_close_up: true,
                ..HighwayVariant::default()
            },
        }
    }

    /// It widens as the car turns side on, and flattens as the car is seen from lower down. In the full picture it is
    /// only the darkness under the car.
    fn add_blob_shadow(&self, list: &mut DrawList, yaw_degrees: i16) {
        let length = self.model.max.z - self.model.min.z;
        let side_on = ops::sin(f32::from(yaw_degrees).to_radians()).abs();
        let radii_metres = Vec2::new(
            self.model.max.x * 1.3 + 0.4 * length * side_on,
            (0.62 * length * ops::sin(self.elevation.max(0.02))).max(0.1),
        );
        let height = self.look.pose.position.y as f32;
        let contact = if list.quality.is_full() {
            (1.0 - height / CONTACT_METRES).max(0.0)
        } else {
            1.0
        };
        let radii = radii_metres * self.sample.scale;
        let shadow = SoftEllipse {
            middle: self.foot + Vec2::Y * (0.2 * radii.y),
            radii,
            colour: SHADOW_COLOUR,
            opacity: 0.65 * list.fade_in(&self.sample) * self.opacity * contact,
            is_light: false,
        };
        // It is sorted a length further off, so that it also goes under a car alongside.
        list.add(
            self.sample.distance + length,
            self.sample.clip_row,
            Shape::Ellipse(shadow),
        );
    }

    fn add_indicator(&self, list: &mut DrawList, side: Side) {
        const HEIGHT_METRES: f32 = 0.85;
        let Some(rear) = list.road.at(self.sample.distance - self.model.max.z) else {
            return;
        };
        let offset =
            self.look.pose.position.x as f32 + side.sign() as f32 * self.model.max.x * 0.85;
        // It never shrinks so far that it cannot be seen.
        let radius = (0.42 * rear.scale).max(list.road.frame_size.y / 180.0);
        let lamp = SoftEllipse {
            middle: rear.project(offset, HEIGHT_METRES),
            radii: Vec2::splat(radius),
            colour: INDICATOR,
            opacity: self.opacity,
            is_light: false,
        };
        list.add(
            self.sample.distance,
            self.sample.clip_row,
            Shape::Ellipse(lamp),
        );
    }
}

/// From 0 to 1. `aside` is how far the car's nearer side is from the camera's line of sight.
fn opacity_near_camera(depth: f32, aside: f32) -> f32 {
    let ramp = |value: f32, [from, to]: [f32; 2]| ((value - from) / (to - from)).clamp(0.0, 1.0);
    let if_wide = ramp(depth, WIDE_FADING_DEPTHS) * ramp(aside, WIDE_METRES);
    ramp(depth, FADING_DEPTHS).max(if_wide)
}

/// An angle in degrees, to the nearest multiple of `step`.
fn quantise(radians: f32, step: i16) -> i16 {
    (radians.to_degrees() / f32::from(step)).round() as i16 * step
}
