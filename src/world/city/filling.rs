//! Greedy merging of a voxel model's columns, with its hidden voxels as wildcards.
//!
//! A flood fill from outside finds the voxels that cannot be seen. Those may take any colour, so
//! rectangles of columns are grown greedily while they can all be one column. A ray then crosses a
//! box in one step, where it would meet a front, an inside and a back.

use bevy::math::{IVec2, IVec3, Vec3Swizzles};

use crate::content::grid::rectangle;

/// A voxel that cannot be seen. No colour has this value.
const HIDDEN: u32 = 2;

/// Columns of voxels, row by row. An empty voxel is 0.
pub struct Volume {
    size: IVec2,
    height: usize,
    colours: Vec<u32>,
}

impl Volume {
    pub fn new(size: IVec3) -> Self {
        Self {
            size: size.xz(),
            height: size.y as usize,
            colours: vec![0; size.element_product() as usize],
        }
    }

    pub fn paint(&mut self, voxel: IVec3, colour: u32) {
        if let Some(number) = self
            .number(voxel.xz())
            .filter(|_| (voxel.y as usize) < self.height)
        {
            self.colours[number * self.height + voxel.y as usize] = colour;
        }
    }

    /// The kind that each filled column is given, row by row. Nothing changes that can be seen from outside.
    pub fn into_kinds(mut self, mut kind_of: impl FnMut(&[u32]) -> u32) -> Vec<u32> {
        self.mark_hidden();
        let mut kinds = vec![None; self.size.element_product() as usize];
        for (number, first) in rectangle(IVec2::ZERO, self.size).enumerate() {
            if kinds[number].is_none() {
                let (end, mut shared) = self.grow(first, number, &kinds);
                for y in 1..self.height {
                    if shared[y] == HIDDEN {
                        shared[y] = shared[y - 1];
                    }
                }
                let kind = Some(kind_of(&shared));
                for number in rectangle(first, end).filter_map(|column| self.number(column)) {
                    kinds[number] = kind;
                }
            }
        }
        kinds.into_iter().flatten().collect()
    }

    /// Buries every voxel that the outside air does not touch, by a scanline flood fill along columns.
    fn mark_hidden(&mut self) {
        let height = self.height;
        let mut seen = vec![HIDDEN; self.colours.len()];

        // The runs of columns that the air touches. It starts from the volume's six sides.
        let mut touched = Vec::new();
        for column in rectangle(IVec2::ZERO, self.size) {
            let is_outermost = column.min(self.size - 1 - column).min_element() == 0;
            touched.push((column, 0..if is_outermost { height } else { 1 }));
            touched.push((column, height - 1..height));
        }

        while let Some((column, heights)) = touched.pop() {
            let Some(number) = self.number(column) else {
                continue;
            };
            let colours = self.column(number);
            let seen = &mut seen[number * height..][..height];
            if seen[heights.clone()] == colours[heights.clone()] {
                continue;
            }
            for y in heights {
                if seen[y] == HIDDEN && colours[y] == 0 {
                    let is_skin = |colour: &u32| *colour != 0;
                    let start = colours[..y]
                        .iter()
                        .rposition(is_skin)
                        .map_or(0, |below| below + 1);
                    let end = colours[y..]
                        .iter()
                        .position(is_skin)
                        .map_or(height, |above| y + above);
                    let with_ends = start.saturating_sub(1)..height.min(end + 1);
                    seen[with_ends.clone()].copy_from_slice(&colours[with_ends]);
                    for way in IVec2::AXES {
                        touched.push((column + way, start..end));
                        touched.push((column - way, start..end));
                    }
                }
                seen[y] = colours[y];
            }
        }
        self.colours = seen;
    }

    /// Grows a rectangle of columns that have no kinds yet and can all be one column.
    /// Returns the place past its last corner, and that column.
    fn grow(&self, first: IVec2, number: usize, kinds: &[Option<u32>]) -> (IVec2, Vec<u32>) {
        let mut end = first + 1;
        let mut shared = self.column(number).to_vec();
        let mut ways = Vec::from(IVec2::AXES);
        while !ways.is_empty() {
            ways.retain(|way| {
                let mut wider = shared.clone();
                let fits = rectangle(first + way * (end - first), end + way).all(|column| {
                    self.number(column).is_some_and(|next| {
                        kinds[next].is_none() && join(&mut wider, self.column(next))
                    })
                });
                if fits {
                    end += way;
                    shared = wider;
                }
                fits
            });
        }
        (end, shared)
    }

