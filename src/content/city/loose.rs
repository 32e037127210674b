//! The models of a city or a circuit that scatter when they are hit.

use serde::{Deserialize, Serialize};

use crate::content::{Colour, Name, number::*, one};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loose {
    /// Wherever the map places this model, it is loose and not solid.
    pub model: Name,
    /// How much it slows the car that hits it. At 1, that loses the tuning's `props.drag`.
    #[serde(default = "one", deserialize_with = "within::<0, 5, _, _>")]
    pub weight: f32,
    /// The colour of a jet that spouts from where it stood, as from a hydrant.
    #[serde(default)]
    pub spout: Option<Colour>,
}
