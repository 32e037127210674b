//! Bins a frame's draw list by bands of rows, so that a band visits only the items that cross it.

use std::ops::Range;

use super::lanes::set_bits;

const WORD_BITS: usize = u64::BITS as usize;

/// A bit for each item in each band of `ROWS` rows.
#[derive(Default)]
pub struct BandIndex<const ROWS: usize> {
    words_per_band: usize,
    /// Band by band.
    words: Vec<u64>,
}

impl<const ROWS: usize> BandIndex<ROWS> {
    /// `items` gives the rows of each item, which may reach outside the frame.
    pub fn build(&mut self, frame_rows: usize, items: impl ExactSizeIterator<Item = Range<i32>>) {
        self.words_per_band = items.len().div_ceil(WORD_BITS);
        self.words.clear();
        self.words
            .resize(self.words_per_band * frame_rows.div_ceil(ROWS), 0);

        for (item, rows) in items.enumerate() {
            let [start, end] = [rows.start, rows.end].map(|y| (y.max(0) as usize).min(frame_rows));
            for band in start / ROWS..end.div_ceil(ROWS) {
                self.words[band * self.words_per_band + item / WORD_BITS] |=
                    1 << (item % WORD_BITS);
            }
        }
    }

    /// The indices, in order, of the items that cross the band which starts at row `top`.
    #[inline(always)]
    pub fn items_in(&self, top: usize) -> impl Iterator<Item = usize> {
        let words = &self.words[top / ROWS * self.words_per_band..][..self.words_per_band];
        words
            .iter()
            .enumerate()
            .flat_map(|(number, &word)| set_bits(word).map(move |bit| number * WORD_BITS + bit))
    }
}
