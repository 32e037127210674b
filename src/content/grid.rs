//! Iterates over the cells of a grid.

use bevy::math::IVec2;

/// The cells of a rectangle, row by row. It includes `first` and excludes `end`.
pub fn rectangle(first: IVec2, end: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| IVec2::new(x, y)))
}
