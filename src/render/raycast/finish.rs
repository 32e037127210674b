//! The last pass of the full picture, which lays the reflection on what is wet and adds the bloom.
//!
//! Until then, a pixel's alpha is how much of its own colour it keeps, and the reflection makes up the rest.

use std::cell::RefCell;

use bevy::math::ops;
use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::{
    camera::RayCamera,
    magnifier::{MARGIN, Magnifier, SmallPicture},
};
use crate::{
    content::image::Image,
    render::lanes::{LANES, OPAQUE, UnpackedColours, update},
};

/// How many rows a thread finishes at a time.
const JOB_ROWS: usize = 64;
/// Ripples move a reflection sideways by up to this many metres.
const RIPPLE_METRES: f32 = 0.035;
/// Two waves, each with its radians for a metre of depth and for a second.
const RIPPLES: [[f32; 2]; 2] = [[9.0, 2.6], [23.0, -3.7]];

pub struct Layers<'a> {
    /// The town from under the floor. Its first row belongs with the frame's last.
    pub reflection: Option<SmallPicture<'a>>,
    pub bloom: Option<SmallPicture<'a>>,
}

thread_local! {
    static MAGNIFIERS: RefCell<[Magnifier; 2]> = RefCell::default();
}

pub fn finish(level: Level, camera: &RayCamera, layers: &Layers, frame: &mut Image) {
    let jobs = frame.pixels.par_chunks_mut(JOB_ROWS * frame.width);
    jobs.enumerate().for_each(|(job, pixels)| {
        MAGNIFIERS.with_borrow_mut(|magnifiers| {
            dispatch!(level, simd => finish_rows(simd, camera, layers, magnifiers, job * JOB_ROWS, pixels));
        });
    });
}

#[simd]
fn finish_rows<S: Simd>(
    simd: S,
    camera: &RayCamera,
    layers: &Layers,
    [for_reflection, for_bloom]: &mut [Magnifier; 2],
    top: usize,
    pixels: &mut [u32],
) {
    for_reflection.forget();
    for_bloom.forget();
    for (y, row) in (top..).zip(pixels.chunks_exact_mut(camera.width)) {
        let middle = y as f32 + 0.5;
        let reflection = match &layers.reflection {
            Some(picture) if middle + 1.0 > camera.horizon_row => {
                Some(for_reflection.row(simd, picture, camera.height as f32 - middle))
            }
            _ => None,
        };
        let bloom = match &layers.bloom {
            Some(picture) => Some(for_bloom.row(simd, picture, middle)),
            None if reflection.is_none() => continue,
            None => None,
        };

        let ripple = ripple_in(camera, y);
        for x in (0..row.len()).step_by(LANES) {
            update(
                simd,
                row,
                x,
                #[inline(always)]
                |mut pixels| {
                    if let Some(reflection) = &reflection {
                        let weights = !pixels >> 24;
                        pixels = UnpackedColours::new(pixels)
                            .mix(reflection.at(simd, x + ripple), weights);
                    }
                    if let Some(bloom) = &bloom {
                        // The screen blend, which brightens without clipping.
                        pixels += UnpackedColours::new(!pixels).times(bloom.at(simd, x + MARGIN))
                            & !OPAQUE;
                    }
                    pixels
                },
            );
        }
    }
}

/// Where in a magnified row's margin the reflection of a row starts.
fn ripple_in(camera: &RayCamera, y: usize) -> usize {
    let inverse_depth = camera.floor_inverse_depth(y);
    if inverse_depth <= 0.0 {
        return MARGIN;
    }
    let wave = |[per_metre, per_second]: [f32; 2]| {
        ops::sin(per_metre / inverse_depth + per_second * camera.view.seconds)
    };
    let metres = RIPPLE_METRES * (wave(RIPPLES[0]) + wave(RIPPLES[1])) / 2.0;
    let pixels = metres * camera.focal_length * inverse_depth;
    ((MARGIN as f32 + pixels + 0.5) as usize).min(2 * MARGIN)
}
