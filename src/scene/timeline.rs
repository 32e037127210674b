//! Copies of a presentation at moments along a run, from which any tick is soon reached.

use std::sync::Arc;

use super::{Ghost, Keyframe, Presentation};
use crate::{
    sim::replay::{Recorder, Replay},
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
    pub fn new(presentation: &Presentation) -> Self {
        Self {
            keyframes: vec![presentation.keyframe()],
            spacing: 200,
        }
    }

    /// The timeline of a whole run.
    pub fn survey(course: &Arc<Course>, run: &Replay, ghosts: Vec<Ghost>) -> Self {
        let mut presentation = Presentation::new(course, run.setup.clone());
        presentation.ghosts = ghosts;
        let mut timeline = Self::new(&presentation);
        timeline.seek(&mut presentation, &Recorder::resume(run), run.ticks());
        timeline
    }

    /// Call after each tick.
    pub fn note(&mut self, presentation: &Presentation) {
        if self
            .keyframes
            .last()
            .is_some_and(|last| presentation.race.tick() >= last.tick + self.spacing)
        {
            self.keyframes.push(presentation.keyframe());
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

    /// Forgets all that follows the presentation's tick, since it will now go differently.
    pub fn cut(&mut self, presentation: &Presentation) {
        self.keyframes.truncate(
            self.keyframes
                .partition_point(|keyframe| keyframe.tick <= presentation.race.tick())
                .max(1),
        );
    }

    /// As [`Self::cut`], for a presentation that has been changed by something other than its inputs.
    pub fn branch(&mut self, presentation: &Presentation) {
        self.keyframes
            .retain(|keyframe| keyframe.tick < presentation.race.tick());
        self.keyframes.push(presentation.keyframe());
    }

    /// Brings a presentation to a tick, or as near as the timeline and the inputs reach.
    pub fn seek(&mut self, presentation: &mut Presentation, inputs: &Recorder, tick: u32) {
        let tick = tick.min(inputs.ticks());
        let nearest = &self.keyframes[self
            .keyframes
            .partition_point(|keyframe| keyframe.tick <= tick)
            .saturating_sub(1)];
        if !(nearest.tick..=tick).contains(&presentation.race.tick()) {
            presentation.restore(nearest);
        }
        while presentation.race.tick() < tick
            && let Some(inputs) = inputs.inputs_at(presentation.race.tick())
        {
            presentation.step(&inputs);
            self.note(presentation);
        }
    }
}
