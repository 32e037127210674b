//! Hands a stunt scene to the polygon renderer: cars, gates, shadows and particles.

use bevy::math::{DMat3, Mat3, Vec2, Vec3};

use super::{
    Target,
    car::{colour_of, for_each_polygon},
    polygon::{Cast, Polygons, Veil},
    stopwatch::Stage,
};
use crate::{
    content::{Colour, model::Finish},
    scene::{
        Scene,
        camera::Camera,
        car::CarLook,
        stunt::{Shadow, View},
    },
    world::{
        gate::{Gate, Kind},
        mesh::{Face, area_vector},
    },
};

const GHOST: Colour = Colour::hex(0x9fe8ff);
const CHECKPOINT: Colour = Colour::hex(0x38f0ff);
const FINISH: Colour = Colour::hex(0xffd23c);
const BLINKS_PER_SECOND: f32 = 2.0;

#[derive(Default)]
pub struct Painter {
    polygons: Polygons,
    cast: Cast,
}

impl Painter {
    pub fn draw(&mut self, view: &View, scene: &Scene, target: Target) {
        let mut lap = target.darkroom.stopwatch.lap();
        let cast = &mut self.cast;
        cast.clear();
        cast.veils.extend(
            view.particles
                .marks
                .iter()
                .map(|mark| (mark.corners, Veil::tint(mark.colour, mark.opacity))),
        );
        if let Some(shadow) = &view.shadow {
            add_shadow(cast, shadow);
        }
        if let Some(car) = &view.car {
            add_car(cast, view, car);
        }
        for ghost in &view.ghosts {
            for_each_polygon(
                &view.track.car,
                ghost,
                view.camera.position,
                |polygon, normal, sight| {
                    let colour =
                        view.track
                            .stage
                            .light
                            .shine(polygon.paint, polygon.finish, normal, sight);
                    cast.veils.push((
                        polygon.corners,
                        Veil::dither(
                            Colour::hex(0x1850c0).lerp(GHOST, 0.2 + colour.rgb().max_element()),
                            8,
                        ),
                    ));
                },
            );
        }
        for (number, gate) in scene.course.gates.iter().enumerate() {
            add_gate(cast, gate, view.progress.awaits(number, gate), view);
        }
        add_puffs(cast, view);
        cast.veils.extend(
            scene
                .sketch
                .faces
                .iter()
                .map(|&(corners, colour)| (corners, Veil::tint(colour, colour.opacity()))),
        );
        lap.mark(Stage::Setup);
        self.polygons.frozen = None;
        if let Some(camera) = &view.culling {
            self.polygons.draw(
                &view.track.stage,
                cast,
                camera,
                Target {
                    frame: &mut *target.frame,
                    ..target
                },
            );
            self.polygons.freeze();
        }
        self.polygons
            .draw(&view.track.stage, cast, &view.camera, target);
    }
}

fn add_car(cast: &mut Cast, view: &View, car: &CarLook) {
    let stage = &view.track.stage;
    for_each_polygon(
        &view.track.car,
        car,
        view.camera.position,
        |polygon, normal, sight| {
            let is_lit = car.braking && polygon.finish == Finish::BrakeLight;
            let colour = colour_of(polygon, car, &stage.light, normal, sight);
            cast.faces
                .push(Face::new(polygon, normal, colour, &stage.textures));
            if is_lit && normal.dot(sight) < -0.6 {
                let middle = (polygon.corners[0] + polygon.corners[2]) / 2.0 - sight * 0.3;
                cast.veils.push((
                    facing(&view.camera, middle, Vec2::new(0.42, 0.26)),
                    Veil::soft(polygon.paint, 0.4, 1.0),
                ));
            }
        },
    );
}

fn rectangle(middle: Vec3, right: Vec3, up: Vec3) -> [Vec3; 4] {
    [
        middle - right - up,
        middle + right - up,
        middle + right + up,
        middle - right + up,
    ]
}

fn facing(camera: &Camera, middle: Vec3, radii: Vec2) -> [Vec3; 4] {
    rectangle(middle, camera.right() * radii.x, camera.up * radii.y)
}

/// It spreads and fades as the car rises.
fn add_shadow(cast: &mut Cast, shadow: &Shadow) {
    let axes = DMat3::from_quat(shadow.pose.rotation).as_mat3();
    let rise = (shadow.height as f32 / 12.0).clamp(0.0, 1.0);
    let corners = rectangle(
        shadow.pose.position.as_vec3(),
        axes.x_axis * (1.32 + 0.5 * rise),
        axes.z_axis * -(2.3 + 0.6 * rise),
    );
    cast.veils.push((
        corners,
        Veil::shadow(Colour::hex(0x0c1028), 0.62 - 0.22 * rise, 2.2 - 1.0 * rise),
    ));
}

fn add_gate(cast: &mut Cast, gate: &Gate, is_waiting: bool, view: &View) {
    let is_bright =
        is_waiting && (view.is_calm || (view.seconds * BLINKS_PER_SECOND).fract() < 0.6);
    let colour = if gate.kind == Kind::Finish {
        FINISH
    } else {
        CHECKPOINT
    };
    let (axes, centre, half) = (
        DMat3::from_quat(gate.rotation).as_mat3(),
        gate.centre.as_vec3(),
        gate.half_size.as_vec3(),
    );
    if gate.is_arch {
        if is_waiting {
            // A curtain that is thickest at the top, so that the road beyond stays plain to see.
            let side = (view.camera.position - centre).dot(axes.z_axis).signum();
            for (band, density) in [1, 1, 2, 4, 8].into_iter().enumerate() {
                let middle = centre + axes.y_axis * (half.y * (0.32 * band as f32 - 0.84));
                let corners = rectangle(
                    middle,
                    axes.x_axis * (half.x * side),
                    axes.y_axis * (half.y * 0.16),
                );
                cast.veils.push((
                    corners,
                    Veil::dither(colour, if is_bright { density } else { density / 2 }),
                ));
            }
        }
    } else if is_waiting || gate.kind == Kind::Finish {
        let spin = Mat3::from_rotation_y(view.seconds * 2.0);
        for side in 0..8 {
            let [x, y, z] = [0, 1, 2].map(|axis| {
                spin.col(axis)
                    * ([2.0, 1.3, 2.0][axis] * if side >> axis & 1 == 0 { 1.0 } else { -1.0 })
            });
            let corners = if x.cross(y).dot(z) > 0.0 {
                [x, y, z, z]
            } else {
                [y, x, z, z]
            };
            let lit = colour.lit(
                view.track
                    .stage
                    .light
                    .on(area_vector(&corners).normalize())
                    .lerp(Vec3::ONE, 0.4),
            );
            cast.veils.push((
                corners.map(|corner| corner + centre),
                Veil::dither(lit, if is_bright { 8 } else { 4 }),
            ));
        }
    }
}

fn add_puffs(cast: &mut Cast, view: &View) {
    let daylight = view.track.stage.light.on(Vec3::Y);
    for puff in &view.particles.puffs {
        let at = puff.position - puff.velocity * view.particle_lead_seconds;
        let (colour, radius, opacity) = puff.look(daylight);
        // One that drifts close to the camera would fill the picture.
        let opacity =
            opacity * (((at - view.camera.position).dot(view.camera.forward) - 2.0) / 1.5).min(1.0);
        if opacity > 0.03 {
            let veil = Veil::soft(colour, opacity, if radius < 0.2 { 4.0 } else { 1.3 });
            cast.veils
                .push((facing(&view.camera, at, Vec2::splat(radius)), veil));
        }
    }
}
