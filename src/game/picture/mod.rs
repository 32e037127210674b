//! The picture that the CPU draws, its resolution, and what the mouse points at in it.

mod automatic;
mod canvas;
pub(super) mod display;
mod draw;
pub mod governor;
mod photo;
mod pointer;
pub mod resolution;

pub(crate) use self::{
    canvas::{Canvas, plugin},
    photo::{photo_look, photo_scenes},
    pointer::{PicturePointer, Ray},
};
