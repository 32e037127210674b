//! Hands a stunt scene to the polygon renderer: cars, gates, shadows and particles.

use std::iter;

use bevy::math::{DMat3, Mat3, Vec2, Vec3};

use super::{
    Target,
    car::{SHADOW_COLOUR, for_each_front_face},
    polygon::{DynamicGeometry, PolygonRenderer, TranslucentQuad},
    stopwatch::FrameStage,
};
use crate::{
    content::Colour,
    scene::{
        Scene,
        camera::Camera,
        car::CarLook,
        debug_draw::DebugFace,
        particles::Particles,
        stunt::{OtherCar, Shadow, View},
    },
    world::{
        gate::{Gate, GateKind},
        mesh::{Face, area_vector},
        model::Model,
    },
};

/// A ghost's faces go from the first colour to the second as they catch the light.
const GHOST_DARK: Colour = Colour::hex(0x1850c0);
const GHOST_LIGHT: Colour = Colour::hex(0x9fe8ff);
const CHECKPOINT: Colour = Colour::hex(0x38f0ff);
const FINISH: Colour = Colour::hex(0xffd23c);
const BLINKS_PER_SECOND: f32 = 2.0;
/// The pixels in a dither's pattern.
const DITHER_PIXELS: u32 = 16;
/// How many of them a ghost or a gate covers at its thickest.
const FULL_DENSITY: u32 = 8;
/// The densities of the strips of an arch's curtain, from the bottom. It is thin there, so the road shows through.
const CURTAIN_DENSITIES: [u32; 5] = [1, 1, 2, 4, FULL_DENSITY];
/// From the middle of a gate's diamond to its corners.
const DIAMOND_RADII: Vec3 = Vec3::new(2.0, 1.3, 2.0);

#[derive(Default)]
pub struct StuntRenderer {
    polygons: PolygonRenderer,
    geometry: DynamicGeometry,
}

impl StuntRenderer {
    pub fn draw(&mut self, view: &View, scene: &Scene, target: Target) {
        let mut lap = target.post_process.stopwatch.lap();
        list_geometry(&mut self.geometry, view, scene);
        lap.end_stage(FrameStage::Setup);

        let world = &view.track.world;
        self.polygons.unfreeze_culling();
        if let Some(culling_camera) = &view.culling {
            // Occlusion is found by drawing, so draw from that camera first to learn which chunks it shows.
            let same_target = Target {
                frame: &mut *target.frame,
                ..target
            };
            self.polygons
                .draw(world, &self.geometry, culling_camera, same_target);
            self.polygons.freeze_culling();
        }
        self.polygons
            .draw(world, &self.geometry, &view.camera, target);
    }
}

/// Translucent quads are blended in the order that they are listed here.
fn list_geometry(geometry: &mut DynamicGeometry, view: &View, scene: &Scene) {
    geometry.clear();
    let others_particles = view.others.iter().filter_map(|other| other.particles);
    let all_particles = iter::once(view.particles).chain(others_particles);
    for skid in all_particles.clone().flat_map(|particles| &particles.marks) {
        geometry.translucent.push(TranslucentQuad::tint(
            skid.corners,
            skid.colour,
            skid.opacity,
        ));
    }
    if let Some(shadow) = &view.shadow {
        add_shadow(geometry, shadow);
    }
    if let Some(car) = &view.car {
        add_car(geometry, view, view.model, car);
    }
    for other in &view.others {
        add_other_car(geometry, view, other);
    }
    for ghost in &view.ghosts {
        add_ghost(geometry, view, ghost);
    }
    for (number, gate) in scene.course.gates.iter().enumerate() {
        add_gate(geometry, view, gate, number);
    }
    for particles in all_particles {
        add_puffs(geometry, view, particles);
    }
    for &DebugFace { corners, colour } in &scene.debug_draw.faces {
        geometry
            .translucent
            .push(TranslucentQuad::tint(corners, colour, colour.opacity()));
    }
}

/// It spreads and fades as the car rises.
fn add_shadow(geometry: &mut DynamicGeometry, shadow: &Shadow) {
    let axes = DMat3::from_quat(shadow.pose.rotation).as_mat3();
    let rise = (shadow.height as f32 / 12.0).clamp(0.0, 1.0);
    let corners = rectangle(
        shadow.pose.position.as_vec3(),
        axes.x_axis * (1.32 + 0.5 * rise) * shadow.scale,
        axes.z_axis * -(2.3 + 0.6 * rise) * shadow.scale,
    );
    let opacity = 0.62 - 0.22 * rise;
    let hardness = 2.2 - rise;
    geometry.translucent.push(TranslucentQuad::shadow(
        corners,
        SHADOW_COLOUR,
        opacity,
        hardness,
    ));
}

fn add_car(geometry: &mut DynamicGeometry, view: &View, model: &Model, car: &CarLook) {
    let world = &view.track.world;
    for_each_front_face(model, car, view.camera.position, |face| {
        let polygon = &face.polygon;
        let colour = face.colour(car, &world.light);
        geometry
            .faces
            .push(Face::new(polygon, face.normal, colour, &world.textures));

        // A brake light that is seen from behind has a halo, a little way in front of it.
        if face.is_lit_brake_light(car) && face.normal.dot(face.sight) < -0.6 {
            let middle = (polygon.corners[0] + polygon.corners[2]) / 2.0 - face.sight * 0.3;
            let corners = billboard(&view.camera, middle, Vec2::new(0.42, 0.26));
            geometry
                .translucent
                .push(TranslucentQuad::soft(corners, polygon.paint, 0.4, 1.0));
        }
    });
}

