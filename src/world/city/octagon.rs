//! A convex shape whose sides all run straight or at 45 degrees, in cells.

use bevy::math::{IVec2, IVec4, Vec2, Vec4};

use super::cells::{CELLS_A_METRE, CHUNK};
use crate::content::city::piece::Area;

/// The least and greatest of x, z, x + z and x - z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Octagon {
    pub min: IVec4,
    pub max: IVec4,
}

/// How much of a cell lies within an octagon.
pub enum Share {
    None,
    Whole,
    /// The lower or higher side of a diagonal.
    Half {
        is_sum: bool,
        side: usize,
    },
}

pub fn measures(point: Vec2) -> Vec4 {
    Vec4::new(point.x, point.y, point.x + point.y, point.x - point.y)
}

impl Octagon {
    pub fn of(area: Area) -> Self {
        let (min, max) = match area {
            Area::Rect { at, size, chamfer } => {
                let (middle, half) = (
                    measures(Vec2::from(at) + Vec2::from(size) / 2.0),
                    Vec2::from(size) / 2.0,
                );
                let corner = (half.element_sum() - chamfer).max(0.0);
                let reach = half.extend(corner).extend(corner);
                (middle - reach, middle + reach)
            }
            Area::Line { from, to, width } => {
                let (from, to) = (measures(from.into()), measures(to.into()));
                let reach = Vec4::new(1.0, 1.0, std::f32::consts::SQRT_2, std::f32::consts::SQRT_2)
                    * (width / 2.0);
                (from.min(to) - reach, from.max(to) + reach)
            }
        };
        let [min, max] = [min, max].map(|metres| (metres * CELLS_A_METRE + 0.5).floor().as_ivec4());
        Self {
            min,
            max: max.max(min + 1),
        }
    }

    pub fn rect(at: Vec2, size: Vec2, chamfer: f32) -> Self {
        Self::of(Area::Rect {
            at: at.into(),
            size: size.into(),
            chamfer,
        })
    }

    pub fn bounds(&self) -> [IVec2; 2] {
        [self.min, self.max].map(|limits| IVec2::new(limits.x, limits.y))
    }

    pub fn measured_from(&self, corner: IVec2) -> Self {
        let shift = measures(corner.as_vec2()).as_ivec4();
        Self {
            min: self.min - shift,
            max: self.max - shift,
        }
    }

    /// The part within the chunk at the origin, so that all that cover it come out the same.
    pub fn within_chunk(&self) -> Option<Self> {
        let (min, max) = (
            self.min.max(Self::WHOLE_CHUNK.min),
            self.max.min(Self::WHOLE_CHUNK.max),
        );
        min.cmplt(max).all().then_some(Self { min, max })
    }

    pub const WHOLE_CHUNK: Self = Self {
        min: IVec4::new(0, 0, 0, -CHUNK),
        max: IVec4::new(CHUNK, CHUNK, 2 * CHUNK, CHUNK),
    };

    pub fn share(&self, cell: IVec2) -> Share {
        let middles = IVec4::new(cell.x, cell.y, cell.x + cell.y + 1, cell.x - cell.y);
        if (middles.cmplt(self.min) | middles.cmpgt(self.max - IVec4::new(1, 1, 0, 0))).any() {
            return Share::None;
        }
        let on = |axis: usize| {
            (middles[axis] == self.min[axis] || middles[axis] == self.max[axis])
                .then(|| usize::from(middles[axis] == self.min[axis]))
        };
        match (on(2), on(3)) {
            (Some(side), _) => Share::Half { is_sum: true, side },
            (_, Some(side)) => Share::Half {
                is_sum: false,
                side,
            },
            _ => Share::Whole,
        }
    }

    /// Whether a line from `point`, between two multiples of `along`, touches it.
    pub fn is_hit(&self, point: Vec2, along: Vec2, [near, far]: [f32; 2]) -> bool {
        let (start, rate) = (measures(point), measures(along) + 1e-6);
        let [a, b] = [self.min, self.max].map(|limit| (limit.as_vec4() - start) / rate);
        a.min(b).max_element().max(near) <= a.max(b).min_element().min(far)
    }
}
