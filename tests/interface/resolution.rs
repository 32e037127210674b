//! Automatic resolution, on simulated machines.

use bevy::math::{UVec2, uvec2};
use overdraw::{
    game::picture::{
        governor::{FrameTime, Governor},
        resolution::Resolution,
    },
    render::Quality::{self, Classic, Full},
};
use proptest::prelude::*;

use crate::support::{rounds, seeded};

const BUDGET: f32 = 1.0 / 60.0;

/// Its times are in budgets.
#[derive(Clone, Copy, Debug)]
struct Machine {
    /// The drawing time at the finest step.
    drawing: f32,
    /// The share of that which fewer pixels do not shorten.
    fixed_share: f32,
    /// The rest of a frame's work, such as the GPU driver's.
    other: f32,
    has_vsync: bool,
    /// Each frame's drawing time varies by up to this share.
    jitter: f32,
}

impl Machine {
    fn slowed(self, factor: f32) -> Self {
        Self {
            drawing: self.drawing * factor,
            other: self.other * factor,
            ..self
        }
    }

    /// `cost` is a share of the finest step's, and `noise` is from -1 to 1.
    fn frame(self, cost: f32, noise: f32) -> FrameTime {
        let share = self.fixed_share + (1.0 - self.fixed_share) * cost;
        let drawing = self.drawing * share * (1.0 + self.jitter * noise);
        let work = drawing + self.other;
        let period = if self.has_vsync { work.ceil() } else { work };
        FrameTime {
            period: period * BUDGET,
            drawing: drawing * BUDGET,
        }
    }
}

struct Game {
    governor: Governor,
    costs: Vec<f32>,
    frames: u32,
}

impl Game {
    fn new(window: UVec2) -> Self {
        let ladder = Resolution::ladder(window, Full, 0);
        let costs = Vec::from_iter(ladder.iter().map(|step| step.cost() / ladder[0].cost()));
        Self {
            governor: Governor::new(&costs),
            costs,
            frames: 0,
        }
    }

    fn step(&self) -> usize {
        self.governor.step()
    }

    fn frame_on(&self, machine: Machine) -> FrameTime {
        let noise = (self.frames.wrapping_mul(0x9e37_79b9) >> 16) as f32 / 32768.0 - 1.0;
        machine.frame(self.costs[self.step()], noise)
    }

    /// Returns the times at which the step changed.
    fn play(&mut self, machine: Machine, seconds: f32) -> Vec<f32> {
        let mut changes = Vec::new();
        let mut now = 0.0;
        while now < seconds {
            let step = self.step();
            let frame = self.frame_on(machine);
            self.governor.observe(frame, BUDGET);
            self.frames += 1;
            now += frame.period;
            if self.step() != step {
                changes.push(now);
            }
        }
        changes
    }
}

fn windows() -> impl Strategy<Value = UVec2> {
    let heights = prop::sample::select(vec![720, 1080, 1440, 2160]);
    heights.prop_map(|height| uvec2(height * 16 / 9, height))
}

/// Those that draw the finest step in time, with some to spare.
fn able_machines() -> impl Strategy<Value = Machine> {
    let parts = (
        0.2..0.6f32,
        0.0..0.15f32,
        0.02..0.1f32,
        any::<bool>(),
        0.0..0.15f32,
    );
    parts.prop_map(|(drawing, fixed_share, other, has_vsync, jitter)| Machine {
        drawing,
        fixed_share,
        other,
        has_vsync,
        jitter,
    })
}

