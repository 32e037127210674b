//! The lists of maps, cups and liveries, which follow their files.

use bevy::prelude::*;

use crate::{
    content::{
        Error, Library, Loader, Result,
        campaign::Campaign,
        livery::{Liveries, Livery},
        map::{MapId, MapSummary, Mode, catalogue},
    },
    game::{
        background::{Reloaded, Watcher, on_poll_interval},
        notices::Notices,
        profile::Profile,
        schedule::FrameSet,
        states::Screen,
    },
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
    /// Why some maps are not among the cards.
    errors: Vec<Error>,
    watcher: Watcher<Contents>,
}

/// One reading of the files.
struct Contents {
    cards: Vec<MapSummary>,
    errors: Vec<Error>,
    campaign: Result<Campaign>,
    liveries: Result<Vec<Livery>>,
}

impl Contents {
    fn read(loader: &Loader) -> Self {
        let (cards, errors) = catalogue(loader);
        Self {
            cards,
            errors,
            campaign: Campaign::load(loader),
            liveries: Liveries::load(loader),
        }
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
