//! One run as a player lives it: a countdown, ticks paced by real time, a recording and a result.

use std::{sync::Arc, time::Duration};

use bevy::prelude::*;

use super::{job::Job, loading::LoadedCourse, racing::Verdict};
use crate::{
    scene::{Ghost, Presentation, Scene, hud::Banner, timeline::Timeline},
    sim::{
        Input, Setup, TICKS_PER_SECOND,
        input::SeatInputs,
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
const REWIND_SPEED: u32 = 2;

/// Why a run can set no record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Taint {
    Seed,
    Rewound,
    Slowed,
    TakenOver,
    /// From here on, its inputs alone no longer give the run.
    Reloaded,
    Edited,
}

impl Taint {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Seed => "records are kept for seed 0 alone",
            Self::Rewound => "practice: this run was rewound",
            Self::Slowed => "time was paused or slowed during this run",
            Self::TakenOver => "this run was taken over from a replay",
            Self::Reloaded => "the map or tuning changed during this run",
            Self::Edited => "the car or the race was edited during this run",
        }
    }
}

#[derive(Resource)]
pub struct Session {
    pub show: Presentation,
    pub loaded: LoadedCourse,
    /// A new record, which becomes the first ghost at the next start.
    pub next_ghost: Option<Ghost>,
    /// The run being watched, if the player is not driving.
    pub watching: Option<Arc<Replay>>,
    pub taint: Option<Taint>,
    /// The run, once the player has finished it.
    pub result: Option<Arc<Replay>>,
    /// What `result` has won. It comes in the frame of the finish, and goes when `result` goes.
    pub verdict: Option<Arc<Verdict>>,
    pub ticks_since_end: u32,
    /// Sounds that have started and are not yet playing.
    pub cues: Vec<Voice>,
    /// How fast time goes, and whether it stands still.
    pub speed: f64,
    pub is_held: bool,
    countdown_ticks: u32,
    /// All the inputs that are known, which may reach past the present.
    recorder: Recorder,
    timeline: Timeline,
    /// The timeline of all the run being watched.
    survey: Job<Timeline>,
    /// The side being steered to, and whether the car was upside down when that began.
    steering: (i8, bool),
    /// Real time that no tick has covered yet.
    spare: Duration,
}

impl Session {
    pub fn new(loaded: LoadedCourse, setup: Setup, watching: Option<Arc<Replay>>) -> Self {
        let show = Presentation::new(&loaded.course, setup);
        Self {
            recorder: watching
                .as_deref()
                .map_or_else(|| Recorder::new(&show.race), Recorder::resume),
            countdown_ticks: if watching.is_some() {
                0
            } else {
                COUNTDOWN_TICKS
            },
            taint: (show.race.setup.seed != 0 && watching.is_none()).then_some(Taint::Seed),
            timeline: Timeline::new(&show),
            survey: Job::default(),
            show,
            loaded,
            watching,
            next_ghost: None,
            steering: (0, false),
            result: None,
            verdict: None,
            ticks_since_end: 0,
            cues: Vec::new(),
            speed: 1.0,
            is_held: false,
            spare: Duration::ZERO,
        }
    }

    pub fn course(&self) -> &Arc<Course> {
        &self.show.race.course
    }

    pub fn inputs(&self) -> &[Input] {
        self.recorder.inputs_of(0)
    }

    /// Each seat's inputs, up to the present.
    pub fn inputs_so_far(&self) -> impl Iterator<Item = &[Input]> {
        (0..self.show.race.seat_count())
            .map(|seat| &self.recorder.inputs_of(seat)[..self.tick() as usize])
    }

    /// The tick that it has got to among its inputs. After them the car only rolls on.
    pub fn tick(&self) -> u32 {
        self.show.race.tick().min(self.inputs().len() as u32)
    }

    pub fn has_begun(&self) -> bool {
        self.countdown_ticks < COUNTDOWN_TICKS
    }

    pub fn mark(&mut self, taint: Taint) {
        if self.result.is_none() && self.watching.is_none() {
            self.taint = self.taint.max(Some(taint));
        }
    }

