//! Opens a map by any of the ways to name one, with its course and its author's run.

use std::{path::Path, sync::Arc};

use super::{daily, replay::Replay};
use crate::{
    content::{Loader, Result, map::MapFile},
    world::Course,
};

pub struct LoadedMap {
    pub file: MapFile,
    pub course: Arc<Course>,
    /// It may be outdated. It is `None` too if it cannot be read.
    pub authors_run: Option<Arc<Replay>>,
}

impl LoadedMap {
    /// Opens `MODE/NAME`, a path, or a daily challenge.
    pub fn load(loader: &Loader, map: &str) -> Result<Self> {
        match daily::day_named(map)? {
            Some(day) => daily::load(loader, day),
            None => Self::build(loader, MapFile::open(loader, map)?),
        }
    }

    pub fn read(loader: &Loader, path: &Path) -> Result<Self> {
        Self::build(loader, MapFile::read(loader, path)?)
    }

    pub fn build(loader: &Loader, file: MapFile) -> Result<Self> {
        let mut course = Course::build(loader, &file)?;
        let authors_run = Replay::of_author(loader, &file).ok().flatten();

        // The author's result stands for every car, but only on the map that it was driven on.
        if let Some(run) = &authors_run
            && run.fingerprints.map == run.setup.fingerprints(&course).map
            && let Some(course) = Arc::get_mut(&mut course)
        {
            course.card.authors_result = run.score_or_time();
        }
        Ok(Self {
            file,
            course,
            authors_run: authors_run.map(Arc::new),
        })
    }
}

/// A run to show on a course: the author's if that is current, else the route follower's, else a car at rest.
pub fn showcase(course: &Arc<Course>, authors_run: Option<&Arc<Replay>>) -> Arc<Replay> {
    match authors_run {
        Some(run) if run.outdated_by(course).is_none() => run.clone(),
        _ => Replay::improvised(course).into(),
    }
}
