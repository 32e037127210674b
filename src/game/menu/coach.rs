//! Teaches the controls in the first race, one at a time, and says what is particular to a mode at its start.

use bevy_egui::egui::{Align, pos2};

use super::board::*;
use crate::{
    content::map::Mode,
    game::{Game, Screen},
    sim::Input,
    store::settings::Action,
};

/// Each lesson stays for at least the first of these seconds, and passes by itself after the second.
const SECONDS: [f32; 2] = [1.5, 5.0];
const HINT_TICKS: u32 = 600;

#[derive(Default)]
pub struct Coach {
    lesson: usize,
    seconds: f32,
    has_tried: bool,
}

impl Coach {
    pub fn show(&mut self, board: &Board, game: &Game, is_rewinding: bool) {
        let (race, key) = (&game.session.show.race, |action| {
            game.player.bindings.label(action, board.presses.is_on_pad)
        });
        let text = match race.course.card.id.mode {
            _ if is_rewinding => Some("<< REWINDING".into()),
            _ if game.lobby.0 == Screen::Editor => Some(format!(
                "ESC: BACK TO THE EDITOR    {}: RESTART",
                key(Action::Restart)
            )),
            _ if !game.player.career.is_taught => {
                self.teach(race.car(0).input(), game.time.delta_secs(), key)
            }
            _ if race.tick() > HINT_TICKS
                || game.player.career.medal(&race.course.card.id).is_some() =>
            {
                None
            }
            Mode::Highway => Some(format!(
                "NEAR MISSES FILL THE BOOST. {}: BOOST",
                key(Action::Boost)
            )),
            Mode::City if !race.course.card.has_rivals => {
                Some("STOP IN A RING TO PICK UP A FARE. EACH FARE BUYS MORE TIME".into())
            }
            _ => Some(format!(
                "{} + STEER: DRIFT    {}: BACK TO THE ROAD",
                key(Action::Handbrake),
                key(Action::Respawn)
            )),
        };
        if let Some(text) = text {
            board.plate(pos2(SIZE.x / 2.0, 64.0), Align::Center, AMBER, &text);
        }
    }

    fn teach(
        &mut self,
        input: Input,
        elapsed: f32,
        key: impl Fn(Action) -> String,
    ) -> Option<String> {
        let (text, is_done) = match self.lesson {
            0 => (
                format!("TO DRIVE, HOLD {}", key(Action::Throttle)),
                input.throttle > 0,
            ),
            1 => (
                format!(
                    "{} AND {} STEER. {} BRAKES",
                    key(Action::Left),
                    key(Action::Right),
                    key(Action::Brake)
                ),
                input.steer != 0,
            ),
            2 => (
                format!("TAP {} IN A TURN TO DRIFT", key(Action::Handbrake)),
                input.handbrake,
            ),
            3 => (
                format!(
                    "STUCK? {} PUTS YOU BACK. {} RESTARTS",
                    key(Action::Respawn),
                    key(Action::Restart)
                ),
                false,
            ),
            4 => (
                format!("HOLD {} TO REWIND, FOR PRACTICE", key(Action::Rewind)),
                false,
            ),
            _ => return None,
        };
        (self.seconds, self.has_tried) = (self.seconds + elapsed, self.has_tried || is_done);
        if (self.has_tried && self.seconds > SECONDS[0])
            || (self.lesson > 0 && self.seconds > SECONDS[1])
        {
            *self = Self {
                lesson: self.lesson + 1,
                ..Self::default()
            };
        }
        Some(text)
    }
}
