//! Per-column occlusion for front-to-back drawing, like the clip arrays of DOOM.
//!
//! Each column keeps a *window*: the rows in which something further away may still show. Opaque
//! spans that touch an end of the window shrink it, and a ray is finished once it has closed. A
//! column also remembers one *occluder*: an opaque run in the middle of its window, such as a
//! bridge, which is merged into the window's end as soon as the two meet.
//!
//! This is conservative, and only saves work. The stencil in `strip.rs` is the exact test.

use fearless_simd::prelude::*;

use crate::render::lanes::{Floats, bits, mask, round_to_whole};

/// The rows `top..bottom` in each of 16 columns. A column is empty if `top >= bottom`.
#[derive(Clone, Copy)]
pub struct Extents<S: Simd> {
    pub top: Floats<S>,
    pub bottom: Floats<S>,
}

impl<S: Simd> Extents<S> {
    /// The rows from the top of the frame down to `bottom`, in every column.
    #[inline(always)]
    pub fn above(simd: S, bottom: f32) -> Self {
        Self {
            top: Floats::splat(simd, 0.0),
            bottom: Floats::splat(simd, bottom),
        }
    }

    /// A bit for each column that is not empty.
    #[inline(always)]
    pub fn occupied(self) -> u16 {
        bits(self.top.simd_lt(self.bottom))
    }
}

pub struct Occlusion<S: Simd> {
    simd: S,
    pub window: Extents<S>,
    occluder: Extents<S>,
}

impl<S: Simd> Occlusion<S> {
    /// Nothing is hidden yet, in a frame of this height.
    #[inline(always)]
    pub fn new(simd: S, height: usize) -> Self {
        Self {
            simd,
            window: Extents::above(simd, height as f32),
            occluder: Extents::above(simd, 0.0),
        }
    }

    /// The columns in which nothing more can show.
    #[inline(always)]
    pub fn closed(&self) -> u16 {
        bits(self.window.top.simd_ge(self.window.bottom))
    }

    /// The columns in which any part of `extents` may show.
    #[inline(always)]
    pub fn may_show(&self, extents: Extents<S>) -> u16 {
        self.clip(extents).occupied()
    }

    /// Rounds `extents` to whole rows, and trims off the ends that are known to be hidden.
    #[inline(always)]
    pub fn clip(&self, extents: Extents<S>) -> Extents<S> {
        let top = round_to_whole(extents.top).max(self.window.top);
        let bottom = round_to_whole(extents.bottom).min(self.window.bottom);
        self.trim_by_occluder(Extents { top, bottom })
    }

    /// Hides all that is below `floor_rows` in some columns, since the floor is nearer there.
    #[inline(always)]
    pub fn hide_below(&mut self, lanes: u16, floor_rows: Floats<S>) {
        let raised = self.window.bottom.min(round_to_whole(floor_rows));
        self.window.bottom = mask(self.simd, lanes).select(raised, self.window.bottom);
        self.window = self.trim_by_occluder(self.window);
    }

    /// Notes that clipped `extents` have been painted opaque. Columns that are not in `lanes` must
    /// have a `top` below the frame and a `bottom` of 0.
    #[inline(always)]
    pub fn add_opaque(&mut self, lanes: u16, Extents { top, bottom }: Extents<S>) {
        let Self {
            window, occluder, ..
        } = *self;
        let is_painted = mask(self.simd, lanes);

        // A span at either end of the window shrinks it.
        let is_at_top = top.simd_le(window.top);
        let is_at_bottom = bottom.simd_ge(window.bottom);
        self.window = Extents {
            top: (is_at_top & is_painted).select(bottom, window.top),
            bottom: (is_at_bottom & is_painted).select(top, window.bottom),
        };

        // A span that touches the occluder extends it. Any other span in the middle takes its
        // place, if the old one is outside the window or less than twice as tall.
        let extends = top.simd_le(occluder.bottom) & bottom.simd_ge(occluder.top);
        let is_outside = occluder.bottom.simd_le(window.top) | occluder.top.simd_ge(window.bottom);
        let is_small = ((bottom - top) * 2.0).simd_gt(occluder.bottom - occluder.top);
        let replaces = is_painted & !(is_at_top | is_at_bottom) & (is_outside | is_small);
        self.occluder = Extents {
            top: extends.select(occluder.top.min(top), replaces.select(top, occluder.top)),
            bottom: extends.select(
                occluder.bottom.max(bottom),
                replaces.select(bottom, occluder.bottom),
            ),
        };

        self.window = self.trim_by_occluder(self.window);
    }

    /// Moves each end that lies inside the occluder to the occluder's other side.
    #[inline(always)]
    fn trim_by_occluder(&self, Extents { top, bottom }: Extents<S>) -> Extents<S> {
        let occluder = self.occluder;
        Extents {
            top: top
                .simd_ge(occluder.top)
                .select(top.max(occluder.bottom), top),
            bottom: bottom
                .simd_le(occluder.bottom)
                .select(bottom.min(occluder.top), bottom),
        }
    }
}
