//! The props that scatter when they are hit: what kinds there are, and where each stands at the start.

use bevy::math::{DVec2, IVec2, Vec2, Vec3Swizzles};

use super::{
    CityGeometry,
    builder::TownBuilder,
    cells::cell_of,
    octagon::{Coverage, Octagon},
};
use crate::{
    content::{Colour, Name, Result, budget::Item, city::loose::Loose},
    world::fingerprint,
};

/// The side of the squares that props are sorted into.
const SQUARE_METRES: f64 = 16.0;
/// How many props may stand in a square. With the range of sight, it bounds the work of a tick and a frame.
const MAX_PER_SQUARE: usize = 128;
const MAX_DEBRIS_COLOURS: usize = 6;
/// A prop with a slab in this much of the space over its foot has been built over.
const BURIED_METRES: [f64; 2] = [0.1, 1.0];

pub struct LooseKind {
    model: Name,
    pub figure: u16,
    /// Its footprint, across and along the way that it faces. In metres.
    pub size: DVec2,
    pub weight: f64,
    pub spout: Option<Colour>,
    /// The colours of the bits that fly from it.
    pub debris: Vec<Colour>,
}

#[derive(Clone, Copy)]
pub struct StandingProp {
    /// Its index among the kinds.
    pub kind: usize,
    pub at: DVec2,
    pub height: f64,
    /// Clockwise from the north.
    pub heading: f64,
    pub scale: f64,
    /// How many decks had been laid before it. It stands on the highest of those that is under it.
    earlier_decks: usize,
}

#[derive(Default)]
pub struct LooseProps {
    pub kinds: Vec<LooseKind>,
    /// In the order of their squares, row by row.
    pub standing: Vec<StandingProp>,
    /// The furthest that any prop reaches from its middle.
    pub max_radius: f64,
}

impl LooseProps {
    /// The props in the squares within `reach` of a place, with their indices.
    pub fn near(&self, at: DVec2, reach: f64) -> impl Iterator<Item = (usize, &StandingProp)> {
        let [low, high] = [at - reach, at + reach].map(square_of);
        (low.y..=high.y).flat_map(move |row| {
            let first_from = |column: i32| {
                (self.standing).partition_point(|prop| order_of(prop) < (row, column))
            };
            let indices = first_from(low.x)..first_from(high.x + 1);
            indices.map(|index| (index, &self.standing[index]))
        })
    }

    /// Stands the props on their decks, drops those that have been built over, and sorts the rest.
    /// Fails with a place where there are too many.
    pub(super) fn settle(&mut self, geometry: &CityGeometry) -> std::result::Result<(), String> {
        self.standing.retain_mut(|prop| prop.settle(geometry));
        self.standing.sort_by_key(order_of);
        let radius = |prop: &StandingProp| prop.scale * self.kinds[prop.kind].size.length() / 2.0;
        self.max_radius = self.standing.iter().map(radius).fold(0.0, f64::max);

        let mut squares = self.standing.chunk_by(|a, b| order_of(a) == order_of(b));
        match squares.find(|props| props.len() > MAX_PER_SQUARE) {
            Some(crowd) => Err(format!(
                "the loose props round ({:.0}, {:.0}) are past the limit of {MAX_PER_SQUARE} in a square of {SQUARE_METRES} m",
                crowd[0].at.x, crowd[0].at.y
            )),
            None => Ok(()),
        }
    }

    /// A hash of each prop that a car can hit.
    pub(super) fn hashes(&self) -> impl Iterator<Item = u64> {
        self.standing.iter().map(|prop| {
            let kind = &self.kinds[prop.kind];
            let size = kind.size * prop.scale;
            fingerprint(&(prop.at, prop.height, prop.heading, size, kind.weight))
        })
    }
}

impl StandingProp {
    /// Returns whether there is room for it.
    fn settle(&mut self, geometry: &CityGeometry) -> bool {
        let slabs = geometry.slabs_at(self.at);
        let is_earlier = |deck: u16| usize::from(deck) < self.earlier_decks;
        if let Some(slab) = slabs.iter().rfind(|slab| slab.deck.is_some_and(is_earlier)) {
            self.height = geometry.top_of(slab, self.at).height;
        }
        let [low, high] = BURIED_METRES.map(|metres| self.height + metres);
        !(slabs.iter()).any(|slab| {
            f64::from(slab.bottom) < high && geometry.top_of(slab, self.at).height > low
        })
    }
}

fn square_of(at: DVec2) -> IVec2 {
    (at / SQUARE_METRES).floor().as_ivec2()
}

/// The row and the column of a prop's square.
fn order_of(prop: &StandingProp) -> (i32, i32) {
    let square = square_of(prop.at);
    (square.y, square.x)
}

impl TownBuilder<'_> {
    /// From now on, these models are placed as loose props.
    pub fn loosen(&mut self, models: &[Loose]) -> Result<()> {
        for loose in models {
            let model = self.assets.model(&loose.model, Some(self.source))?;
            let mut debris = vec![];
            for polygon in &model.polygons {
                if debris.len() < MAX_DEBRIS_COLOURS && !debris.contains(&polygon.paint) {
                    debris.push(polygon.paint);
                }
            }
            let kind = LooseKind {
                model: loose.model.clone(),
                figure: self.figure(&loose.model, Some(self.source))?,
                size: (model.max - model.min).xz().as_dvec2(),
                weight: loose.weight.into(),
                spout: loose.spout,
                debris,
            };
            self.loose.kinds.push(kind);
        }
        Ok(())
    }

    /// The index of a model among the loose kinds, if it is one.
    pub fn loose_kind(&self, model: &Name) -> Option<usize> {
        (self.loose.kinds.iter()).position(|kind| kind.model == *model)
    }

    pub fn loose_prop(&mut self, kind: usize, at: Vec2, heading: f64, scale: f32) -> Result<()> {
        self.afford(self.assets.budget.charge(Item::TownProp, 1.0))?;
        self.loose.standing.push(StandingProp {
            kind,
            at: at.as_dvec2(),
            height: 0.0,
            heading,
            scale: scale.into(),
            earlier_decks: self.decks.decks.len(),
        });
        Ok(())
    }

    pub fn clear_loose_props(&mut self, area: Octagon) -> Result<()> {
        /// A test against an octagon takes about as long as this many of the budget's tests.
        const TESTS_EACH: f64 = 16.0;

        let tests = TESTS_EACH * self.loose.standing.len() as f64;
        self.afford(self.assets.budget.charge(Item::OverlapTest, tests))?;
        let is_outside = |at: DVec2| area.coverage(cell_of(at.as_vec2())) == Coverage::None;
        self.loose.standing.retain(|prop| is_outside(prop.at));
        Ok(())
    }
}
