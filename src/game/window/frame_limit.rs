//! The frame limit. It sleeps after a frame has been presented and before the next reads its input, where the wait
//! delays neither. Only the render world runs at that moment.

use std::time::Duration;

use bevy::{
    prelude::*,
    render::{Extract, Render, RenderApp, RenderSystems},
};

use crate::{game::profile::Profile, platform::clock::Instant};

pub(super) fn plugin(app: &mut App) {
    app.sub_app_mut(RenderApp)
        .init_resource::<FrameLimiter>()
        .add_systems(ExtractSchedule, extract_limit)
        .add_systems(Render, sleep.after(RenderSystems::PostCleanup));
}

#[derive(Resource, Default)]
struct FrameLimiter {
    /// The least time from one frame to the next, which is zero when there is no limit.
    interval: Duration,
    frame_started: Option<Instant>,
}

impl FrameLimiter {
    /// How long to wait before the next frame. A late frame is not made up for by hurrying those after it.
    fn wait(&mut self, now: Instant) -> Duration {
        let next_start = match self.frame_started {
            Some(started) => now.max(started + self.interval),
            None => now,
        };
        self.frame_started = Some(next_start);
        next_start - now
    }
}

fn extract_limit(profile: Extract<Res<Profile>>, mut limiter: ResMut<FrameLimiter>) {
    limiter.interval = Duration::from_secs(1)
        .checked_div(profile.settings.frame_limit)
        .unwrap_or(Duration::ZERO);
}

fn sleep(mut limiter: ResMut<FrameLimiter>) {
    std::thread::sleep(limiter.wait(Instant::now()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_keep_an_even_pace_and_a_late_one_is_not_made_up_for() {
        let mut limiter = FrameLimiter {
            interval: Duration::from_millis(20),
            frame_started: None,
        };
        let start = Instant::now();
        let presented_at_ms = [0, 5, 28, 100, 103];
        let waits_ms =
            presented_at_ms.map(|ms| limiter.wait(start + Duration::from_millis(ms)).as_millis());
        assert_eq!(waits_ms, [0, 15, 12, 0, 17]);
    }
}
