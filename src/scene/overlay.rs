//! The debug overlays.

use crate::content::map::Mode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Overlay {
    /// How many times each pixel is written
    Overdraw,
    /// How far away each pixel is
    Depth,
    /// Shapes, contacts, wheel rays and forces
    Collision,
    /// The line, the gates and each driver's target
    Route,
    /// Stunt: the edges of the faces that show
    Wireframe,
    /// Stunt: a colour for each chunk
    Chunks,
    /// Stunt: how often each texture is halved
    Mips,
    /// Highway: the stretches of the walk along the road
    Segments,
    /// City: the steps that each column's ray takes
    Steps,
    /// City: a colour for each shape that is painted under the mask
    Masks,
    /// Rally: base, shadow and object, and the plane below
    Layers,
    /// Rally: the slots of the window, and where it wraps
    Window,
}

impl Overlay {
    /// Whether this mode has the overlay.
    pub fn suits(self, mode: Mode) -> bool {
        match self {
            Self::Overdraw | Self::Depth | Self::Collision | Self::Route => true,
            Self::Wireframe | Self::Chunks | Self::Mips => mode == Mode::Stunt,
            Self::Segments => mode == Mode::Highway,
            Self::Steps | Self::Masks => mode == Mode::City,
            Self::Layers | Self::Window => mode == Mode::Rally,
        }
    }

    /// Its name on the command line.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The overlays that a mode has.
    pub fn of(mode: Mode) -> impl Iterator<Item = Self> {
        <Self as clap::ValueEnum>::value_variants()
            .iter()
            .copied()
            .filter(move |overlay| overlay.suits(mode))
    }
}
