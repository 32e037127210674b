//! Follows a strip's rays through the town, and through the things that they meet on the way.

use arrayvec::ArrayVec;
use bevy::math::{Vec2, Vec3, Vec3Swizzles};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Eye, NEAR,
    beam::{Beam, Crossing, Visitor},
    slabs::{self, Face, Painter, Stand, shines},
    strip::{Canvas, Cover, Shape},
    things::{self, Sighting},
};
use crate::{
    content::Colour,
    render::lanes::{Block, Floats, Grade, Split, Words, bits, fetch, round_low_bits},
    scene::city::MAX_THINGS,
    world::{
        city::cells::{CELLS_A_METRE, Edge, Slab},
        texture::Texture,
    },
};

/// Lamps light walls up to this height.
const LAMPLIT_METRES: f32 = 3.0;

struct Tracer<'a, 'b, S: Simd> {
    eye: &'a Eye<'a>,
    canvas: &'a mut Canvas<'b, S>,
    /// In metres.
    rays: [Floats<S>; 2],
    /// The things still to be met, far to near, each with the rays that have yet to meet it.
    ahead: ArrayVec<(&'a Sighting, u16), MAX_THINGS>,
    /// For the untextured faces of this crossing: the sides by each edge, then tops, undersides, and what shines.
    grades: [Option<Grade>; 7],
}

#[simd]
pub fn cast<S: Simd>(simd: S, eye: &Eye, sightings: &[Sighting], left: usize, canvas: &mut Canvas<S>) {
    let (fabric, rays) = (&eye.view.town.fabric, eye.rays(simd, left));
    let mut tracer = Tracer { eye, canvas, rays, ahead: ArrayVec::new(), grades: [None; 7] };
    tracer.ahead.extend(
        sightings.iter().rev().map(|sighting| (sighting, sighting.lanes_from(left))).filter(|(_, lanes)| *lanes != 0),
    );
    let directions = [rays[0] * CELLS_A_METRE, rays[1] * CELLS_A_METRE];
    let beam = Beam { origin: eye.view.eye.xz() * CELLS_A_METRE, directions, lanes: 0xffff };
    beam.walk(simd, &fabric.grid, &fabric.kinds, [NEAR, eye.far], &mut tracer);
    tracer.meet_things(0xffff, Floats::splat(simd, eye.far));
}

impl<S: Simd> Visitor<S> for Tracer<'_, '_, S> {
    #[inline(always)]
    fn cross(&mut self, crossing: &Crossing<S>) -> u16 {
        let (simd, eye, fabric) = (self.canvas.simd, self.eye, &self.eye.view.town.fabric);
        self.grades = [None; 7];
        self.meet_things(crossing.lanes, crossing.distances[0]);
        self.canvas.raise_floor(crossing.lanes, eye.floor_rows(simd, crossing.distances[0]));
        slabs::paint(simd, eye, Stand { height: 0.0, scale: 1.0 }, fabric.kinds.slabs(crossing.kind), crossing, self);
        let [start, end] = self.canvas.open;
        bits(start.simd_ge(end)) | self.ignores(crossing.distances[0], fabric.grid.top)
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
    fn paint(&mut self, shape: Shape<S>, slab: &Slab, face: Face, lane: usize, crossing: &Crossing<S>) {
        let (simd, eye, fabric) = (self.canvas.simd, self.eye, &self.eye.view.town.fabric);
        let (ray, distance) = (Vec2::new(self.rays[0][lane], self.rays[1][lane]), crossing.distances[0][lane]);
        let facade = slab.facade.map(|facade| &fabric.facades[usize::from(facade)]);
        let normal = |edge: Edge| edge.normal() * -edge.normal().dot(ray).signum();
        let light = |face: &Face| match *face {
            Face::Side(edge) => light_on_side(eye, slab, normal(edge), eye.view.eye.xz() + ray * distance),
            Face::Top => fabric.light.on(Vec3::Y),
            Face::Underside => fabric.light.in_shadow() * 0.8,
        };
        let (colour, cover) = match (&face, facade) {
            (&Face::Side(edge), Some(&(ref texture, has_holes))) if eye.textures => {
                let (normal, light) = (normal(edge), light(&face));
                let side = Side { edge, normal, slant: -normal.dot(ray), distance, light, has_holes };
                return self.paint_texture(shape, slab, texture, &side, crossing.distances[0]);
            }
            (Face::Side(_), Some((texture, has_holes))) => {
                (texture.plain, if *has_holes { Cover::Ghost } else { Cover::Solid })
            }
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
                if shines(colour) { Colour::WHITE } else { Colour::from_rgb(light(&face)) },
                eye.fog,
                eye.fog_at(distance),
            )
        });
        self.canvas.fill(shape, cover, Split::splat(simd, colour).graded(simd, grade));
    }
}

