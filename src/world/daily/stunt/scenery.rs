//! What stands round a daily stunt track. The environment adds its own trees, rocks and flags.

use bevy::math::{DVec2, DVec3, IVec3, Vec3Swizzles};

use super::{
    Setting,
    track::{MIDDLE, RUN_OFF_METRES, Track, facing_of},
};
use crate::{
    content::{Side, stunt::block::CELL},
    world::{daily::random::Choose, rng::Rng, stunt::turtle::Section},
};

/// The map's groups, each built round the middle of one cell, for a road that runs north.
pub const GROUPS: &str = r#"{
        "barrier": [Block(at: (-3, 0, 0), size: (7, 3, 1))],
        "stand": [
            Block(at: (-5, 0, -2), size: (11, 1, 5)),
            Prop(model: "grandstand", at: (0.5, 1, 0.5)),
        ],
        "gantry": [
            Block(at: (-4, 0, 0), size: (9, 1, 1)),
            Block(at: (-4, 0, 0), shape: Ramp, facing: East),
            Block(at: (4, 0, 0), shape: Ramp, facing: West),
            Block(at: (-3, -1, 0), shape: Ramp, facing: West, flip: true),
            Block(at: (3, -1, 0), shape: Ramp, facing: East, flip: true),
        ],
    }"#;
/// From the middle of a gantry to each leg, and from the road up to its beam.
const GANTRY_REACH_METRES: f64 = 16.0;
const GANTRY_HEIGHT_METRES: f64 = 12.0;

struct Scenery<'a> {
    track: &'a Track,
    pieces: Vec<String>,
    taken: Vec<Plot>,
}

/// A disc of the floor that something stands on.
struct Plot {
    centre: DVec2,
    radius: f64,
}

/// The pieces that dress a track.
pub fn dress(track: &Track, setting: &Setting, rng: &mut Rng) -> Vec<String> {
    let mut scenery = Scenery {
        track,
        pieces: Vec::new(),
        taken: Vec::new(),
    };
    scenery.add_start_and_finish(setting);
    for entry in track.entries.iter().filter(|entry| entry.is_framed) {
        scenery.add_frames(&entry.section, setting);
    }

    // Bends and stunts come in turn. A driver who nears a bend looks at what lies beyond it.
    let first = rng.below(setting.landmarks.len());
    for (index, bend) in track.entries.iter().step_by(2).enumerate() {
        let landmark = &setting.landmarks[(first + index) % setting.landmarks.len()];
        let view = &bend.section;
        if let Some(at) = scenery.claim_ahead(view, landmark.radius) {
            scenery.add_prop(&landmark.model, at, -view.forward, landmark.scale);
        }
        if index % 2 == 1
            && let Some(at) = scenery.claim_ahead(view, 14.0)
        {
            scenery.add_billboard(at, view);
        }
    }
    for entry in track.entries.iter().skip(1).step_by(2) {
        scenery.add_floater(rng.pick(&setting.sky).as_str(), &entry.section, rng);
    }
    scenery.pieces
}

