//! Roads in the editor: choosing one, and adding and changing its steps.

use bevy::math::DVec3;
use bevy_egui::egui::{self, DragValue, Ui};

use super::Editor;
use crate::{
    content::{
        Colour, Side, Source,
        source::to_ron,
        stunt::{
            block::{CELL, Facing, Material},
            map::{Piece, StuntMap},
            road::{Rails, Road, Step, Stretch, Turn},
        },
    },
    game::Game,
    scene::sketch::Sketch,
    world::stunt::turtle::{Section, walk},
};

const TURN: Turn = Turn {
    degrees: 90.0,
    radius: 40.0,
    rise: 0.0,
    bank: 0.0,
};
const NEW_STEPS: [Step; 20] = [
    Step::Straight(40.0),
    Step::Left(TURN),
    Step::Right(TURN),
    Step::Slope(Stretch {
        length: 50.0,
        rise: 8.0,
        pitch: 0.0,
    }),
    Step::Ramp {
        length: 20.0,
        rise: 3.0,
    },
    Step::Gap(Stretch {
        length: 24.0,
        rise: 0.0,
        pitch: 0.0,
    }),
    Step::Chicane {
        length: 60.0,
        shift: 16.0,
    },
    Step::Hump {
        length: 60.0,
        height: 5.0,
    },
    Step::Loop {
        side: Side::Right,
        radius: 16.0,
    },
    Step::WallRide {
        side: Side::Left,
        degrees: 180.0,
        radius: 40.0,
    },
    Step::HalfPipe {
        length: 60.0,
        turn: 0.0,
        rise: 0.0,
    },
    Step::Corkscrew {
        side: Side::Right,
        length: 110.0,
        radius: 8.0,
    },
    Step::Roll {
        length: 60.0,
        degrees: 180.0,
    },
    Step::Width(20.0),
    Step::Surface(Material::Accelerator),
    Step::Rails(Rails::Neither),
    Step::Pillars(false),
    Step::Start,
    Step::Checkpoint,
    Step::Finish,
];

fn roads(map: &StuntMap) -> impl Iterator<Item = (usize, &Road)> {
    map.pieces.iter().enumerate().filter_map(|(piece, own)| {
        if let Piece::Road(road) = own {
            Some((piece, road))
        } else {
            None
        }
    })
}

/// The last road, ready for a step before its finish.
pub fn last(map: &StuntMap) -> Option<(usize, usize)> {
    roads(map).enumerate().last().map(|(number, (_, road))| {
        (
            number,
            road.steps
                .iter()
                .rposition(|step| *step == Step::Finish)
                .unwrap_or(road.steps.len()),
        )
    })
}

/// Roads are counted among themselves, since blocks come and go before them.
fn chosen(editor: &Editor) -> Option<(usize, Road, usize)> {
    let (number, place) = editor.road?;
    roads(editor.map())
        .nth(number)
        .map(|(piece, road)| (piece, road.clone(), place.min(road.steps.len())))
}

fn sections(road: &Road) -> Vec<Section> {
    walk(road, f64::MAX)
        .map(|trail| trail.sections)
        .unwrap_or_default()
}

pub fn choose_at_cursor(editor: &mut Editor) {
    let at = (editor.cursor.as_dvec3() + 0.5) * CELL;
    let all = roads(editor.map())
        .enumerate()
        .flat_map(|(number, (_, road))| {
            sections(road)
                .into_iter()
                .map(move |section| (number, section))
        });
    let nearest = all.map(|(number, section)| {
        (
            section.centre.distance(at) - section.half_width,
            (number, section.style.step + 1),
        )
    });
    editor.road = nearest
        .filter(|(gap, _)| *gap < 6.0)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, road)| road)
        .or(editor.road);
}

pub fn remove_step(editor: &mut Editor, game: &mut Game) {
    if let Some((piece, mut road, place)) = chosen(editor).filter(|(.., place)| *place > 0) {
        road.steps.remove(place - 1);
        set(editor, game, piece, road, place - 1);
    }
}

