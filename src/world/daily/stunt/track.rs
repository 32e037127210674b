//! A stunt road that grows figure by figure, and refuses any that would run into it or the floor.

use bevy::math::{DVec2, DVec3, Vec3Swizzles};

use super::Figure;
use crate::{
    content::{
        Side,
        stunt::{
            block::{CELL, Facing, Material},
            road::{Road, Step, Stretch},
        },
    },
    world::{
        daily::random::Choose,
        rng::Rng,
        stunt::turtle::{Section, walk},
    },
};

pub const GRID_CELLS: u32 = 256;
/// The middle of the grid's floor, in metres.
pub const MIDDLE: DVec2 = DVec2::splat(GRID_CELLS as f64 / 2.0 * CELL.x);
/// The road keeps this near to the middle, so that it often passes over itself and is seen ahead.
const REACH_METRES: f64 = 420.0;
const WIDTH_METRES: f64 = 18.0;
/// The height of the start and the finish.
const BASE_METRES: f64 = 4.0;
/// The highest that a figure may end.
const CEILING_METRES: f64 = 44.0;
/// Two parts of the road must have this much room between their edges, or else this much in height.
const SIDE_ROOM_METRES: f64 = 14.0;
const HEADROOM_METRES: f64 = 14.0;
/// Sections that are nearer than this along the road are one part of it.
const SAME_PART_METRES: f64 = 70.0;
/// A slope that rises by its length squared over this keeps a car on the road at top speed.
const CREST_METRES: f64 = 1100.0;
pub const RUN_OFF_METRES: f64 = 110.0;
/// How many figures are tried in one place before it counts as a dead end.
const TRIES: usize = 24;

const FACINGS: [Facing; 4] = [Facing::North, Facing::East, Facing::South, Facing::West];

pub struct Track {
    pub road: Road,
    pub sections: Vec<Section>,
    /// Where each figure begins, after the slope that leads to it.
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub section: Section,
    pub is_framed: bool,
}

impl Track {
    /// The first straight, which starts near a side of the grid and heads across it.
    pub fn new(rng: &mut Rng) -> Self {
        let facing = *rng.pick(&FACINGS);
        let ahead = direction(facing).round();
        let start = MIDDLE - ahead * 240.0 + ahead.perp() * (CELL.x * rng.whole(-30..=30));
        let road = Road {
            at: (DVec3::new(start.x, BASE_METRES, start.y) / CELL).into(),
            facing,
            width: WIDTH_METRES,
            roll: 0.0,
            route: true,
            steps: vec![Step::Straight(80.0)],
        };
        Self {
            sections: sections_of(&road),
            road,
            entries: Vec::new(),
        }
    }

    pub fn end(&self) -> Section {
        self.sections[self.sections.len() - 1]
    }

    /// Adds a slope and then one of the figures, other than `last`, and returns which.
    pub fn add_one_of<'a>(
        &mut self,
        figures: &'a [Figure],
        last: Option<&Figure>,
        loose: Material,
        rng: &mut Rng,
    ) -> Option<&'a Figure> {
        for _ in 0..TRIES {
            let figure = rng.pick(figures);
            if Some(figure) == last {
                continue;
            }
            let is_mirrored = rng.chance(0.5);
            let length = rng.whole(24..=84);
            let rise = (length * length / CREST_METRES * rng.pick(&[-1.0, 0.0, 1.0, 1.0])).trunc();

            let entry_metres = self.end().metres + length;
            let mut steps = slope(length, rise);
            for &step in &figure.steps {
                steps.push(match step {
                    Step::Surface(Material::Dirt) => Step::Surface(loose),
                    _ if is_mirrored => mirrored(step),
                    _ => step,
                });
            }
            if self.add(steps) {
                let index = self
                    .sections
                    .partition_point(|section| section.metres < entry_metres - 0.5);
                self.entries.push(Entry {
                    section: self.sections[index],
                    is_framed: figure.framed,
                });
                return Some(figure);
            }
        }
        None
    }

    /// Adds a dive to the finish, and a run-off.
    pub fn finish(mut self) -> Option<Self> {
        let fall = (self.end().centre.y - BASE_METRES).round();
        let length = (fall.abs() * CREST_METRES).sqrt().ceil().max(40.0);
        let mut steps = slope(length, -fall);
        steps.extend([
            Step::Straight(50.0),
            Step::Finish,
            Step::Straight(RUN_OFF_METRES),
        ]);
        self.add(steps).then_some(self)
    }

    /// Adds the steps if they fit.
    fn add(&mut self, steps: Vec<Step>) -> bool {
        let end = self.end();
        let piece = Road {
            at: (end.centre / CELL).into(),
            facing: facing_of(&end),
            width: 2.0 * end.half_width,
            steps,
            ..self.road
        };
        let mut sections = sections_of(&piece);
        for section in &mut sections {
            section.metres += end.metres;
        }

        let fits = sections[sections.len() - 1].centre.y <= CEILING_METRES
            && sections.iter().all(|section| self.has_room_for(section));
        if fits {
            self.road.steps.extend(piece.steps);
            self.sections.extend(&sections[1..]);
        }
        fits
    }

    fn has_room_for(&self, new: &Section) -> bool {
        let runs_into = |old: &Section| {
            let room = new.half_width + old.half_width + SIDE_ROOM_METRES;
            new.metres - old.metres > SAME_PART_METRES
                && (new.centre.y - old.centre.y).abs() < HEADROOM_METRES
                && new.centre.xz().distance(old.centre.xz()) < room
        };
        Side::BOTH.iter().all(|&side| new.edge(side).y > 1.0)
            && (new.centre.xz() - MIDDLE).abs().max_element() < REACH_METRES
            && !self.sections.iter().any(runs_into)
    }
}

/// The point of the compass that is nearest to the way that a section runs.
pub fn facing_of(section: &Section) -> Facing {
    let alignment = |facing: &Facing| direction(*facing).dot(section.forward.xz());
    FACINGS
        .into_iter()
        .max_by(|a, b| alignment(a).total_cmp(&alignment(b)))
        .unwrap_or(Facing::North)
}

fn direction(facing: Facing) -> DVec2 {
    let (east, north) = libm::sincos(facing.radians());
    DVec2::new(east, -north)
}

fn sections_of(road: &Road) -> Vec<Section> {
    let trail = walk(road, f64::INFINITY).expect("no road is too long");
    trail.sections
}

/// A slope that also brings the road back to its usual width.
fn slope(length: f64, rise: f64) -> Vec<Step> {
    let stretch = Stretch {
        length,
        rise,
        pitch: 0.0,
    };
    vec![Step::Width(WIDTH_METRES), Step::Slope(stretch)]
}

fn mirrored(mut step: Step) -> Step {
    match &mut step {
        Step::Left(turn) => return Step::Right(*turn),
        Step::Right(turn) => return Step::Left(*turn),
        Step::WallRide { side, .. } | Step::Loop { side, .. } | Step::Corkscrew { side, .. } => {
            *side = side.other();
        }
        Step::Chicane { shift, .. } => *shift = -*shift,
        Step::HalfPipe { turn, .. } => *turn = -*turn,
        Step::Roll { degrees, .. } => *degrees = -*degrees,
        _ => {}
    }
    step
}
