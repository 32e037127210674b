//! The stunt track editor.

mod drafts;
mod file;
mod hands;
mod palette;
mod panels;
mod proofs;
mod roads;

use std::{ops::ControlFlow, sync::Arc, time::Instant};

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};
use bevy_egui::EguiPrimaryContextPass;

use self::{
    file::File,
    proofs::{Proof, Proofs, Prover},
};
use super::{
    Game, Layer, Screen, Step,
    job::Job,
    loading::LoadedCourse,
    menu,
    orbit::Orbit,
    player::Player,
    reload::now_and_then,
    session::{Session, Taint},
};
use crate::{
    content::{
        Colour, Loader, Result, Source,
        map::{Map, MapFile},
        medals::{Measure, Medals},
        stunt::{
            block::{Block, CELL},
            map::{Start, StuntMap},
        },
    },
    scene::{Scene, sketch::Sketch},
    sim::{Setup, driver, replay::Replay},
    world::{
        Course, Terrain,
        stunt::{
            Track,
            draft::{Cuboid, Draft},
            shapes::solid,
        },
    },
};

const SOLVER_SECONDS: f32 = 30.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, keep_up.after(Step::Race).before(Step::Show));
    app.add_systems(
        Update,
        check_draft.run_if(now_and_then()).in_set(Step::Load),
    );
    app.add_systems(
        EguiPrimaryContextPass,
        (
            (panels::show, hands::work).chain().run_if(has_settled),
            keep_up,
        )
            .chain()
            .in_set(Layer::Menus)
            .after(menu::show),
    );
}

/// The key that brought the player here must not act again.
fn has_settled(screen: Res<Screen>, mut was_here: Local<bool>) -> bool {
    std::mem::replace(&mut *was_here, *screen == Screen::Editor) && *was_here
}

/// The editor, while it is open or its track is being driven.
#[derive(Resource)]
pub struct Desk(pub Option<Editor>);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tool {
    Place,
    Erase,
    Paint,
    Select,
    Road,
    Start,
}

pub struct Editor {
    draft: Draft,
    course: Arc<Course>,
    file: File,
    tool: Tool,
    brush: Block,
    cursor: IVec3,
    /// The layer of cells that the pointer moves in where it is over nothing.
    level: i32,
    orbit: Orbit,
    /// Two opposite corners, and whether the second still follows the cursor.
    selection: Option<([IVec3; 2], bool)>,
    clipboard: Vec<(Cuboid, Block)>,
    is_pasting: bool,
    /// The chosen road's number among the roads, and how many of its steps come before the place where the next is added.
    road: Option<(usize, usize)>,
    /// A drag is under way, whose changes are one step to undo.
    is_dragging: bool,
    proofs: Proofs,
    solver: (Job<Option<Replay>>, Instant),
    question: Option<Question>,
    /// Whether the drive under way, if there is one, is from the track's own start.
    drive: Option<bool>,
    /// The last finish that has been taken in.
    last_finish: Option<Arc<Replay>>,
}

enum Question {
    /// With the number of the chosen draft, among the file's others.
    Recover(usize),
    Overwrite,
    Leave,
    Medals(Medals),
}

fn build(player: &Player, file: &File, map: &StuntMap, skips_scenery: bool) -> Result<Arc<Course>> {
    let (mut loader, map): (Loader, _) = (player.loader(), Map::Stunt(map.clone()));
    loader.skips_scenery = skips_scenery;
    Course::build(
        &loader,
        &MapFile {
            card: map.card(file.name.clone()),
            map,
            source: Source::new("the track", ""),
            path: None,
        },
    )
}

impl Editor {
    /// With no map, it starts a new one.
    pub(super) fn open(player: &Player, map: Option<&str>) -> Result<Self> {
        let (file, authors_run) = File::open(player, map)?;
        let mut proofs = Proofs::default();
        if let Some(run) = authors_run {
            proofs.add(run, Prover::Author);
        }
        let has_draft = file.other_drafts.iter().any(|draft| draft.is_of_this_track);
        let course = build(player, &file, &file.saved, true)?;
        let start = if let Terrain::Stunt(track) = &course.terrain {
            track.start.0
        } else {
            DVec3::ZERO
        };
        let places = course
            .route()
            .into_iter()
            .flat_map(|route| &route.points)
            .map(|point| point.position);
        let [low, high] = places.fold([start; 2], |[low, high], at| [low.min(at), high.max(at)]);
        Ok(Self {
            draft: Draft::new(file.saved.clone()),
            question: has_draft.then_some(Question::Recover(0)),
            tool: Tool::Road,
            brush: Block::default(),
            cursor: (start / CELL).as_ivec3(),
            level: 0,
            orbit: Orbit {
                target: low.midpoint(high),
                heading: 0.5,
                pitch: 0.7,
                metres: (1.5 * low.distance(high)).clamp(120.0, 700.0),
            },
            selection: None,
            clipboard: Vec::new(),
            is_pasting: false,
            road: roads::last(&file.saved),
            is_dragging: false,
            solver: (Job::default(), Instant::now()),
            drive: None,
            last_finish: None,
            course,
            file,
            proofs,
        })
    }

