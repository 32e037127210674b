//! File names as people choose them.
