//! Seeded random numbers that are the same on every machine.

use bevy::reflect::Reflect;
use rand_xoshiro::{
    SplitMix64,
    rand_core::{Rng as _, SeedableRng},
};
use serde::{Serialize, Serializer};

#[derive(Clone, Debug, Reflect)]
#[reflect(opaque, Clone, Debug)]
pub struct Rng(SplitMix64);

/// For checksums. SplitMix64's next output is a one-to-one function of its state, so it stands in for that.
impl Serialize for Rng {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(self.0.clone().next_u64())
    }
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// From 0 up to 1.
    pub fn unit(&mut self) -> f32 {
        (self.0.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// From -1 up to 1.
    pub fn signed(&mut self) -> f32 {
        self.between(-1.0, 1.0)
    }

    pub fn chance(&mut self, share: f32) -> bool {
        self.unit() < share
    }

    /// A seed for another generator.
    pub fn seed(&mut self) -> u64 {
        self.0.next_u64() >> 32
    }

    /// From 0 up to `count`.
    pub fn below(&mut self, count: usize) -> usize {
        (((self.0.next_u64() >> 32) * count as u64) >> 32) as usize
    }
}
