//! Every kind of reload, in every mode, drawn in a live race.
//!
//! Each test drives a race, saves a changed file, and goes on with the same renderer and frame, as the window does.

use std::{fs, sync::Arc};

use overdraw::{
    content::image::Image,
    render::{Colours, Look, Renderer},
    scene::{Presentation, View},
    sim::{Input, Pose, Setup, progress::Progress},
    world::Course,
};

use crate::support::{SPRINT, build, inputs, named, root, with_files};

/// The pictures are compared this many ticks after a reload.
const TICKS_AFTER_RELOAD: [u32; 3] = [0, 1, 150];

/// A race, with the renderer and the frame that have shown it so far.
struct LiveRace {
    presentation: Presentation,
    setup: Setup,
    inputs: Vec<Input>,
    renderer: Renderer,
    frame: Image,
}

impl LiveRace {
    fn new(course: &Arc<Course>, setup: Setup, inputs: Vec<Input>) -> Self {
        Self {
            presentation: Presentation::new(course, setup.clone()),
            setup,
            inputs,
            renderer: Renderer::new(Look::default()),
            frame: Image::filled(320, 180, 0),
        }
    }

    /// A shipped map, driven as its author drove it.
    fn of_author(map: &str) -> Self {
        let (course, run) = named(map);
        Self::new(&course, run.setup.clone(), run.solo().inputs.clone())
    }

    fn scripted(course: &Arc<Course>, script: &str) -> Self {
        Self::new(course, Setup::new(course, 0), inputs(script))
    }

    /// The same drive from the start, on any course, with nothing drawn yet.
    fn restarted_on(&self, course: &Arc<Course>) -> Self {
        let mut race = Self::new(course, self.setup.clone(), self.inputs.clone());
        race.renderer.look = self.renderer.look;
        race
    }

    fn course(&self) -> Arc<Course> {
        self.presentation.race.course.clone()
    }

    fn tick(&self) -> u32 {
        self.presentation.race.tick()
    }

    fn pose(&self) -> Pose {
        self.presentation.race.car(0).motion().pose
    }

    fn progress(&self) -> &Progress {
        self.presentation.race.car(0).progress()
    }

    fn drive_to(&mut self, tick: u32) {
        while self.tick() < tick {
            self.presentation.step(&[self.inputs[self.tick() as usize]]);
        }
    }

    /// Fills the renderer's caches from the old course, and then goes on with the new one.
    fn reload(&mut self, course: &Arc<Course>) {
        self.draw();
        let mut presentation = Presentation::new(course, self.setup.clone());
        presentation.continue_from(&self.presentation);
        self.presentation = presentation;
    }

    fn draw(&mut self) -> &Image {
        self.renderer
            .draw(&self.presentation.scene(0, 1.0), &mut self.frame);
        &self.frame
    }

    fn draw_from_scratch(&self) -> Image {
        let mut frame = Image::filled(self.frame.width, self.frame.height, 0);
        Renderer::new(self.renderer.look).draw(&self.presentation.scene(0, 1.0), &mut frame);
        frame
    }

    /// The width of each vehicle's model on a highway, which tells their kinds apart.
    fn traffic_widths(&self) -> Vec<f32> {
        let View::Highway(view) = self.presentation.scene(0, 1.0).view else {
            panic!("not a highway");
        };
        let models = view
            .traffic
            .iter()
            .map(|vehicle| usize::from(vehicle.model));
        models
            .map(|model| view.highway.models[model].max.x)
            .collect()
    }
}

/// A change to one of the game's own files: every `old` in it becomes `new`.
#[derive(Clone, Copy, Debug)]
struct Edit {
    path: &'static str,
    old: &'static str,
    new: &'static str,
}

const fn edit(path: &'static str, old: &'static str, new: &'static str) -> Edit {
    Edit { path, old, new }
}

impl Edit {
    /// Loads a map with this change saved in the player's folder.
    fn load(self, map: &str) -> Arc<Course> {
        let text = fs::read_to_string(root().join(self.path)).unwrap();
        assert!(text.contains(self.old), "{self:?} matches nothing");
        let text = text.replace(self.old, self.new);
        with_files(&[(self.path, text.as_bytes())], map)
            .unwrap_or_else(|error| panic!("{self:?}: {error}"))
    }
}

