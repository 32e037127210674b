//! The textures of walls, laid out for a raycaster.

use crate::{
    content::{Colour, Result, font::Font, image::Image, texture::PaintLayer},
    world::{texture::Texture, texture_file::TextureFile},
};

const RGB: u32 = 0x00ff_ffff;

pub fn has_holes(file: &TextureFile) -> bool {
    file.recipe().is_some_and(|recipe| recipe.clear.is_some())
}

/// For a texture that has text: the narrowest of a quarter, a half and all of its width whose multiples cut no word.
pub fn bay_metres(file: &TextureFile, font: &Font) -> Option<f32> {
    let recipe = file.recipe()?;
    let width = recipe.size[0].next_power_of_two() as f32;
    // The left and the right end of each, as shares of the width.
    let words = recipe.layers.iter().filter_map(|layer| match layer {
        PaintLayer::Text {
            text, at, scale, ..
        } => {
            let half = font.width(text) as f32 * *scale as f32 / (2.0 * width);
            Some([at[0] - half, at[0] + half])
        }
        _ => None,
    });
    words.clone().next()?;
    let cuts_no_word = |bays: &f32| {
        words
            .clone()
            .all(|[left, right]| (left * bays).floor() + 1.0 >= right * bays)
    };
    let bays = [4.0, 2.0].into_iter().find(cuts_no_word).unwrap_or(1.0);
    Some(recipe.metres[0] / bays)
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
