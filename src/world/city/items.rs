//! What a kart circuit needs for its items: where the boxes stand, and how everything looks.

use bevy::math::{DVec2, Vec3Swizzles};

use super::builder::TownBuilder;
use crate::{
    content::{Name, Result, icon::Icon, kart::Item},
    world::route::Route,
};

const MAX_ROWS: usize = 16;
/// From one box of a row to the next.
const SPACING_METRES: f64 = 2.3;
/// The least room between a box and the track's edge.
const EDGE_METRES: f64 = 1.0;

pub struct ItemKit {
    pub boxes: Vec<DVec2>,
    pub figures: ItemFigures,
    /// In the order of [`Item::ALL`].
    pub icons: Vec<Icon>,
}

pub struct ItemFigures {
    pub item_box: u16,
    pub jam: u16,
    pub mouse: u16,
    pub brolly: u16,
    pub cloud: u16,
}

impl ItemKit {
    /// `rows` are shares of a lap.
    pub(super) fn build(builder: &mut TownBuilder, route: &Route, rows: &[f64]) -> Result<Self> {
        if rows.len() > MAX_ROWS {
            let message = format!("`item_rows` is past the limit of {MAX_ROWS} rows");
            return Err(builder.source.error_at_field("item_rows", message));
        }

        let mut icons = Vec::new();
        for item in Item::ALL {
            let name = Name::like(&format!("item_{}", item.name()));
            icons.push(builder.assets.loader.asset(&name, None)?.0);
        }
        let mut figure = |name: &str| builder.figure(&Name::like(name), None);
        Ok(Self {
            boxes: rows.iter().flat_map(|&share| row(route, share)).collect(),
            figures: ItemFigures {
                item_box: figure("item_box")?,
                jam: figure("item_jam")?,
                mouse: figure("item_mouse")?,
                brolly: figure("item_brolly")?,
                cloud: figure("item_cloud")?,
            },
            icons,
        })
    }
}

/// As many boxes as fit across the track.
fn row(route: &Route, share: f64) -> impl Iterator<Item = DVec2> {
    let index = route.ahead(0, (share * route.points.len() as f64) as isize);
    let point = route.points[index];
    let right = route.forward(index).xz().perp();
    let gaps = (2.0 * (point.half_width - EDGE_METRES) / SPACING_METRES) as u32;
    (0..=gaps).map(move |number| {
        let offset = SPACING_METRES * (f64::from(number) - f64::from(gaps) / 2.0);
        point.position.xz() + right * offset
    })
}
