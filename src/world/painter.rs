//! Paints a texture recipe into a picture.

use tiny_skia::{FillRule, Paint, Path, PathBuilder, PixmapMut, Rect, Transform};

use super::rng::Rng;
use crate::content::{
    Colour, Name, Result,
    font::{Font, ROWS},
    image::Image,
    texture::{Layer, Recipe},
};

pub fn paint(
    recipe: &Recipe,
    font: &Font,
    picture: impl Fn(&Name) -> Result<Image>,
) -> Result<Image> {
    let [width, height] = recipe.size.map(|side| side.next_power_of_two() as usize);
    let mut image = Image::filled(width, height, recipe.base.0 | 0xff00_0000);
    for (index, layer) in recipe.layers.iter().enumerate() {
        let rng = Rng::new(index as u64);
        match *layer {
            Layer::Noise {
                colour,
                cells,
                contrast,
            } => noise(&mut image, colour, cells, contrast, rng),
            Layer::Speckle { colour, share } => speckle(&mut image, colour, share, rng),
            Layer::Rect {
                colour,
                at,
                size,
                repeat,
            } => {
                let rect = Rect::from_xywh(at[0], at[1], size[0], size[1]);
                fill(&mut image, rect.map(PathBuilder::from_rect), colour, repeat);
            }
            Layer::Disc {
                colour,
                at,
                radius,
                repeat,
            } => {
                fill(
                    &mut image,
                    PathBuilder::from_circle(at[0], at[1], radius),
                    colour,
                    repeat,
                );
            }
            Layer::Polygon {
                colour,
                ref points,
                repeat,
            } => fill(&mut image, outline(points), colour, repeat),
            Layer::Text {
                colour,
                ref text,
                at,
                scale,
            } => letter(&mut image, font, text, colour, at, scale as usize),
            Layer::Picture(ref name) => overlay(&mut image, &picture(name)?),
        }
    }
    Ok(image)
}

fn blend(pixel: &mut u32, colour: Colour, share: f32) {
    *pixel = Colour(*pixel).mix(colour, (share * 256.0) as i32 as u32).0;
}

/// Value noise that wraps round.
fn noise(image: &mut Image, colour: Colour, cells: [u32; 2], contrast: f32, mut rng: Rng) {
    let [across, down] = cells.map(|count| count as usize);
    let between = |texel: usize, texels: usize, cells: usize| {
        let place = (texel * cells) as f32 / texels as f32;
        let (cell, t) = (place as usize, place - (place as usize) as f32);
        (cell, (cell + 1) % cells, t * t * (3.0 - 2.0 * t))
    };
    let columns: Vec<_> = (0..image.width)
        .map(|x| between(x, image.width, across))
        .collect();
    let lines: Vec<Vec<f32>> = (0..down)
        .map(|_| {
            let knots: Vec<f32> = (0..across).map(|_| rng.unit()).collect();
            columns
                .iter()
                .map(|&(a, b, t)| knots[a] + (knots[b] - knots[a]) * t)
                .collect()
        })
        .collect();
    let opacity = colour.opacity();
    for (y, row) in image.pixels.chunks_exact_mut(image.width).enumerate() {
        let (above, below, t) = between(y, image.height, down);
        for ((pixel, a), b) in row.iter_mut().zip(&lines[above]).zip(&lines[below]) {
            blend(
                pixel,
                colour,
                ((a + (b - a) * t - 0.5) * contrast + 0.5).clamp(0.0, 1.0) * opacity,
            );
        }
    }
}

fn speckle(image: &mut Image, colour: Colour, share: f32, mut rng: Rng) {
    let texels = image.pixels.len();
    for _ in 0..(texels as f32 * share) as usize {
        blend(
            &mut image.pixels[rng.below(texels)],
            colour,
            colour.opacity(),
        );
    }
}

fn outline(points: &[[f32; 2]]) -> Option<Path> {
    let (first, rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(first[0], first[1]);
    rest.iter()
        .for_each(|point| path.line_to(point[0], point[1]));
    path.finish()
}

fn fill(image: &mut Image, path: Option<Path>, colour: Colour, [across, down]: [u32; 2]) {
    let (width, height) = (image.width as u32, image.height as u32);
    let canvas = PixmapMut::from_bytes(bytemuck::cast_slice_mut(&mut image.pixels), width, height);
    let (Some(path), Some(mut canvas)) = (path, canvas) else {
        return;
    };
    let mut paint = Paint {
        anti_alias: false,
        ..Paint::default()
    };
    let [r, g, b, a] = colour.0.to_le_bytes();
    paint.set_color_rgba8(r, g, b, a);
    let tile = Transform::from_scale(width as f32 / across as f32, height as f32 / down as f32);
    for (x, y) in (0..across).flat_map(|x| (0..down).map(move |y| (x, y))) {
        canvas.fill_path(
            &path,
            &paint,
            FillRule::Winding,
            tile.pre_translate(x as f32, y as f32),
            None,
        );
    }
}

fn letter(image: &mut Image, font: &Font, text: &str, colour: Colour, at: [f32; 2], scale: usize) {
    let left = ((at[0] * image.width as f32) as usize).saturating_sub(font.width(text) * scale / 2);
    let top = ((at[1] * image.height as f32) as usize).saturating_sub(ROWS * scale / 2);
    for [x, y, length] in font.strokes(text) {
        for row in image
            .pixels
            .chunks_exact_mut(image.width)
            .skip(top + y * scale)
            .take(scale)
        {
            row.iter_mut()
                .skip(left + x * scale)
                .take(length * scale)
                .for_each(|pixel| blend(pixel, colour, colour.opacity()));
        }
    }
}

fn overlay(image: &mut Image, picture: &Image) {
    let (width, height) = (image.width, image.height);
    for (index, pixel) in image.pixels.iter_mut().enumerate() {
        let colour = Colour(picture.at(
            index % width * picture.width / width,
            index / width * picture.height / height,
        ));
        blend(pixel, colour, colour.opacity());
    }
}
