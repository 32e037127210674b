//! Blends the sprites of what moves into the frame: bodies, their shadows and their reflections.

use bevy::math::IVec2;
use fearless_simd::{mask32x16, prelude::*};

use super::{
    heights, soft_shadow,
    sprite::{OUTLINE_BIT, TINT_BITS, Tint, coverage, outline_shares},
    surface::{Field, complement, scaled},
    visible::VisibleWindow,
};
use crate::{
    content::Colour,
    render::lanes::{ColourTransform, LaneBlock, OPAQUE, UnpackedColours, Words, shuffle},
};

/// In 256ths.
const GHOST_OPACITY: u32 = 140;
/// Only what is this many steps higher than a pixel of a body shades it.
const SHADOW_BIAS: u32 = 4;

/// A car, a loose prop, or the moving parts of a model.
pub struct Body {
    /// Added to each height code of its sprite.
    pub lift: i32,
    /// The elevation of the land under it, in the same steps.
    pub elevation: u32,
    /// For a hard sprite.
    pub tints: TintTable,
    /// Multiplies a smooth sprite where it is in shadow.
    pub shade: Colour,
    /// From one of its pixels to that of the ground on the same ray from the sun. With none, it takes no shadows.
    pub to_shadow: Option<IVec2>,
    /// Where it is hidden, its outline is painted in this colour.
    pub outline: Option<Colour>,
    pub is_ghost: bool,
}

/// The shadow of a body.
pub struct Shadow {
    /// The height codes that it falls on, both included.
    pub min_height: u32,
    pub max_height: u32,
    pub grade: ColourTransform,
}

/// A car's hard sprite, upside down in glossy ground.
pub struct Reflection {
    pub tints: TintTable,
}

/// The colour for each [`Tint`] in the sun, and then the same in shadow.
pub struct TintTable(LaneBlock);

impl TintTable {
    const IN_SHADOW: u32 = TINT_BITS + 1;

    pub fn new([main, trim]: [Colour; 2], is_braking: bool, shade: Colour) -> Self {
        let brake_light = if is_braking {
            Colour::WHITE
        } else {
            Colour::hex(0x888888)
        };
        let mut table = LaneBlock::default();
        for (tint, colour) in [
            (Tint::None, Colour::WHITE),
            (Tint::Main, main),
            (Tint::Trim, trim),
            (Tint::BrakeLight, brake_light),
        ] {
            table.0[tint as usize] = colour.0;
            table.0[tint as usize + Self::IN_SHADOW as usize] = colour.times(shade).0;
        }
        Self(table)
    }

    /// `halves` is 0 for a pixel in the sun, and otherwise [`Self::IN_SHADOW`].
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, own: Words<S>, halves: Words<S>) -> Words<S> {
        let tints = shuffle(self.0.load(simd), (own & TINT_BITS) | halves);
        UnpackedColours::new(own).times(UnpackedColours::new(tints))
    }
}

impl Shadow {
    #[inline(always)]
    pub fn blend_hard<S: Simd>(
        &self,
        simd: S,
        old: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        let scenery = window.heights(simd, at);
        // Ground that is already in shadow gets no darker. Models are never in shadow.
        let is_sunlit = window.shadows(simd, at).simd_le(heights::MODEL_FOOT + 1)
            | scenery.simd_ge(heights::MODEL_FOOT);
        (self.falls_on(scenery, window.depths(simd, at)) & is_sunlit).select(
            UnpackedColours::new(old).transformed(simd, &self.grade),
            old,
        )
    }

    #[inline(always)]
    pub fn blend_soft<S: Simd>(
        &self,
        simd: S,
        own: Words<S>,
        old: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        let scenery = window.heights(simd, at);
        let surfaces = window.surfaces(simd, at);
        let falls_on = self.falls_on(scenery, window.depths(simd, at));
        let reached = falls_on.select(Words::splat(simd, 256), Field::Gap.get(surfaces));
        let is_on_model = falls_on & scenery.simd_ge(heights::MODEL_FOOT);
        let sunlit = is_on_model.select(
            reached,
            scaled(reached, complement(Field::Shade.get(surfaces))),
        );

        let colours = UnpackedColours::new(old);
        let shaded = UnpackedColours::new(colours.transformed(simd, &self.grade));
        let blended = colours.mix(shaded, scaled(soft_shadow::shade(own), sunlit));
        soft_shadow::occluded(simd, blended, scaled(soft_shadow::occlusion(own), reached))
    }

