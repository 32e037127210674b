//! Which item of a menu has the focus, and whether it is pressed. Items are numbered in the order that they are drawn.

use std::{collections::HashMap, mem};

use bevy::prelude::{Deref, DerefMut, Reflect, ReflectComponent, Resource};
use bevy_egui::egui::{Color32, Rect, Vec2, pos2, vec2};

use super::painter::{MenuPainter, SIZE};
use crate::game::{
    controls::Presses,
    states::Screen,
    ui::{AMBER, INK, MIST, SLATE, WHITE},
};

#[derive(Resource, Deref, DerefMut, Reflect)]
#[reflect(Component, from_reflect = false)]
pub(crate) struct Menu {
    #[deref]
    #[reflect(ignore)]
    painter: MenuPainter,
    /// The presses for this pass.
    pub presses: Presses,
    /// The number of the item that has the focus.
    #[reflect(ignore)]
    pub focus: usize,
    /// The page, tab or cup that is showing. Each screen opens at 0.
    #[reflect(ignore)]
    pub page: usize,
    /// While it is false, no item can be pressed.
    pub is_enabled: bool,
    /// A button that must be pressed twice has been pressed once.
    pub(super) is_confirming: bool,
    /// When the screen was first drawn, and when this pass is, in seconds of real time.
    opened_at: Option<f32>,
    now: f32,
    was_pressed: bool,
    focus_at_start: usize,
    #[reflect(ignore)]
    items: Vec<Rect>,
    /// Where the focus was when each screen was last left.
    last_focus: HashMap<Screen, usize>,
}

/// How an item stands in this pass.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub is_focused: bool,
    pub is_pressed: bool,
}

impl Item {
    pub fn background(self) -> Color32 {
        if self.is_focused { AMBER } else { SLATE }
    }

    pub fn text_colour(self) -> Color32 {
        if self.is_focused { INK } else { WHITE }
    }

    /// For its less important text.
    pub fn dim_colour(self) -> Color32 {
        if self.is_focused { INK } else { MIST }
    }
}

impl Menu {
    pub(super) fn new(painter: MenuPainter) -> Self {
        Self {
            painter,
            presses: Presses::default(),
            focus: 0,
            page: 0,
            is_enabled: true,
            is_confirming: false,
            opened_at: None,
            now: 0.0,
            was_pressed: false,
            focus_at_start: 0,
            items: Vec::new(),
            last_focus: HashMap::new(),
        }
    }

    pub(super) fn begin(&mut self, painter: MenuPainter, presses: Presses, now: f32) {
        self.now = now;
        self.opened_at.get_or_insert(now);
        self.painter = painter;
        self.presses = presses;
        self.is_enabled = true;
        self.was_pressed = false;
        self.focus_at_start = self.focus;
        self.items.clear();
    }

    pub(super) fn close(&mut self, screen: Screen) {
        self.last_focus.insert(screen, self.focus);
        self.focus = 0;
        self.page = 0;
        self.opened_at = None;
        self.is_confirming = false;
    }

    /// How long the screen has been showing.
    pub fn seconds_open(&self) -> f32 {
        self.opened_at.map_or(0.0, |opened_at| self.now - opened_at)
    }

    /// A number that counts up to its end, from so long after the screen opened.
    pub fn count_up(&self, from: u32, to: u32, after_seconds: f32) -> u32 {
        const COUNTING_SECONDS: f32 = 0.9;

        let share = ((self.seconds_open() - after_seconds) / COUNTING_SECONDS).clamp(0.0, 1.0);
        from + (to.saturating_sub(from) as f32 * share) as u32
    }

    /// The place nearest to the bottom where something of this size covers least of the items, and of `taken`.
    pub fn free_area(&self, size: Vec2, taken: &[Rect]) -> Rect {
        const STEP: f32 = 4.0;

        let covered = |rect: &Rect| -> f32 {
            let overlaps = self
                .items
                .iter()
                .chain(taken)
                .map(|item| item.intersect(*rect));
            overlaps
                .filter(Rect::is_positive)
                .map(|overlap| overlap.area())
                .sum()
        };
        let room = (SIZE - size - Vec2::splat(2.0)).max(Vec2::ZERO);
        let tops = (0..=(room.y / STEP) as u32).map(|step| room.y - STEP * step as f32);
        tops.flat_map(|top| {
            [room.x / 2.0, room.x].map(|left| Rect::from_min_size(pos2(left, top), size))
        })
        .min_by(|a, b| covered(a).total_cmp(&covered(b)))
        .expect("there is always one place")
    }

