//! A texture with its mip levels, halved separately across and down: a rip map.
//!
//! A road is seen far more squashed along its length than across it. Square mip levels would blur
//! its lines; these keep them. All the levels tile one picture twice as wide and high as the
//! texture, where a level `n` texels wide starts at column `n`. So texel `u` of a texture `w` wide
//! is, at level `k`, in column `(w + u) >> k`, and likewise for rows.

use crate::content::{Colour, image::Image};

pub const MAX_SIDE: usize = 2048;

#[derive(Clone, Debug)]
pub struct Texture {
    /// The base-2 logarithms of its size.
    pub width_bits: u32,
    pub height_bits: u32,
    /// All the mip levels: `4 << width_bits << height_bits` texels.
    pub texels: Vec<u32>,
    /// How much of the world one repeat covers.
    pub metres: [f32; 2],
    /// Stands in for it when textures are off.
    pub plain: Colour,
    /// Alternates with `plain` along a road.
    pub stripe: Option<Colour>,
    /// It takes no shade.
    pub glow: bool,
    /// How fast it slides across and down, in repeats per second.
    pub flow: [f32; 2],
    /// How much it mirrors, from 0 to 1.
    pub reflection: f32,
}

impl Texture {
    /// An opaque texture. Each side is stretched to a power of two.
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
            halve_across(row);
        }
        halve_down(&mut texels, stride);

        // The level of one texel is the average of them all.
        let plain = Colour(texels[stride + 1] | 0xff00_0000);
        Self {
            width_bits: width.ilog2(),
            height_bits: height.ilog2(),
            texels,
            metres,
            plain,
            stripe: None,
            glow: false,
            flow: [0.0; 2],
            reflection: 0.0,
        }
    }

    /// A texel of the full-size level, wrapping round.
    pub fn at(&self, x: usize, y: usize) -> u32 {
        self.texel_at_mip(x, y, [0; 2])
    }

    /// The same place at these mip levels, across and down.
    #[inline]
    pub fn texel_at_mip(&self, x: usize, y: usize, [across, down]: [u32; 2]) -> u32 {
        let width = 1 << self.width_bits;
        let height = 1 << self.height_bits;
        let row = (height + y % height) >> down;
        let column = (width + x % width) >> across;
        self.texels[row * 2 * width + column]
    }

    /// The mip levels to use where one pixel covers so many texels across and down.
    pub fn mip_levels(&self, texels: [f32; 2]) -> [u32; 2] {
        /// Moves to a smaller level a little early, which shimmers less.
        const BIAS: f32 = 1.3;
        let coarsest = [self.width_bits, self.height_bits];
        [0, 1].map(|axis| {
            let level = ((texels[axis] * BIAS) as u32).max(1).ilog2();
            level.min(coarsest[axis])
        })
    }

    /// Whether its average is less than opaque.
    pub fn has_holes(&self) -> bool {
        self.texels[(2 << self.width_bits) + 1] >> 24 < 0xff
    }

    pub fn size(&self) -> [f32; 2] {
        [self.width_bits, self.height_bits].map(|bits| (1 << bits) as f32)
    }
}

/// Fills the left half of a row with ever smaller copies of its right half.
fn halve_across(row: &mut [u32]) {
    for level in (0..(row.len() / 2).ilog2()).rev() {
        let (smaller, larger) = row.split_at_mut(2 << level);
        let (pairs, _) = larger.as_chunks();
        for (texel, [a, b]) in smaller[1 << level..].iter_mut().zip(pairs) {
            *texel = average(*a, *b);
        }
    }
}

/// Fills the top half of the rows with ever smaller copies of the bottom half.
fn halve_down(texels: &mut [u32], stride: usize) {
    let height = texels.len() / stride / 2;
    for y in (1..height).rev() {
        let (smaller, larger) = texels.split_at_mut(2 * y * stride);
        let pairs = larger.iter().zip(&larger[stride..]);
        for (texel, (a, b)) in smaller[y * stride..][..stride].iter_mut().zip(pairs) {
            *texel = average(*a, *b);
        }
    }
}

/// The average of each byte. It rounds halves to even, so that repeated halving neither darkens nor lightens.
pub fn average(a: u32, b: u32) -> u32 {
    let floor = (a & b) + (((a ^ b) >> 1) & 0x7f7f_7f7f);
    floor + ((a ^ b) & floor & 0x0101_0101)
}
