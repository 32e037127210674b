//! The daily challenge: a map that is generated from the date, and is the same for everyone.
//!
//! Each mode's generator writes the text of an ordinary map file. What the generators read is
//! compiled in, so that a player's own content cannot change a layout.

mod day;
mod highway;
mod rally;
mod random;
mod stunt;

use serde::de::DeserializeOwned;

pub use self::day::{Day, ParseDayError};
use super::rng::Rng;
use crate::content::{map::Mode, source::ron_options};

#[derive(Clone, Debug, PartialEq)]
pub struct Challenge {
    pub mode: Mode,
    /// Two words, which fit on a menu's card.
    pub title: String,
    /// A whole map file, with no medals.
    pub text: String,
}

/// The challenge of a day. The modes take turns, whatever the attempt.
///
/// `attempt` counts from 0. The next is for when the route follower cannot finish this one.
pub fn challenge(day: Day, attempt: u32) -> Challenge {
    let mut rng = Rng::new(u64::from(day.0) << 32 | u64::from(attempt));
    // Each mode goes through its settings in order, so that none comes twice running.
    let round = (day.0 / 3) as usize;
    match day.0 % 3 {
        0 => stunt::generate(round, &mut rng),
        1 => highway::generate(round, &mut rng),
        _ => rally::generate(round, &mut rng),
    }
}

/// Parses a file that is compiled in.
fn built_in<T: DeserializeOwned>(text: &str) -> T {
    ron_options()
        .from_str(text)
        .expect("the daily challenge's own files are valid")
}

/// The entries of a list in a map file, one a line.
fn list(entries: &[String]) -> String {
    let lines = entries.iter().map(|entry| format!("        {entry},\n"));
    format!("[\n{}    ]", lines.collect::<String>())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::content::{Name, Source, map::Map};

    /// 2027-01-01.
    const NEW_YEAR: u32 = 20_819;

    #[test]
    fn a_day_gives_everyone_the_same_map() {
        let hashes = [0, 1, 2].map(|later| {
            let text = challenge(Day(NEW_YEAR + later), 0).text;
            format!("{:016x}", xxh3_64(text.as_bytes()))
        });
        assert_eq!(
            hashes,
            ["a19e5f8f6dba3e96", "d8c9117d201c1de6", "35aceeff1037f854"],
            "the daily challenges now differ from those of older builds"
        );
    }

    #[test]
    fn another_attempt_is_another_map_of_the_same_mode() {
        for day in [0, 1, 2, u32::MAX].map(Day) {
            let first = challenge(day, 0);
            let second = challenge(day, 1);
            assert_eq!(first.mode, second.mode);
            assert_ne!(first.text, second.text);
        }
    }

    #[test]
    fn a_month_of_challenges_are_different_maps_whose_titles_fit_a_card() {
        let mut texts = BTreeSet::new();
        for day in (NEW_YEAR..NEW_YEAR + 31).map(Day) {
            let Challenge { mode, title, text } = challenge(day, 0);
            let map = Map::parse(&Source::new(day, text.clone())).unwrap();
            let card = map.card(Name::like("daily"));
            assert_eq!(card.id.mode, mode);
            assert_eq!(card.title, title);
            assert!(title.len() <= 15, "{title}");
            assert!(texts.insert(text));
        }
    }
}
