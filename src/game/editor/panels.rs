//! The editor's panels and its questions.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Context, Key, RichText, Ui};

use super::{
    Desk, Editor, Question, SOLVER_SECONDS, Tool,
    drafts::{self, StoredDraft},
    hands::TOOLS,
    palette,
    proofs::Prover,
    roads,
};
use crate::{
    content::{
        environment::Environment,
        library::Asset,
        medals::{Measure, Medals},
        stunt::block::{Facing, Transform},
    },
    game::{
        Game,
        menu::{
            board::{AMBER, GREEN},
            widgets::age,
        },
    },
};

const WIDTH: f32 = 210.0;
const KEYS: &str = "Right button: orbit    Middle button or WASD: move    Wheel: zoom    Arrows, Q, E: cursor    Click or Space: use the tool";

pub fn show(mut desk: ResMut<Desk>, mut game: Game) {
    let Some(editor) = desk.0.as_mut() else {
        return;
    };
    let (context, game) = (game.interface.0.clone(), &mut game);
    panel(&context, "Tools", Align2::LEFT_TOP, |ui| {
        tools(ui, editor, game)
    });
    panel(&context, "Track", Align2::RIGHT_TOP, |ui| {
        track(ui, editor, game)
    });
    egui::Area::new("keys".into())
        .anchor(Align2::CENTER_BOTTOM, [0.0, 0.0])
        .interactable(false)
        .show(&context, |ui| {
            egui::Frame::window(ui.style()).show(ui, |ui| {
                ui.add(egui::Label::new(RichText::new(KEYS).size(12.0)).extend())
            });
        });
    if let Some(question) = editor.question.take() {
        egui::Modal::new("question".into()).show(&context, |ui| ask(ui, question, editor, game));
    }
}

fn panel(context: &Context, title: &str, corner: Align2, fill: impl FnOnce(&mut Ui)) {
    egui::Area::new(egui::Id::new(title))
        .anchor(corner, [0.0, 0.0])
        .show(context, |ui| {
            egui::Frame::window(ui.style()).show(ui, |ui| {
                ui.set_width(WIDTH);
                let height = context.content_rect().height() - 50.0;
                egui::ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height)
                    .show(ui, fill);
            });
        });
}

fn tools(ui: &mut Ui, editor: &mut Editor, game: &mut Game) {
    ui.horizontal_wrapped(|ui| {
        TOOLS.iter().zip(1..).for_each(|((tool, _), key)| {
            drop(ui.selectable_value(&mut editor.tool, *tool, format!("{key} {tool:?}")))
        })
    });
    ui.separator();
    if editor.tool == Tool::Road && !editor.is_pasting {
        return roads::panel(ui, editor, game);
    }
    ui.label(match editor.tool {
        _ if editor.is_pasting => "Click to paste. Esc cancels.",
        Tool::Select => "Drag over blocks, or click two corners. Q and E change the height.",
        Tool::Start => "Click where the car starts. It faces the arrow.",
        Tool::Paint => "Click a block to give it the material.",
        Tool::Erase => "Click a block to remove it.",
        Tool::Place | Tool::Road => "Click to place. Q and E change the height.",
    });
    ui.horizontal_wrapped(|ui| {
        let turns = [
            (
                "Turn (R)",
                Transform {
                    facing: Facing::East,
                    ..default()
                },
            ),
            ("Mirror (M)", Transform::reflection(0)),
            ("Flip (F)", Transform::reflection(1)),
        ];
        turns
            .into_iter()
            .filter(|(label, _)| ui.button(*label).clicked())
            .for_each(|(_, transform)| editor.turn(transform));
        let selected = editor.selected();
        match ["Copy", "Fill", "Paint", "Empty"]
            .into_iter()
            .filter(|label| selected.is_some() && ui.button(*label).clicked())
            .last()
        {
            Some("Copy") => editor.copy(game),
            Some("Fill") => editor.fill_selection(game, Some(editor.brush)),
            Some("Paint") => selected
                .into_iter()
                .for_each(|cuboid| editor.paint(game, cuboid)),
            Some(_) => editor.fill_selection(game, None),
            None => {}
        }
        editor.is_pasting |= !editor.clipboard.is_empty() && ui.button("Paste").clicked();
        if editor.tool == Tool::Start
            && editor.map().start.is_some()
            && ui.button("Start on the first road").clicked()
        {
            editor.edit(game, |map| map.start = None);
        }
    });
    if palette::show(ui, &mut editor.brush) && matches!(editor.tool, Tool::Erase | Tool::Start) {
        editor.tool = Tool::Place;
    }
}

