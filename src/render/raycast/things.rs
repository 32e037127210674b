//! Things that move. Each is a small grid of its own, which a ray enters in that thing's frame.

use std::ops::Range;

use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Eye, NEAR,
    beam::{Beam, Crossing, Visitor},
    slabs::{self, Face, Painter, Stand, shines},
    strip::{Canvas, Cover, Shape},
};
use crate::{
    content::Colour,
    render::lanes::{Floats, Grade, LANES, Split, bits},
    scene::city::Thing,
    world::city::cells::Slab,
};

/// A thing in view.
pub struct Sighting {
    thing: Thing,
    pub depth: f32,
    columns: Range<usize>,
    pub top_row: f32,
    /// The eye, in the figure's cells.
    origin: Vec2,
    /// For its flanks, its ends, its top, and what shines.
    grades: [Grade; 4],
}

impl Thing {
    /// In its own frame, where it faces -z.
    fn local(&self, way: Vec2) -> Vec2 {
        Vec2::new(way.dot(self.forward.perp()), -way.dot(self.forward))
    }
}

pub fn sight(sightings: &mut Vec<Sighting>, eye: &Eye) {
    sightings.clear();
    sightings.extend(
        eye.view
            .things
            .iter()
            .filter_map(|thing| Sighting::new(thing, eye)),
    );
    sightings.sort_unstable_by_key(|sighting| {
        (
            sighting.depth.to_bits(),
            sighting.columns.start,
            sighting.thing.figure,
        )
    });
}

impl Sighting {
    /// A bit for each column of a strip that it may show in.
    pub fn lanes_from(&self, left: usize) -> u16 {
        let [start, end] = [self.columns.start, self.columns.end]
            .map(|x| 1_u32 << x.saturating_sub(left).min(LANES));
        (end - start) as u16
    }

    fn new(thing: &Thing, eye: &Eye) -> Option<Self> {
        let geometry = &eye.view.town.geometry;
        let (figure, at) = (
            &geometry.figures[usize::from(thing.figure)],
            thing.position.xz(),
        );
        let [min, max] = figure.outline.map(|corner| corner * thing.scale);
        let corners = [min, max, min.with_y(max.y), max.with_y(min.y)].map(|corner| {
            eye.relative(at + thing.forward.perp() * corner.x - thing.forward * corner.y)
        });
        let [nearest, furthest] = corners
            .iter()
            .fold([f32::MAX, f32::MIN], |[near, far], corner| {
                [near.min(corner.y), far.max(corner.y)]
            });
        let xs = corners.map(|corner| eye.middle + corner.x * eye.focal / corner.y.max(NEAR));
        let column = |x: f32| x.clamp(0.0, eye.width as f32) as usize;
        let columns = column(xs.into_iter().fold(f32::MAX, f32::min))
            ..column(xs.into_iter().fold(f32::MIN, f32::max) + 1.0);
        // One that the camera is inside, or nearly, would fill the picture.
        if furthest < NEAR
            || columns.is_empty()
            || thing.scale < 0.01
            || eye.relative(at).length() < 0.5 * max.x + 0.6
        {
            return None;
        }
        let (depth, below_eye) = (
            eye.relative(at).y.max(NEAR),
            eye.view.eye.y - thing.position.y - figure.grid.top * thing.scale,
        );
        let light = thing.glow.map_or_else(
            || (geometry.floor.light(at) * 0.8 + 0.25).min(Vec3::ONE),
            Colour::rgb,
        );
        let lights = [
            light * 0.74,
            light * 0.86,
            light,
            thing.glow.map_or(Vec3::ONE, Colour::rgb),
        ];
        Some(Self {
            thing: *thing,
            depth,
            columns,
            top_row: eye.horizon
                + below_eye * eye.focal
                    / if below_eye > 0.0 {
                        furthest
                    } else {
                        nearest.max(NEAR)
                    },
            origin: thing.local(eye.view.eye.xz() - at) * (figure.cells_a_metre / thing.scale)
                + figure.origin,
            grades: lights
                .map(|light| Grade::new(Colour::from_rgb(light), eye.fog, eye.fog_at(depth))),
        })
    }
}

struct Tracer<'a, 'b, S: Simd> {
    eye: &'a Eye<'a>,
    sighting: &'a Sighting,
    canvas: &'a mut Canvas<'b, S>,
}

#[simd]
pub fn trace<S: Simd>(
    simd: S,
    eye: &Eye,
    sighting: &Sighting,
    rays: [Floats<S>; 2],
    lanes: u16,
    canvas: &mut Canvas<S>,
) {
    let (geometry, thing) = (&eye.view.town.geometry, &sighting.thing);
    let figure = &geometry.figures[usize::from(thing.figure)];
    let [east, south] =
        Vec2::AXES.map(|axis| thing.local(axis) * (figure.cells_a_metre / thing.scale));
    let directions = [
        rays[0] * east.x + rays[1] * south.x,
        rays[0] * east.y + rays[1] * south.y,
    ];
    let beam = Beam {
        origin: sighting.origin,
        directions,
        lanes,
    };
    beam.walk(
        simd,
        &figure.grid,
        &geometry.kinds,
        [NEAR, eye.far],
        &mut Tracer {
            eye,
            sighting,
            canvas,
        },
    );
}

impl<S: Simd> Visitor<S> for Tracer<'_, '_, S> {
    #[inline(always)]
    fn cross(&mut self, crossing: &Crossing<S>) -> u16 {
        let (simd, eye, thing) = (self.canvas.simd, self.eye, &self.sighting.thing);
        self.canvas
            .raise_floor(crossing.lanes, eye.floor_rows(simd, crossing.distances[0]));
        let stand = Stand {
            height: thing.position.y,
            scale: thing.scale,
        };
        slabs::paint(
            simd,
            eye,
            stand,
            eye.view.town.geometry.kinds.slabs(crossing.kind),
            crossing,
            self,
        );
        bits(self.canvas.open[1].simd_le(self.sighting.top_row))
    }
}

impl<S: Simd> Painter<S> for Tracer<'_, '_, S> {
    #[inline(always)]
    fn canvas(&self) -> &Canvas<'_, S> {
        self.canvas
    }

    #[inline(always)]
    fn paint(&mut self, shape: Shape<S>, slab: &Slab, face: Face, _: usize, _: &Crossing<S>) {
        let (simd, Sighting { thing, grades, .. }) = (self.canvas.simd, self.sighting);
        let grade = match face {
            _ if shines(slab.cap) => 3,
            Face::Top => 2,
            Face::Side(edge) => edge as usize,
            Face::Underside => 0,
        };
        let cover = if thing.is_ghost {
            Cover::Ghost
        } else {
            Cover::Solid
        };
        self.canvas.fill(
            shape,
            cover,
            Split::splat(simd, slab.cap).graded(simd, &grades[grade]),
        );
    }
}
