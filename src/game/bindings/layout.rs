//! What the player's keys are called.
//!
//! winit names a key by its place on a US keyboard, and gives its letter only when it is pressed. So each press teaches
//! the game that key's name. On Linux the X server is asked for them all.

use bevy::prelude::*;

/// The menus' fonts have the Latin, Greek and Cyrillic letters, which end here. Keyboards for other scripts have the
/// US letters printed on them too.
const LAST_DRAWN_LETTER: char = '\u{4ff}';

/// A key whose letter depends on the layout.
pub(super) struct WritingKey {
    pub code: KeyCode,
    /// Its number in Linux's input events.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub scancode: u8,
    us_letter: char,
}

const fn key(code: KeyCode, scancode: u8, us_letter: char) -> WritingKey {
    WritingKey {
        code,
        scancode,
        us_letter,
    }
}

pub(super) const WRITING_KEYS: [WritingKey; 48] = [
    key(KeyCode::Digit1, 2, '1'),
    key(KeyCode::Digit2, 3, '2'),
    key(KeyCode::Digit3, 4, '3'),
    key(KeyCode::Digit4, 5, '4'),
    key(KeyCode::Digit5, 6, '5'),
    key(KeyCode::Digit6, 7, '6'),
    key(KeyCode::Digit7, 8, '7'),
    key(KeyCode::Digit8, 9, '8'),
    key(KeyCode::Digit9, 10, '9'),
    key(KeyCode::Digit0, 11, '0'),
    key(KeyCode::Minus, 12, '-'),
    key(KeyCode::Equal, 13, '='),
    key(KeyCode::KeyQ, 16, 'q'),
    key(KeyCode::KeyW, 17, 'w'),
    key(KeyCode::KeyE, 18, 'e'),
    key(KeyCode::KeyR, 19, 'r'),
    key(KeyCode::KeyT, 20, 't'),
    key(KeyCode::KeyY, 21, 'y'),
    key(KeyCode::KeyU, 22, 'u'),
    key(KeyCode::KeyI, 23, 'i'),
    key(KeyCode::KeyO, 24, 'o'),
    key(KeyCode::KeyP, 25, 'p'),
    key(KeyCode::BracketLeft, 26, '['),
    key(KeyCode::BracketRight, 27, ']'),
    key(KeyCode::KeyA, 30, 'a'),
    key(KeyCode::KeyS, 31, 's'),
    key(KeyCode::KeyD, 32, 'd'),
    key(KeyCode::KeyF, 33, 'f'),
    key(KeyCode::KeyG, 34, 'g'),
    key(KeyCode::KeyH, 35, 'h'),
    key(KeyCode::KeyJ, 36, 'j'),
    key(KeyCode::KeyK, 37, 'k'),
    key(KeyCode::KeyL, 38, 'l'),
    key(KeyCode::Semicolon, 39, ';'),
    key(KeyCode::Quote, 40, '\''),
    key(KeyCode::Backquote, 41, '`'),
    key(KeyCode::Backslash, 43, '\\'),
    key(KeyCode::KeyZ, 44, 'z'),
    key(KeyCode::KeyX, 45, 'x'),
    key(KeyCode::KeyC, 46, 'c'),
    key(KeyCode::KeyV, 47, 'v'),
    key(KeyCode::KeyB, 48, 'b'),
    key(KeyCode::KeyN, 49, 'n'),
    key(KeyCode::KeyM, 50, 'm'),
    key(KeyCode::Comma, 51, ','),
    key(KeyCode::Period, 52, '.'),
    key(KeyCode::Slash, 53, '/'),
    key(KeyCode::IntlBackslash, 86, '<'),
];

/// The letter on each of the [`WRITING_KEYS`]. Until it is known, it is the US one.
#[derive(Clone, Copy, Debug, Reflect)]
pub struct KeyboardLayout {
    letters: [char; WRITING_KEYS.len()],
}

impl Default for KeyboardLayout {
    fn default() -> Self {
        Self {
            letters: WRITING_KEYS.map(|key| key.us_letter),
        }
    }
}

impl KeyboardLayout {
    /// Notes what a key types when no modifier is held.
    pub(super) fn set(&mut self, code: KeyCode, letter: char) {
        let Some(index) = index_of(code) else {
            return;
        };
        let can_be_drawn =
            letter <= LAST_DRAWN_LETTER && !letter.is_control() && !letter.is_whitespace();
        self.letters[index] = if can_be_drawn {
            letter.to_ascii_lowercase()
        } else {
            WRITING_KEYS[index].us_letter
        };
    }

    /// The key that types a lower-case letter.
    pub fn key_for(&self, letter: char) -> Option<KeyCode> {
        let index = self.letters.iter().position(|&known| known == letter)?;
        Some(WRITING_KEYS[index].code)
    }

    /// A key's name on the screen.
    pub fn label(&self, code: KeyCode) -> String {
        match index_of(code) {
            Some(index) => letter_label(self.letters[index]),
            None => function_key_label(code),
        }
    }

    /// The names of several keys, as in `W A S D`.
    pub fn labels(&self, codes: &[KeyCode]) -> String {
        let labels: Vec<String> = codes.iter().map(|&code| self.label(code)).collect();
        labels.join(" ")
    }
}

fn index_of(code: KeyCode) -> Option<usize> {
    WRITING_KEYS.iter().position(|key| key.code == code)
}

/// Marks that are too small to read, or that the game's font lacks, are spelled out.
fn letter_label(letter: char) -> String {
    let word = match letter {
        ',' => "COMMA",
        '.' => "PERIOD",
        ';' => "SEMICOLON",
        '\'' => "QUOTE",
        '`' => "BACKQUOTE",
        '-' => "MINUS",
        '=' => "EQUAL",
        '[' => "L BRACKET",
        ']' => "R BRACKET",
        // In capitals these would become SS and a Greek M.
        'ß' | 'µ' => return letter.into(),
        _ => return letter.to_uppercase().collect(),
    };
    word.into()
}

/// The name of a key that is the same in every layout.
fn function_key_label(code: KeyCode) -> String {
    let label = match code {
        KeyCode::ArrowUp => "UP ARROW",
        KeyCode::ArrowDown => "DOWN ARROW",
        KeyCode::ArrowLeft => "LEFT ARROW",
        KeyCode::ArrowRight => "RIGHT ARROW",
        KeyCode::Escape => "ESC",
        KeyCode::ShiftLeft => "SHIFT",
        KeyCode::ShiftRight => "R SHIFT",
        KeyCode::ControlLeft => "CTRL",
        KeyCode::ControlRight => "R CTRL",
        KeyCode::AltLeft => "ALT",
        KeyCode::AltRight => "R ALT",
        _ => return format!("{code:?}").replace("Numpad", "NUM ").to_uppercase(),
    };
    label.into()
}
