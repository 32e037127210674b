//! Times the stages of a frame, summed over all threads. While it is off, it reads no clock.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bevy::platform::time::Instant;
use clap::ValueEnum;

/// A part of drawing a frame. Its name, in lower case, is shown by the profiler and by `bench`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum FrameStage {
    /// Posing, culling, listing what to draw, and baking sprites.
    Setup,
    /// Rally: drawing the tiles that have scrolled into view.
    Tiles,
    /// Stunt: opaque polygons. City: the full picture's meshes.
    Polygons,
    /// Stunt, in full: lighting and texturing the polygons, the floor and the sky.
    Shading,
    /// Stunt: translucent polygons.
    Translucent,
    /// Stunt and city, in full: the glow round what shines, and in the city the pass that lays the reflection.
    Bloom,
    /// City: the town and the things in it.
    Rays,
    /// City: the skyline, clouds, sun and stars.
    Horizon,
    /// The floor or the road, and the sky.
    Ground,
    /// Rally: copying tiles into the frame.
    Copy,
    /// Highway and rally: all that stands or moves on the ground.
    Sprites,
    /// Rally: distorting the finished picture.
    Warp,
    /// Quantising to the colour mode.
    Colours,
    Hud,
}

/// `Hud` is the last stage.
const STAGE_COUNT: usize = FrameStage::Hud as usize + 1;

#[derive(Default)]
pub struct Stopwatch {
    pub is_on: bool,
    nanoseconds: [AtomicU64; STAGE_COUNT],
}

impl Stopwatch {
    /// Starts timing on the calling thread.
    #[inline]
    pub fn lap(&self) -> Lap<'_> {
        Lap {
            stopwatch: self,
            stage_start: self.is_on.then(Instant::now),
        }
    }

    /// The name and the milliseconds of each stage that has run since this was last called.
    pub fn take(&self) -> Vec<(String, f64)> {
        let mut times = Vec::new();
        for &stage in FrameStage::value_variants() {
            let nanoseconds = self.nanoseconds[stage as usize].swap(0, Relaxed);
            if nanoseconds > 0 {
                let name = format!("{stage:?}").to_lowercase();
                times.push((name, nanoseconds as f64 / 1e6));
            }
        }
        times
    }
}

/// Times one thread's run of consecutive stages.
pub struct Lap<'a> {
    stopwatch: &'a Stopwatch,
    /// `None` while the stopwatch is off.
    stage_start: Option<Instant>,
}

impl Lap<'_> {
    /// Adds the time since the previous stage ended to `stage`, and starts timing the next.
    #[inline]
    pub fn end_stage(&mut self, stage: FrameStage) {
        if let Some(start) = self.stage_start {
            let now = Instant::now();
            let elapsed = (now - start).as_nanos() as u64;
            self.stopwatch.nanoseconds[stage as usize].fetch_add(elapsed, Relaxed);
            self.stage_start = Some(now);
        }
    }
}
