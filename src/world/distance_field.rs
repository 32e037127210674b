//! How far each place on the floor is from the track: a chamfer distance transform.
//!
//! The squares that the track covers are seeded. One pass from the top left and one from the bottom
//! right then give each square the least of its neighbours' distances plus the step from them.

use bevy::math::Vec2;

const SQUARE_METRES: f32 = 4.0;
const DIAGONAL_METRES: f32 = SQUARE_METRES * std::f32::consts::SQRT_2;
/// How far beyond the track the field reaches.
const MARGIN_METRES: f32 = 280.0;

/// A round part of the floor.
#[derive(Clone, Copy)]
pub struct Disc {
    pub centre: Vec2,
    pub radius: f32,
}

pub struct DistanceField {
    /// The corner with the least x and z.
    pub origin: Vec2,
    columns: usize,
    /// Row by row. It is negative inside the track.
    metres: Vec<f32>,
}

impl DistanceField {
    /// The distances from a track that these discs cover.
    pub fn around(track: &[Disc]) -> Self {
        let centres = track.iter().map(|disc| disc.centre);
        let min = centres.clone().reduce(Vec2::min).unwrap_or_default();
        let max = centres.reduce(Vec2::max).unwrap_or_default();
        let size = ((max - min + 2.0 * MARGIN_METRES) / SQUARE_METRES).as_uvec2();
        let mut field = Self {
            origin: min - MARGIN_METRES,
            columns: size.x as usize,
            metres: vec![f32::MAX; size.element_product() as usize],
        };

        for disc in track {
            if let Some(index) = field.index_of(disc.centre) {
                field.metres[index] = field.metres[index].min(-disc.radius);
            }
        }
        // Reversing the list turns the grid half round, so one routine makes both passes.
        for _ in 0..2 {
            field.sweep();
            field.metres.reverse();
        }
        field
    }

    fn sweep(&mut self) {
        for row_start in (self.columns..self.metres.len()).step_by(self.columns) {
            let (done, rest) = self.metres.split_at_mut(row_start);
            let above = done[row_start - self.columns..].array_windows();
            let mut left = f32::MAX;
            for (square, [above_left, above, above_right]) in rest[1..].iter_mut().zip(above) {
                left = square
                    .min(above + SQUARE_METRES)
                    .min(above_left.min(*above_right) + DIAGONAL_METRES)
                    .min(left + SQUARE_METRES);
                *square = left;
            }
        }
    }

    fn index_of(&self, at: Vec2) -> Option<usize> {
        let square = (at - self.origin) / SQUARE_METRES;
        if square.min_element() < 0.0 || square.x >= self.columns as f32 {
            return None;
        }
        let index = square.y as usize * self.columns + square.x as usize;
        (index < self.metres.len()).then_some(index)
    }

    /// The metres from a place to the track, erring on the near side.
    pub fn clearance(&self, at: Vec2) -> f32 {
        self.index_of(at)
            .map_or(f32::MAX, |index| self.metres[index] - SQUARE_METRES)
    }

    /// In metres.
    pub fn size(&self) -> Vec2 {
        let rows = self.metres.len() / self.columns;
        Vec2::new(self.columns as f32, rows as f32) * SQUARE_METRES
    }

    pub fn centre(&self) -> Vec2 {
        self.origin + self.size() / 2.0
    }
}
