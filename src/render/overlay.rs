//! Debug overlays: shows a probe's record in false colour over the picture, with a legend.

use bevy::math::{Vec3, ops, vec2};

use super::{
    hud::PLATE,
    probe::ProbeRecord,
    text::{Pen, TextStyle},
};
use crate::{
    content::{Colour, image::Image},
    scene::overlay::Overlay,
    world::{backdrop::along, rng::Rng},
};

/// A heat map, from cold to hot.
const HEAT: [Colour; 8] = [
    Colour::hex(0x141850),
    Colour::hex(0x1868d8),
    Colour::hex(0x20c8b0),
    Colour::hex(0x70e040),
    Colour::hex(0xffe030),
    Colour::hex(0xff8820),
    Colour::hex(0xf02830),
    Colour::hex(0xffffff),
];
/// The depth that is hottest. Each colder colour is twice as far away.
const HOTTEST_METRES: f32 = 4.0;
/// The count of ray steps that is hottest.
const HOTTEST_STEPS: f32 = 280.0;

const WIREFRAME_EDGE: Colour = Colour::hex(0x70ffb0);
const SLOT_EDGE: Colour = Colour::hex(0x50e8ff);
const WRAP_EDGE: Colour = Colour::hex(0xff2040);

/// One entry in a legend.
#[derive(Clone, Copy)]
struct Swatch {
    label: &'static str,
    colour: Colour,
}

impl Swatch {
    const fn new(label: &'static str, colour: Colour) -> Self {
        Self { label, colour }
    }
}

/// The rally's layers, in the order of the values that its renderer notes for [`Overlay::Layers`].
const RALLY_LAYERS: [Swatch; 6] = [
    Swatch::new("BELOW", HEAT[0]),
    Swatch::new("CLIFF", HEAT[5]),
    Swatch::new("BASE", HEAT[3]),
    Swatch::new("RUT", HEAT[4]),
    Swatch::new("SHADOW", HEAT[1]),
    Swatch::new("OBJECT", HEAT[6]),
];

/// Whether an overlay is made from a probe's record. The others are lines over a normal frame.
pub fn is_probed(overlay: Overlay) -> bool {
    !matches!(overlay, Overlay::Collision | Overlay::Route)
}

/// Recolours every pixel of the frame that `record` was made from.
pub fn paint(overlay: Overlay, record: &ProbeRecord, frame: &mut Image) {
    let width = frame.width;
    for (index, pixel) in frame.pixels.iter_mut().enumerate() {
        *pixel = false_colour(overlay, record, width, index, Colour(*pixel)).0;
    }
}

/// The overlay's colour for the pixel at `index`, which was drawn in the colour `picture`.
fn false_colour(
    overlay: Overlay,
    record: &ProbeRecord,
    width: usize,
    index: usize,
    picture: Colour,
) -> Colour {
    let x = index % width;
    // Steps are counted for whole columns, and kept in the top row.
    let value = record.values[if overlay == Overlay::Steps { x } else { index }];

    // A pixel is on an edge if the one to its left or the one above has a different value.
    let left = if x > 0 { index - 1 } else { index };
    let above = index.checked_sub(width).unwrap_or(index);
    let neighbours = [record.values[left], record.values[above]];
    let is_edge = neighbours
        .iter()
        .any(|other| other.to_bits() != value.to_bits());

    // The picture shows through as brightness, so that the scene can still be recognised.
    let luma = picture.rgb().dot(Vec3::new(0.3, 0.6, 0.1));
    let dimmed = Colour::from_rgb(Vec3::splat(0.45 * luma));
    let shaded = |colour: Colour| colour.lit(Vec3::splat(0.55 + 0.45 * luma));

    match overlay {
        Overlay::Overdraw => HEAT[usize::from(record.writes[index]).clamp(1, HEAT.len()) - 1],
        Overlay::Wireframe if is_edge => WIREFRAME_EDGE,
        Overlay::Wireframe => dimmed,
        _ if value.is_nan() => dimmed,
        Overlay::Depth => {
            let doublings = ops::log2(value.max(HOTTEST_METRES) / HOTTEST_METRES);
            along(&HEAT, 1.0 - doublings / (HEAT.len() - 1) as f32)
        }
        Overlay::Mips => shaded(HEAT[(value as usize).min(HEAT.len() - 1)]),
        Overlay::Steps => shaded(along(&HEAT, value / HOTTEST_STEPS)),
        Overlay::Layers => shaded(RALLY_LAYERS[value as usize].colour),
        // Slots are numbered in rows, so the number falls only where the window wraps.
        Overlay::Window if neighbours.iter().any(|&other| other > value) => WRAP_EDGE,
        Overlay::Window if is_edge => SLOT_EDGE,
        Overlay::Window => picture.lerp(dimmed, 0.5),
        // The other overlays' values only tell one thing from another.
        _ => shaded(hashed_colour(value)),
    }
}

/// An arbitrary colour that is always the same for the same value.
fn hashed_colour(value: f32) -> Colour {
    let mut rng = Rng::new(value.to_bits().into());
    let mut channel = || rng.between(0.2, 1.0);
    Colour::from_rgb(Vec3::new(channel(), channel(), channel()))
}

/// Draws the overlay's name, and what its colours mean, at the bottom of the frame.
pub fn draw_legend(pen: &mut Pen, overlay: Overlay) {
    let swatches = swatches(overlay);
    let spacing = if overlay == Overlay::Layers {
        44.0
    } else {
        26.0
    };
    let middle = pen.size().x / 2.0;
    let left = middle - spacing * swatches.len() as f32 / 2.0;
    let top = pen.size().y - 26.0;
    let style = TextStyle::centred(1.0, Colour::WHITE);

    pen.write(vec2(middle, top - 12.0), style, format_args!("{overlay:?}"));
    for (number, swatch) in swatches.iter().enumerate() {
        let x = left + spacing * number as f32;
        pen.bar(vec2(x, top), vec2(spacing - 2.0, 20.0), PLATE);
        pen.bar(vec2(x, top), vec2(spacing - 2.0, 7.0), swatch.colour);
        pen.write(
            vec2(x + spacing / 2.0 - 1.0, top + 11.0),
            style,
            swatch.label,
        );
    }
}

fn swatches(overlay: Overlay) -> Vec<Swatch> {
    let heat_labels = match overlay {
        Overlay::Overdraw => ["1", "2", "3", "4", "5", "6", "7", "8+"],
        Overlay::Depth => ["512", "256", "128", "64", "32", "16", "8", "4 M"],
        Overlay::Mips => ["0", "1", "2", "3", "4", "5", "6", "7+"],
        Overlay::Steps => ["0", "40", "80", "120", "160", "200", "240", "280"],
        Overlay::Layers => return RALLY_LAYERS.to_vec(),
        _ => return Vec::new(),
    };
    let labelled = heat_labels.into_iter().zip(HEAT);
    labelled
        .map(|(label, colour)| Swatch::new(label, colour))
        .collect()
}
