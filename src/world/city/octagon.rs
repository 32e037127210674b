//! A convex shape whose sides all run straight or at 45 degrees: a discrete oriented polytope (8-DOP).

use bevy::math::{IVec2, IVec4, Vec2, Vec4};

use super::{
    cells::{CELLS_PER_METRE, CHUNK},
    convex::ConvexPolygon,
};
use crate::content::city::piece::Area;

/// The least and greatest of x, z, x + z and x - z, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Octagon {
    pub min: IVec4,
    pub max: IVec4,
}

/// How much of a cell lies within an octagon.
#[derive(PartialEq)]
pub enum Coverage {
    None,
    Whole,
    /// One side of a diagonal, as in [`CellKind::Cut`](super::cells::CellKind::Cut).
    Half {
        is_sum: bool,
        /// 0 for the lower side, and 1 for the higher.
        side: usize,
    },
}

/// A point's coordinates along an octagon's four axes.
fn project(point: Vec2) -> Vec4 {
    Vec4::new(point.x, point.y, point.x + point.y, point.x - point.y)
}

impl Octagon {
    /// The chunk at the origin.
    pub const WHOLE_CHUNK: Self = Self {
        min: IVec4::new(0, 0, 0, -CHUNK),
        max: IVec4::new(CHUNK, CHUNK, 2 * CHUNK, CHUNK),
    };

    pub fn of(area: Area) -> Self {
        match area {
            Area::Rect { at, size, chamfer } => Self::rect(at.into(), size.into(), chamfer),
            Area::Line { from, to, width } => Self::line(from.into(), to.into(), width),
        }
    }

    /// In metres. `chamfer` is cut off each corner.
    pub fn rect(corner: Vec2, size: Vec2, chamfer: f32) -> Self {
        let half = size / 2.0;
        let middle = project(corner + half);
        let diagonal = (half.element_sum() - chamfer).max(0.0);
        let reach = half.extend(diagonal).extend(diagonal);
        Self::from_metres(middle - reach, middle + reach)
    }

    /// In metres. The line must run straight or at 45 degrees.
    pub fn line(from: Vec2, to: Vec2, width: f32) -> Self {
        use std::f32::consts::SQRT_2;
        let [from, to] = [from, to].map(project);
        let reach = Vec4::new(1.0, 1.0, SQRT_2, SQRT_2) * (width / 2.0);
        Self::from_metres(from.min(to) - reach, from.max(to) + reach)
    }

    /// The least one that holds a polygon in metres, unless that is empty.
    pub fn around(polygon: &ConvexPolygon) -> Option<Self> {
        let corners = polygon.corners.iter().map(|at| project(at.as_vec2()));
        let min = corners.clone().reduce(Vec4::min)?;
        Some(Self::from_metres(min, corners.fold(min, Vec4::max)))
    }

    /// In metres. A rectangle with the middles of its ends at `from` and `to`, which runs straight or at 45 degrees.
    pub fn strip(from: Vec2, to: Vec2, width: f32) -> Self {
        let reach = project((to - from).normalize().perp() * (width / 2.0)).abs();
        let [from, to] = [from, to].map(project);
        Self::from_metres(from.min(to) - reach, from.max(to) + reach)
    }

    /// Rounds to cells, and keeps it at least one cell thick.
    fn from_metres(min: Vec4, max: Vec4) -> Self {
        let [min, max] =
            [min, max].map(|metres| (metres * CELLS_PER_METRE + 0.5).floor().as_ivec4());
        Self {
            min,
            max: max.max(min + 1),
        }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self {
            min: self.min.max(other.min),
            max: self.max.min(other.max),
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        let part = self.intersection(other);
        part.min.cmplt(part.max).all()
    }

    /// Its first cell, and the one past its last.
    pub fn bounds(&self) -> [IVec2; 2] {
        [self.min, self.max].map(|limits| IVec2::new(limits.x, limits.y))
    }

    pub fn measured_from(&self, corner: IVec2) -> Self {
        let shift = project(corner.as_vec2()).as_ivec4();
        Self {
            min: self.min - shift,
            max: self.max - shift,
        }
    }

    /// The part within the chunk at the origin. All octagons that cover that chunk come out equal.
    pub fn within_chunk(&self) -> Option<Self> {
        self.overlaps(Self::WHOLE_CHUNK)
            .then(|| self.intersection(Self::WHOLE_CHUNK))
    }

    /// Whether any of its sides is a diagonal.
    pub fn is_chamfered(&self) -> bool {
        let [min, max] = self.bounds().map(|corner| corner.as_vec2());
        let rectangle = Self::rect(min / CELLS_PER_METRE, (max - min) / CELLS_PER_METRE, 0.0);
        self.intersection(rectangle) != rectangle
    }

    /// `point` is in cells.
    pub fn contains(&self, point: Vec2) -> bool {
        let at = project(point);
        (at.cmpge(self.min.as_vec4()) & at.cmple(self.max.as_vec4())).all()
    }

    pub fn coverage(&self, cell: IVec2) -> Coverage {
        // On the two diagonal axes, this is the line through the cell's middle.
        let at = IVec4::new(cell.x, cell.y, cell.x + cell.y + 1, cell.x - cell.y);
        let last = self.max - IVec4::new(1, 1, 0, 0);
        if (at.cmplt(self.min) | at.cmpgt(last)).any() {
            return Coverage::None;
        }
        for (axis, is_sum) in [(2, true), (3, false)] {
            if at[axis] == self.min[axis] {
                return Coverage::Half { is_sum, side: 1 };
            }
            if at[axis] == self.max[axis] {
                return Coverage::Half { is_sum, side: 0 };
            }
        }
        Coverage::Whole
    }

    /// The slab test: whether `point + t * along` is inside for some `t` from `near` to `far`.
    pub fn is_hit(&self, point: Vec2, along: Vec2, [near, far]: [f32; 2]) -> bool {
        let start = project(point);
        let rate = project(along) + 1e-6;
        let [a, b] = [self.min, self.max].map(|limit| (limit.as_vec4() - start) / rate);
        let enters = a.min(b).max_element().max(near);
        let leaves = a.max(b).min_element().min(far);
        enters <= leaves
    }
}

/// Whether a line runs straight or at 45 degrees, as an octagon's sides do.
pub fn is_on_compass(from: Vec2, to: Vec2) -> bool {
    let way = (to - from).abs();
    way.min_element() < 0.01 || (way.x - way.y).abs() < 0.01
}
