//! Copies of a show at moments along a run, from which any tick is soon reached.

use std::sync::Arc;

use super::{Ghost, Keyframe, Show};
use crate::{
    sim::{Input, replay::Replay},
    world::Course,
};

/// Past this many, every other one goes, and they are taken half as often.
const MOST: usize = 64;

pub struct Timeline {
    /// In order, from tick 0.
    keyframes: Vec<Keyframe>,
    spacing: u32,
}

impl Timeline {
    pub fn new(show: &Show) -> Self {
        Self {
            keyframes: vec![show.keyframe()],
            spacing: 200,
        }
    }

    /// The timeline of a whole run.
    pub fn survey(course: &Arc<Course>, run: &Replay, ghosts: Vec<Ghost>) -> Self {
        let mut show = Show::new(course, run.setup.clone());
        show.ghosts = ghosts;
        let mut timeline = Self::new(&show);
        timeline.seek(&mut show, &run.inputs, run.ticks());
        timeline
    }

    /// Call after each tick.
    pub fn note(&mut self, show: &Show) {
        if self
            .keyframes
            .last()
            .is_some_and(|last| show.race.tick() >= last.tick + self.spacing)
        {
            self.keyframes.push(show.keyframe());
        }
        if self.keyframes.len() > MOST {
            let mut number = 0;
            self.keyframes.retain(|_| {
                number += 1;
                number % 2 == 1
            });
            self.spacing *= 2;
        }
    }

    /// Forgets all that follows the show's tick, since it will now go differently.
    pub fn cut(&mut self, show: &Show) {
        self.keyframes.truncate(
            self.keyframes
                .partition_point(|keyframe| keyframe.tick <= show.race.tick())
                .max(1),
        );
    }

    /// As [`Self::cut`], for a show that has been changed by something other than its inputs.
    pub fn branch(&mut self, show: &Show) {
        self.keyframes
            .retain(|keyframe| keyframe.tick < show.race.tick());
        self.keyframes.push(show.keyframe());
    }

    /// Brings a show to a tick, or as near as the timeline and the inputs reach.
    pub fn seek(&mut self, show: &mut Show, inputs: &[Input], tick: u32) {
        let tick = tick.min(inputs.len() as u32);
        let nearest = &self.keyframes[self
            .keyframes
            .partition_point(|keyframe| keyframe.tick <= tick)
            .saturating_sub(1)];
        if !(nearest.tick..=tick).contains(&show.race.tick()) {
            show.restore(nearest);
        }
        while show.race.tick() < tick {
            show.step(inputs[show.race.tick() as usize]);
            self.note(show);
        }
    }
}
