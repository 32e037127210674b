//! Instancing: cars, people and other things that move, drawn by rays rather than as sprites.
//!
//! Each thing's figure is a small grid of cells, like the town's own. To draw it, a strip's rays
//! are transformed into that grid's space and traversed there. The transform is linear and the
//! directions are not normalised, so a distance along a ray is still a depth in metres.

use std::ops::Range;

use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    camera::{NEAR, RayCamera},
    packet::{Directions, Hit, RayPacket, Visitor},
    slabs::{self, Face, FaceHit, FaceShader, VerticalTransform, is_emissive},
    strip::{Opacity, Spans, StripCanvas},
};
use crate::{
    content::Colour,
    render::lanes::{ColourTransform, LANES, UnpackedColours, bits},
    scene::city::ModelInstance,
    world::city::{
        cells::{Edge, Slab},
        figure::{Figure, FigureGrid},
        levels::STEP_METRES,
    },
};

/// A thing that has shrunk below this scale is not drawn.
const MIN_SCALE: f32 = 0.01;
/// Nor is one whose middle is within this many metres, plus a quarter of its width, of the eye.
const CAMERA_CLEARANCE: f32 = 0.6;
/// A figure is drawn at the coarsest level of detail whose voxels look no larger than this, in pixels.
const MAX_VOXEL_PIXELS: f32 = 1.5;

/// A thing that has passed frustum culling, with all that is the same for every strip.
pub struct Instance {
    thing: ModelInstance,
    /// Which of its figure's levels of detail is drawn.
    level: usize,
    /// The depth of its middle, by which it is sorted among the town's hits.
    pub depth: f32,
    pub nearest_depth: f32,
    /// Its bounds on the screen.
    columns: Range<usize>,
    pub top_row: f32,
    /// The eye, in the space of the figure's grid.
    ray_origin: Vec2,
    lighting: InstanceLighting,
}

/// When an instance is painted.
#[derive(Clone, Copy, PartialEq)]
pub enum Turn {
    InDepthOrder,
    /// Before the deck or the roof that it is on, some of which is nearer.
    Early,
}

/// Lists the things that are in view, from the nearest.
pub fn list_visible(camera: &RayCamera, instances: &mut Vec<Instance>) {
    let models = camera.view.models.iter();
    instances.extend(models.filter_map(|thing| Instance::new(thing, camera)));
    // Positive floats sort in the same order as their bits. The other two keys break ties.
    instances.sort_unstable_by_key(|instance| {
        (
            instance.depth.to_bits(),
            instance.columns.start,
            instance.thing.figure,
        )
    });
}

impl Instance {
    /// `None` if the thing is culled.
    fn new(thing: &ModelInstance, camera: &RayCamera) -> Option<Self> {
        let position = thing.position.xz();
        let middle = camera.view_point(position);
        let voxel_metres = MAX_VOXEL_PIXELS * middle.depth / (camera.focal_length * thing.scale);
        let level = figure_of(thing, camera).level_for(voxel_metres);
        let figure = &figure_of(thing, camera).levels[level];
        let [min, max] = figure.outline.map(|corner| corner * thing.scale);
        let bounds = ViewBounds::of_footprint(camera, thing, min, max);

        let is_out_of_view = bounds.furthest < NEAR || bounds.columns.is_empty();
        if is_out_of_view || fills_the_view(thing, camera) || thing.scale < MIN_SCALE {
            return None;
        }

        // A roof below the eye looks highest at its far edge, and one above at its near edge.
        let tilt = thing.slope.length() * max.max(-min).length();
        let roof_drop =
            camera.eye_height() - thing.position.y - figure.grid.top * thing.scale - tilt;
        let roof_depth = if roof_drop > 0.0 {
            bounds.furthest
        } else {
            bounds.nearest.max(NEAR)
        };

        let depth = middle.depth.max(NEAR);
        Some(Self {
            thing: *thing,
            level,
            depth,
            nearest_depth: bounds.nearest,
            columns: bounds.columns,
            top_row: camera.horizon_row + roof_drop * camera.focal_length / roof_depth,
            ray_origin: to_grid_space(camera.position() - position, thing, figure) + figure.origin,
            lighting: InstanceLighting::new(camera, thing, depth),
        })
    }

