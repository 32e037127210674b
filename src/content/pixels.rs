//! A picture's memory, which can slide along a larger buffer. That scrolls the picture without moving a pixel.

use std::{
    ops::{Deref, DerefMut, Range},
    sync::atomic::{AtomicU64, Ordering},
};

/// The pixels in a cache line. A frame starts at the start of one, so that no block of its pixels lies across two.
const SPARE: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Pixels {
    buffer: Vec<u32>,
    shown: Range<usize>,
    /// Any write clears it.
    seal: Option<Seal>,
}

/// A unique token, by which a renderer can tell that nothing else has written to its last frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seal(u64);

impl Pixels {
    pub fn seal(&mut self) -> Seal {
        static SEALS: AtomicU64 = AtomicU64::new(0);
        let seal = Seal(SEALS.fetch_add(1, Ordering::Relaxed));
        self.seal = Some(seal);
        seal
    }

    /// Whether nothing has written to the pixels since they were given this seal.
    pub fn has(&self, seal: Seal) -> bool {
        self.seal == Some(seal)
    }

    /// Makes each pixel the one that was `places` further on. Where there is no room for that, it makes room for
    /// next time and returns false. Pixels that come into view are unspecified, and after a failure all of them are.
    pub fn slide(&mut self, places: isize) -> bool {
        let length = self.len();
        let start = self
            .shown
            .start
            .checked_add_signed(places)
            .filter(|start| start + length <= self.buffer.len());
        self.buffer.resize(2 * length + SPARE, 0);
        // A picture tends to keep going the way that it was.
        let first = start.unwrap_or(if places < 0 {
            length - length / 8
        } else {
            length / 8
        });
        self.shown = first..first + length;
        self.seal = None;
        start.is_some()
    }

    /// Gives up the room to slide in, if it has any. The pixels are then unspecified.
    pub fn stop_sliding(&mut self) {
        if self.buffer.len() > self.len() + SPARE {
            let length = std::mem::take(self).len();
            self.allocate_aligned(length);
        }
    }

    /// If the length differs, the pixels are left unspecified.
    pub fn resize(&mut self, length: usize) {
        if length != self.len() {
            self.allocate_aligned(length);
        }
    }

    fn allocate_aligned(&mut self, length: usize) {
        self.buffer.resize(length + SPARE, 0);
        let first = self.buffer.as_ptr().addr().wrapping_neg() / size_of::<u32>() % SPARE;
        self.shown = first..first + length;
        self.seal = None;
    }
}

impl From<Vec<u32>> for Pixels {
    fn from(buffer: Vec<u32>) -> Self {
        Self {
            shown: 0..buffer.len(),
            buffer,
            seal: None,
        }
    }
}

impl PartialEq for Pixels {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Deref for Pixels {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        &self.buffer[self.shown.clone()]
    }
}

impl DerefMut for Pixels {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u32] {
        self.seal = None;
        &mut self.buffer[self.shown.clone()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_starts_on_a_cache_line_and_does_so_again_after_sliding() {
        let mut pixels = Pixels::default();
        for length in [1, 1000, 333_333, 17] {
            pixels.resize(length);
            assert_eq!(pixels.len(), length);
            assert_eq!(pixels.as_ptr().addr() % 64, 0);

            pixels.slide(0);
            pixels.slide(3);
            pixels.stop_sliding();
            assert_eq!(pixels.len(), length);
            assert_eq!(pixels.as_ptr().addr() % 64, 0);
            assert_eq!(pixels.buffer.len(), length + SPARE);
        }
    }
}
