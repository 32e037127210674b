//! A silhouette map: where the edge of a kerb or a shadow crosses a texel of the floor, the line that it follows.
//!
//! A texel is an eighth of a metre wide, so near the camera a slanting edge would be a row of saw teeth. The full
//! picture splits such a texel along its line. Lines are found by probing: bisection gives the two points at which the
//! edge crosses the texel's sides.

use arrayvec::ArrayVec;
use bevy::math::{IVec2, Vec2};

use super::cells::{CHUNK, CHUNK_CELLS, Edge, chunk_cells};
use crate::content::Colour;

/// The furthest that a line through a texel can be from its middle, in texels.
const MAX_OFFSET: f32 = 0.72;
/// A texel's corners are probed this far from its middle, so that an edge which runs along its side is not found.
const CORNER_REACH: f32 = 0.49;
const BISECTIONS: u32 = 4;

/// The line that splits a texel.
#[derive(Clone, Copy)]
pub struct TexelEdge {
    /// A unit vector, which points from the texel's own side to the other.
    pub normal: Vec2,
    /// From the texel's middle to the line, in texels.
    pub offset: f32,
}

/// A [`TexelEdge`] and the colour beyond it in 32 bits. From the lowest: the colour as RGB555, the offset, and the
/// normal's x and z, which are signed. All zeros is no edge.
pub mod packed {
    pub const OFFSET_SHIFT: u32 = 15;
    pub const OFFSET_STEPS: u32 = 31;
    pub const OFFSET_STEP: f32 = super::MAX_OFFSET / OFFSET_STEPS as f32;
    pub const NORMAL_BITS: u32 = 6;
    pub const NORMAL_SHIFTS: [u32; 2] = [20, 26];
    pub const NORMAL_STEPS: f32 = 31.0;
    /// In a shadow's edge, the colour is this if the shade is beyond the line, and otherwise 0.
    pub const SHADE_BEYOND: u32 = 1;
}

impl TexelEdge {
    pub fn packed_with(self, beyond: Colour) -> u32 {
        let [red, green, blue, _] = beyond.0.to_le_bytes().map(|byte| u32::from(byte >> 3));
        self.packed() | red | green << 5 | blue << 10
    }

    fn packed(self) -> u32 {
        let offset = ((self.offset / packed::OFFSET_STEP).round() as u32).min(packed::OFFSET_STEPS);
        let mut word = offset << packed::OFFSET_SHIFT;
        for (axis, shift) in packed::NORMAL_SHIFTS.into_iter().enumerate() {
            let steps = (self.normal[axis] * packed::NORMAL_STEPS).round() as i32;
            word |= (steps as u32 & ((1 << packed::NORMAL_BITS) - 1)) << shift;
        }
        word
    }
}

/// Visits each cell of a chunk that an edge crosses, with its index, its line, and a point beyond that.
/// `own` is what each cell holds, and `probe` gives what lies at any point in or just round the chunk.
pub fn find_edges<T: PartialEq + Copy>(
    own: &[T; CHUNK_CELLS],
    probe: impl Fn(Vec2) -> T,
    mut visit: impl FnMut(usize, TexelEdge, Vec2),
) {
    const SIDE: usize = CHUNK as usize + 2;
    // The chunk, with a ring of cells round it.
    let padded: [T; SIDE * SIDE] = std::array::from_fn(|index| {
        let cell = IVec2::new((index % SIDE) as i32, (index / SIDE) as i32) - 1;
        if cell.min_element() >= 0 && cell.max_element() < CHUNK {
            own[(cell.y * CHUNK + cell.x) as usize]
        } else {
            probe(cell.as_vec2() + 0.5)
        }
    });

    for (index, cell) in chunk_cells().enumerate() {
        // A straight edge that crosses a cell leaves one of its diagonal neighbours on the other side.
        let first = cell.y as usize * SIDE + cell.x as usize;
        let is_near_an_edge = [0, 2, 2 * SIDE, 2 * SIDE + 2]
            .iter()
            .any(|step| padded[first + step] != own[index]);
        let middle = cell.as_vec2() + 0.5;
        if is_near_an_edge
            && let Some((edge, beyond)) = fit_line(|at| probe(middle + at) == own[index])
        {
            visit(index, edge, middle + beyond);
        }
    }
}

