//! A colour, written `"#rrggbb"` or `"#rrggbbaa"`, and laid out as a frame's pixels are.

use bevy::math::Vec3;
use serde::{Deserialize, Serialize};

/// The alpha bits of a fully opaque pixel.
const OPAQUE: u32 = 0xff00_0000;
const RED_AND_BLUE: u32 = 0x00ff_00ff;
const GREEN: u32 = 0x0000_ff00;

/// Written `"#rrggbb"`, or `"#rrggbbaa"` with an opacity.
///
/// It is packed RGBA8, with red in the lowest byte and alpha in the highest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Colour(pub u32);

impl Colour {
    pub const WHITE: Self = Self::hex(0xffffff);

    /// From `0xrrggbb`.
    pub const fn hex(rgb: u32) -> Self {
        Self((rgb << 8 | 0xff).swap_bytes())
    }

    /// From red, green and blue, each from 0 to 1.
    pub fn from_rgb(rgb: Vec3) -> Self {
        let [r, g, b] = (rgb * 255.0 + 0.5).to_array().map(|channel| channel as u8);
        Self(u32::from_le_bytes([r, g, b, 0xff]))
    }

    /// Red, green and blue, each from 0 to 1.
    pub fn rgb(self) -> Vec3 {
        let [r, g, b, _] = self.0.to_le_bytes();
        Vec3::new(r.into(), g.into(), b.into()) * (1.0 / 255.0)
    }

    /// Alpha, from 0 to 1.
    pub fn opacity(self) -> f32 {
        (self.0 >> 24) as f32 / 255.0
    }

    /// Blends `weight` 256ths of the way to `other`. The result is opaque.
    #[inline]
    pub fn mix(self, other: Self, weight: u32) -> Self {
        // Red and blue have a spare byte between them, so one multiplication serves both.
        let blend = |mask: u32| {
            let sum = (self.0 & mask) * (256 - weight) + (other.0 & mask) * weight;
            (sum >> 8) & mask
        };
        Self(blend(RED_AND_BLUE) | blend(GREEN) | OPAQUE)
    }

    /// As [`Self::mix`], with a weight from 0 to 1.
    pub fn lerp(self, other: Self, weight: f32) -> Self {
        self.mix(other, (weight.clamp(0.0, 1.0) * 256.0) as u32)
    }

    /// The colour under a light, which scales each channel.
    pub fn lit(self, light: Vec3) -> Self {
        Self::from_rgb(self.rgb() * light)
    }

    /// The multiply blend: each channel times the other's. The result is opaque.
    #[inline]
    pub fn times(self, other: Self) -> Self {
        let multiply = |shift: u32| {
            let own = self.0 >> shift & 0xff;
            // Adding 1 makes white leave a channel as it is.
            let factor = (other.0 >> shift & 0xff) + 1;
            (own * factor) >> 8 << shift
        };
        Self(multiply(0) | multiply(8) | multiply(16) | OPAQUE)
    }

    /// A serde default.
    pub(super) fn white() -> Self {
        Self::WHITE
    }
}

impl From<Colour> for String {
    fn from(colour: Colour) -> Self {
        format!("#{:08x}", colour.0.swap_bytes())
    }
}

impl TryFrom<String> for Colour {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let digits = text.trim().trim_start_matches('#');
        match (u32::from_str_radix(digits, 16), digits.len()) {
            (Ok(rgb), 6) => Ok(Self::hex(rgb)),
            (Ok(rgba), 8) => Ok(Self(rgba.swap_bytes())),
            _ => super::number::refuse(
                Self::WHITE,
                "expected a colour such as \"#ff8800\", or \"#ff880080\" with an opacity",
            ),
        }
    }
}
