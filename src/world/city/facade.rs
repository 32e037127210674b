//! The textures of walls, laid out for a raycaster.

use crate::{
    content::{Colour, Result, font::Font, image::Image},
    world::{texture::Texture, texture_file::TextureFile},
};

const RGB: u32 = 0x00ff_ffff;

pub fn has_holes(file: &TextureFile) -> bool {
    file.recipe().is_some_and(|recipe| recipe.clear.is_some())
}

/// Paints a wall's texture transposed, so that each column of the wall is a row in memory.
/// A texel's top byte is its opacity if the texture has holes, and otherwise how much it shines.
pub fn paint(file: &TextureFile, font: &Font) -> Result<Texture> {
    let upright = file.paint(font)?;
    let hole = file.recipe().and_then(|recipe| recipe.clear);
    let shining = file.recipe().map_or(&[][..], |recipe| &recipe.shining);
    let [width, height] = upright.size().map(|side| side as usize);
    let is_hole = |texel: u32| hole.is_some_and(|hole| hole.0 & RGB == texel & RGB);
    let shines = |texel: u32| shining.iter().any(|colour| colour.0 & RGB == texel & RGB);

    // A hole takes a solid colour, so that its own does not bleed into the mip levels.
    let solid = (0..width * height)
        .map(|index| upright.at(index % width, index / width))
        .find(|&texel| !is_hole(texel))
        .unwrap_or(0);
    let transposed = Image::from_fn(height, width, |y, x| {
        let texel = upright.at(x, y);
        if is_hole(texel) {
            solid & RGB
        } else if hole.is_some() || upright.glow || shines(texel) {
            texel
        } else {
            texel & RGB
        }
    });

    let plain = match hole {
        Some(_) => Colour(solid),
        None => upright.plain,
    };
    Ok(Texture {
        plain,
        flow: upright.flow,
        ..Texture::with_top_bytes(&transposed, upright.metres, 0)
    })
}
