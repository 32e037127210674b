//! Follows a strip's rays through the town, and through the things that they meet on the way.

use arrayvec::ArrayVec;
use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Eye, NEAR,
    beam::{Beam, Crossing, Visitor},
    facade::{Side, Swatches},
    slabs::{self, Face, Painter, Stand, shines},
    strip::{Canvas, Cover, Shape},
    things::{self, Sighting},
};
use crate::{
    content::Colour,
    render::lanes::{Floats, Grade, Split, bits},
    scene::city::MAX_THINGS,
    world::city::cells::{CELLS_A_METRE, Edge, Slab},
};

/// Lamps light walls up to this height.
const LAMPLIT_METRES: f32 = 3.0;

struct Tracer<'a, 'b, S: Simd> {
    eye: &'a Eye<'a>,
    canvas: &'a mut Canvas<'b, S>,
    swatches: &'a mut Swatches,
    /// In metres.
    rays: [Floats<S>; 2],
    /// The things still to be met, far to near, each with the rays that have yet to meet it.
    ahead: ArrayVec<(&'a Sighting, u16), MAX_THINGS>,
    /// For the untextured faces of this crossing: the sides by each edge, then tops, undersides, and what shines.
    grades: [Option<Grade>; 7],
}

#[simd]
pub fn cast<S: Simd>(
    simd: S,
    eye: &Eye,
    sightings: &[Sighting],
    left: usize,
    swatches: &mut Swatches,
    canvas: &mut Canvas<S>,
) {
    let (geometry, rays) = (&eye.view.town.geometry, eye.rays(simd, left));
    let mut tracer = Tracer {
        eye,
        canvas,
        swatches,
        rays,
        ahead: ArrayVec::new(),
        grades: [None; 7],
    };
    tracer.ahead.extend(
        sightings
            .iter()
            .rev()
            .map(|sighting| (sighting, sighting.lanes_from(left)))
            .filter(|(_, lanes)| *lanes != 0),
    );
    let directions = [rays[0] * CELLS_A_METRE, rays[1] * CELLS_A_METRE];
    let beam = Beam {
        origin: eye.view.eye.xz() * CELLS_A_METRE,
        directions,
        lanes: 0xffff,
    };
    beam.walk(
        simd,
        &geometry.grid,
        &geometry.kinds,
        [NEAR, eye.far],
        &mut tracer,
    );
    tracer.meet_things(0xffff, Floats::splat(simd, eye.far));
}

impl<S: Simd> Visitor<S> for Tracer<'_, '_, S> {
    #[inline(always)]
    fn is_costly(&self, kind: u32) -> bool {
        self.eye
            .view
            .town
            .geometry
            .kinds
            .slabs(kind)
            .first()
            .is_some_and(|slab| slab.facade.is_some())
    }

    #[inline(always)]
    fn cross(&mut self, crossing: &Crossing<S>) -> u16 {
        let (simd, eye, geometry) = (self.canvas.simd, self.eye, &self.eye.view.town.geometry);
        self.grades = [None; 7];
        self.meet_things(crossing.lanes, crossing.reached);
        self.canvas
            .raise_floor(crossing.lanes, eye.floor_rows(simd, crossing.distances[0]));
        slabs::paint(
            simd,
            eye,
            Stand {
                height: 0.0,
                scale: 1.0,
            },
            geometry.kinds.slabs(crossing.kind),
            crossing,
            self,
        );
        let [start, end] = self.canvas.open;
        bits(start.simd_ge(end)) | self.ignores(crossing.distances[0], geometry.grid.top)
    }

    #[inline(always)]
    fn ignores(&self, distances: Floats<S>, top: f32) -> u16 {
        // How far above the horizon all is covered, against how far this would reach.
        let covered = -self.canvas.open[1] + self.eye.horizon;
        bits((covered * distances).simd_ge(((top - self.eye.view.eye.y) * self.eye.focal).max(0.0)))
    }
}

impl<S: Simd> Painter<S> for Tracer<'_, '_, S> {
    #[inline(always)]
    fn canvas(&self) -> &Canvas<'_, S> {
        self.canvas
    }

