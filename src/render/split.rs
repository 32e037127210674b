//! Split screen: each view is drawn as a small frame of its own, and has a cell of a grid.
//!
//! The views are joined only as the frame is copied out, which the window must do once anyway. Joining them any sooner
//! would double the memory that a frame passes through.

use bevy::math::{IVec2, Vec2, ivec2};
use serde::{Deserialize, Serialize};

use super::{
    Renderer, hud,
    probe::ProbeRecord,
    text::{OUTLINE, Pen},
};
use crate::{content::image::Image, scene::Scenes};

/// A frame that is at least so many times as wide as high has room for two views side by side.
const WIDE_ASPECT: f32 = 2.0;
/// The line between two views covers one pixel of each for every so many rows of the frame.
const ROWS_PER_HALF_GUTTER: i32 = 360;

/// How two views share the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Arrangement {
    /// Side by side in a wide frame, and otherwise stacked
    #[default]
    Auto,
    /// One beside the other
    SideBySide,
    /// One above the other
    Stacked,
}

/// Cells of one size, numbered row by row.
#[derive(Clone, Copy, Debug, Default)]
pub struct SplitLayout {
    /// The columns and the rows.
    cells: IVec2,
    /// The gutters lie over the views' edges, so that the usual frames have views of whole SIMD vectors.
    pub view_size: IVec2,
}

impl SplitLayout {
    pub fn new(views: usize, frame_size: IVec2, arrangement: Arrangement) -> Self {
        let is_wide = frame_size.x as f32 >= WIDE_ASPECT * frame_size.y as f32;
        let cells = match (views, arrangement) {
            (0 | 1, _) => ivec2(1, 1),
            (2, Arrangement::SideBySide) => ivec2(2, 1),
            (2, Arrangement::Auto) if is_wide => ivec2(2, 1),
            (2, _) => ivec2(1, 2),
            (3 | 4, _) if frame_size.y > frame_size.x => ivec2(1, views as i32),
            (3 | 4, _) => ivec2(2, 2),
            (5 | 6, _) => ivec2(3, 2),
            _ => ivec2(3, 3),
        };
        Self {
            cells,
            view_size: frame_size / cells,
        }
    }

    /// A cell's top left pixel.
    pub fn corner(&self, cell: usize) -> IVec2 {
        ivec2(cell as i32 % self.cells.x, cell as i32 / self.cells.x) * self.view_size
    }

    /// The cell that a pixel of the frame is in, and where in that cell.
    pub fn locate(&self, pixel: Vec2) -> Option<(usize, Vec2)> {
        (0..self.cell_count()).find_map(|cell| {
            let within = pixel - self.corner(cell).as_vec2();
            let is_inside =
                within.cmpge(Vec2::ZERO).all() && within.cmplt(self.view_size.as_vec2()).all();
            is_inside.then_some((cell, within))
        })
    }

    fn cell_count(&self) -> usize {
        self.cells.element_product() as usize
    }
}

/// A picture of one view or of several.
#[derive(Default)]
pub struct Frame {
    /// After a change, it must be drawn again before it is read.
    pub size: IVec2,
    layout: SplitLayout,
    /// One for each cell.
    views: Vec<Image>,
    /// A whole row in the gutters' colour.
    gutter_row: Vec<u32>,
}

impl Frame {
    pub fn new(size: IVec2) -> Self {
        let mut frame = Self {
            size,
            ..Self::default()
        };
        frame.arrange(1, Arrangement::Auto);
        frame
    }

