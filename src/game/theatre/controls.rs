//! The theatre's controls: a timeline, the driver's inputs, and a row of buttons.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2, vec2};

use super::{
    camera::{Shot, TheatreCamera},
    export::{ExportRequested, Exporter},
};
use crate::{
    content::medals::Measure,
    game::{
        bindings::Bindings,
        controls::{LOOK_KEYS, ZOOM_KEYS},
        loading::{LoadRequested, Purpose, RacePlan},
        menu::{AddMenu, CENTRE_X, Menu, area},
        profile::Profile,
        racing::{LeaveRequested, RestartRequested},
        schedule::FrameSet,
        session::Session,
        states::Screen,
        ui::{AMBER, CYAN, GREEN, INK, MIST, PictureArea, RED, SLATE, UiContext, WHITE},
    },
    scene::Ghost,
    sim::{Input, KMH, TICK_MS, replay::Replay},
    store::settings::Action,
};

/// Left and right seek by this many ticks, or by a sixtieth of a long run.
const MIN_SEEK_TICKS: u32 = 200;
const MAX_SEEK_STEPS: u32 = 60;
const MAX_SPLIT_MARKERS: usize = 200;
const MIN_SPEED: f64 = 0.125;
const MAX_SPEED: f64 = 8.0;
const KM_PER_MILE: f64 = 1.609;

const PANEL_TOP: f32 = 296.0;
/// After this long with nothing touched, the timeline and the buttons slide out of the picture.
const IDLE_SECONDS: f32 = 4.0;
const SLIDE_UNITS: f32 = 45.0;
const SLIDE_UNITS_PER_SECOND: f32 = 160.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<IdleTime>()
        .add_systems(OnEnter(Screen::Theatre), reset_idle_time)
        .add_systems(
            OnTransition {
                exited: Screen::Photo,
                entered: Screen::Theatre,
            },
            restore_focus,
        )
        .add_systems(
            Update,
            (
                restart_if_taken_over.in_set(FrameSet::Controls),
                freeze_at_end.in_set(FrameSet::Results),
            )
                .run_if(|screen: Res<State<Screen>>| screen.is_in_theatre()),
        )
        .add_menu(
            Screen::Theatre,
            (
                count_idle_time,
                draw_captions,
                draw_panel,
                draw_buttons.pipe(act),
                draw_note,
            )
                .chain(),
        );
}

/// How long the replay has played with nothing touched.
#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
struct IdleTime {
    seconds: f32,
}

fn reset_idle_time(mut idle: ResMut<IdleTime>) {
    idle.seconds = 0.0;
}

fn restore_focus(mut menu: ResMut<Menu>) {
    menu.restore_focus(Screen::Theatre);
}

fn count_idle_time(
    mut idle: ResMut<IdleTime>,
    menu: Res<Menu>,
    context: Res<UiContext>,
    session: Res<Session>,
    exporter: Res<Exporter>,
    time: Res<Time<Real>>,
) {
    let is_touched =
        menu.presses.any.is_some() || menu.presses.step.x != 0 || context.pointer_has_moved();
    // A split screen lies above the panel, so it has nothing to gain from the panel's going.
    if is_touched || session.pacing.is_frozen || session.is_split() || exporter.is_busy() {
        idle.seconds = 0.0;
    } else {
        idle.seconds += time.delta_secs();
    }
}

/// An edit to the race leaves no replay to watch, so the player races it instead.
fn restart_if_taken_over(session: Res<Session>, mut restarts: MessageWriter<RestartRequested>) {
    if session.is_driven() {
        restarts.write(RestartRequested);
    }
}

fn freeze_at_end(mut session: ResMut<Session>) {
    if session.ticks_since_end > 0 {
        session.seek(u32::MAX);
        session.pacing.is_frozen = true;
    }
}