/// A wall, where one of the rays meets it.
struct Side {
    edge: Edge,
    normal: Vec2,
    /// How squarely it faces the ray.
    slant: f32,
    distance: f32,
    light: Vec3,
    has_holes: bool,
}

impl<S: Simd> Tracer<'_, '_, S> {
    /// Draws the things that these rays have got past.
    #[inline(always)]
    fn meet_things(&mut self, lanes: u16, distances: Floats<S>) {
        for (sighting, waiting) in self.ahead.iter_mut().rev() {
            let past = lanes & bits(distances.simd_gt(sighting.depth));
            if past == 0 {
                break;
            }
            // No ray lags the nearest of these, so if all of them are past it, all are.
            let due = *waiting & if past == lanes { 0xffff } else { past };
            *waiting &= !due;
            let due = due & bits(self.canvas.open[1].simd_gt(sighting.top_row));
            if due != 0 {
                things::trace(self.canvas.simd, self.eye, sighting, self.rays, due, self.canvas);
            }
        }
        while self.ahead.last().is_some_and(|(_, waiting)| *waiting == 0) {
            self.ahead.pop();
        }
    }

    #[inline(always)]
    fn paint_texture(&mut self, shape: Shape<S>, slab: &Slab, texture: &Texture, side: &Side, distances: Floats<S>) {
        let (simd, eye, town) = (self.canvas.simd, self.eye, self.eye.view.town);
        // The texture lies on its side: across it is down the wall.
        let [down, along] = [texture.size()[0] / texture.metres[1], texture.size()[1] / texture.metres[0]];
        let level = |texels_a_metre: f32, bits: u32| {
            ((texels_a_metre * side.distance / eye.focal * 1.6) as u32).max(1).ilog2().min(bits)
        };
        let levels = [level(down, texture.width_bits), level(along / side.slant.max(0.02), texture.height_bits)];
        // A diagonal wall carries on the repeats of a wall that runs east.
        let (axis, sign) = if side.edge == Edge::X { (1, -side.normal.x) } else { (0, side.normal.y.signum()) };
        let metres = self.rays[axis] * distances + eye.view.eye.xz()[axis];
        let texels = round_low_bits(metres * (sign * along) - 0.5) & ((1 << texture.height_bits) - 1);
        let count = 1 << (texture.width_bits - levels[0]);
        let starts = (((texels | (1 << texture.height_bits)) >> levels[1]) << (texture.width_bits + 1)) + count;

        let down = down / (1 << levels[0]) as f32;
        let (per_row, at_horizon) = (distances * (down / eye.focal), (slab.bottom - eye.view.eye.y) * down - 0.5);
        let lights = [side.light, side.light.lerp(Vec3::ONE, 0.3 + 0.7 * town.environment.lamps)];
        let [lit, shining] =
            lights.map(|light| Grade::new(Colour::from_rgb(light), eye.fog, eye.fog_at(side.distance)));
        // A near wall is magnified, so most rows repeat the one above.
        let (mut last, mut shaded) = (Words::splat(simd, u32::MAX), (Words::splat(simd, 0), 0));
        let cover = if side.has_holes { Cover::Holed } else { Cover::Solid };
        let lanes = shape.lanes;
        self.canvas.paint(
            shape,
            cover,
            #[inline(always)]
            |row| {
                let places = round_low_bits(per_row * (row - eye.horizon) + at_horizon) & (count - 1);
                if lanes & !bits(places.simd_eq(last)) != 0 {
                    let mut block = Block::default();
                    (starts + places).store_array(&mut block.0);
                    fetch(simd, &texture.texels, &mut block);
                    let texels = Words::load_array_ref(simd, &block.0);
                    let (colours, top_bytes) = (Split::new(texels), texels >> 24);
                    let plain = colours.graded(simd, &lit);
                    last = places;
                    shaded = if side.has_holes {
                        (plain, bits(top_bytes.simd_ge(96)))
                    } else {
                        (Split::new(plain).mix(Split::new(colours.graded(simd, &shining)), top_bytes), 0xffff)
                    };
                }
                shaded
            },
        );
    }
}

#[inline]
fn light_on_side(eye: &Eye, slab: &Slab, normal: Vec2, at: Vec2) -> Vec3 {
    let (town, light) = (eye.view.town, &eye.view.town.fabric.light);
    let sunlight = light.on(Vec3::new(normal.x, 0.0, normal.y));
    if town.environment.lamps > 0.0 && (slab.bottom < LAMPLIT_METRES || slab.facade.is_none()) {
        sunlight + (town.fabric.floor.light(at + normal) - light.on(Vec3::Y)).max(Vec3::ZERO)
    } else {
        sunlight
    }
}
