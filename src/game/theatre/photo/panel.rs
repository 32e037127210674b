//! The photo mode's panel, beside a preview that has the photo's own shape.

use bevy::prelude::*;
use bevy_egui::egui::{Align, Rect, pos2, vec2};

use super::{
    camera::{Movement, PhotoCamera},
    size::{self, PRESETS, PhotoSize},
};
use crate::{
    content::{map::Mode, medals::Measure},
    game::{
        bindings::Bindings,
        controls::{LOOK_KEYS, ZOOM_KEYS},
        menu::{AddMenu, CENTRE_X, Menu, area},
        session::Session,
        states::Screen,
        theatre::export::{ExportRequested, Exporter},
        ui::{CYAN, MIST, PictureArea, UiContext, WHITE, cycle},
    },
    sim::TICK_MS,
};

const WIDTH: f32 = 180.0;
const MARGIN: f32 = 8.0;
const FIRST_ROW: f32 = 42.0;
const ROW_PITCH: f32 = 21.0;
const LINE_HEIGHT: f32 = 11.0;
/// Where the names of the controls begin, after those of their actions.
const CONTROLS_X: f32 = 58.0;

/// The field of view and the roll change by so many degrees at a time.
const ANGLE_STEP: f64 = 5.0;
const MAX_ROLL: f64 = 180.0;
/// For so long after the panel is hidden, a caption says how to bring it back.
const REMINDER_SECONDS: f32 = 3.0;

pub(super) fn plugin(app: &mut App) {
    let on_page = |page: Page| move |panel: Res<Panel>| panel.page == page;
    app.init_resource::<Panel>()
        .add_systems(OnEnter(Screen::Photo), reset)
        .add_menu(
            Screen::Photo,
            (
                turn_page,
                place_preview,
                size::draw_dialog.run_if(on_page(Page::SizeDialog)),
                draw_reminder.run_if(on_page(Page::Hidden)),
                (
                    draw_picture_rows,
                    draw_camera_rows,
                    draw_last_rows,
                    draw_controls,
                )
                    .chain()
                    .run_if(on_page(Page::Panel)),
            )
                .chain(),
        );
}

