//! Finds the links that a tram line follows.

use bevy::math::{DVec2, UVec2};

use super::{LinkId, Streets, reverse, survey::describe};
use crate::{
    content::{Result, Source},
    world::origin::Origin,
};

/// A fault is a message, which has yet to be given its place in the file.
type Checked<T> = std::result::Result<T, String>;

impl Streets {
    pub(super) fn lay_tram_line(&mut self, corners: &[[u32; 2]], source: &Source) -> Result<()> {
        self.follow_corners(corners)
            .and_then(|()| self.join_rails())
            .map_err(|fault| Origin::Field("tram").error(source, fault))
    }

    fn follow_corners(&mut self, corners: &[[u32; 2]]) -> Checked<()> {
        if corners.len() < 3 {
            return Err("its `line` needs three junctions or more".into());
        }
        let mut junction = self.junction_at(corners[corners.len() - 1])?;
        for &corner in corners {
            let goal = self.junction_at(corner)?;
            while junction != goal {
                let link = self.link_towards(junction, goal)?;
                if self.tram_line.contains(&link) {
                    let at = describe(self.links[link].line.start);
                    return Err(format!("its line leaves {at} twice by the same street"));
                }
                self.tram_line.push(link);
                junction = self.links[link].to;
            }
        }
        Ok(())
    }

    fn join_rails(&mut self) -> Checked<()> {
        let line = &self.tram_line;
        for (&link, &next) in line.iter().zip(line.iter().cycle().skip(1)) {
            if next == reverse(link) {
                let at = describe(self.links[next].line.start);
                return Err(format!("its line turns back on itself at {at}"));
            }
            self.links[link].tram_exit = Some(next);
        }
        Ok(())
    }

    fn junction_at(&self, corner: [u32; 2]) -> Checked<usize> {
        let at: DVec2 = UVec2::from(corner).as_dvec2();
        (self.junctions.iter())
            .position(|junction| junction.position.distance(at) < 1.0)
            .ok_or_else(|| format!("there is no junction at {}", describe(at)))
    }

    /// The link with traffic that leads from one junction straight towards another.
    fn link_towards(&self, junction: usize, goal: usize) -> Checked<LinkId> {
        let [from, to] = [junction, goal].map(|end| self.junctions[end].position);
        let direction = (to - from).normalize();
        let is_straight = |&exit: &LinkId| {
            let link = &self.links[exit];
            link.has_traffic() && link.line.direction.distance(direction) < 1e-6
        };
        let mut exits = self.junctions[junction].exits.iter().copied();
        exits.find(is_straight).ok_or_else(|| {
            let [from, to] = [from, to].map(describe);
            format!("no street with traffic runs straight from {from} to {to}")
        })
    }
}
