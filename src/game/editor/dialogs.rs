//! The editor's modal dialogs. In each, Enter gives the first answer, which loses nothing, and Esc the last.

use bevy::prelude::*;
use bevy_egui::egui::{self, Key, Modifiers, RichText, Ui};

use super::{
    drafts::{self, StoredDraft},
    file::SaveAs,
    state::{Dialog, EditorIo, EditorState},
};
use crate::{content::medals::Medals, game::ui::file_age};

const TEXT_SIZE: f32 = 16.0;

#[derive(Clone, Copy)]
enum Answer {
    /// With the draft's index.
    RecoverDraft(usize),
    DeleteDraft(usize),
    Save(SaveAs),
    SaveAndLeave,
    LeaveUnsaved,
    UseMedals(Medals),
    Cancel,
}

pub(super) fn draw(mut editor: ResMut<EditorState>, mut io: EditorIo) {
    let Some(mut dialog) = editor.dialog.take() else {
        return;
    };
    let modal = egui::Modal::new("dialog".into());
    let shown = modal.show(&io.context, |ui| {
        ask(ui, &mut dialog, &editor.file.other_drafts)
    });
    match shown.inner {
        Some(answer) => act(answer, &mut editor, &mut io),
        None => editor.dialog = Some(dialog),
    }
}

pub(super) fn describe_medals(medals: &Medals) -> String {
    format!(
        "Gold {} s, silver {} s, bronze {} s",
        medals.gold, medals.silver, medals.bronze
    )
}

fn ask(ui: &mut Ui, dialog: &mut Dialog, drafts: &[StoredDraft]) -> Option<Answer> {
    let answers: &[(&str, Answer)] = match dialog {
        Dialog::RecoverDraft { chosen } => {
            ui.heading("There is unsaved work from before.");
            draft_list(ui, drafts, chosen);
            &[
                ("Recover it", Answer::RecoverDraft(*chosen)),
                ("Throw it away", Answer::DeleteDraft(*chosen)),
                ("Not now", Answer::Cancel),
            ]
        }
        Dialog::Overwrite => {
            ui.heading("The file has been changed by something else since it was opened.");
            &[
                ("Save a copy", Answer::Save(SaveAs::Copy)),
                ("Overwrite it", Answer::Save(SaveAs::SameFile)),
                ("Cancel", Answer::Cancel),
            ]
        }
        Dialog::Leave => {
            ui.heading("The track has changes that are not saved.");
            &[
                ("Save and leave", Answer::SaveAndLeave),
                ("Leave without saving", Answer::LeaveUnsaved),
                ("Stay", Answer::Cancel),
            ]
        }
        Dialog::UseMedals(medals) => {
            ui.heading(format!(
                "Validated! Use these medals?\n{}",
                describe_medals(medals)
            ));
            &[
                ("Use them", Answer::UseMedals(*medals)),
                ("No", Answer::Cancel),
            ]
        }
    };

    let mut given = None;
    if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)) {
        let (_, first) = answers[0];
        given = Some(first);
    } else if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
        given = Some(Answer::Cancel);
    }
    ui.horizontal(|ui| {
        for &(label, answer) in answers {
            if ui.button(RichText::new(label).size(TEXT_SIZE)).clicked() {
                given = Some(answer);
            }
        }
    });
    given
}

fn draft_list(ui: &mut Ui, drafts: &[StoredDraft], chosen: &mut usize) {
    egui::ScrollArea::vertical()
        .max_height(240.0)
        .show(ui, |ui| {
            for (index, draft) in drafts.iter().enumerate() {
                let title = match &draft.map {
                    Ok(map) if map.title.is_empty() => "Untitled",
                    Ok(map) => &map.title,
                    Err(_) => "Unreadable",
                };
                let origin = if draft.is_of_this_track {
                    ""
                } else {
                    ", from another track"
                };
                let label = format!("{title}, {}{origin}", file_age(&draft.path));
                ui.radio_value(chosen, index, RichText::new(label).size(TEXT_SIZE));
            }
        });
    ui.separator();
}

fn act(answer: Answer, editor: &mut EditorState, io: &mut EditorIo) {
    match answer {
        Answer::RecoverDraft(index) => {
            io.notices.report(editor.recover_draft(&io.profile, index));
            editor.file.find_drafts(&io.profile);
        }
        Answer::DeleteDraft(index) => {
            io.notices
                .report(drafts::remove(&editor.file.other_drafts[index].path));
            editor.file.find_drafts(&io.profile);
        }
        Answer::Save(target) => editor.write(io, target),
        Answer::SaveAndLeave => {
            editor.save(io);
            // The save may have failed, or have a question of its own.
            if !editor.file.has_changes {
                io.close_editor();
            }
        }
        Answer::LeaveUnsaved => {
            io.notices.report(editor.file.discard_own_draft());
            io.close_editor();
        }
        Answer::UseMedals(medals) => editor.edit(io, |map| map.medals = Some(medals)),
        Answer::Cancel => {}
    }
}
