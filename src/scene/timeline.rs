//! Seeking in a run: restore the last keyframe before a tick, and simulate on from there.

use std::sync::Arc;

use super::{Ghost, Keyframe, Presentation};
use crate::{
    sim::replay::{Recorder, Replay},
    world::Course,
};

const MAX_KEYFRAMES: usize = 64;
const FIRST_SPACING_TICKS: u32 = 200;

pub struct Timeline {
    /// In order, from tick 0.
    keyframes: Vec<Keyframe>,
    /// The ticks between keyframes.
    spacing: u32,
}

impl Timeline {
    pub fn new(presentation: &Presentation) -> Self {
        Self {
            keyframes: vec![presentation.keyframe()],
            spacing: FIRST_SPACING_TICKS,
        }
    }

    /// Simulates a whole run, for its timeline.
    pub fn survey(course: &Arc<Course>, run: &Replay, ghosts: Vec<Ghost>) -> Self {
        let mut presentation = Presentation::new(course, run.setup.clone());
        presentation.ghosts = ghosts;
        let mut timeline = Self::new(&presentation);
        timeline.seek(&mut presentation, &Recorder::resume(run), run.ticks());
        timeline
    }

    /// Call after each tick. Takes a keyframe when one is due.
    pub fn note(&mut self, presentation: &Presentation) {
        if let Some(last) = self.keyframes.last()
            && presentation.race.tick() >= last.tick + self.spacing
        {
            self.keyframes.push(presentation.keyframe());
        }
        if self.keyframes.len() > MAX_KEYFRAMES {
            self.thin_out();
        }
    }

    /// Drops every other keyframe, and takes them half as often from now on.
    fn thin_out(&mut self) {
        let mut is_kept = false;
        self.keyframes.retain(|_| {
            is_kept = !is_kept;
            is_kept
        });
        self.spacing *= 2;
    }

    /// Forgets all that follows the presentation's tick, since the run will now go differently.
    pub fn cut(&mut self, presentation: &Presentation) {
        let last_kept = self.keyframe_before(presentation.race.tick());
        self.keyframes.truncate(last_kept + 1);
    }

    /// As [`Self::cut`], for a presentation that has been changed by something other than its inputs.
    pub fn branch(&mut self, presentation: &Presentation) {
        let tick = presentation.race.tick();
        self.keyframes.retain(|keyframe| keyframe.tick < tick);
        self.keyframes.push(presentation.keyframe());
    }

    /// Brings a presentation to a tick, or as near as the timeline and the inputs reach.
    pub fn seek(&mut self, presentation: &mut Presentation, inputs: &Recorder, tick: u32) {
        let tick = tick.min(inputs.ticks());
        let keyframe = &self.keyframes[self.keyframe_before(tick)];
        let is_already_closer = (keyframe.tick..=tick).contains(&presentation.race.tick());
        if !is_already_closer {
            presentation.restore(keyframe);
        }

        while presentation.race.tick() < tick
            && let Some(inputs) = inputs.inputs_at(presentation.race.tick())
        {
            presentation.step(&inputs);
            self.note(presentation);
        }
    }

    /// The index of the last keyframe at or before a tick, or else of the first.
    fn keyframe_before(&self, tick: u32) -> usize {
        self.keyframes
            .partition_point(|keyframe| keyframe.tick <= tick)
            .saturating_sub(1)
    }
}