    /// Whether it is off the floor, and in the same gap of a stack of slabs as the eye is.
    pub fn shares_a_level_with_the_eye(&self, camera: &RayCamera, slabs: &[Slab]) -> bool {
        let slabs_under = |point: Vec3| {
            let top = |slab: &Slab| match slab.deck {
                Some(index) => {
                    let deck = &camera.geometry().decks[usize::from(index)];
                    deck.plane_at(point.xz().as_dvec2()) as f32
                }
                None => slab.top,
            };
            slabs.iter().filter(|slab| top(slab) < point.y).count()
        };
        let position = self.thing.position;
        let level = slabs_under(position + Vec3::Y * STEP_METRES as f32);
        position.y > 0.0 && level > 0 && level == slabs_under(camera.view.eye)
    }

    /// A bit for each column that it may show in, of the strip whose first column is `left`.
    pub fn lanes_in_strip(&self, left: usize) -> u16 {
        let bit_at = |column: usize| 1_u32 << column.saturating_sub(left).min(LANES);
        // 2^end - 2^start has the bits `start..end` set.
        (bit_at(self.columns.end) - bit_at(self.columns.start)) as u16
    }
}

/// Whether the camera is inside a thing, or nearly inside.
pub fn fills_the_view(thing: &ModelInstance, camera: &RayCamera) -> bool {
    let [_, max] = figure_of(thing, camera).outline;
    camera.position().distance(thing.position.xz()) < 0.5 * max.x * thing.scale + CAMERA_CLEARANCE
}

#[inline(always)]
fn figure_of<'a>(thing: &ModelInstance, camera: &RayCamera<'a>) -> &'a Figure {
    &camera.geometry().figures[usize::from(thing.figure)]
}

/// Rotates and scales a vector from world metres into a figure's cells, where it faces -z.
#[inline]
fn to_grid_space(vector: Vec2, thing: &ModelInstance, figure: &FigureGrid) -> Vec2 {
    let rotated = Vec2::new(vector.dot(thing.forward.perp()), -vector.dot(thing.forward));
    rotated * (figure.cells_per_metre / thing.scale)
}

/// The depths and the columns that a thing lies between.
struct ViewBounds {
    nearest: f32,
    furthest: f32,
    columns: Range<usize>,
}

impl ViewBounds {
    /// `min` and `max` are corners of the thing's footprint, in metres along its own axes.
    fn of_footprint(camera: &RayCamera, thing: &ModelInstance, min: Vec2, max: Vec2) -> Self {
        let mut nearest = f32::MAX;
        let mut furthest = f32::MIN;
        let mut left = f32::MAX;
        let mut right = f32::MIN;
        for corner in [min, max, min.with_y(max.y), max.with_y(min.y)] {
            let in_world =
                thing.position.xz() + thing.forward.perp() * corner.x - thing.forward * corner.y;
            let point = camera.view_point(in_world);
            let column =
                camera.centre_column + point.right * camera.focal_length / point.depth.max(NEAR);
            nearest = nearest.min(point.depth);
            furthest = furthest.max(point.depth);
            left = left.min(column);
            right = right.max(column);
        }

        let on_screen = |column: f32| column.clamp(0.0, camera.width as f32) as usize;
        Self {
            nearest,
            furthest,
            columns: on_screen(left)..on_screen(right + 1.0),
        }
    }
}

/// Flat shading: light and fog for each way that a figure's faces can point.
struct InstanceLighting {
    flanks: ColourTransform,
    ends: ColourTransform,
    top: ColourTransform,
    emissive: ColourTransform,
}

impl InstanceLighting {
    /// It is lit by the floor's light where it stands, scaled and with some ambient light added.
    const FLOOR_LIGHT: f32 = 0.8;
    const AMBIENT_LIGHT: f32 = 0.25;
    /// Upright faces get less of that than the top does.
    const FLANK_LIGHT: f32 = 0.74;
    const END_LIGHT: f32 = 0.86;

