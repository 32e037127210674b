//! Walks over grids.

use bevy::math::IVec2;

/// Row by row, from the first place up to the one past the last.
pub fn rectangle(first: IVec2, end: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| IVec2::new(x, y)))
}
