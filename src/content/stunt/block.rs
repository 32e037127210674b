//! A block: a shape, a material and one of 16 transforms.

use bevy::math::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

/// The size of a cell in metres.
pub const CELL: DVec3 = DVec3::new(4.0, 2.0, 4.0);

/// Declares an enum along with `ALL`, the list of its variants in order. The first is the default.
macro_rules! listed {
    ($(#[$doc:meta])* $name:ident { $first:ident, $($variant:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        pub enum $name {
            #[default]
            $first,
            $($variant),*
        }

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
    /// The heading, clockwise from the north.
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

    // The bits of an index. Packed maps store indices, so these cannot change.
    const FACING_BITS: usize = 0b0011;
    const MIRROR_BIT: usize = 0b0100;
    const FLIP_BIT: usize = 0b1000;

    pub fn from_index(index: usize) -> Self {
        Self {
            facing: Facing::ALL[index & Self::FACING_BITS],
            mirror: index & Self::MIRROR_BIT != 0,
            flip: index & Self::FLIP_BIT != 0,
        }
    }

    pub fn index(self) -> usize {
        let mirror = if self.mirror { Self::MIRROR_BIT } else { 0 };
        let flip = if self.flip { Self::FLIP_BIT } else { 0 };
        self.facing as usize | mirror | flip
    }

    /// The reflection that reverses one axis: 0 for x, 1 for y or 2 for z.
    pub fn reflection(axis: usize) -> Self {
        let identity = Self::default();
        match axis {
            0 => Self {
                mirror: true,
                ..identity
            },
            1 => Self {
                flip: true,
                ..identity
            },
            // A half turn reverses both x and z, and the mirror puts x back.
            _ => Self {
                facing: Facing::South,
                mirror: true,
                ..identity
            },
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
        // A mirror reverses the turn that comes before it.
        let quarter_turns = if outer.mirror {
            4 - self.facing as usize
        } else {
            self.facing as usize
        };
        Self {
            facing: Facing::ALL[(quarter_turns + outer.facing as usize) % 4],
            mirror: self.mirror != outer.mirror,
            flip: self.flip != outer.flip,
        }
    }

    /// Whether it changes handedness, and so reverses the winding of a polygon.
    pub fn flips_winding(self) -> bool {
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
