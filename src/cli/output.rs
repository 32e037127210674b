//! Results go to standard output, as text or JSON. Messages go to standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
    sync::atomic::{AtomicBool, Ordering},
};

use serde_json::{Value, json};

use crate::{scene::hud::Time, sim::replay::Replay};

pub struct Output {
    json: bool,
    failed: AtomicBool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, failed: AtomicBool::new(false) }
    }

    pub fn row(&self, fields: Value, text: impl Display) {
        // A reader that has stopped listening, such as `head`, is no error.
        let _ =
            if self.json { writeln!(io::stdout(), "{fields}") } else { writeln!(io::stdout(), "{}", printable(text)) };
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
            "splits_ms": run.splits_ms,
            "respawns": run.respawns(),
        });
        for (key, value) in more.as_object().into_iter().flatten() {
            fields[key] = value.clone();
        }
        let result = run.finish_ms.map_or("did not finish".into(), |time_ms| format!("finished in {}", Time(time_ms)));
        self.row(
            fields,
            format_args!("{label}: {result} ({} ticks, {} respawns, hash {hash})", run.ticks(), run.respawns()),
        );
    }

    pub fn note(&self, kind: &str, message: impl Display) {
        let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
    }

    /// Reports an error, which makes the command fail once it has done the rest.
    pub fn fail(&self, error: impl Display) {
        self.failed.store(true, Ordering::Relaxed);
        self.note("error", error);
    }

    pub fn exit_code(&self) -> ExitCode {
        u8::from(self.failed.load(Ordering::Relaxed)).into()
    }
}

/// Text from a file must not be able to send commands to the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