const FONT: Edit = edit("assets/fonts/overdraw.ron", "##..##", "#....#");
const LIVERY: Edit = edit("assets/cars/liveries.ron", "#ff3830", "#2040ff");

/// After a reload that leaves the driving alone, the picture is that of a race on the new course from the start.
#[track_caller]
fn assert_looks_as_if_never_reloaded(race: &mut LiveRace, course: &Arc<Course>, what: &str) {
    assert_eq!(race.course().fingerprints, course.fingerprints, "{what}");
    let mut never_reloaded = race.restarted_on(course);
    let before = race.draw().clone();
    let reload_tick = race.tick();

    race.reload(course);
    assert!(*race.draw() != before, "{what} does not presentation");

    for ticks in TICKS_AFTER_RELOAD {
        race.drive_to(reload_tick + ticks);
        never_reloaded.drive_to(reload_tick + ticks);
        assert_eq!(race.pose(), never_reloaded.pose(), "{what}");
        assert!(
            *race.draw() == never_reloaded.draw_from_scratch(),
            "{what} looks wrong after {ticks} ticks"
        );
    }
}

/// Makes each edit, and takes it back again, in a race on a shipped map.
#[track_caller]
fn check_looks(map: &str, tick: u32, edits: &[Edit]) {
    let original = LiveRace::of_author(map);
    for edit in edits {
        let edited = edit.load(map);
        for [from, to] in [[&original.course(), &edited], [&edited, &original.course()]] {
            let mut race = original.restarted_on(from);
            race.drive_to(tick);
            assert_looks_as_if_never_reloaded(&mut race, to, &format!("{edit:?}"));
        }
    }
}

/// After each edit that changes the driving, the car goes on from where it was, and no cache shows the old course.
#[track_caller]
fn check_driving(map: &str, tick: u32, edits: &[Edit]) {
    let original = LiveRace::of_author(map);
    for edit in edits {
        let edited = edit.load(map);
        assert_ne!(
            original.course().fingerprints,
            edited.fingerprints,
            "{edit:?}"
        );
        let mut race = original.restarted_on(&original.course());
        race.drive_to(tick);
        let pose = race.pose();

        race.reload(&edited);
        assert_eq!((race.tick(), race.pose()), (tick, pose), "{edit:?}");

        for ticks in TICKS_AFTER_RELOAD {
            race.drive_to(tick + ticks);
            let expected = race.draw_from_scratch();
            assert!(*race.draw() == expected, "{edit:?} after {ticks} ticks");
        }
    }
}

#[test]
fn a_highway_shows_less_scenery_once_it_is_taken_out_and_more_once_it_is_put_back() {
    let [more, less] = ["before", "after"].map(|case| {
        build(&fs::read_to_string(root().join(format!("tests/cases/scenery-{case}.ron"))).unwrap())
    });
    let mut race = LiveRace::scripted(&more, "0-20 throttle");
    race.drive_to(300);
    assert_looks_as_if_never_reloaded(&mut race, &less, "less scenery");
    assert_looks_as_if_never_reloaded(&mut race, &more, "more scenery");
}

const PALM_COAST: &str = "maps/highway/palm-coast.ron";
const HIGHWAY_TUNING: &str = "assets/tuning/highway.ron";

#[test]
fn a_highway_takes_on_a_new_look_in_mid_race() {
    let edits = [
        // Every later model moves up the highway's list.
        edit(PALM_COAST, "\"hotel_pink\"", "\"hotel_mint\""),
        edit(PALM_COAST, "theme: \"coast\"", "theme: \"canyon\""),
        edit(PALM_COAST, "lanes: 4,", "lanes: 4, car: \"coupe\","),
        edit("assets/themes/coast.ron", "#fffcf0", "#ff8040"),
        edit("assets/models/royal_palm.ron", "#48c850", "#c848c8"),
        edit("assets/textures/highway_wide.ron", "#6c7490", "#907464"),
        LIVERY,
        FONT,
    ];
    check_looks("highway/palm-coast", 900, &edits);
}

