//! Pads, wheels, keyboards and windows, by simulated events.
