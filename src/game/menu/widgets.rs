//! Buttons, choices, headings and the rest of what the menus are made of.

use bevy_egui::egui::{Align, Color32, Pos2, Rect, pos2, vec2};

use super::{
    focus::Menu,
    painter::{CENTRE_X, HALF_LETTER, area},
};
use crate::{
    content::medals::Medal,
    game::ui::{AMBER, CYAN, INK, MIST, SLATE, WHITE, to_egui},
    render::medal_colour,
};

/// A distance that is past the edge of any window.
const OFF_SCREEN: f32 = 4000.0;

/// Widgets that can be pressed.
impl Menu {
    pub fn button(&mut self, rect: Rect, size: f32, label: &str) -> bool {
        let item = self.item(rect);
        self.fill(rect, item.background());
        let top = rect.center() - vec2(0.0, HALF_LETTER * size);
        let label = self.truncate(label, size, rect.width() - 4.0);
        self.text(top, Align::Center, size, item.text_colour(), &label);
        item.is_pressed
    }

    /// A small button in the row at the bottom of a menu.
    pub fn footer_button(&mut self, left: f32, width: f32, label: &str) -> bool {
        self.button(area(left, 322.0, width, 18.0), 1.0, label)
    }

    /// The button that leaves a screen, or the key for it.
    pub fn back_button(&mut self, left: f32) -> bool {
        self.footer_button(left, 80.0, "BACK") || self.presses.back
    }

    /// A button that must be pressed twice running. Between the presses it shows `warning`.
    pub fn confirm_button(&mut self, rect: Rect, label: &str, warning: &str) -> bool {
        let is_pressed = self.button(rect, 1.0, if self.is_confirming { warning } else { label });
        let is_confirmed = is_pressed && self.is_confirming;
        if is_confirmed || !self.is_last_item_focused() {
            self.is_confirming = false;
        } else if is_pressed {
            self.is_confirming = true;
        }
        is_confirmed
    }

    /// A value between arrows. Returns -1 or 1 to step it, and otherwise 0. A press steps it on.
    pub fn choice(&mut self, rect: Rect, label: &str, value: &str) -> i32 {
        let item = self.item(rect);
        self.fill(rect, item.background());
        self.label(rect, Align::Min, item.text_colour(), label);

        let field = rect.with_min_x(rect.right() - (0.55 * rect.width()).min(130.0));
        let colour = if item.is_focused { INK } else { CYAN };
        self.label(field, Align::Min, colour, "<");
        self.label(field, Align::Center, colour, value);
        self.label(field, Align::Max, colour, ">");

        let left_arrow = field.with_max_x(field.left() + 30.0);
        if !item.is_pressed {
            self.take_sideways_step(item)
        } else if !self.presses.accept && self.pointer_down_in(left_arrow).is_some() {
            -1
        } else {
            1
        }
    }
}

/// Widgets that only show something.
impl Menu {
    /// Small text, cut to fit, level with the middle of an area.
    pub fn label(&self, rect: Rect, align: Align, colour: Color32, text: &str) {
        let x = rect.left() + 5.0 + (rect.width() - 10.0) * align.to_factor();
        let text = self.truncate(text, 1.0, rect.width() - 8.0);
        self.text(
            pos2(x, rect.center().y - HALF_LETTER),
            align,
            1.0,
            colour,
            &text,
        );
    }

    /// A line of small text on a dark box, which can be read over any picture.
    pub fn caption(&self, at: Pos2, align: Align, colour: Color32, text: &str) {
        const PADDING: f32 = 6.0;

        if text.is_empty() {
            return;
        }
        let width = self.text_width(text, 1.0) + 2.0 * PADDING;
        self.fill(
            area(at.x - width * align.to_factor(), at.y, width, 17.0),
            INK,
        );
        let x = at.x + PADDING - 2.0 * PADDING * align.to_factor();
        self.text(pos2(x, at.y + 5.0), align, 1.0, colour, text);
    }

    /// Darkens the window from its left edge to `right`, under a heading.
    pub fn left_panel(&self, right: f32, heading: &str) {
        self.shade(
            Rect::from_x_y_ranges(-OFF_SCREEN..=right, -OFF_SCREEN..=OFF_SCREEN),
            0.97,
        );
        self.text(pos2(16.0, 12.0), Align::Min, 3.0, AMBER, heading);
    }

    /// Darkens the whole window, under a heading.
    pub fn full_panel(&self, heading: &str) {
        self.left_panel(OFF_SCREEN, heading);
    }

