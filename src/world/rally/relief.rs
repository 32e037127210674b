//! The terrain as the renderer wants it: a lit mesh whose columns run straight down the picture.
//!
//! A vertex's place is (right, near): metres to the right in the picture, and metres over the ground towards the viewer.
//! Shadows come from one sweep away from the sun, which carries the top of the shade from each line of vertices to the next.

use std::f32::consts::FRAC_1_SQRT_2;

use bevy::math::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::heightmap::Heightmap;
use crate::{content::grid::rectangle, world::light::Light};

pub const CELL_METRES: f32 = 1.5;
/// The view has no perspective to show a slope, so light and shade are stronger than they would be.
const CONTRAST: f32 = 1.7;
const MAX_SUNLIGHT: f32 = 1.4;

pub struct Relief {
    /// The place of the first vertex.
    pub origin: Vec2,
    /// In vertices.
    pub size: IVec2,
    pub highest: f32,
    /// Row by row, from far to near.
    vertices: Vec<Vertex>,
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub height: f32,
    /// How squarely it faces the sun. It is 1 on level ground.
    pub sunlight: f32,
    /// How far above it the shade of other land reaches. It is negative in the sun.
    pub shade_metres: f32,
    /// The rise for each metre, straight uphill.
    pub steepness: f32,
}

impl Vertex {
    /// The land beyond the mesh.
    pub const LEVEL: Self = Self {
        height: 0.0,
        sunlight: 1.0,
        shade_metres: -1.0,
        steepness: 0.0,
    };
}

impl Relief {
    /// How many vertices a heightmap with these bounds makes.
    pub fn vertices_for(bounds: [DVec2; 2]) -> f64 {
        size_for(bounds).as_dvec2().element_product()
    }

    pub fn new(heightmap: &Heightmap, light: &Light) -> Self {
        let bounds @ [low, high] = heightmap.bounds();
        let south_west = DVec2::new(low.x, high.y);
        let origin = Vec2::new(to_mesh(south_west.as_vec2()).x, to_mesh(low.as_vec2()).y);
        let size = size_for(bounds);

        let vertex = |node: IVec2| {
            let place = to_ground(origin + node.as_vec2() * CELL_METRES);
            let ground = heightmap.sample(place.as_dvec2());
            let slope = ground.slope.as_vec2();
            let normal = Vec3::new(-slope.x, 1.0, -slope.y).normalize();
            let gain = normal.dot(light.to_sun) / light.to_sun.y - 1.0;
            Vertex {
                height: ground.height as f32,
                sunlight: (1.0 + CONTRAST * gain).clamp(0.0, MAX_SUNLIGHT),
                steepness: slope.length(),
                ..Vertex::LEVEL
            }
        };
        let mut relief = Self {
            origin,
            size,
            highest: heightmap.highest(),
            vertices: rectangle(IVec2::ZERO, size).map(vertex).collect(),
        };
        relief.cast_shadows(light);
        relief
    }

    #[inline(always)]
    pub fn row(&self, row: i32) -> &[Vertex] {
        &self.vertices[self.index(IVec2::Y * row)..][..self.size.x as usize]
    }

    /// The vertex nearest to a place on the ground, east and south.
    pub fn vertex_near(&self, at: Vec2) -> &Vertex {
        let node = ((to_mesh(at) - self.origin) / CELL_METRES + 0.5).as_ivec2();
        &self.vertices[self.index(node)]
    }

    /// A node beyond the mesh is moved to its edge.
    #[inline(always)]
    fn index(&self, node: IVec2) -> usize {
        let node = node.clamp(IVec2::ZERO, self.size - 1);
        (node.y * self.size.x + node.x) as usize
    }

    fn cast_shadows(&mut self, light: &Light) {
        let to_sun = to_mesh(light.to_sun.xz());
        let longer = to_sun.abs().max_element();
        let is_overhead = longer < 0.01;
        if is_overhead {
            return;
        }
        // One step goes a whole cell along one axis, and part of a cell along the other.
        let axis = usize::from(to_sun.y.abs() > to_sun.x.abs());
        let step = to_sun / longer;
        let drop = CELL_METRES * light.to_sun.y / longer;
        let sideways = step[1 - axis].abs();
        let diagonal = step.signum().as_ivec2();
        let straight = diagonal * IVec2::AXES[axis];

        let lines = self.size[axis];
        for count in 1..lines {
            let line = if step[axis] > 0.0 {
                lines - 1 - count
            } else {
                count
            };
            for across in 0..self.size[1 - axis] {
                let node = IVec2::AXES[axis] * line + IVec2::AXES[1 - axis] * across;
                let [near, far] = [straight, diagonal].map(|towards_sun| {
                    let vertex = &self.vertices[self.index(node + towards_sun)];
                    vertex.height + vertex.shade_metres.max(0.0)
                });
                let top_of_shade = near + (far - near) * sideways - drop;
                let index = self.index(node);
                self.vertices[index].shade_metres = top_of_shade - self.vertices[index].height;
            }
        }
    }
}

/// The mesh is turned by 45 degrees, so it is a square round the heightmap's corners.
fn size_for([low, high]: [DVec2; 2]) -> IVec2 {
    let metres = (high - low).element_sum() as f32 * FRAC_1_SQRT_2;
    IVec2::splat((metres / CELL_METRES) as i32 + 2)
}

/// From (east, south) to (right, near).
fn to_mesh(at: Vec2) -> Vec2 {
    Vec2::new(at.x - at.y, at.x + at.y) * FRAC_1_SQRT_2
}

/// From (right, near) to (east, south).
fn to_ground(at: Vec2) -> Vec2 {
    Vec2::new(at.y + at.x, at.y - at.x) * FRAC_1_SQRT_2
}
