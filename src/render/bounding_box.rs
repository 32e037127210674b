//! The bounding box of some points on the screen.

use bevy::math::{Rect, Vec2};

/// With no points, it is the empty box at the origin.
#[inline(always)]
pub fn bounding_box(points: impl IntoIterator<Item = Vec2>) -> Rect {
    let mut points = points.into_iter();
    let first = points.next().unwrap_or_default();
    points.fold(
        Rect {
            min: first,
            max: first,
        },
        |bounds, point| bounds.union_point(point),
    )
}
