//! Lists that are shown a page at a time.

use std::ops::Range;

use bevy_egui::egui::{Align, Rect};

use super::{focus::Menu, painter::area};

pub(crate) const PAGE_SIZE: usize = 12;

/// The three columns of a row.
#[derive(Default)]
pub(crate) struct ListRow {
    pub name: String,
    pub kind: String,
    pub value: String,
}

/// Where the entry at an index of a whole list is, on its own page.
fn list_row_area(index: usize, width: f32) -> Rect {
    area(16.0, 44.0 + 23.0 * (index % PAGE_SIZE) as f32, width, 20.0)
}

fn page_count(length: usize) -> usize {
    length.div_ceil(PAGE_SIZE).max(1)
}

/// These expect a page's entries to be the menu's first items.
impl Menu {
    /// The indices on the current page, of a list of this length.
    pub fn page_range(&mut self, length: usize) -> Range<usize> {
        self.page %= page_count(length);
        let first = self.page * PAGE_SIZE;
        first..length.min(first + PAGE_SIZE)
    }

    /// The index of the entry that has the focus, if one has.
    pub fn focused_entry(&mut self, length: usize) -> Option<usize> {
        self.page_range(length).nth(self.focus)
    }

    pub fn focus_entry(&mut self, index: usize) {
        self.page = index / PAGE_SIZE;
        self.focus = index % PAGE_SIZE;
    }

    /// The button that turns the page, if the list has more than one.
    pub fn page_button(&mut self, left: f32, length: usize) {
        let pages = page_count(length);
        if pages > 1 && self.footer_button(left, 88.0, &format!("PAGE {}/{pages} >", self.page + 1))
        {
            self.page += 1;
            self.focus = 0;
        }
    }

    /// Draws a page of rows, and returns the index of the one that was pressed.
    pub fn list(&mut self, length: usize, row_at: impl Fn(usize) -> ListRow) -> Option<usize> {
        let mut pressed = None;
        for index in self.page_range(length) {
            let row = row_at(index);
            let rect = list_row_area(index, 360.0);
            let item = self.item(rect);
            self.fill(rect, item.background());
            self.label(
                rect.with_max_x(200.0),
                Align::Min,
                item.text_colour(),
                &row.name,
            );
            self.label(
                rect.with_min_x(200.0).with_max_x(316.0),
                Align::Min,
                item.dim_colour(),
                &row.kind,
            );
            self.label(rect, Align::Max, item.text_colour(), &row.value);
            if item.is_pressed {
                pressed = Some(index);
            }
        }
        self.page_button(288.0, length);
        pressed
    }
}
