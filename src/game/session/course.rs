//! A course, and the files that it came from.

use std::sync::Arc;

use crate::{
    content::{Loader, Result, car::Entry, library::Company, watchlist::Watchlist},
    sim::{
        loaded_map::{LoadedMap, showcase},
        replay::Replay,
    },
    world::Course,
};

#[derive(Clone)]
pub struct LoadedCourse {
    /// `MODE/NAME` or a path, to load it again from. It is empty for a course that has no file.
    pub map: String,
    pub course: Arc<Course>,
    pub authors_run: Option<Arc<Replay>>,
    /// What it was built for.
    pub entries: Vec<Entry>,
    pub company: Company,
    pub files: Watchlist,
}

impl LoadedCourse {
    /// For a course that has no file.
    pub fn of(course: &Arc<Course>) -> Self {
        Self {
            map: String::new(),
            course: course.clone(),
            authors_run: None,
            entries: Vec::new(),
            company: Company::Usual,
            files: Watchlist::default(),
        }
    }

    pub(crate) fn load(loader: &Loader, map: &str) -> Result<Self> {
        let LoadedMap {
            course,
            authors_run,
            ..
        } = LoadedMap::load(loader, map)?;
        Ok(Self {
            map: map.into(),
            course,
            authors_run,
            entries: loader.entries.clone(),
            company: loader.company,
            files: loader.dependencies(),
        })
    }

    pub(crate) fn showcase(&self) -> Arc<Replay> {
        showcase(&self.course, self.authors_run.as_ref())
    }
}
