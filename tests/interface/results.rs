//! What the game says of a run is right.
