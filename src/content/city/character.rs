//! The characters who hail a cab: how they look, what they want, and what they shout.

use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::content::{Name, number::*, one};

/// What fits on one line of the HUD.
const MAX_LETTERS: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FareCharacter {
    /// What the HUD calls them, in up to 24 letters.
    #[serde(deserialize_with = "hud_line")]
    pub name: String,
    /// How they look while they wait.
    pub model: Name,
    /// What they pay extra for.
    pub wants: Wish,
    /// The pitch of their shouts. 2 is an octave up.
    #[serde(default = "one", deserialize_with = "positive::<4, _, _>")]
    pub voice: f32,
    /// What they shout as they get in, in up to 24 letters.
    #[serde(deserialize_with = "hud_line")]
    pub hello: String,
    /// The same, when they get what they want.
    #[serde(deserialize_with = "hud_line")]
    pub cheer: String,
    /// The same, when they do not.
    #[serde(deserialize_with = "hud_line")]
    pub groan: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wish {
    /// A star for each spell at high speed.
    Speed,
    /// Three stars to start with, and one less for each crash, smash or jump.
    Care,
    /// A star for each jump, and two for a long one.
    Air,
}

fn hud_line<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let line: String = String::deserialize(deserializer)?;
    let letters = line.chars().count();
    if (1..=MAX_LETTERS).contains(&letters) {
        return Ok(line);
    }
    let message = format!("expected 1 to {MAX_LETTERS} letters, found {letters}");
    refuse(line, D::Error::custom(message))
}
