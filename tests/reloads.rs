//! Every kind of reload, in every mode, drawn in a live race.
