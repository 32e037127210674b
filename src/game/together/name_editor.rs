//! Entering a name, by typing it, or with a pad as on an arcade machine's table of scores.

use bevy::prelude::*;

use crate::game::controls::DevicePresses;

const MAX_LETTERS: usize = 8;
/// All are in the game's font, since the HUD has no other.
const LETTERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-.!";

pub(super) const KEYBOARD_HINT: &str = "TYPE, THEN ENTER";
pub(super) const PAD_HINT: &str = "UP, DOWN: LETTER   RIGHT: ADD   LEFT: RUB OUT";

#[derive(Clone)]
pub(super) struct NameEditor {
    text: String,
    /// Until it is changed, the first letter that is typed replaces all of it.
    is_untouched: bool,
}

impl NameEditor {
    pub fn new(name: &str) -> Self {
        Self {
            text: name.into(),
            is_untouched: true,
        }
    }

    pub fn type_in(&mut self, typed: &str) {
        for letter in typed.chars().map(|letter| letter.to_ascii_uppercase()) {
            if letter == DevicePresses::BACKSPACE {
                self.text.pop();
            } else if !LETTERS.contains(letter) {
                continue;
            } else if self.is_untouched {
                self.text = letter.into();
            } else {
                self.push(letter);
            }
            self.is_untouched = false;
        }
    }

    /// Up and down change the last letter, right adds one, and left rubs one out.
    pub fn step(&mut self, step: IVec2) {
        self.is_untouched = false;
        if step.x < 0 {
            self.text.pop();
        } else if step.x > 0 || self.text.is_empty() {
            self.push('A');
        } else if let Some(last) = self.text.pop() {
            let index = LETTERS.find(last).unwrap_or(0) as i32 + step.y;
            let next = LETTERS.as_bytes()[index.rem_euclid(LETTERS.len() as i32) as usize];
            self.push(next.into());
        }
    }

    fn push(&mut self, letter: char) {
        if self.text.chars().count() < MAX_LETTERS {
            self.text.push(letter);
        }
    }

    /// The text so far, with a cursor after it.
    pub fn shown(&self) -> String {
        format!("{}<", self.text)
    }

    /// A name that has been rubbed out stays as it was.
    pub fn finish(self, name: &mut String) {
        if !self.text.is_empty() {
            *name = self.text;
        }
    }
}
