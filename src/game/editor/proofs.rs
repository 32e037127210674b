//! The runs that validate a track, and the archive that keeps the designer's runs for good.
//!
//! The archive is `editor-runs/NAME/VERSION/`. Each version's folder holds the track as it was then, so that its runs
//! can be watched whatever becomes of the track.

use std::{path::Path, sync::Arc};

use crate::{
    content::{Name, Result, Source, map::Map, stunt::map::StuntMap},
    game::profile::Profile,
    platform::files,
    sim::replay::{ENDING, Replay},
    store::{runs::newest_in, save},
    world::{Course, fingerprint},
};

const ARCHIVE: &str = "editor-runs";

/// Who drove a run. An author's run comes before the solver's, however fast that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Prover {
    Author,
    Solver,
}

/// A run that finished, which validates the track for as long as it is not outdated.
#[derive(Clone)]
pub(super) struct Proof {
    pub run: Arc<Replay>,
    pub prover: Prover,
    pub time_ms: u32,
}

impl Proof {
    /// `None` for a run that did not finish.
    fn new(run: Arc<Replay>, prover: Prover) -> Option<Self> {
        Some(Self {
            time_ms: run.solo().finish_ms?,
            run,
            prover,
        })
    }

    /// The least is the best.
    fn rank(&self) -> (Prover, u32) {
        (self.prover, self.time_ms)
    }
}

/// Every finish since the track was opened. Outdated ones stay, since an undo can make them current again.
#[derive(Default)]
pub(super) struct Proofs(Vec<Arc<Proof>>);

impl Proofs {
    pub fn add(&mut self, run: Arc<Replay>, prover: Prover) {
        if let Some(proof) = Proof::new(run, prover) {
            self.0.push(proof.into());
        }
    }

    /// Adds the runs in the archive that validate a course.
    pub fn restore(&mut self, profile: &Profile, course: &Course) {
        let Ok(folder) = profile.folder() else {
            return;
        };
        for path in newest_in(&folder.join(ARCHIVE).join(&*course.card.id.name)) {
            if let Ok(source) = Source::read(&path)
                && let Ok(run) = Replay::read_current(&source, course)
                && !run.is_assisted
            {
                self.add(run.into(), Prover::Author);
            }
        }
    }

    /// The one that validates a course.
    pub fn best(&self, course: &Course) -> Option<&Arc<Proof>> {
        self.0
            .iter()
            .filter(|proof| proof.run.outdated_by(course).is_none())
            .min_by_key(|proof| proof.rank())
    }

    pub fn has_authors_run(&self) -> bool {
        self.0.iter().any(|proof| proof.prover == Prover::Author)
    }
}

/// Keeps a replay's bytes, with the track beside them, unless the archive has them already.
pub(super) fn archive(profile: &Profile, name: &Name, map: &StuntMap, replay: &[u8]) -> Result<()> {
    let all_versions = profile.folder()?.join(ARCHIVE).join(&**name);
    let file_name = format!("{:016x}.{ENDING}", fingerprint(&replay));
    if newest_in(&all_versions)
        .iter()
        .any(|path| path.ends_with(&file_name))
    {
        return Ok(());
    }

    let text = Map::Stunt(map.clone()).to_ron()?;
    let version = all_versions.join(format!("{:016x}", fingerprint(&text)));
    let track = version.join(format!("{name}.ron"));
    if !files::exists(&track) {
        save(&track, text.as_bytes())?;
    }
    save(&version.join(file_name), replay)
}

/// Makes a proof the author's run of the map `name`, at `path`, unless a run at least as good is there.
///
/// What it replaces is archived first, with `old_map`, the track that it lay beside.
pub(super) fn publish(
    profile: &Profile,
    proof: &Proof,
    name: &Name,
    path: &Path,
    old_map: &StuntMap,
    last_published: Option<&Proof>,
) -> Result<()> {
    let mut run = Replay::clone(&proof.run);
    run.setup.map.name = name.clone();

    if files::exists(path) {
        let source = Source::read(path)?;
        if let Ok(old) = Replay::read(&source)
            && old.fingerprints == run.fingerprints
            && old.physics_version == run.physics_version
            && let Some(old) = identify(old, last_published)
            && old.rank() <= proof.rank()
        {
            return Ok(());
        }
        archive(profile, name, old_map, &source.bytes)?;
    }
    save(path, &run.to_bytes()?)
}

/// A replay does not say who drove it, so one that this editor did not publish is taken for an author's.
fn identify(run: Replay, last_published: Option<&Proof>) -> Option<Proof> {
    match last_published {
        Some(last) if last.run.solo().inputs == run.solo().inputs => Some(last.clone()),
        _ => Proof::new(run.into(), Prover::Author),
    }
}
