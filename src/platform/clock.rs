//! Real time. The simulation counts ticks, and never reads it.

use std::time::{Duration, SystemTime};

/// A monotonic clock, for measuring how long something takes.
pub use bevy::platform::time::Instant;

/// The wall clock's date and time, as the time since 1970 began in UTC. It may jump either way.
pub fn unix_time() -> Duration {
    SystemTime::now()
        .duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
}
