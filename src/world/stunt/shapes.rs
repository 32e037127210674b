//! The geometry of every block shape, defined once for drawing and for collision.
//!
//! Shapes are written in twelfths of a cell. Slopes climb towards the north.

use std::sync::OnceLock;

use bevy::math::{DVec3, IVec3, Vec2, Vec3, Vec3Swizzles};

use crate::{
    content::stunt::block::{Block, Shape, Transform},
    world::mesh::area_vector,
};

/// The neighbours of a cell. Opposite sides are three apart.
pub const SIDES: [IVec3; 6] = [
    IVec3::X,
    IVec3::Y,
    IVec3::Z,
    IVec3::NEG_X,
    IVec3::NEG_Y,
    IVec3::NEG_Z,
];

/// A coverage mask: a bit for each of 16 x 16 samples on one side of a cell.
pub type Cover = [u128; 2];

/// A shape under one transform.
#[derive(Debug, Default)]
pub struct Solid {
    pub facets: Vec<Facet>,
    /// What it covers of each of the cell's [`SIDES`].
    pub covers: [Cover; 6],
}

#[derive(Debug)]
pub struct Facet {
    /// From 0 to 1 across the cell, anticlockwise from outside. A triangle repeats its last.
    pub corners: [Vec3; 4],
    /// The side of the cell that it lies on, if any, and what it covers there.
    pub side: Option<(usize, Cover)>,
    /// A hash of the corners.
    pub key: u32,
    /// For each of its first two edges, the step to the cell in which an equal facet would continue it.
    pub runs: [Option<IVec3>; 2],
}

/// A block's geometry, which is made the first time that it is asked for.
pub fn solid(block: Block) -> &'static Solid {
    const COUNT: usize = Shape::ALL.len() * Transform::COUNT;
    static SOLIDS: [OnceLock<Solid>; COUNT] = [const { OnceLock::new() }; COUNT];
    SOLIDS[block.shape as usize * Transform::COUNT + block.transform.index()]
        .get_or_init(|| orient(block.shape, block.transform))
}

/// Quads as (east, up, north).
fn quads(shape: Shape) -> Vec<[Vec3; 4]> {
    const SCOOP_LEDGE: &[[f32; 2]] = &[[0., 0.], [6., 3.], [8., 6.], [10., 12.], [12., 12.]];
    let block = |east: f32, up: f32, north: f32| profile(&[[0., up], [north, up]], [0., east]);
    let slope = |points: &[[f32; 2]]| profile(points, [0., 12.]);
    match shape {
        Shape::Full => block(12., 12., 12.),
        Shape::Slab => block(12., 6., 12.),
        Shape::HalfWall => block(6., 12., 12.),
        Shape::Kerb => block(6., 6., 12.),
        Shape::Post => block(6., 12., 6.),
        Shape::Stub => block(6., 6., 6.),
        Shape::Ramp => slope(&[[0., 0.], [12., 12.]]),
        Shape::RampThreeQuarters => slope(&[[0., 0.], [12., 9.]]),
        Shape::RampLowerHalf => slope(&[[0., 0.], [12., 6.]]),
        Shape::RampUpperHalf => slope(&[[0., 6.], [12., 12.]]),
        Shape::RampQuarter => slope(&[[0., 0.], [12., 3.]]),
        Shape::RampSteep => slope(&[[10., 0.], [12., 12.]]),
        Shape::RampTip => pyramid(&[[0., 0.], [12., 0.], [12., 12.]], Vec3::new(12., 12., 0.)),
        Shape::CurvedRamp => {
            slope(&[0., 2., 4., 6., 8., 10., 12.].map(|north| [north, north * north / 24.]))
        }
        Shape::Scoop => slope(&[[0., 0.], [8., 3.], [10., 6.], [12., 12.]]),
        Shape::ScoopLedge => slope(SCOOP_LEDGE),
        Shape::ScoopLedgeWall => [
            profile(SCOOP_LEDGE, [0., 10.]),
            profile(&[[0., 12.], [12., 12.]], [10., 12.]),
        ]
        .concat(),
        Shape::Brow => slope(&[[0., 0.], [2., 6.], [4., 9.], [8., 12.], [12., 12.]]),
        Shape::Bump => pyramid(
            &[[6., 0.], [12., 6.], [6., 12.], [0., 6.]],
            Vec3::new(6., 3., 6.),
        ),
        Shape::Corner => corner(&[[0., 0.], [12., 12.]]),
        Shape::CornerNarrow => corner(&[[0., 0.], [12., 6.]]),
        Shape::CornerBulging => corner(&[[0., 0.], [4., 8.], [12., 12.]]),
        Shape::CornerHollowed => corner(&[[0., 0.], [8., 4.], [12., 12.]]),
        Shape::Checkpoint | Shape::Finish => Vec::new(),
    }
}

