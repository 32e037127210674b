//! The files of the stunt mode.

pub mod block;
pub mod licar;
pub mod map;
pub mod mover;
pub mod packed;
pub mod road;
pub mod tuning;
