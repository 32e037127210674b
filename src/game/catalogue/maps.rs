//! The lists of maps, cups, cars, liveries and rivals, which follow their files.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::{
    content::{
        Error, Library, Loader, Name, Result,
        campaign::Campaign,
        car::{Car, CarChoices, CarFile, Class},
        icon::Icon,
        library::Asset,
        livery::{Liveries, Livery},
        map::{MapId, MapSummary, Mode, catalogue},
        rivals::{Character, RivalsFile},
    },
    game::{
        background::{Reloaded, Watcher, on_poll_interval},
        notices::Notices,
        profile::Profile,
        schedule::FrameSet,
        states::Screen,
        ui::cycle,
    },
    sim::telemetry::Figures,
    store::career::Career,
};

pub(super) fn plugin(app: &mut App) {
    // No files are checked during a race.
    let check_files = check_files
        .run_if(on_poll_interval())
        .run_if(not(in_state(Screen::Race)));
    app.add_systems(
        Update,
        (finish_reload, check_files).chain().in_set(FrameSet::Load),
    );
}

#[derive(Resource, Default)]
pub struct MapCatalogue {
    /// In playing order.
    pub cards: Vec<MapSummary>,
    pub campaign: Campaign,
    pub(crate) liveries: Vec<Livery>,
    pub(crate) cars: Vec<GarageCar>,
    /// From the slowest.
    pub(crate) rivals: Vec<Character>,
    pub(crate) icons: BTreeMap<String, Icon>,
    /// Why some maps, cars or icons are not listed.
    errors: Vec<Error>,
    watcher: Watcher<Contents>,
}

/// One reading of the files.
struct Contents {
    cards: Vec<MapSummary>,
    errors: Vec<Error>,
    campaign: Result<Campaign>,
    liveries: Result<Vec<Livery>>,
    cars: Vec<GarageCar>,
    rivals: Vec<Character>,
    icons: BTreeMap<String, Icon>,
}

impl Contents {
    fn read(loader: &Loader) -> Self {
        let (cards, mut errors) = catalogue(loader);
        let (cars, cars_errors) = Car::all(loader);
        errors.extend(cars_errors);

        let cars = cars.into_iter().map(|car| GarageCar::measure(loader, car));
        let cars = keep_errors(cars, &mut errors);
        let icons = loader.names(Icon::FOLDER, &["ron"]).into_iter();
        let icons = icons.map(|name| Ok((name.to_string(), loader.asset(&name, None)?.0)));
        let icons = keep_errors(icons, &mut errors);
        let rivals = RivalsFile::load(loader).map(|(file, _)| file.rivals);
        Self {
            cards,
            cars,
            icons: icons.into_iter().collect(),
            rivals: keep_errors([rivals], &mut errors).concat(),
            errors,
            campaign: Campaign::load(loader),
            liveries: Liveries::load(loader),
        }
    }
}

/// Gives the values, and adds the errors to a list.
fn keep_errors<T>(results: impl IntoIterator<Item = Result<T>>, errors: &mut Vec<Error>) -> Vec<T> {
    let values = results
        .into_iter()
        .map(|result| result.map_err(|error| errors.push(error)));
    values.flatten().collect()
}

/// A car, and how it performs.
pub(crate) struct GarageCar {
    pub name: Name,
    pub file: CarFile,
    pub figures: Figures,
}

impl GarageCar {
    fn measure(loader: &Loader, Car { name, file }: Car) -> Result<Self> {
        let (_, source) = Car::load(loader, &name, None)?;
        Ok(Self {
            figures: Figures::of_car(loader, &file, &source)?,
            name,
            file,
        })
    }
}

/// Where a map is in the campaign.
#[derive(Clone, Copy)]
pub(crate) struct CampaignPlace {
    pub cup: usize,
    /// Among that cup's maps.
    pub index: usize,
}

impl MapCatalogue {
    pub(crate) fn load(library: &Library, notices: &mut Notices) -> Self {
        let loader = Loader::new(library);
        let mut catalogue = Self::default();
        catalogue.update(Contents::read(&loader), None, notices);
        catalogue.watcher = Watcher::over(loader.dependencies());
        catalogue
    }

    pub(crate) fn card(&self, id: &MapId) -> Option<&MapSummary> {
        self.cards.iter().find(|card| card.id == *id)
    }

    pub(crate) fn maps_of(&self, mode: Mode) -> Vec<MapId> {
        let cards = self.cards.iter().filter(|card| card.id.mode == mode);
        cards.map(|card| card.id.clone()).collect()
    }

