//! The player's best runs. A record is a replay, filed under the map, tuning and physics that it was set on.
//!
//! Its path is `records/MODE/NAME[.CAR][.RIVALS].VERSION[-ROUTE].replay`, where `VERSION` is a fingerprint of those three.

use std::path::{Path, PathBuf};

use super::{lock, save, set_aside};
use crate::{
    content::{Result, Side, Source, car::Class},
    platform::files,
    sim::{
        Rivals,
        race::Rules,
        replay::{ENDING, Replay},
    },
    world::{Course, fingerprint},
};

#[derive(Clone, Debug)]
pub struct Records {
    folder: PathBuf,
    /// `None` for a map's usual rivals.
    rivals: Option<Rivals>,
    items: bool,
}

impl Records {
    pub fn new(player_folder: &Path) -> Self {
        Self {
            folder: player_folder.join("records"),
            rivals: None,
            items: true,
        }
    }

    /// A map with rivals keeps records for each level of them, and for time trials.
    pub fn against(self, rivals: Rivals) -> Self {
        Self {
            rivals: Some(rivals),
            ..self
        }
    }

    /// A kart race keeps records with items, and without.
    pub fn with_items(self, items: bool) -> Self {
        Self { items, ..self }
    }

    /// The folder that holds all the records.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Where the record for one way through a map's forks is kept.
    pub fn path(&self, course: &Course, route: &[Side]) -> PathBuf {
        let mut name = self.name_prefix(course);
        for side in route {
            name += match side {
                Side::Left => "-L",
                Side::Right => "-R",
            };
        }
        self.mode_folder(course).join(format!("{name}.{ENDING}"))
    }

    /// The record for one way through a map's forks.
    pub fn on_route(&self, course: &Course, route: &[Side]) -> Result<Option<Replay>> {
        let path = self.path(course, route);
        if !files::exists(&path) {
            return Ok(None);
        }
        read(&path).map(Some)
    }

    /// The best by any route.
    pub fn best(&self, course: &Course) -> Result<Option<Replay>> {
        let prefix = self.name_prefix(course);
        let mut runs = Vec::new();
        for entry in files::list(&self.mode_folder(course)).unwrap_or_default() {
            let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(&prefix) && name.ends_with(ENDING) {
                runs.push(read(&entry.path)?);
            }
        }

        // Lower is better, for scores as well as times.
        let rank = |run: &Replay| match run.score_or_time() {
            Some(result) => course.card.measure.shortfall(result, 0),
            None => i64::MAX,
        };
        Ok(runs.into_iter().min_by_key(rank))
    }

    /// Keeps a run if it beats the record for its route, and says whether it did.
    pub fn offer(&self, course: &Course, run: &Replay) -> Result<bool> {
        let Some(result) = run.score_or_time() else {
            return Ok(false);
        };
        if run.is_assisted {
            return Ok(false);
        }

        // Another running game may have set a better time since this one last looked.
        let path = self.path(course, &run.solo().route);
        let _lock = lock(&self.folder, &path)?;
        let to_beat = match self.on_route(course, &run.solo().route) {
            Ok(record) => record.and_then(|record| record.score_or_time()),
            Err(_) => {
                set_aside(&path)?;
                None
            }
        };
        if to_beat.is_some_and(|to_beat| course.card.measure.shortfall(result, to_beat) >= 0) {
            return Ok(false);
        }

        save(&path, &run.to_bytes()?)?;
        Ok(true)
    }

    fn mode_folder(&self, course: &Course) -> PathBuf {
        self.folder.join(course.card.id.mode.name())
    }

    /// `NAME[.CAR][.RIVALS].VERSION`, which starts the names of a course's records on all routes.
    fn name_prefix(&self, course: &Course) -> String {
        let card = &course.card;
        // Dots divide the parts, so the names must have none.
        let mut prefix = card.id.name.without_punctuation().to_string();
        if let Some(car) = &course.field.seat(0).car_name {
            prefix += &format!(".{}", car.without_punctuation());
        }

        let usual = Rivals::usual_on(card);
        let rivals = self.rivals.unwrap_or(usual);
        if card.has_rivals && (usual, rivals) != (Rivals::None, Rivals::None) {
            prefix += &format!(".{rivals:?}").to_lowercase();
        }
        if card.class == Class::Kart && rivals != Rivals::None && !self.items {
            prefix += "-no-items";
        }

        let version = fingerprint(&(course.fingerprints, Rules::of(course).physics_version));
        format!("{prefix}.{version:016x}")
    }
}

fn read(path: &Path) -> Result<Replay> {
    Replay::read(&Source::read(path)?)
}
