//! Casts one strip's rays through the town, and shades the buildings that they hit.
//!
//! Moving things are not in the town's grid. They are sorted by depth, and merged into the
//! front-to-back order: before each hit is painted, every instance that the rays have gone past is
//! traced through its own grid (`instances.rs`). One that stands on a deck or a roof is traced
//! before that is painted, since it hides some of what it stands on.
//!
//! The full picture has no instances and few props here. It keeps the depths, and draws those afterwards as meshes.

use arrayvec::ArrayVec;
use bevy::math::{Vec2, Vec3};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    camera::{NEAR, RayCamera},
    deck::{self, DeckHit},
    depth::DepthPlane,
    facade::{FacadeRows, Wall},
    headlights::Headlights,
    instances::{self, Instance, Turn},
    packet::{Directions, Hit, RayPacket, Visitor},
    panel::FrameSetup,
    slabs::{self, Face, FaceHit, FaceShader, VerticalTransform, is_emissive},
    strip::{Opacity, Spans, StripCanvas},
};
use crate::world::city::Facade;
use crate::{
    render::lanes::{ALL_LANES, ColourTransform, Floats, UnpackedColours, bits},
    scene::city::MAX_INSTANCES,
    world::city::cells::{CELLS_PER_METRE, Edge},
};

/// Street lamps light the textured walls that start below this height.
const LAMPLIT_METRES: f32 = 3.0;
/// An underside gets this much of the light that there is in shadow.
const UNDERSIDE_LIGHT: f32 = 0.8;

/// Paints the town, and the things in it, into the strip whose first column is `left`.
#[simd]
pub fn cast<S: Simd>(
    simd: S,
    setup: &FrameSetup,
    camera: &RayCamera,
    left: usize,
    facade_rows: &mut FacadeRows,
    canvas: &mut StripCanvas<S>,
) {
    let rays = camera.strip_rays(simd, left);
    let mut tracer = TownTracer {
        camera,
        canvas,
        instances_ahead: ArrayVec::new(),
        shader: TownShader {
            camera,
            is_textured: setup.is_textured,
            is_full: setup.quality.is_full(),
            headlights: setup.headlights,
            rays,
            facade_rows,
            flat_lighting: FlatLighting::default(),
        },
    };
    for instance in setup.instances.iter().rev() {
        let lanes = instance.lanes_in_strip(left);
        if lanes != 0 {
            tracer
                .instances_ahead
                .push(InstanceAhead { instance, lanes });
        }
    }

    let packet = RayPacket {
        origin: camera.position() * CELLS_PER_METRE,
        directions: Directions {
            x: rays.x * CELLS_PER_METRE,
            z: rays.z * CELLS_PER_METRE,
        },
        lanes: ALL_LANES,
    };
    let geometry = camera.geometry();
    let grid = if setup.quality.is_full() {
        &geometry.bare_grid
    } else {
        &geometry.grid
    };
    packet.traverse(simd, grid, &geometry.kinds, NEAR..camera.range, &mut tracer);

    // Some instances may stand beyond the last hit.
    tracer.trace_instances_before(ALL_LANES, Floats::splat(simd, camera.far));
    tracer.canvas.depth_plane = None;
}

struct TownTracer<'a, 'b, S: Simd> {
    camera: &'a RayCamera<'a>,
    canvas: &'a mut StripCanvas<'b, S>,
    /// A stack, with the nearest on top.
    instances_ahead: ArrayVec<InstanceAhead<'a>, MAX_INSTANCES>,
    shader: TownShader<'a, S>,
}

/// An instance in this strip, and the rays that have yet to reach it.
struct InstanceAhead<'a> {
    instance: &'a Instance,
    lanes: u16,
}

impl<S: Simd> Visitor<S> for TownTracer<'_, '_, S> {
    #[inline(always)]
    fn visit(&mut self, hit: &Hit<S>) -> u16 {
        self.trace_instances_before(hit.segments.lanes, hit.reported_up_to);
        if self.camera.geometry().has_decks() {
            self.trace_instances_on(hit);
        }

        self.shader.flat_lighting = FlatLighting::default();
        let transform = VerticalTransform {
            base: 0.0,
            scale: 1.0,
            horizon: Floats::splat(self.canvas.simd, self.camera.horizon_row),
        };
        slabs::paint(self.camera, self.canvas, hit, transform, &mut self.shader);

        // A ray is finished when not even the town's tallest building could show behind this.
        // In a reflection, it is finished once all is covered down to the floor.
        let camera = self.camera;
        if camera.is_mirrored() {
            let scale = camera.pixels_per_metre(self.canvas.simd, hit.segments.near);
            let floor_rows = scale * camera.eye_height() + (camera.horizon_row - 1.0);
            return bits(
                self.canvas
                    .occlusion
                    .window
                    .top
                    .simd_ge(floor_rows.max(1.0)),
            );
        }
        let tallest = camera.geometry().grid.top;
        self.canvas.occlusion.closed() | self.occluded(hit.segments.near, tallest)
    }

