//! The Road tool's panel, which adds, changes and removes a road's steps.

use std::fmt::Debug;

use bevy::math::DVec3;
use bevy_egui::egui::{self, DragValue, Ui};

use super::{
    road_cursor::{ChosenRoad, RoadCursor},
    state::{EditorIo, EditorState},
};
use crate::content::{
    Side, Source,
    source::to_ron,
    stunt::{
        block::{Facing, Material},
        map::Piece,
        road::{Rails, Road, Step, Stretch, Turn},
    },
};

const TURN: Turn = Turn {
    degrees: 90.0,
    radius: 40.0,
    rise: 0.0,
    bank: 0.0,
};
/// The steps that can be added, with their first values.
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

pub(super) fn draw(ui: &mut Ui, editor: &mut EditorState, io: &mut EditorIo) {
    if ui.button("New road at the cursor").clicked() {
        add_road(editor, io);
    }
    let Some(before) = ChosenRoad::at(editor.road_cursor, editor.map()) else {
        ui.label("Click a road to change it.");
        return;
    };

    let mut chosen = before.clone();
    new_step_buttons(ui, &mut chosen);
    ui.separator();
    step_list(ui, &mut chosen, before.steps_before);
    ui.separator();
    let chosen_step = chosen.steps_before.checked_sub(1);
    egui::Grid::new("step").show(ui, |ui| match chosen_step {
        Some(index) => step_fields(ui, &mut chosen.road.steps[index]),
        None => start_fields(ui, &mut chosen.road),
    });

    if chosen_step.is_some() && ui.button("Remove this step (Delete)").clicked() {
        remove_step(editor, io);
    } else if chosen_step.is_none() && ui.button("Remove this road").clicked() {
        editor.edit(io, |map| _ = map.pieces.remove(chosen.piece));
    } else if chosen != before {
        let was_accepted = apply(editor, io, &chosen);
        // The camera follows the road as it grows.
        let has_grown = was_accepted && chosen.road.steps.len() > before.road.steps.len();
        if has_grown && let Some(end) = chosen.sections_so_far().last() {
            editor.orbit.target = end.centre;
        }
    }
}

pub(super) fn remove_step(editor: &mut EditorState, io: &mut EditorIo) {
    if let Some(mut chosen) = ChosenRoad::at(editor.road_cursor, editor.map())
        && chosen.steps_before > 0
    {
        chosen.steps_before -= 1;
        chosen.road.steps.remove(chosen.steps_before);
        apply(editor, io, &chosen);
    }
}

fn add_road(editor: &mut EditorState, io: &mut EditorIo) {
    let top_of_cursor = editor.cursor.as_dvec3() + DVec3::new(0.5, 1.0, 0.5);
    let road = Road {
        at: top_of_cursor.into(),
        facing: editor.brush.transform.facing,
        width: 16.0,
        roll: 0.0,
        route: true,
        steps: vec![NEW_STEPS[0]],
    };
    editor.edit(io, |map| map.pieces.push(Piece::Road(road)));
    editor.road_cursor = RoadCursor::on_last_road(editor.map());
}

/// Puts a changed road into the map, and returns whether it was accepted. It is checked as a file's would be.
fn apply(editor: &mut EditorState, io: &mut EditorIo, chosen: &ChosenRoad) -> bool {
    let checked = to_ron(&chosen.road, 2).and_then(|text| Source::new("the road", text).parse());
    let Some(road) = io.notices.report(checked) else {
        return false;
    };

    let piece = Piece::Road(road);
    editor.edit(io, |map| map.pieces[chosen.piece] = piece.clone());
    let was_accepted = editor.map().pieces[chosen.piece] == piece;
    if was_accepted && let Some(cursor) = &mut editor.road_cursor {
        cursor.steps_before = chosen.steps_before;
    }
    was_accepted
}

fn new_step_buttons(ui: &mut Ui, chosen: &mut ChosenRoad) {
    ui.label("Add after the chosen step:");
    ui.horizontal_wrapped(|ui| {
        for step in NEW_STEPS {
            let description = format!("{step:?}");
            let variant_name = description.split([' ', '(']).next().unwrap_or("");
            if ui.button(variant_name).clicked() {
                chosen.road.steps.insert(chosen.steps_before, step);
                chosen.steps_before += 1;
            }
        }
    });
}

