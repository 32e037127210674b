//! The stunt track editor.

mod file;
mod hands;
mod palette;
mod panels;
mod roads;

use std::{ops::ControlFlow, sync::Arc, time::Instant};

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};
use bevy_egui::EguiPrimaryContextPass;

use self::file::File;
use super::{
    Game, Layer, Screen, Step, job::Job, loading::LoadedCourse, menu, orbit::Orbit, player::Player,
    session::Session,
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
    /// A run that finished, which validates the track for as long as it is current.
    proof: Option<Arc<Replay>>,
    solver: (Job<Option<Replay>>, Instant),
    question: Option<Question>,
    /// Whether the drive under way, if there is one, is from the track's own start.
    drive: Option<bool>,
}

enum Question {
    Recover(Box<StuntMap>),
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
        let (file, proof) = File::open(player, map)?;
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
            question: file
                .autosaved(player)
                .map(|map| Question::Recover(map.into())),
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
            course,
            file,
            proof,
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

    fn valid_proof(&self) -> Option<&Arc<Replay>> {
        self.proof
            .as_ref()
            .filter(|run| run.outdated_by(&self.course).is_none())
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
            self.file.autosave(game, &self.draft.map);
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
    let Some(editor) = desk.0.as_mut().filter(|_| *game.screen == Screen::Editor) else {
        return;
    };
    if editor.drive.take() == Some(true)
        && let Some(run) = game
            .session
            .result
            .clone()
            .filter(|_| game.session.taint.is_none())
    {
        let medals = run
            .mark()
            .map(|mark| Medals::from_good_run(Measure::Time, mark.into()));
        let best = editor
            .valid_proof()
            .filter(|old| old.mark() < run.mark())
            .cloned()
            .unwrap_or(run);
        (editor.question, editor.proof) = (medals.map(Question::Medals), Some(best));
        editor.file.note_change();
    }
    match editor.solver.0.finished() {
        Some(Some(run)) => {
            game.notices
                .toast("The solver has finished the track. Drive it yourself to set its medals.");
            editor.proof = Some(run.into());
            editor.file.note_change();
        }
        Some(None) => game.notices.toast(format!(
            "The solver found no way to the finish in {SOLVER_SECONDS} s."
        )),
        None => {}
    }
    if !Arc::ptr_eq(game.session.course(), &editor.course) {
        *game.session = Session::new(
            LoadedCourse::of(&editor.course),
            Setup::new(&editor.course, 0),
            None,
        );
    }
    game.session.show.camera = Some(editor.orbit.camera(DVec3::ZERO));
    if editor.file.is_autosave_due() {
        editor.file.autosave(&mut game, &editor.draft.map);
    }
}
