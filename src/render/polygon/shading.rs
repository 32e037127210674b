//! Textures the pixels that a surface has won, a tile at a time.

use bevy::math::Vec3;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    canvas::{Canvas, Mark, ROWS},
    surface::Textured,
    survey::{Lie, Survey},
};
use crate::{
    content::Colour,
    render::{
        lanes::{
            Block, Floats, Grade, LANES, Split, Words, bits, counting, fetch, pick_among,
            round_low_bits, truncate,
        },
        probe,
    },
    scene::overlay::Overlay,
    world::stage::Stage,
};

/// A smaller copy of the texture is used once a pixel covers 2 / this many of the texels.
const SOFTNESS: f32 = 1.6;

/// Working space: a tile's texels.
pub type Texels = [Block; ROWS];

/// A function of a pixel (x, y, 1), along one row of a tile.
#[inline(always)]
pub fn along_row<S: Simd>(simd: S, plane: Vec3, tile: usize, y: usize) -> Floats<S> {
    (counting(simd) + (tile * LANES) as i32 as f32) * plane.x
        + (plane.y * y as i32 as f32 + plane.z)
}

#[simd]
pub fn paint<S: Simd>(
    simd: S,
    stage: &Stage,
    surface: &Textured,
    marks: &[Mark],
    texels: &mut Texels,
    canvas: &mut Canvas,
) {
    let (surface, mut marks) = (*surface, marks.iter().peekable());
    let texture = &stage.textures[usize::from(surface.texture)].texels;
    let mut shader = Shader {
        simd,
        surface,
        texture,
        fog: stage.fog,
        texels,
        canvas,
    };
    while let Some(first) = marks.peek() {
        let survey = Survey::new(simd, &surface, first.tile, shader.canvas.top);
        // Tiles read it from memory, which is quicker than taking the vectors apart.
        let survey = std::hint::black_box(&survey);
        while let Some((lie, mark)) = marks
            .peek()
            .and_then(|mark| Some((survey.of(mark.tile)?, *mark)))
        {
            let grade = if surface.fog_rate == 0.0 {
                Some(surface.grade)
            } else {
                lie.fog
                    .map(|share| Grade::new(surface.light, stage.fog, share))
            };
            match (grade, lie.size[0] * lie.size[1]) {
                (Some(grade), ..=16) => shader.magnified::<1>(mark, &lie, &grade),
                (Some(grade), ..=32) => shader.magnified::<2>(mark, &lie, &grade),
                (Some(grade), ..=64) => shader.magnified::<4>(mark, &lie, &grade),
                _ => shader.fetched(mark, grade),
            }
            marks.next();
        }
    }
}

struct Shader<'a, 'b, S: Simd> {
    simd: S,
    surface: Textured,
    texture: &'a [u32],
    fog: Colour,
    texels: &'a mut Texels,
    canvas: &'a mut Canvas<'b>,
}

/// A surface's nearness and its texels over its depth, along each row of a tile in turn.
struct Walk<S: Simd> {
    now: [Floats<S>; 3],
    steps: [f32; 3],
}

impl<S: Simd> Walk<S> {
    /// The row's depths, and its texels across and down.
    #[inline(always)]
    fn next(&mut self) -> (Floats<S>, [Floats<S>; 2]) {
        let [nearness, across, down] = self.now;
        self.now = [
            nearness + self.steps[0],
            across + self.steps[1],
            down + self.steps[2],
        ];
        let depth = nearness.max(1e-5).recip();
        (depth, [across * depth, down * depth])
    }
}

impl<S: Simd> Shader<'_, '_, S> {
    #[inline(always)]
    fn walk(&self, mark: &Mark) -> Walk<S> {
        let (
            Textured {
                nearness,
                uv: [u, v],
                ..
            },
            y,
        ) = (self.surface, self.canvas.top + mark.rows().start);
        let (simd, tile) = (self.simd, mark.tile);
        let now = [
            along_row(simd, nearness, tile, y),
            along_row(simd, u, tile, y),
            along_row(simd, v, tile, y),
        ];
        Walk {
            now,
            steps: [nearness.y, u.y, v.y],
        }
    }

    /// The index of a texel in the copy that is halved so many times each way.
    #[inline(always)]
    fn index(&self, [across, down]: [Words<S>; 2], levels: [Words<S>; 2]) -> Words<S> {
        let [width, height] = self.surface.size_bits.map(|bits| 1_u32 << bits);
        let (column, row) = (
            (across & (width - 1) | width) >> levels[0],
            (down & (height - 1) | height) >> levels[1],
        );
        row << (u32::from(self.surface.size_bits[0]) + 1) | column
    }

