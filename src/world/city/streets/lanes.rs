//! The lines that traffic follows: a lane along each link, and a curve over each junction.

use bevy::math::DVec2;

use super::{Link, LinkId, Streets, reverse};
use crate::content::{Result, Source};

/// No street's mouth is nearer than this to the middle of its junction.
const LEAST_MOUTH_METRES: f64 = 6.0;
/// Lanes end this far short of the mouth, which widens the turns.
const TURNING_ROOM_METRES: f64 = 2.0;
const SHORTEST_LANE_METRES: f64 = 6.0;

/// The way from the end of one lane to the start of the next: a cubic Bézier curve.
pub struct Turn {
    points: [DVec2; 4],
    pub length: f64,
}

impl Turn {
    pub fn between(from: &Link, to: &Link) -> Self {
        /// Handles of this share of the chord make a right angle into a quarter of a circle.
        const HANDLE: f64 = 0.39;

        let start = from.lane.end();
        let end = to.lane.start;
        let chord = start.distance(end);
        let first = start + from.lane.direction * (HANDLE * chord);
        let second = end - to.lane.direction * (HANDLE * chord);
        // A curve is about as long as the mean of its chord and its control polygon.
        let polygon = 2.0 * HANDLE * chord + first.distance(second);
        Self {
            points: [start, first, second, end],
            length: (chord + polygon) / 2.0,
        }
    }

    /// By De Casteljau's algorithm.
    pub fn point(&self, along: f64) -> DVec2 {
        let t = along / self.length;
        let [a, b, c, d] = self.points;
        let middle = b.lerp(c, t);
        let first = a.lerp(b, t).lerp(middle, t);
        let second = middle.lerp(c.lerp(d, t), t);
        first.lerp(second, t)
    }
}

/// A way over a junction.
#[derive(Clone, Copy)]
pub struct Movement {
    pub entry: LinkId,
    pub exit: LinkId,
}

impl Streets {
    pub(super) fn lay_lanes(&mut self, source: &Source) -> Result<()> {
        for id in 0..self.links.len() {
            self.links[id].mouth_metres = self.mouth_metres(id, |_| true);
            let link = &self.links[id];
            let Some(offset) = link.section().lane else {
                continue;
            };
            if self.traffic_exits(id).next().is_none() {
                let fault = "leads only to alleys, so its traffic cannot go on";
                return Err(self.fault_at_end(id, fault, source));
            }

            let [before, after] = [id, reverse(id)]
                .map(|end| self.mouth_metres(end, Link::has_traffic) + TURNING_ROOM_METRES);
            let lane = link.line.part(before, link.line.length - after);
            if lane.length < SHORTEST_LANE_METRES {
                let fault = "is too short for traffic to wait in, between such sharp corners";
                return Err(self.fault_at_end(id, fault, source));
            }
            self.links[id].lane = lane.offset(offset);
        }
        for junction in 0..self.junctions.len() {
            self.assign_phases(junction);
        }
        Ok(())
    }

    /// How far along a link its kerbs meet those of the other streets at its start that count.
    fn mouth_metres(&self, id: LinkId, counts: impl Fn(&Link) -> bool) -> f64 {
        let link = &self.links[id];
        let meeting = |other: &Link| {
            let cosine = link.line.direction.dot(other.line.direction);
            let sine = link.line.direction.perp_dot(other.line.direction).abs();
            let is_straight_on = sine < 0.1;
            (!is_straight_on).then(|| (other.section().kerb + link.section().kerb * cosine) / sine)
        };
        self.exits(reverse(id))
            .map(|other| &self.links[other])
            .filter(|other| counts(other))
            .filter_map(meeting)
            .fold(LEAST_MOUTH_METRES, f64::max)
    }

    /// Gives each street with traffic a turn of the lights, shared with the street that faces it.
    fn assign_phases(&mut self, junction: usize) {
        let mut waiting = Vec::from_iter(self.traffic_entries(junction));
        if waiting.len() < 3 {
            return;
        }
        // The same order at every junction lets the lights make a green wave.
        waiting.sort_by_key(|&entry| self.links[entry].compass % 4);

        let mut phase = 0;
        while let Some(entry) = waiting.pop() {
            let bend = |from: LinkId, other: LinkId| {
                self.links[from].turn_to(&self.links[reverse(other)]).abs()
            };
            let has_opposite = |other: LinkId| waiting.iter().any(|&third| bend(other, third) == 0);
            let opposite = waiting.iter().position(|&other| bend(entry, other) == 0);
            let partner = opposite.or_else(|| {
                (waiting.iter()).position(|&other| bend(entry, other) == 1 && !has_opposite(other))
            });

            self.links[entry].phase = phase;
            if let Some(partner) = partner {
                self.links[waiting.remove(partner)].phase = phase;
            }
            phase += 1;
        }
        self.junctions[junction].phase_count = phase;
    }

    /// The links by which traffic comes to a junction.
    pub fn traffic_entries(&self, junction: usize) -> impl Iterator<Item = LinkId> {
        let entries = self.junctions[junction].exits.iter().copied().map(reverse);
        entries.filter(|&entry| self.links[entry].has_traffic())
    }

    /// The links that traffic may take after one.
    pub fn traffic_exits(&self, link: LinkId) -> impl Iterator<Item = LinkId> + Clone {
        self.exits(link)
            .filter(|&exit| self.links[exit].has_traffic())
    }

    /// Whether two ways over one junction cross, merge or pass too close to be taken at once.
    ///
    /// The lanes' ends are numbered clockwise round the junction, so that a movement is a chord of
    /// a circle. Two chords cross if just one end of the second lies between the ends of the first.
    pub fn conflict(&self, first: Movement, second: Movement) -> bool {
        if first.entry == second.entry {
            return false;
        }
        let chord = |movement: Movement| {
            let entry = 2 * self.links[reverse(movement.entry)].compass;
            let exit = 2 * self.links[movement.exit].compass + 1;
            [entry, exit]
        };
        let [entry, exit] = chord(first);
        let between = entry.min(exit)..entry.max(exit);
        let [entry_is_between, exit_is_between] = chord(second).map(|end| between.contains(&end));

        let turns_left =
            |movement: Movement| self.links[movement.entry].turn_to(&self.links[movement.exit]) < 0;
        first.exit == second.exit
            || entry_is_between != exit_is_between
            || (turns_left(first) && turns_left(second))
    }
}
