//! The resolutions that a window can show.
//!
//! Each covers the window with whole square pixels. Any other scale would have to blur the HUD, or make some strokes
//! of its letters thicker than others.

use std::iter;

use arrayvec::ArrayVec;
use bevy::math::UVec2;

use crate::{content::image::MAX_SIDE, render::Quality};

/// The scales of automatic resolution. Each has less than half the pixels of the one before, so that few steps cover
/// any slowdown.
const SCALES: [u32; 6] = [1, 2, 3, 5, 8, 12];
/// With fewer rows than this, the full picture is not worth its cost.
const MIN_FULL_ROWS: u32 = 360;
const MIN_CLASSIC_ROWS: u32 = 240;
/// About how many times as long a frame takes in full as in classic.
const FULL_COST: f32 = 2.5;

/// From the finest to the cheapest. It is never empty.
pub type Ladder = ArrayVec<Resolution, { SCALES.len() + 1 }>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    /// The window's pixels to one of the frame's, each way.
    pub scale: u32,
    pub quality: Quality,
}

impl Resolution {
    /// The one whose shorter side is as near to `rows` as a whole scale allows.
    pub fn nearest(window: UVec2, rows: u32, quality: Quality) -> Self {
        let scale = (window.min_element() + rows / 2) / rows;
        Self {
            scale: scale.max(least_scale(window)),
            quality,
        }
    }

    /// The steps of automatic resolution: fewer rows, then classic, and then fewer rows again.
    /// None has fewer than `min_rows`, unless the window has.
    pub fn ladder(window: UVec2, quality: Quality, min_rows: u32) -> Ladder {
        let finest = least_scale(window);
        let coarser = |than: u32, rows: u32| {
            let has_rows = move |scale: u32| window.min_element() / scale >= rows.max(min_rows);
            SCALES
                .into_iter()
                .filter(move |&scale| scale > than && has_rows(scale))
        };

        let mut ladder = Ladder::new();
        let mut last_scale = finest;
        if quality.is_full() {
            for scale in iter::once(finest).chain(coarser(finest, MIN_FULL_ROWS)) {
                ladder.push(Self { scale, quality });
                last_scale = scale;
            }
        }
        for scale in iter::once(last_scale).chain(coarser(last_scale, MIN_CLASSIC_ROWS)) {
            ladder.push(Self {
                scale,
                quality: Quality::Classic,
            });
        }
        ladder
    }

    /// The size of the frame that covers so many of the window's pixels.
    pub fn frame_size(self, area: UVec2) -> UVec2 {
        area.map(|side| side.div_ceil(self.scale).max(1))
    }

    /// The time that it takes to draw, where classic at the window's own size is 1, if only pixels took time.
    pub fn cost(self) -> f32 {
        let pixel_cost = match self.quality {
            Quality::Classic => 1.0,
            Quality::Full => FULL_COST,
        };
        pixel_cost / (self.scale * self.scale) as f32
    }
}

/// No frame may be larger than an image can be.
fn least_scale(window: UVec2) -> u32 {
    window.max_element().div_ceil(MAX_SIDE as u32).max(1)
}
