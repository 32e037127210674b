//! Buttons, choices, headings and the rest of what the menus are made of.

use std::path::Path;

use bevy_egui::egui::{Align, Color32, Pos2, Rect, pos2, vec2};

use super::board::*;
use crate::{content::medals::Medal, render::medal_colour};

/// The colours of an item's back and of its words.
pub fn inks(is_chosen: bool) -> (Color32, Color32) {
    if is_chosen {
        (AMBER, INK)
    } else {
        (SLATE, WHITE)
    }
}

impl Board<'_> {
    /// Small words, cut to fit, level with the middle of an area.
    pub fn label(&self, rect: Rect, align: Align, colour: Color32, text: &str) {
        let x = rect.left() + 5.0 + (rect.width() - 10.0) * align.to_factor();
        self.write(
            pos2(x, rect.center().y - 3.5),
            align,
            1.0,
            colour,
            &self.clipped(text, 1.0, rect.width() - 8.0),
        );
    }

    pub fn button(&mut self, rect: Rect, size: f32, label: &str) -> bool {
        let (is_chosen, is_pressed) = self.item(rect);
        let (back, front) = inks(is_chosen);
        self.fill(rect, back);
        self.write(
            rect.center() - vec2(0.0, 3.5 * size),
            Align::Center,
            size,
            front,
            &self.clipped(label, size, rect.width() - 4.0),
        );
        is_pressed
    }

    /// A button that must be pressed twice running. `presses` counts them.
    pub fn sure(&mut self, rect: Rect, presses: &mut usize, labels: [&str; 2]) -> bool {
        let is_pressed = self.button(rect, 1.0, labels[*presses]);
        *presses = if self.chosen + 1 == self.count() {
            (*presses + usize::from(is_pressed)) % 2
        } else {
            0
        };
        is_pressed && *presses == 0
    }

    /// Buttons like the first, each a step on. Returns the one that was pressed.
    pub fn buttons(
        &mut self,
        first: Rect,
        step: [f32; 2],
        size: f32,
        labels: &[&str],
    ) -> Option<usize> {
        let rect = |number: usize| first.translate(vec2(step[0], step[1]) * number as f32);
        (0..labels.len())
            .filter(|&number| self.button(rect(number), size, labels[number]))
            .last()
    }

    /// A value between arrows. Returns -1 or 1 to step it; a press also steps it on.
    pub fn choice(&mut self, rect: Rect, label: &str, value: &str) -> i32 {
        let (is_chosen, is_pressed) = self.item(rect);
        let ((back, front), field) = (
            inks(is_chosen),
            rect.with_min_x(rect.right() - (0.55 * rect.width()).min(130.0)),
        );
        self.fill(rect, back);
        self.label(rect, Align::Min, front, label);
        for (align, text) in [(Align::Min, "<"), (Align::Center, value), (Align::Max, ">")] {
            self.label(field, align, if is_chosen { INK } else { CYAN }, text);
        }
        match is_pressed {
            true if !self.presses.accept
                && self
                    .held_in(field.with_max_x(field.left() + 30.0))
                    .is_some() =>
            {
                -1
            }
            true => 1,
            false if is_chosen => std::mem::take(&mut self.presses.step.x),
            false => 0,
        }
    }

    /// Darkens the left of the window, up to `right` on the board, under a heading.
    pub fn page(&self, right: f32, heading: &str) {
        self.shade(area(-4000.0, -4000.0, 4000.0 + right, 9000.0), 0.97);
        self.write(pos2(16.0, 12.0), Align::Min, 3.0, AMBER, heading);
    }

    /// A dark strip down the middle of the window, with a heading.
    pub fn panel(&self, width: f32, heading: &str) {
        self.shade(area((SIZE.x - width) / 2.0, -4000.0, width, 9000.0), 0.985);
        self.write(
            pos2(SIZE.x / 2.0, 14.0),
            Align::Center,
            2.0,
            WHITE,
            &self.clipped(heading, 2.0, width - 20.0),
        );
        self.fill(
            area((SIZE.x - width) / 2.0 + 20.0, 34.0, width - 40.0, 2.0),
            AMBER,
        );
    }

    /// A line of small words that can be read over any picture.
    pub fn plate(&self, at: Pos2, align: Align, colour: Color32, text: &str) {
        let width = self.width(text) + 12.0;
        self.fill(
            area(
                at.x - width * align.to_factor(),
                at.y,
                width,
                if text.is_empty() { 0.0 } else { 17.0 },
            ),
            INK,
        );
        self.write(
            pos2(at.x + 6.0 - 12.0 * align.to_factor(), at.y + 5.0),
            align,
            1.0,
            colour,
            text,
        );
    }

    /// What accepting does here, and what the second action does, if anything.
    pub fn hints(&self, x: f32, align: Align, accept: &str, other: &str) {
        let keys = if self.presses.is_on_pad {
            ["A", "X", "B"]
        } else {
            ["ENTER", "V", "ESC"]
        };
        let hints = keys
            .into_iter()
            .zip([accept, other, "BACK"])
            .filter(|(_, what)| !what.is_empty());
        self.write(
            pos2(x, 346.0),
            align,
            1.0,
            MIST,
            &hints
                .map(|(key, what)| format!("{key}: {what}"))
                .collect::<Vec<_>>()
                .join("   "),
        );
    }

    /// The button that leaves a page, or the key for it.
    pub fn back(&mut self, left: f32) -> bool {
        self.button(area(left, 322.0, 80.0, 18.0), 1.0, "BACK") || self.presses.back
    }

    /// It has its letter too, for those who cannot tell the colours apart.
    pub fn medal(&self, centre: Pos2, radius: f32, medal: Option<Medal>) {
        self.disc(
            centre,
            radius,
            medal.map_or(SLATE.lerp_to_gamma(MIST, 0.25), |medal| {
                colour(medal_colour(medal))
            }),
        );
        let size = (radius / 7.0).floor().max(1.0);
        self.write(
            centre - vec2(0.0, 3.5 * size),
            Align::Center,
            size,
            INK,
            medal.map_or("", |medal| &medal.name()[..1]),
        );
    }

    /// For a wait of unknown length.
    pub fn progress(&self, label: &str, seconds: f32) {
        self.fill(area(220.0, 160.0, 200.0, 40.0), INK);
        self.write(pos2(320.0, 167.0), Align::Center, 1.5, WHITE, label);
        self.fill(area(230.0, 185.0, 180.0, 7.0), SLATE);
        self.fill(
            area(230.0, 185.0, 180.0 * seconds / (seconds + 0.4), 7.0),
            AMBER,
        );
    }
}

/// The value so many steps on from the present one, going round.
pub fn cycle<T: Copy + PartialEq>(values: &[T], now: T, step: i32) -> T {
    let place = values
        .iter()
        .position(|&value| value == now)
        .map_or(0, |place| place as i32 + step);
    values[place.rem_euclid(values.len() as i32) as usize]
}

/// How long ago a file was written, in words.
pub fn age(path: &Path) -> String {
    let written = path.metadata().and_then(|file| file.modified()).ok();
    match written
        .and_then(|time| time.elapsed().ok())
        .map_or(0, |age| age.as_secs() / 60)
    {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