#[derive(Resource, Default)]
struct Panel {
    /// What this pass draws.
    page: Page,
    /// When the panel was hidden, in seconds since the screen opened.
    hidden_at: Option<f32>,
    /// How many rows this pass has drawn.
    rows: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Page {
    #[default]
    Panel,
    Hidden,
    SizeDialog,
}

impl Panel {
    fn next_row(&mut self) -> Rect {
        let top = FIRST_ROW + ROW_PITCH * self.rows as f32;
        self.rows += 1;
        area(MARGIN, top, WIDTH - 2.0 * MARGIN, 18.0)
    }
}

fn reset(mut panel: ResMut<Panel>) {
    *panel = Panel::default();
}

/// Each page opens with the focus on its first item.
fn turn_page(mut panel: ResMut<Panel>, mut menu: ResMut<Menu>, size: Res<PhotoSize>) {
    let page = if size.has_dialog() {
        Page::SizeDialog
    } else if panel.hidden_at.is_some() {
        Page::Hidden
    } else {
        Page::Panel
    };
    if page != panel.page {
        menu.focus = 0;
    }
    panel.page = page;
    panel.rows = 0;
}

/// The preview is as large as fits beside the panel, and shows just what the photo will.
fn place_preview(
    panel: Res<Panel>,
    menu: Res<Menu>,
    size: Res<PhotoSize>,
    context: Res<UiContext>,
    mut picture: ResMut<PictureArea>,
) {
    let mut room = context.content_rect();
    if panel.page == Page::Panel {
        room.min.x = menu.point_in_window(pos2(WIDTH, 0.0)).x;
    }
    let shape = vec2(size.pixels.x as f32, size.pixels.y as f32);
    let fitted = shape * (room.size() / shape).min_elem();
    picture.0 = Some(Rect::from_center_size(room.center(), fitted));
}

fn draw_reminder(
    mut panel: ResMut<Panel>,
    menu: Res<Menu>,
    size: Res<PhotoSize>,
    context: Res<UiContext>,
    exporter: Res<Exporter>,
    mut exports: MessageWriter<ExportRequested>,
) {
    let keys = menu.key_names();
    let hidden_seconds = menu.seconds_open() - panel.hidden_at.unwrap_or(0.0);
    let caption = if exporter.is_busy() {
        "SAVING...".into()
    } else if hidden_seconds < REMINDER_SECONDS {
        format!("{}: SAVE   {} OR CLICK: PANEL", keys.accept, keys.secondary)
    } else {
        String::new()
    };
    menu.caption(pos2(CENTRE_X, 336.0), Align::Center, WHITE, &caption);

    let is_clicked = context.input(|input| input.pointer.primary_clicked());
    if menu.presses.accept {
        exports.write(ExportRequested::Photo(size.pixels));
    } else if menu.presses.secondary || menu.presses.back || is_clicked {
        panel.hidden_at = None;
    }
}

fn draw_picture_rows(
    mut panel: ResMut<Panel>,
    mut menu: ResMut<Menu>,
    mut size: ResMut<PhotoSize>,
    exporter: Res<Exporter>,
    mut exports: MessageWriter<ExportRequested>,
) {
    menu.left_panel(WIDTH, "PHOTO");
    let save = if exporter.is_busy() {
        "SAVING..."
    } else {
        "SAVE"
    };
    if menu.button(panel.next_row(), 1.0, save) {
        exports.write(ExportRequested::Photo(size.pixels));
    }

    let shown = format!("{}X{}", size.pixels.x, size.pixels.y);
    let step = menu.choice(panel.next_row(), "SIZE", &shown);
    if step != 0 {
        size.pixels = cycle(&PRESETS, size.pixels, step);
    }
    if menu.button(panel.next_row(), 1.0, "OTHER SIZE") {
        size.open_dialog();
    }
}

/// Only what the mode's renderer can do is offered.
fn draw_camera_rows(
    mut panel: ResMut<Panel>,
    mut menu: ResMut<Menu>,
    mut camera: ResMut<PhotoCamera>,
) {
    let movements = Movement::allowed_in(camera.mode);
    if movements.len() > 1 {
        let step = menu.choice(panel.next_row(), "MOVE", &format!("{:?}", camera.movement));
        camera.movement = cycle(movements, camera.movement, step);
    }
    if camera.mode != Mode::Rally {
        let framing = &mut camera.framing;
        let degrees = angle_row(&mut menu, panel.next_row(), "VIEW", framing.field_of_view);
        framing.set_field_of_view(degrees);
    }
    if camera.mode == Mode::Stunt {
        let degrees = angle_row(&mut menu, panel.next_row(), "ROLL", camera.framing.roll);
        camera.framing.roll = degrees.clamp(-MAX_ROLL, MAX_ROLL);
    }
    if menu.button(panel.next_row(), 1.0, "RESET CAMERA") {
        camera.framing = camera.first_framing;
    }
}

/// Returns the angle, which a step leaves at a round number of degrees.
fn angle_row(menu: &mut Menu, rect: Rect, label: &str, degrees: f64) -> f64 {
    match menu.choice(rect, label, &format!("{}°", degrees.round() as i32)) {
        0 => degrees,
        step => ((degrees / ANGLE_STEP).round() + f64::from(step)) * ANGLE_STEP,
    }
}

fn draw_last_rows(
    mut panel: ResMut<Panel>,
    mut menu: ResMut<Menu>,
    mut session: ResMut<Session>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let tick = session.tick();
    let time = Measure::Time.show(tick * TICK_MS).to_string();
    let step = menu.choice(panel.next_row(), "MOMENT", &time);
    if step != 0 {
        session.seek(tick.saturating_add_signed(step));
    }
    if menu.button(panel.next_row(), 1.0, "HIDE PANEL") || menu.presses.secondary {
        panel.hidden_at = Some(menu.seconds_open());
    }
    if menu.button(panel.next_row(), 1.0, "BACK") || menu.presses.back {
        next_screen.set(Screen::Theatre);
    }
}

fn draw_controls(menu: Res<Menu>, camera: Res<PhotoCamera>, bindings: Res<Bindings>) {
    let keys = menu.key_names();
    let (moving, zooming) = if menu.presses.is_on_pad {
        ("RIGHT STICK".into(), "TRIGGERS".into())
    } else {
        (
            format!("{}, RIGHT DRAG", bindings.layout.labels(&LOOK_KEYS)),
            format!("{}, WHEEL", bindings.layout.labels(&ZOOM_KEYS)),
        )
    };
    let movement = format!("{:?}", camera.movement);
    let controls = [
        (&*movement, &*moving),
        ("ZOOM", &*zooming),
        ("CHOOSE", keys.accept),
        ("HIDE", keys.secondary),
        ("BACK", keys.back),
    ];
    for (line, (action, control)) in controls.into_iter().enumerate() {
        let y = 296.0 + LINE_HEIGHT * line as f32;
        menu.text_left(MARGIN, y, CYAN, action);
        menu.text_left(
            CONTROLS_X,
            y,
            MIST,
            &menu.truncate(control, 1.0, WIDTH - CONTROLS_X),
        );
    }
}
