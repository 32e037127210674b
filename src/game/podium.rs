//! The end of a cup, a series or the championship: the first three on a podium, a trophy, and the car that it opens.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use super::{
    audio::PlaySound,
    catalogue::MapCatalogue,
    cutscene::Cutscene,
    menu::{AddMenu, CENTRE_X, Menu, area},
    placings::{draw_face, trophy_colour},
    racing::LeaveRequested,
    states::Screen,
    ui::{AMBER, CYAN, GREEN, INK, MIST, WHITE, to_egui},
};
use crate::{
    scene::{
        standings::{count_of, ordinal},
        tableau::Staging,
    },
    sim::series::{PODIUM_PLACES, Total},
};

/// For this long, the key that opened the screen cannot close it.
const INPUT_DELAY_SECONDS: f32 = 1.0;
/// When the prize is announced.
const PRIZE_SECONDS: f32 = 1.6;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Podium>()
        .add_systems(OnEnter(Screen::Podium), begin)
        .add_menu(Screen::Podium, draw);
}

/// What [`Screen::Podium`] shows. Set it before going there.
#[derive(Resource, Clone, Default)]
pub struct Podium {
    pub title: String,
    /// From the winner.
    pub standings: Vec<Total>,
    /// The title of the car that has just been opened.
    pub prize: Option<String>,
}

impl Podium {
    /// The best player's index in the standings.
    pub fn best_player(&self) -> Option<usize> {
        self.standings
            .iter()
            .position(|total| total.latest.who.is_player())
    }

    /// The name and place of each.
    fn players_off_the_podium(&self) -> Vec<String> {
        (self.standings.iter().zip(1..))
            .filter(|(total, place)| total.latest.who.is_player() && *place > PODIUM_PLACES)
            .map(|(total, place)| format!("{} {}", total.latest.name, ordinal(place)))
            .collect()
    }

    fn is_shared(&self) -> bool {
        let players = self
            .standings
            .iter()
            .filter(|total| total.latest.who.is_player());
        players.count() > 1
    }

    fn headline(&self) -> String {
        match (self.best_player(), self.standings.first()) {
            (_, Some(winner)) if self.is_shared() => format!("{} WINS!", winner.latest.name),
            (Some(0), _) => "YOU ARE THE CHAMPION!".into(),
            (Some(index), _) => format!("YOU CAME {}", ordinal(index as u32 + 1)),
            (None, _) => String::new(),
        }
    }
}

fn begin(
    podium: Res<Podium>,
    mut cutscene: ResMut<Cutscene>,
    mut sounds: MessageWriter<PlaySound>,
) {
    let trophy =
        (podium.best_player()).and_then(|index| Some((index, trophy_colour(index as u32 + 1)?)));
    let first_three = podium.standings.iter().take(PODIUM_PLACES as usize);
    let entries = first_three
        .map(|total| total.latest.entry.clone())
        .collect();
    cutscene.show(Staging::Podium { trophy }, entries);
    sounds.write(PlaySound::named(if trophy.is_some() {
        "trophy"
    } else {
        "medal"
    }));
}

fn draw(
    mut menu: ResMut<Menu>,
    podium: Res<Podium>,
    catalogue: Res<MapCatalogue>,
    mut leaves: MessageWriter<LeaveRequested>,
) {
    menu.top_panel(60.0);
    menu.text_centred(10.0, 1.0, CYAN, &menu.truncate(&podium.title, 1.0, 600.0));
    menu.text_centred(
        30.0,
        3.0,
        AMBER,
        &menu.truncate(&podium.headline(), 3.0, 600.0),
    );

    menu.bottom_panel(288.0);
    // As on the plinths, the winner is in the middle.
    for (index, (total, left)) in podium
        .standings
        .iter()
        .zip([245.0, 75.0, 415.0])
        .enumerate()
    {
        let place = index as u32 + 1;
        let placing = &total.latest;
        let metal = trophy_colour(place).map_or(WHITE, to_egui);
        menu.fill(area(left, 274.0, 150.0, 40.0), metal);
        menu.fill(area(left + 2.0, 276.0, 146.0, 36.0), INK);
        draw_face(
            &menu,
            &catalogue,
            area(left + 2.0, 276.0, 36.0, 36.0),
            placing.face.as_ref(),
            placing.livery.colours,
        );
        menu.text(
            pos2(left + 44.0, 281.0),
            Align::Min,
            1.5,
            metal,
            &menu.truncate(&placing.name, 1.5, 100.0),
        );
        let points = count_of(menu.count_up(0, total.points, 0.4), "POINT");
        menu.text_left(
            left + 44.0,
            299.0,
            WHITE,
            &format!("{}  {points}", ordinal(place)),
        );
    }

    let also_rans = podium.players_off_the_podium();
    if menu.seconds_open() > PRIZE_SECONDS {
        if let Some(car) = &podium.prize {
            menu.text_centred(321.0, 1.5, GREEN, &format!("NEW IN THE GARAGE: THE {car}"));
        } else if !also_rans.is_empty() {
            // A lone player's place is the headline.
            let text = if podium.is_shared() {
                also_rans.join("    ")
            } else {
                "THE FIRST THREE WIN A TROPHY".into()
            };
            menu.text_centred(323.0, 1.0, MIST, &menu.truncate(&text, 1.0, 620.0));
        }
    }

    if menu.seconds_open() < INPUT_DELAY_SECONDS {
        menu.ignore_input();
    }
    if menu.button(area(CENTRE_X - 60.0, 338.0, 120.0, 18.0), 1.0, "CONTINUE") || menu.presses.back
    {
        leaves.write(LeaveRequested);
    }
}
