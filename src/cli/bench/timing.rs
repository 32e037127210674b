//! Timing a piece of work, once or many times.

use std::{hint::black_box, time::Duration};

use crate::platform::clock::Instant;

/// How long some work takes, without the dropping of its result.
pub fn time_ms<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    let result = black_box(work());
    let elapsed = started.elapsed();
    drop(result);
    elapsed.as_secs_f64() * 1000.0
}

/// One or more times, from the shortest to the longest.
pub struct Samples(Vec<f64>);

impl Samples {
    /// The times from as many rounds as start within the budget, and from one at least.
    pub fn collect<R>(budget: Duration, mut round: impl FnMut() -> R) -> Self
    where
        R: IntoIterator<Item = f64>,
    {
        let started = Instant::now();
        let mut times = Vec::new();
        while times.is_empty() || started.elapsed() < budget {
            times.extend(round());
        }
        times.sort_by(f64::total_cmp);
        Self(times)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    /// `percent` must be below 100.
    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[self.count() * percent / 100]
    }
}
