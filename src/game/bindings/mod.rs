//! Which keys and which of a pad's controls do what. Keys go by their place on the keyboard, so they suit any layout.

mod control;
mod halves;
pub(crate) mod layout;
mod systems;
mod table;
#[cfg(target_os = "linux")]
pub(super) mod xkb;

pub use self::{
    control::Control,
    halves::{HALF_ACTIONS, Half},
    table::{ACTIONS, Bindings},
};
pub(crate) use self::{
    systems::{BindingSystems, plugin},
    table::is_pad_slot,
};
