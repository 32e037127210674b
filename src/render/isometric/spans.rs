//! Scan conversion of a convex quad to whole pixels, for the faces of sprites and for wheel marks.

use std::ops::Range;

use bevy::math::{IVec2, Vec2};

use crate::render::{bounding_box::bounding_box, spans::Quad};

/// The pixels whose centres a quad covers, within a picture.
pub struct QuadSpans {
    quad: Quad,
    pub rows: Range<i32>,
    picture_width: i32,
}

impl QuadSpans {
    /// `None` if the quad's bounding box misses the picture.
    #[inline(always)]
    pub fn new(corners: [Vec2; 4], picture_size: IVec2) -> Option<Self> {
        let bounds = bounding_box(corners);
        if bounds.max.min_element() < 0.0 || bounds.min.cmpgt(picture_size.as_vec2()).any() {
            return None;
        }
        Some(Self {
            quad: Quad::new(corners),
            rows: (bounds.min.y as i32).max(0)..((bounds.max.y + 1.0) as i32).min(picture_size.y),
            picture_width: picture_size.x,
        })
    }

    /// It may be empty.
    #[inline(always)]
    pub fn columns(&self, y: i32) -> Range<i32> {
        let [left, right] = self.quad.between(y as usize);
        let column = |x: f32| ((x + 0.5) as i32).clamp(0, self.picture_width);
        column(left)..column(right)
    }
}
