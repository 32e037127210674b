//! The `Session`, which ties a race to its pacing, its recording and its taint.

use std::{mem, sync::Arc, time::Duration};

use bevy::prelude::*;

use super::{
    assists::Assists,
    course::LoadedCourse,
    pacing::{Countdown, Pacing},
    recording::Recording,
    taint::Taint,
};
use crate::{
    content::car::Class,
    game::states::Screen,
    scene::{Ghost, Presentation, Scenes, hud::Banner},
    sim::{
        CarRef, Input, MAX_SEATS, Race, Setup,
        classification::{Placing, SoloRival, classify},
        input::SeatInputs,
        replay::Replay,
    },
    world::{Course, highway::LoadedStage},
};

/// There is always one, since the menus lie over a replay.
#[derive(Resource, Reflect)]
#[reflect(Component, from_reflect = false)]
pub struct Session {
    #[reflect(ignore)]
    pub presentation: Presentation,
    #[reflect(ignore)]
    pub loaded: LoadedCourse,
    /// It is a split screen or a hot seat's turn, which wins no record or medal, and cannot be rewound.
    pub(crate) is_contest: bool,
    /// It is a round of a cup or of another series, and scores points there.
    pub(crate) is_round: bool,
    /// In a cup, the runs of rivals who cannot race alongside.
    #[reflect(ignore)]
    pub(crate) solo_rivals: Vec<SoloRival>,
    /// Everybody's results, once the driven run has ended.
    #[reflect(ignore)]
    pub placings: Vec<Placing>,
    /// The run that is being watched. It is `None` while the race is driven.
    #[reflect(ignore)]
    pub watching: Option<Arc<Replay>>,
    /// The driven run, once it has ended.
    #[reflect(ignore)]
    pub result: Option<Arc<Replay>>,
    /// A new record, which becomes the first ghost at the next start.
    #[reflect(ignore)]
    pub(crate) next_ghost: Option<Ghost>,
    #[reflect(ignore)]
    pub(crate) recording: Recording,
    pub(crate) pacing: Pacing,
    pub taint: Option<Taint>,
    /// How long the cars have rolled on with no driver.
    pub(crate) ticks_since_end: u32,
    countdown: Countdown,
    assists: [Assists; MAX_SEATS],
}

/// A tick that has just been played. Seeking simulates ticks without playing them.
pub enum PlayedTick<'a> {
    /// The countdown has reached its next number.
    Beat,
    /// The countdown has ended.
    Go,
    /// The race has advanced.
    Race(&'a Presentation),
}

impl Session {
    pub fn new(loaded: LoadedCourse, setup: Setup, watching: Option<Arc<Replay>>) -> Self {
        let is_driven = watching.is_none();
        let taint = if is_driven && setup.seed != 0 {
            Some(Taint::Seed)
        } else {
            None
        };
        let countdown = if !is_driven {
            Countdown::OVER
        } else if setup.is_together() {
            Countdown::SLOW
        } else {
            Countdown::QUICK
        };
        let presentation = Presentation::new(&loaded.course, setup);
        Self {
            recording: Recording::new(&presentation, watching.as_deref()),
            presentation,
            loaded,
            is_contest: false,
            is_round: false,
            solo_rivals: Vec::new(),
            placings: Vec::new(),
            watching,
            result: None,
            next_ghost: None,
            pacing: Pacing::default(),
            taint,
            ticks_since_end: 0,
            countdown,
            assists: default(),
        }
    }

    pub fn race(&self) -> &Race {
        &self.presentation.race
    }

    pub fn course(&self) -> &Arc<Course> {
        &self.race().course
    }

    /// The car that is shown, or the first of those that are. In the theatre it may be a rival.
    pub fn car(&self) -> CarRef<'_> {
        self.race().car(self.presentation.shown_cars().start)
    }

    /// The seat of that car, or the first seat if it is a rival.
    pub(crate) fn followed_seat(&self) -> usize {
        let car = self.car();
        if car.is_player() { car.index } else { 0 }
    }

    /// Whether it is one player's turn at a hot seat.
    pub(crate) fn is_turn(&self) -> bool {
        self.is_contest && !self.race().setup.is_shared()
    }

    /// The best-placed player who has finished a trip, and the stage that it ended in.
    pub(crate) fn ending(&self) -> Option<(CarRef<'_>, &LoadedStage)> {
        let best = self
            .race()
            .players()
            .min_by_key(|car| car.progress().place)?;
        Some((best, self.presentation.ending(best.index)?))
    }

    /// A lone player's round of a cup is scored at its first finish that counts, and cannot then be raced again.
    pub(crate) fn is_scored_round(&self) -> bool {
        self.is_round && !self.is_contest && self.result.is_some() && self.taint.is_none()
    }

    pub(crate) fn results_screen(&self) -> Screen {
        if self.is_contest {
            Screen::Standings
        } else {
            Screen::Results
        }
    }

    pub(crate) fn is_split(&self) -> bool {
        self.presentation.shown_cars().len() > 1
    }

    /// How far it is through the recording. The race's own clock goes on after the end.
    pub fn tick(&self) -> u32 {
        self.race().tick().min(self.recording.ticks())
    }

    /// Each seat's inputs, up to the present.
    pub(crate) fn inputs_so_far(&self) -> impl Iterator<Item = &[Input]> {
        let ticks = self.tick() as usize;
        (0..self.race().seat_count()).map(move |seat| &self.recording.inputs_of(seat)[..ticks])
    }

    /// Whether the start lights have begun to come on.
    pub(crate) fn has_begun(&self) -> bool {
        self.countdown.has_begun()
    }

    pub(crate) fn is_driven(&self) -> bool {
        self.watching.is_none()
    }

    pub(crate) fn is_paused_by(&self, screen: Screen) -> bool {
        self.is_driven() && screen.pauses_driving()
    }

    /// Whether its inputs alone give the run again.
    pub(crate) fn is_replayable(&self) -> bool {
        !self.taint.is_some_and(Taint::breaks_replay)
    }

    /// What the frame shows at this moment.
    pub fn scenes(&self) -> Scenes<'_> {
        let mut scenes = self.presentation.scenes(self.pacing.interpolation());
        for hud in scenes
            .views
            .iter_mut()
            .filter_map(|scene| scene.hud.as_mut())
        {
            hud.unranked = self.taint.is_some() && !self.is_contest;
            if !self.countdown.has_begun() {
                hud.banner = None;
            } else if !self.countdown.is_over() {
                hud.banner = Some(Banner::Countdown(self.countdown.beats_left()));
            }
        }
        scenes
    }
}