    #[inline(always)]
    fn paint(
        &mut self,
        shape: Shape<S>,
        slab: &Slab,
        face: Face,
        lane: usize,
        crossing: &Crossing<S>,
    ) {
        let (simd, eye, geometry) = (self.canvas.simd, self.eye, &self.eye.view.town.geometry);
        let (ray, distance) = (
            Vec2::new(self.rays[0][lane], self.rays[1][lane]),
            crossing.distances[0][lane],
        );
        let facade = slab
            .facade
            .map(|facade| &geometry.facades[usize::from(facade)]);
        let normal = |edge: Edge| edge.normal() * -edge.normal().dot(ray).signum();
        let light = |face: &Face| match *face {
            Face::Side(edge) => {
                light_on_side(eye, slab, normal(edge), eye.view.eye.xz() + ray * distance)
            }
            Face::Top => geometry.light.on(Vec3::Y),
            Face::Underside => geometry.light.in_shadow() * 0.8,
        };
        let (colour, cover) = match (&face, facade) {
            (&Face::Side(edge), Some(&(ref texture, has_holes))) if eye.textures => {
                let (normal, light) = (normal(edge), light(&face));
                let side = Side {
                    texture,
                    bottom: slab.bottom,
                    edge,
                    normal,
                    slant: -normal.dot(ray),
                    distance,
                    light,
                    has_holes,
                };
                return self.swatches.paint(
                    eye,
                    self.canvas,
                    shape,
                    &side,
                    self.rays,
                    crossing.distances[0],
                );
            }
            (Face::Side(_), Some((texture, has_holes))) => (
                texture.plain,
                if *has_holes {
                    Cover::Ghost
                } else {
                    Cover::Solid
                },
            ),
            (_, Some((_, true))) => return,
            _ => (slab.cap, Cover::Solid),
        };
        let slot = match face {
            _ if shines(colour) => 6,
            Face::Side(edge) => edge as usize,
            Face::Top => 4,
            Face::Underside => 5,
        };
        let grade = self.grades[slot].get_or_insert_with(|| {
            Grade::new(
                if shines(colour) {
                    Colour::WHITE
                } else {
                    Colour::from_rgb(light(&face))
                },
                eye.fog,
                eye.fog_at(distance),
            )
        });
        self.canvas
            .fill(shape, cover, Split::splat(simd, colour).graded(simd, grade));
    }
}

impl<S: Simd> Tracer<'_, '_, S> {
    /// Draws the things that these rays have got past.
    #[inline(always)]
    fn meet_things(&mut self, lanes: u16, distances: Floats<S>) {
        for (sighting, waiting) in self.ahead.iter_mut().rev() {
            let past = bits(distances.simd_gt(sighting.depth));
            if past & lanes == 0 {
                break;
            }
            let due = *waiting & past;
            *waiting &= !due;
            let due = due & bits(self.canvas.open[1].simd_gt(sighting.top_row));
            if due != 0 {
                things::trace(
                    self.canvas.simd,
                    self.eye,
                    sighting,
                    self.rays,
                    due,
                    self.canvas,
                );
            }
        }
        while self.ahead.last().is_some_and(|(_, waiting)| *waiting == 0) {
            self.ahead.pop();
        }
    }
}

#[inline]
fn light_on_side(eye: &Eye, slab: &Slab, normal: Vec2, at: Vec2) -> Vec3 {
    let (town, light) = (eye.view.town, &eye.view.town.geometry.light);
    let sunlight = light.on(Vec3::new(normal.x, 0.0, normal.y));
    if town.environment.lamps > 0.0 && (slab.bottom < LAMPLIT_METRES || slab.facade.is_none()) {
        sunlight + (town.geometry.floor.light(at + normal) - light.on(Vec3::Y)).max(Vec3::ZERO)
    } else {
        sunlight
    }
}
