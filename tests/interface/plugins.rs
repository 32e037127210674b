//! The game works with the editor's plugin left out, and with the tools'.

use std::path::Path;

use bevy::prelude::*;
use overdraw::game::{self, Screen, tools::ToolPanel};

use super::{Rig, legible_home, load, race_on};
use crate::support::root;

/// Sets a record and goes back to the title, in a game that has only this one of its optional plugins.
fn race_with(home: &Path, plugin: fn(&mut App)) -> Rig {
    let mut app = load(home, &[home, root()], &race_on("stunt/sprint"));
    app.add_plugins((game::plugin, plugin));
    let mut rig = Rig::start(app);

    rig.sprint();
    rig.find("NEW RECORD");
    rig.click("MENU");
    rig.find("FREE PLAY");
    assert_eq!(rig.screen(), Screen::Title);
    rig
}

#[test]
fn without_the_editor_a_race_is_won_and_the_title_does_not_offer_it() {
    let home = legible_home();
    let mut rig = race_with(home.path(), game::tools::plugin);
    assert!(!rig.shows("TRACK EDITOR"));
    rig.keys(&[KeyCode::F1]);
    rig.find("Inspector");
}

#[test]
fn without_the_tools_a_race_is_won_and_the_editor_opens() {
    let home = legible_home();
    let mut rig = race_with(home.path(), game::editor::plugin);
    assert!(!rig.app.world().contains_resource::<ToolPanel>());
    rig.click("TRACK EDITOR");
    rig.click("+ NEW TRACK");
    rig.find("Drive (T)");
}