/// Moving through time.
impl Session {
    /// Plays the ticks that fit in a frame. `controls` is asked for each seat's input once a tick.
    pub fn advance(
        &mut self,
        frame: Duration,
        mut controls: impl FnMut(usize) -> Input,
        mut on_played: impl FnMut(PlayedTick),
    ) {
        if !self.pacing.is_real_time() {
            self.add_taint(Taint::Slowed);
        }
        for _ in 0..self.pacing.ticks_forward(frame) {
            let inputs = self.read_controls(&mut controls);
            self.play_tick(&inputs, &mut on_played);
        }
        self.presentation.flyover = self.countdown.flyover(self.pacing.interpolation());
    }

    /// For the first start on a map. A restart has no flyover.
    pub(crate) fn begin_with_flyover(&mut self) {
        self.countdown = self.countdown.after_flyover();
        self.presentation.flyover = Some(0.0);
    }

    pub fn skip_flyover(&mut self) {
        self.countdown.skip_flyover();
        self.presentation.flyover = None;
    }

    /// Goes one tick on: by the recording if that reaches further, and otherwise by the controls.
    pub(crate) fn step_forward(
        &mut self,
        mut controls: impl FnMut(usize) -> Input,
        mut on_played: impl FnMut(PlayedTick),
    ) {
        self.add_taint(Taint::Slowed);
        self.skip_flyover();
        let inputs = self.read_controls(&mut controls);
        if self.tick() < self.recording.ticks() {
            self.seek(self.tick() + 1);
            self.conclude_if_over();
        } else {
            self.play_tick(&inputs, &mut on_played);
        }
    }

    /// Goes back by a frame's worth of ticks.
    pub(crate) fn rewind(&mut self, frame: Duration) {
        let ticks = self.pacing.ticks_back(frame);
        self.seek(self.tick().saturating_sub(ticks));
    }

    /// Goes to any tick of the recording.
    pub fn seek(&mut self, tick: u32) {
        if tick == self.race().tick() {
            return;
        }
        self.result = None;
        self.ticks_since_end = 0;
        self.add_taint(Taint::Rewound);
        self.recording.seek(&mut self.presentation, tick);
    }

    fn read_controls(&mut self, controls: &mut impl FnMut(usize) -> Input) -> SeatInputs {
        let is_first_tick = self.countdown.is_over() && self.race().tick() == 0;
        let is_kart_launch = is_first_tick && self.course().card.class == Class::Kart;
        let mut inputs = SeatInputs::new();
        for seat in 0..self.race().seat_count() {
            let is_inverted = self.presentation.is_inverted(seat);
            let assists = &mut self.assists[seat];
            let input = assists.apply(controls(seat), is_inverted);
            inputs.push(if is_kart_launch {
                assists.forgive_early_launch(input)
            } else {
                input
            });
        }
        inputs
    }

    fn play_tick(&mut self, inputs: &[Input], on_played: &mut impl FnMut(PlayedTick)) {
        if !self.countdown.is_over() {
            self.count_down(inputs, on_played);
            return;
        }

        // A seek, a take-over or an edit may have brought the race to its end.
        self.conclude_if_over();
        if self.race().is_over() {
            self.roll_on();
        } else if self.is_driven() {
            self.recording.record_tick(&mut self.presentation, inputs);
            self.conclude_if_over();
        } else if let Some(recorded) = self.recording.inputs_at(self.race().tick()) {
            self.recording
                .replay_tick(&mut self.presentation, &recorded);
        } else {
            self.roll_on();
        }
        on_played(PlayedTick::Race(&self.presentation));
    }

