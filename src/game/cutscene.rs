//! The tableau that some screens show in place of the session. It loads in the background, and follows its files.

use bevy::prelude::*;

use super::{
    background::{Watcher, on_poll_interval},
    notices::Notices,
    profile::Profile,
    schedule::FrameSet,
    states::Screen,
};
use crate::{
    content::{Loader, car::Entry},
    scene::tableau::{Staging, Tableau},
};

/// What the notices keep this reload's error under.
const KIND: &str = "scene";

pub(super) fn plugin(app: &mut App) {
    let has_request = |cutscene: Res<Cutscene>| cutscene.is_new;
    app.init_resource::<Cutscene>().add_systems(
        Update,
        (
            (
                receive,
                load.run_if(on_poll_interval().or_eager(has_request)),
            )
                .chain()
                .in_set(FrameSet::Load),
            play.in_set(FrameSet::Cameras),
        ),
    );
}

#[derive(Resource, Default)]
pub struct Cutscene {
    /// The last one that was loaded stays until the next is ready.
    pub tableau: Option<Tableau>,
    wanted: Option<(Staging, Vec<Entry>)>,
    /// What is wanted has yet to begin loading.
    is_new: bool,
    watcher: Watcher<Tableau>,
    seconds: f64,
}

impl Cutscene {
    /// It may be called in every frame.
    pub(crate) fn show(&mut self, staging: Staging, entries: Vec<Entry>) {
        let wanted = Some((staging, entries));
        self.is_new |= wanted != self.wanted;
        self.wanted = wanted;
    }
}

fn load(cutscene: ResMut<Cutscene>, profile: Res<Profile>) {
    let cutscene = cutscene.into_inner();
    let Some(wanted) = &cutscene.wanted else {
        return;
    };
    if cutscene.is_new && !cutscene.watcher.is_busy() {
        cutscene.is_new = false;
        cutscene.watcher = Watcher::default();
    }
    cutscene.watcher.reload_if_changed(&profile.library, || {
        let (staging, entries) = wanted.clone();
        move |loader: &mut Loader| Tableau::load(loader, staging, entries)
    });
}

fn receive(mut cutscene: ResMut<Cutscene>, mut notices: ResMut<Notices>) {
    if let Some(reloaded) = cutscene.watcher.poll()
        && let Some(tableau) = notices.report_reload(KIND, reloaded)
    {
        cutscene.tableau = Some(tableau);
    }
}

fn play(
    cutscene: ResMut<Cutscene>,
    screen: Res<State<Screen>>,
    time: Res<Time<Real>>,
    mut notices: ResMut<Notices>,
) {
    let cutscene = cutscene.into_inner();
    if !screen.shows_a_set() && cutscene.wanted.is_some() {
        *cutscene = Cutscene::default();
        notices.broken.remove(KIND);
    }
    if let Some(tableau) = &mut cutscene.tableau {
        cutscene.seconds += time.delta_secs_f64();
        tableau.advance_to(cutscene.seconds);
    }
}