    pub fn map(&self) -> &StuntMap {
        &self.draft.map
    }

    fn track(&self) -> &Track {
        let Terrain::Stunt(track) = &self.course.terrain else {
            unreachable!("the editor builds stunt maps alone")
        };
        track
    }

    /// A change that the map cannot take is refused, with the reason.
    fn edit(&mut self, game: &mut Game, change: impl FnOnce(&mut StuntMap)) {
        let built = self.draft.edit(self.is_dragging, change, |map| {
            build(&game.player, &self.file, map, true)
        });
        if let Some(course) = game.notices.report(built).flatten() {
            self.course = course;
            self.is_dragging = game.interface.input(|input| input.pointer.primary_down());
            self.file.note_change();
        }
    }

    fn undo(&mut self, game: &mut Game, is_redo: bool) {
        if self.draft.undo(is_redo)
            && let Some(course) =
                game.notices
                    .report(build(&game.player, &self.file, self.map(), true))
        {
            (self.course, self.is_dragging) = (course, false);
            self.file.note_change();
        }
    }

    fn selected(&self) -> Option<Cuboid> {
        self.selection
            .map(|([a, b], _)| (a.min(b), (a - b).abs() + 1))
    }

    fn valid_proof(&self) -> Option<&Arc<Proof>> {
        self.proofs.best(&self.course)
    }

    fn autosave(&mut self, game: &mut Game) {
        let saved = self.file.autosave(&game.player, &self.draft.map);
        game.notices.report(saved);
    }

    /// Goes on from one of the file's other drafts. The work that it replaces stays behind as a draft.
    fn recover(&mut self, game: &mut Game, number: usize) -> Result<()> {
        let stored = &self.file.other_drafts[number];
        let path = stored.path.clone();
        let map = stored.map.clone()?;
        let course = build(&game.player, &self.file, &map, true)?;
        self.file.set_draft_aside(&game.player, &self.draft.map)?;
        self.course = course;
        self.draft.edit(false, |own| *own = map, |_| Ok(()))?;
        self.road = roads::last(self.map());
        self.proofs.restore(&game.player, &self.course);

        // The old draft goes only once this editor has written its own.
        self.file.note_change();
        self.file.autosave(&game.player, &self.draft.map)?;
        drafts::remove(&path)
    }

    /// Keeps a drive from the start as soon as it finishes, since a restart may follow at once.
    fn take_in_finish(&mut self, game: &mut Game) {
        let (Some(true), Some(run)) = (self.drive, &game.session.result) else {
            return;
        };
        let previous = self.last_finish.replace(run.clone());
        if previous.is_some_and(|previous| Arc::ptr_eq(&previous, run)) {
            return;
        }

        if game.session.taint < Some(Taint::Reloaded) {
            let archived = run.to_bytes().and_then(|bytes| {
                proofs::archive(&game.player, &self.file.name, self.map(), &bytes)
            });
            game.notices.report(archived);
        }
        if let (None, Some(time_ms)) = (game.session.taint, run.solo().finish_ms) {
            let medals = Medals::from_good_run(Measure::Time, time_ms.into());
            self.question = Some(Question::Medals(medals));
            self.add_proof(run.clone(), Prover::Author);
        }
    }

    fn take_in_solution(&mut self, game: &mut Game) {
        let Some(solution) = self.solver.0.finished() else {
            return;
        };
        let Some(run) = solution else {
            return game.notices.toast(format!(
                "The solver found no way to the finish in {SOLVER_SECONDS} s."
            ));
        };
        let time = Measure::Time.show(run.solo().finish_ms.unwrap_or_default());
        self.add_proof(run.into(), Prover::Solver);
        let sequel = match self.valid_proof().map(|proof| proof.prover) {
            Some(Prover::Author) => "The author's run stays.",
            Some(Prover::Solver) => "Drive it yourself to set its medals.",
            None => "The track has changed since it began.",
        };
        game.notices.toast(format!(
            "The solver has finished the track in {time}. {sequel}"
        ));
    }

    /// There is something to save only if the run is the one that now validates the track.
    fn add_proof(&mut self, run: Arc<Replay>, prover: Prover) {
        self.proofs.add(run.clone(), prover);
        if self
            .valid_proof()
            .is_some_and(|best| Arc::ptr_eq(&best.run, &run))
        {
            self.file.note_change();
        }
    }