/// One that is fading is drawn with screen-door transparency, and has no shadow.
fn add_other_car(geometry: &mut DynamicGeometry, view: &View, other: &OtherCar) {
    let offset = other.look.pose.position.as_vec3() - view.camera.position;
    if offset.dot(view.camera.forward) < -2.0 * other.model.radius() {
        // It is wholly behind the camera.
        return;
    }
    let density = (other.opacity * DITHER_PIXELS as f32).round() as u32;
    if density == DITHER_PIXELS {
        if let Some(shadow) = &other.shadow {
            add_shadow(geometry, shadow);
        }
        add_car(geometry, view, other.model, &other.look);
    } else if density > 0 {
        for_each_front_face(other.model, &other.look, view.camera.position, |face| {
            let colour = face.colour(&other.look, &view.track.world.light);
            let quad = TranslucentQuad::dither(face.polygon.corners, colour, density);
            geometry.translucent.push(quad);
        });
    }
}

fn add_ghost(geometry: &mut DynamicGeometry, view: &View, ghost: &CarLook) {
    for_each_front_face(view.model, ghost, view.camera.position, |face| {
        let brightness = face.shine(&view.track.world.light).rgb().max_element();
        let colour = GHOST_DARK.lerp(GHOST_LIGHT, 0.2 + brightness);
        geometry.translucent.push(TranslucentQuad::dither(
            face.polygon.corners,
            colour,
            FULL_DENSITY,
        ));
    });
}

/// A gate blinks while it would count. An arch then has a curtain, and any other gate is a spinning diamond.
fn add_gate(geometry: &mut DynamicGeometry, view: &View, gate: &Gate, number: usize) {
    let would_count = view.progress.awaits(number, gate);
    let is_blink_on = view.is_calm || (view.seconds * BLINKS_PER_SECOND).fract() < 0.6;
    let is_bright = would_count && is_blink_on;
    let is_finish = gate.kind == GateKind::Finish;
    let colour = if is_finish { FINISH } else { CHECKPOINT };
    let mut add = |corners: [Vec3; 4], colour: Colour, density: u32| {
        let density = if is_bright { density } else { density / 2 };
        geometry
            .translucent
            .push(TranslucentQuad::dither(corners, colour, density));
    };

    if gate.is_arch && would_count {
        for (strip, density) in CURTAIN_DENSITIES.into_iter().enumerate() {
            add(
                curtain_strip(gate, strip, view.camera.position),
                colour,
                density,
            );
        }
    } else if !gate.is_arch && (would_count || is_finish) {
        let spin = Mat3::from_rotation_y(view.seconds * 2.0);
        for octant in 0..8 {
            let corners = diamond_face(spin, octant);
            let light = view.track.world.light.on(area_vector(&corners).normalize());
            let colour = colour.lit(light.lerp(Vec3::ONE, 0.4));
            add(
                corners.map(|corner| corner + gate.centre.as_vec3()),
                colour,
                FULL_DENSITY,
            );
        }
    }
}

/// One of the level strips across an arch, facing the eye.
fn curtain_strip(gate: &Gate, strip: usize, eye: Vec3) -> [Vec3; 4] {
    let axes = DMat3::from_quat(gate.rotation).as_mat3();
    let centre = gate.centre.as_vec3();
    let half = gate.half_size.as_vec3();
    let eye_side = (eye - centre).dot(axes.z_axis).signum();
    let middle = centre + axes.y_axis * (half.y * (0.32 * strip as f32 - 0.84));
    rectangle(
        middle,
        axes.x_axis * (half.x * eye_side),
        axes.y_axis * (half.y * 0.16),
    )
}

/// A face of an octahedron round the origin. Bit `n` of `octant` is set if it is on the negative side of axis `n`.
fn diamond_face(spin: Mat3, octant: usize) -> [Vec3; 4] {
    let [x, y, z] = [0, 1, 2].map(|axis| {
        let sign = if octant >> axis & 1 == 0 { 1.0 } else { -1.0 };
        spin.col(axis) * (DIAMOND_RADII[axis] * sign)
    });
    let faces_outwards = x.cross(y).dot(z) > 0.0;
    if faces_outwards {
        [x, y, z, z]
    } else {
        [y, x, z, z]
    }
}

fn add_puffs(geometry: &mut DynamicGeometry, view: &View, particles: &Particles) {
    let daylight = view.track.world.light.on(Vec3::Y);
    for puff in &particles.puffs {
        let position = puff.position - puff.velocity * view.particle_lead_seconds;
        let (colour, radius, opacity) = puff.look(daylight);
        // One that drifts close to the camera would fill the picture, so it fades out.
        let depth = (position - view.camera.position).dot(view.camera.forward);
        let opacity = opacity * ((depth - 2.0) / 1.5).min(1.0);
        if opacity > 0.03 {
            // Small ones are sparks and grit, which have sharp edges.
            let hardness = if radius < 0.2 { 4.0 } else { 1.3 };
            let corners = billboard(&view.camera, position, Vec2::splat(radius));
            geometry
                .translucent
                .push(TranslucentQuad::soft(corners, colour, opacity, hardness));
        }
    }
}

/// `right` and `up` go from the middle to the sides.
fn rectangle(middle: Vec3, right: Vec3, up: Vec3) -> [Vec3; 4] {
    [
        middle - right - up,
        middle + right - up,
        middle + right + up,
        middle - right + up,
    ]
}

/// A rectangle that faces the camera.
fn billboard(camera: &Camera, middle: Vec3, radii: Vec2) -> [Vec3; 4] {
    rectangle(middle, camera.right() * radii.x, camera.up * radii.y)
}