/// How the race stands, and the main keys.
fn draw_captions(
    menu: Res<Menu>,
    session: Res<Session>,
    idle: Res<IdleTime>,
    bindings: Res<Bindings>,
) {
    let course = session.course();
    let progress = session.car().progress();
    let mut facts = vec![menu.truncate(&course.card.title, 1.0, 160.0)];
    if let Some(place) = progress.place {
        facts.push(format!("PLACE {place}"));
    }
    if course.laps > 1 {
        let lap = course.laps.min(progress.laps + 1);
        facts.push(format!("LAP {lap}/{}", course.laps));
    }
    if let Some(score) = progress.score {
        facts.push(course.card.measure.show(score).to_string());
    }
    if session.is_split() {
        // The rest is true of only one of the cars.
        facts.truncate(1);
    }
    menu.caption(pos2(16.0, 12.0), Align::Min, WHITE, &facts.join("   "));

    // A split screen has a name in this corner.
    if idle.seconds < IDLE_SECONDS && !session.is_split() {
        let is_on_pad = menu.presses.is_on_pad;
        let pause = if is_on_pad { "A" } else { "SPACE" };
        let camera = bindings.label(Action::Camera, is_on_pad);
        menu.caption(
            pos2(624.0, 12.0),
            Align::Max,
            MIST,
            &format!("{pause}: PAUSE   {camera}: CAMERA"),
        );
    }
}

fn draw_panel(
    mut menu: ResMut<Menu>,
    mut session: ResMut<Session>,
    idle: Res<IdleTime>,
    profile: Res<Profile>,
    context: Res<UiContext>,
    mut picture: ResMut<PictureArea>,
) {
    let Some(run) = session.watching.clone() else {
        return;
    };
    let slide = (idle.seconds - IDLE_SECONDS) * SLIDE_UNITS_PER_SECOND;
    menu.anchor_to_bottom(slide.clamp(0.0, SLIDE_UNITS));
    menu.bottom_panel(PANEL_TOP);

    timeline(&mut menu, &mut session, &run);
    menu.text_left(
        16.0,
        303.0,
        WHITE,
        &status_line(&session, &run, profile.settings.mph),
    );
    if session.is_split() {
        // Over the picture, the panel would hide the lower views' cars.
        let panel_top = menu.point_in_window(pos2(0.0, PANEL_TOP)).y;
        picture.0 = Some(context.content_rect().with_max_y(panel_top));
    } else {
        draw_inputs(&menu, session.car().input());
    }
}

/// The time, the playback's speed and the car's.
fn status_line(session: &Session, run: &Replay, is_in_mph: bool) -> String {
    // The finish falls within the last tick, so that tick ends after it.
    let finish_ms = run.solo().finish_ms.filter(|_| !run.setup.is_shared());
    let total_ms = finish_ms.unwrap_or(run.ticks() * TICK_MS);
    let now = Measure::Time.show(total_ms.min(session.tick() * TICK_MS));
    let total = Measure::Time.show(total_ms);

    let rate = match session.pacing.speed {
        speed if speed < 1.0 => format!("1/{}X", 1.0 / speed),
        speed => format!("{speed}X"),
    };
    let speed_kmh = session.car().motion().velocity.length() * KMH;
    let speed = if is_in_mph {
        format!("{:.0} MPH", speed_kmh / KM_PER_MILE)
    } else {
        format!("{speed_kmh:.0} KM/H")
    };
    let practice = if run.is_assisted { "   PRACTICE" } else { "" };
    format!("{now} / {total}   {rate}   {speed}{practice}")
}

