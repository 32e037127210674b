//! The marks that wheels leave in a rally, which stay for the whole race.

use bevy::math::Vec3;

#[derive(Clone, Copy, Debug)]
pub struct Rut {
    /// On the ground.
    pub ends: [Vec3; 2],
    /// A running hash of this rut and all before it. It tells a renderer which it has already drawn.
    pub history: u64,
}

#[derive(Clone, Debug)]
pub struct Ruts {
    /// Oldest first.
    list: Vec<Rut>,
}

impl Default for Ruts {
    fn default() -> Self {
        Self {
            list: Vec::with_capacity(Self::MOST),
        }
    }
}

impl Ruts {
    /// At this many, the older half is dropped.
    pub const MOST: usize = 16_384;

    pub fn all(&self) -> &[Rut] {
        &self.list
    }

    pub fn add(&mut self, ends: [Vec3; 2]) {
        let previous_hash = self.list.last().map_or(0, |rut| rut.history);
        if self.list.len() == Self::MOST {
            self.list.drain(..Self::MOST / 2);
        }

        let bits = ends.map(|end| end.to_array().map(f32::to_bits));
        self.list.push(Rut {
            ends,
            history: xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&bits), previous_hash),
        });
    }
}