/// The values are checked as a file's would be.
fn set(editor: &mut Editor, game: &mut Game, piece: usize, road: Road, place: usize) {
    let checked = to_ron(&road, 2).and_then(|text| Source::new("the road", text).parse::<Road>());
    if let Some(road) = game.notices.report(checked) {
        editor.edit(game, |map| map.pieces[piece] = Piece::Road(road.clone()));
        editor.road = editor.road.map(|(number, old)| {
            (
                number,
                if editor.map().pieces[piece] == Piece::Road(road) {
                    place
                } else {
                    old
                },
            )
        });
    }
}

/// The chosen step's edges, and a bar where the next will go.
pub fn sketch(editor: &Editor, sketch: &mut Sketch) {
    let Some((_, mut road, place)) = chosen(editor) else {
        return;
    };
    road.steps.truncate(place);
    let (sections, amber) = (sections(&road), Colour::hex(0xffc83c));
    let first = sections
        .iter()
        .position(|section| section.style.step + 1 == place)
        .unwrap_or(sections.len());
    for side in [-1.0, 1.0] {
        sketch.path(
            sections[first..]
                .iter()
                .map(|section| section.point(side * section.half_width, 1.2).0),
            amber,
        );
    }
    if let Some(end) = sections.last() {
        let [left, right] = [-1.0, 1.0].map(|side| end.point(side * end.half_width, 1.2).0);
        sketch.path(
            [
                left,
                right,
                end.centre + end.forward * 8.0 + end.up * 1.2,
                left,
            ],
            Colour::WHITE,
        );
    }
}

fn name(step: &Step) -> String {
    format!("{step:?}")
        .split([' ', '('])
        .next()
        .unwrap_or("")
        .into()
}

pub fn panel(ui: &mut Ui, editor: &mut Editor, game: &mut Game) {
    if ui.button("New road at the cursor").clicked() {
        let at = (editor.cursor.as_dvec3() + DVec3::new(0.5, 1.0, 0.5)).into();
        let road = Road {
            at,
            facing: editor.brush.transform.facing,
            width: 16.0,
            roll: 0.0,
            route: true,
            steps: vec![NEW_STEPS[0]],
        };
        editor.edit(game, |map| map.pieces.push(Piece::Road(road)));
        editor.road = last(editor.map());
    }
    let Some((piece, mut road, mut place)) = chosen(editor) else {
        return drop(ui.label("Click a road to change it."));
    };
    let before = (road.clone(), place);
    ui.label("Add after the chosen step:");
    ui.horizontal_wrapped(|ui| {
        for step in NEW_STEPS
            .iter()
            .filter(|step| ui.button(name(step)).clicked())
        {
            road.steps.insert(place, *step);
            place += 1;
        }
    });
    ui.separator();
    egui::ScrollArea::vertical()
        .id_salt("steps")
        .max_height(0.28 * ui.ctx().content_rect().height())
        .auto_shrink([false, true])
        .show(ui, |ui| {
            ui.selectable_value(&mut place, 0, "The road's start");
            for (number, step) in road.steps.iter().enumerate() {
                let row = ui.selectable_value(
                    &mut place,
                    number + 1,
                    to_ron(step, 0).unwrap_or_default().trim(),
                );
                if place == number + 1 && place != before.1 {
                    row.scroll_to_me(None);
                }
            }
        });
    ui.separator();
    egui::Grid::new("step").show(ui, |ui| match place.checked_sub(1) {
        Some(step) => step_fields(ui, &mut road.steps[step]),
        None => {
            let [x, y, z] = road.at.each_mut();
            numbers(
                ui,
                [
                    ("east", x),
                    ("up", y),
                    ("south", z),
                    ("width", &mut road.width),
                    ("roll", &mut road.roll),
                ],
            );
            pick(ui, &mut road.facing, Facing::ALL);
        }
    });
    if place > 0 && ui.button("Remove this step (Delete)").clicked() {
        remove_step(editor, game);
    } else if place == 0 && ui.button("Remove this road").clicked() {
        editor.edit(game, |map| drop(map.pieces.remove(piece)));
    } else if (&road, place) != (&before.0, before.1) {
        set(editor, game, piece, road, place);
        // The camera follows the road as it grows.
        if let Some((_, mut road, place)) =
            chosen(editor).filter(|(_, road, _)| road.steps.len() > before.0.steps.len())
        {
            road.steps.truncate(place);
            editor.orbit.target = sections(&road)
                .last()
                .map_or(editor.orbit.target, |end| end.centre);
        }
    }
}

