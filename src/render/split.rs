//! Split screen: each view is drawn as a small frame of its own, and copied into its cell of a grid.

use bevy::math::{IVec2, Vec2, ivec2};
use serde::{Deserialize, Serialize};

use super::{
    Renderer,
    colours::Quantiser,
    hud,
    stopwatch::FrameStage,
    text::{OUTLINE, Pen},
};
use crate::{content::image::Image, scene::Scenes};

/// A frame that is at least so many times as wide as high has room for two views side by side.
const WIDE_ASPECT: f32 = 2.0;
/// The line between views is one pixel thick for each so many rows of the frame.
const ROWS_PER_GUTTER_PIXEL: i32 = 180;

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

/// Cells of one size, numbered row by row, with a gutter between them.
#[derive(Clone, Copy, Debug)]
pub struct SplitLayout {
    /// The columns and the rows.
    cells: IVec2,
    pub view_size: IVec2,
    /// From one cell's corner to the next one's. What the views leave over goes to the gutters.
    pitch: IVec2,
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
        let gutter = (frame_size.y / ROWS_PER_GUTTER_PIXEL).max(1);
        let view_size = ((frame_size - gutter * (cells - 1)) / cells).max(IVec2::ZERO);
        Self {
            cells,
            view_size,
            pitch: (frame_size - view_size) / (cells - 1).max(IVec2::ONE),
        }
    }

    /// A cell's top left pixel.
    pub fn corner(&self, cell: usize) -> IVec2 {
        ivec2(cell as i32 % self.cells.x, cell as i32 / self.cells.x) * self.pitch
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

    /// Paints all that lies between the cells.
    fn fill_gutters(&self, frame: &mut Image, pixel: u32) {
        let size = self.view_size.as_uvec2();
        let pitch = self.pitch.max(self.view_size).as_uvec2();
        let last_row = self.corner(self.cell_count() - 1).y as u32 + size.y;
        for (y, row) in (0..).zip(frame.pixels.chunks_exact_mut(frame.width)) {
            if y % pitch.y >= size.y || y >= last_row {
                row.fill(pixel);
                continue;
            }
            for (column, stretch) in (0..).zip(row.chunks_mut(pitch.x as usize)) {
                let covered = if column < self.cells.x {
                    size.x as usize
                } else {
                    0
                };
                stretch[covered..].fill(pixel);
            }
        }
    }
}

/// What a cell keeps from frame to frame.
#[derive(Default)]
pub(super) struct Cell {
    picture: Image,
    /// Each view may have its own sixteen colours.
    quantiser: Quantiser,
}

impl Renderer {
    /// Writes every pixel of the frame, with a cell for each view. A cell that is left over shows the standings.
    pub fn draw_all(&mut self, scenes: &Scenes, frame: &mut Image) {
        if let [scene] = &scenes.views[..] {
            self.draw(scene, frame);
            return;
        }
        let layout = SplitLayout::new(scenes.views.len(), frame.size(), self.look.arrangement);
        if layout.view_size.min_element() == 0 {
            frame.pixels.fill(OUTLINE.0);
            return;
        }
        self.keep_cells(layout.cell_count());

        for index in 0..layout.cell_count() {
            let mut cell = std::mem::take(&mut self.cells[index]);
            let picture = cell.picture.resized(layout.view_size);
            std::mem::swap(&mut self.quantiser, &mut cell.quantiser);
            match scenes.views.get(index) {
                Some(scene) => self.draw_view(Some(index), scene, picture),
                None => self.draw_spare_cell(scenes, index, picture),
            }
            if index == 0 {
                layout.fill_gutters(frame, self.quantiser.solid(OUTLINE));
            }
            std::mem::swap(&mut self.quantiser, &mut cell.quantiser);

            let mut lap = self.stopwatch.lap();
            let corner = layout.corner(index);
            frame.paste(picture, corner.x as usize, corner.y as usize);
            lap.end_stage(FrameStage::Copy);
            self.cells[index] = cell;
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
            hud::standings::draw(&mut pen, &first.course.card.title, &scenes.standings);
        }
    }
}