#[test]
fn a_new_hill_rises_ahead_of_the_car() {
    let hill = edit(PALM_COAST, "curve: -2.5,", "curve: -2.5, hill: 40,");
    check_looks("highway/palm-coast", 500, &[hill]);
}

#[test]
fn a_trip_past_its_first_fork_and_the_endless_road_keep_their_own_models() {
    // The first stage's models come first in the list, so a change to them moves those of every other stage.
    let fewer_models = edit(PALM_COAST, "\"hotel_pink\"", "\"hotel_mint\"");
    for (map, tick) in [("highway/trip", 9000), ("highway/endless", 5000)] {
        let mut race = LiveRace::of_author(map);
        race.drive_to(tick);
        let before = race.draw().clone();
        race.reload(&fewer_models.load(map));
        assert!(*race.draw() == before, "{map}");
    }
}

#[test]
fn a_highway_drives_on_after_a_change_to_its_road_or_tuning() {
    let stage_edits = [
        edit(PALM_COAST, "length: 3", "length: 1"),
        edit(PALM_COAST, "lanes: 4", "lanes: 3"),
        edit(HIGHWAY_TUNING, "braking: 26", "braking: 20"),
    ];
    check_driving("highway/palm-coast", 4000, &stage_edits);

    check_driving("highway/trip", 9000, &[stage_edits[0], SHORTER_TRIP]);

    let fewer_stages = edit("maps/highway/endless.ron", "\"storm-harbour\",", "// ");
    check_driving("highway/endless", 9000, &[stage_edits[0], fewer_stages]);
}

const SHORTER_TRIP: Edit = edit("maps/highway/trip.ron", "[\"tulip-fields\"", "// ");

#[test]
fn a_trip_that_loses_its_last_row_finishes_a_stage_sooner() {
    let mut race = LiveRace::of_author("highway/trip");
    race.drive_to(9000);
    let before = race.progress().clone();
    assert_eq!(before.route.len(), 1);

    race.reload(&SHORTER_TRIP.load("highway/trip"));
    assert_eq!(race.progress().route, before.route);
    assert_eq!(race.progress().ticks_left, before.ticks_left);

    race.drive_to(race.inputs.len() as u32);
    assert_eq!(race.progress().splits_ms.len(), 3);
    assert!(race.progress().finish_ms.is_some());
}

#[test]
fn traffic_keeps_its_models_when_the_tuning_gains_or_loses_a_vehicle() {
    let edits = [
        // Vehicles are listed by name, so this comes before all the others.
        edit(
            HIGHWAY_TUNING,
            "vehicles: {",
            "vehicles: { \"cactus\": (length: 1, width: 1, kmh: 100),",
        ),
        edit(HIGHWAY_TUNING, "\"lorry\":", "// "),
    ];
    for edit in edits {
        let mut race = LiveRace::of_author("highway/palm-coast");
        race.drive_to(900);
        let before = race.traffic_widths();
        assert!(before.len() > 3);
        race.reload(&edit.load("highway/palm-coast"));
        assert_eq!(race.traffic_widths(), before, "{edit:?}");
    }
}

const FIRST_LIGHT: &str = "maps/stunt/first-light.ron";

#[test]
fn a_stunt_track_takes_on_a_new_look_in_mid_race() {
    let edits = [
        edit(FIRST_LIGHT, "\"meadow\"", "\"desert\""),
        edit("assets/environments/meadow.ron", "#60b0f8", "#f8b060"),
        edit("assets/models/comet.ron", "(0.6, 0.2)", "(2.6, 2.2)"),
        edit("assets/textures/road_concrete.ron", "#8890a8", "#ff90a8"),
        LIVERY,
        FONT,
    ];
    check_looks("stunt/first-light", 900, &edits);
}

#[test]
fn a_stunt_track_drives_on_after_a_change_to_its_road_or_tuning() {
    let edits = [
        edit(FIRST_LIGHT, "Checkpoint,", ""),
        edit(FIRST_LIGHT, "Straight(128)", "Straight(100)"),
        edit("assets/tuning/stunt.ron", "gravity: 22", "gravity: 20"),
    ];
    check_driving("stunt/first-light", 1500, &edits);
}

