//! A colour, written `"#rrggbb"` or `"#rrggbbaa"`, and laid out as a frame's pixels are.

use bevy::math::Vec3;
use serde::{Deserialize, Serialize};

/// Written `"#rrggbb"`, or `"#rrggbbaa"` with an opacity.
///
/// Red in the lowest byte and opacity in the highest.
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

    pub fn rgb(self) -> Vec3 {
        let [r, g, b, _] = self.0.to_le_bytes();
        Vec3::new(r.into(), g.into(), b.into()) * (1.0 / 255.0)
    }

    pub fn opacity(self) -> f32 {
        (self.0 >> 24) as f32 / 255.0
    }

    /// `share` 256ths of the way to `other`, and opaque.
    #[inline]
    pub fn mix(self, other: Self, share: u32) -> Self {
        let channels =
            |mask: u32| (((self.0 & mask) * (256 - share) + (other.0 & mask) * share) >> 8) & mask;
        Self(channels(0xff00ff) | channels(0xff00) | 0xff00_0000)
    }

    pub fn lerp(self, other: Self, share: f32) -> Self {
        self.mix(other, (share.clamp(0.0, 1.0) * 256.0) as u32)
    }

    pub fn lit(self, light: Vec3) -> Self {
        Self::from_rgb(self.rgb() * light)
    }

    /// Each channel times the other's, and opaque.
    #[inline]
    pub fn times(self, other: Self) -> Self {
        let channel =
            |shift: u32| ((self.0 >> shift & 0xff) * ((other.0 >> shift & 0xff) + 1)) >> 8 << shift;
        Self(channel(0) | channel(8) | channel(16) | 0xff00_0000)
    }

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
