//! Paints a texture recipe into a picture.

use tiny_skia::{FillRule, Paint, Path, PathBuilder, PixmapMut, Rect, Transform};

use super::rng::Rng;
use crate::content::{
    Colour, Name, Result,
    font::{Font, ROWS},
    image::Image,
    texture::{PaintLayer, TextureRecipe},
};

/// `load_picture` supplies the PNG that a `Picture` layer names.
pub fn paint(
    recipe: &TextureRecipe,
    font: &Font,
    load_picture: impl Fn(&Name) -> Result<Image>,
) -> Result<Image> {
    let [width, height] = recipe.size.map(|side| side.next_power_of_two() as usize);
    let mut image = Image::filled(width, height, recipe.base.0 | 0xff00_0000);
    for (index, layer) in recipe.layers.iter().enumerate() {
        let rng = Rng::new(index as u64);
        match *layer {
            PaintLayer::Noise {
                colour,
                cells,
                contrast,
            } => value_noise(&mut image, colour, cells, contrast, rng),
            PaintLayer::Speckle { colour, share } => speckle(&mut image, colour, share, rng),
            PaintLayer::Rect {
                colour,
                at,
                size,
                repeat,
            } => {
                let rect = Rect::from_xywh(at[0], at[1], size[0], size[1]);
                fill(&mut image, rect.map(PathBuilder::from_rect), colour, repeat);
            }
            PaintLayer::Disc {
                colour,
                at,
                radius,
                repeat,
            } => {
                let circle = PathBuilder::from_circle(at[0], at[1], radius);
                fill(&mut image, circle, colour, repeat);
            }
            PaintLayer::Polygon {
                colour,
                ref points,
                repeat,
            } => fill(&mut image, polygon_path(points), colour, repeat),
            PaintLayer::Text {
                colour,
                ref text,
                at,
                scale,
            } => draw_text(&mut image, font, text, colour, at, scale as usize),
            PaintLayer::Picture(ref name) => overlay(&mut image, &load_picture(name)?),
        }
    }
    Ok(image)
}

/// About how long [`paint`] takes, as a number of texels painted.
pub fn work(recipe: &TextureRecipe) -> f64 {
    /// Setting up one filled path, or one letter, takes as long as this many texels.
    const SETUP: f64 = 200.0;
    let [width, height] = recipe.size.map(|side| f64::from(side.next_power_of_two()));

    // Edges are sorted on each row that they cross, which in a tangle of them is quadratic.
    let fill_work = |edges: f64, [across, down]: [u32; 2]| {
        let rows = 3.0 * height / f64::from(down) + 1.0;
        f64::from(across * down) * (SETUP + edges * (rows + edges / 8.0))
    };
    let extra_work = |layer: &PaintLayer| match layer {
        PaintLayer::Rect { repeat, .. } | PaintLayer::Disc { repeat, .. } => {
            fill_work(4.0, *repeat)
        }
        PaintLayer::Polygon { points, repeat, .. } => fill_work(points.len() as f64, *repeat),
        PaintLayer::Text { text, .. } => SETUP * text.len() as f64,
        PaintLayer::Noise { cells, .. } => f64::from(cells[1]) * (width + f64::from(cells[0])),
        PaintLayer::Speckle { .. } | PaintLayer::Picture(_) => 0.0,
    };
    let layers = recipe.layers.iter();
    layers.map(|layer| width * height + extra_work(layer)).sum()
}

fn blend(pixel: &mut u32, colour: Colour, opacity: f32) {
    *pixel = Colour(*pixel)
        .mix(colour, (opacity * 256.0) as i32 as u32)
        .0;
}

/// Where a texel lies between two lattice points of the noise, along one axis.
#[derive(Clone, Copy)]
struct LatticeSpan {
    before: usize,
    after: usize,
    /// The eased share of the way from one to the other.
    weight: f32,
}

impl LatticeSpan {
    fn at(texel: usize, texels: usize, cells: usize) -> Self {
        let position = (texel * cells) as f32 / texels as f32;
        let before = position as usize;
        let t = position - before as f32;
        Self {
            before,
            after: (before + 1) % cells,
            weight: t * t * (3.0 - 2.0 * t),
        }
    }

