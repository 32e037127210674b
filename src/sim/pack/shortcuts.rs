//! Which short cuts a computer driver takes, and where on the route a car is after one.

use std::sync::{Arc, OnceLock};

use bevy::math::{DVec3, Vec3Swizzles};

use super::Circuit;
use crate::{
    content::planar::Tuning,
    sim::{
        KMH, Pose,
        driver::{
            Skill,
            racing_line::{self, LinePoint},
        },
    },
    world::{
        route::{Route, SPACING},
        shortcut::{Shortcut, splice},
    },
};

/// A driver with less daring than this keeps to the road, as does one on keys.
const LEAST_DARING: f64 = 0.65;
/// A car has left its stretch of road when it is this many half widths from the middle.
const LOST_HALF_WIDTHS: f64 = 2.0;

/// The route by way of one choice of short cuts.
#[derive(Clone)]
pub(super) struct Detour {
    route: Arc<Route>,
    /// Its racing path, which is smoothed when it is first needed.
    path: OnceLock<Vec<DVec3>>,
}

/// One for each choice but that of no short cut at all.
pub(super) fn detours(route: &Route, shortcuts: &[Shortcut]) -> Vec<Detour> {
    let detour = |choice: u32| {
        let chosen = (0..)
            .zip(shortcuts)
            .filter(|(bit, _)| choice >> bit & 1 == 1);
        Detour {
            route: splice(route, chosen.map(|(_, shortcut)| shortcut)).into(),
            path: OnceLock::new(),
        }
    };
    (1..1 << shortcuts.len()).map(detour).collect()
}

impl Circuit {
    /// The quickest route by short cuts and its racing line, if that beats the road's line for this driver in this car.
    pub(super) fn quickest_detour(
        &self,
        road_line: &[LinePoint],
        tuning: &Tuning,
        skill: Skill,
    ) -> Option<(Arc<Route>, Vec<LinePoint>)> {
        if self.detours.is_empty() || skill.keys || skill.daring < LEAST_DARING {
            return None;
        }
        let mut quickest = None;
        let mut least_seconds = self.seconds_along(road_line, tuning, skill);
        for Detour { route, path } in &self.detours {
            let path = path.get_or_init(|| self.smooth_path(route, skill));
            let line = self.racing_line(route, path, tuning, skill);
            let seconds = self.seconds_along(&line, tuning, skill);
            if seconds < least_seconds {
                least_seconds = seconds;
                quickest = Some((route.clone(), line));
            }
        }
        quickest
    }

    pub(super) fn racing_line(
        &self,
        route: &Route,
        path: &[DVec3],
        tuning: &Tuning,
        skill: Skill,
    ) -> Vec<LinePoint> {
        let grip = |index: usize| {
            let floor = self.arena.floor(path[index].xz(), path[index].y);
            Some(tuning.surface(floor.ground).grip * self.arena.grip())
        };
        racing_line::along(route, path, tuning.chassis(), grip, skill)
    }

    /// Estimates a drive along a line from rest, as fast as the engine, the ground and the line's own speeds allow.
    fn seconds_along(&self, line: &[LinePoint], tuning: &Tuning, skill: Skill) -> f64 {
        const CRAWL: f64 = 2.0;

        let top_speed = skill.pace * tuning.engine.top_kmh() / KMH;
        let mut speed = CRAWL;
        let mut seconds = 0.0;
        for point in line {
            let floor = self.arena.floor(point.position.xz(), point.position.y);
            let surface = tuning.surface(floor.ground);
            let acceleration = tuning.engine.push_at(speed * KMH) * surface.push
                - speed * surface.drag
                - tuning.body.gravity * point.forward.y;
            let reached = (speed * speed + 2.0 * acceleration * SPACING)
                .max(0.0)
                .sqrt();
            speed = reached.min(point.speed).min(top_speed).max(CRAWL);
            seconds += SPACING / speed;
        }
        seconds
    }
}

/// Across a short cut, whether or not the map marks it, a car leaves its route point behind.
/// This gives it a new one once it is on another stretch of the road, and going that stretch's way.
pub(super) fn rejoin(route: &Route, point: usize, pose: Pose) -> usize {
    let half_widths_from = |index: usize| {
        let point = &route.points[index];
        point.position.distance(pose.position) / point.half_width
    };
    if half_widths_from(point) < LOST_HALF_WIDTHS {
        return point;
    }
    // A longer jump could not be told from one the other way round the lap.
    let reach = route.points.len() as isize / 3;
    let is_under_the_car = |&index: &usize| {
        half_widths_from(index) < 1.0 && route.forward(index).dot(pose.forward()) > 0.0
    };
    let mut stretch = (-reach..=reach).map(|step| route.ahead(point, step));
    stretch.find(is_under_the_car).unwrap_or(point)
}