    pub(crate) fn cars_of(&self, class: Class) -> impl Iterator<Item = &GarageCar> + Clone {
        self.cars.iter().filter(move |car| car.file.class == class)
    }

    /// The one that is driven for these choices.
    pub(crate) fn chosen_car(&self, choices: &CarChoices, class: Class) -> Option<&GarageCar> {
        let named = |name: &Name| self.cars_of(class).find(|car| car.name == *name);
        choices
            .get(&class)
            .and_then(named)
            .or_else(|| named(&class.first_car()))
    }

    /// The car that is `step` on from the chosen one, of those that pass a test.
    pub(crate) fn step_car(
        &self,
        choices: &CarChoices,
        class: Class,
        step: i32,
        is_open: impl Fn(&Name) -> bool,
    ) -> Option<Name> {
        let names: Vec<&Name> = self
            .cars_of(class)
            .map(|car| &car.name)
            .filter(|name| is_open(name))
            .collect();
        let chosen = &self.chosen_car(choices, class)?.name;
        (!names.is_empty()).then(|| cycle(&names, chosen, step).clone())
    }

    pub(crate) fn car_title(&self, name: &Name) -> Option<&str> {
        let car = self.cars.iter().find(|car| car.name == *name)?;
        Some(&car.file.title)
    }

    /// The title of a car that was locked, if the career has now opened it.
    pub(crate) fn title_if_open(&self, car: Option<&Name>, career: &Career) -> Option<String> {
        let open = car.filter(|car| career.lock_on(car, &self.campaign).is_none())?;
        self.car_title(open).map(str::to_owned)
    }

    /// The map behind the title: an endless road if there is one.
    pub(crate) fn title_map(&self) -> Option<&MapId> {
        let endless = self
            .cards
            .iter()
            .find(|card| card.id.mode == Mode::Highway && !card.ends);
        endless.or(self.cards.first()).map(|card| &card.id)
    }

    /// The first open map after `last` that has no medal, wrapping round. If all have one, it is simply the next.
    pub(crate) fn next_in_campaign(
        &self,
        career: &Career,
        last: Option<&MapId>,
    ) -> Option<CampaignPlace> {
        let mut open_maps = Vec::new();
        for (cup_index, cup) in self.campaign.cups.iter().enumerate() {
            if cup.points <= career.points() {
                open_maps.extend((0..cup.maps.len()).map(|index| CampaignPlace {
                    cup: cup_index,
                    index,
                }));
            }
        }

        let is_last = |place: &CampaignPlace| Some(self.campaign_map(*place)) == last;
        if let Some(position) = open_maps.iter().position(is_last) {
            open_maps.rotate_left(position + 1);
        }
        let unwon = open_maps
            .iter()
            .find(|place| career.medal(self.campaign_map(**place)).is_none() && !is_last(place));
        unwon.or(open_maps.first()).copied()
    }

    pub(crate) fn campaign_map(&self, place: CampaignPlace) -> &MapId {
        &self.campaign.cups[place.cup].maps[place.index]
    }

    fn update(&mut self, contents: Contents, changed_file: Option<String>, notices: &mut Notices) {
        for error in &contents.errors {
            // The map that is running has its error shown by its own reload.
            let is_known =
                self.errors.contains(error) || notices.broken.values().any(|shown| shown == error);
            if !is_known {
                notices.error(error);
            }
        }
        self.cards = contents.cards;
        self.cars = contents.cars;
        self.rivals = contents.rivals;
        self.icons = contents.icons;
        self.errors = contents.errors;

        let reloaded = Reloaded {
            result: contents
                .campaign
                .and_then(|campaign| Ok((campaign, contents.liveries?))),
            changed_file: changed_file.filter(|_| self.errors.is_empty()),
        };
        if let Some((campaign, liveries)) = notices.report_reload("campaign", reloaded) {
            self.campaign = campaign.fitted_to(|id| self.card(id).is_some());
            self.liveries = liveries;
        }
    }
}

fn check_files(mut catalogue: ResMut<MapCatalogue>, profile: Res<Profile>) {
    let read = |loader: &mut Loader| Ok(Contents::read(loader));
    catalogue
        .watcher
        .reload_if_changed(&profile.library, || read);
}

fn finish_reload(
    mut catalogue: ResMut<MapCatalogue>,
    screen: Res<State<Screen>>,
    mut notices: ResMut<Notices>,
) {
    if let Some(reloaded) = catalogue.watcher.poll()
        && let Ok(contents) = reloaded.result
    {
        // On the editor's screen, the change is the player's own save, which has its own toast.
        let changed_file = reloaded.changed_file.filter(|_| *screen != Screen::Editor);
        catalogue.update(contents, changed_file, &mut notices);
    }
}