proptest! {
    #![proptest_config(seeded(rounds(200)))]

    #[test]
    fn a_slowed_processor_settles_within_two_seconds_and_climbs_back(
        window in windows(),
        machine in able_machines(),
        load in 1.5..4.0f32,
    ) {
        let slowed = machine.slowed(load / (machine.drawing + machine.other));
        let mut game = Game::new(window);
        prop_assert!(game.play(machine, 5.0).is_empty());

        prop_assert!(!game.play(slowed, 2.0).is_empty());
        let is_at_floor = game.step() == game.costs.len() - 1;
        let settled = game.frame_on(Machine { jitter: 0.0, ..slowed });
        prop_assert!(settled.period <= 1.15 * BUDGET || settled.drawing < 0.45 * BUDGET || is_at_floor);
        // A step that is on the very edge of being late may yet give way to the next.
        let later_changes = game.play(slowed, 20.0);
        prop_assert!(later_changes.len() <= 1, "{later_changes:?}");

        game.play(machine, 5.0);
        prop_assert_eq!(game.step(), 0);
    }

    #[test]
    fn a_steady_load_never_makes_it_flicker(
        window in windows(),
        machine in able_machines(),
        drawing in 0.1..5.0f32,
        fixed_share in 0.0..0.6f32,
        other in 0.0..3.0f32,
    ) {
        let machine = Machine { drawing, fixed_share, other, ..machine };
        let mut game = Game::new(window);
        game.play(machine, 5.0);
        let changes = game.play(machine, 300.0);
        prop_assert!(changes.len() <= 4, "{changes:?}");
    }

    #[test]
    fn a_load_that_comes_and_goes_is_soon_waited_out(
        window in windows(),
        machine in able_machines(),
        calm_seconds in 0.5..12.0f32,
    ) {
        let slowed = machine.slowed(2.0 / (machine.drawing + machine.other));
        let mut game = Game::new(window);
        let mut climbs = 0;
        for _ in 0..20 {
            game.play(slowed, 2.0);
            let step = game.step();
            game.play(machine, calm_seconds);
            climbs += u32::from(game.step() < step);
        }
        prop_assert!(climbs <= 7);
    }

    #[test]
    fn a_stall_or_a_new_maps_first_frames_change_nothing(
        window in windows(),
        machine in able_machines(),
        stall in 2.0..300.0f32,
    ) {
        let stalled = machine.slowed(stall / machine.drawing);
        let mut game = Game::new(window);
        for _ in 0..10 {
            // Any time at all is one frame.
            game.play(stalled, f32::MIN_POSITIVE);
            game.play(machine, 0.3);
        }
        game.governor.begin_scene();
        game.play(stalled, 0.5);
        game.play(machine, 3.0);
        for _ in 0..100 {
            game.governor.skip_frame();
            game.play(stalled, f32::MIN_POSITIVE);
        }
        prop_assert_eq!(game.step(), 0);
    }

    #[test]
    fn a_slow_gpu_driver_costs_no_rows(
        window in windows(),
        machine in able_machines(),
        drawing in 0.2..3.0f32,
        times_as_long in 6.0..20.0f32,
    ) {
        let other = times_as_long * drawing;
        let changes = Game::new(window).play(Machine { drawing, other, ..machine }, 60.0);
        prop_assert!(changes.is_empty());
    }

    #[test]
    fn each_step_covers_the_window_for_less_than_the_last(
        width in 0..20_000u32,
        height in 0..20_000u32,
        min_rows in 0..1000u32,
        is_full in any::<bool>(),
    ) {
        let window = uvec2(width, height);
        let ladder = Resolution::ladder(window, if is_full { Full } else { Classic }, min_rows);
        for step in &ladder {
            let size = step.frame_size(window);
            prop_assert!((size * step.scale).cmpge(window).all() && size.max_element() <= 8192);
        }
        prop_assert!(ladder.windows(2).all(|pair| pair[1].cost() < pair[0].cost()));
        prop_assert!(ladder.last().unwrap().quality == Classic);
    }
}

#[test]
fn a_step_that_was_lost_to_another_program_is_tried_again() {
    let machine = Machine {
        drawing: 0.5,
        fixed_share: 0.1,
        other: 0.1,
        has_vsync: true,
        jitter: 0.0,
    };
    let mut game = Game::new(uvec2(1920, 1080));
    game.play(
        Machine {
            other: 0.7,
            ..machine
        },
        3.0,
    );
    assert_eq!(game.step(), 1);
    game.play(machine, 35.0);
    assert_eq!(game.step(), 0);
}

#[test]
fn it_climbs_back_on_a_busy_machine_with_a_software_driver() {
    let machine = Machine {
        drawing: 0.2,
        fixed_share: 0.2,
        other: 3.5,
        has_vsync: false,
        jitter: 0.0,
    };
    let interrupted = Machine {
        drawing: 2.5,
        ..machine
    };
    let mut game = Game::new(uvec2(1280, 720));
    game.play(
        Machine {
            drawing: 12.0,
            fixed_share: 0.8,
            ..machine
        },
        6.0,
    );
    assert_eq!(game.step(), 3);
    for _ in 0..4 {
        game.play(machine, 1.2);
        game.play(interrupted, 0.15);
    }
    assert_eq!(game.step(), 0);
}

#[test]
fn the_steps_are_fewer_rows_and_then_classic() {
    let steps = |window: UVec2, quality: Quality, min_rows: u32| {
        let ladder = Resolution::ladder(window, quality, min_rows);
        Vec::from_iter(
            ladder
                .iter()
                .map(|step| (step.frame_size(window).y, step.quality)),
        )
    };
    assert_eq!(
        steps(uvec2(1920, 1080), Full, 0),
        [(1080, Full), (540, Full), (360, Full), (360, Classic)]
    );
    assert_eq!(
        steps(uvec2(1280, 720), Classic, 0),
        [(720, Classic), (360, Classic), (240, Classic)]
    );
    assert_eq!(
        steps(uvec2(1920, 1080), Full, 720),
        [(1080, Full), (1080, Classic)]
    );
}

#[test]
fn a_fixed_resolution_covers_any_window_with_whole_square_pixels() {
    for (window, rows, scale, size) in [
        (uvec2(1920, 1080), 360, 3, uvec2(640, 360)),
        (uvec2(1920, 1080), 8192, 1, uvec2(1920, 1080)),
        (uvec2(5120, 1440), 360, 4, uvec2(1280, 360)),
        (uvec2(721, 1280), 360, 2, uvec2(361, 640)),
        (UVec2::ZERO, 360, 1, UVec2::ONE),
    ] {
        let resolution = Resolution::nearest(window, rows, Full);
        assert_eq!(
            (resolution.scale, resolution.frame_size(window)),
            (scale, size)
        );
    }
}
