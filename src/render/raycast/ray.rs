//! Follows one ray through the town, and through the things that it meets on the way.

use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Eye,
    column::{Column, Streak},
    things::{self, Sighting},
};
use crate::{
    content::Colour,
    render::lanes::Grade,
    world::city::cells::{CELLS_A_METRE, Edge, Slab, Walker},
};

pub const NEAR: f32 = 0.1;
/// Lamps light walls up to this height.
const LAMPLIT_METRES: f32 = 3.0;

/// How heights fall on the frame at one distance.
#[derive(Clone, Copy, Default)]
pub struct Ruler {
    /// The row of height 0, and the rows to a metre.
    pub ground: f32,
    pub scale: f32,
}

impl Ruler {
    #[inline(always)]
    pub fn row(self, height: f32) -> f32 {
        self.ground - height * self.scale
    }
}

/// Paints the tops and undersides of slabs that the ray has crossed between two distances.
#[inline(always)]
pub fn paint_caps<S: Simd>(
    simd: S,
    column: &mut Column,
    slabs: &[Slab],
    [near, far]: [Ruler; 2],
    is_ghost: bool,
    grade: impl Fn(&Slab, bool) -> Option<Grade>,
) {
    for (index, slab) in slabs.iter().enumerate() {
        // Only one of the two can face the eye.
        let is_top = far.row(slab.top) < near.row(slab.top);
        let is_hidden = if is_top {
            slabs.get(index + 1).is_some_and(|above| above.bottom == slab.top)
        } else {
            index > 0 && slabs[index - 1].top == slab.bottom
        };
        let rows = if is_top {
            column.uncovered(far.row(slab.top), near.row(slab.top))
        } else {
            column.uncovered(near.row(slab.bottom), far.row(slab.bottom))
        };
        if let Some(grade) = (!is_hidden && !rows.is_empty()).then(|| grade(slab, is_top)).flatten() {
            column.fill(simd, rows, slab.cap, &grade, is_ghost);
        }
    }
}

pub fn shines(colour: Colour) -> bool {
    colour.0 >> 24 == 0
}

struct Tracer<'a, 'b, S> {
    simd: S,
    eye: &'a Eye<'a>,
    column: &'a mut Column<'b>,
    direction: Vec2,
    /// The things still to be met.
    ahead: &'a [&'a Sighting],
    /// What the ray is passing over, and where it came into that.
    slabs: &'a [Slab],
    entered: (f32, Ruler),
}

#[simd]
pub fn cast<S: Simd>(simd: S, eye: &Eye, sightings: &[&Sighting], column: &mut Column) {
    let (fabric, direction) = (&eye.view.town.fabric, eye.ray(column.x as f32));
    let mut tracer = Tracer { simd, eye, column, direction, ahead: sightings, slabs: &[], entered: Default::default() };
    fabric.grid.walk(
        &fabric.kinds,
        eye.view.eye.xz() * CELLS_A_METRE,
        direction * CELLS_A_METRE,
        [NEAR, eye.far],
        true,
        &mut tracer,
    );
    tracer.meet_things(eye.far);
}

impl<S: Simd> Walker for Tracer<'_, '_, S> {
    #[inline(always)]
    fn enter(&mut self, distance: f32, edge: Edge, kind: u32) -> bool {
        let (eye, fabric) = (self.eye, &self.eye.view.town.fabric);
        self.meet_things(distance);
        let scale = eye.focal / distance;
        let (ruler, (since, before)) = (Ruler { ground: eye.horizon + eye.view.eye.y * scale, scale }, self.entered);
        paint_caps(
            self.simd,
            self.column,
            self.slabs,
            [before, ruler],
            false,
            #[inline(always)]
            |slab, is_top| {
                let light = if shines(slab.cap) {
                    Vec3::ONE
                } else if is_top {
                    fabric.light.on(Vec3::Y)
                } else {
                    fabric.light.in_shadow() * 0.8
                };
                let has_holes = slab.facade.is_some_and(|facade| fabric.facades[usize::from(facade)].1);
                (!has_holes).then(|| Grade::new(Colour::from_rgb(light), eye.fog, eye.fog_at((since + distance) / 2.0)))
            },
        );
        // The floor fills all below here.
        self.column.open.end = self.column.open.end.min((ruler.ground + 0.5) as i32);
        (self.slabs, self.entered) = (fabric.kinds.slabs(kind), (distance, ruler));
        self.paint_sides(edge);
        let sees_no_more = self.slabs.is_empty() && self.ignores(distance, fabric.grid.top);
        !(self.column.open.is_empty() || sees_no_more)
    }

