//! The full picture's cars, people and props, drawn from their polygons rather than from their voxels.
//!
//! The camera is level, so the rays of a column all lie in one upright plane, which cuts a convex polygon along one
//! span of rows. Those spans are found for 16 columns at once, and tested against the depths that the town left:
//!
//! 1. Once a frame, things are culled and their moving parts are posed (`things.rs`).
//! 2. In each panel, those that the town hides are skipped, and the rest are projected (`projection.rs`).
//! 3. Their spans are painted, and then those of their shadows are marked (`spans.rs`).

mod lighting;
mod projection;
mod spans;
mod things;

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

pub use self::things::Things;
use self::{
    lighting::ThingLight,
    things::{Bounds, Thing},
};
use super::{
    panel::{FrameSetup, MAX_STRIPS, Sample},
    strip::{BAND_ROWS, StripBuffer},
};
use crate::render::lanes::{LANES, set_bits};

/// The strips of one panel, for each of its samples.
pub struct PanelStrips<'a> {
    pub columns: Range<usize>,
    pub samples: &'a [Sample<'a>],
    pub strips: &'a mut [[StripBuffer; MAX_STRIPS]],
}

impl PanelStrips<'_> {
    /// The indices of the strips that some columns of the frame reach into.
    #[inline(always)]
    fn strips_under(&self, columns: &Range<usize>) -> Range<usize> {
        let start = columns.start.max(self.columns.start) - self.columns.start;
        let end = columns
            .end
            .min(self.columns.end)
            .saturating_sub(self.columns.start);
        if start < end {
            start / LANES..end.div_ceil(LANES)
        } else {
            0..0
        }
    }

    /// Whether any sample may show something within these bounds.
    #[inline(always)]
    fn may_show<S: Simd>(&mut self, simd: S, bounds: &Bounds) -> bool {
        let bands = bounds.rows.start / BAND_ROWS..bounds.rows.end.div_ceil(BAND_ROWS);
        for index in self.strips_under(&bounds.columns) {
            for (sample, strips) in self.samples.iter().zip(&mut *self.strips) {
                for band in bands.clone() {
                    let depths = &mut strips[index].depths;
                    if !depths.hides(simd, &sample.camera, band, bounds.inverse_depth) {
                        return true;
                    }
                }
            }
        }
        false
    }
}

/// Paints every thing into a panel's strips, and marks where their shadows fall.
#[simd]
pub fn draw<S: Simd>(simd: S, setup: &FrameSetup, things: &Things, panel: &mut PanelStrips) {
    for thing in &things.list {
        if panel.may_show(simd, &thing.bounds) {
            paint_thing(simd, setup, things, thing, panel);
        }
    }
    for thing in &things.list {
        if let Some(shadow) = &thing.shadow
            && panel.may_show(simd, &shadow.bounds)
        {
            mark_shadow(simd, setup, things, thing, panel);
        }
    }
}

#[simd]
fn paint_thing<S: Simd>(
    simd: S,
    setup: &FrameSetup,
    things: &Things,
    thing: &Thing,
    panel: &mut PanelStrips,
) {
    let camera = &setup.camera;
    let light = ThingLight::new(camera, setup.headlights, thing);
    // A ghost is in only the first sample, so half of what is behind it shows through.
    let sample_count = if thing.is_ghost {
        1
    } else {
        panel.samples.len()
    };

    for (blocks, to_world) in things.pieces(thing, camera.geometry()) {
        let to_view = camera.view_transform() * to_world;
        for block in blocks {
            let projected =
                projection::project(simd, camera, &to_view, block, &thing.bounds, &panel.columns);
            for lane in set_bits(projected.visible) {
                let colours = light.on(camera, block, &projected, lane);
                let face = projected.face(lane);
                for index in panel.strips_under(&face.columns) {
                    let left = panel.columns.start + index * LANES;
                    for (sample, strips) in
                        panel.samples[..sample_count].iter().zip(&mut *panel.strips)
                    {
                        spans::paint(
                            simd,
                            &sample.camera,
                            &face,
                            &colours,
                            left,
                            &mut strips[index],
                        );
                    }
                }
            }
        }
    }
}

/// A shadow is the same polygons, flattened along the sun's rays onto what the thing stands over.
#[simd]
fn mark_shadow<S: Simd>(
    simd: S,
    setup: &FrameSetup,
    things: &Things,
    thing: &Thing,
    panel: &mut PanelStrips,
) {
    let camera = &setup.camera;
    let Some(shadow) = &thing.shadow else { return };
    for (blocks, to_world) in things.pieces(thing, camera.geometry()) {
        let to_view = camera.view_transform() * shadow.flatten * to_world;
        for block in blocks {
            let projected = projection::project(
                simd,
                camera,
                &to_view,
                block,
                &shadow.bounds,
                &panel.columns,
            );
            for lane in set_bits(projected.visible) {
                let face = projected.face(lane);
                for index in panel.strips_under(&face.columns) {
                    let left = panel.columns.start + index * LANES;
                    for (sample, strips) in panel.samples.iter().zip(&mut *panel.strips) {
                        spans::mark_shadow(
                            simd,
                            &sample.camera,
                            &face,
                            shadow.is_on_floor,
                            left,
                            &mut strips[index],
                        );
                    }
                }
            }
        }
    }
}