/// It scrolls to the chosen step if that is no longer `last_chosen`.
fn step_list(ui: &mut Ui, chosen: &mut ChosenRoad, last_chosen: usize) {
    egui::ScrollArea::vertical()
        .id_salt("steps")
        .max_height(0.28 * ui.ctx().content_rect().height())
        .auto_shrink([false, true])
        .show(ui, |ui| {
            ui.selectable_value(&mut chosen.steps_before, 0, "The road's start");
            for (number, step) in (1..).zip(&chosen.road.steps) {
                let text = to_ron(step, 0).unwrap_or_default();
                let row = ui.selectable_value(&mut chosen.steps_before, number, text.trim());
                if chosen.steps_before == number && number != last_chosen {
                    row.scroll_to_me(None);
                }
            }
        });
}

fn start_fields(ui: &mut Ui, road: &mut Road) {
    for (name, coordinate) in ["east", "up", "south"].into_iter().zip(&mut road.at) {
        number_field(ui, name, coordinate);
    }
    number_field(ui, "width", &mut road.width);
    number_field(ui, "roll", &mut road.roll);
    combo_box(ui, &mut road.facing, Facing::ALL);
}

fn step_fields(ui: &mut Ui, step: &mut Step) {
    match step {
        Step::Straight(length) => number_field(ui, "length", length),
        Step::Left(turn) | Step::Right(turn) => {
            number_field(ui, "degrees", &mut turn.degrees);
            number_field(ui, "radius", &mut turn.radius);
            number_field(ui, "rise", &mut turn.rise);
            number_field(ui, "bank", &mut turn.bank);
        }
        Step::Slope(stretch) | Step::Gap(stretch) => {
            number_field(ui, "length", &mut stretch.length);
            number_field(ui, "rise", &mut stretch.rise);
            number_field(ui, "pitch", &mut stretch.pitch);
        }
        Step::Ramp { length, rise } => {
            number_field(ui, "length", length);
            number_field(ui, "rise", rise);
        }
        Step::Chicane { length, shift } => {
            number_field(ui, "length", length);
            number_field(ui, "shift", shift);
        }
        Step::Hump { length, height } => {
            number_field(ui, "length", length);
            number_field(ui, "height", height);
        }
        Step::WallRide {
            side,
            degrees,
            radius,
        } => {
            number_field(ui, "degrees", degrees);
            number_field(ui, "radius", radius);
            combo_box(ui, side, &Side::BOTH);
        }
        Step::HalfPipe { length, turn, rise } => {
            number_field(ui, "length", length);
            number_field(ui, "turn", turn);
            number_field(ui, "rise", rise);
        }
        Step::Loop { side, radius } => {
            number_field(ui, "radius", radius);
            combo_box(ui, side, &Side::BOTH);
        }
        Step::Corkscrew {
            side,
            length,
            radius,
        } => {
            number_field(ui, "length", length);
            number_field(ui, "radius", radius);
            combo_box(ui, side, &Side::BOTH);
        }
        Step::Roll { length, degrees } => {
            number_field(ui, "length", length);
            number_field(ui, "degrees", degrees);
        }
        Step::Width(width) => number_field(ui, "width", width),
        Step::Pace(kmh) => number_field(ui, "km/h", kmh),
        Step::Surface(material) => combo_box(ui, material, Material::ALL),
        Step::Rails(rails) => combo_box(
            ui,
            rails,
            &[Rails::Both, Rails::Left, Rails::Right, Rails::Neither],
        ),
        Step::Pillars(has_pillars) => combo_box(ui, has_pillars, &[true, false]),
        Step::Start | Step::Checkpoint | Step::Finish => {}
    }
}

fn number_field(ui: &mut Ui, name: &str, value: &mut f64) {
    ui.label(name);
    ui.add(
        DragValue::new(value)
            .speed(0.5)
            .max_decimals(1)
            .update_while_editing(false),
    );
    ui.end_row();
}

fn combo_box<T: Copy + PartialEq + Debug>(ui: &mut Ui, value: &mut T, options: &[T]) {
    egui::ComboBox::from_id_salt("option")
        .selected_text(format!("{value:?}"))
        .show_ui(ui, |ui| {
            for &option in options {
                ui.selectable_value(value, option, format!("{option:?}"));
            }
        });
    ui.end_row();
}
