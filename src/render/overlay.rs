//! Paints what a probe recorded over the picture, with a key to it.

use bevy::math::ops;

use super::{
    hud::PLATE,
    probe::Record,
    text::{Align, Pen},
};
use crate::{
    content::{Colour, image::Image},
    scene::overlay::Overlay,
    world::{backdrop::along, rng::Rng},
};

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
/// The values of [`Overlay::Layers`], each with its place in the heat scale.
pub const LAYERS: [(&str, usize); 6] = [
    ("BELOW", 0),
    ("CLIFF", 5),
    ("BASE", 3),
    ("RUT", 4),
    ("SHADOW", 1),
    ("OBJECT", 6),
];

/// Whether it is made from a probe's record, and not from lines.
pub fn is_probed(overlay: Overlay) -> bool {
    !matches!(overlay, Overlay::Collision | Overlay::Route)
}

pub fn paint(overlay: Overlay, record: &Record, frame: &mut Image) {
    let (width, values) = (frame.width, &record.values);
    let any_colour = |value: f32| {
        let mut rng = Rng::new(value.to_bits().into());
        Colour::from_rgb([(); 3].map(|()| rng.between(0.2, 1.0)).into())
    };
    for (place, pixel) in frame.pixels.iter_mut().enumerate() {
        let value = values[if overlay == Overlay::Steps {
            place % width
        } else {
            place
        }];
        let neighbours = [
            place.saturating_sub(usize::from(place % width > 0)),
            place.checked_sub(width).unwrap_or(place),
        ]
        .map(|place| values[place]);
        let is_edge = neighbours
            .iter()
            .any(|other| other.to_bits() != value.to_bits());
        let grey = Colour(*pixel).rgb().dot([0.3, 0.6, 0.1].into());
        let dim = Colour::from_rgb(bevy::math::Vec3::splat(0.45 * grey));
        let tinted = |colour: Colour| colour.lit(bevy::math::Vec3::splat(0.55 + 0.45 * grey));
        *pixel = match overlay {
            Overlay::Overdraw => HEAT[usize::from(record.writes[place]).clamp(1, HEAT.len()) - 1],
            Overlay::Wireframe => {
                if is_edge {
                    Colour::hex(0x70ffb0)
                } else {
                    dim
                }
            }
            _ if value.is_nan() => dim,
            Overlay::Depth => along(&HEAT, 1.0 - ops::log2(value.max(4.0) / 4.0) / 7.0),
            Overlay::Mips => tinted(HEAT[(value as usize).min(HEAT.len() - 1)]),
            Overlay::Steps => tinted(along(&HEAT, value / 280.0)),
            Overlay::Layers => tinted(HEAT[LAYERS[value as usize].1]),
            // Slots are numbered in rows, so a fall in the number is where the window wraps.
            Overlay::Window if neighbours.iter().any(|&other| other > value) => {
                Colour::hex(0xff2040)
            }
            Overlay::Window => {
                if is_edge {
                    Colour::hex(0x50e8ff)
                } else {
                    Colour(*pixel).lerp(dim, 0.5)
                }
            }
            _ => tinted(any_colour(value)),
        }
        .0;
    }
}

pub fn key(pen: &mut Pen, overlay: Overlay) {
    let scale = |labels: [&'static str; 8]| labels.into_iter().zip(HEAT).collect::<Vec<_>>();
    let swatches = match overlay {
        Overlay::Overdraw => scale(["1", "2", "3", "4", "5", "6", "7", "8+"]),
        Overlay::Depth => scale(["512", "256", "128", "64", "32", "16", "8", "4 M"]),
        Overlay::Mips => scale(["0", "1", "2", "3", "4", "5", "6", "7+"]),
        Overlay::Steps => scale(["0", "40", "80", "120", "160", "200", "240", "280"]),
        Overlay::Layers => LAYERS
            .iter()
            .map(|&(name, heat)| (name, HEAT[heat]))
            .collect(),
        _ => Vec::new(),
    };
    let ((width, height), step) = (
        pen.size(),
        if overlay == Overlay::Layers {
            44.0
        } else {
            26.0
        },
    );
    let (left, top) = (
        width / 2.0 - step * swatches.len() as f32 / 2.0,
        height - 26.0,
    );
    pen.write(
        (width / 2.0, top - 12.0),
        Align::Centre,
        1.0,
        Colour::WHITE,
        format_args!("{overlay:?}"),
    );
    for (x, (label, colour)) in (0_u8..)
        .map(|number| left + step * f32::from(number))
        .zip(swatches)
    {
        pen.bar([x, top, step - 2.0, 20.0], PLATE);
        pen.bar([x, top, step - 2.0, 7.0], colour);
        pen.write(
            (x + step / 2.0 - 1.0, top + 11.0),
            Align::Centre,
            1.0,
            Colour::WHITE,
            format_args!("{label}"),
        );
    }
}
