//! The easing curves that roads, routes and cameras share.

/// From 0 to 1 with level ends, as `t` goes from 0 to 1.
pub fn smoothstep(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Rises to 1 over the first `ease` of the way, and falls back over the last.
pub fn plateau(t: f64, ease: f64) -> f64 {
    smoothstep(t / ease).min(smoothstep((1.0 - t) / ease))
}

/// The cubic from 0 to `rise`, with these slopes at its ends.
pub fn hermite(t: f64, start_slope: f64, rise: f64, end_slope: f64) -> f64 {
    let rest = 1.0 - t;
    t * (start_slope * rest * rest + rise * t * (3.0 - 2.0 * t) - end_slope * t * rest)
}

/// The share of the way to its target that something moving at `rate` covers in `seconds`.
pub fn approach(rate: f64, seconds: f64) -> f64 {
    rate * seconds / (1.0 + 0.5 * rate * seconds).max(rate * seconds)
}
