//! Results go to standard output, as text or JSON. Messages go to standard error.
//!
//! Titles, names and paths come from files that anyone may have written, so nothing is printed with its control
//! characters: they could break a row in two, reverse its text, or command the terminal.

use std::{
    collections::BTreeSet,
    fmt::Display,
    io::{self, ErrorKind, Write},
    process::ExitCode,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};

use serde_json::{Value, json};

use crate::{
    content::{
        Result,
        map::Mode,
        medals::Measure,
        name::{is_control, one_line},
    },
    scene::standings::ordinal,
    sim::{
        Seat,
        replay::{Replay, SeatRun},
    },
};

/// The exit status for wrong usage.
const USAGE_STATUS: u8 = 2;

#[derive(Clone, Copy)]
pub enum Style {
    Text,
    /// One object a line.
    Json,
}

pub struct Output {
    style: Style,
    /// The messages so far. Many files may fail by one fault, which is shown once.
    shown: Mutex<BTreeSet<String>>,
    has_failed: AtomicBool,
    is_closed: AtomicBool,
}

impl Output {
    pub fn new(style: Style) -> Self {
        Self {
            style,
            shown: Mutex::default(),
            has_failed: AtomicBool::new(false),
            is_closed: AtomicBool::new(false),
        }
    }

    /// Prints one result: its fields as JSON, or else its text on one line.
    pub fn row(&self, fields: Value, text: impl Display) {
        self.row_of_lines(fields, &[text.to_string()]);
    }

    /// As [`Self::row`], for a result whose text has several lines.
    pub fn row_of_lines(&self, fields: Value, lines: &[String]) {
        let text = match self.style {
            Style::Json => escape_controls(&fields.to_string()),
            Style::Text => printable_lines(lines.iter().map(String::as_str)),
        };
        self.print((text + "\n").as_bytes());
    }

    /// A row for the result of a run, with `extra_fields` besides those that every run has.
    pub fn run_row(&self, run: &Replay, extra_fields: Value, label: impl Display) {
        let hash = format!("{:016x}", run.checksum);
        let mut fields = json!({
            "name": run.setup.map.to_string(),
            "finished": run.solo().finish_ms.is_some(),
            "ticks": run.ticks(),
            "hash": hash,
            "time_ms": run.solo().finish_ms,
            "score": run.solo().score,
            "route": run.solo().route,
            "splits_ms": run.solo().splits_ms,
            "respawns": run.solo().respawns,
            "players": player_fields(run),
        });
        for (key, value) in extra_fields.as_object().into_iter().flatten() {
            fields[key] = value.clone();
        }

        let ticks = run.ticks();
        let mut lines = Vec::new();
        if run.setup.is_shared() {
            lines.push(format!(
                "{label}: {} players ({ticks} ticks, hash {hash})",
                run.seats.len()
            ));
            for (seat, seat_run) in run.setup.seats.iter().zip(&run.seats) {
                let place = ordinal(seat_run.place.unwrap_or(1))
                    .to_string()
                    .to_lowercase();
                lines.push(format!(
                    "    {}: {place}, {}",
                    seat.name,
                    outcome(run, seat_run)
                ));
            }
        } else {
            let outcome = outcome(run, run.solo());
            let respawns = run.solo().respawns;
            lines.push(format!(
                "{label}: {outcome} ({ticks} ticks, {respawns} respawns, hash {hash})"
            ));
        }
        self.row_of_lines(fields, &lines);
    }

    /// Prints the game's own text as it is.
    pub fn print(&self, bytes: &[u8]) {
        if !self.is_closed() {
            let mut stdout = io::stdout();
            self.record_write(stdout.write_all(bytes).and_then(|()| stdout.flush()));
        }
    }

    /// Whether a write to standard output has failed, so that further results would go nowhere.
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    fn record_write(&self, result: io::Result<()>) {
        let Err(error) = result else {
            return;
        };
        self.is_closed.store(true, Ordering::Relaxed);
        // A reader that has stopped listening, such as `head`, has all that it wants.
        if error.kind() != ErrorKind::BrokenPipe {
            self.fail(format_args!("cannot write to standard output: {error}"));
        }
    }

    pub fn note(&self, message: impl Display) {
        self.show_once(format!("note: {message}"));
    }

    pub fn warn(&self, message: impl Display) {
        self.show_once(format!("warning: {message}"));
    }

    /// Shows an error, which makes the command fail once it has done the rest.
    pub fn fail(&self, error: impl Display) {
        self.fail_quietly();
        self.show_once(format!("error: {error}"));
    }

    pub fn fail_quietly(&self) {
        self.has_failed.store(true, Ordering::Relaxed);
    }

    /// Shows the error, if there is one.
    pub fn report(&self, result: Result<()>) {
        if let Err(error) = result {
            self.fail(error);
        }
    }

    fn show_once(&self, message: String) {
        let text = printable_lines(message.lines());
        let mut shown = self.shown.lock().expect("nothing panics while it is held");
        if shown.insert(message) {
            // If standard error fails too, only the exit status can tell.
            let _ = writeln!(io::stderr(), "{text}");
        }
    }

    /// Shows what clap has to say in place of running a command: help, the version, or a usage error.
    pub fn usage(&self, message: &clap::Error) -> ExitCode {
        if message.use_stderr() {
            self.show_once(message.render().to_string());
            return USAGE_STATUS.into();
        }
        self.record_write(message.print());
        self.exit_code()
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.has_failed.load(Ordering::Relaxed) {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        }
    }
}

fn player_fields(run: &Replay) -> Value {
    let fields_of = |(seat, seat_run): (&Seat, &SeatRun)| {
        json!({
            "name": seat.name,
            "finished": seat_run.finish_ms.is_some(),
            "time_ms": seat_run.finish_ms,
            "score": seat_run.score,
            "place": seat_run.place.unwrap_or(1),
        })
    };
    run.setup
        .seats
        .iter()
        .zip(&run.seats)
        .map(fields_of)
        .collect()
}

fn outcome(run: &Replay, seat: &SeatRun) -> String {
    if let Some(score) = seat.score {
        let measure = match run.setup.map.mode {
            Mode::City => Measure::Money,
            _ => Measure::Distance,
        };
        return format!("scored {}", measure.show(score));
    }
    match seat.finish_ms {
        Some(time_ms) => format!("finished in {}", Measure::Time.show(time_ms)),
        None => "did not finish".into(),
    }
}

fn printable_lines<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(one_line).collect::<Vec<_>>().join("\n")
}

/// Writes the control characters that JSON lets through as `\uXXXX`, which a parser reads as the same text.
fn escape_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if is_control(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}
