//! A city's street network: a planar graph, which traffic, people, fares and directions all use.
//!
//! A stretch of street between two junctions is a pair of [`Link`]s, one for each way. The graph's
//! faces are the city's [`Block`]s. A grid is the network whose streets are its rows and columns.
//! Every query reads a table or a few neighbours, so it costs the same in a city of any size.

mod faces;
mod graph;
pub mod lanes;
mod nearest;
mod paths;
mod survey;
mod tram;

use arrayvec::ArrayVec;
use bevy::math::DVec2;

pub use self::survey::{PITCH, grid_junction};
use self::{nearest::StreetIndex, paths::DistanceTable};
use super::convex::{ConvexPolygon, Segment};
use crate::{
    content::{
        Result, Source,
        budget::{Budget, Item},
        city::{map::City, street::StreetKind},
    },
    world::{fingerprint, origin::Origin, rng::Rng},
};

/// An index into [`Streets::links`].
pub type LinkId = usize;

pub struct Streets {
    pub junctions: Vec<Junction>,
    /// The two links of a street are neighbours: see [`reverse`].
    pub links: Vec<Link>,
    pub blocks: Vec<Block>,
    /// The outer edge of the outermost pavement.
    pub boundary: ConvexPolygon,
    /// The links that trams follow, in order. It may be empty.
    pub tram_line: Vec<LinkId>,
    distances: DistanceTable,
    index: StreetIndex,
}

pub struct Junction {
    pub position: DVec2,
    /// The links that leave it, clockwise from north.
    pub exits: ArrayVec<LinkId, 8>,
    /// How many turns its traffic lights give. With 0 it has none.
    pub phase_count: u32,
}

/// One way along a street, from a junction to the next.
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// The middle of the street.
    pub line: Segment,
    /// Its direction, as an index into [`COMPASS`](super::convex::COMPASS).
    pub compass: usize,
    pub kind: StreetKind,
    /// The block on its right. On the edge of the city there is none.
    pub block: Option<usize>,
    /// How far from its start it is clear of the other streets there.
    pub mouth_metres: f64,
    /// The line that traffic follows between the junctions.
    pub lane: Segment,
    /// Which turn of the lights at its end is its own.
    pub phase: u32,
    /// The link that a tram takes next.
    pub tram_exit: Option<LinkId>,
    pub origin: Origin,
}

/// What lies between streets.
pub struct Block {
    /// The links that have it on their right, clockwise.
    pub links: Vec<LinkId>,
    /// The loop that people walk, on its pavement. A traffic island may be too small to have one.
    pub footpath: Vec<Segment>,
}

/// A point on the middle of a street, and a way to face.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub link: LinkId,
    pub along: f64,
}

/// The distances from the middle of a street. In metres.
#[derive(Clone, Copy)]
pub struct CrossSection {
    /// To the middle of a lane, if it has traffic.
    pub lane: Option<f64>,
    pub kerb: f64,
    pub footpath: f64,
    /// To the buildings.
    pub frontage: f64,
}

impl CrossSection {
    pub const fn of(kind: StreetKind) -> Self {
        match kind {
            StreetKind::Road => Self {
                lane: Some(3.2),
                kerb: 6.0,
                footpath: 8.6,
                frontage: 10.0,
            },
            StreetKind::Avenue => Self {
                lane: Some(4.4),
                kerb: 8.0,
                footpath: 10.6,
                frontage: 12.0,
            },
            StreetKind::Alley => Self {
                lane: None,
                kerb: 4.0,
                footpath: 4.6,
                frontage: 6.0,
            },
        }
    }
}

/// The other link of the same street.
pub fn reverse(link: LinkId) -> LinkId {
    link ^ 1
}

impl Link {
    pub fn section(&self) -> CrossSection {
        CrossSection::of(self.kind)
    }

    pub fn has_traffic(&self) -> bool {
        self.section().lane.is_some()
    }

    /// The eighths of a circle by which the way turns into `next`: to the right if positive, and -4 if back.
    pub fn turn_to(&self, next: &Self) -> i32 {
        (next.compass as i32 - self.compass as i32 + 4).rem_euclid(8) - 4
    }

    /// Where a cab stops for a fare who waits on its right.
    pub fn fare_stop(&self) -> DVec2 {
        self.line.offset(self.section().kerb / 2.0).middle()
    }

    /// Where that fare stands.
    pub fn fare_stand(&self) -> DVec2 {
        self.line.offset(self.section().kerb + 1.0).middle()
    }
}

impl Streets {
    pub fn new(city: &City, source: &Source, budget: &Budget) -> Result<Self> {
        let stretches = survey::stretches(city, source)?;
        let (junctions, links) = graph::connect(&stretches, source)?;
        let pairs = junctions.len() * junctions.len();
        budget
            .charge(Item::JunctionPair, pairs as f64)
            .map_err(|over| stretches[0].origin.error(source, over))?;

        let mut streets = Self {
            distances: DistanceTable::new(&junctions, &links),
            index: StreetIndex::new(&links),
            junctions,
            links,
            blocks: Vec::new(),
            boundary: ConvexPolygon::default(),
            tram_line: Vec::new(),
        };
        streets.find_blocks(source)?;
        streets.lay_lanes(source)?;
        if let Some(tram) = &city.tram {
            streets.lay_tram_line(&tram.line, source)?;
        }
        Ok(streets)
    }

    /// From the north-west corner of the map to the far edges of the city.
    pub fn size(&self) -> DVec2 {
        DVec2::AXES
            .map(|axis| self.boundary.reach(axis).round())
            .into()
    }

    pub fn point(&self, place: Place) -> DVec2 {
        self.links[place.link].line.point(place.along)
    }

    /// The links that may follow one: all that leave its end, but the way back.
    pub fn exits(&self, link: LinkId) -> impl Iterator<Item = LinkId> + Clone {
        let junction = &self.junctions[self.links[link].to];
        let exits = junction.exits.iter().copied();
        exits.filter(move |&exit| exit != reverse(link))
    }

    /// A place on the street that is nearest to a random point, which is up to `reach` east or
    /// west and north or south of `centre`.
    pub fn random_place(&self, centre: DVec2, reach: f64, rng: &mut Rng) -> Place {
        let low = (centre - reach).max(DVec2::ZERO);
        let high = (centre + reach).min(self.index.extent);
        let share = DVec2::new(rng.unit().into(), rng.unit().into());
        self.locate(low + (high - low) * share)
    }

    /// Of the two links of a street, this one if it has a block on its right, or else the other.
    pub fn beside_a_block(&self, link: LinkId) -> LinkId {
        match self.links[link].block {
            Some(_) => link,
            None => reverse(link),
        }
    }

    /// The places that must be clear: each metre of the middle of each street, and where fares are picked up.
    pub fn thoroughfare(&self) -> impl Iterator<Item = DVec2> {
        let middles = self.links.iter().step_by(2).flat_map(|link| {
            (0..=link.line.length as u32).map(|metres| link.line.point(metres.into()))
        });
        let beside_blocks = self.links.iter().filter(|link| link.block.is_some());
        middles.chain(beside_blocks.map(Link::fare_stop))
    }

    /// A hash of all that the network is worked out from.
    pub fn fingerprint(&self) -> u64 {
        let links = self.links.iter().map(|link| (link.line.start, link.kind));
        fingerprint(&(Vec::from_iter(links), &self.tram_line))
    }
}