    /// Darkens a strip down the middle of the window, under a heading.
    pub fn centre_panel(&self, width: f32, heading: &str) {
        let left = CENTRE_X - width / 2.0;
        self.shade(area(left, -OFF_SCREEN, width, 2.0 * OFF_SCREEN), 0.985);
        self.text_centred(14.0, 2.0, WHITE, &self.truncate(heading, 2.0, width - 20.0));
        self.fill(area(left + 20.0, 34.0, width - 40.0, 2.0), AMBER);
    }

    /// Darkens the window from its top down to `bottom`.
    pub fn top_panel(&self, bottom: f32) {
        self.shade(
            Rect::from_x_y_ranges(-OFF_SCREEN..=OFF_SCREEN, -OFF_SCREEN..=bottom),
            0.88,
        );
    }

    /// Darkens the window from `top` down.
    pub fn bottom_panel(&self, top: f32) {
        self.shade(
            Rect::from_x_y_ranges(-OFF_SCREEN..=OFF_SCREEN, top..=OFF_SCREEN),
            0.88,
        );
    }

    /// The names of the menus' own keys, or of their buttons if a pad is in use.
    pub fn key_names(&self) -> KeyNames {
        if self.presses.is_on_pad {
            KeyNames {
                accept: "A",
                secondary: "X",
                back: "B",
            }
        } else {
            KeyNames {
                accept: "ENTER",
                secondary: "V",
                back: "ESC",
            }
        }
    }

    /// Says what accepting does here, and what the secondary action does.
    pub fn hints(&self, x: f32, align: Align, accept: &str, secondary: Option<&str>) {
        let keys = self.key_names();
        let mut hints = format!("{}: {accept}   ", keys.accept);
        if let Some(secondary) = secondary {
            hints += &format!("{}: {secondary}   ", keys.secondary);
        }
        hints += &format!("{}: BACK", keys.back);
        self.text(pos2(x, 346.0), align, 1.0, MIST, &hints);
    }

    /// A medal, or the blank for one. It has its initial too, for those who cannot tell the colours apart.
    pub fn medal(&self, centre: Pos2, radius: f32, medal: Option<Medal>) {
        let Some(medal) = medal else {
            self.coin(centre, radius, SLATE.lerp_to_gamma(MIST, 0.25));
            return;
        };
        self.coin(centre, radius, to_egui(medal_colour(medal)));
        let size = (radius / 7.0).floor().max(1.0);
        let top = centre - vec2(0.0, HALF_LETTER * size);
        self.text(top, Align::Center, size, INK, &medal.name()[..1]);
    }

    /// For a wait of unknown length. It slows as it fills, and never reaches its end.
    pub(super) fn progress_bar(&self, label: &str, seconds: f32) {
        const HALF_FULL_SECONDS: f32 = 0.4;

        let share = seconds / (seconds + HALF_FULL_SECONDS);
        self.fill(area(220.0, 160.0, 200.0, 40.0), INK);
        self.text_centred(167.0, 1.5, WHITE, label);
        self.gauge(area(230.0, 185.0, 180.0, 7.0), share, AMBER);
    }

    /// A bar that is `share` full.
    pub fn gauge(&self, rect: Rect, share: f32, colour: Color32) {
        self.fill(rect, SLATE);
        self.fill(
            rect.with_max_x(rect.left() + rect.width() * share.clamp(0.0, 1.0)),
            colour,
        );
    }

    /// A list of labels and values on a dark card at the right of the picture. Returns where the next card can begin.
    pub fn side_card(&self, top: f32, heading: &str, rows: &[CardRow]) -> f32 {
        const PITCH: f32 = 11.0;

        if rows.is_empty() {
            return top;
        }
        let height = 24.0 + PITCH * rows.len() as f32;
        self.shade(area(404.0, top, 224.0, height), 0.97);
        self.text_left(412.0, top + 7.0, AMBER, heading);
        for (
            row,
            CardRow {
                label,
                value,
                colour,
            },
        ) in rows.iter().enumerate()
        {
            let y = top + 21.0 + PITCH * row as f32;
            let room = 202.0 - self.text_width(value, 1.0);
            self.text_left(412.0, y, *colour, &self.truncate(label, 1.0, room));
            self.text_right(620.0, y, *colour, value);
        }
        top + height + 6.0
    }
}

pub(crate) struct KeyNames {
    pub accept: &'static str,
    pub secondary: &'static str,
    pub back: &'static str,
}

pub(crate) struct CardRow {
    pub label: String,
    pub value: String,
    pub colour: Color32,
}

impl CardRow {
    pub fn new(label: impl ToString, value: impl ToString, colour: Color32) -> Self {
        Self {
            label: label.to_string(),
            value: value.to_string(),
            colour,
        }
    }
}
