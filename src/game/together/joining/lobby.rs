//! Who has joined, and what each is doing with their card.

use bevy::prelude::*;

use crate::{
    content::car::Class,
    game::{
        catalogue::MapCatalogue,
        controls::{Device, MenuAction},
        together::{name_editor::NameEditor, players},
        ui::cycle,
    },
    sim::{Seat, setup::MAX_LOCAL_PLAYERS},
    store::settings::Settings,
};

#[derive(Resource, Default)]
pub(super) struct Lobby {
    pub seats: Vec<Seat>,
    /// One for each seat.
    pub cards: Vec<Card>,
}

pub(super) struct Card {
    pub device: Device,
    pub row: Row,
    /// The class whose car the card shows.
    pub class: Class,
    pub editor: Option<NameEditor>,
    pub is_ready: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Row {
    Name,
    Livery,
    Car,
    Ready,
}

impl Row {
    pub const ALL: [Self; 4] = [Self::Name, Self::Livery, Self::Car, Self::Ready];
}

impl Card {
    fn is_typing(&self) -> bool {
        self.editor.is_some() && matches!(self.device, Device::Keys(_))
    }
}

impl Lobby {
    pub fn is_ready(&self) -> bool {
        self.cards.len() > 1 && self.cards.iter().all(|card| card.is_ready)
    }

    pub fn is_typing(&self) -> bool {
        self.cards.iter().any(Card::is_typing)
    }

    pub fn has(&self, device: Device) -> bool {
        self.cards.iter().any(|card| card.device == device)
    }

    pub fn unready_all(&mut self) {
        for card in &mut self.cards {
            card.is_ready = false;
        }
    }

    pub fn keep_devices(&mut self, is_kept: impl Fn(Device) -> bool) {
        while let Some(index) = self.cards.iter().position(|card| !is_kept(card.device)) {
            self.cards.remove(index);
            self.seats.remove(index);
            // Otherwise the rest might start at once, without the one who has left.
            self.unready_all();
        }
    }

    /// Gives the keyboard's letters to the name that is being typed.
    pub fn type_in(&mut self, typed: &str, is_finished: bool) {
        for (card, seat) in self.cards.iter_mut().zip(&mut self.seats) {
            if card.is_typing()
                && let Some(mut editor) = card.editor.take()
            {
                editor.type_in(typed);
                if is_finished {
                    editor.finish(&mut seat.name);
                } else {
                    card.editor = Some(editor);
                }
            }
        }
    }

    pub fn press(
        &mut self,
        device: Device,
        action: MenuAction,
        settings: &Settings,
        catalogue: &MapCatalogue,
    ) {
        let liveries = &catalogue.liveries;
        let Some(index) = self.cards.iter().position(|card| card.device == device) else {
            if action == MenuAction::Accept && self.cards.len() < MAX_LOCAL_PLAYERS {
                self.seats
                    .push(players::newcomer(&self.seats, settings, liveries));
                self.cards.push(Card {
                    device,
                    row: Row::Ready,
                    class: Class::Kart,
                    editor: None,
                    is_ready: false,
                });
            }
            return;
        };

        let card = &mut self.cards[index];
        let name = &mut self.seats[index].name;
        if let Some(mut editor) = card.editor.take() {
            if let MenuAction::Step(step) = action {
                editor.step(step);
                card.editor = Some(editor);
            } else {
                editor.finish(name);
            }
            return;
        }

        match (action, card.row) {
            (MenuAction::Back, _) if card.is_ready => card.is_ready = false,
            (MenuAction::Back, _) => self.keep_devices(|other| other != device),
            _ if card.is_ready => {}
            (MenuAction::Accept, Row::Name) => card.editor = Some(NameEditor::new(name)),
            (MenuAction::Accept, Row::Livery) => card.row = Row::Ready,
            (MenuAction::Accept, Row::Car) => card.class = cycle(&Class::ALL, card.class, 1),
            (MenuAction::Step(step), Row::Car) if step.x != 0 => {
                // Friends may drive every car, as they may wear every livery.
                let cars = &mut self.seats[index].cars;
                let car = catalogue.step_car(cars, card.class, step.x, |_| true);
                cars.extend(car.map(|car| (card.class, car)));
            }
            (MenuAction::Accept, Row::Ready) => card.is_ready = true,
            (MenuAction::Step(step), _) if step.x != 0 => {
                players::step_livery(&mut self.seats, index, step.x, liveries);
            }
            (MenuAction::Step(step), row) => card.row = cycle(&Row::ALL, row, step.y),
        }
    }
}