    #[inline(always)]
    fn ignores(&self, distance: f32, top: f32) -> bool {
        // How far above the horizon all is covered, against how far this would reach.
        let covered = self.eye.horizon - self.column.open.end as f32;
        covered >= 0.0 && (top - self.eye.view.eye.y) * self.eye.focal <= covered * distance
    }
}

impl<S: Simd> Tracer<'_, '_, S> {
    #[inline(always)]
    fn meet_things(&mut self, distance: f32) {
        while let Some((sighting, rest)) = self.ahead.split_first().filter(|(sighting, _)| sighting.depth < distance) {
            self.ahead = rest;
            if sighting.columns.contains(&self.column.x) && (self.column.open.end as f32) > sighting.top_row {
                things::trace(self.simd, self.eye, sighting, self.direction, self.column);
            }
        }
    }

    #[inline(always)]
    fn paint_sides(&mut self, edge: Edge) {
        let (eye, fabric, (distance, ruler)) = (self.eye, &self.eye.view.town.fabric, self.entered);
        let mut face = None;
        for slab in self.slabs {
            let rows = self.column.uncovered(ruler.row(slab.top), ruler.row(slab.bottom));
            if rows.is_empty() {
                continue;
            }
            let Face { normal, at, sunlight, lamplight } =
                *face.get_or_insert_with(|| Face::new(eye, edge, self.direction, distance));
            let light =
                if slab.bottom < LAMPLIT_METRES || slab.facade.is_none() { sunlight + lamplight } else { sunlight };
            let fog = eye.fog_at(distance);
            let grade = |light: Colour| Grade::new(light, eye.fog, fog);
            let Some((texture, has_holes)) = slab.facade.map(|facade| &fabric.facades[usize::from(facade)]) else {
                self.column.fill(
                    self.simd,
                    rows,
                    slab.cap,
                    &grade(if shines(slab.cap) { Colour::WHITE } else { Colour::from_rgb(light) }),
                    false,
                );
                continue;
            };
            if !eye.textures {
                self.column.fill(self.simd, rows, texture.plain, &grade(Colour::from_rgb(light)), *has_holes);
                continue;
            }
            // The texture lies on its side: across it is down the wall.
            let [down, along] = [texture.size()[0] / texture.metres[1], texture.size()[1] / texture.metres[0]];
            let level = |texels_a_pixel: f32, bits: u32| ((texels_a_pixel * 1.6) as u32).max(1).ilog2().min(bits);
            let levels = [
                level(down / ruler.scale, texture.width_bits),
                level(along / ruler.scale / -normal.dot(self.direction).min(-0.02), texture.height_bits),
            ];
            let texel = (-at.dot(normal.perp()) * along + 65_536.0) as u32 & ((1 << texture.height_bits) - 1);
            let (row, count) = ((texel | 1 << texture.height_bits) >> levels[1], 1 << (texture.width_bits - levels[0]));
            let step = down / (1 << levels[0]) as f32 / ruler.scale;
            let streak = Streak {
                texels: &texture.texels[((row as usize) << (texture.width_bits + 1)) + count..][..count],
                line: [(0.5 - ruler.row(slab.bottom)) * step - 0.5, step],
                grades: [
                    grade(Colour::from_rgb(light)),
                    grade(Colour::from_rgb(light.lerp(Vec3::ONE, 0.3 + 0.7 * eye.view.town.environment.lamps))),
                ],
                has_holes: *has_holes,
            };
            self.column.texture(self.simd, rows, &streak);
        }
    }
}

/// Where a ray meets a side of a cell, and the light there.
#[derive(Clone, Copy)]
struct Face {
    normal: Vec2,
    at: Vec2,
    sunlight: Vec3,
    lamplight: Vec3,
}

impl Face {
    #[inline]
    fn new(eye: &Eye, edge: Edge, direction: Vec2, distance: f32) -> Self {
        const HALF: f32 = std::f32::consts::FRAC_1_SQRT_2;
        let (town, at) = (eye.view.town, eye.view.eye.xz() + direction * distance);
        let axis = [Vec2::X, Vec2::Y, Vec2::new(HALF, HALF), Vec2::new(HALF, -HALF)][edge as usize];
        let (normal, light) = (axis * -axis.dot(direction).signum(), &town.fabric.light);
        let lamplight = if town.environment.lamps > 0.0 {
            (town.fabric.floor.light(at + normal) - light.on(Vec3::Y)).max(Vec3::ZERO)
        } else {
            Vec3::ZERO
        };
        Self { normal, at, sunlight: light.on(Vec3::new(normal.x, 0.0, normal.y)), lamplight }
    }
}
