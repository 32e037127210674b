//! Cars and ghosts, with their shadows and lamps.

use bevy::math::{DMat3, Vec2, Vec3};

use super::{Lister, billboard, rectangle};
use crate::{
    content::Colour,
    render::{
        car::{SHADOW_COLOUR, for_each_front_face, for_each_quad},
        polygon::{DITHER_PIXELS, ShadowCaster, ShadowKind, TranslucentQuad},
    },
    scene::{
        car::CarLook,
        stunt::{OtherCar, Shadow},
    },
    sim::{Pose, stunt::car::RIDE_HEIGHT},
    world::{
        lamp::{Beam, Lamp},
        mesh::Face,
        model::Model,
    },
};

/// A ghost's faces go from the first colour to the second as they catch the light.
const GHOST_DARK: Colour = Colour::hex(0x1850c0);
const GHOST_LIGHT: Colour = Colour::hex(0x9fe8ff);
const GHOST_OPACITY: f32 = 0.55;

/// In the full picture, a car that is further off than this has only a plain shadow, and no headlights.
const DETAIL_METRES: f32 = 90.0;
/// The shadow under a car spreads and fades until the car is this high.
const SHADOW_RISE_METRES: f32 = 12.0;

const HEADLIGHT: Vec3 = Vec3::new(1.8, 1.55, 0.85);
const HEADLIGHT_REACH_METRES: f32 = 62.0;
/// One beam stands for both lamps. It starts behind and above them, so that it is as wide as the car at the bumper.
const HEADLIGHT_PLACE: Vec3 = Vec3::new(0.0, 0.6, -0.8);
const HEADLIGHT_DIP: f32 = 0.05;
const HEADLIGHT_EDGE_COSINE: f32 = 0.8;
/// Brake lights and a boost's flames light the road from here.
const TAIL_PLACE: Vec3 = Vec3::new(0.0, 0.1, 2.9);
const TAIL_REACH_METRES: f32 = 4.0;
const BRAKE_LIGHT: Vec3 = Vec3::new(1.8, 0.05, 0.0);
const FLAME_LIGHT: Vec3 = Vec3::new(2.0, 0.9, 0.1);
/// The share of that light which still shows by day.
const DAYTIME_TAIL_SHARE: f32 = 0.15;

