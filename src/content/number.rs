//! Ranges for the numbers in files, checked as they are read so that errors have a place.
//!
//! Name one on a field: `#[serde(deserialize_with = "within::<0, 90, _, _>")]`.

use std::cell::Cell;

use serde::{Deserialize, Deserializer, de::Error};

/// The smallest number that counts as positive; anything smaller would overflow when divided by.
pub const SMALLEST: f64 = 0.001;

thread_local! {
    /// How many more bad values [`refuse`] lets through. serde has no way to pass it down.
    static TO_FORGIVE: Cell<usize> = const { Cell::new(0) };
    static HAS_REFUSED: Cell<bool> = const { Cell::new(false) };
}

/// The outcome of [`forgiving`].
pub(super) struct Attempt<T> {
    pub result: T,
    /// Whether reading stopped at a further bad value.
    pub refused_a_value: bool,
}

/// Reads with the first `count` bad values let through, to find the next.
pub(super) fn forgiving<T>(count: usize, read: impl FnOnce() -> T) -> Attempt<T> {
    TO_FORGIVE.set(count);
    HAS_REFUSED.set(false);
    let result = read();
    TO_FORGIVE.set(0);
    Attempt {
        result,
        refused_a_value: HAS_REFUSED.get(),
    }
}

/// Gives the error for a bad value. If that has been reported already, `stand_in` lets reading go on.
pub(super) fn refuse<T, E>(stand_in: T, error: E) -> Result<T, E> {
    match TO_FORGIVE.get().checked_sub(1) {
        Some(remaining) => {
            TO_FORGIVE.set(remaining);
            Ok(stand_in)
        }
        None => {
            HAS_REFUSED.set(true);
            Err(error)
        }
    }
}

/// Every number in the value lies from `MIN` to `MAX`.
pub fn within<'de, const MIN: i32, const MAX: i32, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Numbers,
{
    in_range(deserializer, MIN.into(), MAX.into())
}

/// Every number in the value is above zero, and at most `MAX`.
pub fn positive<'de, const MAX: i32, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Numbers,
{
    in_range(deserializer, SMALLEST, MAX.into())
}

/// A list of `MIN` to `MAX` entries.
pub fn counted<'de, const MIN: usize, const MAX: usize, D, T>(
    deserializer: D,
) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de>,
{
    let list = Vec::deserialize(deserializer)?;
    let length = list.len();
    if (MIN..=MAX).contains(&length) {
        return Ok(list);
    }
    let message = format!("expected {MIN} to {MAX} entries in this list, found {length}");
    refuse(list, D::Error::custom(message))
}

fn in_range<'de, D, T>(deserializer: D, min: f64, max: f64) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Numbers,
{
    let value = T::deserialize(deserializer)?;
    let Some(found) = value.first_outside(min, max) else {
        return Ok(value);
    };
    let message = format!("expected a number from {min} to {max}, found {found}");
    refuse(value, D::Error::custom(message))
}

/// A number, or any nesting of them.
pub trait Numbers {
    /// The first number that is not from `min` to `max`. NaN is outside every range.
    fn first_outside(&self, min: f64, max: f64) -> Option<f64>;
}

macro_rules! plain_numbers {
    ($($kind:ty),*) => {$(
        impl Numbers for $kind {
            fn first_outside(&self, min: f64, max: f64) -> Option<f64> {
                let number = f64::from(*self);
                if (min..=max).contains(&number) { None } else { Some(number) }
            }
        }
    )*};
}
plain_numbers!(f32, f64, i32, u32);

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    fn first_outside(&self, min: f64, max: f64) -> Option<f64> {
        self.iter().find_map(|entry| entry.first_outside(min, max))
    }
}

impl<T: Numbers> Numbers for Vec<T> {
    fn first_outside(&self, min: f64, max: f64) -> Option<f64> {
        self.iter().find_map(|entry| entry.first_outside(min, max))
    }
}

impl<T: Numbers> Numbers for Option<T> {
    fn first_outside(&self, min: f64, max: f64) -> Option<f64> {
        self.as_ref()?.first_outside(min, max)
    }
}
