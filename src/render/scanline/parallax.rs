//! Lists the parallax layers: the hills, clouds and suns that slide along the horizon as the road turns.

use bevy::math::Vec2;

use super::{
    baking::{HighwayKey, HighwayVariant, LightBlend},
    billboard::{Billboard, Gradient, Tint},
    draw_list::DrawList,
    sprite::Haze,
};

/// The layers are behind everything on the road.
const SKY_DISTANCE: f32 = 1e6;
/// An ornament that is lifted by more than this is in the sky, and any other stands on the horizon.
const MAX_LAND_LIFT: f32 = 0.02;

/// Between two themes, the first one's layers leave as the second one's arrive.
pub fn add_layers(list: &mut DrawList) {
    let blend = list.view.theme_blend;
    let headings = list.view.eye.headings;
    add_theme(list, blend.stages[0], headings[0], blend.share);
    if blend.share > 0.0 {
        add_theme(list, blend.stages[1], headings[1], 1.0 - blend.share);
    }
}

/// `heading` is how far the road has turned since the theme began. As `absence` goes from 0 to 1, its land sinks and
/// its sky rises out of view.
fn add_theme(list: &mut DrawList, stage: usize, heading: f64, absence: f32) {
    let view = list.view;
    let road = list.road;
    // Ornaments are measured in heights of a 16:9 picture, and the layers repeat after four widths of one.
    let unit = road.frame_size.y.min(road.frame_size.x * 9.0 / 16.0);
    let period = (4.0 * 16.0 / 9.0 * unit).max(1.5 * road.frame_size.x);
    let heading = heading + view.toy.map_or(0.0, |toy| 2.0 * f64::from(toy.x));
    // Hard pixels could leave a gap at the horizon, so the classic picture's layers stand a row lower.
    let overlap = if list.quality.is_full() { 0.0 } else { 1.0 };
    let clip_row = road.top_of_ground().min(road.horizon + overlap);

    for (index, parallax_sprite) in view.highway.stages[stage]
        .setting
        .parallax_sprites
        .iter()
        .enumerate()
    {
        let model = &view.highway.models[usize::from(parallax_sprite.model)];
        let pixels_per_metre = parallax_sprite.height * unit / model.max.y.max(0.01);
        let periods = f64::from(parallax_sprite.place)
            - heading * f64::from(0.6 * parallax_sprite.slide * unit / period);
        let x = road.middle + (periods - periods.round()) as f32 * period;
        let reach = if parallax_sprite.glow > 0.0 { 4.0 } else { 1.2 };
        if !list.is_in_view(x, model.radius() * pixels_per_metre * reach) {
            continue;
        }

        let is_in_sky = parallax_sprite.lift > MAX_LAND_LIFT;
        let departure = if is_in_sky {
            -road.frame_size.y * absence * absence
        } else {
            (parallax_sprite.height + parallax_sprite.lift) * unit * absence * 1.05
        };
        // On a climb, nearer layers sink further than the horizon does.
        let climb_parallax =
            (road.horizon - road.level_horizon).max(0.0) * 0.15 * parallax_sprite.slide;
        let y = road.horizon - parallax_sprite.lift * unit + departure + climb_parallax;

        let key = HighwayKey {
            model: parallax_sprite.model.into(),
            variant: HighwayVariant {
                light: LightBlend::of_stage(stage),
                is_mirrored: parallax_sprite.mirrored,
                is_on_horizon: true,
                frame: list.frame_of(model),
                ..HighwayVariant::default()
            },
            ..HighwayKey::default()
        };
        // Each fades into the sky that is behind it.
        let mut tint = Tint::fogged(list.palette.sky(0.0), (parallax_sprite.haze * 256.0) as u32);
        if is_in_sky {
            tint.fog = list.palette.sky((road.horizon - y) / road.focal);
        } else {
            tint.gradient = Gradient::Haze(Haze {
                horizon: road.horizon,
                falloff_rows: 0.04 * unit * parallax_sprite.haze + 1e-3,
            });
        }
        let billboard = Billboard {
            key,
            origin: Vec2::new(x, y + overlap),
            pixels_per_metre,
            tint,
            glow: parallax_sprite.glow * (1.0 - absence),
            mirror_row: Some(clip_row.max(road.horizon)),
        };
        // Ornaments are listed from far to near.
        billboard.add_to(list, SKY_DISTANCE - index as f32, clip_row);
    }
}
