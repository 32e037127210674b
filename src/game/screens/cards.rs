//! A map's card, with its thumbnail, medal and best time, and the details of the focused one.

use bevy::{
    ecs::system::SystemParam,
    prelude::{MessageWriter, Res, ResMut},
};
use bevy_egui::egui::{Align, Color32, Rect, pos2, vec2};

use crate::{
    content::map::{MapId, MapSummary},
    game::{
        catalogue::{MapCatalogue, MapPreviews, RIVAL_LEVELS},
        loading::Purpose,
        menu::{Backdrop, Item, Menu, area},
        profile::ProfileMut,
        series::{Party, SeriesRequested, Style},
        ui::{CYAN, MIST, WHITE, cycle, to_egui},
    },
    render::medal_colour,
    sim::Rivals,
};

const TITLE_HEIGHT: f32 = 14.0;

/// What the screens that offer maps work with.
#[derive(SystemParam)]
pub(super) struct MapCards<'w> {
    pub catalogue: Res<'w, MapCatalogue>,
    pub profile: ProfileMut<'w>,
    pub backdrop: Backdrop<'w>,
    pub party: Option<Res<'w, Party>>,
    pub series_requests: MessageWriter<'w, SeriesRequested>,
    previews: ResMut<'w, MapPreviews>,
}

/// Where a card is offered.
#[derive(Clone, Copy)]
pub(super) enum Offer {
    FreePlay,
    /// A cup mixes the modes, so each card names its own.
    Cup {
        is_locked: bool,
    },
}