    /// Call when something other than the inputs has changed the race.
    pub fn note_edit(&mut self) {
        self.take_over();
        self.mark(Taint::Edited);
        self.recorder.truncate(self.show.race.tick());
        self.timeline.branch(&self.show);
    }

    /// Shows a run from its start, with all of it soon in reach.
    pub fn watch(&mut self, run: Arc<Replay>) {
        self.watching = Some(run.clone());
        self.restart();
        let (course, ghosts) = (self.course().clone(), self.show.ghosts.clone());
        self.survey = Job::start(move || Timeline::survey(&course, &run, ghosts));
    }

    /// The player drives on from this tick of the run being watched.
    pub fn take_over(&mut self) {
        if self.watching.take().is_some() {
            self.seek(self.tick());
            (self.survey, self.taint) = (Job::default(), Some(Taint::TakenOver));
        }
    }

    /// The player lets go, and the car rolls to a stop.
    pub fn retire(&mut self) {
        (self.speed, self.is_held, self.show.camera) = (1.0, false, None);
        if self.watching.is_none() {
            self.watching = Some(self.recorder.clone().finish(&self.show.race).into());
        }
    }

    pub fn restart(&mut self) {
        self.restart_at(self.loaded.clone());
    }

    /// Returns the session as it was.
    fn restart_at(&mut self, loaded: LoadedCourse) -> Self {
        let own = &self.show.race.setup;
        let setup = self
            .watching
            .as_ref()
            .map_or_else(|| own.on(&loaded.course), |run| run.setup.clone());
        let mut old = std::mem::replace(self, Self::new(loaded, setup, self.watching.clone()));
        let is_beaten = |ghost: &&Ghost| {
            old.next_ghost
                .as_ref()
                .is_some_and(|new| new.label == ghost.label)
        };
        self.show.ghosts = old
            .next_ghost
            .iter()
            .chain(old.show.ghosts.iter().filter(|ghost| !is_beaten(ghost)))
            .cloned()
            .collect();
        (self.show.bonnet_cameras, self.show.overlay, self.cues) = (
            old.show.bonnet_cameras,
            old.show.overlay,
            std::mem::take(&mut old.cues),
        );
        old
    }

    /// Goes on with a new version of the course, with the car where it is.
    pub fn change_course(&mut self, loaded: LoadedCourse) {
        let old = self.restart_at(loaded);
        (self.speed, self.is_held) = (old.speed, old.is_held);
        if self.course().fingerprints == old.course().fingerprints
            && old.taint < Some(Taint::Reloaded)
        {
            // Nothing drives differently, so the run goes on as it was, and may still set a record.
            (self.taint, self.result, self.ticks_since_end) =
                (old.taint, old.result, old.ticks_since_end);
            self.verdict = old.verdict;
            (self.recorder, self.countdown_ticks) = (old.recorder, old.countdown_ticks);
            self.show.take_over(&old.show);
            self.timeline.branch(&self.show);
        } else if old.show.race.tick() > 0
            && old.watching.is_none()
            && old.show.race.can_become(&self.show.race)
        {
            self.show.take_over(&old.show);
            (self.taint, self.result, self.ticks_since_end) = (
                old.taint.max(Some(Taint::Reloaded)),
                old.result,
                old.ticks_since_end,
            );
            self.verdict = old.verdict;
            (self.recorder, self.countdown_ticks, self.timeline) =
                (old.recorder, 0, Timeline::new(&self.show));
        }
    }

    /// Runs the ticks that fit in a frame. `controls` is asked once for each.
    pub fn advance(&mut self, frame: Duration, mut controls: impl FnMut() -> Input) {
        if self.is_held || self.speed != 1.0 {
            self.mark(Taint::Slowed);
        }
        self.spare += frame
            .min(LONGEST_FRAME)
            .mul_f64(if self.is_held { 0.0 } else { self.speed });
        while self.spare >= TICK {
            self.spare -= TICK;
            let input = self.as_seen(controls());
            self.step(input);
        }
    }

