//! Judges a finished run, and keeps what it has won.

mod judge;
mod points;

pub use self::judge::Verdict;
pub(super) use self::{judge::plugin, points::Award};
