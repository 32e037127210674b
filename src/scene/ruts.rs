//! The marks that wheels leave in a rally, which stay for the whole race.

use bevy::math::Vec2;

/// Past this many, the older half goes.
const MOST: usize = 16_384;

#[derive(Clone, Copy, Debug)]
pub struct Rut {
    /// On the ground, east and south.
    pub ends: [Vec2; 2],
    /// A hash of it and of all before it, by which a renderer knows that it has drawn them already.
    pub history: u64,
}

#[derive(Clone, Debug)]
pub struct Ruts(Vec<Rut>);

impl Default for Ruts {
    fn default() -> Self {
        Self(Vec::with_capacity(MOST))
    }
}

impl Ruts {
    pub const MOST: usize = MOST;

    pub fn all(&self) -> &[Rut] {
        &self.0
    }

    pub fn add(&mut self, ends: [Vec2; 2]) {
        let before = self.0.last().map_or(0, |rut| rut.history);
        if self.0.len() == MOST {
            self.0.drain(..MOST / 2);
        }
        let bits = ends.map(|end| end.to_array().map(f32::to_bits));
        self.0.push(Rut {
            ends,
            history: xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&bits), before),
        });
    }
}
