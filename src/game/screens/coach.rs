//! Hints over the race. They teach the controls in the first one, and later say what is particular to a mode.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use crate::{
    content::car::Class,
    game::{
        bindings::Bindings,
        controls::DrivingInput,
        menu::{AddMenu, CENTRE_X, Menu},
        profile::Profile,
        session::Session,
        states::{ReturnTo, Screen},
        ui::{AMBER, SidePanel},
    },
    sim::{CarRef, Input, TICKS_PER_SECOND, kart::Pocket},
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
                "IF YOU GET STUCK, {} PUTS YOU BACK. {} RESTARTS",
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

    if session.presentation.flyover.is_some() || session.result.is_some() {
        String::new()
    } else if driving.is_rewinding {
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
    } else if profile.career.medal(&card.id).is_some() {
        String::new()
    } else {
        mode_hint(session.car(), key)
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

fn mode_hint(car: CarRef, key: impl Fn(Action) -> String) -> String {
    let tick = car.race.tick();
    let holds_item = car
        .try_get::<Pocket>()
        .is_some_and(|pocket| pocket.ready_item().is_some());
    match car.race.course.card.class {
        Class::Kart if holds_item && car.progress().laps == 0 => {
            format!("{}: USE THE ITEM", key(Action::Boost))
        }
        _ if tick > HINT_TICKS => String::new(),
        Class::Kart if tick == 0 => format!(
            "PRESS {} ON GREEN, NOT BEFORE, FOR A FLYING START",
            key(Action::Throttle)
        ),
        Class::Kart => format!(
            "HOLD {} THROUGH A TURN. LET GO FOR A BOOST",
            key(Action::Handbrake)
        ),
        Class::Highway => format!("NEAR MISSES FILL THE BOOST. {}: BOOST", key(Action::Boost)),
        Class::Taxi => "STOP IN A RING FOR A FARE. EACH ONE BUYS TIME".into(),
        Class::Stunt | Class::Rally => format!(
            "{} + STEER: DRIFT    {}: BACK TO THE ROAD",
            key(Action::Handbrake),
            key(Action::Respawn)
        ),
    }
}

/// A hint keeps clear of the arrow, which a rally has at the bottom and the other modes at the top.
fn draw(In(hint): In<String>, menu: Res<Menu>, session: Res<Session>) {
    let is_rally = session.course().card.class == Class::Rally;
    let top = if is_rally { 64.0 } else { 322.0 };
    menu.caption(pos2(CENTRE_X, top), Align::Center, AMBER, &hint);
}
