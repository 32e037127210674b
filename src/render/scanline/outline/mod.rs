//! The full picture's sprites: vector outlines, painted with exact coverage at any size and place.
//!
//! An outline is a list of straight edges, each with the change of colour from its left to its right. It has no pixels
//! to magnify, so it is as sharp at the roadside as at the horizon, and the same edges can be flipped for a reflection
//! or laid on the ground for a shadow. `trace` finds them in a baked picture, and `accumulator` and `ink` paint them.

mod accumulator;
mod ink;
mod trace;

use bevy::math::{Mat3, Rect, Vec2, Vec3};

pub use self::{
    accumulator::{Accumulator, Ripples, Window},
    ink::{Ink, Signal},
    trace::trace,
};
use crate::render::{bounding_box::bounding_box, lanes::LANES};

/// A straight boundary between two colours. It is never level: those are implied by where the others end.
#[derive(Clone, Copy)]
struct Edge {
    top: Vec2,
    bottom: Vec2,
    /// The colour on its right less that on its left.
    change: Signal,
}

/// Sixteen edges, one to a lane. A spare lane has no height.
#[derive(Clone, Copy, Default)]
pub struct EdgePacket {
    /// Of the top ends, and of the bottom ends.
    xs: [[f32; LANES]; 2],
    ys: [[f32; LANES]; 2],
    changes: [Signal; LANES],
    /// The least and the greatest y of them all.
    heights: [f32; 2],
}

impl EdgePacket {
    const EMPTY_HEIGHTS: [f32; 2] = [f32::MAX, f32::MIN];

    fn new(edges: impl IntoIterator<Item = Edge>) -> Self {
        let mut packet = Self {
            heights: Self::EMPTY_HEIGHTS,
            ..Self::default()
        };
        for (lane, edge) in (0..LANES).zip(edges) {
            for (end, point) in [edge.top, edge.bottom].into_iter().enumerate() {
                packet.xs[end][lane] = point.x;
                packet.ys[end][lane] = point.y;
            }
            packet.changes[lane] = edge.change;
            packet.heights[0] = packet.heights[0].min(edge.top.y);
            packet.heights[1] = packet.heights[1].max(edge.bottom.y);
        }
        packet
    }

    /// A polygon of up to sixteen corners, in either order, which is filled with `inside`.
    pub fn of_polygon(corners: &[Vec2], inside: Signal) -> Self {
        let is_clockwise = twice_area(corners) > 0.0;
        Self::new(sides(corners).map(|[from, to]| {
            let goes_down = to.y > from.y;
            let is_left_side = goes_down != is_clockwise;
            Edge {
                top: if goes_down { from } else { to },
                bottom: if goes_down { to } else { from },
                change: if is_left_side { inside } else { -inside },
            }
        }))
    }
}

/// The ends of each side of a polygon.
pub fn sides(corners: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    let following = corners.iter().skip(1).chain(corners.first());
    corners.iter().zip(following).map(|(&from, &to)| [from, to])
}

/// It is positive if the corners go clockwise on the screen.
pub fn twice_area(corners: &[Vec2]) -> f32 {
    sides(corners)
        .map(|[from, to]| (from - corners[0]).perp_dot(to - corners[0]))
        .sum()
}

/// Its lengths are in metres from its model's origin, with y down.
pub struct Outline {
    pub bounds: Rect,
    pub packets: Vec<EdgePacket>,
}

impl Outline {
    /// Each edge's pixels are taken to metres.
    fn new(edges: &mut [Edge], origin: Vec2, pixels_per_metre: f32) -> Self {
        // A packet takes as long as its longest edge, and a band skips the packets that it does not cross.
        edges.sort_unstable_by_key(|edge| {
            let length = (edge.bottom - edge.top).abs().max_element() as u32;
            let length_class = (length / 8 + 1).ilog2() / 2;
            (length_class, edge.top.y as u32)
        });
        for edge in edges.iter_mut() {
            edge.top = (edge.top - origin) / pixels_per_metre;
            edge.bottom = (edge.bottom - origin) / pixels_per_metre;
        }
        let packets = edges.chunks(LANES);
        Self {
            bounds: bounding_box(edges.iter().flat_map(|edge| [edge.top, edge.bottom])),
            packets: packets
                .map(|edges| EdgePacket::new(edges.iter().copied()))
                .collect(),
        }
    }

    /// How much of a level line a shadow's outline covers, from 0 to 1.
    pub fn cover_of_line(&self, y: f32, [left, right]: [f32; 2]) -> f32 {
        let mut covered = 0.0;
        for packet in &self.packets {
            let [tops, bottoms] = &packet.ys;
            for lane in (0..LANES).filter(|&lane| tops[lane] <= y && y < bottoms[lane]) {
                let share = (y - tops[lane]) / (bottoms[lane] - tops[lane]);
                let x = packet.xs[0][lane] + (packet.xs[1][lane] - packet.xs[0][lane]) * share;
                let beyond = right - x.max(left).min(right);
                let enters = packet.changes[lane] == Signal::SHADOW;
                covered += if enters { beyond } else { -beyond };
            }
        }
        (covered / (right - left)).clamp(0.0, 1.0)
    }
}

/// Where an outline falls in the frame.
#[derive(Clone, Copy)]
pub struct Placement {
    /// A homography that keeps level lines level: a point's row depends on its y alone.
    pub transform: Mat3,
    /// Only the part between these two values of y is painted.
    pub heights: [f32; 2],
}

impl Placement {
    /// For edges that are in the frame's pixels already.
    pub const IN_FRAME: Self = Self {
        transform: Mat3::IDENTITY,
        heights: [f32::MIN, f32::MAX],
    };

    /// Facing the camera, with its origin at a pixel. A negative scale in y turns it upside down.
    pub fn upright(origin: Vec2, scale: Vec2) -> Self {
        Self {
            transform: Mat3::from_cols(Vec3::X * scale.x, Vec3::Y * scale.y, origin.extend(1.0)),
            ..Self::IN_FRAME
        }
    }

    /// The pixels that a box in the outline's space can reach.
    pub fn bounds_of(&self, Rect { min, max }: Rect) -> Rect {
        let corners = [min, min.with_x(max.x), max, max.with_x(min.x)];
        bounding_box(corners.map(|corner| {
            let y = corner.y.max(self.heights[0]).min(self.heights[1]);
            let point = self.transform * Vec3::new(corner.x, y, 1.0);
            point.truncate() / point.z
        }))
    }

    /// A range of y outside which no edge can cross these rows.
    #[inline(always)]
    fn heights_for(&self, rows: [f32; 2]) -> [f32; 2] {
        let Mat3 { y_axis, z_axis, .. } = self.transform;
        if y_axis.z != 0.0 {
            return self.heights;
        }
        // A row to spare allows for rounding.
        let first = (rows[0] - 1.0 - z_axis.y) / y_axis.y;
        let last = (rows[1] + 1.0 - z_axis.y) / y_axis.y;
        [first.min(last), first.max(last)]
    }
}
