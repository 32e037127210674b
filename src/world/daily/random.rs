//! The kinds of random choice that the generators share.

use std::ops::RangeInclusive;

use crate::{content::Side, world::rng::Rng};

pub trait Choose {
    /// A whole number, which keeps a map's text tidy.
    fn whole(&mut self, range: RangeInclusive<i32>) -> f64;
    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T;
    fn side(&mut self) -> Side;
    /// By the Fisher-Yates algorithm.
    fn shuffle<T>(&mut self, items: &mut [T]);
}

impl Choose for Rng {
    fn whole(&mut self, range: RangeInclusive<i32>) -> f64 {
        let count = range.end() - range.start() + 1;
        f64::from(range.start() + self.below(count as usize) as i32)
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    fn side(&mut self) -> Side {
        *self.pick(&Side::BOTH)
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
