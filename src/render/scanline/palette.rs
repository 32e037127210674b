//! The colours of one frame, between two themes.

use bevy::math::Vec3;

use crate::{
    content::{
        Colour,
        highway::theme::{Theme, Weather},
    },
    scene::highway::View,
    world::{backdrop::along, light::Light},
};

const SKY_STOPS: usize = 17;

pub struct Palette {
    sky: [Colour; SKY_STOPS],
    fog_metres: f32,
    pub road_light: Colour,
    pub ground: [Colour; 2],
    pub shore: [Colour; 2],
    pub water: [Colour; 2],
    pub cliff: [Colour; 2],
    pub rail: [Colour; 2],
    pub tunnel: [Colour; 2],
    /// Each from 0 to 1.
    pub headlights: f32,
    pub rain: f32,
    pub snow: f32,
}

impl Palette {
    pub fn of(view: &View) -> Self {
        let ([from, to], t) = (
            view.theme_blend
                .settings(view.highway)
                .map(|setting| &setting.theme),
            view.theme_blend.share,
        );
        let pair =
            |part: fn(&Theme) -> [Colour; 2]| [0, 1].map(|i| part(from)[i].lerp(part(to)[i], t));
        let number = |part: fn(&Theme) -> f32| part(from) + (part(to) - part(from)) * t;
        let stop =
            |theme: &Theme, index: usize| along(&theme.sky, index as f32 / (SKY_STOPS - 1) as f32);
        Self {
            sky: std::array::from_fn(|index| stop(from, index).lerp(stop(to, index), t)),
            fog_metres: number(|theme| theme.fog_metres),
            road_light: from.road_light.lerp(to.road_light, t),
            ground: pair(|theme| theme.ground),
            shore: pair(|theme| theme.shore),
            water: pair(|theme| theme.water),
            cliff: pair(|theme| theme.cliff),
            rail: pair(|theme| theme.rail),
            tunnel: pair(|theme| theme.tunnel),
            headlights: number(|theme| theme.headlights.into()),
            rain: number(|theme| (theme.weather == Weather::Rain).into()),
            snow: number(|theme| (theme.weather == Weather::Snow).into()),
        }
    }

    /// At a height above the horizon, over the focal length.
    pub fn sky(&self, elevation: f32) -> Colour {
        along(&self.sky, elevation / 0.5)
    }

    pub fn fog(&self) -> Colour {
        self.sky[0]
    }

    /// In 256ths.
    pub fn fog_at(&self, distance: f32) -> u32 {
        ((distance / self.fog_metres).clamp(0.0, 1.0) * 256.0) as u32
    }
}

/// The light that models are baked in, `share` of the way from one theme's to another's.
pub fn light([from, to]: [&Theme; 2], share: f32) -> Light {
    let mix = |part: fn(&Theme) -> Colour| part(from).lerp(part(to), share).rgb();
    Light {
        to_sun: Vec3::new(-0.55, 0.65, 0.52).normalize(),
        sun: mix(|theme| theme.light),
        shade: mix(|theme| theme.shade),
        sky: mix(|theme| along(&theme.sky, 0.4)),
    }
}
