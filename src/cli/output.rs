//! Results go to standard output, as text or JSON. Messages go to standard error.

use std::{
    collections::BTreeSet,
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
    sync::Mutex,
};

use serde_json::{Value, json};

use crate::{
    content::{map::Mode, medals::Measure},
    sim::replay::Replay,
};

pub struct Output {
    json: bool,
    /// The errors so far. Many files may fail by one fault, which is shown once.
    errors: Mutex<BTreeSet<String>>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self {
            json,
            errors: Mutex::default(),
        }
    }

    pub fn row(&self, fields: Value, text: impl Display) {
        // A reader that has stopped listening, such as `head`, is no error.
        let _ = if self.json {
            writeln!(io::stdout(), "{fields}")
        } else {
            writeln!(io::stdout(), "{}", printable(text))
        };
    }

    /// A row for the result of a run, with these fields besides.
    pub fn run(&self, run: &Replay, more: Value, label: impl Display) {
        let hash = format!("{:016x}", run.hash);
        let mut fields = json!({
            "name": run.setup.map.to_string(),
            "finished": run.finish_ms.is_some(),
            "ticks": run.ticks(),
            "hash": hash,
            "time_ms": run.finish_ms,
        "score": run.score,
        "route": run.route,
            "splits_ms": run.splits_ms,
            "respawns": run.respawns(),
        });
        for (key, value) in more.as_object().into_iter().flatten() {
            fields[key] = value.clone();
        }
        let result = match (run.score, run.finish_ms) {
            (Some(score), _) => {
                let measure = if run.setup.map.mode == Mode::City {
                    Measure::Money
                } else {
                    Measure::Distance
                };
                format!("scored {}", measure.show(score))
            }
            (None, Some(time_ms)) => format!("finished in {}", Measure::Time.show(time_ms)),
            (None, None) => "did not finish".into(),
        };
        self.row(
            fields,
            format_args!(
                "{label}: {result} ({} ticks, {} respawns, hash {hash})",
                run.ticks(),
                run.respawns()
            ),
        );
    }

    pub fn note(&self, kind: &str, message: impl Display) {
        let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
    }

    /// Reports an error, which makes the command fail once it has done the rest.
    pub fn fail(&self, error: impl Display) {
        if self
            .errors
            .lock()
            .is_ok_and(|mut errors| errors.insert(error.to_string()))
        {
            self.note("error", error);
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        u8::from(!self.errors.lock().is_ok_and(|errors| errors.is_empty())).into()
    }
}

/// Text from a file must not be able to send commands to the terminal.
fn printable(text: impl Display) -> String {
    text.to_string()
        .replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
