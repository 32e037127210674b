//! Small files that ask for huge maps.
