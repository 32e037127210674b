//! Texture mapping for walls, 16 columns at a time.
//!
//! A wall is upright, so each column of pixels has a single depth and shows a single line of the
//! texture. The coordinate along the wall is found once for each column, and the coordinate down
//! the wall is linear in the row: perspective is exact with no division for each pixel.
//!
//! A near wall is magnified, so most rows show the same 16 texels as the row above. The work is
//! therefore done in passes: list the rows that differ, fetch their texels, shade those, and then
//! copy a shaded row to each row of the spans.
//!
//! Facade textures are stored transposed. Their x axis runs down the wall, so the texels of one
//! column of pixels are next to each other in memory.

use bevy::math::{Vec2, Vec3};
use fearless_simd::prelude::*;

use super::{
    camera::RayCamera,
    corners::WallFoot,
    flowed_texels, mip_level,
    packet::Directions,
    signs::fitted_metres,
    strip::{BAND_ROWS, Opacity, Spans, StripCanvas},
};
use crate::{
    render::lanes::{
        Floats, LaneBlock, UnpackedColours, Words, bits, gather_in_place, ripmap_coordinates,
        round_low_bits,
    },
    world::{city::cells::Edge, texture::Texture},
};

/// Scales a pixel's footprint, so that smaller mip levels are used sooner and walls shimmer less.
const MIP_BIAS: f32 = 1.6;
const MULTISAMPLED_MIP_BIAS: f32 = 1.1;
/// A wall that is seen edge-on is treated as facing the ray this much.
const MIN_FACING: f32 = 0.02;
/// In a texture with holes, texels with less alpha than this are the holes.
const ALPHA_THRESHOLD: u32 = 96;
/// How strongly windows and signs glow by day, and what is added when the lamps are fully on.
const DAY_GLOW: f32 = 0.3;
const LAMP_GLOW: f32 = 0.7;

/// The textured side of a slab, as one of the rays that hit it sees it.
pub struct Wall<'a> {
    pub texture: &'a Texture,
    /// If so, the texture's alpha is opacity. Otherwise it is how much each texel glows.
    pub has_holes: bool,
    /// The height at which the texture's repeats start.
    pub bottom: f32,
    pub edge: Edge,
    pub normal: Vec2,
    /// The dot product of the normal and the reversed ray: about 1 face-on, and 0 edge-on.
    pub facing: f32,
    pub depth: f32,
    pub light: Vec3,
    pub is_full: bool,
    /// The width of the texture's bays, if they are to be fitted between the wall's corners.
    pub bay_metres: Option<f32>,
}

/// Working space for painting walls.
#[derive(Default)]
pub struct FacadeRows {
    /// The rows that differ from the one above. Each holds texel indices, then texels, then colours.
    distinct: Vec<LaneBlock>,
    /// For each row of the frame, the index in `distinct` of what it shows.
    distinct_index: Vec<u16>,
}

impl FacadeRows {
    /// Paints the spans of a wall, which `rays` hit at `depths`.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &mut self,
        camera: &RayCamera,
        canvas: &mut StripCanvas<S>,
        spans: Spans<S>,
        wall: &Wall,
        rays: Directions<S>,
        depths: Floats<S>,
    ) {
        let simd = canvas.simd;
        let mapping = WallMapping::new(simd, camera, wall, spans.lanes, rays, depths);
        let count = self.list_distinct_rows(simd, camera, &spans, &mapping);

        let rows = &mut self.distinct[..count];
        for row in &mut *rows {
            gather_in_place(simd, &wall.texture.texels, row);
        }
        shade_texels(simd, camera, wall, rows);

        let opacity = if wall.has_holes {
            Opacity::Cutout
        } else {
            Opacity::Opaque
        };
        let foot = (wall.is_full && wall.bottom == 0.0 && !wall.has_holes && !camera.is_mirrored())
            .then(
                #[inline(always)]
                || WallFoot::new(camera, canvas, wall, spans.lanes, depths),
            );
        let distinct = &self.distinct[..];
        let distinct_index = &self.distinct_index[..];
        canvas.paint(
            spans,
            opacity,
            #[inline(always)]
            |y| {
                let colours = distinct[usize::from(distinct_index[y])].load(simd);
                match &foot {
                    Some(foot) if y >= foot.first_row => foot.darken(simd, colours, y),
                    _ => colours,
                }
            },
        );
    }

    /// Lists the texel indices of each row that differs from the one above, and returns how many
    /// such rows there are.
    #[inline(always)]
    fn list_distinct_rows<S: Simd>(
        &mut self,
        simd: S,
        camera: &RayCamera,
        spans: &Spans<S>,
        mapping: &WallMapping<S>,
    ) -> usize {
        // Never shrink: rows outside the spans keep old indices, which must stay in bounds.
        let capacity = self.distinct.len().max(camera.height + 1);
        self.distinct.resize(capacity, LaneBlock::default());
        self.distinct_index
            .resize(camera.height.next_multiple_of(BAND_ROWS), 0);

        let mut count = 0;
        let mut previous = Words::splat(simd, u32::MAX);
        let mut below_horizon =
            Floats::splat(simd, spans.rows.start as f32 + 0.5 - camera.horizon_row);
        for index in &mut self.distinct_index[spans.rows.clone()] {
            let down = mapping.texels_down(below_horizon);
            // To avoid a branch, every row is stored, and a repeat is overwritten by the next row.
            self.distinct[count].store(mapping.line_starts + down);
            let changed_lanes = spans.lanes & !bits(down.simd_eq(previous));
            count += usize::from(changed_lanes != 0);

            *index = count as u16 - 1;
            previous = down;
            below_horizon += 1.0;
        }
        count
    }
}

