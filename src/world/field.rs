//! The cars that a course is built for: one for each seat, and then one for each rival.

use std::ops::Deref;

use bevy::{ecs::intern::Interner, reflect::Reflect};
use serde::Serialize;

use super::fingerprint;
use crate::content::{
    Loader, Name, Result, Source,
    car::{Car, CarChoices, CarFile, Class},
    icon::Icon,
    library::{Asset, Company},
    livery::{self, Liveries, Livery},
    map::MapSummary,
    planar::Levels,
    rivals::{Character, RivalsFile},
};

/// A voice names its sound by a `&'static str`. Each name is kept once, however often it is loaded.
static SOUND_NAMES: Interner<str> = Interner::new();

pub struct Field {
    /// The seats', and then those of all seven rivals or of none.
    pub entrants: Vec<Entrant>,
    pub seat_count: usize,
    /// The seats' liveries, and then some that no seat has.
    pub liveries: Vec<Livery>,
    /// How well the rivals drive, unless the tuning says.
    pub levels: Option<Levels>,
    /// Hashes of how the first seat's car drives, how all the seats' cars do, and how the rivals and their cars do.
    pub first_fingerprint: u64,
    pub seats_fingerprint: u64,
    pub rivals_fingerprint: u64,
}

#[derive(Clone)]
pub struct Entrant {
    /// `None` for the first car of its class, and for a map's own.
    pub car_name: Option<Name>,
    pub car: CarFile,
    /// The engine's sounds, on the throttle and off it.
    pub engine_sounds: [&'static str; 2],
    pub livery: Livery,
    pub rival: Option<LoadedRival>,
    /// The car's file. A map's own car has none.
    source: Option<Source>,
}

#[derive(Clone)]
pub struct LoadedRival {
    pub character: Character,
    pub face: Icon,
}

/// A tuning for each of some cars. It stands for the first, which also sets what they share, such as the traffic.
#[derive(Clone, Reflect)]
pub struct Tunings<T>(pub Vec<T>);

impl<T> Deref for Tunings<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0[0]
    }
}

impl<T> Tunings<T> {
    pub fn of(&self, index: usize) -> &T {
        &self.0[index]
    }
}

/// What a map's file says of its car.
pub(super) struct MapsCar<'a> {
    pub model: &'a Name,
    pub tuning: &'a Name,
    pub source: &'a Source,
}

impl Field {
    /// Also reads each entrant's tuning.
    pub(super) fn load<T: Asset + Serialize + Clone>(
        loader: &Loader,
        card: &MapSummary,
        maps_car: &MapsCar,
    ) -> Result<(Self, Tunings<T>)> {
        let garage = Garage {
            loader,
            class: card.class,
            maps_car,
        };
        let all_liveries = Liveries::load(loader)?;
        let chosen: Vec<_> = (loader.entries.iter())
            .map(|entry| entry.livery.clone())
            .collect();
        let liveries = livery::field(all_liveries.clone(), &chosen);

        let seat_count = loader.seat_count();
        let mut entrants = Vec::new();
        for (seat, livery) in liveries.iter().enumerate().take(seat_count) {
            let entry = loader.entries.get(seat).cloned().unwrap_or_default();
            entrants.push(garage.entrant(&entry.cars, livery.clone())?);
        }

        let mut levels = None;
        if card.has_rivals || loader.company == Company::Cup {
            let (mut file, source) = RivalsFile::load(loader)?;
            levels = file.levels.remove(&card.class);
            let worn = rivals_liveries(&file.rivals, &liveries[..seat_count], &all_liveries);
            for (character, livery) in file.rivals.into_iter().zip(worn) {
                let mut entrant = garage.entrant(&character.cars, livery)?;
                let (face, _) = loader.asset(&character.face, Some(&source))?;
                entrant.rival = Some(LoadedRival { character, face });
                entrants.push(entrant);
            }
        }

        let tunings = garage.tunings::<T>(&entrants)?;
        let (seats_tunings, rivals_tunings) = tunings.0.split_at(seat_count);
        let habits: Vec<_> = (entrants.iter())
            .filter_map(|entrant| Some(entrant.rival.as_ref()?.character.habits))
            .collect();
        let field = Self {
            first_fingerprint: fingerprint(tunings.of(0)),
            seats_fingerprint: fingerprint_of_seats(seats_tunings),
            rivals_fingerprint: fingerprint(&(rivals_tunings, habits, &levels)),
            entrants,
            seat_count,
            liveries,
            levels,
        };
        Ok((field, tunings))
    }

    /// A seat's position among the entrants. A course that was built for fewer seats repeats them.
    pub fn index_of_seat(&self, seat: usize) -> usize {
        seat % self.seat_count
    }