    /// Goes back by a frame's worth of ticks.
    pub fn rewind(&mut self, frame: Duration) {
        self.spare += frame.min(LONGEST_FRAME) * REWIND_SPEED;
        let ticks = (self.spare.as_nanos() / TICK.as_nanos()) as u32;
        self.spare -= TICK * ticks;
        self.seek(self.tick().saturating_sub(ticks));
    }

    /// Goes to any tick of the known inputs.
    pub fn seek(&mut self, tick: u32) {
        if let Some(whole) = self.survey.finished() {
            self.timeline = whole;
        }
        if tick != self.show.race.tick() {
            (self.result, self.ticks_since_end) = (None, 0);
            self.verdict = None;
            self.mark(Taint::Rewound);
            self.timeline.seek(&mut self.show, &self.recorder, tick);
        }
    }

    /// One tick on: by the known inputs, or else by this one.
    pub fn step_forward(&mut self, input: Input) {
        self.mark(Taint::Slowed);
        if self.tick() < self.inputs().len() as u32 {
            self.seek(self.tick() + 1);
            self.conclude();
        } else {
            self.step(input);
        }
    }

    /// Makes the car go to the side of the picture that is pressed, even upside down.
    /// A key that is held through a roll keeps its meaning.
    fn as_seen(&mut self, input: Input) -> Input {
        if input.steer.signum() != self.steering.0 {
            self.steering = (input.steer.signum(), self.show.is_inverted(0));
        }
        Input {
            steer: if self.steering.1 {
                -input.steer
            } else {
                input.steer
            },
            ..input
        }
    }

    fn step(&mut self, input: Input) {
        if self.countdown_ticks > 0 {
            self.cues.extend(
                self.countdown_ticks
                    .is_multiple_of(BEAT_TICKS)
                    .then_some(Voice::plain("count")),
            );
            self.countdown_ticks -= 1;
            self.cues
                .extend((self.countdown_ticks == 0).then_some(Voice::plain("go")));
            return self.show.views[0].engine.follow(0.0, 1.0, input);
        }
        // A seek, a take-over or an edit may have brought the race to its end.
        self.conclude();
        let (tick, is_driven) = (self.show.race.tick(), self.watching.is_none());
        let parked: SeatInputs = self.show.race.players().map(|_| Input::PARKED).collect();
        let input = if is_driven {
            let mut inputs = parked.clone();
            inputs[0] = input;
            Some(inputs)
        } else {
            self.recorder.inputs_at(tick)
        };
        let input = input.filter(|_| !self.show.race.is_over());
        if is_driven && input.is_some() {
            self.recorder.truncate(tick);
            self.timeline.cut(&self.show);
        }
        // With no driver, the car rolls to a stop.
        self.show.step(input.as_ref().unwrap_or(&parked));
        self.cues.extend(Mix::of(&self.show, 0).cues);
        let Some(input) = input else {
            return self.ticks_since_end += 1;
        };
        self.timeline.note(&self.show);
        if is_driven {
            self.recorder.record(&input, &self.show.race);
            self.conclude();
        }
    }

    /// Makes the player's run the result, if the race is over and it has none.
    fn conclude(&mut self) {
        if self.watching.is_none() && self.result.is_none() && self.show.race.is_over() {
            self.result = Some(Arc::new(Replay {
                is_helped: self.taint > Some(Taint::Seed),
                ..self.recorder.clone().finish(&self.show.race)
            }));
        }
    }

    /// How far it is from the tick before to this one.
    pub fn share(&self) -> f64 {
        if self.is_held {
            1.0
        } else {
            self.spare.div_duration_f64(TICK).min(1.0)
        }
    }

    pub fn scene(&self) -> Scene<'_> {
        let mut scene = self.show.scene(0, self.share());
        if let Some(hud) = &mut scene.hud {
            if self.countdown_ticks > 0 {
                hud.banner = self
                    .has_begun()
                    .then(|| Banner::Countdown(self.countdown_ticks.div_ceil(BEAT_TICKS)));
            }
            hud.unranked = self.taint.is_some();
        }
        scene
    }
}