/// Maps the pixels of 16 columns to texels, at the wall's mip levels.
struct WallMapping<S: Simd> {
    /// For each column, the index of the first texel in the line of the texture that it shows.
    line_starts: Words<S>,
    /// The texels in a line, which is a power of two.
    line_length: u32,
    /// The coordinate down the wall at the horizon's row, and each column's change in it per row.
    at_horizon: f32,
    texels_per_row: Floats<S>,
}

impl<S: Simd> WallMapping<S> {
    #[inline(always)]
    fn new(
        simd: S,
        camera: &RayCamera,
        wall: &Wall,
        lanes: u16,
        rays: Directions<S>,
        depths: Floats<S>,
    ) -> Self {
        // Densities are in texels per metre.
        let texture = wall.texture;
        let density_down = texture.size()[0] / texture.metres[1];
        let density_along = texture.size()[1] / texture.metres[0];

        // Each axis has its own mip level, since a wall at an angle is squashed only along itself.
        let bias = if wall.is_full {
            MULTISAMPLED_MIP_BIAS
        } else {
            MIP_BIAS
        };
        let level_for = |density: f32| mip_level(density * wall.depth / camera.focal_length * bias);
        let foreshortened = density_along / wall.facing.max(MIN_FACING);
        let level_down = level_for(density_down).min(texture.width_bits);
        let level_along = level_for(foreshortened).min(texture.height_bits);

        // The coordinate along a wall is world z or x, signed to run from left to right. A diagonal
        // wall uses x, and so continues the repeats of a wall that runs east.
        let x = rays.x * depths + camera.position().x;
        let z = rays.z * depths + camera.position().y;
        let (mut metres_along, sign) = if wall.edge == Edge::X {
            (z, -wall.normal.x)
        } else {
            (x, wall.normal.y.signum())
        };
        if let Some(bay_metres) = wall.bay_metres {
            let frontages = &camera.geometry().frontages;
            metres_along = fitted_metres(simd, frontages, wall.edge, bay_metres, lanes, [x, z]);
        }
        let [length_down, length_along] = texture.size();
        let seconds = if wall.is_full {
            camera.view.seconds
        } else {
            0.0
        };
        let [flowed_along, flowed_down] =
            flowed_texels(texture.flow, [length_along, length_down], seconds);
        let texels_along =
            round_low_bits(metres_along * (sign * density_along) - (0.5 + flowed_along));
        let lines = ripmap_coordinates(texels_along, texture.height_bits, level_along);

        // Within a line of the texture, the copy that is `n` texels long starts at texel `n`.
        let line_length = 1 << (texture.width_bits - level_down);
        let mip_density_down = density_down / (1 << level_down) as f32;
        Self {
            line_starts: (lines << (texture.width_bits + 1)) + line_length,
            line_length,
            at_horizon: (wall.bottom - camera.eye_height()) * mip_density_down
                - 0.5
                - flowed_down / (1 << level_down) as f32,
            texels_per_row: depths * (mip_density_down / camera.focal_length),
        }
    }

    /// Each column's texel within its line, in the row that is this far below the horizon.
    #[inline(always)]
    fn texels_down(&self, below_horizon: Floats<S>) -> Words<S> {
        let texels = round_low_bits(self.texels_per_row * below_horizon + self.at_horizon);
        texels & (self.line_length - 1)
    }
}

/// Lights and fogs rows of texels in place. Holes become 0.
#[inline(always)]
fn shade_texels<S: Simd>(simd: S, camera: &RayCamera, wall: &Wall, rows: &mut [LaneBlock]) {
    let glow = DAY_GLOW + LAMP_GLOW * camera.environment().lamps;
    let lighting = camera.light_and_fog(wall.light, wall.depth);
    let glow_lighting = camera.light_and_fog(wall.light.lerp(Vec3::ONE, glow), wall.depth);

    for row in rows {
        let texels = row.load(simd);
        let alphas = texels >> 24;
        let colours = UnpackedColours::new(texels);
        let lit = colours.transformed(simd, &lighting);
        let shaded = if wall.has_holes {
            alphas
                .simd_ge(ALPHA_THRESHOLD)
                .select(lit, Words::splat(simd, 0))
        } else if alphas.simd_eq(0).all_true() {
            lit
        } else {
            let glowing = colours.transformed(simd, &glow_lighting);
            UnpackedColours::new(lit).mix(UnpackedColours::new(glowing), alphas)
        };
        row.store(shaded);
    }
}
