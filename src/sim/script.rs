//! Input scripts: lines of `FROM-TO ACTION [VALUE]`, in seconds.

use std::ops::{Range, RangeInclusive};

use super::{Input, MAX_TICKS, Setup, TICKS_PER_SECOND};
use crate::content::{Result, Source, error::suggestion, name::shell_quoted};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Steer,
    Throttle,
    Brake,
    Handbrake,
    Boost,
    Respawn,
}

impl Action {
    const ALL: [Self; 6] = [
        Self::Steer,
        Self::Throttle,
        Self::Brake,
        Self::Handbrake,
        Self::Boost,
        Self::Respawn,
    ];

    fn word(self) -> &'static str {
        match self {
            Self::Steer => "steer",
            Self::Throttle => "throttle",
            Self::Brake => "brake",
            Self::Handbrake => "handbrake",
            Self::Boost => "boost",
            Self::Respawn => "respawn",
        }
    }

    fn value_in(self, input: &Input) -> f64 {
        match self {
            Self::Steer => input.steer(),
            Self::Throttle => input.throttle(),
            Self::Brake => input.brake(),
            Self::Handbrake => input.handbrake.into(),
            Self::Boost => input.boost.into(),
            Self::Respawn => input.respawn.into(),
        }
    }
}

/// One line of a script: an action that is held at a value for some ticks.
struct Hold {
    ticks: Range<usize>,
    action: Action,
    value: f64,
}

/// The input for each tick, up to the last that the script mentions.
pub fn parse(source: &Source) -> Result<Vec<Input>> {
    let text = source.text();
    let mut holds = Vec::new();
    for line in text.split(['\n', '\r']) {
        let line = line.split('#').next().unwrap_or("").trim();
        if line.is_empty() {
            continue;
        }
        match parse_line(line) {
            Ok(hold) => holds.push(hold),
            Err(SyntaxError { part, message }) => {
                let start = part.as_ptr().addr() - text.as_ptr().addr();
                return Err(source.error_at(start..start + part.len(), message));
            }
        }
    }

    let length = holds.iter().map(|hold| hold.ticks.end).max().unwrap_or(0);
    let [steer, throttle, brake, handbrake, boost, respawn] =
        Action::ALL.map(|action| values_by_tick(&holds, action, length));
    let input = |tick: usize| Input {
        handbrake: handbrake[tick] > 0.0,
        boost: boost[tick] > 0.0,
        respawn: respawn[tick] > 0.0,
        ..Input::new(steer[tick], throttle[tick], brake[tick])
    };
    Ok((0..length).map(input).collect())
}

/// A script that gives just these inputs.
pub fn write(setup: &Setup, inputs: &[Input]) -> String {
    let map = shell_quoted(&setup.map);
    let seed = setup.seed;
    let rivals = format!("{:?}", setup.rivals).to_lowercase();
    let mut options = format!("--seed {seed} --rivals {rivals}");
    for car in setup.seats[0].cars.values() {
        options += &format!(" --car {}", shell_quoted(car));
    }
    if !setup.items {
        options += " --no-items";
    }
    if !setup.grid.is_empty() {
        let cars = setup.grid.iter().map(|car| (car + 1).to_string());
        options += &format!(" --grid {}", Vec::from_iter(cars).join(","));
    }
    let mut script = format!("# overdraw drive {map} {options} --script FILE\n");
    script += &format!(
        "0-{} brake 0 # sets its length\n",
        write_seconds(inputs.len())
    );

    for Hold {
        ticks,
        action,
        value,
    } in holds_in(inputs)
    {
        let from = write_seconds(ticks.start);
        let to = write_seconds(ticks.end);
        script += &format!("{from}-{to} {}", action.word());
        if value != 1.0 || action == Action::Steer {
            script += &format!(" {value}");
        }
        script.push('\n');
    }
    script
}

/// Run-length encodes each action, leaving out where it is released. They are in order of their starts.
fn holds_in(inputs: &[Input]) -> Vec<Hold> {
    let mut holds = Vec::new();
    for action in Action::ALL {
        let mut start = 0;
        for held in inputs.chunk_by(|a, b| action.value_in(a) == action.value_in(b)) {
            let ticks = start..start + held.len();
            start = ticks.end;
            // Four decimals tell all the steps of an input apart.
            let value = (action.value_in(&held[0]) * 1e4).round() / 1e4;
            if value != 0.0 {
                holds.push(Hold {
                    ticks,
                    action,
                    value,
                });
            }
        }
    }
    holds.sort_by_key(|hold| hold.ticks.start);
    holds
}