    fn new(camera: &RayCamera, thing: &ModelInstance, depth: f32) -> Self {
        let glow = thing.glow.map(Colour::rgb);
        let light = glow.unwrap_or_else(|| {
            let geometry = camera.geometry();
            let mut floor_light = geometry.floor.light(thing.position.xz());
            if geometry.has_decks() {
                // The floor under a deck is in its shadow, and what is on the deck is not.
                let unshaded = floor_light.max(geometry.light.on(Vec3::Y));
                floor_light = floor_light.lerp(unshaded, thing.position.y.clamp(0.0, 1.0));
            }
            (floor_light * Self::FLOOR_LIGHT + Self::AMBIENT_LIGHT).min(Vec3::ONE)
        });
        Self {
            flanks: camera.light_and_fog(light * Self::FLANK_LIGHT, depth),
            ends: camera.light_and_fog(light * Self::END_LIGHT, depth),
            top: camera.light_and_fog(light, depth),
            emissive: camera.light_and_fog(glow.unwrap_or(Vec3::ONE), depth),
        }
    }
}

/// Paints an instance in the columns `lanes` of a strip. `rays` are in world space.
#[simd]
pub fn trace<S: Simd>(
    simd: S,
    camera: &RayCamera,
    instance: &Instance,
    rays: Directions<S>,
    lanes: u16,
    turn: Turn,
    canvas: &mut StripCanvas<S>,
) {
    let figure = &figure_of(&instance.thing, camera).levels[instance.level];
    let x_axis = to_grid_space(Vec2::X, &instance.thing, figure);
    let z_axis = to_grid_space(Vec2::Y, &instance.thing, figure);
    let packet = RayPacket {
        origin: instance.ray_origin,
        directions: Directions {
            x: rays.x * x_axis.x + rays.z * z_axis.x,
            z: rays.x * x_axis.y + rays.z * z_axis.y,
        },
        lanes,
    };

    let thing = &instance.thing;
    let mut tracer = InstanceTracer {
        camera,
        instance,
        transform: VerticalTransform {
            base: thing.position.y + thing.slope.dot(camera.position() - thing.position.xz()),
            scale: thing.scale,
            horizon: camera.horizon_of_slope(thing.slope, rays),
        },
        turn,
        canvas,
    };
    let kinds = &camera.geometry().kinds;
    packet.traverse(simd, &figure.grid, kinds, NEAR..camera.far, &mut tracer);
}

struct InstanceTracer<'a, 'b, S: Simd> {
    camera: &'a RayCamera<'a>,
    instance: &'a Instance,
    transform: VerticalTransform<S>,
    turn: Turn,
    canvas: &'a mut StripCanvas<'b, S>,
}

impl<S: Simd> Visitor<S> for InstanceTracer<'_, '_, S> {
    #[inline(always)]
    fn visit(&mut self, hit: &Hit<S>) -> u16 {
        let instance = self.instance;
        let mut shader = InstanceShader {
            instance,
            turn: self.turn,
        };
        slabs::paint(self.camera, self.canvas, hit, self.transform, &mut shader);

        // A ray is finished once its column is covered up to the instance's top.
        bits(
            self.canvas
                .occlusion
                .window
                .bottom
                .simd_le(instance.top_row),
        )
    }
}

struct InstanceShader<'a> {
    instance: &'a Instance,
    turn: Turn,
}

impl<S: Simd> FaceShader<S> for InstanceShader<'_> {
    #[inline(always)]
    fn shade(&mut self, canvas: &mut StripCanvas<S>, spans: Spans<S>, hit: FaceHit<S>) {
        let Instance {
            thing, lighting, ..
        } = self.instance;
        let colour = hit.slab.cap;
        let face_lighting = match hit.face {
            _ if is_emissive(colour) => &lighting.emissive,
            Face::Top => &lighting.top,
            Face::Side(Edge::Z) => &lighting.ends,
            Face::Side(_) | Face::Underside => &lighting.flanks,
        };
        let opacity = if thing.is_ghost {
            Opacity::Stippled
        } else {
            Opacity::Opaque
        };
        let colours =
            UnpackedColours::splat(canvas.simd, colour).transformed(canvas.simd, face_lighting);
        canvas.fill(spans, opacity, colours);
    }

    #[inline(always)]
    fn is_in_depth_order(&self) -> bool {
        self.turn == Turn::InDepthOrder
    }
}
