//! Draws who came where: faces, trophies, and the rows of a table of results or of points.

use bevy_egui::egui::{Align, Color32, Pos2, Rect, pos2, vec2};

use super::{
    catalogue::MapCatalogue,
    menu::Menu,
    ui::{AMBER, INK, MIST, SLATE, WHITE, to_egui},
};
use crate::{
    content::{
        Colour, Name,
        medals::{Measure, Medal},
    },
    render::medal_colour,
    scene::standings::ordinal,
    sim::classification::Placing,
};

/// From the left of a row.
const FACE_X: f32 = 34.0;
const NAME_X: f32 = 58.0;
/// Rows come in one after another, this long apart.
const ROW_SECONDS: f32 = 0.05;

/// The metal of the trophy for a place, if that has one.
pub(crate) fn trophy_colour(place: u32) -> Option<Colour> {
    let medal = [Medal::Gold, Medal::Silver, Medal::Bronze].get(place.checked_sub(1)? as usize)?;
    Some(medal_colour(*medal))
}

/// A place off the podium, or none, leaves a blank.
pub(crate) fn draw_trophy(
    menu: &Menu,
    catalogue: &MapCatalogue,
    centre: Pos2,
    size: f32,
    place: Option<u32>,
) {
    const BLANK: Colour = Colour::hex(0x465070);

    let metal = place.and_then(trophy_colour).unwrap_or(BLANK);
    if let Some(icon) = catalogue.icons.get("trophy") {
        menu.icon(
            centre,
            size,
            &icon.repainted([metal, metal.lerp(Colour::WHITE, 0.45)]),
        );
    }
}

/// A rival's face, or a player's helmet, on the main colour of a livery.
pub(crate) fn draw_face(
    menu: &Menu,
    catalogue: &MapCatalogue,
    rect: Rect,
    face: Option<&Name>,
    colours: [Colour; 2],
) {
    let size = (rect.height() / 16.0).floor().max(1.0);
    match face {
        Some(name) => {
            menu.fill(rect, to_egui(colours[0]));
            if let Some(icon) = catalogue.icons.get(&**name) {
                menu.icon(rect.center(), size, icon);
            }
        }
        None => {
            menu.fill(rect, MIST);
            if let Some(icon) = catalogue.icons.get("face_player") {
                menu.icon(rect.center(), size, &icon.repainted(colours));
            }
        }
    }
}

/// One row of a table, as far as its name. The caller writes the columns at its right.
pub(crate) struct Row<'a> {
    menu: &'a Menu,
    rect: Rect,
    pub colour: Color32,
}

impl<'a> Row<'a> {
    /// `None` until it is the turn of the row with this index to come in.
    pub fn draw(
        menu: &'a Menu,
        catalogue: &MapCatalogue,
        rect: Rect,
        index: usize,
        place: u32,
        placing: &Placing,
    ) -> Option<Self> {
        if menu.seconds_open() < ROW_SECONDS * index as f32 {
            return None;
        }
        let (background, colour) = if placing.who.is_player() {
            (SLATE.lerp_to_gamma(MIST, 0.18), AMBER)
        } else {
            (SLATE.lerp_to_gamma(INK, 0.45), WHITE)
        };
        menu.fill(rect, background);
        let face = Rect::from_min_size(rect.min + vec2(FACE_X, 0.0), vec2(18.0, rect.height()));
        draw_face(
            menu,
            catalogue,
            face,
            placing.face.as_ref(),
            placing.livery.colours,
        );

        let row = Self { menu, rect, colour };
        row.write_left(5.0, colour, &ordinal(place).to_string());
        row.write_left(NAME_X, colour, &menu.truncate(&placing.name, 1.0, 76.0));
        Some(row)
    }

    pub fn write_left(&self, from_left: f32, colour: Color32, text: &str) {
        self.write(self.rect.left() + from_left, Align::Min, colour, text);
    }

    pub fn write_right(&self, from_right: f32, colour: Color32, text: &str) {
        self.write(self.rect.right() - from_right, Align::Max, colour, text);
    }

    fn write(&self, x: f32, align: Align, colour: Color32, text: &str) {
        self.menu.text(
            pos2(x, self.rect.center().y - 3.5),
            align,
            1.0,
            colour,
            text,
        );
    }
}

/// A time that is not the winner's is given as a gap to that.
pub(crate) fn describe_result(placing: &Placing, all: &[Placing], measure: Measure) -> String {
    let best = all.first().and_then(|winner| winner.score_or_time);
    match (placing.score_or_time, best) {
        (Some(result), Some(best)) if measure == Measure::Time && result != best => {
            measure.show_difference(result, best).to_string()
        }
        (Some(result), _) => measure.show(result).to_string(),
        (None, _) => "NO FINISH".into(),
    }
}
