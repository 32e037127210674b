//! The list of replays to watch, which says of each whether its map is still as it was.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use crate::{
    content::{Loader, Source, car::Entry},
    game::{
        background::{Watcher, on_poll_interval},
        catalogue::MapCatalogue,
        loading::{OpenFileRequested, map_of_replay},
        menu::{AddMenu, ListRow, Menu, PAGE_SIZE},
        profile::Profile,
        schedule::FrameSet,
        states::Screen,
        ui::{AMBER, MIST, WHITE, file_age},
    },
    sim::{
        loaded_map::LoadedMap,
        replay::{Replay, SeatRun},
    },
    store::runs::newest_in,
};

/// The folders whose replays are not the player's own runs.
const UNLISTED: [&str; 2] = ["maps", "reports"];

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ReplayList>()
        .add_systems(OnEnter(Screen::Replays), find_replays)
        .add_systems(
            Update,
            (receive_statuses, check_statuses.run_if(on_poll_interval()))
                .chain()
                .run_if(in_state(Screen::Replays))
                .in_set(FrameSet::Load),
        )
        .add_menu(Screen::Replays, draw);
}

#[derive(Resource, Default)]
struct ReplayList {
    /// The newest first.
    files: Vec<PathBuf>,
    /// The files that `rows` are of. Only one page is read at a time.
    page: Range<usize>,
    rows: Vec<Row>,
    /// Finds the rows' statuses, which takes building their maps.
    watcher: Watcher<Vec<Status>>,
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

fn find_replays(mut list: ResMut<ReplayList>, profile: Res<Profile>) {
    *list = ReplayList {
        files: profile.folder().map(runs_in).unwrap_or_default(),
        ..default()
    };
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

fn draw(
    mut menu: ResMut<Menu>,
    mut list: ResMut<ReplayList>,
    catalogue: Res<MapCatalogue>,
    mut files: MessageWriter<OpenFileRequested>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let count = list.files.len();
    list.turn_to(menu.page_range(count));

    menu.left_panel(392.0, "REPLAYS");
    if count == 0 {
        menu.text_left(
            16.0,
            52.0,
            WHITE,
            "YOUR RECORDS AND YOUR LAST RUNS WILL BE HERE.",
        );
        menu.text_left(
            16.0,
            66.0,
            MIST,
            "A REPLAY THAT IS DROPPED ON THE WINDOW PLAYS TOO.",
        );
    }
    let pressed = menu.list(count, |index| {
        list.rows[index % PAGE_SIZE].columns(&catalogue)
    });
    if let Some(index) = pressed {
        files.write(OpenFileRequested(list.files[index].clone()));
    }
    if let Some(row) = list.rows.get(menu.focus) {
        menu.caption(pos2(624.0, 12.0), Align::Max, AMBER, &row.warning());
    }

    if menu.back_button(16.0) {
        next_screen.set(Screen::Title);
    }
    menu.hints(16.0, Align::Min, "WATCH", None);
}

impl ReplayList {
    fn turn_to(&mut self, page: Range<usize>) {
        if page != self.page {
            self.rows = self.files[page.clone()]
                .iter()
                .map(|path| Row::read(path))
                .collect();
            self.page = page;
            self.watcher = Watcher::default();
        }
    }
}

/// Keeps the statuses up to date as the maps' files change.
fn check_statuses(list: ResMut<ReplayList>, profile: Res<Profile>) {
    let list = list.into_inner();
    list.watcher.reload_if_changed(&profile.library, || {
        let rows = list.rows.clone();
        move |loader: &mut Loader| Ok(statuses(loader, &rows))
    });
}

fn receive_statuses(mut list: ResMut<ReplayList>) {
    if let Some(reloaded) = list.watcher.poll() {
        for (row, status) in list
            .rows
            .iter_mut()
            .zip(reloaded.result.unwrap_or_default())
        {
            row.status = status;
        }
    }
}

/// Builds each map once for each choice of cars, and holds only one at a time.
fn statuses(loader: &mut Loader, rows: &[Row]) -> Vec<Status> {
    let mut statuses = vec![Status::Unchecked; rows.len()];
    let needs: Vec<_> = rows.iter().map(Row::needs).collect();
    while let Some(first) = statuses
        .iter()
        .position(|&status| status == Status::Unchecked)
    {
        let course = needs[first].as_ref().and_then(|(map, entries)| {
            loader.entries = entries.clone();
            Some(LoadedMap::load(loader, map).ok()?.course)
        });
        for index in (first..rows.len()).filter(|&index| needs[index] == needs[first]) {
            statuses[index] = match rows[index].run.as_ref().zip(course.as_ref()) {
                Some((run, course)) => run
                    .outdated_by(course)
                    .map_or(Status::Current, Status::Outdated),
                None => Status::NoMap,
            };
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
            age: file_age(path).to_uppercase(),
            status: Status::Unchecked,
        }
    }

    /// The map and the cars of its run.
    fn needs(&self) -> Option<(String, Vec<Entry>)> {
        let setup = &self.run.as_ref()?.setup;
        Some((map_of_replay(&self.path, &setup.map), setup.entries(None)))
    }

    /// Whether its path is `best-runs/MODE/NAME/VERSION/FILE`.
    fn is_among_best(&self) -> bool {
        self.path
            .ancestors()
            .nth(4)
            .is_some_and(|folder| folder.ends_with("best-runs"))
    }

    /// Whether its path is `records/MODE/FILE`.
    fn is_record(&self) -> bool {
        self.path
            .ancestors()
            .nth(2)
            .is_some_and(|folder| folder.ends_with("records"))
    }

    fn columns(&self, catalogue: &MapCatalogue) -> ListRow {
        let Some(run) = &self.run else {
            let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
            return ListRow {
                name: name.into(),
                kind: "UNREADABLE".into(),
                ..default()
            };
        };
        let names: Vec<&str> = run.setup.seats.iter().map(|seat| &*seat.name).collect();
        let players = names.join(", ");
        let kind = match self.status {
            Status::Unchecked => "...",
            Status::NoMap => "NO MAP",
            Status::Outdated(_) if self.is_record() => "OUTDATED RECORD",
            Status::Outdated(_) => "OUTDATED",
            Status::Current if run.setup.is_together() => &players,
            Status::Current if run.is_assisted => "PRACTICE",
            Status::Current if self.is_record() => "RECORD",
            Status::Current if self.is_among_best() => "BEST FIVE",
            Status::Current => &self.age,
        };

        let card = catalogue.card(&run.setup.map);
        let measure = card.map(|card| card.measure).unwrap_or_default();
        let winner = run.seats.iter().min_by_key(|seat| seat.place);
        let winning_result = winner.and_then(SeatRun::score_or_time);
        ListRow {
            name: card.map_or(run.setup.map.to_string(), |card| card.title.clone()),
            kind: kind.into(),
            value: winning_result.map_or("TIME UP".into(), |score_or_time| {
                measure.show(score_or_time).to_string()
            }),
        }
    }

    /// Why it cannot be watched. It is empty if it can.
    fn warning(&self) -> String {
        match self.status {
            Status::Outdated(what) => format!(
                "{} HAS CHANGED, SO IT PLAYS AS A GHOST",
                what.to_uppercase()
            ),
            Status::NoMap if self.run.is_some() => "ITS MAP IS MISSING OR BROKEN".into(),
            _ => String::new(),
        }
    }
}
