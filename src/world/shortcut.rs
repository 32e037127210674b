//! A path that leaves a route and joins it again further on.

use super::route::{Route, Waypoint};

/// A computer driver weighs every choice of them, so there are few.
pub const MAX_SHORTCUTS: usize = 3;

#[derive(Clone, Debug)]
pub struct Shortcut {
    /// The first route point that it replaces, and the first after it that it does not.
    pub leaves: usize,
    pub rejoins: usize,
    pub points: Vec<Waypoint>,
}

/// The route by way of some short cuts, which must be in order and must not overlap.
pub fn splice<'a>(route: &Route, shortcuts: impl IntoIterator<Item = &'a Shortcut>) -> Route {
    let mut points = Vec::new();
    let mut next = 0;
    for shortcut in shortcuts {
        points.extend(&route.points[next..shortcut.leaves]);
        points.extend(&shortcut.points);
        next = shortcut.rejoins;
    }
    points.extend(&route.points[next..]);
    Route {
        points,
        closed: route.closed,
    }
}
