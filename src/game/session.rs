//! One run as a player lives it: a countdown, ticks paced by real time, a recording and a result.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc, time::Duration};

use bevy::prelude::*;

use crate::{
    scene::{Scene, Show, hud::Banner},
    sim::{
        Input, Rivals, Setup, TICKS_PER_SECOND,
        replay::{Recorder, Replay},
    },
    sound::{Mix, Voice},
    world::Course,
};

const TICK: Duration = Duration::from_millis(1000 / TICKS_PER_SECOND as u64);
/// After a longer stall than this, the race goes on from where it was.
const LONGEST_FRAME: Duration = Duration::from_millis(100);
const BEAT_TICKS: u32 = 30;
const COUNTDOWN_TICKS: u32 = 3 * BEAT_TICKS;

#[derive(Resource)]
pub struct Session {
    pub show: Show,
    /// `MODE/NAME` or a path, to load the map again from.
    pub map: String,
    pub seed: u64,
    /// Maps with rivals are raced as time trials.
    pub rivals: Rivals,
    /// The files that the course depends on.
    pub files: BTreeSet<PathBuf>,
    /// A new record, which becomes a ghost at the next start.
    pub next_ghost: Option<Arc<Replay>>,
    /// The run being watched, if the player is not driving.
    pub watching: Option<Arc<Replay>>,
    /// Why this run can set no record, if it cannot.
    pub taint: Option<&'static str>,
    /// The run, once the player has finished it.
    pub result: Option<Arc<Replay>>,
    pub ticks_since_end: u32,
    /// Sounds that have started and are not yet playing.
    pub cues: Vec<Voice>,
    countdown_ticks: u32,
    recorder: Recorder,
    /// The side being steered to, and whether the car was upside down when that began.
    steering: (i8, bool),
    /// Real time that no tick has covered yet.
    spare: Duration,
}

impl Session {
    pub fn new(map: String, course: &Arc<Course>, watching: Option<Arc<Replay>>, seed: u64, rivals: Rivals) -> Self {
        let own = || Setup::against(course, rivals, seed);
        let show = Show::new(course, watching.as_ref().map_or_else(own, |run| run.setup.clone()));
        Self {
            recorder: Recorder::new(&show.race),
            countdown_ticks: if watching.is_some() { 0 } else { COUNTDOWN_TICKS },
            show,
            map,
            watching,
            files: BTreeSet::new(),
            next_ghost: None,
            seed,
            rivals,
            taint: (seed != 0).then_some("records are kept for seed 0 alone"),
            steering: (0, false),
            result: None,
            ticks_since_end: 0,
            cues: Vec::new(),
            spare: Duration::ZERO,
        }
    }

    pub fn course(&self) -> &Arc<Course> {
        &self.show.race.course
    }

    pub fn watch(&mut self, run: Arc<Replay>) {
        self.watching = Some(run);
        self.show.ghosts.clear();
        self.restart();
    }

    pub fn restart(&mut self) {
        self.restart_on(&self.course().clone());
    }

    /// Returns the session as it was.
    fn restart_on(&mut self, course: &Arc<Course>) -> Self {
        let old =
            std::mem::replace(self, Self::new(self.map.clone(), course, self.watching.clone(), self.seed, self.rivals));
        self.show.ghosts = old.show.ghosts.iter().chain(&old.next_ghost).cloned().collect();
        (self.files, self.show.bonnet_camera) = (old.files.clone(), old.show.bonnet_camera);
        old
    }

    /// Goes on with a new version of the course, with the car where it is.
    pub fn change_course(&mut self, course: &Arc<Course>) {
        let old = self.restart_on(course);
        if old.show.race.tick() > 0 && old.watching.is_none() && old.course().card.id.mode == course.card.id.mode {
            self.show.take_over(&old.show);
            let drives_the_same = course.fingerprints == old.course().fingerprints;
            let taint = old.taint.or((!drives_the_same).then_some("the map or tuning changed during this run"));
            (self.taint, self.result, self.ticks_since_end) = (taint, old.result, old.ticks_since_end);
            (self.recorder, self.countdown_ticks) = (old.recorder, 0);
        }
    }

    /// Runs the ticks that fit in a frame. `controls` is asked once for each.
    pub fn advance(&mut self, frame: Duration, mut controls: impl FnMut() -> Input) {
        self.spare += frame.min(LONGEST_FRAME);
        while self.spare >= TICK {
            self.spare -= TICK;
            let input = self.as_seen(controls());
            self.tick(input);
        }
    }

    /// Makes the car go to the side of the picture that is pressed, even upside down.
    /// A key that is held through a roll keeps its meaning.
    fn as_seen(&mut self, input: Input) -> Input {
        if input.steer.signum() != self.steering.0 {
            self.steering = (input.steer.signum(), self.show.is_inverted());
        }
        Input { steer: if self.steering.1 { -input.steer } else { input.steer }, ..input }
    }

    fn tick(&mut self, input: Input) {
        if self.countdown_ticks > 0 {
            self.cues.extend(self.countdown_ticks.is_multiple_of(BEAT_TICKS).then_some(Voice::plain("count")));
            self.countdown_ticks -= 1;
            self.cues.extend((self.countdown_ticks == 0).then_some(Voice::plain("go")));
            return self.show.engine.follow(0.0, 1.0, input);
        }
        let recorded = self.watching.as_ref().map(|run| run.inputs.get(self.show.race.tick() as usize).copied());
        let input = if self.show.race.is_over() { None } else { recorded.unwrap_or(Some(input)) };
        // With no driver, the car rolls to a stop.
        self.show.step(input.unwrap_or(Input { handbrake: true, ..Input::new(0.0, 0.01, 1.0) }));
        self.cues.extend(Mix::of(&self.show).cues);
        match input {
            Some(input) => self.recorder.record(input, &self.show.race),
            None => self.ticks_since_end += 1,
        }
        if input.is_some() && self.watching.is_none() && self.show.race.is_over() {
            self.result = Some(Arc::new(self.recorder.clone().finish(&self.show.race)));
        }
    }

    pub fn scene(&self) -> Scene<'_> {
        let mut scene = self.show.scene(self.spare.div_duration_f64(TICK));
        if let Some(hud) = &mut scene.hud {
            if self.countdown_ticks > 0 {
                hud.banner = Some(Banner::Countdown(self.countdown_ticks.div_ceil(BEAT_TICKS)));
            }
            hud.unranked = self.taint.is_some();
        }
        scene
    }
}