impl Lister<'_> {
    pub(super) fn add_cars(&mut self) {
        let view = self.view;
        if let Some(car) = &view.car {
            self.add_car(view.model, car, view.shadow.as_ref());
        }
        if let Some(own) = &view.own
            && self.quality.is_full()
        {
            self.add_headlights(&own.pose);
            if own.is_boosting {
                self.add_tail_lamp(&own.pose, FLAME_LIGHT);
            }
        }
        for other in &view.others {
            self.add_other_car(other);
        }
    }

    /// One that is fading is a shell, and has no shadow.
    fn add_other_car(&mut self, other: &OtherCar) {
        let view = self.view;
        let offset = other.look.pose.position.as_vec3() - view.camera.position;
        if offset.dot(view.camera.forward) < -2.0 * other.model.radius() {
            // It is wholly behind the camera.
            return;
        }
        let density = (other.opacity * DITHER_PIXELS as f32).round() as u32;
        if density == DITHER_PIXELS {
            self.add_car(other.model, &other.look, other.shadow.as_ref());
            // On a set, where nobody drives, cars have their lights off.
            if view.own.is_some() && self.has_detail(&other.look) {
                self.add_headlights(&other.look.pose);
            }
        } else if density > 0 {
            for_each_front_face(other.model, &other.look, view.camera.position, |face| {
                let colour = face.colour(&other.look, &view.track.world.light);
                self.blend(TranslucentQuad::shell(
                    face.polygon.corners,
                    colour,
                    other.opacity,
                ));
            });
        }
    }

    pub(super) fn add_ghost(&mut self, ghost: &CarLook) {
        let view = self.view;
        for_each_front_face(view.model, ghost, view.camera.position, |face| {
            let brightness = face.shine(&view.track.world.light).rgb().max_element();
            let colour = GHOST_DARK.lerp(GHOST_LIGHT, 0.2 + brightness);
            self.blend(TranslucentQuad::shell(
                face.polygon.corners,
                colour,
                GHOST_OPACITY,
            ));
        });
    }

    fn has_detail(&self, car: &CarLook) -> bool {
        let distance = car
            .pose
            .position
            .as_vec3()
            .distance(self.view.camera.position);
        self.quality.is_full() && distance < DETAIL_METRES
    }

    fn add_car(&mut self, model: &Model, car: &CarLook, shadow: Option<&Shadow>) {
        if self.has_detail(car) {
            self.add_shaped_shadows(model, car, shadow);
            if car.braking {
                self.add_tail_lamp(&car.pose, BRAKE_LIGHT);
            }
        } else if let Some(shadow) = shadow {
            self.add_plain_shadow(shadow);
        }

        let view = self.view;
        let world = &view.track.world;
        for_each_front_face(model, car, view.camera.position, |front| {
            let polygon = &front.polygon;
            let colour = front.colour(car, &world.light);
            let mut face = Face::new(polygon, front.normal, colour, &world.textures);
            if front.is_lit_brake_light(car) {
                face.glow = Face::FULL_GLOW;
                // One that is seen from behind has a halo, a little way in front of it.
                if front.normal.dot(front.sight) < -0.6 {
                    let middle =
                        (polygon.corners[0] + polygon.corners[2]) / 2.0 - front.sight * 0.3;
                    let corners = billboard(&view.camera, middle, Vec2::new(0.42, 0.26));
                    let halo = TranslucentQuad::soft(corners, polygon.paint, 0.4, 1.0);
                    self.blend(halo.glowing(Face::FULL_GLOW));
                }
            }
            self.geometry.faces.push(face);
        });
    }

    fn add_plain_shadow(&mut self, shadow: &Shadow) {
        let axes = DMat3::from_quat(shadow.pose.rotation).as_mat3();
        let rise = rise_of(shadow);
        let corners = rectangle(
            shadow.pose.position.as_vec3(),
            axes.x_axis * (1.32 + 0.5 * rise) * shadow.scale,
            axes.z_axis * -(2.3 + 0.6 * rise) * shadow.scale,
        );
        let opacity = 0.62 - 0.22 * rise;
        let hardness = 2.2 - rise;
        self.blend(TranslucentQuad::shadow(
            corners,
            SHADOW_COLOUR,
            opacity,
            hardness,
        ));
    }

    /// One from the sun, and one straight onto the road. That shows in a loop and in the shade, and tells a jump's height.
    fn add_shaped_shadows(&mut self, model: &Model, car: &CarLook, shadow: Option<&Shadow>) {
        let foot = Vec3::Y * RIDE_HEIGHT as f32;
        let farthest = (model.max - foot).abs().max((model.min - foot).abs());
        let by_sun = ShadowCaster {
            centre: car.pose.position.as_vec3(),
            radius: farthest.length(),
            strength: 1.0,
            kind: ShadowKind::Sun,
        };
        let by_contact = shadow.map(|shadow| ShadowCaster {
            centre: shadow.pose.position.as_vec3(),
            strength: 0.6 - 0.25 * rise_of(shadow).sqrt(),
            kind: ShadowKind::Contact {
                normal: shadow.pose.up().as_vec3(),
                blur_metres: 0.22 + 0.3 * rise_of(shadow),
            },
            ..by_sun
        });
        let casters = [Some(by_sun), by_contact].into_iter().flatten();
        self.geometry.add_casters(casters, |quads| {
            for_each_quad(model, car, |corners| quads.push(corners));
        });
    }

    fn add_headlights(&mut self, pose: &Pose) {
        let darkness = self.view.track.world.darkness;
        if darkness > 0.0 {
            let direction = pose.forward().as_vec3() - pose.up().as_vec3() * HEADLIGHT_DIP;
            self.geometry.lamps.push(Lamp {
                position: pose.to_world(HEADLIGHT_PLACE.as_dvec3()).as_vec3(),
                colour: HEADLIGHT * darkness,
                reach_metres: HEADLIGHT_REACH_METRES,
                beam: Some(Beam {
                    direction: direction.normalize(),
                    edge_cosine: HEADLIGHT_EDGE_COSINE,
                }),
            });
        }
    }

    fn add_tail_lamp(&mut self, pose: &Pose, colour: Vec3) {
        self.geometry.lamps.push(Lamp {
            position: pose.to_world(TAIL_PLACE.as_dvec3()).as_vec3(),
            colour: colour * self.view.track.world.darkness.max(DAYTIME_TAIL_SHARE),
            reach_metres: TAIL_REACH_METRES,
            beam: None,
        });
    }
}

/// From 0 on the road to 1 high in the air.
fn rise_of(shadow: &Shadow) -> f32 {
    (shadow.height as f32 / SHADOW_RISE_METRES).clamp(0.0, 1.0)
}