fn track(ui: &mut Ui, editor: &mut Editor, game: &mut Game) {
    let map = editor.map();
    let before = (map.title.clone(), map.environment.clone(), map.laps);
    let (mut title, mut environment, mut laps) = before.clone();
    let typing = ui.add(
        egui::TextEdit::singleline(&mut title)
            .hint_text("Title")
            .char_limit(48)
            .font(egui::TextStyle::Heading),
    );
    ui.horizontal(|ui| {
        egui::ComboBox::from_id_salt("environment")
            .selected_text(&*environment)
            .show_ui(ui, |ui| {
                for name in game.player.library.names(Environment::FOLDER, &["ron"]) {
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
    if (&title, &environment, laps) != (&before.0, &before.1, before.2) {
        editor.is_dragging |=
            typing.changed() && title.chars().count() > 1 && editor.file.has_changes;
        editor.edit(game, |map| {
            (map.title, map.environment, map.laps) = (title, environment, laps)
        });
    }
    ui.label(format!(
        "Cursor: {} east, {} up, {} south\n{} blocks",
        editor.cursor.x,
        editor.cursor.y,
        editor.cursor.z,
        editor.track().grid.blocks
    ));
    ui.separator();
    validation(ui, editor);
    editor
        .map()
        .medals
        .inspect(|medals| drop(ui.label(describe(medals))));
    let wide = |ui: &mut Ui, label: &str| {
        ui.add_sized([WIDTH, 22.0], egui::Button::new(label))
            .clicked()
    };
    for (label, from_cursor) in [
        ("Drive (T)", false),
        ("Drive from the cursor (Shift+T)", true),
    ] {
        if wide(ui, label) {
            editor.drive(game, from_cursor);
        }
    }
    if editor.solver.0.is_running() {
        ui.add(
            egui::ProgressBar::new(editor.solver.1.elapsed().as_secs_f32() / SOLVER_SECONDS)
                .text("Solving"),
        );
    } else if !editor.course.lacks_a_finish() && wide(ui, "Validate with the solver") {
        editor.solve();
    }
    ui.separator();
    for (label, is_redo) in [("Undo (Ctrl+Z)", false), ("Redo (Ctrl+Y)", true)] {
        if wide(ui, label) {
            editor.undo(game, is_redo);
        }
    }
    if wide(
        ui,
        if editor.file.has_changes {
            "Save * (Ctrl+S)"
        } else {
            "Save (Ctrl+S)"
        },
    ) {
        editor.save(game, false);
    }
    if wide(ui, "Save a copy") {
        editor.write(game, true);
    }
    let drafts = editor.file.other_drafts.len();
    if drafts > 0 && wide(ui, &format!("Drafts ({drafts})")) {
        editor.file.find_drafts(&game.player);
        if !editor.file.other_drafts.is_empty() {
            editor.question = Some(Question::Recover(0));
        }
    }
    if wide(ui, "Leave (Esc)") {
        (editor.selection, editor.is_pasting) = (None, false);
        editor.back_out(game);
    }
}

/// Says whether the track is validated, and by whom.
fn validation(ui: &mut Ui, editor: &Editor) {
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
}

/// A line for each draft, to choose one by.
fn choose_draft(ui: &mut Ui, drafts: &[StoredDraft], chosen: &mut usize) {
    egui::ScrollArea::vertical()
        .max_height(240.0)
        .show(ui, |ui| {
            for (number, draft) in drafts.iter().enumerate() {
                let contents = match &draft.map {
                    Ok(map) if map.title.is_empty() => "Untitled",
                    Ok(map) => &map.title,
                    Err(_) => "Unreadable",
                };
                let origin = if draft.is_of_this_track {
                    ""
                } else {
                    ", from another track"
                };
                let label = format!("{contents}, {}{origin}", age(&draft.path));
                ui.radio_value(chosen, number, RichText::new(label).size(16.0));
            }
        });
    ui.separator();
}

fn describe(
    Medals {
        gold,
        silver,
        bronze,
    }: &Medals,
) -> String {
    format!("Gold {gold} s, silver {silver} s, bronze {bronze} s")
}

/// Enter gives the first answer, which loses nothing, and Esc the last.
fn ask(ui: &mut Ui, mut question: Question, editor: &mut Editor, game: &mut Game) {
    let (text, answers): (String, &[&str]) = match &question {
        Question::Recover(_) => (
            "There is unsaved work from before.".into(),
            &["Recover it", "Throw it away", "Not now"],
        ),
        Question::Overwrite => (
            "The file has been changed by something else since it was opened.".into(),
            &["Save a copy", "Overwrite it", "Cancel"],
        ),
        Question::Leave => (
            "The track has changes that are not saved.".into(),
            &["Save and leave", "Leave without saving", "Stay"],
        ),
        Question::Medals(medals) => (
            format!("Validated! Use these medals?\n{}", describe(medals)),
            &["Use them", "No"],
        ),
    };
    ui.heading(text);
    if let Question::Recover(chosen) = &mut question {
        choose_draft(ui, &editor.file.other_drafts, chosen);
    }
    let clicked = ui
        .horizontal(|ui| {
            (0..answers.len())
                .filter(|&number| {
                    ui.button(RichText::new(answers[number]).size(16.0))
                        .clicked()
                })
                .last()
        })
        .inner;
    let keys = [(Key::Enter, 0), (Key::Escape, answers.len() - 1)];
    let pressed = keys
        .into_iter()
        .find(|(key, _)| ui.input_mut(|input| input.consume_key(default(), *key)))
        .map(|(_, number)| number);
    match (question, clicked.or(pressed)) {
        (question, None) => editor.question = Some(question),
        (Question::Recover(chosen), Some(answer @ (0 | 1))) => {
            let outcome = if answer == 0 {
                editor.recover(game, chosen)
            } else {
                drafts::remove(&editor.file.other_drafts[chosen].path)
            };
            game.notices.report(outcome);
            editor.file.find_drafts(&game.player);
        }
        (Question::Overwrite, Some(0)) => editor.write(game, true),
        (Question::Overwrite, Some(1)) => editor.save(game, true),
        (Question::Leave, Some(answer @ (0 | 1))) => {
            if answer == 0 {
                editor.save(game, false);
            } else {
                game.notices.report(editor.file.discard_own_draft());
            }
            if answer == 1 || !editor.file.has_changes {
                Editor::close(game);
            }
        }
        (Question::Medals(medals), Some(0)) => editor.edit(game, |map| map.medals = Some(medals)),
        _ => {}
    }
}
