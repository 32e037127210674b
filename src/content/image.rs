//! Pictures in memory, and PNG files.

use std::io::Cursor;

use bevy::math::IVec2;

use super::{Error, Result, Source, pixels::Pixels};

pub const MAX_SIDE: usize = 8192;

/// Rows of pixels from the top, each laid out as a [`Colour`](super::Colour).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub pixels: Pixels,
}

impl Image {
    pub fn filled(width: usize, height: usize, pixel: u32) -> Self {
        let mut pixels = Pixels::default();
        pixels.resize(width * height);
        pixels.fill(pixel);
        Self {
            width,
            height,
            pixels,
        }
    }

    /// Calls `pixel(x, y)` for each pixel, row by row.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut pixel: impl FnMut(usize, usize) -> u32,
    ) -> Self {
        let mut pixels = Vec::with_capacity(width * height);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self {
            width,
            height,
            pixels: pixels.into(),
        }
    }

    pub fn size(&self) -> IVec2 {
        IVec2::new(self.width as i32, self.height as i32)
    }

    /// Changes the size in place. If the size differs, the pixels are left unspecified.
    pub fn resized(&mut self, size: IVec2) -> &mut Self {
        self.width = size.x as usize;
        self.height = size.y as usize;
        self.pixels.resize(self.width * self.height);
        self
    }

    pub fn at(&self, x: usize, y: usize) -> u32 {
        self.pixels[y * self.width + x]
    }

    /// Copies `other` into this picture, inside which it must fit.
    pub fn paste(&mut self, other: &Self, left: usize, top: usize) {
        for (y, row) in other.pixels.chunks_exact(other.width).enumerate() {
            self.pixels[(top + y) * self.width + left..][..other.width].copy_from_slice(row);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.pixels)
    }

    /// A PNG's width and height, from its header alone.
    pub fn png_size(source: &Source) -> Result<IVec2> {
        let reader = open_png(source)?;
        let info = reader.info();
        Ok(IVec2::new(info.width as i32, info.height as i32))
    }

    pub fn from_png(source: &Source) -> Result<Self> {
        let mut reader = open_png(source)?;
        let width = reader.info().width as usize;
        let height = reader.info().height as usize;
        let is_grey = reader.output_color_type().0 == png::ColorType::GrayscaleAlpha;

        let mut pixels = vec![0_u32; width * height];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut pixels);
        reader
            .next_frame(bytes)
            .map_err(|error| unreadable(source, error))?;

        if is_grey {
            // Two bytes a pixel fill the first half. Going backwards overwrites none before it is read.
            for index in (0..width * height).rev() {
                let grey = bytes[2 * index];
                let alpha = bytes[2 * index + 1];
                bytes[4 * index..][..4].copy_from_slice(&[grey, grey, grey, alpha]);
            }
        }
        Ok(Self {
            width,
            height,
            pixels: pixels.into(),
        })
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height as u32);
        encoder.set_color(png::ColorType::Rgba);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(self.bytes()))
            .map_err(Error::new)?;
        Ok(bytes)
    }
}

/// Reads a PNG's header. The reader will give 8-bit samples with an alpha channel.
fn open_png(source: &Source) -> Result<png::Reader<Cursor<&[u8]>>> {
    let mut decoder = png::Decoder::new(Cursor::new(&*source.bytes));
    decoder.set_transformations(
        png::Transformations::normalize_to_color8() | png::Transformations::ALPHA,
    );
    let reader = decoder
        .read_info()
        .map_err(|error| unreadable(source, error))?;

    let png::Info { width, height, .. } = *reader.info();
    if width.max(height) > MAX_SIDE as u32 {
        return Err(source.error(format!(
            "the picture is {width} x {height}, past the limit of {MAX_SIDE} a side"
        )));
    }
    Ok(reader)
}

fn unreadable(source: &Source, error: png::DecodingError) -> Error {
    source.error(format!("cannot read this PNG: {error}"))
}