    fn number(&self, column: IVec2) -> Option<usize> {
        let is_inside = column.as_uvec2().cmplt(self.size.as_uvec2()).all();
        is_inside.then(|| (column.y * self.size.x + column.x) as usize)
    }

    fn column(&self, number: usize) -> &[u32] {
        &self.colours[number * self.height..][..self.height]
    }
}

/// Colours the buried voxels of `shared` so that it looks like `other` too. Returns whether it could.
fn join(shared: &mut [u32], other: &[u32]) -> bool {
    // It has no early exit, so that it vectorises.
    let mut fits = true;
    for (own, &other) in shared.iter_mut().zip(other) {
        *own = if *own == HIDDEN && other != 0 {
            other
        } else {
            *own
        };
        fits &= (*own == other) | (other == HIDDEN) & (*own != 0);
    }
    fits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::rng::Rng;

    const SIZE: IVec3 = IVec3::new(9, 8, 10);

    fn voxels(first: IVec3, end: IVec3) -> impl Iterator<Item = IVec3> {
        rectangle(first.xz(), end.xz())
            .flat_map(move |at| (first.y..end.y).map(move |y| IVec3::new(at.x, y, at.y)))
    }

    /// Its top and bottom are of another colour.
    fn add_hollow_box(volume: &mut Volume, first: IVec3, last: IVec3, colour: u32) {
        for voxel in voxels(first, last + 1)
            .filter(|voxel| (voxel - first).min(last - voxel).min_element() == 0)
        {
            volume.paint(
                voxel,
                colour + u32::from(voxel.y == first.y || voxel.y == last.y),
            );
        }
    }

    /// Every column, and how many rectangles they make.
    fn filled(volume: Volume) -> (Volume, usize) {
        let mut columns = Vec::new();
        let kinds = volume.into_kinds(|column| {
            columns.push(column.to_vec());
            columns.len() as u32 - 1
        });
        let colours = kinds
            .iter()
            .flat_map(|&kind| columns[kind as usize].clone())
            .collect();
        (
            Volume {
                colours,
                ..Volume::new(SIZE)
            },
            columns.len(),
        )
    }

    #[test]
    fn a_hollow_box_becomes_one_rectangle() {
        let mut volume = Volume::new(SIZE);
        add_hollow_box(&mut volume, IVec3::ZERO, SIZE - 1, 10);
        let (volume, rectangles) = filled(volume);
        assert_eq!(
            (rectangles, volume.column(40)),
            (1, &[11, 10, 10, 10, 10, 10, 10, 11][..])
        );
    }

    #[test]
    fn all_that_the_air_outside_touches_stays_as_it_was() {
        let at = |volume: &Volume, voxel: IVec3| {
            volume
                .number(voxel.xz())
                .and_then(|number| volume.column(number).get(voxel.y as usize).copied())
                .unwrap_or(0)
        };
        for seed in 0..200 {
            let mut rng = Rng::new(seed);
            let mut before = Volume::new(SIZE);
            let mut place =
                || IVec3::from(SIZE.to_array().map(|side| rng.below(side as usize) as i32));
            for colour in [10, 20, 30] {
                let [a, b] = [place(), place()];
                add_hollow_box(&mut before, a.min(b), a.max(b), colour);
            }
            (0..6).for_each(|_| before.paint(place(), 0));
            let (after, _) = filled(Volume {
                colours: before.colours.clone(),
                ..before
            });
            assert!(!after.colours.contains(&HIDDEN), "seed {seed}");
            let mut open = vec![IVec3::NEG_ONE];
            let mut reached = rustc_hash::FxHashSet::default();
            while let Some(voxel) = open.pop() {
                assert_eq!(
                    at(&after, voxel),
                    at(&before, voxel),
                    "seed {seed}, {voxel}"
                );
                if at(&before, voxel) == 0
                    && voxel == voxel.clamp(IVec3::NEG_ONE, SIZE)
                    && reached.insert(voxel)
                {
                    open.extend(
                        IVec3::AXES
                            .iter()
                            .flat_map(|way| [voxel + way, voxel - way]),
                    );
                }
            }
        }
    }
}