    /// Only textured walls are slow to shade.
    #[inline(always)]
    fn is_worth_batching(&self, kind: u32) -> bool {
        let slabs = self.camera.geometry().kinds.slabs(kind);
        slabs.first().is_some_and(|slab| slab.facade.is_some())
    }

    #[inline(always)]
    fn occluded(&self, distances: Floats<S>, height: f32) -> u16 {
        // Compare the rows above the horizon that are covered with the rows that `height` would
        // reach. Both sides are multiplied by the distance, to save a division.
        let camera = self.camera;
        let covered_rows = -self.canvas.occlusion.window.bottom + camera.horizon_row;
        let reach = ((height - camera.eye_height()) * camera.focal_length).max(0.0);
        bits((covered_rows * distances).simd_ge(reach))
    }
}

impl<S: Simd> TownTracer<'_, '_, S> {
    /// Paints the instances that any ray in `lanes` has gone past, from the nearest. Each is also
    /// painted for the other rays that have gone past it, so that it is traced in fewer pieces.
    #[inline(always)]
    fn trace_instances_before(&mut self, lanes: u16, distances: Floats<S>) {
        for ahead in self.instances_ahead.iter_mut().rev() {
            let instance = ahead.instance;
            let past = bits(distances.simd_gt(instance.depth));
            if past & lanes == 0 {
                break;
            }

            let due = ahead.lanes & past;
            ahead.lanes &= !due;
            let window_bottom = self.canvas.occlusion.window.bottom;
            let visible = due & bits(window_bottom.simd_gt(instance.top_row));
            if visible != 0 {
                let simd = self.canvas.simd;
                instances::trace(
                    simd,
                    self.camera,
                    instance,
                    self.shader.rays,
                    visible,
                    Turn::InDepthOrder,
                    self.canvas,
                );
            }
        }

        while self
            .instances_ahead
            .last()
            .is_some_and(|ahead| ahead.lanes == 0)
        {
            self.instances_ahead.pop();
        }
    }

    /// Paints the instances that reach over a hit, and that nothing in its stack can hide from the eye.
    #[inline(always)]
    fn trace_instances_on(&mut self, hit: &Hit<S>) {
        let camera = self.camera;
        let slabs = camera.geometry().kinds.slabs(hit.kind);
        let may_show_a_top = slabs.first().is_some_and(|slab| {
            slab.deck.is_some() || (slab.facade.is_some() && slab.top < camera.eye_height())
        });
        if !may_show_a_top {
            return;
        }
        for ahead in self.instances_ahead.iter_mut().rev() {
            let instance = ahead.instance;
            let reaching = bits(hit.segments.far.simd_gt(instance.nearest_depth));
            let due = ahead.lanes & hit.segments.lanes & reaching;
            if due != 0 && instance.shares_a_level_with_the_eye(camera, slabs) {
                ahead.lanes &= !due;
                let simd = self.canvas.simd;
                let rays = self.shader.rays;
                instances::trace(simd, camera, instance, rays, due, Turn::Early, self.canvas);
            }
        }
    }
}

struct TownShader<'a, S: Simd> {
    camera: &'a RayCamera<'a>,
    is_textured: bool,
    is_full: bool,
    headlights: &'a Headlights,
    /// In world space, in metres.
    rays: Directions<S>,
    facade_rows: &'a mut FacadeRows,
    flat_lighting: FlatLighting,
}

/// Light and fog for untextured faces, worked out on first use and shared by the slabs of one hit.
#[derive(Default)]
struct FlatLighting {
    /// For each of `Edge::ALL`.
    sides: [Option<ColourTransform>; 4],
    top: Option<ColourTransform>,
    underside: Option<ColourTransform>,
    emissive: Option<ColourTransform>,
}

