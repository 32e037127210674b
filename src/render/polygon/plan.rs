//! The work of one row as flat lists, which run with no branch that is hard to foresee.

use fearless_simd::prelude::*;

use crate::{
    render::{
        lanes::{Block, Grade, LANES, Split, Words, counting, fetch, fetch_nearby, prefetch, truncate},
        probe,
    },
    world::stage::Stage,
};

/// Room for a row's plan.
#[derive(Default)]
pub struct Lists {
    blocks: Vec<Block>,
    textures: Vec<u16>,
    strokes: Vec<Stroke>,
    fades: Vec<Fade>,
}

/// Sixteen pixels to write, from a block of texels.
#[derive(Clone, Copy, Default)]
struct Stroke {
    grade: Grade,
    x: u16,
    block: u16,
}

/// Strokes along which the fog changes too fast to be part of their grade.
struct Fade {
    strokes: std::ops::Range<usize>,
    /// One over the fog at the left of the frame, and its change for each pixel.
    clearness: [f32; 2],
}

pub struct Plan<'a> {
    /// Texels' indices, and the texture that each block of them is in.
    blocks: &'a mut [Block],
    textures: &'a mut [u16],
    strokes: &'a mut [Stroke],
    fades: &'a mut Vec<Fade>,
    block_count: usize,
    stroke_count: usize,
    /// The row, and room to run over.
    pixels: &'a mut [u32],
}

impl Lists {
    pub fn fit(&mut self, width: usize) {
        // At worst, every pixel is a span.
        self.blocks.resize(width, Block::default());
        self.textures.resize(width, 0);
        self.strokes.resize(width, Stroke::default());
    }

    #[inline(always)]
    pub fn plan<'a>(&'a mut self, pixels: &'a mut [u32]) -> Plan<'a> {
        self.fades.clear();
        let Self { blocks, textures, strokes, fades } = self;
        let room = blocks.len();
        Plan {
            blocks,
            textures: &mut textures[..room],
            strokes: &mut strokes[..room],
            fades,
            block_count: 0,
            stroke_count: 0,
            pixels,
        }
    }
}

impl Plan<'_> {
    /// `grade` must make one colour of any texel.
    #[inline(always)]
    pub fn solid(&mut self, x: usize, grade: Grade) {
        self.strokes[self.stroke_count] = Stroke { grade, x: x as u16, block: self.block_count as u16 };
        self.stroke_count += 1;
        prefetch(self.pixels, x);
    }

    #[inline(always)]
    pub fn textured<S: Simd>(&mut self, x: usize, grade: Grade, texture: u16, indices: Words<S>) {
        self.solid(x, grade);
        indices.store_array(&mut self.blocks[self.block_count].0);
        self.textures[self.block_count] = texture;
        self.block_count += 1;
    }

    /// Fogs the last `count` strokes pixel by pixel.
    #[inline(always)]
    pub fn fade(&mut self, count: usize, clearness: [f32; 2]) {
        self.fades.push(Fade { strokes: self.stroke_count - count..self.stroke_count, clearness });
    }

    /// Strokes are written from the left, and each may run over into the next, and past the row's end.
    #[inline(always)]
    pub fn carry_out<S: Simd>(self, simd: S, stage: &Stage) {
        let (textures, pixels) = (&stage.textures[..], self.pixels);
        for (block, &texture) in self.blocks[..self.block_count].iter_mut().zip(&*self.textures) {
            let texels = &textures[usize::from(texture)].texels;
            if !fetch_nearby(simd, texels, block) {
                fetch(simd, texels, block);
            }
        }
        for Fade { strokes, clearness } in &*self.fades {
            for stroke in &mut self.strokes[strokes.clone()] {
                let block = &mut self.blocks[usize::from(stroke.block)].0;
                let lit = Split::new(Words::load_array_ref(simd, block))
                    .graded(simd, &std::mem::replace(&mut stroke.grade, Grade::NONE));
                let shares =
                    ((counting(simd) + f32::from(stroke.x)) * clearness[1] + clearness[0]).max(1.0 / 256.0).recip();
                Split::new(lit).mix(Split::splat(simd, stage.fog), truncate(shares)).store_array(block);
            }
        }
        let last = pixels.len().checked_sub(LANES).expect("a row has room to run over");
        for stroke in &self.strokes[..self.stroke_count] {
            let texels = Words::load_array_ref(simd, &self.blocks[usize::from(stroke.block)].0);
            let x = usize::from(stroke.x).min(last);
            Split::new(texels).graded(simd, &stroke.grade).store_slice(&mut pixels[x..x + LANES]);
            probe::wrote(simd, &pixels[x..x + LANES]);
        }
    }
}
