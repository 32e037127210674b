//! A run's inputs, with keyframes along it so that any of its ticks is soon reached.

use std::sync::Arc;

use crate::{
    game::background,
    platform::tasks::Task,
    scene::{Presentation, timeline::Timeline},
    sim::{
        Input, Race,
        input::SeatInputs,
        replay::{Recorder, Replay},
    },
};

pub(crate) struct Recording {
    /// All the inputs that are known. In a replay, or after a rewind, they reach past the present.
    recorder: Recorder,
    timeline: Timeline,
    /// Makes the keyframes of the whole of a replay.
    survey: Task<Timeline>,
}

impl Recording {
    /// For a presentation that is at its start. It holds the inputs of `run`, or none.
    pub(super) fn new(presentation: &Presentation, run: Option<&Replay>) -> Self {
        let recorder = match run {
            Some(run) => Recorder::resume(run),
            None => Recorder::new(&presentation.race),
        };
        Self {
            recorder,
            timeline: Timeline::new(presentation),
            survey: Task::default(),
        }
    }

    pub fn ticks(&self) -> u32 {
        self.recorder.ticks()
    }

    pub fn inputs_of(&self, seat: usize) -> &[Input] {
        self.recorder.inputs_of(seat)
    }

    pub(super) fn inputs_at(&self, tick: u32) -> Option<SeatInputs> {
        self.recorder.inputs_at(tick)
    }

    pub(super) fn to_replay(&self, race: &Race) -> Replay {
        self.recorder.clone().finish(race)
    }

    /// Plays a tick with new inputs, which replace all that were known from that tick on.
    pub(super) fn record_tick(&mut self, presentation: &mut Presentation, inputs: &[Input]) {
        self.recorder.truncate(presentation.race.tick());
        self.timeline.cut(presentation);
        self.replay_tick(presentation, inputs);
        self.recorder.record(inputs, &presentation.race);
    }

    /// Plays a tick with the inputs that are known for it.
    pub(super) fn replay_tick(&mut self, presentation: &mut Presentation, inputs: &[Input]) {
        presentation.step(inputs);
        self.timeline.note(presentation);
    }

    /// Brings a presentation to a tick, or as near as the inputs reach.
    pub(super) fn seek(&mut self, presentation: &mut Presentation, tick: u32) {
        self.receive_survey();
        self.timeline.seek(presentation, &self.recorder, tick);
    }

    /// Simulates a whole run in the background, so that no seek in it has far to go.
    pub(super) fn start_survey(&mut self, presentation: &Presentation, run: Arc<Replay>) {
        let course = presentation.race.course.clone();
        let ghosts = presentation.ghosts.clone();
        self.survey = background::spawn(move || Timeline::survey(&course, &run, ghosts));
    }

    /// Call before the run departs from the one that is being surveyed.
    pub(super) fn cancel_survey(&mut self) {
        self.survey = Task::default();
    }

    fn receive_survey(&mut self) {
        if let Some(timeline) = self.survey.poll() {
            self.timeline = timeline;
        }
    }

    /// Forgets the future of a race that something other than its inputs has changed.
    pub(super) fn branch(&mut self, presentation: &Presentation) {
        self.recorder.truncate(presentation.race.tick());
        self.timeline.branch(presentation);
    }

    /// Takes the inputs of a run on an earlier version of the course that drives the same.
    pub(super) fn continue_from(&mut self, old: Self, presentation: &Presentation) {
        self.recorder = old.recorder;
        self.timeline.branch(presentation);
    }

    /// Makes the present the earliest tick that can be sought.
    pub(super) fn forget_keyframes(&mut self, presentation: &Presentation) {
        self.timeline = Timeline::new(presentation);
    }
}