    fn drive(&mut self, game: &mut Game, from_cursor: bool) {
        let mut map = self.map().clone();
        if from_cursor {
            map.start = Some(Start {
                at: self.cursor.into(),
                facing: self.brush.transform.facing,
                flip: false,
            });
        }
        if let Some(course) = game
            .notices
            .report(build(&game.player, &self.file, &map, false))
        {
            *game.session = Session::new(LoadedCourse::of(&course), Setup::new(&course, 0), None);
            (self.drive, *game.screen, game.lobby.0) =
                (Some(!from_cursor), Screen::Race, Screen::Editor);
            self.autosave(game);
        }
    }

    /// It stops at the first run that finishes.
    fn solve(&mut self) {
        let (course, started) = (self.course.clone(), Instant::now());
        let stop = move |best: Option<u32>| {
            if best.is_some() || started.elapsed().as_secs_f32() > SOLVER_SECONDS {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        self.solver = (
            Job::start(move || driver::solve(&course, 0, None, stop)),
            started,
        );
    }

    fn close(game: &mut Game) {
        (*game.screen, game.lobby.0) = (Screen::Workshop, Screen::Workshop);
        game.session.retire();
    }

    fn sketch(&self) -> Sketch {
        let (mut sketch, size) = (Sketch::default(), IVec3::from(self.map().size));
        let mut outline = |(corner, size): Cuboid, rgb: u32| {
            sketch.cuboid(
                (corner.as_dvec3() + size.as_dvec3() / 2.0) * CELL,
                DQuat::IDENTITY,
                size.as_dvec3() * CELL / 2.0,
                Colour::hex(rgb),
            );
        };
        outline((IVec3::ZERO, size.with_y(0)), 0xffffff);
        outline((self.cursor.with_y(0), IVec3::new(1, 0, 1)), 0x10142a);
        outline(
            (self.cursor, IVec3::ONE),
            if self.tool == Tool::Erase {
                0xff4030
            } else {
                0xffc83c
            },
        );
        self.selected().inspect(|&cuboid| outline(cuboid, 0x50e8ff));
        let middle = (self.cursor.as_dvec3() + 0.5) * CELL;
        sketch.line(middle, middle.with_y(0.0), Colour::hex(0x10142a));
        let [tip, left, right] = [[0.0, -4.0], [-1.2, -2.4], [1.2, -2.4]]
            .map(|[x, z]| middle + self.brush.transform.apply(DVec3::new(x, 0.0, z)));
        sketch.path([middle, tip, left, right, tip], Colour::WHITE);
        let rows = self
            .clipboard
            .iter()
            .filter(|_| self.is_pasting)
            .flat_map(|&((at, size), block)| (0..size.x).map(move |x| (at + IVec3::X * x, block)));
        for (cell, block) in rows.take(2000).chain(
            (self.tool == Tool::Place && !self.is_pasting).then_some((IVec3::ZERO, self.brush)),
        ) {
            for facet in &solid(block).facets {
                let corners = facet
                    .corners
                    .map(|corner| ((self.cursor + cell).as_vec3() + corner) * CELL.as_vec3());
                sketch.faces.push((
                    corners,
                    Colour(palette::lit(block.material, &corners).0 & 0xc0ff_ffff),
                ));
            }
        }
        if self.tool == Tool::Road {
            roads::sketch(self, &mut sketch);
        }
        sketch
    }
}

impl Desk {
    pub(super) fn draw_on(&self, scene: &mut Scene, screen: Screen) {
        if let Some(editor) = self.0.as_ref().filter(|_| screen == Screen::Editor) {
            scene.sketch = editor.sketch();
        }
    }
}

/// Keeps the session showing the draft, and takes in what a drive or the solver has found.
fn keep_up(mut desk: ResMut<Desk>, mut game: Game) {
    desk.0
        .take_if(|_| *game.screen != Screen::Editor && game.lobby.0 != Screen::Editor);
    let Some(editor) = desk.0.as_mut() else {
        return;
    };
    editor.take_in_finish(&mut game);
    if *game.screen != Screen::Editor {
        return;
    }
    editor.drive = None;
    editor.take_in_solution(&mut game);
    if !Arc::ptr_eq(game.session.course(), &editor.course) {
        *game.session = Session::new(
            LoadedCourse::of(&editor.course),
            Setup::new(&editor.course, 0),
            None,
        );
    }
    game.session.show.camera = Some(editor.orbit.camera(DVec3::ZERO));
    if editor.file.is_autosave_due() {
        editor.autosave(&mut game);
    }
}

fn check_draft(mut desk: ResMut<Desk>, screen: Res<Screen>) {
    if let Some(editor) = desk.0.as_mut().filter(|_| *screen == Screen::Editor) {
        editor.file.check_own_draft();
    }
}