/// The solid under a line of (north, up), between two values of east.
fn profile(line: &[[f32; 2]], [west, east]: [f32; 2]) -> Vec<[Vec3; 4]> {
    let [south, first] = line[0];
    let [north, last] = line[line.len() - 1];
    let across = |[a, a_up]: [f32; 2], [b, b_up]: [f32; 2]| {
        [
            Vec3::new(west, a_up, a),
            Vec3::new(east, a_up, a),
            Vec3::new(east, b_up, b),
            Vec3::new(west, b_up, b),
        ]
    };
    let mut quads = vec![
        across([south, 0.], [south, first]),
        across([north, last], [north, 0.]),
        across([north, 0.], [south, 0.]),
    ];
    for &[[a, a_up], [b, b_up]] in line.array_windows() {
        let side = |x: f32| {
            [
                Vec3::new(x, a_up, a),
                Vec3::new(x, 0., a),
                Vec3::new(x, 0., b),
                Vec3::new(x, b_up, b),
            ]
        };
        quads.extend([
            across([a, a_up], [b, b_up]),
            side(east),
            reversed(side(west)),
        ]);
    }
    quads
}

/// The full-height solid to the west of a line of (north, east).
fn corner(line: &[[f32; 2]]) -> Vec<[Vec3; 4]> {
    profile(line, [0., 12.])
        .into_iter()
        .map(|quad| reversed(quad.map(Vec3::yxz)))
        .collect()
}

/// A pyramid over an outline of (east, north), anticlockwise from above.
fn pyramid(outline: &[[f32; 2]], peak: Vec3) -> Vec<[Vec3; 4]> {
    let base = |i: usize| Vec3::new(outline[i][0], 0., outline[i][1]);
    let sides = (0..outline.len()).map(|i| [base(i), base((i + 1) % outline.len()), peak, peak]);
    sides
        .chain([reversed([0, 1, 2, outline.len() - 1].map(base))])
        .collect()
}

fn reversed([a, b, c, d]: [Vec3; 4]) -> [Vec3; 4] {
    [d, c, b, a]
}

fn orient(shape: Shape, transform: Transform) -> Solid {
    let mut solid = Solid::default();
    for quad in quads(shape) {
        // The transform is about the cell's middle, and north is -z.
        let mut placed = quad.map(|point| {
            let centred = (point.as_dvec3() - 6.0) * DVec3::new(1.0, 1.0, -1.0);
            (transform.apply(centred) + 6.0).as_vec3()
        });
        if area_vector(&placed) == Vec3::ZERO {
            continue;
        }
        if transform.flips_winding() {
            placed = reversed(placed);
        }

        let facet = facet(placed);
        if let Some((side, cover)) = facet.side {
            solid.covers[side][0] |= cover[0];
            solid.covers[side][1] |= cover[1];
        }
        solid.facets.push(facet);
    }
    solid
}

fn facet(twelfths: [Vec3; 4]) -> Facet {
    // Start from the least corner, so that like facets of different shapes come out the same.
    let mut outline: Vec<Vec3> = (0..4)
        .filter(|&i| twelfths[i] != twelfths[(i + 1) % 4])
        .map(|i| twelfths[i])
        .collect();
    let least = (0..outline.len())
        .min_by_key(|&i| outline[i].to_array().map(f32::to_bits))
        .unwrap_or(0);
    outline.rotate_left(least);
    let [a, b, c, d] = [0, 1, 2, outline.len() - 1].map(|i| outline[i]);
    let corners = [a, b, c, d].map(|p| p / 12.0);
    let is_parallelogram = a + c == b + d;
    let whole_cells = |edge: Vec3| {
        let tiles = is_parallelogram && edge % 12.0 == Vec3::ZERO;
        tiles.then(|| (edge / 12.0).as_ivec3())
    };
    let side = (0..6).find(|&side| {
        let wall = if side < 3 { 1.0 } else { 0.0 };
        corners.iter().all(|p| p[side % 3] == wall)
            && area_vector(&corners).dot(SIDES[side].as_vec3()) > 0.0
    });
    Facet {
        corners,
        side: side.map(|side| (side, cover(&corners, side))),
        key: xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&corners.map(|p| p.to_array())))
            as u32,
        runs: [b - a, d - a].map(whole_cells),
    }
}

fn cover(corners: &[Vec3; 4], side: usize) -> Cover {
    let flat = corners.map(|p| Vec2::new(p[(side + 1) % 3], p[(side + 2) % 3]));
    let sign = if side < 3 { 1.0 } else { -1.0 };
    let mut cover = [0; 2];
    for sample in 0..256 {
        // Off centre, so that no sample lies on a diagonal edge.
        let at = Vec2::new((sample % 16) as f32 + 0.47, (sample / 16) as f32 + 0.58) / 16.0;
        let inside =
            (0..4).all(|i| (flat[(i + 1) % 4] - flat[i]).perp_dot(at - flat[i]) * sign >= 0.0);
        cover[sample / 128] |= u128::from(inside) << (sample % 128);
    }
    cover
}
