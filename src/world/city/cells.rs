//! The raycaster's world: a very fine grid of cells, each a stack of slabs.
//!
//! Cells are interned as kinds, and stored in chunks that repeats share. For empty-space skipping,
//! each cell knows a large rectangle of equal cells round it, each empty chunk a rectangle of empty
//! chunks, and each chunk the height of its region.

use bevy::math::{IVec2, U8Vec2, Vec2};
use rustc_hash::FxHashMap;

use crate::content::{Colour, grid::rectangle};

pub const CELLS_PER_METRE: f32 = 8.0;
pub const CHUNK_BITS: u32 = 5;
pub const CHUNK: i32 = 1 << CHUNK_BITS;
const SIDE: usize = CHUNK as usize;
pub const CHUNK_CELLS: usize = 1 << (2 * CHUNK_BITS);
/// A region is 8 x 8 chunks.
pub const REGION_BITS: u32 = CHUNK_BITS + 3;
/// A sector is 32 x 32 chunks.
pub const SECTOR_BITS: u32 = 2 * CHUNK_BITS;
/// What hangs lower than this stops a car.
pub const HEADROOM_METRES: f32 = 1.6;

/// Part of a cell's column. One that does not start at the ground is a ceiling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slab {
    pub bottom: f32,
    pub top: f32,
    /// Its sides' texture, or else they are the colour of its caps.
    pub facade: Option<u16>,
    /// The colour of its top and its underside. Its top byte is 0 if it shines.
    pub cap: Colour,
    /// The index of the [`Deck`](super::decks::Deck) that is its top. `top` is then that deck's highest.
    pub deck: Option<u16>,
}

impl Slab {
    /// A slab of one colour between two heights.
    pub fn plain([bottom, top]: [f32; 2], colour: Colour) -> Self {
        Self {
            bottom,
            top,
            facade: None,
            cap: colour,
            deck: None,
        }
    }
}

/// What a cell holds.
#[derive(Clone, Debug)]
pub enum CellKind {
    Stack(Box<[Slab]>),
    /// Split by a diagonal.
    Cut {
        /// Along the diagonal, x + z is constant. Otherwise x - z is.
        is_sum: bool,
        /// The kinds on the side where that is lower, and where it is higher.
        sides: [u32; 2],
    },
}

/// Every kind of cell, each once. CellKind 0 is empty.
pub struct CellKinds {
    pub list: Vec<CellKind>,
    known: FxHashMap<Vec<u32>, u32>,
}

impl Default for CellKinds {
    fn default() -> Self {
        Self {
            list: vec![CellKind::Stack(Box::default())],
            known: FxHashMap::from_iter([(Vec::new(), 0)]),
        }
    }
}

impl CellKinds {
    /// The kind of a cell with these slabs, from the bottom up.
    pub fn stack(&mut self, slabs: &[Slab]) -> u32 {
        let key = slabs.iter().flat_map(|slab| {
            [
                slab.bottom.to_bits(),
                slab.top.to_bits(),
                bytemuck::cast([slab.facade, slab.deck].map(|index| index.unwrap_or(u16::MAX))),
                slab.cap.0,
            ]
        });
        self.intern(key.collect(), || CellKind::Stack(slabs.into()))
    }

    /// What is on each side of a diagonal through a cell.
    pub fn sides(&self, kind: u32, is_sum: bool) -> [u32; 2] {
        match self.list[kind as usize] {
            CellKind::Cut {
                is_sum: same,
                sides,
            } if same == is_sum => sides,
            CellKind::Cut { sides, .. } => [sides[0].max(sides[1]); 2],
            CellKind::Stack(_) => [kind; 2],
        }
    }

    /// The cell `old`, with one side of a diagonal replaced.
    pub fn cut(&mut self, old: u32, is_sum: bool, side: usize, new: u32) -> u32 {
        let mut sides = self.sides(old, is_sum);
        sides[side] = new;
        if sides[0] == sides[1] {
            new
        } else {
            self.intern(vec![is_sum.into(), sides[0], sides[1]], || CellKind::Cut {
                is_sum,
                sides,
            })
        }
    }

    fn intern(&mut self, key: Vec<u32>, kind: impl FnOnce() -> CellKind) -> u32 {
        *self.known.entry(key).or_insert_with(|| {
            self.list.push(kind());
            self.list.len() as u32 - 1
        })
    }

    /// A cut cell has none of its own.
    #[inline]
    pub fn slabs(&self, kind: u32) -> &[Slab] {
        match &self.list[kind as usize] {
            CellKind::Stack(slabs) => slabs,
            CellKind::Cut { .. } => &[],
        }
    }

    /// Whether it stops a car on the floor. Decks are left out, since a car may be able to mount them.
    pub fn is_solid(&self, kind: u32) -> bool {
        self.slabs(kind)
            .first()
            .is_some_and(|slab| slab.bottom < HEADROOM_METRES && slab.deck.is_none())
    }

