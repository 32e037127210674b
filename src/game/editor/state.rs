//! The track that is open, with its undo history and its file, and the tools that work on it.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, math::DVec3, prelude::*};

use super::{
    drafts,
    file::{SaveAs, TrackFile},
    proofs::{Proof, Proofs, Prover},
    road_cursor::RoadCursor,
};
use crate::{
    content::{
        Result, Source,
        map::{Map, MapFile},
        medals::Medals,
        stunt::{
            block::{Block, CELL},
            map::StuntMap,
        },
    },
    game::{notices::Notices, orbit::Orbit, profile::Profile, states::Screen, ui::UiContext},
    platform::{clock::Instant, tasks::Task},
    sim::replay::Replay,
    world::{
        Course, Terrain,
        stunt::{
            Track,
            draft::{Cuboid, Draft},
        },
    },
};

/// It exists while the editor is open, or its track is being driven.
#[derive(Resource)]
pub struct EditorState {
    draft: Draft,
    /// The draft as it was last built, without its scenery.
    pub(super) course: Arc<Course>,
    pub(super) file: TrackFile,
    pub(super) proofs: Proofs,
    pub(super) solver: Option<Solver>,
    pub(super) dialog: Option<Dialog>,

    pub(super) tool: Tool,
    pub(super) brush: Block,
    pub(super) cursor: IVec3,
    /// The height of the cells that the mouse moves among where it is over nothing.
    pub(super) level: i32,
    pub(super) orbit: Orbit,
    pub(super) selection: Option<BoxSelection>,
    /// Rows of blocks, counted from the corner of what was copied.
    pub(super) clipboard: Vec<(Cuboid, Block)>,
    pub(super) is_pasting: bool,
    pub(super) road_cursor: Option<RoadCursor>,
    /// The next edit joins the last as one step to undo, as those of a drag do.
    pub(super) merges_edits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Tool {
    Road,
    Place,
    Erase,
    Paint,
    Select,
    Start,
}

impl Tool {
    /// In the order of their keys, from 1.
    pub const ALL: [Self; 6] = [
        Self::Road,
        Self::Place,
        Self::Erase,
        Self::Paint,
        Self::Select,
        Self::Start,
    ];
}

/// A box of cells, by two opposite corners.
#[derive(Clone, Copy)]
pub(super) struct BoxSelection {
    pub anchor: IVec3,
    pub corner: IVec3,
    /// `corner` still follows the cursor.
    pub is_growing: bool,
}

/// A question that must be answered before editing goes on.
pub(super) enum Dialog {
    /// With the index of the chosen one among the file's other drafts.
    RecoverDraft {
        chosen: usize,
    },
    Overwrite,
    Leave,
    UseMedals(Medals),
}

/// A search for a run to the finish.
pub(super) struct Solver {
    pub task: Task<Option<Replay>>,
    pub started: Instant,
}

/// What an edit needs from the rest of the game.
#[derive(SystemParam)]
pub(super) struct EditorIo<'w> {
    pub profile: Res<'w, Profile>,
    pub context: Res<'w, UiContext>,
    pub notices: ResMut<'w, Notices>,
    next_screen: ResMut<'w, NextState<Screen>>,
}

impl EditorIo<'_> {
    pub fn close_editor(&mut self) {
        self.next_screen.set(Screen::EditorTracks);
    }
}

/// Whether a build includes the environment's scattered scenery, which is slow.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scenery {
    Skipped,
    Built,
}

pub(super) fn build(
    profile: &Profile,
    file: &TrackFile,
    map: &StuntMap,
    scenery: Scenery,
) -> Result<Arc<Course>> {
    let mut loader = profile.loader();
    loader.skips_scenery = scenery == Scenery::Skipped;
    let map = Map::Stunt(map.clone());
    let map_file = MapFile {
        card: map.card(file.name.clone()),
        map,
        source: Source::new("the track", ""),
        path: None,
    };
    Course::build(&loader, &map_file)
}

impl EditorState {
    /// With no map, it starts a new one.
    pub(super) fn open(profile: &Profile, map: Option<&str>) -> Result<Self> {
        let (file, authors_run) = TrackFile::open(profile, map)?;
        let course = build(profile, &file, &file.saved, Scenery::Skipped)?;
        let start = track_of(&course).start.position;

        let mut proofs = Proofs::default();
        if let Some(run) = authors_run {
            proofs.add(run, Prover::Author);
        }
        let has_draft = file.other_drafts.iter().any(|draft| draft.is_of_this_track);

        Ok(Self {
            draft: Draft::new(file.saved.clone()),
            proofs,
            solver: None,
            dialog: has_draft.then_some(Dialog::RecoverDraft { chosen: 0 }),
            tool: Tool::Road,
            brush: Block::default(),
            cursor: (start / CELL).as_ivec3(),
            level: 0,
            orbit: overview(&course, start),
            selection: None,
            clipboard: Vec::new(),
            is_pasting: false,
            road_cursor: RoadCursor::on_last_road(&file.saved),
            merges_edits: false,
            course,
            file,
        })
    }