    /// Its pixels as RGBA, row by row.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(size_of::<u32>() * self.size.element_product() as usize);
        self.for_each_run(|run| bytes.extend_from_slice(bytemuck::cast_slice(run)));
        bytes
    }

    pub fn to_image(&self) -> Image {
        let mut pixels = Vec::with_capacity(self.size.element_product() as usize);
        self.for_each_run(|run| pixels.extend_from_slice(run));
        Image {
            width: self.size.x as usize,
            height: self.size.y as usize,
            pixels: pixels.into(),
        }
    }

    /// Visits all its pixels in order, a stretch at a time.
    fn for_each_run(&self, mut visit: impl FnMut(&[u32])) {
        if let [whole] = &self.views[..] {
            visit(&whole.pixels);
            return;
        }
        let SplitLayout { cells, view_size } = self.layout;
        let half_gutter = (self.size.y / ROWS_PER_HALF_GUTTER).max(1);
        // The part of a view that shows, along one axis.
        let shown = |index: i32, count: i32, length: i32| {
            let start = if index > 0 {
                half_gutter.min(length)
            } else {
                0
            };
            let end = if index + 1 < count {
                length - half_gutter
            } else {
                length
            };
            start as usize..end.max(start) as usize
        };

        for y in 0..self.size.y {
            let row = y.checked_div(view_size.y).unwrap_or(cells.y);
            let view_y = (y - row * view_size.y) as usize;
            let mut x = 0;
            if row < cells.y && shown(row, cells.y, view_size.y).contains(&view_y) {
                for column in 0..cells.x {
                    let view = &self.views[(row * cells.x + column) as usize];
                    let columns = shown(column, cells.x, view_size.x);
                    let left = column as usize * view.width;
                    visit(&self.gutter_row[x..left + columns.start]);
                    x = left + columns.end;
                    visit(&view.pixels[view_y * view.width..][columns]);
                }
            }
            visit(&self.gutter_row[x..]);
        }
    }

    fn arrange(&mut self, views: usize, arrangement: Arrangement) {
        self.layout = SplitLayout::new(views, self.size, arrangement);
        self.views
            .resize_with(self.layout.cell_count(), Image::default);
        for view in &mut self.views {
            view.resized(self.layout.view_size);
        }
    }
}

impl Renderer {
    /// Writes every pixel of the frame, with a cell for each view. A cell that is left over shows the standings.
    pub fn draw_all(&mut self, scenes: &Scenes, frame: &mut Frame) {
        frame.arrange(scenes.views.len(), self.look.arrangement);
        if let [scene] = &scenes.views[..] {
            self.draw(scene, &mut frame.views[0]);
            return;
        }

        self.keep_cells(frame.views.len());
        let mut gutter = OUTLINE.0;
        for (index, picture) in frame.views.iter_mut().enumerate() {
            if picture.pixels.is_empty() {
                break;
            }
            std::mem::swap(&mut self.quantiser, &mut self.cell_quantisers[index]);
            match scenes.views.get(index) {
                Some(scene) => self.draw_view(Some(index), scene, picture),
                None => self.draw_spare_cell(scenes, index, picture),
            }
            gutter = self.quantiser.solid(OUTLINE);
            std::mem::swap(&mut self.quantiser, &mut self.cell_quantisers[index]);
        }
        frame.gutter_row.clear();
        frame.gutter_row.resize(frame.size.x as usize, gutter);
    }

    /// As [`Self::draw_all`], for a picture that is wanted in one piece.
    pub fn draw_joined(&mut self, scenes: &Scenes, picture: &mut Image) {
        if let [scene] = &scenes.views[..] {
            self.draw(scene, picture);
        } else {
            let mut frame = Frame::new(picture.size());
            self.draw_all(scenes, &mut frame);
            *picture = frame.to_image();
        }
    }

    /// As [`Self::probe`], for the first of the views.
    pub fn probe_first(&mut self, scenes: &Scenes, frame: &mut Frame) -> ProbeRecord {
        frame.arrange(scenes.views.len(), self.look.arrangement);
        match &mut frame.views[0] {
            picture if picture.pixels.is_empty() => ProbeRecord::default(),
            picture => self.probe(&scenes.views[0], picture),
        }
    }

    /// The first that is spare shows the standings, and any other is blank.
    fn draw_spare_cell(&mut self, scenes: &Scenes, index: usize, picture: &mut Image) {
        let first = &scenes.views[0];
        self.quantiser.prepare(self.look.colours, first.palette());
        picture.pixels.fill(self.quantiser.solid(hud::PLATE));
        if index == scenes.views.len() {
            let font = &first.course.font;
            let mut pen = Pen::compact(picture, font, &self.quantiser, self.level, self.hud_scale);
            if let Some(standings) = &scenes.standings {
                hud::standings::draw(&mut pen, &first.course.card.title, standings);
            }
        }
    }
}
