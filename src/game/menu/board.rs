//! What menus are drawn on, in the game's own font and colours, and how an item on it is chosen.

use bevy_egui::egui::{self, Align, Color32, Mesh, Painter, Pos2, Rect, Vec2, pos2, vec2};

use crate::{
    content::{
        Colour,
        font::{Font, ROWS},
    },
    game::{controls::Presses, orbit::is_over_a_window},
};

pub const INK: Color32 = Color32::from_rgb(0x10, 0x14, 0x2a);
pub const SLATE: Color32 = Color32::from_rgb(0x2a, 0x32, 0x5a);
pub const WHITE: Color32 = Color32::WHITE;
pub const MIST: Color32 = Color32::from_rgb(0xb4, 0xc0, 0xe4);
pub const AMBER: Color32 = Color32::from_rgb(0xff, 0xc8, 0x3c);
pub const CYAN: Color32 = Color32::from_rgb(0x50, 0xe8, 0xff);
pub const GREEN: Color32 = Color32::from_rgb(0x6c, 0xf0, 0x8c);
pub const RED: Color32 = Color32::from_rgb(0xff, 0x64, 0x54);

/// Menus are laid out on a board of this size, which is scaled to fit the window and centred in it.
pub const SIZE: Vec2 = vec2(640.0, 360.0);

pub fn colour(colour: Colour) -> Color32 {
    let [r, g, b, _] = colour.0.to_le_bytes();
    Color32::from_rgb(r, g, b)
}

pub fn area(x: f32, y: f32, width: f32, height: f32) -> Rect {
    Rect::from_min_size(pos2(x, y), vec2(width, height))
}

pub struct Board<'a> {
    context: &'a egui::Context,
    painter: Painter,
    font: &'a Font,
    /// Points to a unit of the board.
    scale: f32,
    /// Where its middle is in the window.
    middle: Pos2,
    pub presses: Presses,
    pub chosen: usize,
    /// While it is not, nothing can be pressed.
    pub is_live: bool,
    pub was_pressed: bool,
    items: Vec<Rect>,
}

impl<'a> Board<'a> {
    pub fn new(
        context: &'a egui::Context,
        font: &'a Font,
        presses: Presses,
        chosen: usize,
        size: f32,
    ) -> Self {
        let scale = (context.content_rect().size() / SIZE).min_elem().max(0.01) * size.min(1.0);
        Self {
            context,
            painter: context.layer_painter(egui::LayerId::background()),
            font,
            scale,
            middle: context.content_rect().center(),
            presses,
            chosen,
            is_live: true,
            was_pressed: false,
            items: Vec::new(),
        }
    }

    /// Keeps out of so many points at the right of the window.
    pub fn leave_room(&mut self, points: f32) {
        self.middle.x -= points / 2.0;
        self.scale = self
            .scale
            .min((self.context.content_rect().width() - points) / SIZE.x)
            .max(0.01);
    }

    /// Moves all that is drawn from now on to the bottom of the window, and so many units past it.
    pub fn lower(&mut self, units: f32) {
        self.middle.y = self.context.content_rect().bottom() + (units - SIZE.y / 2.0) * self.scale;
    }

    fn place(&self, at: Pos2) -> Pos2 {
        let pixels = self.context.pixels_per_point();
        ((self.middle + (at.to_vec2() - SIZE / 2.0) * self.scale) * pixels).round() / pixels
    }

    fn frame(&self, rect: Rect) -> Rect {
        Rect::from_min_max(self.place(rect.min), self.place(rect.max))
    }

    pub fn fill(&self, rect: Rect, colour: Color32) {
        self.painter.rect_filled(self.frame(rect), 0.0, colour);
    }

    /// Darkens the picture behind part of the board. The rectangle may reach past the window.
    pub fn shade(&self, rect: Rect, opacity: f32) {
        self.fill(rect, INK.gamma_multiply(opacity));
    }

    /// The picture is cut to fill the area.
    pub fn picture(&self, rect: Rect, texture: &egui::TextureHandle) {
        let shares = rect.size() / texture.size_vec2();
        self.painter.image(
            texture.id(),
            self.frame(rect),
            Rect::from_center_size(pos2(0.5, 0.5), shares / shares.max_elem()),
            WHITE,
        );
    }

    pub fn disc(&self, centre: Pos2, radius: f32, colour: Color32) {
        self.painter.circle(
            self.place(centre),
            radius * self.scale,
            colour,
            (self.scale * 1.5, INK),
        );
        self.painter.circle_stroke(
            self.place(centre),
            0.72 * radius * self.scale,
            (self.scale, INK.gamma_multiply(0.3)),
        );
    }

    /// Of small letters.
    pub fn width(&self, text: &str) -> f32 {
        self.font.width(text) as f32
    }

    /// Cuts text short to fit a width.
    pub fn clipped(&self, text: &str, size: f32, width: f32) -> String {
        let fits = |text: &str| self.font.width(text) as f32 * size <= width;
        let mut text: String = text.chars().take(120).filter(|c| !c.is_control()).collect();
        if !fits(&text) {
            while !fits(&format!("{text}..")) && text.pop().is_some() {}
            text.push_str("..");
        }
        text
    }