#[test]
fn a_respawn_goes_to_where_the_start_has_been_moved() {
    let moved = build(&SPRINT.replace("(32, 1, 60)", "(44, 1, 60)"));
    let mut race = LiveRace::scripted(&build(SPRINT), "0-0.5 throttle; 0.5-0.6 respawn");
    let start = race.restarted_on(&moved).pose().position;
    race.drive_to(50);
    race.reload(&moved);
    race.drive_to(51);
    assert!(race.pose().position.distance(start) < 0.1);
}

const PORT_NEON: &str = "maps/city/port-neon.ron";
const DAY_SHIFT: &str = "maps/city/day-shift.ron";
const MEADOW_RING: &str = "maps/city/meadow-ring.ron";

#[test]
fn a_city_takes_on_a_new_look_in_mid_shift() {
    let edits = [
        edit(DAY_SHIFT, "\"city_day\"", "\"city_night\""),
        edit(PORT_NEON, "traffic: [", "traffic: [\"city_van\"], // "),
        edit("assets/textures/city_road.ron", "#686e84", "#846e68"),
    ];
    check_looks("city/day-shift", 2500, &edits);
}

#[test]
fn a_shift_drives_on_after_its_traffic_or_landmarks_have_gone() {
    let edits = [
        edit(PORT_NEON, "traffic: [", "traffic: [], // "),
        edit(PORT_NEON, "(name: \"C", "// "),
        edit("assets/tuning/taxi.ron", "braking: 24", "braking: 20"),
    ];
    check_driving("city/day-shift", 2500, &edits);
}

#[test]
fn a_circuit_takes_on_a_new_look_in_mid_race() {
    let edits = [
        edit(
            "assets/environments/circuit_meadow.ron",
            "#a0d4fc",
            "#fcd4a0",
        ),
        edit("assets/textures/circuit_tarmac.ron", "#686e88", "#886e68"),
        LIVERY,
        FONT,
    ];
    check_looks("city/meadow-ring", 1200, &edits);
}

#[test]
fn a_circuit_drives_on_after_it_is_cut_short() {
    let edits = [
        edit(MEADOW_RING, "(108, 108), (128, 176), (92, 180),", ""),
        edit(MEADOW_RING, "Circuit(", "Circuit(laps: 1,"),
        edit("assets/tuning/kart.ron", "braking: 20", "braking: 10"),
    ];
    check_driving("city/meadow-ring", 3900, &edits);
}

const PINE_LOOP: &str = "maps/rally/pine-loop.ron";
const FOREST: &str = "assets/landscapes/forest.ron";

#[test]
fn a_rally_takes_on_a_new_look_in_mid_race_and_keeps_its_ruts() {
    let edits = [
        edit(FOREST, "bearing: 215", "bearing: 90"),
        edit(PINE_LOOP, "\"rally_bale\"", "\"rally_cone\""),
        edit("assets/models/rally_forest_fir.ron", "#309860", "#983060"),
        edit("assets/textures/rally_grass.ron", "#6cb444", "#b46c44"),
        LIVERY,
        FONT,
    ];
    check_looks("rally/pine-loop", 600, &edits);
}

#[test]
fn a_rally_drives_on_after_it_loses_its_loose_props_or_changes_its_landscape() {
    let edits = [
        edit(PINE_LOOP, "Row(model: \"rally_bale\"", "// "),
        edit(PINE_LOOP, "\"forest\"", "\"mesa\""),
        edit("assets/tuning/rally.ron", "braking: 30", "braking: 20"),
    ];
    check_driving("rally/pine-loop", 600, &edits);
}

#[test]
fn sixteen_colours_follow_a_change_to_the_palette() {
    let palettes = [
        ("stunt/first-light", "assets/environments/meadow.ron"),
        ("highway/palm-coast", "assets/themes/coast.ron"),
        ("city/meadow-ring", "assets/environments/circuit_meadow.ron"),
        ("rally/pine-loop", FOREST),
    ];
    for (map, path) in palettes {
        let mut race = LiveRace::of_author(map);
        race.renderer.look.colours = Colours::Sixteen;
        race.drive_to(300);
        let course = edit(path, "\"#ffffff\", \"#", "\"#ffe0f0\", \"#").load(map);
        assert_looks_as_if_never_reloaded(&mut race, &course, path);
    }
}