/// The mouse, or left and right, seek along it. Accepting it plays or pauses.
fn timeline(menu: &mut Menu, session: &mut Session, run: &Replay) {
    let rect = area(16.0, 315.0, 608.0, 16.0);
    let ticks = run.ticks().max(1);
    let item = menu.item(rect);
    let step = menu.take_sideways_step(item);

    if let Some(pointer) = menu.pointer_down_in(rect) {
        session.seek(((pointer.x - rect.left()) / rect.width() * ticks as f32) as u32);
    } else if step != 0 {
        let stride = MIN_SEEK_TICKS.max(ticks / MAX_SEEK_STEPS) as i32;
        session.seek(session.tick().saturating_add_signed(step * stride));
    }
    if item.is_pressed && menu.presses.accept {
        toggle_playback(session);
    }

    let x_of = |tick: f32| rect.left() + rect.width() * tick / ticks as f32;
    let playhead = x_of(session.tick() as f32);
    let colour = if item.is_focused { AMBER } else { MIST };
    let bar = rect.shrink2(vec2(0.0, 5.0));
    menu.fill(bar, SLATE);
    menu.fill(bar.with_max_x(playhead), colour);
    for &split_ms in run.seats[session.followed_seat()]
        .splits_ms
        .iter()
        .take(MAX_SPLIT_MARKERS)
    {
        let x = x_of(split_ms as f32 / TICK_MS as f32).min(rect.right());
        menu.fill(area(x - 0.5, bar.top(), 1.0, bar.height()), CYAN);
    }
    menu.fill(area(playhead - 2.0, rect.top(), 4.0, rect.height()), colour);
}

/// At the end, it plays again from the start.
fn toggle_playback(session: &mut Session) {
    if session.tick() == session.recording.ticks() {
        session.seek(0);
    }
    session.pacing.is_frozen ^= true;
}

fn draw_inputs(menu: &Menu, input: Input) {
    let steering = area(340.0, 302.0, 70.0, 9.0);
    let centre = steering.center().x;
    let steered = centre + steering.width() / 2.0 * input.steer() as f32;
    let span = centre.min(steered) - 0.5..=centre.max(steered) + 0.5;
    menu.fill(steering, SLATE);
    menu.fill(Rect::from_x_y_ranges(span, steering.y_range()), CYAN);

    let gauges = [
        ("GAS", input.throttle(), GREEN),
        ("BRAKE", input.brake(), RED),
        ("DRIFT", input.handbrake.into(), AMBER),
        ("BOOST", input.boost.into(), CYAN),
    ];
    for (column, (name, share, colour)) in gauges.into_iter().enumerate() {
        let rect = area(416.0 + 53.0 * column as f32, 301.0, 49.0, 11.0);
        menu.fill(rect, SLATE);
        menu.fill(
            rect.with_max_x(rect.left() + rect.width() * share as f32),
            colour,
        );
        menu.label(
            rect,
            Align::Center,
            if share > 0.5 { INK } else { MIST },
            name,
        );
    }
}

#[derive(Clone, Copy)]
enum Command {
    TogglePlayback,
    /// Goes this many ticks on, and pauses.
    Step(i32),
    /// Multiplies the playback's speed.
    ScaleSpeed(f64),
    NextShot,
    /// Follows the next car, or after the last shows every seat.
    NextCar,
    Photo,
    Export(ExportRequested),
    RaceThis,
    Leave,
}

