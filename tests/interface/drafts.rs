//! The editor never loses a designer's work.
