//! A texture with its smaller copies, halved separately across and down.
//!
//! A road is seen far more squashed along its length than across it. Square mip levels would blur
//! its lines; these keep them. All the copies tile one picture twice as wide and high as the
//! texture, where a copy `n` texels wide starts at column `n`. So texel `u` of a texture `w` wide,
//! halved `k` times, is at column `(w + u) >> k`, and likewise for rows.

use crate::content::{Colour, image::Image};

pub const MAX_SIDE: usize = 2048;

#[derive(Clone, Debug)]
pub struct Texture {
    pub width_bits: u32,
    pub height_bits: u32,
    /// `4 << width_bits << height_bits` of them.
    pub texels: Vec<u32>,
    /// How much of the world one repeat covers.
    pub metres: [f32; 2],
    /// Stands in for it when textures are off.
    pub plain: Colour,
    pub stripe: Option<Colour>,
    pub glow: bool,
}

impl Texture {
    pub fn new(image: &Image, metres: [f32; 2]) -> Self {
        Self::with_top_bytes(image, metres, 0xff00_0000)
    }

    /// Sets these bits in every texel.
    pub fn with_top_bytes(image: &Image, metres: [f32; 2], bits: u32) -> Self {
        let [width, height] =
            [image.width, image.height].map(|side| side.next_power_of_two().min(MAX_SIDE));
        let stride = 2 * width;
        let mut texels = vec![0; stride * 2 * height];
        for (y, row) in texels[stride * height..]
            .chunks_exact_mut(stride)
            .enumerate()
        {
            let source = &image.pixels[y * image.height / height * image.width..][..image.width];
            for (x, texel) in row[width..].iter_mut().enumerate() {
                *texel = source[(x * image.width) >> width.ilog2()] | bits;
            }
            for level in (0..width.ilog2()).rev() {
                let (smaller, larger) = row.split_at_mut(2 << level);
                for (texel, [a, b]) in smaller[1 << level..].iter_mut().zip(larger.as_chunks().0) {
                    *texel = average(*a, *b);
                }
            }
        }
        for y in (1..height).rev() {
            let (smaller, larger) = texels.split_at_mut(2 * y * stride);
            for ((texel, a), b) in smaller[y * stride..][..stride]
                .iter_mut()
                .zip(&*larger)
                .zip(&larger[stride..])
            {
                *texel = average(*a, *b);
            }
        }
        let plain = Colour(texels[stride + 1] | 0xff00_0000);
        Self {
            width_bits: width.ilog2(),
            height_bits: height.ilog2(),
            texels,
            metres,
            plain,
            stripe: None,
            glow: false,
        }
    }

    /// A texel of the full-size copy, wrapping round.
    pub fn at(&self, x: usize, y: usize) -> u32 {
        self.halved_at(x, y, [0; 2])
    }

    /// The same place in a copy that is halved so many times across and down.
    #[inline]
    pub fn halved_at(&self, x: usize, y: usize, [across, down]: [u32; 2]) -> u32 {
        let (width, height) = (1 << self.width_bits, 1 << self.height_bits);
        self.texels[((height + y % height) >> down) * 2 * width + ((width + x % width) >> across)]
    }

    /// How often to halve it where one pixel covers so many texels across and down.
    pub fn halvings(&self, texels: [f32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| {
            ((texels[axis] * 1.3) as u32)
                .max(1)
                .ilog2()
                .min([self.width_bits, self.height_bits][axis])
        })
    }

    pub fn has_holes(&self) -> bool {
        self.texels[(2 << self.width_bits) + 1] >> 24 < 0xff
    }

    pub fn size(&self) -> [f32; 2] {
        [self.width_bits, self.height_bits].map(|bits| (1 << bits) as f32)
    }
}

/// Rounds halves to even, so that repeated halving neither darkens nor lightens.
pub fn average(a: u32, b: u32) -> u32 {
    let floor = (a & b) + (((a ^ b) >> 1) & 0x7f7f_7f7f);
    floor + ((a ^ b) & floor & 0x0101_0101)
}
