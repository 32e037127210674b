//! Automatic resolution: times the window's frames, and has the [`Governor`] choose among its resolutions.

use std::{sync::Arc, time::Duration};

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    window::{Monitor, OnMonitor, PrimaryWindow},
};

use super::{
    canvas::Canvas,
    governor::{FrameTime, Governor},
    resolution::{Ladder, Resolution},
};
use crate::{
    game::{
        background, cutscene::Cutscene, loading::MapLoader, logging::log, profile::Profile,
        session::Session, states::Screen,
    },
    platform::clock::Instant,
};

/// For a display that does not tell its rate, in frames a second.
const USUAL_RATE: f32 = 60.0;

#[derive(Resource, Default)]
pub(super) struct AutomaticResolution {
    ladder: Ladder,
    governor: Governor,
    subject: Subject,
    /// When the last frame's drawing began, and how long it took, if it was at an automatic resolution.
    last_frame: Option<(Instant, Duration)>,
}

/// What is being drawn. Another will have another cost.
#[derive(Default, PartialEq)]
struct Subject {
    course_address: usize,
    is_set: bool,
    is_split: bool,
    window_size: UVec2,
}

impl AutomaticResolution {
    /// The step to draw at. A new ladder starts from its top.
    pub fn choose(&mut self, ladder: Ladder) -> Resolution {
        if ladder != self.ladder {
            self.governor = Governor::new(&Vec::from_iter(ladder.iter().map(|step| step.cost())));
            self.ladder = ladder;
        }
        self.ladder[self.governor.step()]
    }

    /// Call when a frame has been drawn at the chosen step.
    pub fn note_drawing_since(&mut self, started: Instant) {
        self.last_frame = Some((started, started.elapsed()));
    }
}

/// Tells the governor how long the last frame took.
pub(super) fn observe(
    mut automatic: ResMut<AutomaticResolution>,
    conditions: Conditions,
    target: TargetRate,
) {
    let subject = conditions.subject();
    if subject != automatic.subject {
        automatic.subject = subject;
        automatic.governor.begin_scene();
    }
    let last_frame = automatic.last_frame.take();
    let Some((started, drawing)) = last_frame.filter(|_| conditions.are_steady()) else {
        automatic.governor.skip_frame();
        return;
    };

    let frame = FrameTime {
        period: started.elapsed().as_secs_f32(),
        drawing: drawing.as_secs_f32(),
    };
    let step_before = automatic.governor.step();
    automatic.governor.observe(frame, 1.0 / target.rate());
    let step = automatic.governor.step();
    if step != step_before {
        log(&format!("{:?}, after {frame:?}", automatic.ladder[step]));
    }
}

/// What else is going on.
#[derive(SystemParam)]
pub(super) struct Conditions<'w, 's> {
    window: Single<'w, 's, &'static Window, With<PrimaryWindow>>,
    canvas: Res<'w, Canvas>,
    session: Res<'w, Session>,
    cutscene: Res<'w, Cutscene>,
    screen: Res<'w, State<Screen>>,
    loader: Res<'w, MapLoader>,
}

impl Conditions<'_, '_> {
    fn subject(&self) -> Subject {
        Subject {
            course_address: Arc::as_ptr(self.session.course()).addr(),
            is_set: self.cutscene.tableau.is_some(),
            is_split: self.session.is_split(),
            window_size: self.window.physical_size(),
        }
    }

    /// Whether frames take as long as they will go on taking.
    fn are_steady(&self) -> bool {
        let is_resting = self.canvas.is_hidden || self.session.is_paused_by(**self.screen);
        // A race must be smooth even while a tune is being made.
        let shares_processor =
            self.loader.is_busy() || (background::is_busy() && *self.screen != Screen::Race);
        let is_probed = self.session.presentation.overlay.is_some();
        !(is_resting || shares_processor || is_probed)
    }
}

#[derive(SystemParam)]
pub(super) struct TargetRate<'w, 's> {
    window: Query<'w, 's, &'static OnMonitor, With<PrimaryWindow>>,
    monitors: Query<'w, 's, &'static Monitor>,
    profile: Res<'w, Profile>,
}

impl TargetRate<'_, '_> {
    /// The display's rate, or the frame limit if that is lower. In frames a second.
    fn rate(&self) -> f32 {
        let monitor = match self.window.single() {
            Ok(on_monitor) => self.monitors.get(on_monitor.0).ok(),
            Err(_) => self.monitors.iter().next(),
        };
        let display_rate = match monitor.and_then(|monitor| monitor.refresh_rate_millihertz) {
            None | Some(0) => USUAL_RATE,
            Some(millihertz) => millihertz as f32 / 1000.0,
        };
        match self.profile.settings.frame_limit {
            0 => display_rate,
            limit => display_rate.min(limit as f32),
        }
    }
}