    /// A tile that shows only `N` blocks of texels lights those once, and its pixels pick among them.
    #[inline(always)]
    fn magnified<const N: usize>(&mut self, mark: &Mark, lie: &Lie, grade: &Grade) {
        let (simd, [left, top], width) =
            (self.simd, lie.corner.map(|texel| texel as u32), lie.size[0]);
        for block in 0..N {
            let numbers = counting(simd) + (block * LANES) as f32;
            let rows = truncate((numbers + 0.5) * (1.0 / width as i32 as f32));
            let index = self.index(
                [truncate(numbers) - rows * width + left, rows + top],
                [Words::splat(simd, 0); 2],
            );
            index.store_array(&mut self.texels[block].0);
            fetch(simd, self.texture, &mut self.texels[block]);
        }
        let mut colours = [Block::default(); N];
        for (Block(colours), Block(texels)) in colours.iter_mut().zip(&*self.texels) {
            Split::new(Words::load_array_ref(simd, texels))
                .graded(simd, grade)
                .store_array(colours);
        }
        let (mut walk, first) = (self.walk(mark), top.wrapping_mul(width).wrapping_add(left));
        self.canvas.paint(
            simd,
            (mark.tile, mark.rows()),
            mark.stencil(simd),
            #[inline(always)]
            |_, _| {
                let (_, [across, down]) = walk.next();
                pick_among(
                    simd,
                    &colours,
                    round_low_bits(down) * width + round_low_bits(across) - first,
                )
            },
        );
        for row in mark.rows() {
            self.note_levels(mark, row, [Words::splat(simd, 0); 2]);
        }
    }

    /// Any other tile fetches a texel for each pixel. With no grade, each pixel has its own fog.
    #[inline(always)]
    fn fetched(&mut self, mark: &Mark, grade: Option<Grade>) {
        let (simd, fog_rate, mut walk) = (self.simd, self.surface.fog_rate, self.walk(mark));
        let mut mips = [
            Mips::new(&self.surface, &walk, 0),
            Mips::new(&self.surface, &walk, 1),
        ];
        for row in mark.rows() {
            let (depth, texel) = walk.next();
            let levels = [mips[0].next(depth), mips[1].next(depth)];
            self.index([round_low_bits(texel[0]), round_low_bits(texel[1])], levels)
                .store_array(&mut self.texels[row].0);
            self.note_levels(mark, row, levels);
        }
        for block in &mut self.texels[mark.rows()] {
            fetch(simd, self.texture, block);
        }
        if grade.is_none() {
            let mut walk = self.walk(mark);
            for Block(block) in &mut self.texels[mark.rows()] {
                let lit = Split::new(Words::load_array_ref(simd, block))
                    .graded(simd, &self.surface.grade);
                let shares = truncate((walk.next().0 * fog_rate).min(256.0));
                Split::new(lit)
                    .mix(Split::splat(simd, self.fog), shares)
                    .store_array(block);
            }
        }
        let (texels, grade) = (&*self.texels, grade.unwrap_or(Grade::NONE));
        self.canvas.paint(
            simd,
            (mark.tile, mark.rows()),
            mark.stencil(simd),
            #[inline(always)]
            |row, _| Split::new(Words::load_array_ref(simd, &texels[row].0)).graded(simd, &grade),
        );
    }

    #[inline(always)]
    fn note_levels(&self, mark: &Mark, row: usize, levels: [Words<S>; 2]) {
        probe::with(self.simd, |record| {
            let (at, lanes) = (
                (mark.tile * LANES, self.canvas.top + row),
                bits(mark.stencil(self.simd).row(row)),
            );
            record.note(Overlay::Mips, at, lanes, |lane| {
                levels[0][lane].max(levels[1][lane]) as f32
            });
        });
    }
}

/// How many times to halve a texture along one axis, in each row of a tile in turn.
///
/// The texel's change for each pixel is the square of the depth times one of these.
struct Mips<S: Simd> {
    /// Going across; and its own change for each row.
    across: Floats<S>,
    step: f32,
    /// Going down, which is the same in every row.
    down: Floats<S>,
    most: f32,
}

impl<S: Simd> Mips<S> {
    #[inline(always)]
    fn new(surface: &Textured, walk: &Walk<S>, axis: usize) -> Self {
        // Doubled, so that the level is the low bits of the exponent.
        let (nearness, texel) = (
            surface.nearness * (2.0 * SOFTNESS),
            surface.uv[axis] * (2.0 * SOFTNESS),
        );
        Self {
            across: walk.now[1 + axis] * nearness.x - walk.now[0] * texel.x,
            step: walk.steps[1 + axis] * nearness.x - walk.steps[0] * texel.x,
            down: (walk.now[1 + axis] * nearness.y - walk.now[0] * texel.y).abs(),
            most: (2 << surface.size_bits[axis]) as f32,
        }
    }

    #[inline(always)]
    fn next(&mut self, depth: Floats<S>) -> Words<S> {
        let change = self.across.abs().max(self.down) * (depth * depth);
        self.across += self.step;
        change.max(2.0).min(self.most).bitcast::<Words<S>>() >> 23 & 31
    }
}
