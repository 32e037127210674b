//! A course, and the files that it came from.

use std::sync::Arc;

use crate::{
    content::{Loader, Name, Result, map::MapFile, watchlist::Watchlist},
    sim::replay::Replay,
    world::Course,
};

#[derive(Clone)]
pub struct LoadedCourse {
    /// `MODE/NAME` or a path, to load it again from. It is empty for a course that has no file.
    pub map: String,
    pub course: Arc<Course>,
    pub authors_run: Option<Arc<Replay>>,
    /// The liveries that its seats' cars were painted in.
    pub liveries: Vec<Option<Name>>,
    pub files: Watchlist,
}

impl LoadedCourse {
    /// For a course that has no file.
    pub fn of(course: &Arc<Course>) -> Self {
        Self {
            map: String::new(),
            course: course.clone(),
            authors_run: None,
            liveries: Vec::new(),
            files: Watchlist::default(),
        }
    }

    pub(crate) fn load(loader: &Loader, map: &str) -> Result<Self> {
        let file = MapFile::open(loader, map)?;
        let course = Course::build(loader, &file)?;
        let authors_run = Replay::of_author(loader, &file).ok().flatten();
        Ok(Self {
            map: map.into(),
            course,
            authors_run: authors_run.map(Arc::new),
            liveries: loader.liveries.clone(),
            files: loader.dependencies(),
        })
    }

    /// A run to show on it: the author's if that is current, else the route follower's, else a car at rest.
    pub(crate) fn showcase(&self) -> Arc<Replay> {
        match &self.authors_run {
            Some(run) if run.outdated_by(&self.course).is_none() => run.clone(),
            _ => Replay::improvised(&self.course).into(),
        }
    }
}
