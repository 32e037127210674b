//! Paints a tile's props in the full picture. They share one multisampled depth buffer, which is resolved over the ground,
//! so their edges are smooth against the ground, the sea and each other. Their reflections are painted the same way.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{BLOCKS_PER_ROW, TILE_SIZE, TileContents, TilePainter, block_corner, recoloured};
use crate::{
    render::{
        isometric::{
            baking::{RallyKey, Subject},
            heights, lights,
            projected::{MIRROR_METRES, Role},
            raster::{
                LOWEST_METRES, MAX_SAMPLES, Placement, ROTATED_GRID, Resolved, STRIP_ROWS,
                shares_of,
            },
            surface::{Field, complement, scaled},
        },
        lanes::{Floats, LANES, UnpackedColours, truncate},
    },
    world::rally::Prop,
};

/// A model shows down to this far under sloping land, so that what lies flat on it is not lost.
const SLOPE_BIAS_METRES: f32 = 0.2;
/// A reflection is this many times as strong as its ground's gloss, and fades away by this height on its model.
const REFLECTION_GAIN: f32 = 1.7;
const REFLECTION_FADE_METRES: f32 = 22.0;
/// The greatest code that a model's pixel takes. On terrain, its elevation makes up the rest.
const MAX_CODE: u32 = 255;

impl TilePainter {
    /// Paints the props as themselves, or as their reflections.
    #[simd]
    pub(super) fn paint_smooth_props<S: Simd>(&mut self, simd: S, role: Role, tile: TileContents) {
        let has_terrain = tile.world.relief.is_some();
        for top in (0..TILE_SIZE.y as usize).step_by(STRIP_ROWS) {
            let samples = &mut self.buffers.samples;
            samples.begin_strip(ROTATED_GRID, TILE_SIZE.x as usize, top..top + STRIP_ROWS);
            for prop in tile.props() {
                let key = RallyKey::of_prop(prop, Subject::Prop).in_role(role);
                let placement = Placement {
                    foot: tile.pixel_of(prop.foot()),
                    elevation: if role == Role::Model {
                        prop.elevation
                    } else {
                        0.0
                    },
                    shade_metres: tile.world.shade_metres(prop),
                };
                tile.sprites.with_projected(
                    tile.world,
                    key,
                    #[inline(always)]
                    |model| {
                        if !model
                            .pixel_bounds(placement.foot)
                            .intersect(tile.bounds())
                            .is_empty()
                        {
                            samples.draw(simd, &model.faces, &tile.world.textures, placement);
                        }
                    },
                );
            }

            for row in 0..STRIP_ROWS {
                let span = self.buffers.samples.span(row);
                for column in span.start as usize / LANES..(span.end as usize).div_ceil(LANES) {
                    let block = (top + row) * BLOCKS_PER_ROW + column;
                    let floor = if has_terrain && role == Role::Model {
                        self.slopes.load(simd, block).height - SLOPE_BIAS_METRES
                    } else {
                        Floats::splat(simd, LOWEST_METRES)
                    };
                    let models = self
                        .buffers
                        .samples
                        .resolve(simd, row, column * LANES, floor);
                    if role == Role::Model {
                        self.lay_models(simd, block, models, has_terrain);
                    } else {
                        self.lay_reflections(simd, block, models);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn lay_models<S: Simd>(
        &mut self,
        simd: S,
        block: usize,
        models: Resolved<S>,
        has_terrain: bool,
    ) {
        let is_clear = models.counts.simd_eq(0);
        let covered = models.counts * (256 / MAX_SAMPLES as u32);
        let gap = complement(covered);
        let old_surfaces = self.surfaces.blocks[block].load(simd);
        let mut surfaces = Field::Gap.set(old_surfaces, gap);
        for field in [Field::Water, Field::Sea, Field::Gloss] {
            surfaces = field.set(surfaces, scaled(field.get(old_surfaces), gap));
        }
        self.surfaces.blocks[block].store(is_clear.select(old_surfaces, surfaces));

        // The pixel's colour is that of what is not sea.
        let ground = self.pixels[block].load(simd);
        let weights = shares_of(covered, complement(Field::Sea.get(surfaces)));
        let colours = UnpackedColours::new(ground)
            .mix(UnpackedColours::new(models.colours), weights.min(256));

        let mut codes = heights::codes(models.heights);
        if has_terrain {
            let steps =
                models.heights * heights::STEPS_PER_METRE + (heights::MODEL_FOOT as f32 + 0.5);
            let depths = truncate(steps);
            let land = self.elevations[block].load(simd);
            let elevations = land.max(depths.max(MAX_CODE) - MAX_CODE);
            codes = depths.max(elevations + heights::MODEL_FOOT) - elevations;
            self.elevations[block].store(is_clear.select(land, elevations));
        }
        let pixels = colours & heights::COLOUR_BITS | codes << heights::SHIFT;
        self.pixels[block].store(is_clear.select(ground, pixels));
    }

    #[inline(always)]
    fn lay_reflections<S: Simd>(&mut self, simd: S, block: usize, reflections: Resolved<S>) {
        let fade = (reflections.heights - MIRROR_METRES) * (1.0 / REFLECTION_FADE_METRES) + 1.0;
        let per_sample =
            truncate(fade.max(0.0).min(1.0) * (256.0 * REFLECTION_GAIN / MAX_SAMPLES as f32));
        let gloss = Field::Gloss.get(self.surfaces.blocks[block].load(simd));
        let weights = scaled(reflections.counts * per_sample, gloss).min(256);
        let ground = self.pixels[block].load(simd);
        let colours =
            UnpackedColours::new(ground).mix(UnpackedColours::new(reflections.colours), weights);
        self.pixels[block].store(recoloured(ground, colours));
    }

    /// Paints the light round the parts of a prop that glow.
    #[inline(always)]
    pub(super) fn paint_halos<S: Simd>(&mut self, simd: S, prop: &Prop, tile: TileContents) {
        let world = tile.world;
        for halo in &world.dressings[prop.model as usize].halos {
            let middle = prop.to_world(halo.middle());
            let Some(blob) =
                lights::prop_halo(halo, prop, world, tile.pixel_of(middle), tile.scale())
            else {
                continue;
            };
            let bounds = blob.bounds().intersect(tile.bounds());
            if bounds.is_empty() {
                continue;
            }
            // A hill in front hides it.
            let top = heights::steps(middle.y + halo.source_radius() * prop.scale) as u32;
            for y in bounds.min.y as usize..bounds.max.y as usize {
                for column in bounds.min.x as usize / LANES..(bounds.max.x as usize).div_ceil(LANES)
                {
                    let block = y * BLOCKS_PER_ROW + column;
                    let old = self.pixels[block].load(simd);
                    let mut lit = blob.blend(simd, old, blob.shares(simd, block_corner(block)));
                    if world.relief.is_some() {
                        lit = self.elevations[block]
                            .load(simd)
                            .simd_le(top)
                            .select(lit, old);
                    }
                    self.pixels[block].store(recoloured(old, lit));
                }
            }
        }
    }
}
