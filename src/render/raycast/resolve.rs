//! The multisample resolve: lays both samples of a strip over the background, darkens them where they are shaded, and
//! averages them.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    panel::PanelBand,
    strip::{BAND_ROWS, StripBuffer},
};
use crate::{
    content::Colour,
    render::lanes::{LANES, Stencil, UnpackedColours, Words, average, update, with_alpha_of},
};

/// What a moving thing's shadow multiplies by.
const SHADOW_TINT: Colour = Colour::hex(0x9ca0bc);

/// Each sample's strips go from the band's first column.
#[simd]
pub fn resolve<S: Simd>(simd: S, [firsts, seconds]: [&[StripBuffer]; 2], band: &mut PanelBand) {
    let index = band.rows.start / BAND_ROWS;
    for (x, (first, second)) in (0..).step_by(LANES).zip(firsts.iter().zip(seconds)) {
        let painted = [first.stencil(simd, index), second.stencil(simd, index)];
        let shaded = [
            first.shadows[index].load(simd),
            second.shadows[index].load(simd),
        ];
        let has_shadow = !Stencil(shaded[0] | shaded[1]).is_empty();
        let tiles = first.tiles[index].iter().zip(&second.tiles[index]);

        if Stencil(painted[0].0 & painted[1].0).is_whole() && !has_shadow {
            for ((a, b), pixels) in tiles.zip(&mut band.pixels) {
                update(
                    simd,
                    pixels,
                    x,
                    #[inline(always)]
                    |_| average(a.load(simd), b.load(simd)),
                );
            }
            continue;
        }

        first.feet.darken(simd, x, band);
        if Stencil(painted[0].0 | painted[1].0).is_empty() && !has_shadow {
            continue;
        }
        for (row, ((a, b), pixels)) in tiles.zip(&mut band.pixels).enumerate() {
            update(
                simd,
                pixels,
                x,
                #[inline(always)]
                |background| {
                    let mut a = painted[0].row(row).select(a.load(simd), background);
                    let mut b = painted[1].row(row).select(b.load(simd), background);
                    if has_shadow {
                        a = Stencil(shaded[0]).row(row).select(in_shadow(simd, a), a);
                        b = Stencil(shaded[1]).row(row).select(in_shadow(simd, b), b);
                    }
                    average(a, b)
                },
            );
        }
    }
}

#[inline(always)]
fn in_shadow<S: Simd>(simd: S, pixels: Words<S>) -> Words<S> {
    let tint = UnpackedColours::splat(simd, SHADOW_TINT);
    with_alpha_of(pixels, UnpackedColours::new(pixels).times(tint))
}
