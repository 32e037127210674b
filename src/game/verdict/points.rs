//! Which medals earn campaign points, and why the others do not.

use std::fmt;

use crate::{
    content::{Loader, campaign::Campaign, map::MapFile, medals::Medal},
    game::{profile::Profile, session::LoadedCourse},
    scene::standings::count_of,
    sim::replay::Replay,
    world::Course,
};

/// What a medal is worth in the campaign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Award {
    Points(u32),
    /// This medal, which is at least as good, had been won on the map before.
    AlreadyWon(Medal),
    /// The map is not one of the game's, and is in no cup.
    OwnMap,
    /// The map has the name of one of the game's, but drives differently or has other medals.
    ChangedMap,
    ChangedTuning,
}

impl Award {
    /// For a medal that has just been won, and is not yet among the player's.
    pub fn of(medal: Medal, loaded: &LoadedCourse, profile: &Profile, campaign: &Campaign) -> Self {
        if let Some(refusal) = refusal(loaded, profile, campaign) {
            return refusal;
        }
        let id = &loaded.course.card.id;
        if let Some(held) = profile.career.medal(id).filter(|&held| held >= medal) {
            return Self::AlreadyWon(held);
        }
        let mut career = profile.career.clone();
        career.win(id, medal);
        Self::Points(career.points() - profile.career.points())
    }

    /// Whether the medal goes into the player's progress.
    pub fn counts(self) -> bool {
        matches!(self, Self::Points(_) | Self::AlreadyWon(_))
    }
}

impl fmt::Display for Award {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Points(points) => write!(f, "+{}", count_of(*points, "MEDAL POINT")),
            Self::AlreadyWon(medal) => {
                let medal = medal.name().to_uppercase();
                write!(f, "NO NEW POINTS: YOU ALREADY HAVE {medal} HERE")
            }
            Self::OwnMap => write!(f, "NO POINTS: THIS IS NOT ONE OF THE GAME'S OWN MAPS"),
            Self::ChangedMap => write!(f, "NO POINTS: THIS IS A CHANGED COPY OF THE GAME'S MAP"),
            Self::ChangedTuning => write!(f, "NO POINTS: THE CAR'S TUNING IS NOT THE GAME'S OWN"),
        }
    }
}

/// Why no medal on a course earns points, if none does.
fn refusal(loaded: &LoadedCourse, profile: &Profile, campaign: &Campaign) -> Option<Award> {
    let course = &loaded.course;
    let id = &course.card.id;
    let library = profile.shipped_library();
    let loader = Loader::new(&library).with_entries(loaded.entries.clone());
    let is_in_a_cup = campaign.cups.iter().any(|cup| cup.maps.contains(id));

    let Ok(shipped) = MapFile::find(&loader, id, None) else {
        // A player's own campaign needs points from its own maps. A map that was opened by its path may only share a name.
        let counts = is_in_a_cup && loaded.map.eq_ignore_ascii_case(&id.to_string());
        return (!counts).then_some(Award::OwnMap);
    };
    if shipped.card.order.is_none() && !is_in_a_cup {
        return Some(Award::OwnMap);
    }
    if shipped.card.medals != course.card.medals {
        return Some(Award::ChangedMap);
    }

    // The author's run holds the shipped map's fingerprints, which saves building that map at nearly every finish.
    if let Ok(Some(run)) = Replay::of_author(&loader, &shipped)
        && run.fingerprints == run.setup.fingerprints(course)
    {
        return None;
    }
    match Course::build(&loader, &shipped).map(|shipped| shipped.fingerprints) {
        Ok(shipped) if shipped == course.fingerprints => None,
        Ok(shipped) if shipped.tuning != course.fingerprints.tuning => Some(Award::ChangedTuning),
        _ => Some(Award::ChangedMap),
    }
}
