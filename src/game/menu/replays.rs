//! The list of replays to watch, which says of each whether its map is still as it was.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use bevy_egui::egui::{Align, pos2};

use super::{
    Cursor,
    board::*,
    lists::{PAGE, list},
    widgets::age,
};
use crate::{
    content::{Loader, Source},
    game::{
        Game, Screen,
        job::Watcher,
        loading::{map_of_replay, open_file},
        reload::LOOK_EVERY,
    },
    sim::replay::Replay,
    store::runs::newest_in,
    world::Course,
};

/// The folders whose replays are not the player's own runs.
const UNLISTED: [&str; 2] = ["maps", "reports"];

#[derive(Default)]
pub struct Replays {
    /// The newest first.
    files: Vec<PathBuf>,
    /// The page that `rows` is of.
    page: Option<usize>,
    rows: Vec<Row>,
    /// Finds the rows' statuses, which takes building their maps.
    watcher: Watcher<Vec<Status>>,
    next_look: Duration,
}

#[derive(Clone)]
struct Row {
    path: PathBuf,
    /// `None` if the file cannot be read.
    run: Option<Arc<Replay>>,
    age: String,
    status: Status,
}

/// How a run stands against its map as that is now.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Unchecked,
    Current,
    /// With what has changed.
    Outdated(&'static str),
    NoMap,
}

pub fn show(board: &mut Board, game: &mut Game, cursor: &mut Cursor) {
    let replays = &mut cursor.replays;
    if cursor.is_new {
        *replays = Replays {
            files: game.player.folder().map(runs_in).unwrap_or_default(),
            ..Replays::default()
        };
    }
    let count = replays.files.len();
    cursor.page %= count.div_ceil(PAGE).max(1);
    replays.turn_to(cursor.page);
    replays.check(game);

    board.page(392.0, "REPLAYS");
    if count == 0 {
        let lines = [
            (52.0, WHITE, "YOUR RECORDS AND YOUR LAST RUNS WILL BE HERE."),
            (
                66.0,
                MIST,
                "A REPLAY THAT IS DROPPED ON THE WINDOW PLAYS TOO.",
            ),
        ];
        for (y, ink, text) in lines {
            board.write(pos2(16.0, y), Align::Min, 1.0, ink, text);
        }
    }
    let pressed = list(board, &mut cursor.page, count, |number| {
        replays.rows[number % PAGE].columns(game)
    });
    if let Some(row) = replays.rows.get(board.chosen) {
        board.plate(pos2(624.0, 12.0), Align::Max, AMBER, &row.warning());
    }
    if let Some(number) = pressed {
        let opened = open_file(game, &replays.files[number]);
        game.notices.report(opened);
    }
    if board.back(16.0) {
        *game.screen = Screen::Title;
    }
    board.hints(16.0, Align::Min, "WATCH", "");
}

fn runs_in(player_folder: &Path) -> Vec<PathBuf> {
    let is_unlisted = |within: &Path| {
        within
            .iter()
            .any(|part| UNLISTED.iter().any(|folder| part == *folder))
    };
    let mut files = newest_in(player_folder);
    files.retain(|path| !path.strip_prefix(player_folder).is_ok_and(is_unlisted));
    files
}

impl Replays {
    fn turn_to(&mut self, page: usize) {
        if self.page.replace(page) != Some(page) {
            let files = self.files.iter().skip(page * PAGE).take(PAGE);
            self.rows = files.map(|path| Row::read(path)).collect();
            self.watcher = Watcher::default();
        }
    }

    /// Keeps the statuses up to date as the maps' files change.
    fn check(&mut self, game: &Game) {
        if let Some(made) = self.watcher.finished() {
            for (row, status) in self.rows.iter_mut().zip(made.result.unwrap_or_default()) {
                row.status = status;
            }
        }
        if game.time.elapsed() >= self.next_look {
            self.next_look = game.time.elapsed() + LOOK_EVERY;
            self.watcher.look(&game.player.library, || {
                let rows = self.rows.clone();
                move |loader: &mut Loader| Ok(statuses(loader, &rows))
            });
        }
    }
}

/// Builds each map once, and holds only one at a time.
fn statuses(loader: &Loader, rows: &[Row]) -> Vec<Status> {
    let maps: Vec<Option<String>> = rows
        .iter()
        .map(|row| Some(map_of_replay(&row.path, &row.run.as_ref()?.setup.map)))
        .collect();
    let mut statuses = vec![Status::NoMap; rows.len()];
    for map in BTreeSet::from_iter(maps.iter().flatten()) {
        let Ok(course) = Course::load(loader, map) else {
            continue;
        };
        for (number, row) in rows.iter().enumerate() {
            if maps[number].as_ref() == Some(map)
                && let Some(run) = &row.run
            {
                statuses[number] = run
                    .outdated_by(&course)
                    .map_or(Status::Current, Status::Outdated);
            }
        }
    }
    statuses
}

impl Row {
    fn read(path: &Path) -> Self {
        let run = Source::read(path).and_then(|source| Replay::read(&source));
        Self {
            path: path.to_owned(),
            run: run.ok().map(Arc::new),
            age: age(path).to_uppercase(),
            status: Status::Unchecked,
        }
    }

    /// Its map, its kind and its mark.
    fn columns(&self, game: &Game) -> [String; 3] {
        let Some(run) = &self.run else {
            let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
            return [name.into(), "UNREADABLE".into(), String::new()];
        };
        let is_record = self
            .path
            .ancestors()
            .nth(2)
            .is_some_and(|folder| folder.ends_with("records"));
        let kind = match self.status {
            Status::Unchecked => "...",
            Status::NoMap => "NO MAP",
            Status::Outdated(_) if is_record => "OUTDATED RECORD",
            Status::Outdated(_) => "OUTDATED",
            Status::Current if run.is_helped => "PRACTICE",
            Status::Current if is_record => "RECORD",
            Status::Current => &self.age,
        };

        let card = game.shelf.card(&run.setup.map);
        let title = card.map_or(run.setup.map.to_string(), |card| card.title.clone());
        let measure = card.map(|card| card.measure).unwrap_or_default();
        let mark = run
            .mark()
            .map_or("TIME UP".into(), |mark| measure.show(mark).to_string());
        [title, kind.into(), mark]
    }

    /// Why it cannot be watched; empty if it can.
    fn warning(&self) -> String {
        match self.status {
            Status::Outdated(what) => {
                format!(
                    "{} HAS CHANGED, SO IT PLAYS AS A GHOST",
                    what.to_uppercase()
                )
            }
            Status::NoMap if self.run.is_some() => "ITS MAP IS MISSING OR BROKEN".into(),
            _ => String::new(),
        }
    }
}