    pub fn has_deck(&self, kind: u32) -> bool {
        match &self.list[kind as usize] {
            CellKind::Stack(slabs) => slabs.iter().any(|slab| slab.deck.is_some()),
            CellKind::Cut { sides, .. } => sides.iter().any(|&side| self.has_deck(side)),
        }
    }

    fn top(&self, kind: u32) -> f32 {
        match &self.list[kind as usize] {
            CellKind::Stack(slabs) => slabs.last().map_or(0.0, |slab| slab.top),
            CellKind::Cut { sides, .. } => self.top(sides[0]).max(self.top(sides[1])),
        }
    }
}

/// Cells as a ray reads them: each is the index of a large rectangle of equal cells that it is in.
pub struct Chunk {
    cells: [u16; CHUNK_CELLS],
    pub plots: Box<[Plot]>,
    top: f32,
    pub has_decks: bool,
}

/// A rectangle of equal cells. Such rectangles may overlap. A cut cell is one by itself.
#[derive(Clone, Copy)]
pub struct Plot {
    pub kind: u32,
    pub is_cut: bool,
    /// Its first cell and the one past its last, from the chunk's corner.
    pub corners: [U8Vec2; 2],
}

impl Chunk {
    #[inline]
    pub fn at(&self, cell: IVec2) -> Plot {
        self.plots[usize::from(self.cells[index_in_chunk(cell)])]
    }

    pub fn new(cells: &[u32; CHUNK_CELLS], kinds: &CellKinds) -> Self {
        let is_cut = |kind: u32| matches!(kinds.list[kind as usize], CellKind::Cut { .. });
        let Cover { owners, plots } = Cover::of(cells, is_cut);
        let tops = plots.iter().map(|plot| kinds.top(plot.kind));
        Self {
            cells: owners,
            top: tops.fold(0.0, f32::max),
            has_decks: plots.iter().any(|plot| kinds.has_deck(plot.kind)),
            plots: plots.into(),
        }
    }
}

/// Rectangles of equal cells that together cover a square of 32 x 32.
struct Cover {
    /// For each cell, the index of its rectangle.
    owners: [u16; CHUNK_CELLS],
    plots: Vec<Plot>,
}

impl Cover {
    /// It is greedy: each cell that is not yet covered starts the largest rectangle that it can, and
    /// a cell belongs to the largest that covers it.
    fn of(cells: &[u32; CHUNK_CELLS], is_cut: impl Fn(u32) -> bool) -> Self {
        let runs = runs_east(cells);
        let mut owners = [0; CHUNK_CELLS];
        let mut owner_areas = [0; CHUNK_CELLS];
        let mut plots = Vec::new();
        for (first, &kind) in cells.iter().enumerate() {
            if owner_areas[first] > 0 {
                continue;
            }
            let is_cut = is_cut(kind);
            let [width, height] = if is_cut {
                [1, 1]
            } else {
                largest_rectangle(cells, &runs, first)
            };
            for row in 0..height {
                let start = first + row * SIDE;
                for index in start..start + width {
                    if width * height > owner_areas[index] {
                        owners[index] = plots.len() as u16;
                        owner_areas[index] = width * height;
                    }
                }
            }

            let corner = U8Vec2::new((first % SIDE) as u8, (first / SIDE) as u8);
            plots.push(Plot {
                kind,
                is_cut,
                corners: [corner, corner + U8Vec2::new(width as u8, height as u8)],
            });
        }
        Self { owners, plots }
    }
}

/// For each cell of a chunk, how many equal cells run east from it.
fn runs_east(cells: &[u32; CHUNK_CELLS]) -> [usize; CHUNK_CELLS] {
    let mut runs = [1; CHUNK_CELLS];
    for index in (0..CHUNK_CELLS).rev() {
        let ends_row = index % SIDE == SIDE - 1;
        if !ends_row && cells[index] == cells[index + 1] {
            runs[index] += runs[index + 1];
        }
    }
    runs
}

/// The width and height of the largest rectangle of equal cells whose north-west cell is `first`.
fn largest_rectangle(
    cells: &[u32; CHUNK_CELLS],
    runs: &[usize; CHUNK_CELLS],
    first: usize,
) -> [usize; 2] {
    let mut best = [1, 1];
    let mut width = SIDE;
    for (height, start) in (1..).zip((first..CHUNK_CELLS).step_by(SIDE)) {
        if cells[start] != cells[first] {
            break;
        }
        width = width.min(runs[start]);
        if width * height >= best[0] * best[1] {
            best = [width, height];
        }
    }
    best
}

pub struct Grid {
    /// In chunks.
    pub span: IVec2,
    /// Row by row.
    pub places: Vec<Place>,
    pub chunks: Vec<Chunk>,
    pub top: f32,
}

/// A place in the grid of chunks, with everything that a ray needs to skip it in one read.
#[derive(Clone, Copy)]
pub struct Place {
    /// Its index in `chunks`. Repeats share one.
    pub chunk: u32,
    pub top: f32,
    pub region_top: f32,
    /// If it is empty, a large rectangle of empty chunks round it: the first and the one past the last, from its
    /// sector's corner.
    pub clearing: [U8Vec2; 2],
}

