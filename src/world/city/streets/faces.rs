//! Finds the blocks: the faces of the street graph.
//!
//! Taking the rightmost exit at every junction leads clockwise round a block, or else
//! anticlockwise round the whole city. Both must be convex, as all of a town's walls are.

use bevy::math::DVec2;

use super::{Block, CrossSection, LinkId, Streets, survey::describe};
use crate::{
    content::{Error, Result, Source},
    world::city::convex::ConvexPolygon,
};

/// How much the footpath cuts off a block's corners. In metres.
const FOOTPATH_BEVEL: f64 = 1.6;

/// A square that holds any city.
fn everywhere() -> ConvexPolygon {
    ConvexPolygon::square(DVec2::splat(1024.0), 4096.0)
}

impl Streets {
    pub(super) fn find_blocks(&mut self, source: &Source) -> Result<()> {
        let mut is_traced = vec![false; self.links.len()];
        for first in 0..self.links.len() {
            if is_traced[first] {
                continue;
            }
            let links = self.trace_face(first, source)?;
            for &link in &links {
                is_traced[link] = true;
            }

            if self.is_block(&links, source)? {
                self.add_block(links);
            } else if self.boundary.is_empty() {
                self.boundary = self.boundary_outside(&links);
            } else {
                return Err(self.fault_at_end(first, "is not joined to the others", source));
            }
        }
        Ok(())
    }

    /// What is left of a block when each of its streets has taken so many metres.
    pub fn outline(&self, links: &[LinkId], metres: impl Fn(CrossSection) -> f64) -> ConvexPolygon {
        links.iter().fold(everywhere(), |rest, &link| {
            let link = &self.links[link];
            rest.right_of(link.line.offset(metres(link.section())))
        })
    }

    fn trace_face(&self, first: LinkId, source: &Source) -> Result<Vec<LinkId>> {
        let mut links = vec![first];
        let mut link = first;
        loop {
            let turn = |&exit: &LinkId| self.links[link].turn_to(&self.links[exit]);
            let Some(rightmost) = self.exits(link).max_by_key(turn) else {
                return Err(self.fault_at_end(link, "is a dead end", source));
            };
            if rightmost == first {
                return Ok(links);
            }
            links.push(rightmost);
            link = rightmost;
        }
    }

    /// Whether a face is a block, and not the outside of the city.
    fn is_block(&self, links: &[LinkId], source: &Source) -> Result<bool> {
        let turns = links.iter().zip(links.iter().cycle().skip(1));
        let turns = turns.map(|(&link, &next)| (link, self.links[link].turn_to(&self.links[next])));
        let total: i32 = turns.clone().map(|(_, turn)| turn).sum();
        let fault = if total > 0 {
            "bends into a block; add a street from the outside of the bend"
        } else {
            "makes a dent in the edge of the city, which must be convex"
        };
        match turns.into_iter().find(|(_, turn)| turn * total < 0) {
            Some((link, _)) => Err(self.fault_at_end(link, fault, source)),
            None => Ok(total > 0),
        }
    }

    fn add_block(&mut self, links: Vec<LinkId>) {
        for &link in &links {
            self.links[link].block = Some(self.blocks.len());
        }
        let footpath = self.outline(&links, |section| section.footpath);
        self.blocks.push(Block {
            footpath: footpath.bevelled(FOOTPATH_BEVEL).sides().collect(),
            links,
        });
    }

    /// All round, it leaves room for the widest of the outermost streets.
    fn boundary_outside(&self, links: &[LinkId]) -> ConvexPolygon {
        let frontage = |&link: &LinkId| self.links[link].section().frontage;
        let margin = links.iter().map(frontage).fold(0.0, f64::max);
        let inner_links = Vec::from_iter(links.iter().copied().map(super::reverse));
        self.outline(&inner_links, |_| -margin)
    }

    pub(super) fn fault_at_end(&self, link: LinkId, fault: &str, source: &Source) -> Error {
        let link = &self.links[link];
        let message = format!("the street at {} {fault}", describe(link.line.end()));
        link.origin.error(source, message)
    }
}
