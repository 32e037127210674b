//! The editor's panels: the tools on the left, and the track on the right.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Context, RichText, Ui};

use super::{
    blocks::Reorient,
    dialogs::describe_medals,
    file::SaveAs,
    palette,
    proofs::Prover,
    road_panel,
    state::{Dialog, EditorIo, EditorState, Tool},
    validation::{SOLVER_SECONDS, TestDriveRequested, start_solver},
};
use crate::{
    content::{environment::Environment, library::Asset, medals::Measure},
    game::{
        bindings::{Bindings, layout::KeyboardLayout},
        ui::{AMBER, GREEN},
    },
};

const WIDTH: f32 = 210.0;
const MAX_TITLE_LETTERS: usize = 48;
const PAN_KEYS: [KeyCode; 4] = [KeyCode::KeyW, KeyCode::KeyA, KeyCode::KeyS, KeyCode::KeyD];

pub(super) fn draw(
    mut editor: ResMut<EditorState>,
    mut io: EditorIo,
    bindings: Res<Bindings>,
    mut drives: MessageWriter<TestDriveRequested>,
) {
    let context = io.context.clone();
    let editor = &mut *editor;
    side_panel(&context, "Tools", Align2::LEFT_TOP, |ui| {
        tool_panel(ui, editor, &mut io, &bindings.layout)
    });
    side_panel(&context, "Track", Align2::RIGHT_TOP, |ui| {
        track_fields(ui, editor, &mut io);
        ui.separator();
        validation_status(ui, editor);
        validation_buttons(ui, editor, &mut drives);
        ui.separator();
        file_buttons(ui, editor, &mut io);
    });
    key_hints(&context, &bindings.layout);
}

fn side_panel(context: &Context, name: &str, corner: Align2, add_contents: impl FnOnce(&mut Ui)) {
    let height = context.content_rect().height() - 50.0;
    egui::Area::new(egui::Id::new(name))
        .anchor(corner, [0.0, 0.0])
        .show(context, |ui| {
            egui::Frame::window(ui.style()).show(ui, |ui| {
                ui.set_width(WIDTH);
                egui::ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height)
                    .show(ui, add_contents);
            });
        });
}

fn key_hints(context: &Context, layout: &KeyboardLayout) {
    let hints = [
        "Right button: orbit".into(),
        format!("Middle button or {}: move", layout.labels(&PAN_KEYS)),
        "Wheel: zoom".into(),
        format!(
            "Arrows, {}, {}: cursor",
            layout.label(KeyCode::KeyQ),
            layout.label(KeyCode::KeyE)
        ),
        "Click or Space: use the tool".into(),
    ];
    let label = egui::Label::new(RichText::new(hints.join("    ")).size(12.0)).extend();
    egui::Area::new("keys".into())
        .anchor(Align2::CENTER_BOTTOM, [0.0, 0.0])
        .interactable(false)
        .show(context, |ui| {
            egui::Frame::window(ui.style()).show(ui, |ui| ui.add(label));
        });
}

fn tool_panel(ui: &mut Ui, editor: &mut EditorState, io: &mut EditorIo, layout: &KeyboardLayout) {
    ui.horizontal_wrapped(|ui| {
        for (key, tool) in (1..).zip(Tool::ALL) {
            ui.selectable_value(&mut editor.tool, tool, format!("{key} {tool:?}"));
        }
    });
    ui.separator();
    if editor.tool == Tool::Road && !editor.is_pasting {
        road_panel::draw(ui, editor, io);
        return;
    }

    ui.label(tool_help(editor, layout));
    ui.horizontal_wrapped(|ui| block_buttons(ui, editor, io));
    if let Some(block) = palette::draw(ui, editor.brush, layout) {
        editor.brush = block;
        // These two tools have no use for a block.
        if matches!(editor.tool, Tool::Erase | Tool::Start) {
            editor.tool = Tool::Place;
        }
    }
}

fn tool_help(editor: &EditorState, layout: &KeyboardLayout) -> String {
    let lower = layout.label(KeyCode::KeyQ);
    let raise = layout.label(KeyCode::KeyE);
    let height_keys = format!("{lower} and {raise} change the height.");
    match editor.tool {
        _ if editor.is_pasting => "Click to paste. Esc cancels.".into(),
        Tool::Select => format!("Drag over blocks, or click two corners. {height_keys}"),
        Tool::Start => "Click where the car starts. It faces the arrow.".into(),
        Tool::Paint => "Click a block to give it the material.".into(),
        Tool::Erase => "Click a block to remove it.".into(),
        Tool::Place | Tool::Road => format!("Click to place. {height_keys}"),
    }
}