    /// The same for a rival, counted from the slowest.
    pub fn index_of_rival(&self, rival: usize) -> usize {
        self.seat_count + rival
    }

    pub fn seat(&self, seat: usize) -> &Entrant {
        &self.entrants[self.index_of_seat(seat)]
    }
}

impl Entrant {
    /// The file that names its model and its tuning.
    pub(super) fn named_in<'a>(&'a self, map: &'a Source) -> &'a Source {
        self.source.as_ref().unwrap_or(map)
    }
}

/// Seats that all drive alike have the fingerprint of one.
fn fingerprint_of_seats<T: Serialize>(tunings: &[T]) -> u64 {
    let hashes: Vec<u64> = tunings.iter().map(fingerprint).collect();
    if hashes.iter().all(|&hash| hash == hashes[0]) {
        hashes[0]
    } else {
        fingerprint(&hashes)
    }
}

/// Each rival's own livery if no seat has it, or else one that nobody wears.
fn rivals_liveries(rivals: &[Character], seats: &[Livery], all: &[Livery]) -> Vec<Livery> {
    let free: Vec<&Livery> = all
        .iter()
        .filter(|livery| !seats.contains(livery))
        .collect();
    let is_anyones = |livery: &Livery| rivals.iter().any(|rival| rival.livery == livery.name);
    let unclaimed = free.iter().filter(|livery| !is_anyones(livery));
    // The slowest rivals give way to players, and so leave their liveries over.
    let of_slowest = rivals
        .iter()
        .filter_map(|rival| free.iter().find(|livery| livery.name == rival.livery));
    let mut spare = unclaimed.chain(of_slowest);

    let mut liveries = Vec::new();
    for rival in rivals.iter().rev() {
        let own = free.iter().find(|livery| livery.name == rival.livery);
        let livery = own.or_else(|| spare.next()).copied().unwrap_or(&all[0]);
        liveries.insert(0, livery.clone());
    }
    liveries
}

/// Finds the cars for one map.
struct Garage<'a> {
    loader: &'a Loader<'a>,
    class: Class,
    maps_car: &'a MapsCar<'a>,
}

impl Garage<'_> {
    fn entrant(&self, choices: &CarChoices, livery: Livery) -> Result<Entrant> {
        let first_car = self.class.first_car();
        let (mut car, source) = match self.chosen_car(choices)? {
            Some(chosen) => chosen,
            None => Car::load(self.loader, &first_car, None)?,
        };
        let mut source = Some(source);
        if self.has_own_car() {
            car.file.title.clear();
            car.file.model = self.maps_car.model.clone();
            car.file.tuning = self.maps_car.tuning.clone();
            source = None;
        }
        if self.loader.company == Company::Showroom {
            car.file.tuning = self.maps_car.tuning.clone();
        }

        let engine_sounds = car.file.engine_sounds();
        Ok(Entrant {
            car_name: Some(car.name).filter(|name| *name != first_car),
            engine_sounds: engine_sounds.map(|name| SOUND_NAMES.intern(&name).0),
            car: car.file,
            livery,
            rival: None,
            source,
        })
    }

    /// `None` if none is chosen, or if that one is gone or has changed its class.
    fn chosen_car(&self, choices: &CarChoices) -> Result<Option<(Car, Source)>> {
        let is_showroom = self.loader.company == Company::Showroom;
        let choice = if is_showroom {
            choices.values().next()
        } else {
            choices.get(&self.class)
        };
        let Some(name) = choice.filter(|_| !self.has_own_car()) else {
            return Ok(None);
        };
        if self.loader.find(CarFile::FOLDER, name, &["ron"])?.is_none() {
            return Ok(None);
        }
        let (car, source) = Car::load(self.loader, name, None)?;
        Ok((is_showroom || car.file.class == self.class).then_some((car, source)))
    }

    fn has_own_car(&self) -> bool {
        **self.maps_car.model != *self.class.usual_model()
            || **self.maps_car.tuning != *self.class.name()
    }

    /// Reads each file once.
    fn tunings<T: Asset + Clone>(&self, entrants: &[Entrant]) -> Result<Tunings<T>> {
        let mut tunings: Vec<T> = Vec::new();
        for (index, entrant) in entrants.iter().enumerate() {
            let name = &entrant.car.tuning;
            let earlier = (entrants[..index].iter()).position(|other| other.car.tuning == *name);
            let tuning = match earlier {
                Some(earlier) => tunings[earlier].clone(),
                None => {
                    let named_in = entrant.named_in(self.maps_car.source);
                    self.loader.asset(name, Some(named_in))?.0
                }
            };
            tunings.push(tuning);
        }
        Ok(Tunings(tunings))
    }
}
