//! Collision in height: what holds a car up, and what stops it, once a town has decks.
//!
//! The outlines in `edges.rs` serve a car on the floor. Any other is tested against the slabs
//! themselves, one rectangle of equal cells at a time. For a car at some height, each slab is
//! underfoot, overhead, or in the way. A car is kept from sinking or rising so far that a slab which
//! it overlaps would come to be in its way, so it is never inside one.

use bevy::math::{DVec2, IVec2};

use super::{
    CityGeometry,
    cells::{CELLS_PER_METRE, CHUNK, CHUNK_BITS, CellKind, HEADROOM_METRES, Slab, chunk_cells},
};
use crate::{
    content::{grid::rectangle, planar::Ground},
    world::{
        arena::{Clearance, Floor},
        fingerprint,
    },
};

/// A car mounts anything that is up to this much higher than its middle.
pub const STEP_METRES: f64 = 0.9;
/// A car that overhangs an edge sinks this far below it. The rest of a step is for a ramp's rise in one tick.
const SAG_METRES: f64 = 0.7;
/// Keeps a car just off the floor while it overlaps a low wall, and just clear of a ceiling.
const GAP_METRES: f64 = 0.01;
const CELL_METRES: f64 = 1.0 / CELLS_PER_METRE as f64;

/// Where a slab is, for a car at some height.
#[derive(PartialEq)]
enum Level {
    Underfoot,
    InTheWay,
    Overhead,
}

impl CityGeometry {
    pub fn has_decks(&self) -> bool {
        !self.decks.is_empty()
    }

    /// What lies under something at this height.
    pub fn floor_under(&self, at: DVec2, height: f64) -> Floor {
        let floor = Floor::level(self.ground(at));
        if !self.has_decks() {
            return floor;
        }
        let slabs = self.slabs_at(at).iter();
        slabs
            .filter(|slab| self.level(slab, at, height) == Level::Underfoot)
            .map(|slab| self.top_of(slab, at))
            .fold(floor, Floor::higher)
    }

    /// The vector to `at` from the nearest point of anything that stops a car at this height.
    pub fn nearest_obstacle(&self, at: DVec2, height: f64, reach: f64) -> Option<DVec2> {
        let mut nearest = if height > 0.0 {
            self.nearest_boundary(at, reach)
        } else {
            self.nearest_outline(at, reach)
        };
        self.for_slabs_near(at, height, reach, |slab, away| {
            // A ramp may have carried a car up into a roof, which cannot push it to any side.
            let is_under_it = away == DVec2::ZERO && f64::from(slab.bottom) > height;
            if self.level(slab, at, height) == Level::InTheWay
                && !is_under_it
                && nearest.is_none_or(|other| away.length_squared() < other.length_squared())
            {
                nearest = Some(away);
            }
        });
        nearest
    }

    pub fn clearance(&self, at: DVec2, height: f64, radius: f64) -> Clearance {
        let mut clearance = Clearance::OPEN;
        self.for_slabs_near(at, height, radius, |slab, _| {
            match self.level(slab, at, height) {
                Level::Underfoot => {
                    let mut ledge = self.top_of(slab, at);
                    ledge.height -= SAG_METRES;
                    if slab.deck.is_none() {
                        ledge.height = ledge.height.max(GAP_METRES);
                    }
                    clearance.ledge = clearance.ledge.higher(ledge);
                }
                Level::Overhead => {
                    let ceiling = f64::from(slab.bottom - HEADROOM_METRES) - GAP_METRES;
                    clearance.ceiling = clearance.ceiling.min(ceiling);
                }
                Level::InTheWay => {}
            }
        });
        clearance
    }

    /// The top of a slab over a place. Past a ramp's upper end, it is level.
    pub fn top_of(&self, slab: &Slab, at: DVec2) -> Floor {
        let mut top = Floor::level(Ground::Tarmac);
        top.height = slab.top.into();
        if let Some(index) = slab.deck {
            let deck = &self.decks[usize::from(index)];
            top.ground = deck.ground;
            if deck.plane_at(at) < top.height {
                top.height = deck.plane_at(at);
                top.slope = deck.slope;
            }
        }
        top
    }

    /// The slabs over a place, from the bottom up.
    pub fn slabs_at(&self, at: DVec2) -> &[Slab] {
        let in_cells = at / CELL_METRES;
        let mut kind = self.grid.kind_at(in_cells.floor().as_ivec2());
        if let CellKind::Cut { is_sum, sides } = self.kinds.list[kind as usize] {
            let from_middle = in_cells - in_cells.floor() - 0.5;
            kind = sides[usize::from(from_middle.dot(to_higher_side(is_sum)) > 0.0)];
        }
        self.kinds.slabs(kind)
    }

    fn level(&self, slab: &Slab, at: DVec2, height: f64) -> Level {
        // From the floor, even the lowest wall is a wall.
        let can_mount = height > 0.0 || slab.deck.is_some();
        if can_mount && self.top_of(slab, at).height <= height + STEP_METRES {
            Level::Underfoot
        } else if f64::from(slab.bottom - HEADROOM_METRES) >= height {
            Level::Overhead
        } else {
            Level::InTheWay
        }
    }