    fn interpolate(self, before: f32, after: f32) -> f32 {
        before + (after - before) * self.weight
    }
}

/// Value noise that tiles: random values on a lattice, interpolated across and then down.
fn value_noise(image: &mut Image, colour: Colour, cells: [u32; 2], contrast: f32, mut rng: Rng) {
    let [across, down] = cells.map(|count| count as usize);
    let columns: Vec<LatticeSpan> = (0..image.width)
        .map(|x| LatticeSpan::at(x, image.width, across))
        .collect();

    let mut lattice_rows: Vec<Vec<f32>> = Vec::with_capacity(down);
    for _ in 0..down {
        let values: Vec<f32> = (0..across).map(|_| rng.unit()).collect();
        let row = columns
            .iter()
            .map(|span| span.interpolate(values[span.before], values[span.after]));
        lattice_rows.push(row.collect());
    }

    let opacity = colour.opacity();
    for (y, row) in image.pixels.chunks_exact_mut(image.width).enumerate() {
        let span = LatticeSpan::at(y, image.height, down);
        let neighbours = lattice_rows[span.before]
            .iter()
            .zip(&lattice_rows[span.after]);
        for (pixel, (&above, &below)) in row.iter_mut().zip(neighbours) {
            let value = (span.interpolate(above, below) - 0.5) * contrast + 0.5;
            blend(pixel, colour, value.clamp(0.0, 1.0) * opacity);
        }
    }
}

fn speckle(image: &mut Image, colour: Colour, share: f32, mut rng: Rng) {
    let texels = image.pixels.len();
    for _ in 0..(texels as f32 * share) as usize {
        let pixel = &mut image.pixels[rng.below(texels)];
        blend(pixel, colour, colour.opacity());
    }
}

fn polygon_path(points: &[[f32; 2]]) -> Option<Path> {
    let (first, rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(first[0], first[1]);
    for point in rest {
        path.line_to(point[0], point[1]);
    }
    path.finish()
}

/// Fills a path once in each of `across` by `down` tiles. The path's unit square is one tile.
fn fill(image: &mut Image, path: Option<Path>, colour: Colour, [across, down]: [u32; 2]) {
    let width = image.width as u32;
    let height = image.height as u32;
    let canvas = PixmapMut::from_bytes(bytemuck::cast_slice_mut(&mut image.pixels), width, height);
    let (Some(path), Some(mut canvas)) = (path, canvas) else {
        return;
    };

    let mut paint = Paint {
        anti_alias: false,
        ..Paint::default()
    };
    let [red, green, blue, alpha] = colour.0.to_le_bytes();
    paint.set_color_rgba8(red, green, blue, alpha);

    let tile = Transform::from_scale(width as f32 / across as f32, height as f32 / down as f32);
    for x in 0..across {
        for y in 0..down {
            let transform = tile.pre_translate(x as f32, y as f32);
            canvas.fill_path(&path, &paint, FillRule::Winding, transform, None);
        }
    }
}

fn draw_text(
    image: &mut Image,
    font: &Font,
    text: &str,
    colour: Colour,
    centre: [f32; 2],
    scale: usize,
) {
    let centre_x = (centre[0] * image.width as f32) as usize;
    let centre_y = (centre[1] * image.height as f32) as usize;
    let left = centre_x.saturating_sub(font.width(text) * scale / 2);
    let top = centre_y.saturating_sub(ROWS * scale / 2);

    for [x, y, length] in font.runs(text) {
        let rows = image.pixels.chunks_exact_mut(image.width);
        for row in rows.skip(top + y * scale).take(scale) {
            for pixel in row.iter_mut().skip(left + x * scale).take(length * scale) {
                blend(pixel, colour, colour.opacity());
            }
        }
    }
}

/// Stretches a picture over the image, with nearest-neighbour sampling.
fn overlay(image: &mut Image, picture: &Image) {
    let Image { width, height, .. } = *image;
    for (index, pixel) in image.pixels.iter_mut().enumerate() {
        let x = index % width * picture.width / width;
        let y = index / width * picture.height / height;
        let colour = Colour(picture.at(x, y));
        blend(pixel, colour, colour.opacity());
    }
}
