//! The two qualities of picture.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Quality {
    /// Hard pixels, still scenery and plain shadows, for slow machines and for those who like it
    Classic,
    /// Smooth edges, shadows, glow, reflections and scenery that moves
    #[default]
    Full,
}

impl Quality {
    pub fn is_full(self) -> bool {
        self == Self::Full
    }
}