    #[inline(always)]
    fn falls_on<S: Simd>(&self, scenery: Words<S>, depths: Words<S>) -> mask32x16<S> {
        scenery.simd_gt(heights::CLIFF)
            & depths.simd_ge(self.min_height)
            & depths.simd_le(self.max_height)
    }
}

impl Reflection {
    #[inline(always)]
    pub fn blend<S: Simd>(
        &self,
        simd: S,
        own: Words<S>,
        old: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        let tinted = self.tints.apply(simd, own, Words::splat(simd, 0));
        let gloss = Field::Gloss.get(window.surfaces(simd, at));
        UnpackedColours::new(old).mix(UnpackedColours::new(tinted), gloss)
    }
}

impl Body {
    #[inline(always)]
    pub fn blend_hard<S: Simd>(
        &self,
        simd: S,
        own: Words<S>,
        old: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        let height = self.heights(own);
        let mut halves = Words::splat(simd, 0);
        if let Some(to_shadow) = self.to_shadow {
            let is_shaded = self.is_under_caster(height, window.shadows(simd, at + to_shadow));
            halves = is_shaded.select(Words::splat(simd, TintTable::IN_SHADOW), halves);
        }
        let tinted = self.tints.apply(simd, own, halves);

        let where_shown = if self.is_ghost {
            UnpackedColours::new(old).mix(
                UnpackedColours::new(tinted),
                Words::splat(simd, GHOST_OPACITY),
            )
        } else {
            tinted
        };
        let where_hidden = match self.outline {
            Some(colour) => (own & OUTLINE_BIT)
                .simd_eq(0)
                .select(old, Words::splat(simd, colour.0 | OPAQUE)),
            None => old,
        };
        height
            .simd_ge(window.depths(simd, at))
            .select(where_shown, where_hidden)
    }

    #[inline(always)]
    pub fn blend_smooth<S: Simd>(
        &self,
        simd: S,
        own: Words<S>,
        old: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        let height = self.heights(own);
        let colours = UnpackedColours::new(self.shaded(simd, own, height, window, at));
        let covered = coverage(simd, own, true);
        let opacity = if self.is_ghost {
            scaled(covered, Words::splat(simd, GHOST_OPACITY))
        } else {
            covered
        };
        let depths = window.depths(simd, at);
        let is_in_front = height.simd_ge(depths);
        if is_in_front.all_true() {
            return UnpackedColours::new(old).mix(colours, opacity);
        }

        // It shows through the gap on a model's edge, unless the land behind that model hides it too.
        let is_above_land = (height + window.heights(simd, at)).simd_ge(depths + heights::GROUND);
        let gap = is_above_land.select(
            Field::Gap.get(window.surfaces(simd, at)),
            Words::splat(simd, 0),
        );
        let shown = is_in_front.select(Words::splat(simd, 256), gap);
        let blended = UnpackedColours::new(old).mix(colours, scaled(opacity, shown));
        let Some(outline) = self.outline else {
            return blended;
        };
        let shares = scaled(scaled(outline_shares(own), covered), complement(shown));
        UnpackedColours::new(blended).mix(UnpackedColours::splat(simd, outline), shares)
    }

    /// Its smooth pixels, in whatever shadows fall on them.
    #[inline(always)]
    fn shaded<S: Simd>(
        &self,
        simd: S,
        own: Words<S>,
        height: Words<S>,
        window: &VisibleWindow,
        at: IVec2,
    ) -> Words<S> {
        let Some(to_shadow) = self.to_shadow else {
            return own;
        };
        let is_shaded = self.is_under_caster(height, window.shadows(simd, at + to_shadow));
        if !is_shaded.any_true() {
            return own;
        }
        let shade = Field::Shade.get(window.surfaces(simd, at + to_shadow));
        let colours = UnpackedColours::new(own);
        let shaded = UnpackedColours::new(colours.times(UnpackedColours::splat(simd, self.shade)));
        is_shaded.select(colours.mix(shaded, shade), own)
    }

    /// The height codes of its pixels, as they stand in the world.
    #[inline(always)]
    fn heights<S: Simd>(&self, own: Words<S>) -> Words<S> {
        // A falling car's lift is negative. This offset lets its heights be clamped as unsigned numbers.
        const OFFSET: u32 = 1024;
        let lifted = (own >> heights::SHIFT) + (self.lift + OFFSET as i32) as u32;
        lifted.max(OFFSET + heights::CLIFF) - OFFSET
    }

    #[inline(always)]
    fn is_under_caster<S: Simd>(&self, height: Words<S>, casters: Words<S>) -> mask32x16<S> {
        (casters + self.elevation).simd_gt(height + SHADOW_BIAS)
    }
}