impl<S: Simd> FaceShader<S> for TownShader<'_, S> {
    #[inline(always)]
    fn shade(&mut self, canvas: &mut StripCanvas<S>, spans: Spans<S>, hit: FaceHit<S>) {
        let camera = self.camera;
        let sample = Sample {
            ray: Vec2::new(self.rays.x[hit.sample_lane], self.rays.z[hit.sample_lane]),
            depth: hit.depths[hit.sample_lane],
        };

        if self.is_full {
            canvas.depth_plane = Some(depth_plane(canvas.simd, camera, &hit));
        }

        let mut colour = hit.slab.cap;
        let mut opacity = Opacity::Opaque;
        if let Some(facade) = hit.slab.facade {
            let Facade {
                ref texture,
                has_holes,
                bay_metres,
            } = camera.geometry().facades[usize::from(facade)];
            match hit.face {
                Face::Side(edge) if self.is_textured => {
                    let normal = sample.facing_normal(edge);
                    let wall = Wall {
                        texture,
                        has_holes,
                        bottom: hit.slab.bottom,
                        edge,
                        normal,
                        facing: -normal.dot(sample.ray),
                        depth: sample.depth,
                        light: sample.light(camera, self.headlights, &hit),
                        is_full: self.is_full,
                        bay_metres: bay_metres.filter(|_| self.is_full),
                    };
                    self.facade_rows
                        .paint(camera, canvas, spans, &wall, self.rays, *hit.depths);
                    return;
                }
                Face::Side(_) => {
                    colour = texture.plain;
                    if has_holes {
                        opacity = Opacity::Stippled;
                    }
                }
                // A fence has no top or underside.
                Face::Top | Face::Underside if has_holes => return,
                Face::Top | Face::Underside => {}
            }
        }

        let cached = match hit.face {
            _ if is_emissive(colour) => &mut self.flat_lighting.emissive,
            Face::Side(edge) => &mut self.flat_lighting.sides[edge as usize],
            Face::Top => &mut self.flat_lighting.top,
            Face::Underside => &mut self.flat_lighting.underside,
        };
        let lighting = cached.get_or_insert_with(|| {
            let light = if is_emissive(colour) {
                Vec3::ONE
            } else {
                sample.light(camera, self.headlights, &hit)
            };
            camera.light_and_fog(light, sample.depth)
        });
        let colours =
            UnpackedColours::splat(canvas.simd, colour).transformed(canvas.simd, lighting);
        canvas.fill(spans, opacity, colours);
    }

    #[inline(always)]
    fn rays_for_decks(&self) -> Option<Directions<S>> {
        Some(self.rays)
    }

    #[inline(always)]
    fn shade_deck(
        &mut self,
        canvas: &mut StripCanvas<S>,
        spans: Spans<S>,
        face: FaceHit<S>,
        is_covered: bool,
    ) {
        let Some(index) = face.slab.deck else { return };
        let hit = DeckHit {
            deck: &self.camera.geometry().decks[usize::from(index)],
            face,
            rays: self.rays,
            is_covered,
            is_textured: self.is_textured,
            is_full: self.is_full,
        };
        deck::paint(canvas.simd, self.camera, canvas, spans, &hit);
    }
}

#[inline(always)]
fn depth_plane<S: Simd>(simd: S, camera: &RayCamera, hit: &FaceHit<S>) -> DepthPlane<S> {
    let height = match hit.face {
        Face::Side(_) => return DepthPlane::upright(simd, *hit.depths),
        Face::Top => hit.slab.top,
        Face::Underside => hit.slab.bottom,
    };
    DepthPlane::lying(
        camera,
        camera.eye_height() - height,
        Floats::splat(simd, camera.horizon_row),
    )
}

/// The one ray that a face is lit for, and the depth at which it hits.
#[derive(Clone, Copy)]
struct Sample {
    ray: Vec2,
    depth: f32,
}

impl Sample {
    /// Of an edge's two normals, the one that points back towards the eye.
    #[inline]
    fn facing_normal(self, edge: Edge) -> Vec2 {
        edge.normal() * -edge.normal().dot(self.ray).signum()
    }

    /// The light that falls on the face.
    #[inline]
    fn light<S: Simd>(self, camera: &RayCamera, headlights: &Headlights, hit: &FaceHit<S>) -> Vec3 {
        let daylight = &camera.geometry().light;
        let normal = match hit.face {
            Face::Top => return daylight.on(Vec3::Y),
            Face::Underside => return daylight.in_shadow() * UNDERSIDE_LIGHT,
            Face::Side(edge) => self.facing_normal(edge),
        };
        let sunlight = daylight.on(Vec3::new(normal.x, 0.0, normal.y));

        let is_in_reach_of_lamps = hit.slab.bottom < LAMPLIT_METRES || hit.slab.facade.is_none();
        if camera.environment().lamps > 0.0 && is_in_reach_of_lamps {
            // Lamps are baked into the floor's light, so read that a metre out from the wall, and
            // take away the daylight in it.
            let point = camera.position() + self.ray * self.depth;
            let lamplight = camera.geometry().floor.light(point + normal) - daylight.on(Vec3::Y);
            sunlight + lamplight.max(Vec3::ZERO) + headlights.on(point)
        } else {
            sunlight
        }
    }
}
