//! Draws shapes and text in the menus' own units: 640 by 360, scaled to fit the window and centred in it.

use std::{ops::RangeInclusive, sync::Arc};

use bevy_egui::egui::{self, Align, Align2, Color32, Mesh, Painter, Pos2, Rect, Vec2, pos2, vec2};

use crate::content::icon::Icon;
use crate::{
    content::font::{Font, ROWS},
    game::ui::{INK, UiContext, WHITE, to_egui},
    world::Course,
};

pub(super) const SIZE: Vec2 = vec2(640.0, 360.0);
pub(crate) const CENTRE_X: f32 = SIZE.x / 2.0;
/// Half the height of a letter of size 1.
pub(super) const HALF_LETTER: f32 = 3.5;
const MIN_SCALE: f32 = 0.01;
/// Text that is larger than this is in italics.
const MAX_UPRIGHT_SIZE: f32 = 1.5;
/// No more of a text than this is measured, so that a very long one costs little.
const MAX_LETTERS: usize = 120;
const MAX_WORDS: usize = 40;
/// Kana and kanji, which are written with no spaces between words.
const UNSPACED_LETTERS: RangeInclusive<char> = '\u{3040}'..='\u{9fff}';

pub(crate) fn area(x: f32, y: f32, width: f32, height: f32) -> Rect {
    Rect::from_min_size(pos2(x, y), vec2(width, height))
}

pub(crate) struct MenuPainter {
    pub(super) context: UiContext,
    painter: Painter,
    /// Its font is the menus' too.
    course: Arc<Course>,
    /// egui's points to one unit.
    scale: f32,
    /// Where the menu's middle is in the window.
    middle: Pos2,
}

impl MenuPainter {
    /// `size` shrinks the menu if it is under 1. It keeps out of `right_margin` points at the window's right.
    pub(super) fn new(
        context: &UiContext,
        course: Arc<Course>,
        size: f32,
        right_margin: f32,
    ) -> Self {
        let window = context.content_rect();
        let scale = (window.size() / SIZE).min_elem() * size.min(1.0);
        let widest_scale = (window.width() - right_margin) / SIZE.x;
        Self {
            context: context.clone(),
            painter: context.layer_painter(egui::LayerId::background()),
            course,
            scale: scale.min(widest_scale).max(MIN_SCALE),
            middle: window.center() - vec2(right_margin / 2.0, 0.0),
        }
    }

    /// Moves all that is drawn from now on to the bottom of the window, and so many units past it.
    pub fn anchor_to_bottom(&mut self, units_past: f32) {
        self.middle.y =
            self.context.content_rect().bottom() + (units_past - SIZE.y / 2.0) * self.scale;
    }

    /// All that is drawn from now on lies over egui's own windows, and stays put whatever the menu has done.
    pub fn move_to_top(&mut self) {
        let layer = egui::LayerId::new(egui::Order::Tooltip, "over the menu".into());
        self.painter = self.context.layer_painter(layer);
        self.middle.y = self.context.content_rect().center().y;
    }

    /// egui's points to one unit.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// Draws an icon round a point. `size` is the units to one of its pixels.
    pub fn icon(&self, centre: Pos2, size: f32, icon: &Icon) {
        let dot = self.dot_size(size);
        let half_side = (icon.side() / 2) as f32 * dot;
        let corner = self.point_in_window(centre) - Vec2::splat(half_side);
        let mut mesh = Mesh::default();
        for run in icon.runs() {
            let start = corner + vec2(run.x as f32, run.y as f32) * dot;
            mesh.add_colored_rect(
                Rect::from_min_size(start, vec2(run.length as f32, 1.0) * dot),
                to_egui(run.colour),
            );
        }
        self.painter.add(mesh);
    }

    /// The mouse, in the menu's units, unless it is over one of egui's own windows.
    pub fn pointer(&self) -> Option<Pos2> {
        if self.context.has_pointer() {
            return None;
        }
        let point = self.context.pointer_latest_pos()?;
        Some(((point - self.middle) / self.scale + SIZE / 2.0).to_pos2())
    }

    /// Where in an area the mouse is being held down, or has just been clicked.
    pub fn pointer_down_in(&self, rect: Rect) -> Option<Pos2> {
        let is_down = self
            .context
            .input(|input| input.pointer.primary_down() || input.pointer.primary_clicked());
        self.pointer()
            .filter(|&point| is_down && rect.contains(point))
    }

    pub fn fill(&self, rect: Rect, colour: Color32) {
        self.painter
            .rect_filled(self.rect_in_window(rect), 0.0, colour);
    }

    /// Darkens the picture behind an area, which may reach past the window.
    pub fn shade(&self, rect: Rect, opacity: f32) {
        self.fill(rect, INK.gamma_multiply(opacity));
    }

    /// The image is cropped to fill the area.
    pub fn image(&self, rect: Rect, texture: &egui::TextureHandle) {
        let ratio = rect.size() / texture.size_vec2();
        let uv = Rect::from_center_size(pos2(0.5, 0.5), ratio / ratio.max_elem());
        self.painter
            .image(texture.id(), self.rect_in_window(rect), uv, WHITE);
    }

    /// A disc with an outline and an inner ring.
    pub fn coin(&self, centre: Pos2, radius: f32, colour: Color32) {
        let centre = self.point_in_window(centre);
        let radius = radius * self.scale;
        self.painter
            .circle(centre, radius, colour, (self.scale * 1.5, INK));
        self.painter
            .circle_stroke(centre, 0.72 * radius, (self.scale, INK.gamma_multiply(0.3)));
    }