fn numbers<const N: usize>(ui: &mut Ui, fields: [(&str, &mut f64); N]) {
    for (name, value) in fields {
        ui.label(name);
        ui.add(
            DragValue::new(value)
                .speed(0.5)
                .max_decimals(1)
                .update_while_editing(false),
        );
        ui.end_row();
    }
}

fn pick<T: Copy + PartialEq + std::fmt::Debug>(ui: &mut Ui, value: &mut T, all: &[T]) {
    egui::ComboBox::from_id_salt("pick")
        .selected_text(format!("{value:?}"))
        .show_ui(ui, |ui| {
            all.iter()
                .for_each(|&one| drop(ui.selectable_value(value, one, format!("{one:?}"))));
        });
    ui.end_row();
}

fn step_fields(ui: &mut Ui, step: &mut Step) {
    match step {
        Step::Straight(length) => numbers(ui, [("length", length)]),
        Step::Left(Turn {
            degrees,
            radius,
            rise,
            bank,
        })
        | Step::Right(Turn {
            degrees,
            radius,
            rise,
            bank,
        }) => {
            numbers(
                ui,
                [
                    ("degrees", degrees),
                    ("radius", radius),
                    ("rise", rise),
                    ("bank", bank),
                ],
            );
        }
        Step::Slope(Stretch {
            length,
            rise,
            pitch,
        })
        | Step::Gap(Stretch {
            length,
            rise,
            pitch,
        }) => numbers(ui, [("length", length), ("rise", rise), ("pitch", pitch)]),
        Step::Ramp { length, rise } => numbers(ui, [("length", length), ("rise", rise)]),
        Step::Chicane { length, shift } => numbers(ui, [("length", length), ("shift", shift)]),
        Step::Hump { length, height } => numbers(ui, [("length", length), ("height", height)]),
        Step::WallRide {
            degrees, radius, ..
        } => numbers(ui, [("degrees", degrees), ("radius", radius)]),
        Step::HalfPipe { length, turn, rise } => {
            numbers(ui, [("length", length), ("turn", turn), ("rise", rise)])
        }
        Step::Loop { radius, .. } => numbers(ui, [("radius", radius)]),
        Step::Corkscrew { length, radius, .. } => {
            numbers(ui, [("length", length), ("radius", radius)])
        }
        Step::Roll { length, degrees } => numbers(ui, [("length", length), ("degrees", degrees)]),
        Step::Width(width) => numbers(ui, [("width", width)]),
        Step::Pace(kmh) => numbers(ui, [("km/h", kmh)]),
        Step::Surface(material) => pick(ui, material, Material::ALL),
        Step::Rails(rails) => pick(
            ui,
            rails,
            &[Rails::Both, Rails::Left, Rails::Right, Rails::Neither],
        ),
        Step::Pillars(has_pillars) => pick(ui, has_pillars, &[true, false]),
        Step::Start | Step::Checkpoint | Step::Finish => {}
    }
    if let Step::WallRide { side, .. } | Step::Loop { side, .. } | Step::Corkscrew { side, .. } =
        step
    {
        pick(ui, side, &Side::BOTH);
    }
}
