//! Turns the pieces that a designer lists in a map into the builder's commands.

use bevy::math::Vec2;

use super::{TownBuilder, index_by_name};
use crate::{
    content::{
        Name, Result,
        budget::Item,
        city::piece::{Area, Piece},
        image::Image,
        library::Asset,
        texture::TextureRecipe,
    },
    world::{
        city::{
            cells::{CELLS_PER_METRE, cell_of},
            decks::DeckSpec,
            octagon::{Octagon, is_on_compass},
            strokes::{FloorPicture, PaintStroke},
        },
        origin::Origin,
    },
};

impl TownBuilder<'_> {
    /// Lays the pieces of the list in one of the map's fields.
    pub fn pieces(&mut self, field: &'static str, pieces: &[Piece]) -> Result<()> {
        for (index, piece) in pieces.iter().enumerate() {
            self.origin = Origin::Entry(field, index);
            self.piece(piece)?;
        }
        Ok(())
    }

    fn piece(&mut self, piece: &Piece) -> Result<()> {
        match *piece {
            Piece::Floor {
                area,
                ref texture,
                ground,
            } => {
                let paint = self.paint(texture)?;
                self.floor(self.octagon(area)?, paint.on(ground));
            }
            Piece::Wall {
                area,
                ref storeys,
                from,
                cap,
                stacked,
            } => {
                let area = self.octagon(area)?;
                if stacked {
                    let slabs = self.storeys(area, storeys, from, cap)?;
                    self.stack_slabs(area, &slabs, 0.0);
                } else {
                    self.wall(area, storeys, from, cap)?;
                }
            }
            Piece::Deck {
                area,
                height,
                underside,
                ref texture,
                ref sides,
                ground,
            } => {
                let spec = DeckSpec {
                    underside,
                    texture,
                    sides,
                    ground,
                };
                self.deck(self.octagon(area)?, height, &spec)?;
            }
            Piece::Ramp {
                from,
                to,
                width,
                heights,
                underside,
                ref texture,
                ref sides,
                ground,
            } => {
                let spec = DeckSpec {
                    underside,
                    texture,
                    sides,
                    ground,
                };
                self.ramp([from.into(), to.into()], width, heights, &spec)?;
            }
            Piece::Clear { area } => {
                let area = self.octagon(area)?;
                self.clear(area);
                self.clear_loose_props(area)?;
            }
            Piece::Prop {
                ref model,
                at,
                facing,
                scale,
            } => self.prop(model, at.into(), facing, scale)?,
            Piece::Props {
                ref model,
                from,
                to,
                count,
                facing,
            } => {
                self.afford(self.assets.budget.charge(Item::TownProp, count.into()))?;
                for number in 0..count {
                    let at = Vec2::from(from).lerp(to.into(), number as f32 / (count - 1) as f32);
                    self.prop(model, at, facing, 1.0)?;
                }
            }
            Piece::Lamp { at, radius, colour } => self.lamp(at.into(), radius, colour),
            Piece::Picture {
                ref name,
                at,
                metres_a_pixel,
                ref legend,
            } => {
                let picture = FloorPicture {
                    image: self.picture_file(name)?,
                    cells_per_pixel: metres_a_pixel * CELLS_PER_METRE,
                    legend: legend.clone(),
                };
                self.paint_strokes.push(self.sourced(PaintStroke::Picture {
                    index: self.pictures.len(),
                    corner: cell_of(at.into()),
                }));
                self.pictures.push(picture);
            }
        }
        Ok(())
    }

    fn octagon(&self, area: Area) -> Result<Octagon> {
        if let Area::Line { from, to, .. } = area
            && !is_on_compass(from.into(), to.into())
        {
            let [from, to] = [from, to].map(<(f32, f32)>::from);
            let message =
                format!("the line from {from:?} to {to:?} must run straight or at 45 degrees");
            return Err(self.origin.error(self.source, message));
        }
        Ok(Octagon::of(area))
    }

    /// The index of a PNG file, which is charged for the first time that it is named.
    fn picture_file(&mut self, name: &Name) -> Result<usize> {
        if let Some(index) = index_by_name(&self.picture_files, name) {
            return Ok(index);
        }
        let loader = self.assets.loader;
        let png = loader.require(TextureRecipe::FOLDER, name, &["png"], Some(self.source))?;
        let pixels = Image::png_size(&png)?.as_dvec2().element_product();
        let file_pixels = png.bytes.len() as f64 / 4.0;
        self.afford(self.assets.budget.charge(Item::Pixel, pixels + file_pixels))?;
        self.picture_files.push((name.clone(), png));
        Ok(self.picture_files.len() - 1)
    }
}
