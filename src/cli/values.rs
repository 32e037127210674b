//! Parsers for the values of options.

use std::{ops::Range, time::Duration};

use bevy::math::DVec3;

use clap::builder::RangedU64ValueParser;

use crate::{content::image::MAX_SIDE, scene::camera::Camera};
use crate::{
    content::{self, Error},
    sim::replay::Replay,
};

const SECONDS_PER_DAY: f64 = 86_400.0;
/// No map reaches this far from its origin.
const MAX_METRES: f64 = 1e5;
/// The tangent of half the field of view of `--camera`.
const CAMERA_SPREAD: f64 = 0.7;

/// A frame's size, in pixels.
#[derive(Clone, Copy)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

/// `WIDTHxHEIGHT`.
pub fn size(text: &str) -> Result<Size, String> {
    let side = |text: &str| {
        let pixels = text.trim().parse().ok()?;
        Some(pixels).filter(|pixels| (1..=MAX_SIDE).contains(pixels))
    };
    if let Some((width, height)) = text.split_once(['x', 'X'])
        && let Some(width) = side(width)
        && let Some(height) = side(height)
    {
        return Ok(Size { width, height });
    }
    Err(format!(
        "expected a size such as 1280x720, with each side from 1 to {MAX_SIDE}"
    ))
}

/// `FROM-TO`.
pub fn tick_range(text: &str) -> Result<Range<u32>, &'static str> {
    if let Some((from, to)) = text.split_once('-')
        && let Ok(from) = from.trim().parse()
        && let Ok(to) = to.trim().parse()
        && from < to
    {
        return Ok(from..to);
    }
    Err("expected two ticks, the earlier first, such as 100-400")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if (0.001..=SECONDS_PER_DAY).contains(&seconds) => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err("expected a number of seconds above 0, and at most a day"),
    }
}

/// `X,Y,Z,X,Y,Z`: where it is, and then what it looks at.
pub fn camera(text: &str) -> Result<Camera, &'static str> {
    let [eye, target] = two_vectors(text.split(','))
        .ok_or("expected six numbers: where it is, then what it looks at")?;
    // Up leans a little to the north, which puts the north at the top when the camera looks straight down.
    let up = DVec3::new(0.0, 1.0, -1e-6);
    Ok(Camera::looking(eye, target - eye, up, CAMERA_SPREAD))
}

/// Exactly six numbers, each of a size that could be a place on a map.
pub fn two_vectors<'a>(words: impl Iterator<Item = &'a str>) -> Option<[DVec3; 2]> {
    let coordinate = |word: &str| {
        let number: f64 = word.trim().parse().ok()?;
        Some(number).filter(|number| number.abs() < MAX_METRES)
    };
    let numbers: Vec<f64> = words.map(coordinate).collect::<Option<_>>()?;
    if numbers.len() != 6 {
        return None;
    }
    Some([
        DVec3::from_slice(&numbers[..3]),
        DVec3::from_slice(&numbers[3..]),
    ])
}

/// Parses a number of players, or one player's number, up to `most`.
pub fn players(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

/// The seat of the player whom `--player` names, counting from 1.
pub fn seat_of(player: usize, run: &Replay) -> content::Result<usize> {
    match run.seats.len() {
        count if player <= count => Ok(player - 1),
        1 => Err(Error::new(format!(
            "there is no player {player}: this run has one player"
        ))),
        count => Err(Error::new(format!(
            "there is no player {player}: this run has {count} players"
        ))),
    }
}