    /// Breaks text into lines that fit a width.
    pub fn folded(&self, text: &str, size: f32, width: f32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace().take(40) {
            match lines
                .last_mut()
                .filter(|line| self.font.width(&format!("{line} {word}")) as f32 * size <= width)
            {
                Some(line) => *line += &format!(" {word}"),
                None => lines.push(self.clipped(word, size, width)),
            }
        }
        lines
    }

    /// `at` is level with the top of the letters, and `size` is the units to a pixel of the font.
    pub fn write(&self, at: Pos2, align: Align, size: f32, colour: Color32, text: &str) {
        let pixels = self.context.pixels_per_point();
        // Whole pixels keep the letters crisp, unless the window is too small for that.
        let wanted = size * self.scale * pixels;
        let dot = if wanted < 1.0 {
            wanted
        } else {
            (wanted + 0.15).floor()
        } / pixels;
        let at = at + vec2(0.0, 3.5 * (size - dot / self.scale));
        if !text.chars().all(|letter| self.font.has(letter)) {
            let font = egui::FontId::proportional(dot * 10.0);
            self.painter.text(
                self.place(at) + vec2(0.0, dot * 3.5),
                egui::Align2([align, Align::Center]),
                text,
                font,
                colour,
            );
            return;
        }
        let origin = self.place(at)
            - vec2(
                (self.font.width(text) as f32 * align.to_factor()).round() * dot,
                0.0,
            );
        let mut mesh = Mesh::default();
        let shadow =
            (colour != INK).then_some((vec2(0.0, (dot * pixels * 0.6).ceil() / pixels), INK));
        for (shift, colour) in shadow.into_iter().chain([(Vec2::ZERO, colour)]) {
            for [x, y, length] in self.font.strokes(text) {
                let slant = if size > 1.5 {
                    ((ROWS - 1 - y) as f32 * dot * pixels / 5.0).floor() / pixels
                } else {
                    0.0
                };
                let corner = origin + shift + vec2(x as f32 * dot + slant, y as f32 * dot);
                mesh.add_colored_rect(
                    Rect::from_min_size(corner, vec2(length as f32 * dot, dot)),
                    colour,
                );
            }
        }
        self.painter.add(mesh);
    }

    /// Makes an area the next item. Returns whether it is the chosen one, and whether it was pressed.
    pub fn item(&mut self, rect: Rect) -> (bool, bool) {
        let (is_moving, clicked) = self.context.input(|input| {
            (
                input.pointer.delta() != Vec2::ZERO,
                input.pointer.primary_clicked(),
            )
        });
        let is_under = self.pointer().is_some_and(|at| rect.contains(at));
        if is_under && (is_moving || clicked) {
            self.chosen = self.items.len();
        }
        let is_chosen = self.chosen == self.items.len();
        let is_pressed =
            self.is_live && ((is_under && clicked) || (is_chosen && self.presses.accept));
        self.items.push(rect);
        self.was_pressed |= is_pressed;
        (is_chosen, is_pressed)
    }

    /// On the board, unless it is over one of egui's own windows.
    pub fn pointer(&self) -> Option<Pos2> {
        let at = self
            .context
            .pointer_latest_pos()
            .filter(|_| !is_over_a_window(self.context))?;
        Some(((at - self.middle) / self.scale + SIZE / 2.0).to_pos2())
    }

    /// Where the mouse is being held down, or has just been clicked, in an area.
    pub fn held_in(&self, rect: Rect) -> Option<Pos2> {
        self.pointer().filter(|&at| {
            rect.contains(at)
                && self
                    .context
                    .input(|input| input.pointer.primary_down() || input.pointer.primary_clicked())
        })
    }

    /// The number that the next item will have.
    pub fn count(&self) -> usize {
        self.items.len()
    }

    /// Moves the choice to the nearest item in the direction that was pressed, or round to the furthest the other way.
    pub fn finish(&mut self) {
        self.chosen = self.chosen.min(self.items.len().saturating_sub(1));
        let (step, Some(&from)) = (self.presses.step, self.items.get(self.chosen)) else {
            return;
        };
        let way = if step.y == 0 {
            vec2(step.x as f32, 0.0)
        } else {
            vec2(0.0, step.y as f32)
        };
        let cost = |rect: &Rect| {
            let (ahead, across) = (
                (rect.center() - from.center()).dot(way),
                (rect.center() - from.center()).dot(way.rot90()).abs(),
            );
            let gap = (across - (rect.size() + from.size()).dot(way.rot90()).abs() / 2.0).max(0.0);
            let is_beside = ahead.abs() < (rect.size() + from.size()).dot(way).abs() / 2.0 - 1.0;
            (!is_beside)
                .then_some(ahead + 6.0 * gap + 0.1 * across + if ahead < 0.0 { 1e4 } else { 0.0 })
        };
        let costs = self
            .items
            .iter()
            .enumerate()
            .filter_map(|(number, rect)| Some((cost(rect)?, number)));
        self.chosen = costs
            .filter(|_| way != Vec2::ZERO)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(self.chosen, |(_, number)| number);
    }
}
