//! A day of the calendar, in no time zone.

use std::{fmt, str::FromStr};

use jiff::{SignedDuration, civil::Date};
use serde::{Deserialize, Serialize};

const EPOCH: Date = Date::constant(1970, 1, 1);
const HOURS_A_DAY: i64 = 24;

/// A calendar day, as days since 1970-01-01.
///
/// It is shown and parsed as `2027-01-04`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Day(pub u32);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a date from 1970 on, written as YYYY-MM-DD, such as 2027-01-04")]
pub struct ParseDayError(String);

/// A day after the year 9999 shows as that year's last.
impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let elapsed = SignedDuration::from_hours(i64::from(self.0) * HOURS_A_DAY);
        f.pad(&EPOCH.saturating_add(elapsed).to_string())
    }
}

impl FromStr for Day {
    type Err = ParseDayError;

    fn from_str(text: &str) -> Result<Self, ParseDayError> {
        let error = || ParseDayError(text.to_owned());
        let date: Date = text.parse().map_err(|_| error())?;
        // Jiff also reads other forms of ISO 8601, and would drop a time and its offset.
        if date.to_string() != text {
            return Err(error());
        }
        let days = date.duration_since(EPOCH).as_hours() / HOURS_A_DAY;
        u32::try_from(days).map(Self).map_err(|_| error())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_shown_and_read_as_its_date() {
        for (day, text) in [
            (Day(0), "1970-01-01"),
            (Day(20_822), "2027-01-04"),
            (Day(21_243), "2028-02-29"),
        ] {
            assert_eq!(day.to_string(), text);
            assert_eq!(text.parse(), Ok(day));
        }
        assert_eq!(Day(u32::MAX).to_string(), "9999-12-31");
    }

    #[test]
    fn what_is_no_date_is_refused_with_an_example() {
        for text in [
            "",
            "today",
            "2027-1-4",
            "20270104",
            "2027-02-29",
            "1969-12-31",
            "2027-01-04T23:00-05:00",
        ] {
            let error = text.parse::<Day>().unwrap_err();
            assert!(error.to_string().contains("such as 2027-01-04"));
        }
    }
}