    /// The cars stand still, but their engines can be revved.
    fn count_down(&mut self, inputs: &[Input], on_played: &mut impl FnMut(PlayedTick)) {
        if self.countdown.tick() {
            on_played(PlayedTick::Beat);
        }
        if self.countdown.is_over() {
            on_played(PlayedTick::Go);
        }
        for (view, &input) in self.presentation.views.iter_mut().zip(inputs) {
            view.engine.follow(0.0, 1.0, input);
        }
    }

    /// With no drivers, the cars brake to a stop.
    fn roll_on(&mut self) {
        let seats = self.race().seat_count();
        self.presentation.step(&[Input::PARKED; MAX_SEATS][..seats]);
        self.ticks_since_end += 1;
    }

    /// How many of the rivals who drove alone have beaten a car. It is none until that car's race is over.
    pub(crate) fn solo_rivals_ahead_of(&self, car: usize) -> u32 {
        let car = self.race().car(car);
        let Some(result) = car.score_or_time().filter(|_| car.progress().is_over()) else {
            return 0;
        };
        let measure = self.course().card.measure;
        (self.solo_rivals.iter())
            .filter_map(|rival| rival.placing.score_or_time)
            .filter(|&theirs| measure.shortfall(result, theirs) > 0)
            .count() as u32
    }

    fn conclude_if_over(&mut self) {
        if self.is_driven() && self.result.is_none() && self.race().is_over() {
            let mut run = self.recording.to_replay(self.race());
            run.is_assisted = self.taint.is_some_and(Taint::is_help);
            self.result = Some(run.into());
            self.placings = classify(self.race(), &self.solo_rivals);
        }
    }

    /// Only a run that is still being driven can be tainted.
    fn add_taint(&mut self, taint: Taint) {
        if self.is_driven() && self.result.is_none() {
            self.taint = self.taint.max(Some(taint));
        }
    }
}

/// Changing what is run, and who drives it.
impl Session {
    /// Shows a run from its start.
    pub fn watch(&mut self, run: Arc<Replay>) {
        self.watching = Some(run.clone());
        self.restart();
        self.recording.start_survey(&self.presentation, run);
    }

    /// Lets the player drive on from this tick of the run that is being watched.
    pub(crate) fn take_over(&mut self) {
        if self.watching.take().is_some() {
            self.seek(self.tick());
            self.recording.cancel_survey();
            self.presentation.follow(None);
            self.taint = Some(Taint::TakenOver);
        }
    }

    /// Call when something other than the inputs has changed the race.
    pub(crate) fn note_edit(&mut self) {
        self.take_over();
        self.add_taint(Taint::Edited);
        self.recording.branch(&self.presentation);
    }

    /// Takes the controls away. The cars roll to a stop, and the run so far then repeats.
    pub(crate) fn retire(&mut self) {
        self.pacing.return_to_real_time();
        self.skip_flyover();
        self.presentation.camera = None;
        self.presentation.follow(None);
        if self.is_driven() {
            self.watching = Some(self.recording.to_replay(self.race()).into());
        }
    }

    pub fn restart(&mut self) {
        self.restart_on(self.loaded.clone());
    }

    /// Goes on with a new version of the course, with the cars where they are if that is possible.
    pub fn change_course(&mut self, loaded: LoadedCourse) {
        let old = self.restart_on(loaded);
        self.pacing.speed = old.pacing.speed;
        self.pacing.is_frozen = old.pacing.is_frozen;

        let drives_the_same = self.race().drives_like(old.race()) && old.is_replayable();
        let can_drive_on =
            old.is_driven() && old.race().tick() > 0 && old.race().can_become(self.race());
        if !drives_the_same && !can_drive_on {
            return;
        }

        self.presentation.continue_from(&old.presentation);
        self.recording
            .continue_from(old.recording, &self.presentation);
        self.result = old.result;
        self.placings = old.placings;
        self.ticks_since_end = old.ticks_since_end;
        self.countdown = old.countdown;
        self.taint = old.taint;
        if !drives_the_same {
            self.taint = self.taint.max(Some(Taint::Reloaded));
            self.recording.forget_keyframes(&self.presentation);
        }
    }

    /// Starts again with the same ghosts and cameras, and returns the session as it was.
    fn restart_on(&mut self, loaded: LoadedCourse) -> Self {
        let setup = match &self.watching {
            Some(run) => run.setup.clone(),
            None if self.is_contest => self.race().setup.on(&loaded.course),
            // A run of several players that has been taken over is raced alone.
            None => self.race().setup.on(&loaded.course).with_players(1),
        };
        let old = mem::replace(self, Self::new(loaded, setup, self.watching.clone()));

        let mut ghosts = old.presentation.ghosts.clone();
        if let Some(record) = &old.next_ghost {
            ghosts.retain(|ghost| ghost.label != record.label);
            ghosts.insert(0, record.clone());
        }
        self.presentation.ghosts = ghosts;
        self.presentation.bonnet_cameras = old.presentation.bonnet_cameras;
        self.presentation.overlay = old.presentation.overlay;
        self.is_contest = old.is_contest;
        self.is_round = old.is_round;
        self.solo_rivals = old.solo_rivals.clone();
        old
    }
}