    pub fn map(&self) -> &StuntMap {
        &self.draft.map
    }

    pub(super) fn track(&self) -> &Track {
        track_of(&self.course)
    }

    /// The middle of the cursor's cell, in metres.
    pub(super) fn cursor_centre(&self) -> DVec3 {
        (self.cursor.as_dvec3() + 0.5) * CELL
    }

    pub(super) fn selected_cells(&self) -> Option<Cuboid> {
        let BoxSelection { anchor, corner, .. } = self.selection?;
        Some((anchor.min(corner), (anchor - corner).abs() + 1))
    }

    /// The run that validates the track as it is now.
    pub(super) fn valid_proof(&self) -> Option<&Arc<Proof>> {
        self.proofs.best(&self.course)
    }

    /// A change that the map cannot take is refused, with the reason.
    pub(super) fn edit(&mut self, io: &mut EditorIo, change: impl FnOnce(&mut StuntMap)) {
        let rebuild = |map: &StuntMap| build(&io.profile, &self.file, map, Scenery::Skipped);
        let built = self.draft.edit(self.merges_edits, change, rebuild);
        if let Some(Some(course)) = io.notices.report(built) {
            self.course = course;
            self.merges_edits = io.context.input(|input| input.pointer.primary_down());
            self.file.note_change();
        }
    }

    pub(super) fn undo(&mut self, io: &mut EditorIo) {
        if self.draft.undo(false) {
            self.rebuild(io);
        }
    }

    pub(super) fn redo(&mut self, io: &mut EditorIo) {
        if self.draft.undo(true) {
            self.rebuild(io);
        }
    }

    fn rebuild(&mut self, io: &mut EditorIo) {
        let built = build(&io.profile, &self.file, self.map(), Scenery::Skipped);
        if let Some(course) = io.notices.report(built) {
            self.course = course;
            self.merges_edits = false;
            self.file.note_change();
        }
    }
}

/// Saving and leaving.
impl EditorState {
    /// It asks first if something else has changed the file.
    pub(super) fn save(&mut self, io: &mut EditorIo) {
        if self.file.was_changed_outside() {
            self.dialog = Some(Dialog::Overwrite);
        } else {
            self.write(io, SaveAs::SameFile);
        }
    }

    pub(super) fn write(&mut self, io: &mut EditorIo, target: SaveAs) {
        let proof = self.valid_proof().cloned();
        let saved = self
            .file
            .save(&io.profile, &self.draft.map, proof.as_deref(), target);
        if let Some(path) = io.notices.report(saved) {
            let path = path.display();
            io.notices
                .toast(format!("Saved {path}\nIt is in FREE PLAY, under STUNT."));
        }
    }

    pub(super) fn autosave(&mut self, io: &mut EditorIo) {
        let saved = self.file.autosave(&io.profile, &self.draft.map);
        io.notices.report(saved);
    }

    /// Goes on from one of the file's other drafts. The work that it replaces stays behind as a draft.
    pub(super) fn recover_draft(&mut self, profile: &Profile, index: usize) -> Result<()> {
        let stored = &self.file.other_drafts[index];
        let path = stored.path.clone();
        let map = stored.map.clone()?;
        let course = build(profile, &self.file, &map, Scenery::Skipped)?;

        self.file.set_draft_aside(profile, &self.draft.map)?;
        self.course = course;
        self.draft.edit(false, |own| *own = map, |_| Ok(()))?;
        self.road_cursor = RoadCursor::on_last_road(self.map());
        self.proofs.restore(profile, &self.course);

        // The old draft goes only once this editor has written its own.
        self.file.note_change();
        self.file.autosave(profile, &self.draft.map)?;
        drafts::remove(&path)
    }

    /// It asks first if there are unsaved changes.
    pub(super) fn leave(&mut self, io: &mut EditorIo) {
        if self.file.has_changes {
            self.dialog = Some(Dialog::Leave);
        } else {
            io.close_editor();
        }
    }
}

fn track_of(course: &Course) -> &Track {
    let Terrain::Stunt(track) = &course.terrain else {
        unreachable!("the editor builds stunt maps alone")
    };
    track
}

/// A camera that sees the start and all of the route.
fn overview(course: &Course, start: DVec3) -> Orbit {
    let mut low = start;
    let mut high = start;
    for point in course.route().into_iter().flat_map(|route| &route.points) {
        low = low.min(point.position);
        high = high.max(point.position);
    }
    Orbit {
        target: low.midpoint(high),
        heading: 0.5,
        pitch: 0.7,
        distance: (1.5 * low.distance(high)).clamp(120.0, 700.0),
    }
}