impl MapCards<'_> {
    /// Whether several players are choosing a map.
    pub fn is_together(&self) -> bool {
        self.party
            .as_ref()
            .is_some_and(|party| party.style != Style::Solo)
    }

    /// Pressing it races the map, and the secondary action shows its author's run.
    pub fn card(&mut self, menu: &mut Menu, rect: Rect, id: &MapId, offer: Offer) {
        let Some(card) = self.catalogue.card(id).cloned() else {
            return;
        };
        let rivals = self.profile.settings.rivals;
        let item = card_frame(menu, rect);
        let picture = rect.with_max_y(rect.max.y - TITLE_HEIGHT);
        self.thumbnail(menu, picture, id);
        menu.label(
            rect.with_min_y(picture.max.y),
            Align::Min,
            item.text_colour(),
            &card.title,
        );

        let best = self.previews.personal_best(&card, rivals);
        if let Some(best) = best {
            let corner = Rect::from_min_size(rect.min, vec2(64.0, 12.0));
            menu.shade(corner, 0.85);
            menu.label(
                corner,
                Align::Min,
                WHITE,
                &card.measure.show(best).to_string(),
            );
        }
        if let Offer::Cup { .. } = offer {
            menu.caption(
                picture.left_bottom() - vec2(0.0, 17.0),
                Align::Min,
                CYAN,
                id.mode.name(),
            );
        }
        let medal_for_best = best.and_then(|best| card.medal_for(best));
        if let Some(medal) = self.profile.career.medal(id).max(medal_for_best) {
            menu.medal(rect.right_top() + vec2(-10.0, 10.0), 7.0, Some(medal));
        }

        if let Offer::Cup { is_locked: true } = offer {
            menu.shade(picture, 0.7);
            menu.label(picture, Align::Center, WHITE, "LOCKED");
        } else if item.is_pressed && self.is_together() {
            self.series_requests.write(SeriesRequested {
                title: card.title,
                maps: vec![id.clone()],
            });
        } else if item.is_pressed {
            self.backdrop.open(id, Purpose::race_against(rivals));
        } else if item.is_focused && menu.presses.secondary {
            self.backdrop.open(id, Purpose::Watch(None));
        }
        if item.is_focused {
            self.backdrop.preview(id);
        }
    }

    pub fn thumbnail(&mut self, menu: &Menu, rect: Rect, id: &MapId) {
        match self.previews.request_thumbnail(id) {
            Some(thumbnail) => menu.image(rect, thumbnail),
            None => menu.shade(rect, 0.6),
        }
    }

    /// Describes the map that is playing behind the menu.
    pub fn details(&self, menu: &Menu) {
        const LEFT: f32 = 412.0;
        const WIDTH: f32 = 208.0;

        let Some(card) = self.backdrop.map().and_then(|id| self.catalogue.card(id)) else {
            return;
        };
        let card = &MapSummary {
            authors_result: self.previews.authors_result(&card.id),
            ..card.clone()
        };
        menu.shade(area(LEFT - 8.0, 12.0, WIDTH + 16.0, 122.0), 0.97);
        let title = menu.truncate(&card.title, 1.5, WIDTH);
        menu.text(pos2(LEFT, 20.0), Align::Min, 1.5, WHITE, &title);

        let about = if card.about.is_empty() {
            "A home-made map."
        } else {
            &card.about
        };
        for (row, line) in menu.wrap(about, 1.0, WIDTH).iter().take(3).enumerate() {
            menu.text_left(LEFT, 38.0 + 10.0 * row as f32, MIST, line);
        }

        let mut y = 76.0;
        let mut draw_target = |label: &str, colour: Color32, score_or_time: u32| {
            menu.text_left(LEFT, y, colour, label);
            menu.text_right(
                LEFT + WIDTH,
                y,
                colour,
                &card.measure.show(score_or_time).to_string(),
            );
            y += 11.0;
        };
        for (medal, target) in card.targets() {
            draw_target(medal.name(), to_egui(medal_colour(medal)), target);
        }
        if let Some(best) = self
            .previews
            .personal_best(card, self.profile.settings.rivals)
        {
            draw_target("YOUR BEST", CYAN, best);
        }
    }

    /// A lone player's car, for the map that is playing behind the menu.
    pub fn car_choice(&mut self, menu: &mut Menu, rect: Rect) {
        let catalogue = &*self.catalogue;
        let Some(class) = self
            .backdrop
            .map()
            .and_then(|id| Some(catalogue.card(id)?.class))
        else {
            return;
        };
        let choices = &self.profile.settings.cars;
        let title = catalogue
            .chosen_car(choices, class)
            .map_or("", |car| &car.file.title);
        let step = menu.choice(rect, "CAR", title);
        let is_open = |car: &_| {
            self.profile
                .career
                .lock_on(car, &catalogue.campaign)
                .is_none()
        };
        if step != 0
            && let Some(car) = catalogue.step_car(choices, class, step, is_open)
        {
            self.profile
                .change_settings(|settings| _ = settings.cars.insert(class, car.clone()));
        }
    }

    pub fn items_choice(&mut self, menu: &mut Menu, rect: Rect) {
        let items = self.profile.settings.items;
        if menu.choice(rect, "KART ITEMS", if items { "ON" } else { "OFF" }) != 0 {
            self.profile
                .change_settings(|settings| settings.items = !items);
        }
    }

    pub fn rivals_choice(&mut self, menu: &mut Menu, rect: Rect) {
        let rivals = self.profile.settings.rivals;
        let step = menu.choice(rect, "RIVALS", &rivals_name(rivals));
        if step != 0 {
            self.profile
                .change_settings(|settings| settings.rivals = cycle(&RIVAL_LEVELS, rivals, step));
        }
    }
}

/// An item with a picture on it, which gains a border when it has the focus.
pub(super) fn card_frame(menu: &mut Menu, rect: Rect) -> Item {
    let item = menu.item(rect);
    let border = if item.is_focused { 2.0 } else { 0.0 };
    menu.fill(rect.expand(border), item.background());
    item
}

pub(super) fn rivals_name(rivals: Rivals) -> String {
    match rivals {
        Rivals::None => "TIME TRIAL".into(),
        _ => format!("{rivals:?}"),
    }
}