fn draw_buttons(
    mut menu: ResMut<Menu>,
    session: Res<Session>,
    camera: Res<TheatreCamera>,
) -> Option<Command> {
    const GAP: f32 = 3.0;

    let play = if session.pacing.is_frozen {
        "PLAY"
    } else {
        "PAUSE"
    };
    let shot = camera.shot.name(session.course().card.id.mode);
    let buttons = [
        (play, 47.0, Command::TogglePlayback),
        ("< STEP", 48.0, Command::Step(-1)),
        ("STEP >", 48.0, Command::Step(1)),
        ("SLOWER", 50.0, Command::ScaleSpeed(0.5)),
        ("FASTER", 50.0, Command::ScaleSpeed(2.0)),
        (&shot, 70.0, Command::NextShot),
        ("PHOTO", 46.0, Command::Photo),
        ("PNG", 32.0, Command::Export(ExportRequested::Png)),
        ("GIF", 32.0, Command::Export(ExportRequested::Gif)),
        ("SHARE", 46.0, Command::Export(ExportRequested::Replay)),
        ("RACE THIS", 68.0, Command::RaceThis),
        ("BACK", 38.0, Command::Leave),
    ];

    let mut chosen = if menu.presses.camera {
        Some(Command::NextShot)
    } else if menu.presses.secondary {
        Some(Command::NextCar)
    } else if menu.presses.back {
        Some(Command::Leave)
    } else {
        None
    };
    let mut left = 16.0;
    for (label, width, command) in buttons {
        if menu.button(area(left, 336.0, width, 18.0), 1.0, label) {
            chosen = Some(command);
        }
        left += width + GAP;
    }

    if session.race().cars().len() > 1 {
        // In a split screen it takes the place of the driver's inputs.
        let (shown, rect) = if session.is_split() {
            ("ALL", area(524.0, 299.0, 100.0, 15.0))
        } else {
            (session.car().name(), area(524.0, 275.0, 100.0, 18.0))
        };
        let label = format!("{}: {shown}", menu.key_names().secondary);
        if menu.button(rect, 1.0, &label) {
            chosen = Some(Command::NextCar);
        }
    }
    chosen
}

fn act(
    In(command): In<Option<Command>>,
    mut session: ResMut<Session>,
    mut camera: ResMut<TheatreCamera>,
    mut exports: MessageWriter<ExportRequested>,
    mut loads: MessageWriter<LoadRequested>,
    mut leaves: MessageWriter<LeaveRequested>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let Some(command) = command else { return };
    match command {
        Command::TogglePlayback => toggle_playback(&mut session),
        Command::Step(ticks) => {
            let tick = session.tick().saturating_add_signed(ticks);
            session.seek(tick);
            session.pacing.is_frozen = true;
        }
        Command::ScaleSpeed(factor) => {
            session.pacing.speed = (session.pacing.speed * factor).clamp(MIN_SPEED, MAX_SPEED);
        }
        Command::NextShot => camera.shot = camera.shot.next(session.course().card.id.mode),
        Command::NextCar => {
            let next = if session.is_split() {
                0
            } else {
                session.car().index + 1
            };
            session.presentation.follow(Some(next));
        }
        Command::Photo => next_screen.set(Screen::Photo),
        Command::Export(format) => _ = exports.write(format),
        Command::RaceThis => {
            if let Some(run) = session.watching.clone() {
                loads.write(LoadRequested::new(&session.loaded.map, race_against(run)));
            }
        }
        Command::Leave => _ = leaves.write(LeaveRequested),
    }
}

/// The same race as a run's, with that run as a ghost.
fn race_against(run: Arc<Replay>) -> Purpose {
    Purpose::Race(RacePlan {
        seed: run.setup.seed,
        rivals: run.setup.rivals,
        ghosts: vec![Ghost {
            label: "REPLAY".into(),
            run,
        }],
        ..default()
    })
}

/// Says that an export is being saved, or how to move the free camera.
fn draw_note(
    menu: Res<Menu>,
    camera: Res<TheatreCamera>,
    exporter: Res<Exporter>,
    bindings: Res<Bindings>,
) {
    let note = if exporter.is_busy() {
        "SAVING...".into()
    } else if camera.shot != Shot::Free {
        return;
    } else if menu.presses.is_on_pad {
        "RIGHT STICK: MOVE   TRIGGERS: ZOOM".into()
    } else {
        let move_keys = bindings.layout.labels(&LOOK_KEYS);
        let zoom_keys = bindings.layout.labels(&ZOOM_KEYS);
        format!("RIGHT MOUSE BUTTON OR {move_keys}: MOVE   WHEEL OR {zoom_keys}: ZOOM")
    };
    menu.caption(pos2(CENTRE_X, 276.0), Align::Center, WHITE, &note);
}