fn block_buttons(ui: &mut Ui, editor: &mut EditorState, io: &mut EditorIo) {
    for (label, way) in [
        ("Turn (R)", Reorient::Turn),
        ("Mirror (M)", Reorient::Mirror),
        ("Flip (F)", Reorient::Flip),
    ] {
        if ui.button(label).clicked() {
            editor.reorient(way);
        }
    }

    if let Some(cells) = editor.selected_cells() {
        if ui.button("Copy").clicked() {
            editor.copy(io);
        }
        if ui.button("Fill").clicked() {
            editor.fill(io, cells, Some(editor.brush));
        }
        if ui.button("Paint").clicked() {
            editor.paint(io, cells);
        }
        if ui.button("Empty").clicked() {
            editor.fill(io, cells, None);
        }
    }
    if !editor.clipboard.is_empty() && ui.button("Paste").clicked() {
        editor.is_pasting = true;
    }

    let can_clear_start = editor.tool == Tool::Start && editor.map().start.is_some();
    if can_clear_start && ui.button("Start on the first road").clicked() {
        editor.edit(io, |map| map.start = None);
    }
}

fn track_fields(ui: &mut Ui, editor: &mut EditorState, io: &mut EditorIo) {
    let mut title = editor.map().title.clone();
    let title_field = egui::TextEdit::singleline(&mut title)
        .hint_text("Title")
        .char_limit(MAX_TITLE_LETTERS)
        .font(egui::TextStyle::Heading);
    if ui.add(title_field).changed() {
        // Typing a title is one step to undo.
        editor.merges_edits |= title.chars().count() > 1 && editor.file.has_changes;
        editor.edit(io, |map| map.title = title);
    }

    let mut environment = editor.map().environment.clone();
    let mut laps = editor.map().laps;
    ui.horizontal(|ui| {
        egui::ComboBox::from_id_salt("environment")
            .selected_text(&*environment)
            .show_ui(ui, |ui| {
                for name in io.profile.library.names(Environment::FOLDER, &["ron"]) {
                    ui.selectable_value(&mut environment, name.clone(), &*name);
                }
            });
        ui.add(
            egui::DragValue::new(&mut laps)
                .range(1..=99)
                .speed(0.05)
                .prefix("Laps: "),
        );
    });
    if environment != editor.map().environment || laps != editor.map().laps {
        editor.edit(io, |map| {
            map.environment = environment;
            map.laps = laps;
        });
    }

    let IVec3 { x, y, z } = editor.cursor;
    let blocks = editor.track().grid.blocks;
    ui.label(format!(
        "Cursor: {x} east, {y} up, {z} south\n{blocks} blocks"
    ));
}

/// Says whether the track is validated and by whom, and gives its medals.
fn validation_status(ui: &mut Ui, editor: &EditorState) {
    let proof = editor.valid_proof();
    match proof {
        Some(proof) => {
            let time = Measure::Time.show(proof.time_ms);
            let by = match proof.prover {
                Prover::Author => "",
                Prover::Solver => " by the solver",
            };
            ui.colored_label(GREEN, format!("Validated in {time}{by}"))
        }
        None if editor.course.lacks_a_finish() => ui.colored_label(AMBER, "It needs a Finish."),
        None => ui.colored_label(AMBER, "Drive to the finish to validate it."),
    };

    let is_by_author = proof.is_some_and(|proof| proof.prover == Prover::Author);
    if editor.proofs.has_authors_run() && !is_by_author {
        ui.label(
            "The author's run is outdated. It is kept, and counts again if the changes are undone.",
        );
    }
    if let Some(medals) = &editor.map().medals {
        ui.label(describe_medals(medals));
    }
}

fn validation_buttons(
    ui: &mut Ui,
    editor: &mut EditorState,
    drives: &mut MessageWriter<TestDriveRequested>,
) {
    if wide_button(ui, "Drive (T)") {
        drives.write(TestDriveRequested::FromStart);
    }
    if wide_button(ui, "Drive from the cursor (Shift+T)") {
        drives.write(TestDriveRequested::FromCursor);
    }
    if let Some(solver) = &editor.solver {
        let progress = solver.started.elapsed().as_secs_f32() / SOLVER_SECONDS;
        ui.add(egui::ProgressBar::new(progress).text("Solving"));
    } else if !editor.course.lacks_a_finish() && wide_button(ui, "Validate with the solver") {
        start_solver(editor);
    }
}

fn file_buttons(ui: &mut Ui, editor: &mut EditorState, io: &mut EditorIo) {
    if wide_button(ui, "Undo (Ctrl+Z)") {
        editor.undo(io);
    }
    if wide_button(ui, "Redo (Ctrl+Y)") {
        editor.redo(io);
    }

    let unsaved_mark = if editor.file.has_changes { " *" } else { "" };
    if wide_button(ui, &format!("Save{unsaved_mark} (Ctrl+S)")) {
        editor.save(io);
    }
    if wide_button(ui, "Save a copy") {
        editor.write(io, SaveAs::Copy);
    }

    let drafts = editor.file.other_drafts.len();
    if drafts > 0 && wide_button(ui, &format!("Drafts ({drafts})")) {
        editor.file.find_drafts(&io.profile);
        if !editor.file.other_drafts.is_empty() {
            editor.dialog = Some(Dialog::RecoverDraft { chosen: 0 });
        }
    }

    if wide_button(ui, "Leave (Esc)") {
        editor.selection = None;
        editor.is_pasting = false;
        editor.leave(io);
    }
}

fn wide_button(ui: &mut Ui, label: &str) -> bool {
    ui.add_sized([WIDTH, 22.0], egui::Button::new(label))
        .clicked()
}
