//! Where a group or a repeat puts the pieces inside it.

use bevy::math::{DMat3, DVec3, IVec3};

use super::{draft::Cuboid, turtle::Section};
use crate::content::{
    Side,
    stunt::{
        block::{CELL, Transform},
        road::Rails,
    },
};

/// A transform about the middle of cell (0, 0, 0), and then a shift by whole cells.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub transform: Transform,
    shift: IVec3,
}

impl Placement {
    /// The placement of something that is itself transformed and shifted inside this one.
    pub fn nested(self, transform: Transform, shift: IVec3) -> Self {
        Self {
            transform: transform.then(self.transform),
            shift: self.cell(shift),
        }
    }

    fn cell(self, cell: IVec3) -> IVec3 {
        self.transform.apply_to_cell(cell) + self.shift
    }

    pub fn point(self, metres: DVec3) -> DVec3 {
        self.transform.apply(metres - CELL / 2.0) + CELL / 2.0 + self.shift.as_dvec3() * CELL
    }

    pub fn cuboid(self, at: [i32; 3], size: [i32; 3]) -> Cuboid {
        let first = self.cell(at.into());
        let last = self.cell(IVec3::from(at) + IVec3::from(size) - 1);
        (first.min(last), (first - last).abs() + 1)
    }

    /// The rotation of something with this heading and up vector. It is never a mirror image.
    pub fn rotation(self, heading: f64, up: DVec3) -> DMat3 {
        let up = self.transform.apply(up);
        let back = self
            .transform
            .apply(DMat3::from_rotation_y(-heading).z_axis);
        DMat3::from_cols(up.cross(back), up, back)
    }

    pub fn section(self, section: &Section) -> Section {
        let mut placed = Section {
            centre: self.point(section.centre),
            forward: self.transform.apply(section.forward),
            up: self.transform.apply(section.up),
            ..*section
        };
        if self.transform.flips_winding() {
            placed.twist = -section.twist;
            placed.style.turning = section.style.turning.map(Side::other);
            placed.style.rails = match section.style.rails {
                Rails::Left => Rails::Right,
                Rails::Right => Rails::Left,
                symmetrical => symmetrical,
            };
        }
        placed
    }
}
