//! Things that move. Each is a small grid of its own, which a ray enters in that thing's frame.

use std::ops::Range;

use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Eye,
    column::Column,
    ray::{NEAR, Ruler, paint_caps, shines},
};
use crate::{
    content::Colour,
    render::lanes::Grade,
    scene::city::Thing,
    world::city::cells::{Edge, Kinds, Slab, Walker},
};

/// A thing in view.
pub struct Sighting {
    thing: Thing,
    pub depth: f32,
    pub columns: Range<usize>,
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
    sightings.extend(eye.view.things.iter().filter_map(|thing| Sighting::new(thing, eye)));
    sightings
        .sort_unstable_by_key(|sighting| (sighting.depth.to_bits(), sighting.columns.start, sighting.thing.figure));
}

impl Sighting {
    fn new(thing: &Thing, eye: &Eye) -> Option<Self> {
        let fabric = &eye.view.town.fabric;
        let (figure, at) = (&fabric.figures[usize::from(thing.figure)], thing.position.xz());
        let [min, max] = figure.outline.map(|corner| corner * thing.scale);
        let corners = [min, max, min.with_y(max.y), max.with_y(min.y)]
            .map(|corner| eye.relative(at + thing.forward.perp() * corner.x - thing.forward * corner.y));
        let [nearest, furthest] =
            corners.iter().fold([f32::MAX, f32::MIN], |[near, far], corner| [near.min(corner.y), far.max(corner.y)]);
        let xs = corners.map(|corner| eye.middle + corner.x * eye.focal / corner.y.max(NEAR));
        let column = |x: f32| x.clamp(0.0, eye.width as f32) as usize;
        let columns =
            column(xs.into_iter().fold(f32::MAX, f32::min))..column(xs.into_iter().fold(f32::MIN, f32::max) + 1.0);
        // One that the camera is inside, or nearly, would fill the picture.
        if furthest < NEAR || columns.is_empty() || thing.scale < 0.01 || eye.relative(at).length() < 0.5 * max.x + 0.6
        {
            return None;
        }
        let (depth, below_eye) =
            (eye.relative(at).y.max(NEAR), eye.view.eye.y - thing.position.y - figure.grid.top * thing.scale);
        let light = thing.glow.map_or_else(|| (fabric.floor.light(at) * 0.8 + 0.25).min(Vec3::ONE), Colour::rgb);
        let lights = [light * 0.74, light * 0.86, light, thing.glow.map_or(Vec3::ONE, Colour::rgb)];
        Some(Self {
            thing: *thing,
            depth,
            columns,
            top_row: eye.horizon + below_eye * eye.focal / if below_eye > 0.0 { furthest } else { nearest.max(NEAR) },
            origin: thing.local(eye.view.eye.xz() - at) * (figure.cells_a_metre / thing.scale) + figure.origin,
            grades: lights.map(|light| Grade::new(Colour::from_rgb(light), eye.fog, eye.fog_at(depth))),
        })
    }
}

struct Tracer<'a, 'b, S> {
    simd: S,
    eye: &'a Eye<'a>,
    sighting: &'a Sighting,
    kinds: &'a Kinds,
    column: &'a mut Column<'b>,
    slabs: &'a [Slab],
    entered: Ruler,
}

#[simd]
pub fn trace<S: Simd>(simd: S, eye: &Eye, sighting: &Sighting, direction: Vec2, column: &mut Column) {
    let (fabric, thing) = (&eye.view.town.fabric, &sighting.thing);
    let figure = &fabric.figures[usize::from(thing.figure)];
    let direction = thing.local(direction) * (figure.cells_a_metre / thing.scale);
    let mut tracer =
        Tracer { simd, eye, sighting, kinds: &fabric.kinds, column, slabs: &[], entered: Ruler::default() };
    figure.grid.walk(&fabric.kinds, sighting.origin, direction, [NEAR, eye.far], true, &mut tracer);
}

impl<S: Simd> Walker for Tracer<'_, '_, S> {
    #[inline(always)]
    fn enter(&mut self, distance: f32, edge: Edge, kind: u32) -> bool {
        let (Sighting { thing, grades, top_row, .. }, scale) = (self.sighting, self.eye.focal / distance);
        let ruler = Ruler {
            ground: self.eye.horizon + (self.eye.view.eye.y - thing.position.y) * scale,
            scale: scale * thing.scale,
        };
        let grade = |slab: &Slab, side: usize| grades[if shines(slab.cap) { 3 } else { side }];
        paint_caps(
            self.simd,
            self.column,
            self.slabs,
            [self.entered, ruler],
            thing.is_ghost,
            #[inline(always)]
            |slab, is_top| Some(grade(slab, if is_top { 2 } else { 0 })),
        );
        (self.slabs, self.entered) = (self.kinds.slabs(kind), ruler);
        for slab in self.slabs {
            let rows = self.column.uncovered(ruler.row(slab.top), ruler.row(slab.bottom));
            if !rows.is_empty() {
                self.column.fill(self.simd, rows, slab.cap, &grade(slab, edge as usize), thing.is_ghost);
            }
        }
        // The floor fills all below here.
        self.column.open.end = self.column.open.end.min((self.eye.horizon + self.eye.view.eye.y * scale + 0.5) as i32);
        self.column.open.end as f32 > *top_row
    }
}
