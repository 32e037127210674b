//! The colours of one frame, blended between the themes of two stages.

use bevy::math::Vec3;

use crate::{
    content::{
        Colour,
        highway::theme::{Theme, Weather},
    },
    scene::highway::View,
    world::{backdrop::along, light::Light},
};

/// Themes' skies have any number of stops, so both are resampled to this many before they are blended.
const SKY_STOPS: usize = 17;
/// The sky's gradient ends this many focal lengths above the horizon.
const SKY_HEIGHT: f32 = 0.5;
/// The sun is above the viewer's left shoulder.
pub const TO_SUN: Vec3 = Vec3::new(-0.55, 0.65, 0.52);

/// Each pair holds the colours of the two bands that alternate along the road.
pub struct Palette {
    /// From the horizon up.
    sky: [Colour; SKY_STOPS],
    fog_metres: f32,
    pub road_light: Colour,
    pub ground: [Colour; 2],
    pub shore: [Colour; 2],
    pub water: [Colour; 2],
    pub cliff: [Colour; 2],
    pub rail: [Colour; 2],
    pub tunnel: [Colour; 2],
    /// This and the weather are strengths from 0 to 1.
    pub headlights: f32,
    pub rain: f32,
    pub snow: f32,
    /// 1 if the road reflects at all, and 0 if it does not.
    pub wetness: f32,
    /// These three are as a [`Theme`]'s.
    pub glow: f32,
    pub water_reflection: f32,
    pub water_flow: f32,
}

impl Palette {
    pub fn of(view: &View) -> Self {
        let [from, to] = themes(view);
        let share = view.theme_blend.share;
        let pair = |field: fn(&Theme) -> [Colour; 2]| {
            [0, 1].map(|band| field(from)[band].lerp(field(to)[band], share))
        };
        let number = |field: fn(&Theme) -> f32| field(from) + (field(to) - field(from)) * share;
        let sky_stop = |stop: usize| {
            let height = stop as f32 / (SKY_STOPS - 1) as f32;
            along(&from.sky, height).lerp(along(&to.sky, height), share)
        };
        let [from_wetness, to_wetness] = view.theme_blend.settings(view.highway).map(|setting| {
            let road = &view.highway.studio.textures[usize::from(setting.road)];
            f32::from(road.reflection > 0.0)
        });
        Self {
            sky: std::array::from_fn(sky_stop),
            fog_metres: number(|theme| theme.fog_metres),
            road_light: from.road_light.lerp(to.road_light, share),
            ground: pair(|theme| theme.ground),
            shore: pair(|theme| theme.shore),
            water: pair(|theme| theme.water),
            cliff: pair(|theme| theme.cliff),
            rail: pair(|theme| theme.rail),
            tunnel: pair(|theme| theme.tunnel),
            headlights: number(|theme| theme.headlights.into()),
            rain: number(|theme| (theme.weather == Weather::Rain).into()),
            snow: number(|theme| (theme.weather == Weather::Snow).into()),
            wetness: from_wetness + (to_wetness - from_wetness) * share,
            glow: number(|theme| theme.glow),
            water_reflection: number(|theme| theme.water_reflection),
            // The waves' place is this times the clock, so blending it would send them racing.
            water_flow: view.theme_blend.main(view.highway).theme.water_flow,
        }
    }

    /// The sky's colour at so many focal lengths above the horizon.
    pub fn sky(&self, elevation: f32) -> Colour {
        along(&self.sky, elevation / SKY_HEIGHT)
    }

    /// What things in the open fade to with distance.
    pub fn fog(&self) -> Colour {
        self.sky[0]
    }

    /// What the inside of a tunnel fades to.
    pub fn tunnel_fog(&self) -> Colour {
        self.tunnel[1]
    }

    /// How thick the fog is at a distance, in 256ths.
    pub fn fog_share(&self, distance: f32) -> u32 {
        ((distance / self.fog_metres).clamp(0.0, 1.0) * 256.0) as u32
    }
}

/// The two themes that a view is between.
pub fn themes<'a>(view: &View<'a>) -> [&'a Theme; 2] {
    view.theme_blend
        .settings(view.highway)
        .map(|setting| &setting.theme)
}

/// The light on models and particles, `share` of the way from one theme's to another's.
pub fn light([from, to]: [&Theme; 2], share: f32) -> Light {
    let blend = |field: fn(&Theme) -> Colour| field(from).lerp(field(to), share).rgb();
    Light {
        to_sun: TO_SUN.normalize(),
        sun: blend(|theme| theme.light),
        shade: blend(|theme| theme.shade),
        sky: blend(|theme| along(&theme.sky, 0.4)),
    }
}
