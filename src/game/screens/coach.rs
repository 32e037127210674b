//! Hints over the race. They teach the controls in the first one, and later say what is particular to a mode.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use crate::{
    content::map::{MapSummary, Mode},
    game::{
        bindings::Bindings,
        controls::DrivingInput,
        menu::{AddMenu, CENTRE_X, Menu},
        profile::Profile,
        session::Session,
        states::{ReturnTo, Screen},
        ui::{AMBER, SidePanel},
    },
    sim::{Input, TICKS_PER_SECOND},
    store::settings::Action,
};

/// A lesson stays for at least this long, even if the player has done it.
const MIN_LESSON_SECONDS: f32 = 1.5;
/// After this long it passes by itself, unless it is the first.
const MAX_LESSON_SECONDS: f32 = 5.0;
/// How long a mode's hint stays, from the start.
const HINT_TICKS: u32 = 6 * TICKS_PER_SECOND;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Tutorial>().add_menu(
        Screen::Race,
        choose_hint
            .pipe(draw)
            .run_if(|panel: Res<SidePanel>| !panel.is_open()),
    );
}

#[derive(Clone, Copy, Default, PartialEq, Reflect)]
enum Lesson {
    #[default]
    Throttle,
    Steering,
    Drift,
    Respawn,
    Rewind,
    Finished,
}

impl Lesson {
    fn next(self) -> Self {
        match self {
            Self::Throttle => Self::Steering,
            Self::Steering => Self::Drift,
            Self::Drift => Self::Respawn,
            Self::Respawn => Self::Rewind,
            Self::Rewind | Self::Finished => Self::Finished,
        }
    }

    fn text(self, key: impl Fn(Action) -> String) -> String {
        match self {
            Self::Throttle => format!("TO DRIVE, HOLD {}", key(Action::Throttle)),
            Self::Steering => format!(
                "{} AND {} STEER. {} BRAKES",
                key(Action::Left),
                key(Action::Right),
                key(Action::Brake)
            ),
            Self::Drift => format!("TAP {} IN A TURN TO DRIFT", key(Action::Handbrake)),
            Self::Respawn => format!(
                "STUCK? {} PUTS YOU BACK. {} RESTARTS",
                key(Action::Respawn),
                key(Action::Restart)
            ),
            Self::Rewind => format!("HOLD {} TO REWIND, FOR PRACTICE", key(Action::Rewind)),
            Self::Finished => String::new(),
        }
    }

    fn is_done_by(self, input: Input) -> bool {
        match self {
            Self::Throttle => input.throttle > 0,
            Self::Steering => input.steer != 0,
            Self::Drift => input.handbrake,
            Self::Respawn | Self::Rewind | Self::Finished => false,
        }
    }
}

#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
struct Tutorial {
    lesson: Lesson,
    seconds_shown: f32,
    is_done: bool,
}

impl Tutorial {
    fn advance(&mut self, input: Input, seconds: f32) {
        self.seconds_shown += seconds;
        self.is_done |= self.lesson.is_done_by(input);

        let is_learnt = self.is_done && self.seconds_shown > MIN_LESSON_SECONDS;
        let has_timed_out =
            self.lesson != Lesson::Throttle && self.seconds_shown > MAX_LESSON_SECONDS;
        if is_learnt || has_timed_out {
            *self = Self {
                lesson: self.lesson.next(),
                ..default()
            };
        }
    }
}

/// The hint is empty when there is nothing to say.
fn choose_hint(
    mut tutorial: ResMut<Tutorial>,
    session: Res<Session>,
    return_to: Res<ReturnTo>,
    profile: Res<Profile>,
    driving: Res<DrivingInput>,
    key_names: ActionLabels,
    time: Res<Time<Real>>,
) -> String {
    let key = |action| key_names.of(action);
    let card = &session.course().card;

    if driving.is_rewinding {
        "<< REWINDING".into()
    } else if return_to.is_test_drive {
        format!(
            "ESC: BACK TO THE EDITOR    {}: RESTART",
            key(Action::Restart)
        )
    } else if session.is_turn() && !session.has_begun() {
        let name = session.car().name();
        format!("{name}: PRESS {} WHEN YOU ARE READY", key(Action::Throttle))
    } else if session.is_contest {
        String::new()
    } else if !profile.career.is_taught {
        tutorial.advance(session.car().input(), time.delta_secs());
        tutorial.lesson.text(key)
    } else if session.race().tick() <= HINT_TICKS && profile.career.medal(&card.id).is_none() {
        mode_hint(card, key)
    } else {
        String::new()
    }
}

/// What to tell the player to press, on the device that is in use.
#[derive(bevy::ecs::system::SystemParam)]
struct ActionLabels<'w> {
    bindings: Res<'w, Bindings>,
    menu: Res<'w, Menu>,
}

impl ActionLabels<'_> {
    fn of(&self, action: Action) -> String {
        self.bindings.label(action, self.menu.presses.is_on_pad)
    }
}

fn mode_hint(card: &MapSummary, key: impl Fn(Action) -> String) -> String {
    match card.id.mode {
        Mode::Highway => format!("NEAR MISSES FILL THE BOOST. {}: BOOST", key(Action::Boost)),
        Mode::City if !card.has_rivals => {
            "STOP IN A RING TO PICK UP A FARE. EACH FARE BUYS MORE TIME".into()
        }
        _ => format!(
            "{} + STEER: DRIFT    {}: BACK TO THE ROAD",
            key(Action::Handbrake),
            key(Action::Respawn)
        ),
    }
}

fn draw(In(hint): In<String>, menu: Res<Menu>) {
    menu.caption(pos2(CENTRE_X, 64.0), Align::Center, AMBER, &hint);
}