    /// `at` is level with the top of the letters, and `size` is the units to one dot of the font.
    pub fn text(&self, at: Pos2, align: Align, size: f32, colour: Color32, text: &str) {
        let dot = self.dot_size(size);
        // Letters that came out smaller than was asked for stay centred on the same line.
        let top = self.point_in_window(at + vec2(0.0, HALF_LETTER * (size - dot / self.scale)));

        // The interface tests load such a font, since they can read only what egui writes.
        if !self.font().has_alphabet() {
            let middle = top + vec2(0.0, dot * HALF_LETTER);
            let font = egui::FontId::proportional(dot * 10.0);
            self.painter
                .text(middle, Align2([align, Align::Center]), text, font, colour);
            return;
        }

        let left_dots = (self.text_width(text, 1.0) * align.to_factor()).round();
        let origin = top - vec2(left_dots * dot, 0.0);
        let mut mesh = Mesh::default();
        if colour != INK {
            let pixels = self.context.pixels_per_point();
            let shadow_drop = (dot * pixels * 0.6).ceil() / pixels;
            self.add_letters(&mut mesh, origin + vec2(0.0, shadow_drop), size, INK, text);
        }
        self.add_letters(&mut mesh, origin, size, colour, text);
        self.painter.add(mesh);
    }

    /// Text of size 1 that starts at `x`.
    pub fn text_left(&self, x: f32, y: f32, colour: Color32, text: &str) {
        self.text(pos2(x, y), Align::Min, 1.0, colour, text);
    }

    /// Text of size 1 that ends at `x`.
    pub fn text_right(&self, x: f32, y: f32, colour: Color32, text: &str) {
        self.text(pos2(x, y), Align::Max, 1.0, colour, text);
    }

    /// Text in the middle of the menu.
    pub fn text_centred(&self, y: f32, size: f32, colour: Color32, text: &str) {
        self.text(pos2(CENTRE_X, y), Align::Center, size, colour, text);
    }

    pub fn text_width(&self, text: &str, size: f32) -> f32 {
        self.font().width(text) as f32 * size
    }

    /// Cuts text short to fit a width.
    pub fn truncate(&self, text: &str, size: f32, width: f32) -> String {
        let fits = |text: &str| self.text_width(text, size) <= width;
        let mut text: String = text
            .chars()
            .take(MAX_LETTERS)
            .filter(|letter| !letter.is_control())
            .collect();
        if fits(&text) {
            return text;
        }
        while !text.is_empty() && !fits(&format!("{text}..")) {
            text.pop();
        }
        text + ".."
    }

    /// Breaks text into lines that fit a width.
    pub fn wrap(&self, text: &str, size: f32, width: f32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace().take(MAX_WORDS) {
            if let Some(line) = lines.last_mut() {
                let longer = format!("{line} {word}");
                if self.text_width(&longer, size) <= width {
                    *line = longer;
                    continue;
                }
            }
            if word.contains(|letter| UNSPACED_LETTERS.contains(&letter)) {
                lines.extend(self.break_between_letters(word, size, width));
            } else {
                lines.push(self.truncate(word, size, width));
            }
        }
        lines
    }

    fn break_between_letters(&self, word: &str, size: f32, width: f32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for letter in word.chars().take(MAX_LETTERS) {
            match lines.last_mut() {
                Some(line) if self.text_width(&format!("{line}{letter}"), size) <= width => {
                    line.push(letter);
                }
                _ => lines.push(letter.into()),
            }
        }
        lines
    }

    fn font(&self) -> &Font {
        &self.course.font
    }

    /// The points to one dot of the font. Whole pixels keep letters crisp, unless the window is too small for that.
    fn dot_size(&self, size: f32) -> f32 {
        let pixels_per_point = self.context.pixels_per_point();
        let exact = size * self.scale * pixels_per_point;
        let pixels = if exact < 1.0 {
            exact
        } else {
            (exact + 0.15).floor()
        };
        pixels / pixels_per_point
    }

    /// Adds a rectangle for each horizontal run of dots.
    fn add_letters(&self, mesh: &mut Mesh, origin: Pos2, size: f32, colour: Color32, text: &str) {
        let pixels = self.context.pixels_per_point();
        let dot = self.dot_size(size);
        // In a tiny window a dot is less than a pixel, and then so is a step.
        let steps_per_dot = ((dot * pixels).round() as i32).max(1);
        let step = dot / steps_per_dot as f32;
        let baseline = ROWS as i32 * steps_per_dot;
        for run in self.font().scaled_runs(text, steps_per_dot) {
            let slant = if size > MAX_UPRIGHT_SIZE {
                let rise_dots = (baseline - run.max.y) as f32 / steps_per_dot as f32;
                (rise_dots * dot * pixels / 5.0).floor() / pixels
            } else {
                0.0
            };
            let corner = origin + vec2(run.min.x as f32 * step + slant, run.min.y as f32 * step);
            let extent = vec2(run.width() as f32, run.height() as f32) * step;
            mesh.add_colored_rect(Rect::from_min_size(corner, extent), colour);
        }
    }

    /// Rounded to a whole pixel.
    pub fn point_in_window(&self, point: Pos2) -> Pos2 {
        let pixels = self.context.pixels_per_point();
        let exact = self.middle + (point.to_vec2() - SIZE / 2.0) * self.scale;
        (exact * pixels).round() / pixels
    }

    fn rect_in_window(&self, rect: Rect) -> Rect {
        Rect::from_min_max(
            self.point_in_window(rect.min),
            self.point_in_window(rect.max),
        )
    }
}