/// The side of a cell that a ray came in by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    X,
    Z,
    Sum,
    Difference,
}

impl Edge {
    pub const ALL: [Self; 4] = [Self::X, Self::Z, Self::Sum, Self::Difference];

    /// One of its two normals.
    #[inline]
    pub fn normal(self) -> Vec2 {
        const HALF: f32 = std::f32::consts::FRAC_1_SQRT_2;
        [
            Vec2::X,
            Vec2::Y,
            Vec2::new(HALF, HALF),
            Vec2::new(HALF, -HALF),
        ][self as usize]
    }
}

impl Grid {
    pub fn new(span: IVec2, numbers: Vec<u32>, chunks: Vec<Chunk>) -> Self {
        let place = |chunk: u32| Place {
            chunk,
            top: chunks[chunk as usize].top,
            region_top: 0.0,
            clearing: Default::default(),
        };
        let places: Vec<_> = numbers.into_iter().map(place).collect();
        let mut grid = Self {
            span,
            top: places.iter().map(|place| place.top).fold(0.0, f32::max),
            places,
            chunks,
        };
        grid.measure_regions();
        grid.find_clearings();
        grid
    }

    fn measure_regions(&mut self) {
        let span = self.span;
        let side = 1 << (REGION_BITS - CHUNK_BITS);
        for region in rectangle(IVec2::ZERO, (span + side - 1) / side) {
            let chunks = rectangle(region * side, span.min((region + 1) * side));
            let indices = chunks.map(|chunk| (chunk.y * span.x + chunk.x) as usize);
            let tops = indices.clone().map(|index| self.places[index].top);
            let top = tops.fold(0.0, f32::max);
            for index in indices {
                self.places[index].region_top = top;
            }
        }
    }

    /// Covers each sector's empty chunks with rectangles, as a chunk's cells are covered.
    fn find_clearings(&mut self) {
        for sector in rectangle(IVec2::ZERO, (self.span + CHUNK - 1) / CHUNK) {
            let chunks = || chunk_cells().map(|offset| sector * CHUNK + offset);
            let mut is_built_on = [0; CHUNK_CELLS];
            for (is_built_on, chunk) in is_built_on.iter_mut().zip(chunks()) {
                let top = self.index_of(chunk).map(|index| self.places[index].top);
                *is_built_on = u32::from(top.is_some_and(|top| top != 0.0));
            }

            let cover = Cover::of(&is_built_on, |_| false);
            for (owner, chunk) in cover.owners.into_iter().zip(chunks()) {
                if let Some(index) = self.index_of(chunk) {
                    self.places[index].clearing = cover.plots[usize::from(owner)].corners;
                }
            }
        }
    }

    /// Into `places`. `None` outside the grid.
    #[inline]
    fn index_of(&self, chunk: IVec2) -> Option<usize> {
        let is_inside = chunk.as_uvec2().cmplt(self.span.as_uvec2()).all();
        is_inside.then(|| (chunk.y * self.span.x + chunk.x) as usize)
    }

    /// The place of the chunk that holds a cell.
    #[inline]
    pub fn place_of(&self, cell: IVec2) -> Option<&Place> {
        Some(&self.places[self.index_of(cell >> CHUNK_BITS)?])
    }

    pub fn kind_at(&self, cell: IVec2) -> u32 {
        self.place_of(cell)
            .map_or(0, |place| self.chunks[place.chunk as usize].at(cell).kind)
    }
}

#[inline]
pub fn index_in_chunk(cell: IVec2) -> usize {
    ((cell.y & (CHUNK - 1)) << CHUNK_BITS | cell.x & (CHUNK - 1)) as usize
}

/// Each cell of a chunk, in order, from its corner.
pub fn chunk_cells() -> impl Iterator<Item = IVec2> {
    (0..CHUNK_CELLS as i32).map(|index| IVec2::new(index & (CHUNK - 1), index >> CHUNK_BITS))
}

/// A length in metres, to the nearest whole cell.
pub fn to_cells(metres: f32) -> i32 {
    (metres * CELLS_PER_METRE).round() as i32
}

/// The nearest corner of a cell to a place in metres.
pub fn cell_of(metres: Vec2) -> IVec2 {
    (metres * CELLS_PER_METRE).round().as_ivec2()
}

/// The cells of some bounds that lie in a square, each with its index in that square.
pub fn cells_in_square(
    bounds: [IVec2; 2],
    corner: IVec2,
    side: i32,
) -> impl Iterator<Item = (IVec2, usize)> {
    let [min, max] = bounds.map(|cell| (cell - corner).clamp(IVec2::ZERO, IVec2::splat(side)));
    (min.y..max.y).flat_map(move |z| {
        (min.x..max.x).map(move |x| (corner + IVec2::new(x, z), (z * side + x) as usize))
    })
}
