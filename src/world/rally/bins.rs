//! A uniform grid that finds the things near a place, however many there are in all.
//!
//! Each thing has an entry in every cell that its bounding box touches. The entries of all cells are
//! in one list, put in order by a counting sort.

use bevy::math::{DVec2, IVec2};

const CELL_METRES: f64 = 16.0;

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

/// The indices of the cells from `low` to `high`, both included.
fn cells([low, high]: [IVec2; 2], columns: i32) -> impl Iterator<Item = usize> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| (y * columns + x) as usize))
}

/// How many entries a thing with these bounds has.
pub fn entries_for(bounds: [DVec2; 2]) -> f64 {
    let [low, high] = bounds.map(|corner| cell(corner).as_dvec2());
    (high - low + 1.0).element_product()
}

impl<T> Bins<T> {
    /// `bounds` gives a thing's least and greatest corner.
    pub fn new(all: Vec<T>, bounds: impl Fn(&T) -> [DVec2; 2]) -> Self {
        let ranges: Vec<[IVec2; 2]> = all.iter().map(|thing| bounds(thing).map(cell)).collect();
        let lows = ranges.iter().map(|&[low, _]| low);
        let low = lows.reduce(IVec2::min).unwrap_or_default();
        let sizes = ranges.iter().map(|&[_, high]| high + 1 - low);
        let size = sizes.fold(IVec2::ZERO, IVec2::max);
        let covered = |range: &[IVec2; 2]| cells(range.map(|corner| corner - low), size.x);

        // Each start first becomes its cell's end, and counts back down as the cell is filled.
        let mut starts = vec![0; size.element_product() as usize + 1];
        for cell in ranges.iter().flat_map(covered) {
            starts[cell] += 1;
        }
        for cell in 1..starts.len() {
            starts[cell] += starts[cell - 1];
        }
        let mut entries = vec![0; starts[starts.len() - 1] as usize];
        for (index, range) in ranges.iter().enumerate().rev() {
            for cell in covered(range) {
                starts[cell] -= 1;
                entries[starts[cell] as usize] = index as u32;
            }
        }
        Self {
            all,
            low,
            size,
            starts,
            entries,
        }
    }

    /// How many entries a query of one place meets, on average over an area in square metres.
    pub fn mean_depth(&self, area: f64) -> f64 {
        let cell_area = CELL_METRES * CELL_METRES;
        (self.entries.len() as f64 * cell_area / area).min(self.all.len() as f64)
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

    /// Lists the indices in `all` of what may touch a rectangle, each once and in order.
    pub fn gather(&self, corners: [DVec2; 2], found: &mut Vec<u32>) {
        found.clear();
        found.extend(self.indices(corners));
        found.sort_unstable();
        found.dedup();
    }
}
