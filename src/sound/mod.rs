//! Samples, with no audio device: what each sound is, and which are heard at each tick.

mod bank;
mod highway;
mod mix;
pub mod mixer;
pub mod music;
mod others;
mod planar;
mod shared;
mod stunt;
pub mod synth;
mod voice;

pub use self::{
    bank::{Bank, Sound, load_bank, update_bank},
    mix::{Mix, cues},
    shared::shown_cues,
    voice::{Voice, balance},
};

pub const SAMPLE_RATE: u32 = 44_100;
