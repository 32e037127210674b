//! A photo's size: presets, and a dialog in which any other is typed, or dialled digit by digit with a pad or a mouse.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use crate::{
    content::image::MAX_SIDE,
    game::{
        controls::{DevicePresses, Presses},
        menu::{CENTRE_X, Menu, area},
        schedule::FrameSet,
        states::Screen,
        ui::{AMBER, INK, MIST, RED, SLATE, WHITE},
    },
};

pub(super) const PRESETS: [UVec2; 7] = [
    uvec2(1920, 1080),
    uvec2(2560, 1440),
    uvec2(3840, 2160),
    uvec2(7680, 4320),
    uvec2(5120, 1440),
    uvec2(2160, 2160),
    uvec2(1080, 1920),
];

const DIGITS_PER_SIDE: usize = 4;
const PLACE_VALUES: [u32; DIGITS_PER_SIDE] = [1000, 100, 10, 1];
/// Any of these, typed after the width, moves on to the height.
const SEPARATORS: [char; 4] = ['x', 'X', '*', ','];

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PhotoSize>()
        .add_systems(OnExit(Screen::Photo), close_dialog)
        .add_systems(
            Update,
            edit.run_if(in_state(Screen::Photo))
                .in_set(FrameSet::Navigate),
        );
}

#[derive(Resource)]
pub(super) struct PhotoSize {
    pub pixels: UVec2,
    /// While there is one, the dialog is open.
    editor: Option<SizeEditor>,
}

impl Default for PhotoSize {
    fn default() -> Self {
        Self {
            pixels: PRESETS[0],
            editor: None,
        }
    }
}

impl PhotoSize {
    pub fn open_dialog(&mut self) {
        self.editor = Some(SizeEditor {
            size: self.pixels,
            cursor: 0,
            is_typing: false,
        });
    }

    pub fn has_dialog(&self) -> bool {
        self.editor.is_some()
    }

    /// A size that no image can have leaves the dialog open.
    fn accept(&mut self) {
        if let Some(editor) = self.editor.take_if(|editor| editor.is_valid()) {
            self.pixels = editor.size;
        }
    }
}

struct SizeEditor {
    size: UVec2,
    /// The digit that up and down change, counted through the width and on into the height.
    cursor: usize,
    /// Until then, a typed digit replaces the whole of the cursor's side.
    is_typing: bool,
}

impl SizeEditor {
    fn is_valid(&self) -> bool {
        self.size.min_element() > 0 && self.size.max_element() <= MAX_SIDE as u32
    }

    fn type_in(&mut self, letter: char) {
        let side = self.cursor / DIGITS_PER_SIDE;
        if let Some(digit) = letter.to_digit(10) {
            let kept = if self.is_typing { self.size[side] } else { 0 };
            // A fifth digit is kept too, so that the size is refused and not cut short.
            if kept < 10 * PLACE_VALUES[0] {
                self.size[side] = 10 * kept + digit;
            }
        } else if letter == DevicePresses::BACKSPACE {
            self.size[side] /= 10;
        } else {
            if SEPARATORS.contains(&letter) {
                self.move_cursor(DIGITS_PER_SIDE);
            }
            return;
        }
        self.cursor = (side + 1) * DIGITS_PER_SIDE - 1;
        self.is_typing = true;
    }

    fn step(&mut self, step: IVec2) {
        if step.y != 0 {
            self.dial(self.cursor, -step.y);
        } else if step.x != 0 {
            let cursor = (self.cursor as i32 + step.x).rem_euclid(2 * DIGITS_PER_SIDE as i32);
            self.move_cursor(cursor as usize);
        }
    }

    fn move_cursor(&mut self, cursor: usize) {
        self.cursor = cursor;
        self.is_typing = false;
    }

    /// Turns one digit up or down, round from 9 to 0, and leaves the others as they are.
    fn dial(&mut self, index: usize, way: i32) {
        self.move_cursor(index);
        let place_value = PLACE_VALUES[index % DIGITS_PER_SIDE];
        let old = self.digit(index);
        let new = (old as i32 + way).rem_euclid(10) as u32;
        let side = &mut self.size[index / DIGITS_PER_SIDE];
        *side = *side - old * place_value + new * place_value;
    }

    /// The first digit of a side that is too long holds all that is over.
    fn digit(&self, index: usize) -> u32 {
        let place = index % DIGITS_PER_SIDE;
        let shifted = self.size[index / DIGITS_PER_SIDE] / PLACE_VALUES[place];
        if place == 0 { shifted } else { shifted % 10 }
    }
}

fn close_dialog(mut size: ResMut<PhotoSize>) {
    size.editor = None;
}

/// While the dialog is open, every press goes to it.
fn edit(mut size: ResMut<PhotoSize>, frame: Res<DevicePresses>, mut presses: ResMut<Presses>) {
    let Some(editor) = &mut size.editor else {
        return;
    };
    let presses = presses.take();
    for letter in frame.typed.chars() {
        editor.type_in(letter);
    }
    editor.step(presses.step);

    if presses.accept {
        size.accept();
    } else if presses.back {
        size.editor = None;
    }
}

pub(super) fn draw_dialog(mut menu: ResMut<Menu>, mut size: ResMut<PhotoSize>) {
    let Some(editor) = &mut size.editor else {
        return;
    };
    menu.centre_panel(340.0, "SIZE OF THE PHOTO");
    let is_accepted = menu.footer_button(330.0, 80.0, "OK");
    for index in 0..2 * DIGITS_PER_SIDE {
        draw_digit(&mut menu, editor, index);
    }
    menu.text_centred(144.0, 2.0, MIST, "X");

    let colour = if editor.is_valid() { MIST } else { RED };
    let limits = format!("EACH SIDE HAS 1 TO {MAX_SIDE} PIXELS");
    menu.text_centred(210.0, 1.0, colour, &limits);
    let how = if menu.presses.is_on_pad {
        "LEFT, RIGHT: DIGIT   UP, DOWN: CHANGE IT"
    } else {
        "TYPE A SIZE SUCH AS 800X600, OR USE THE ARROWS"
    };
    menu.text_centred(226.0, 1.0, WHITE, how);
    menu.hints(CENTRE_X, Align::Center, "OK", None);

    if menu.back_button(230.0) {
        size.editor = None;
    } else if is_accepted {
        size.accept();
    }
}

/// A digit, between buttons that turn it up and down.
fn draw_digit(menu: &mut Menu, editor: &mut SizeEditor, index: usize) {
    const PITCH: f32 = 32.0;
    const WIDTH: f32 = 28.0;

    let gaps = index + index / DIGITS_PER_SIDE;
    let left = 178.0 + PITCH * gaps as f32;
    if menu.button(area(left, 110.0, WIDTH, 18.0), 1.0, "+") {
        editor.dial(index, 1);
    }
    if menu.button(area(left, 174.0, WIDTH, 18.0), 1.0, "-") {
        editor.dial(index, -1);
    }

    let (background, colour) = if index == editor.cursor {
        (AMBER, INK)
    } else {
        (SLATE, WHITE)
    };
    menu.fill(area(left, 132.0, WIDTH, 38.0), background);
    let top = pos2(left + WIDTH / 2.0, 144.0);
    let digit = editor.digit(index).to_string();
    menu.text(top, Align::Center, 2.0, colour, &digit);
}
