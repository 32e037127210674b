//! What menus are made of. They are drawn in immediate mode over the running picture, in the game's own font, and
//! keys, pad and mouse each reach everything.
//!
//! A menu is one system, added with [`AddMenu::add_menu`], that calls the widgets of the [`Menu`] resource.

mod backdrop;
mod focus;
mod frame;
mod list;
mod painter;
mod widgets;

use bevy::prelude::*;

pub(crate) use self::{
    backdrop::Backdrop,
    focus::{Item, Menu},
    frame::{AddMenu, MenuScreens},
    list::{ListRow, PAGE_SIZE},
    painter::{CENTRE_X, area},
    widgets::CardRow,
};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((frame::plugin, backdrop::plugin));
}
