//! One run, driven or watched. It knows nothing of sound, medals, the picture or the controls.

mod assists;
mod course;
mod messages;
mod pacing;
mod recording;
mod run;
mod taint;

pub(crate) use self::messages::RunFinished;
pub use self::{
    course::LoadedCourse,
    messages::RaceEvent,
    run::{PlayedTick, Session},
    taint::Taint,
};