/// The line through one texel, and a corner beyond it. Points are measured from the texel's middle.
fn fit_line(is_own: impl Fn(Vec2) -> bool) -> Option<(TexelEdge, Vec2)> {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
        .map(|signs| Vec2::from(signs) * CORNER_REACH);
    let owned = corners.map(&is_own);

    let mut crossings = ArrayVec::<Vec2, 4>::new();
    for side in 0..4 {
        let next = (side + 1) % 4;
        if owned[side] != owned[next] {
            let mut from = corners[side];
            let mut to = corners[next];
            for _ in 0..BISECTIONS {
                let between = from.midpoint(to);
                if is_own(between) == owned[side] {
                    from = between;
                } else {
                    to = between;
                }
            }
            crossings.push(from.midpoint(to));
        }
    }
    let [first, second] = crossings[..] else {
        return None;
    };

    let across = (second - first).perp().try_normalize()?;
    let distance = |corner: Vec2| across.dot(corner - first);
    let others = (0..4).filter(|&corner| !owned[corner]);
    let beyond = others
        .map(|corner| corners[corner])
        .max_by(|a, b| distance(*a).abs().total_cmp(&distance(*b).abs()))?;
    let normal = across * distance(beyond).signum();
    let edge = TexelEdge {
        normal,
        offset: normal.dot(first).max(0.0),
    };
    Some((edge, beyond))
}

/// One-byte codes for the edges of shadows. Those run along a side of an octagon or along the sun's rays, so their
/// normals have only ten directions.
pub struct ShadowEdgeCodes {
    /// Each points into the shade.
    normals: [Vec2; 10],
    /// The [`packed`] edge for each code.
    pub edges: [u32; 256],
}

impl ShadowEdgeCodes {
    /// The code of a texel that no edge crosses.
    pub const NONE: u32 = 0xff;
    /// How many offsets there are to each side of a texel's middle.
    const STEPS: usize = 12;
    const STEP: f32 = MAX_OFFSET / Self::STEPS as f32;

    pub fn new(sunward: Vec2) -> Self {
        let normals: [Vec2; 10] = std::array::from_fn(|index| {
            let axis = match Edge::ALL.get(index / 2) {
                Some(edge) => edge.normal(),
                None => sunward.perp().normalize_or(Vec2::X),
            };
            if index % 2 == 0 { axis } else { -axis }
        });
        let edges = std::array::from_fn(|code| {
            let Some(&to_shade) = normals.get(code / (2 * Self::STEPS)) else {
                return 0;
            };
            let is_shaded = code / Self::STEPS % 2 == 1;
            let edge = TexelEdge {
                normal: if is_shaded { -to_shade } else { to_shade },
                offset: (code % Self::STEPS) as f32 * Self::STEP,
            };
            edge.packed() | if is_shaded { 0 } else { packed::SHADE_BEYOND }
        });
        Self { normals, edges }
    }

    /// `is_shaded` is whether the texel's own side is in the shade.
    pub fn code_of(&self, edge: TexelEdge, is_shaded: bool) -> u8 {
        let to_shade = if is_shaded { -edge.normal } else { edge.normal };
        let likeness = |index: &usize| self.normals[*index].dot(to_shade);
        let direction = (0..self.normals.len())
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
            .unwrap_or(0);
        let step = ((edge.offset / Self::STEP).round() as usize).min(Self::STEPS - 1);
        ((2 * direction + usize::from(is_shaded)) * Self::STEPS + step) as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::rng::Rng;

    #[test]
    fn a_straight_edge_is_found_where_it_lies() {
        let mut rng = Rng::new(1);
        for _ in 0..50 {
            let normal = Vec2::from_angle(rng.between(0.0, 7.0));
            let through = Vec2::new(rng.between(8.0, 24.0), rng.between(8.0, 24.0));
            let height = |at: Vec2| normal.dot(at - through);
            let middles: Vec<Vec2> = chunk_cells().map(|cell| cell.as_vec2() + 0.5).collect();
            let own = std::array::from_fn(|index| height(middles[index]) > 0.0);

            let mut count = 0;
            let check = |index: usize, edge: TexelEdge, beyond: Vec2| {
                let on_the_line = middles[index] + edge.normal * edge.offset;
                assert!(height(on_the_line).abs() < 0.15);
                assert_ne!(height(beyond) > 0.0, own[index]);
                count += 1;
            };
            find_edges(&own, |at| height(at) > 0.0, check);
            assert!(count >= 16, "only {count} cells have an edge");
        }
    }
}