impl Scenery<'_> {
    fn add_start_and_finish(&mut self, setting: &Setting) {
        let start = self.track.sections[0];
        let end = self.track.end();
        self.add_group("barrier", beside(&start, -2.0, 0.0).with_y(0.0), &start);
        self.add_group("barrier", end.centre.with_y(0.0), &end);
        self.add_stands(&start, 36.0);
        self.add_stands(&end, -RUN_OFF_METRES - 10.0);

        if let Some(arch) = &setting.arch {
            self.add_arch(arch, &start);
        }
    }

    /// An arch over the first straight, unless a later part of the road is in its way.
    fn add_arch(&mut self, model: &str, start: &Section) {
        let at = beside(start, 84.0, 0.0).with_y(0.0);
        let is_overhead = |section: &Section| {
            section.metres > 200.0 && section.centre.xz().distance(at.xz()) < 40.0
        };
        let legs = Side::BOTH.map(|side| at + start.right() * side.sign() * 36.0);
        if !self.track.sections.iter().any(is_overhead)
            && legs.iter().all(|&leg| self.claim(leg, 14.0))
        {
            self.add_prop(model, at, start.forward, 1.0);
        }
    }

    /// A grandstand on each side that has room, `ahead` metres on from a section.
    fn add_stands(&mut self, section: &Section, ahead: f64) {
        for side in Side::BOTH {
            let at = beside(section, ahead, side.sign() * 33.0).with_y(0.0);
            let to_road = Section {
                forward: -side.sign() * section.right(),
                ..*section
            };
            if self.claim(at, 21.0) {
                self.add_group("stand", at, &to_road);
            }
        }
    }

    /// Hoops or gantries over the straight that begins at a section.
    fn add_frames(&mut self, section: &Section, setting: &Setting) {
        for ahead in [8.0, 28.0, 48.0, 68.0] {
            let middle = beside(section, ahead, 0.0);
            if let Some(hoop) = &setting.hoop {
                self.add_prop(hoop, middle, section.forward, 1.0);
                continue;
            }
            let beam = middle + DVec3::Y * GANTRY_HEIGHT_METRES;
            let is_in_the_way = |other: &Section| {
                (other.metres - section.metres - ahead).abs() > 50.0
                    && other.centre.xz().distance(middle.xz()) < 2.0 * GANTRY_REACH_METRES + 4.0
            };
            if self.track.sections.iter().any(is_in_the_way) {
                continue;
            }
            self.add_group("gantry", beam, section);
            for side in Side::BOTH {
                let reach = section.right().round() * side.sign() * GANTRY_REACH_METRES;
                self.add_post(beam + reach);
            }
        }
    }

    /// A billboard on a post, at the height of the road from which it is seen.
    fn add_billboard(&mut self, at: DVec3, view: &Section) {
        let top = at.with_y(view.centre.y.max(CELL.y));
        self.add_post(top);
        let foot = (IVec3::from(cell_of(top)).as_dvec3() + DVec3::new(0.5, 0.0, 0.5)) * CELL;
        self.add_prop("billboard", foot, -view.forward, 1.0);
    }

    /// A model in the air, ahead of a section and to one side, above any road near it.
    fn add_floater(&mut self, model: &str, view: &Section, rng: &mut Rng) {
        let right = rng.side().sign() * rng.whole(40..=80);
        let at = beside(view, rng.whole(160..=260), right);
        let highest = self
            .track
            .sections
            .iter()
            .filter(|section| section.centre.xz().distance(at.xz()) < 60.0)
            .fold(at.y, |highest, section| highest.max(section.centre.y));
        let at = at.with_y(highest + rng.whole(28..=44));
        self.add_prop(model, at, view.right(), 1.4);
    }

    /// Takes the nearest free plot of the floor that is in view from a section.
    fn claim_ahead(&mut self, view: &Section, radius: f64) -> Option<DVec3> {
        (4..12)
            .flat_map(|step| {
                [0.0, -30.0, 30.0].map(|right| beside(view, 16.0 * f64::from(step), right))
            })
            .map(|at| at.with_y(0.0))
            .find(|&at| self.claim(at, radius))
    }

    /// Takes a plot of the floor, if it is inside the grid and clear of the road and of other plots.
    fn claim(&mut self, at: DVec3, radius: f64) -> bool {
        let centre = at.xz();
        let is_near = |other: DVec2, room: f64| other.distance(centre) < radius + room;
        let is_free = (centre - MIDDLE).abs().max_element() + radius < MIDDLE.x
            && !self
                .taken
                .iter()
                .any(|plot| is_near(plot.centre, plot.radius))
            && !self
                .track
                .sections
                .iter()
                .any(|section| is_near(section.centre.xz(), section.half_width + 2.0));
        if is_free {
            self.taken.push(Plot { centre, radius });
        }
        is_free
    }

    /// A column of blocks from the floor up to the cell that holds `top`.
    fn add_post(&mut self, top: DVec3) {
        let [x, y, z] = cell_of(top);
        self.pieces
            .push(format!("Block(at: ({x}, 0, {z}), size: (1, {y}, 1))"));
    }

    /// Lays a group so that it faces the way that a section runs.
    fn add_group(&mut self, name: &str, at: DVec3, section: &Section) {
        let [x, y, z] = cell_of(at);
        let facing = facing_of(section);
        self.pieces.push(format!(
            "Group(name: {name:?}, at: ({x}, {y}, {z}), facing: {facing:?})"
        ));
    }

    fn add_prop(&mut self, model: &str, at: DVec3, facing: DVec3, scale: f64) {
        let DVec3 { x, y, z } = at / CELL;
        let heading = libm::atan2(facing.x, -facing.z).to_degrees();
        self.pieces.push(format!(
            "Prop(model: {model:?}, at: ({x:.2}, {y:.2}, {z:.2}), heading: {heading:.0}, scale: {scale})"
        ));
    }
}

/// The place that is so many metres ahead of a level section, and to its right.
fn beside(section: &Section, ahead: f64, right: f64) -> DVec3 {
    section.centre + section.forward * ahead + section.right() * right
}

/// The cell that holds a place. One on a border, give or take rounding, is in the later cell.
fn cell_of(at: DVec3) -> [i32; 3] {
    (at / CELL + 1e-3).floor().as_ivec3().into()
}