    /// No car jumps out of the town.
    fn nearest_boundary(&self, at: DVec2, reach: f64) -> Option<DVec2> {
        let to_far_sides = self.size - at;
        let sides = [
            (at.x, DVec2::X),
            (at.y, DVec2::Y),
            (to_far_sides.x, DVec2::NEG_X),
            (to_far_sides.y, DVec2::NEG_Y),
        ];
        let (metres, inward) = sides.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        (metres < reach).then(|| inward * metres.max(GAP_METRES))
    }

    /// Visits each slab within `reach`, with the vector to `at` from its nearest point. On the floor,
    /// the chunks that have no decks are left to the outlines.
    fn for_slabs_near(
        &self,
        at: DVec2,
        height: f64,
        reach: f64,
        mut visit: impl FnMut(&Slab, DVec2),
    ) {
        if !self.has_decks() {
            return;
        }
        let mut visit_kind = |kind: u32, away: DVec2| {
            if away.length_squared() < reach * reach {
                for slab in self.kinds.slabs(kind) {
                    visit(slab, away);
                }
            }
        };
        for (index, corner) in self.chunks_near(at, reach) {
            let chunk = &self.grid.chunks[index];
            if height <= 0.0 && !chunk.has_decks {
                continue;
            }
            let in_chunk = at - corner;
            for plot in chunk.plots.iter().filter(|plot| plot.kind != 0) {
                let [min, max] = plot.corners.map(|cell| cell.as_dvec2() * CELL_METRES);
                if let CellKind::Cut { is_sum, sides } = self.kinds.list[plot.kind as usize] {
                    let from_middle = in_chunk - min.midpoint(max);
                    visit_kind(
                        sides[0],
                        from_half_cell(from_middle, -to_higher_side(is_sum)),
                    );
                    visit_kind(
                        sides[1],
                        from_half_cell(from_middle, to_higher_side(is_sum)),
                    );
                } else {
                    visit_kind(plot.kind, in_chunk - in_chunk.clamp(min, max));
                }
            }
        }
    }

    /// The index of each chunk within `reach` of a place, and its corner in metres.
    pub(super) fn chunks_near(
        &self,
        at: DVec2,
        reach: f64,
    ) -> impl Iterator<Item = (usize, DVec2)> {
        let [low, high] =
            [at - reach, at + reach].map(|corner| (corner / CELL_METRES).as_ivec2() >> CHUNK_BITS);
        rectangle(low, high + 1).filter_map(|chunk: IVec2| {
            let place = self.grid.place_of(chunk * CHUNK)?;
            Some((
                place.chunk as usize,
                (chunk * CHUNK).as_dvec2() * CELL_METRES,
            ))
        })
    }

    /// For each place in the grid, a hash of the heights of all that stands there.
    pub(super) fn height_hashes(&self) -> impl Iterator<Item = u64> {
        let slab_hash = |slab: &Slab| {
            let deck = slab.deck.map(|index| &self.decks[usize::from(index)]);
            let top = deck.map(|deck| (deck.plane_at(DVec2::ZERO), deck.slope, deck.ground));
            fingerprint(&(slab.bottom, slab.top, top))
        };
        let mut kind_hashes: Vec<u64> = Vec::new();
        for kind in &self.kinds.list {
            kind_hashes.push(match kind {
                CellKind::Stack(slabs) => fingerprint(&Vec::from_iter(slabs.iter().map(slab_hash))),
                // The sides of a cut are always listed before it.
                CellKind::Cut { is_sum, sides } => {
                    fingerprint(&(is_sum, sides.map(|side| kind_hashes[side as usize])))
                }
            });
        }

        let mut chunk_hashes = Vec::new();
        for chunk in &self.grid.chunks {
            let cells = chunk_cells().map(|cell| kind_hashes[chunk.at(cell).kind as usize]);
            chunk_hashes.push(fingerprint(&Vec::from_iter(cells)));
        }
        let places = self.grid.places.iter();
        places.map(move |place| chunk_hashes[place.chunk as usize])
    }
}

/// From the middle of a cut cell towards the corner on its higher side.
fn to_higher_side(is_sum: bool) -> DVec2 {
    DVec2::new(1.0, if is_sum { 1.0 } else { -1.0 })
}

/// The vector to a point from the triangle that is half of a cell. `point` is measured from the cell's
/// middle, and `corner`, which is (±1, ±1), points at the triangle's right angle.
fn from_half_cell(point: DVec2, corner: DVec2) -> DVec2 {
    let half = DVec2::splat(CELL_METRES / 2.0);
    let in_cell = point.clamp(-half, half);
    if in_cell.dot(corner) >= 0.0 && point.dot(corner) >= 0.0 {
        return point - in_cell;
    }
    let on_diagonal = point - corner * (point.dot(corner) / 2.0);
    point - on_diagonal.clamp(-half, half)
}
