//! Input scripts: lines of `FROM-TO ACTION [VALUE]`, in seconds.

use std::ops::{Range, RangeInclusive};

use super::{Input, MAX_TICKS, Setup, TICKS_PER_SECOND};
use crate::content::{Result, Source, error::suggestion, name::shell_quoted};

const ACTIONS: [&str; 6] = [
    "steer",
    "throttle",
    "brake",
    "handbrake",
    "boost",
    "respawn",
];

struct Line {
    ticks: Range<usize>,
    /// An index into `ACTIONS`.
    action: usize,
    value: f64,
}

/// The input for each tick, up to the last that the script mentions.
pub fn parse(source: &Source) -> Result<Vec<Input>> {
    let text = source.text();
    let mut lines = Vec::new();
    for line in text
        .split(['\n', '\r'])
        .map(|line| line.split('#').next().unwrap_or("").trim())
        .filter(|line| !line.is_empty())
    {
        lines.push(parse_line(line).map_err(|(part, message)| {
            let start = part.as_ptr().addr() - text.as_ptr().addr();
            source.error_at(start..start + part.len(), message)
        })?);
    }
    let length = lines.iter().map(|line| line.ticks.end).max().unwrap_or(0);
    let [steer, throttle, brake, handbrake, boost, respawn] =
        std::array::from_fn(|action| track(&lines, action, length));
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
    let values = |input: &Input| {
        [
            input.steer(),
            input.throttle(),
            input.brake(),
            input.handbrake.into(),
            input.boost.into(),
            input.respawn.into(),
        ]
    };
    let seconds = |tick: usize| format!("{}.{:02}", tick / 100, tick % 100);
    let mut lines = Vec::new();
    for (action, word) in ACTIONS.into_iter().enumerate() {
        let mut start = 0;
        for held in inputs.chunk_by(|a, b| values(a)[action] == values(b)[action]) {
            let (value, end) = (
                (values(&held[0])[action] * 1e4).round() / 1e4,
                start + held.len(),
            );
            let amount = if value == 1.0 && word != "steer" {
                String::new()
            } else {
                format!(" {value}")
            };
            lines.extend((value != 0.0).then(|| {
                (
                    start,
                    format!("{}-{} {word}{amount}\n", seconds(start), seconds(end)),
                )
            }));
            start = end;
        }
    }
    lines.sort_by_key(|(start, _)| *start);
    let (Setup { map, seed, .. }, rivals) = (setup, format!("{:?}", setup.rivals).to_lowercase());
    let head = format!(
        "# overdraw drive {} --seed {seed} --rivals {rivals} --script FILE\n0-{} brake 0 # sets its length\n",
        shell_quoted(map),
        seconds(inputs.len())
    );
    head + &lines.into_iter().map(|(_, line)| line).collect::<String>()
}

/// One action's value at each tick. Later lines win, so it is filled from the last, each tick once.
fn track(lines: &[Line], action: usize, length: usize) -> Vec<f64> {
    let mut values = vec![0.0; length];
    // From each tick, a chain of links leads to the next that has no value yet.
    let mut links: Vec<usize> = (0..=length).collect();
    for line in lines.iter().rev().filter(|line| line.action == action) {
        let mut tick = line.ticks.start;
        while tick < line.ticks.end {
            if links[tick] == tick {
                (values[tick], links[tick]) = (line.value, tick + 1);
            }
            links[tick] = links[links[tick]];
            tick = links[tick];
        }
    }
    values
}

/// The part of the line that is wrong, and why.
type Fault<'a> = (&'a str, String);

fn parse_line(line: &str) -> std::result::Result<Line, Fault<'_>> {
    let form = || {
        (
            line,
            "expected `FROM-TO ACTION [VALUE]`, such as `3.5-4.1 steer -1`".to_owned(),
        )
    };
    let (times, rest) = line.split_at(line.find(char::is_alphabetic).ok_or_else(form)?);
    let (from, to) = times.split_once(['-', '–']).ok_or_else(form)?;
    let seconds = 0.0..=f64::from(MAX_TICKS / TICKS_PER_SECOND);
    let (from, to) = (
        number(from, &seconds, "a time in seconds")?,
        number(to, &seconds, "a time in seconds")?,
    );
    if to < from {
        return Err((times, "this range ends before it starts".into()));
    }
    let (word, value) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    let action = ACTIONS
        .iter()
        .position(|action| action.eq_ignore_ascii_case(word))
        .ok_or_else(|| {
            (
                word,
                format!(
                    "expected one of the actions {}{}",
                    ACTIONS.join(", "),
                    suggestion(word, ACTIONS)
                ),
            )
        })?;
    let value = match (ACTIONS[action], value) {
        ("steer", "") => {
            return Err((
                word,
                "`steer` needs a value from -1 (left) to 1 (right)".into(),
            ));
        }
        ("steer", value) => number(value, &(-1.0..=1.0), "a value")?,
        (_, "") => 1.0,
        (_, value) => number(value, &(0.0..=1.0), "a value")?,
    };
    // The slack keeps a time such as 0.07, which is a hair over 7 ticks in binary, on its own tick.
    let tick = |seconds: f64| (seconds * f64::from(TICKS_PER_SECOND) - 1e-6).ceil() as usize;
    Ok(Line {
        ticks: tick(from)..tick(to),
        action,
        value,
    })
}

fn number<'a>(
    text: &'a str,
    range: &RangeInclusive<f64>,
    what: &str,
) -> std::result::Result<f64, Fault<'a>> {
    let text = text.trim();
    text.replace('−', "-")
        .parse()
        .ok()
        .filter(|value| range.contains(value))
        .ok_or_else(|| {
            let hint = if text.contains(',') {
                "; write decimals with a point, not a comma"
            } else {
                ""
            };
            (
                text,
                format!(
                    "expected {what} from {} to {}, found `{text}`{hint}",
                    range.start(),
                    range.end()
                ),
            )
        })
}