/// A tick is a hundredth of a second.
fn write_seconds(ticks: usize) -> String {
    format!("{}.{:02}", ticks / 100, ticks % 100)
}

/// One action's value at each tick.
///
/// Later lines win, so it is filled from the last. A union-find skips the ticks that are filled
/// already, so that many long lines cost no more than one.
fn values_by_tick(holds: &[Hold], action: Action, length: usize) -> Vec<f64> {
    let mut values = vec![0.0; length];
    // From each tick, a chain of links leads to the next that has no value yet.
    let mut links: Vec<usize> = (0..=length).collect();
    for hold in holds.iter().rev().filter(|hold| hold.action == action) {
        let mut tick = hold.ticks.start;
        while tick < hold.ticks.end {
            if links[tick] == tick {
                values[tick] = hold.value;
                links[tick] = tick + 1;
            }
            // Path halving.
            links[tick] = links[links[tick]];
            tick = links[tick];
        }
    }
    values
}

struct SyntaxError<'a> {
    /// The slice of the script that is wrong.
    part: &'a str,
    message: String,
}

type Parsed<'a, T> = std::result::Result<T, SyntaxError<'a>>;

impl<'a> SyntaxError<'a> {
    fn new(part: &'a str, message: impl Into<String>) -> Self {
        Self {
            part,
            message: message.into(),
        }
    }
}

fn parse_line(line: &str) -> Parsed<'_, Hold> {
    let malformed = || {
        let message = "expected `FROM-TO ACTION [VALUE]`, such as `3.5-4.1 steer -1`";
        SyntaxError::new(line, message)
    };
    let word_start = line.find(char::is_alphabetic).ok_or_else(malformed)?;
    let (times, rest) = line.split_at(word_start);
    let (from, to) = times.split_once(['-', '–']).ok_or_else(malformed)?;
    let (word, value) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));

    let from = parse_seconds(from)?;
    let to = parse_seconds(to)?;
    if to < from {
        return Err(SyntaxError::new(times, "this range ends before it starts"));
    }

    let action = parse_action(word)?;
    let value = match (action, value) {
        (Action::Steer, "") => {
            let message = "`steer` needs a value from -1 (left) to 1 (right)";
            return Err(SyntaxError::new(word, message));
        }
        (Action::Steer, value) => parse_number(value, -1.0..=1.0, "a value")?,
        (_, "") => 1.0,
        (_, value) => parse_number(value, 0.0..=1.0, "a value")?,
    };
    Ok(Hold {
        ticks: first_tick_from(from)..first_tick_from(to),
        action,
        value,
    })
}

fn first_tick_from(seconds: f64) -> usize {
    // The slack keeps a time such as 0.07, which is a hair over 7 ticks in binary, on its own tick.
    (seconds * f64::from(TICKS_PER_SECOND) - 1e-6).ceil() as usize
}

fn parse_action(word: &str) -> Parsed<'_, Action> {
    let is_named = |action: &Action| action.word().eq_ignore_ascii_case(word);
    Action::ALL.into_iter().find(is_named).ok_or_else(|| {
        let words = Action::ALL.map(Action::word);
        let hint = suggestion(word, words);
        let message = format!("expected one of the actions {}{hint}", words.join(", "));
        SyntaxError::new(word, message)
    })
}

fn parse_seconds(text: &str) -> Parsed<'_, f64> {
    let longest = f64::from(MAX_TICKS / TICKS_PER_SECOND);
    parse_number(text, 0.0..=longest, "a time in seconds")
}

fn parse_number<'a>(text: &'a str, range: RangeInclusive<f64>, what: &str) -> Parsed<'a, f64> {
    let text = text.trim();
    // Text that was pasted from a document may have a typographic minus sign.
    if let Ok(number) = text.replace('−', "-").parse()
        && range.contains(&number)
    {
        return Ok(number);
    }

    let (min, max) = range.into_inner();
    let mut message = format!("expected {what} from {min} to {max}, found `{text}`");
    if text.contains(',') {
        message += "; write decimals with a point, not a comma";
    }
    Err(SyntaxError::new(text, message))
}
