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

    /// At another size, its pixels are then in no order.
    pub fn resized(&mut self, size: IVec2) -> &mut Self {
        (self.width, self.height) = (size.x as usize, size.y as usize);
        self.pixels.resize(self.width * self.height);
        self
    }

    pub fn at(&self, x: usize, y: usize) -> u32 {
        self.pixels[y * self.width + x]
    }

    /// Copies in a picture that fits here.
    pub fn paste(&mut self, other: &Self, left: usize, top: usize) {
        for (y, row) in other.pixels.chunks_exact(other.width).enumerate() {
            self.pixels[(top + y) * self.width + left..][..other.width].copy_from_slice(row);
        }
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.pixels)
    }

    pub fn from_png(source: &Source) -> Result<Self> {
        let unreadable = |error| source.error(format!("cannot read this PNG: {error}"));
        let mut decoder = png::Decoder::new(Cursor::new(&*source.bytes));
        decoder.set_transformations(
            png::Transformations::normalize_to_color8() | png::Transformations::ALPHA,
        );
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let (width, height) = (reader.info().width as usize, reader.info().height as usize);
        if width.max(height) > MAX_SIDE {
            return Err(source.error(format!(
                "the picture is {width} x {height}, past the limit of {MAX_SIDE} a side"
            )));
        }
        let channels = reader.output_color_type().0.samples();
        let mut bytes = vec![0; width * height * channels];
        reader.next_frame(&mut bytes).map_err(unreadable)?;
        let pixel = |p: &[u8]| {
            u32::from_le_bytes(if channels == 2 {
                [p[0], p[0], p[0], p[1]]
            } else {
                [p[0], p[1], p[2], p[3]]
            })
        };
        Ok(Self {
            width,
            height,
            pixels: bytes
                .chunks_exact(channels)
                .map(pixel)
                .collect::<Vec<_>>()
                .into(),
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
