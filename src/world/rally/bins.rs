//! Finds the things near a place, however many there are in all.

use bevy::math::{DVec2, IVec2};

const CELL_METRES: f64 = 16.0;
const MAX_ENTRIES: usize = 8 << 20;

pub struct Bins<T> {
    pub all: Vec<T>,
    low: IVec2,
    size: IVec2,
    /// Where each cell's entries start, and then where the last one's end.
    starts: Vec<u32>,
    entries: Vec<u32>,
}

fn cell(at: DVec2) -> IVec2 {
    (at / CELL_METRES).floor().as_ivec2()
}

fn cells([low, high]: [IVec2; 2], columns: i32) -> impl Iterator<Item = usize> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| (y * columns + x) as usize))
}

impl<T> Bins<T> {
    /// `bounds` gives a thing's least and greatest corner. `None` if together they cover far too much.
    pub fn new(all: Vec<T>, bounds: impl Fn(&T) -> [DVec2; 2]) -> Option<Self> {
        let ranges: Vec<[IVec2; 2]> = all.iter().map(|thing| bounds(thing).map(cell)).collect();
        let low = ranges
            .iter()
            .map(|range| range[0])
            .reduce(IVec2::min)
            .unwrap_or_default();
        let size = ranges
            .iter()
            .map(|range| range[1] + 1 - low)
            .fold(IVec2::ZERO, IVec2::max);
        let count: usize = ranges
            .iter()
            .map(|&[low, high]| (high + 1 - low).element_product() as usize)
            .sum();
        if count > MAX_ENTRIES {
            return None;
        }
        let covered = |range: &[IVec2; 2]| cells(range.map(|corner| corner - low), size.x);
        let mut starts = vec![0; size.element_product() as usize + 1];
        ranges
            .iter()
            .flat_map(covered)
            .for_each(|cell| starts[cell] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut entries = vec![0; count];
        for (index, range) in ranges.iter().enumerate().rev() {
            for cell in covered(range) {
                starts[cell] -= 1;
                entries[starts[cell] as usize] = index as u32;
            }
        }
        Some(Self {
            all,
            low,
            size,
            starts,
            entries,
        })
    }

    fn indices(&self, [low, high]: [DVec2; 2]) -> impl Iterator<Item = u32> {
        let range = [
            (cell(low) - self.low).max(IVec2::ZERO),
            (cell(high) - self.low).min(self.size - 1),
        ];
        let lists = cells(range, self.size.x)
            .map(|cell| self.starts[cell] as usize..self.starts[cell + 1] as usize);
        lists.flat_map(|list| self.entries[list].iter().copied())
    }

    /// All that may be within `reach` of a place, some more than once. With no reach, they come in order.
    pub fn near(&self, at: DVec2, reach: f64) -> impl Iterator<Item = &T> {
        self.indices([at - reach, at + reach])
            .map(|index| &self.all[index as usize])
    }

    /// Lists the places in `all` of what may touch a rectangle, each once and in order.
    pub fn gather(&self, corners: [DVec2; 2], found: &mut Vec<u32>) {
        found.clear();
        found.extend(self.indices(corners));
        found.sort_unstable();
        found.dedup();
    }
}
