//! Finds the nearest street to a point, through a uniform grid of short lists.

use bevy::math::{DVec2, IVec2};

use super::{Link, LinkId, Place, Streets, reverse};
use crate::content::grid::rectangle;

const CELL_METRES: f64 = 48.0;
/// A street that runs the way that a car faces counts as this much nearer than one across it.
const ALIGNMENT_METRES: f64 = 6.0;

pub struct StreetIndex {
    /// How far east and south the streets reach.
    pub extent: DVec2,
    span: IVec2,
    /// For each cell, a link of every street that may be the nearest to a point in it.
    cells: Vec<Vec<LinkId>>,
}

impl StreetIndex {
    pub fn new(links: &[Link]) -> Self {
        const SLACK_METRES: f64 = CELL_METRES * std::f64::consts::SQRT_2 + ALIGNMENT_METRES;

        let starts = links.iter().map(|link| link.line.start);
        let extent = starts.fold(DVec2::ZERO, DVec2::max);
        let span = (extent / CELL_METRES).as_ivec2() + 1;
        let candidates = |cell: IVec2| {
            let middle = (cell.as_dvec2() + 0.5) * CELL_METRES;
            let distance = |link: LinkId| links[link].line.distance(middle);
            let streets = (0..links.len()).step_by(2);
            let least = streets.clone().map(distance).fold(f64::MAX, f64::min);
            Vec::from_iter(streets.filter(|&link| distance(link) <= least + SLACK_METRES))
        };
        Self {
            extent,
            span,
            cells: rectangle(IVec2::ZERO, span).map(candidates).collect(),
        }
    }

    /// The link near `at` that costs least.
    fn best(&self, at: DVec2, cost: impl Fn(LinkId) -> f64) -> LinkId {
        let cell = (at / CELL_METRES).as_ivec2();
        let cell = cell.clamp(IVec2::ZERO, self.span - 1);
        let candidates = &self.cells[(cell.y * self.span.x + cell.x) as usize];
        let costed = candidates.iter().map(|&link| (link, cost(link)));
        let best = costed.min_by(|(_, a), (_, b)| a.total_cmp(b));
        best.map_or(0, |(link, _)| link)
    }
}

impl Streets {
    /// The nearest place on a street, facing so that `at` is on its right.
    pub fn locate(&self, at: DVec2) -> Place {
        let link = self
            .index
            .best(at, |link| self.links[link].line.distance(at));
        let line = self.links[link].line;
        self.place_on(link, at, (at - line.start).dot(line.right()) < 0.0)
    }

    /// The nearest place on a street, facing the way along it that is most like `heading`.
    /// In a junction, that also chooses the street.
    pub fn locate_facing(&self, at: DVec2, heading: DVec2) -> Place {
        let link = self.index.best(at, |link| {
            let line = &self.links[link].line;
            line.distance(at) - ALIGNMENT_METRES * line.direction.dot(heading).abs()
        });
        self.place_on(link, at, self.links[link].line.direction.dot(heading) < 0.0)
    }

    /// As [`Self::locate_facing`], but gives the point and the direction.
    pub fn snap(&self, at: DVec2, heading: DVec2) -> (DVec2, DVec2) {
        let place = self.locate_facing(at, heading);
        (self.point(place), self.links[place.link].line.direction)
    }

    fn place_on(&self, link: LinkId, at: DVec2, is_reversed: bool) -> Place {
        let link = if is_reversed { reverse(link) } else { link };
        Place {
            link,
            along: self.links[link].line.project(at),
        }
    }
}
