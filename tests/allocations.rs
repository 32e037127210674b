//! Steady ticks and frames allocate nothing.

use bevy::math::IVec2;
use overdraw::{
    render::{Frame, Renderer},
    scene::Presentation,
    sound::Mix,
};

use crate::{split_screen::run_for, support::named};

#[test]
fn steady_ticks_and_frames_allocate_nothing() {
    for map in [
        "stunt/first-light",
        "stunt/clockwork",
        "highway/palm-coast",
        "city/day-shift",
        "city/meadow-ring",
        "rally/pine-loop",
        "rally/bog-trotter",
        "rally/lantern-hill",
    ] {
        let (course, alone) = named(map);
        let together = run_for(&course, 3, 1000);
        for run in [alone, together] {
            let mut renderer = Renderer::new(Default::default());
            let mut frame = Frame::new(IVec2::new(320, 180));
            // The first time through, working space grows and sprites are baked.
            let mut busy_ticks = || {
                let mut presentation = Presentation::new(&course, run.setup.clone());
                presentation.play_to(&run, 500);
                let is_busy = |&tick: &u32| {
                    let counts = allocation_counter::measure(|| {
                        presentation.play_to(&run, tick);
                        Mix::of_shown(&presentation);
                        renderer.draw_all(&presentation.scenes(0.5), &mut frame);
                    });
                    counts.count_total > 0
                };
                (501..1000).filter(is_busy).collect::<Vec<_>>()
            };
            let one_thread = rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .build()
                .unwrap();
            let [_, steady] = one_thread.install(|| [busy_ticks(), busy_ticks()]);
            assert_eq!(steady, [0; 0], "{map}, {} players", run.seats.len());
        }
    }
}
