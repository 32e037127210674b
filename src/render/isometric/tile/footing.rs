//! Stands a prop's sprite on terrain, where the land may hide it or shade it.

use fearless_simd::{mask32x16, prelude::*};

use super::recoloured;
use crate::{
    content::Colour,
    render::{
        isometric::heights,
        lanes::{ColourTransform, LaneBlock, UnpackedColours, Words},
    },
    world::rally::{Prop, RallyWorld},
};

/// A prop's shadow falls only on land that is within this many steps of its own elevation.
const SHADOW_REACH_STEPS: u32 = 60;

pub struct Footing {
    /// In steps of height code.
    elevation: u32,
    /// Its pixels below this height code are in the land's shadow.
    top_of_shade: u32,
    shade: ColourTransform,
}

impl Footing {
    pub fn of(prop: &Prop, world: &RallyWorld) -> Self {
        Self {
            elevation: heights::steps(prop.elevation) as u32,
            top_of_shade: heights::code_at_least(world.shade_metres(prop), heights::HOLE),
            shade: ColourTransform::new(world.light.shadowing(), Colour(0), 0),
        }
    }

    /// Whether its shadow can fall on land at these elevations.
    #[inline(always)]
    pub fn is_near<S: Simd>(&self, elevations: Words<S>) -> mask32x16<S> {
        (elevations + SHADOW_REACH_STEPS).simd_gt(self.elevation)
            & elevations.simd_lt(self.elevation + SHADOW_REACH_STEPS)
    }

    /// Lays a block of its sprite over the `old` pixels, wherever they do not hide it, and gives those its elevation.
    #[inline(always)]
    pub fn stand<S: Simd>(
        &self,
        simd: S,
        own: Words<S>,
        old: Words<S>,
        elevations: &mut LaneBlock,
    ) -> Words<S> {
        let old_elevations = elevations.load(simd);
        let code = own >> heights::SHIFT;
        let is_shown = code.simd_gt(heights::HOLE)
            & (code + self.elevation).simd_ge((old >> heights::SHIFT) + old_elevations);
        let shaded = recoloured(
            own,
            UnpackedColours::new(own).transformed(simd, &self.shade),
        );
        elevations.store(is_shown.select(Words::splat(simd, self.elevation), old_elevations));
        is_shown.select(code.simd_lt(self.top_of_shade).select(shaded, own), old)
    }
}