    /// Puts the focus back where it was when this screen was last left.
    pub fn restore_focus(&mut self, screen: Screen) {
        self.focus = self.last_focus.get(&screen).copied().unwrap_or(0);
    }

    /// For the rest of this pass, no key, button or click does anything.
    pub fn ignore_input(&mut self) {
        self.is_enabled = false;
        self.presses.take();
    }

    /// Makes an area the next item.
    pub fn item(&mut self, rect: Rect) -> Item {
        let number = self.items.len();
        self.items.push(rect);

        let is_hovered = self.pointer().is_some_and(|point| rect.contains(point));
        let is_clicked = is_hovered && self.context.input(|input| input.pointer.primary_clicked());
        if is_clicked || (is_hovered && self.context.pointer_has_moved()) {
            self.focus = number;
        }

        let is_focused = self.focus == number;
        let is_pressed = self.is_enabled && (is_clicked || (is_focused && self.presses.accept));
        self.was_pressed |= is_pressed;
        Item {
            is_focused,
            is_pressed,
        }
    }

    /// Whether the item that was drawn last has the focus.
    pub fn is_last_item_focused(&self) -> bool {
        self.focus + 1 == self.items.len()
    }

    /// Gives a focused item the press of left (-1) or right (1), which then does not move the focus.
    pub fn take_sideways_step(&mut self, item: Item) -> i32 {
        if item.is_focused {
            mem::take(&mut self.presses.step.x)
        } else {
            0
        }
    }

    /// Moves the focus to the nearest item in the direction that was pressed, or round to the furthest the other way.
    pub(super) fn move_focus(&mut self) {
        self.focus = self.focus.min(self.items.len().saturating_sub(1));
        let Some(&from) = self.items.get(self.focus) else {
            return;
        };
        let step = self.presses.step;
        let direction = match (step.x, step.y) {
            (0, 0) => return,
            (x, 0) => vec2(x as f32, 0.0),
            (_, y) => vec2(0.0, y as f32),
        };

        let mut least_cost = f32::INFINITY;
        for (number, &to) in self.items.iter().enumerate() {
            if let Some(cost) = move_cost(from, to, direction)
                && cost < least_cost
            {
                least_cost = cost;
                self.focus = number;
            }
        }
    }

    /// The name of the sound for what the player did in this pass.
    pub(super) fn feedback_sound(&self) -> Option<&'static str> {
        if self.was_pressed {
            Some("menu_accept")
        } else if self.presses.back {
            Some("menu_back")
        } else if self.focus != self.focus_at_start {
            Some("menu")
        } else {
            None
        }
    }
}

/// How poor a move between two items is, for a press in `direction`. An item that is level with `from` has none.
fn move_cost(from: Rect, to: Rect, direction: Vec2) -> Option<f32> {
    /// An item that is clear of the row or column is much worse than one that is only off its centre.
    const GAP_WEIGHT: f32 = 6.0;
    const OFF_CENTRE_WEIGHT: f32 = 0.1;
    /// More than any move forward costs, so that the focus wraps round only when nothing is ahead.
    const WRAP_COST: f32 = 1e4;

    let offset = to.center() - from.center();
    let mean_size = (to.size() + from.size()) / 2.0;
    let ahead = offset.dot(direction);
    if ahead.abs() < mean_size.dot(direction).abs() - 1.0 {
        return None;
    }

    let off_centre = offset.dot(direction.rot90()).abs();
    let gap = (off_centre - mean_size.dot(direction.rot90()).abs()).max(0.0);
    let wrap = if ahead < 0.0 { WRAP_COST } else { 0.0 };
    Some(ahead + GAP_WEIGHT * gap + OFF_CENTRE_WEIGHT * off_centre + wrap)
}
