//! A block: a shape, a material and one of 16 transforms.

use bevy::math::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

/// The size of a cell in metres.
pub const CELL: DVec3 = DVec3::new(4.0, 2.0, 4.0);

/// Declares an enum along with `ALL`, the list of its variants in order.
macro_rules! listed {
    ($(#[$doc:meta])* $name:ident { $first:ident, $($variant:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name { #[default] $first, $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[Self::$first, $(Self::$variant),*];
        }
    };
}

listed! {
    /// The form of a block.
    ///
    /// Packed maps store a shape's number, so new shapes go at the end.
    Shape {
        Full, Slab, HalfWall, Kerb, Post, Stub,
        Ramp, RampThreeQuarters, RampLowerHalf, RampUpperHalf, RampQuarter, RampSteep, RampTip,
        CurvedRamp, Scoop, ScoopLedge, ScoopLedgeWall, Brow, Bump,
        Corner, CornerNarrow, CornerBulging, CornerHollowed,
        Checkpoint, Finish,
    }
}

listed! {
    Material { Concrete, Grass, Dirt, Ice, Accelerator, Fan, Magnet }
}

listed! {
    /// Clockwise seen from above. North is -z and east is +x.
    Facing { North, East, South, West }
}

impl Facing {
    pub fn radians(self) -> f64 {
        f64::from(self as u8) * std::f64::consts::FRAC_PI_2
    }
}

/// Mirrors east to west, then turns north to `facing`, then flips upside down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transform {
    pub facing: Facing,
    pub mirror: bool,
    pub flip: bool,
}

impl Transform {
    pub const COUNT: usize = 16;

    pub fn from_index(index: usize) -> Self {
        Self {
            facing: Facing::ALL[index & 3],
            mirror: index & 4 != 0,
            flip: index & 8 != 0,
        }
    }

    pub fn index(self) -> usize {
        self.facing as usize | usize::from(self.mirror) << 2 | usize::from(self.flip) << 3
    }

    /// The reflection that reverses x, y or z.
    pub fn reflection(axis: usize) -> Self {
        let facing = if axis == 2 {
            Facing::South
        } else {
            Facing::North
        };
        Self {
            facing,
            mirror: axis != 1,
            flip: axis == 1,
        }
    }

    pub fn apply(self, v: DVec3) -> DVec3 {
        let x = if self.mirror { -v.x } else { v.x };
        let y = if self.flip { -v.y } else { v.y };
        match self.facing {
            Facing::North => DVec3::new(x, y, v.z),
            Facing::East => DVec3::new(-v.z, y, x),
            Facing::South => DVec3::new(-x, y, -v.z),
            Facing::West => DVec3::new(v.z, y, -x),
        }
    }

    pub fn apply_to_cell(self, cell: IVec3) -> IVec3 {
        self.apply(cell.as_dvec3()).as_ivec3()
    }

    /// This transform followed by `outer`.
    pub fn then(self, outer: Self) -> Self {
        let turns = if outer.mirror {
            4 - self.facing as usize
        } else {
            self.facing as usize
        };
        Self {
            facing: Facing::ALL[(turns + outer.facing as usize) % 4],
            mirror: self.mirror != outer.mirror,
            flip: self.flip != outer.flip,
        }
    }

    /// Whether it turns anticlockwise corners into clockwise ones.
    pub fn swaps_hands(self) -> bool {
        self.mirror != self.flip
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub shape: Shape,
    pub material: Material,
    pub transform: Transform,
}

impl Block {
    pub fn transformed(self, outer: Transform) -> Self {
        Self {
            transform: self.transform.then(outer),
            ..self
        }
    }
}
