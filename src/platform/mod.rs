//! All that the game asks of the system that it runs on: files, fonts, background work and the clock.
//!
//! A desktop has folders and threads, and a browser has its own storage and one thread. Only this layer knows which.

pub mod clock;
pub mod files;
pub mod fonts;
pub mod tasks;

/// Tells this running game from any other that shares the player's folder.
pub fn process_id() -> u32 {
    std::process::id()
}
