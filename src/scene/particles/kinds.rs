//! The kinds of particle: smoke, dust, sparks and the rest.

use crate::content::Colour;

#[derive(Debug)]
pub struct PuffKind {
    pub start_colour: Colour,
    pub end_colour: Colour,
    pub start_radius: f32,
    pub end_radius: f32,
    /// At birth. It fades to nothing.
    pub opacity: f32,
    /// Its lifetime.
    pub seconds: f32,
    /// Its upward acceleration, in m/s².
    pub lift: f32,
    /// The most random speed with which it leaves its source, in m/s along each axis.
    pub scatter: f32,
    /// Whether it is emissive, so that the scene's light does not dim it.
    pub glows: bool,
    /// The skid mark that a stunt car's tyre leaves while it throws this.
    pub stain: Option<Stain>,
}

#[derive(Clone, Copy, Debug)]
pub struct Stain {
    pub colour: Colour,
    pub opacity: f32,
}

const fn cloud(rgb: u32, opacity: f32) -> PuffKind {
    PuffKind {
        start_colour: Colour::hex(rgb),
        end_colour: Colour::hex(rgb),
        start_radius: 0.2,
        end_radius: 0.7,
        opacity,
        seconds: 0.45,
        lift: 3.0,
        scatter: 2.6,
        glows: false,
        stain: None,
    }
}

const fn stain(rgb: u32, opacity: f32) -> Option<Stain> {
    Some(Stain {
        colour: Colour::hex(rgb),
        opacity,
    })
}

pub const SMOKE: PuffKind = PuffKind {
    stain: stain(0x101018, 0.45),
    ..cloud(0xf4f2f0, 0.5)
};
pub const DUST: PuffKind = PuffKind {
    stain: stain(0x4a2c14, 0.25),
    ..cloud(0xd8ac74, 0.55)
};
pub const LANDING_DUST: PuffKind = PuffKind {
    start_radius: 0.35,
    end_radius: 1.0,
    lift: 1.5,
    ..cloud(0xe8dcc8, 0.55)
};
pub const FROST: PuffKind = PuffKind {
    stain: stain(0xffffff, 0.5),
    ..cloud(0xe4f6ff, 0.45)
};
pub const CLIPPINGS: PuffKind = PuffKind {
    start_radius: 0.07,
    end_radius: 0.05,
    lift: -14.0,
    scatter: 4.0,
    stain: stain(0x203810, 0.2),
    ..cloud(0x9ad04c, 1.0)
};
pub const SPARK: PuffKind = PuffKind {
    start_colour: Colour::hex(0xfff6b0),
    end_colour: Colour::hex(0xff6a1a),
    start_radius: 0.07,
    end_radius: 0.04,
    seconds: 0.4,
    lift: -16.0,
    scatter: 6.0,
    glows: true,
    opacity: 1.0,
    stain: None,
};
/// Redder than a spark, so that a shower shows against a white rail.
pub const EMBER: PuffKind = PuffKind {
    start_colour: Colour::hex(0xffc838),
    end_colour: Colour::hex(0xff4810),
    start_radius: 0.1,
    seconds: 0.5,
    ..SPARK
};
/// Chips of bodywork and wall, from a hard hit.
pub const DEBRIS: PuffKind = PuffKind {
    start_radius: 0.09,
    end_radius: 0.07,
    seconds: 0.7,
    lift: -20.0,
    scatter: 7.0,
    ..cloud(0x484c5c, 1.0)
};
pub const FLAME: PuffKind = PuffKind {
    start_radius: 0.24,
    end_radius: 0.08,
    seconds: 0.11,
    lift: 0.0,
    scatter: 0.9,
    opacity: 0.9,
    ..SPARK
};
pub static CONFETTI: [PuffKind; 5] = [
    confetti(0xffd23c),
    confetti(0xff5078),
    confetti(0x50e8ff),
    confetti(0x6cf08c),
    confetti(0xffffff),
];

const fn confetti(rgb: u32) -> PuffKind {
    PuffKind {
        start_radius: 0.075,
        end_radius: 0.075,
        seconds: 3.2,
        lift: -2.6,
        scatter: 2.4,
        glows: true,
        ..cloud(rgb, 1.0)
    }
}

pub const SPLASH: PuffKind = PuffKind {
    lift: -12.0,
    scatter: 7.0,
    ..cloud(0xe4f6ff, 0.8)
};
pub const GUST: PuffKind = PuffKind {
    start_radius: 0.12,
    end_radius: 0.4,
    lift: 20.0,
    glows: true,
    ..cloud(0xc8f4ff, 0.5)
};

/// A rally's are seen from far above, so they are larger and slower.
pub mod rally {
    use super::{PuffKind, SPARK, cloud};

    const fn plume(rgb: u32, opacity: f32) -> PuffKind {
        PuffKind {
            start_radius: 0.3,
            end_radius: 1.05,
            seconds: 0.6,
            lift: 2.0,
            scatter: 2.2,
            ..cloud(rgb, opacity)
        }
    }

    const fn clods(rgb: u32, radius: f32) -> PuffKind {
        PuffKind {
            start_radius: radius,
            end_radius: 0.6 * radius,
            seconds: 0.5,
            lift: -14.0,
            scatter: 6.0,
            ..cloud(rgb, 0.95)
        }
    }

    pub const GRAVEL: PuffKind = plume(0xf0d8ac, 0.5);
    pub const RUBBER: PuffKind = plume(0xf4f2f0, 0.4);
    pub const POWDER: PuffKind = plume(0xffffff, 0.6);
    pub const TURF: PuffKind = clods(0x78a83c, 0.2);
    pub const MUD: PuffKind = clods(0x583820, 0.26);
    pub const SPRAY: PuffKind = clods(0xe8faff, 0.5);
    pub const GRIT: PuffKind = PuffKind {
        start_radius: 0.16,
        end_radius: 0.1,
        ..SPARK
    };
}
