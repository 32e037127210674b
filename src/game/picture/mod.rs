//! The picture that the CPU draws, and what the mouse points at in it.

mod canvas;
pub(super) mod display;
mod draw;
mod pointer;

pub(crate) use self::{
    canvas::{Canvas, plugin},
    pointer::{PicturePointer, Ray},
};
