//! Times the stages of a frame. While it is off, it reads no clock.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Instant,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Stage {
    /// Posing, culling, listing and baking.
    Setup,
    Tiles,
    Polygons,
    Veils,
    Rays,
    Horizon,
    Ground,
    Copy,
    Sprites,
    Warp,
    Colours,
    Hud,
}

#[derive(Default)]
pub struct Stopwatch {
    pub is_on: bool,
    nanoseconds: [AtomicU64; Stage::Hud as usize + 1],
}

/// One thread's time since it last marked a stage.
pub struct Lap<'a>(&'a Stopwatch, Option<Instant>);

impl Stopwatch {
    #[inline]
    pub fn lap(&self) -> Lap<'_> {
        Lap(self, self.is_on.then(Instant::now))
    }

    /// Each stage's name and its milliseconds on all threads together, since this was last called.
    pub fn take(&self) -> Vec<(String, f64)> {
        let stages = <Stage as clap::ValueEnum>::value_variants().iter();
        let times = stages.map(|&stage| {
            (
                format!("{stage:?}").to_lowercase(),
                self.nanoseconds[stage as usize].swap(0, Relaxed) as f64 / 1e6,
            )
        });
        times.filter(|(_, ms)| *ms > 0.0).collect()
    }
}

impl Lap<'_> {
    /// The time since the last mark went on this stage.
    #[inline]
    pub fn mark(&mut self, stage: Stage) {
        if let Some(since) = &mut self.1 {
            let now = Instant::now();
            self.0.nanoseconds[stage as usize].fetch_add(
                (now - std::mem::replace(since, now)).as_nanos() as u64,
                Relaxed,
            );
        }
    }
}
