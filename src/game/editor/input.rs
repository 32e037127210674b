//! What the mouse and the keys do in the editor's picture.

use std::{f64::consts::FRAC_PI_2, mem};

use bevy::{math::DVec3, prelude::*};
use bevy_egui::egui::{self, Key, Modifiers};

use super::{
    blocks::Reorient,
    road_cursor::RoadCursor,
    road_panel,
    state::{BoxSelection, EditorIo, EditorState, Tool},
    validation::TestDriveRequested,
};
use crate::{
    content::{
        map::Mode,
        stunt::{
            block::{CELL, Facing, Material, Shape, Transform},
            map::Start,
        },
    },
    game::{
        orbit::OrbitControls,
        picture::{PicturePointer, Ray},
        ui::cycle,
    },
};

/// The keys of [`Tool::ALL`].
const TOOL_KEYS: [Key; 6] = [
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
];

/// These keys go by their place on a US keyboard, since they are chosen for where they are. The others go by their
/// letter, which stands for a word.
const KEYS_BY_PLACE: [Key; 8] = [
    Key::W,
    Key::A,
    Key::S,
    Key::D,
    Key::Q,
    Key::E,
    Key::Z,
    Key::X,
];

/// A point this far from a surface, in metres, is clearly on one side of it.
const SURFACE_MARGIN: f64 = 0.05;
/// The camera is dragged along once the cursor is this share of the camera's distance from the middle.
const CAMERA_SLACK: f64 = 0.25;
const MAX_FRAME_SECONDS: f64 = 0.1;

#[derive(Clone, Copy)]
enum Command {
    Undo,
    Redo,
    Save,
    Copy,
    Cut,
    Paste,
    Drive(TestDriveRequested),
    UseTool,
    Delete,
    Cancel,
    Reorient(Reorient),
    StepShape(i32),
    NextMaterial,
}

/// egui lets a shortcut match while Shift is held too, so those with Shift come first.
const SHORTCUTS: [(Modifiers, Key, Command); 22] = [
    (
        Modifiers::COMMAND.plus(Modifiers::SHIFT),
        Key::Z,
        Command::Redo,
    ),
    (
        Modifiers::SHIFT,
        Key::T,
        Command::Drive(TestDriveRequested::FromCursor),
    ),
    (Modifiers::COMMAND, Key::Y, Command::Redo),
    (Modifiers::COMMAND, Key::Z, Command::Undo),
    (Modifiers::COMMAND, Key::S, Command::Save),
    (Modifiers::COMMAND, Key::C, Command::Copy),
    (Modifiers::COMMAND, Key::X, Command::Cut),
    (Modifiers::COMMAND, Key::V, Command::Paste),
    (
        Modifiers::NONE,
        Key::T,
        Command::Drive(TestDriveRequested::FromStart),
    ),
    (Modifiers::NONE, Key::Space, Command::UseTool),
    (Modifiers::NONE, Key::Enter, Command::UseTool),
    (Modifiers::NONE, Key::Delete, Command::Delete),
    (Modifiers::NONE, Key::Backspace, Command::Delete),
    (Modifiers::NONE, Key::Escape, Command::Cancel),
    (Modifiers::NONE, Key::R, Command::Reorient(Reorient::Turn)),
    (Modifiers::NONE, Key::M, Command::Reorient(Reorient::Mirror)),
    (Modifiers::NONE, Key::F, Command::Reorient(Reorient::Flip)),
    (Modifiers::NONE, Key::CloseBracket, Command::StepShape(1)),
    (Modifiers::NONE, Key::X, Command::StepShape(1)),
    (Modifiers::NONE, Key::OpenBracket, Command::StepShape(-1)),
    (Modifiers::NONE, Key::Z, Command::StepShape(-1)),
    (Modifiers::NONE, Key::C, Command::NextMaterial),
];

pub(super) fn handle_keys(
    mut editor: ResMut<EditorState>,
    mut io: EditorIo,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time<Real>>,
    mut drives: MessageWriter<TestDriveRequested>,
    mut was_typing: Local<bool>,
) {
    if editor.dialog.is_some() {
        return;
    }
    // The key that ends the typing must do nothing else.
    let context = io.context.clone();
    let is_typing = context.egui_wants_keyboard_input();
    if mem::replace(&mut *was_typing, is_typing) || is_typing {
        return;
    }

    context.input_mut(rename_keys_by_place);
    move_cursor_by_keys(&mut editor, &context);
    if !context.input(|input| input.modifiers.command) {
        pan_by_keys(&mut editor, &keys, time.delta_secs_f64());
    }

    let consume = |modifiers, key| context.input_mut(|input| input.consume_key(modifiers, key));
    for (modifiers, key, command) in SHORTCUTS {
        if consume(modifiers, key) {
            run_command(command, &mut editor, &mut io, &mut drives);
            return;
        }
    }
    for (tool, key) in Tool::ALL.into_iter().zip(TOOL_KEYS) {
        if consume(Modifiers::NONE, key) {
            editor.tool = tool;
        }
    }
}

pub(super) fn handle_mouse(
    mut editor: ResMut<EditorState>,
    mut io: EditorIo,
    orbit_controls: OrbitControls,
    pointer: PicturePointer,
) {
    if editor.dialog.is_some() {
        return;
    }
    let mouse = io.context.input(|input| input.pointer.clone());
    editor.merges_edits &= mouse.primary_down();
    orbit_controls.steer(&mut editor.orbit, Mode::Stunt);

    if (io.context.pointer_has_moved() || mouse.primary_pressed())
        && let Some(ray) = pointer.ray()
    {
        let cell = cell_under(&editor, ray);
        move_cursor(&mut editor, cell);
        if mouse.primary_pressed() {
            use_tool(&mut editor, &mut io);
        }
    }

    let cursor = editor.cursor;
    if let Some(selection) = &mut editor.selection
        && selection.is_growing
    {
        selection.corner = cursor;
        let has_ended_drag = mouse.primary_released() && !mouse.primary_clicked();
        selection.is_growing = !has_ended_drag;
    }
}

fn run_command(
    command: Command,
    editor: &mut EditorState,
    io: &mut EditorIo,
    drives: &mut MessageWriter<TestDriveRequested>,
) {
    match command {
        Command::Undo => editor.undo(io),
        Command::Redo => editor.redo(io),
        Command::Save => editor.save(io),
        Command::Copy => editor.copy(io),
        Command::Cut => {
            editor.copy(io);
            editor.fill(io, editor.selection_or_cursor(), None);
        }
        Command::Paste => editor.is_pasting = !editor.clipboard.is_empty(),
        Command::Drive(request) => _ = drives.write(request),
        Command::UseTool => use_tool(editor, io),
        Command::Delete if editor.tool == Tool::Road => road_panel::remove_step(editor, io),
        Command::Delete => editor.fill(io, editor.selection_or_cursor(), None),
        Command::Cancel if editor.is_pasting => editor.is_pasting = false,
        Command::Cancel if editor.selection.is_some() => editor.selection = None,
        Command::Cancel => editor.leave(io),
        Command::Reorient(way) => editor.reorient(way),
        Command::StepShape(step) => {
            editor.brush.shape = cycle(Shape::ALL, editor.brush.shape, step)
        }
        Command::NextMaterial => {
            editor.brush.material = cycle(Material::ALL, editor.brush.material, 1)
        }
    }
}

fn use_tool(editor: &mut EditorState, io: &mut EditorIo) {
    if editor.is_pasting {
        editor.paste(io);
        return;
    }

    let cursor = editor.cursor;
    match editor.tool {
        Tool::Place => editor.fill(io, editor.cursor_cell(), Some(editor.brush)),
        Tool::Erase => {
            if editor.track().grid.get(cursor).is_some() {
                editor.fill(io, editor.cursor_cell(), None);
            }
        }
        Tool::Paint => editor.paint(io, editor.cursor_cell()),
        Tool::Select => match &mut editor.selection {
            Some(selection) if selection.is_growing => selection.is_growing = false,
            other => {
                *other = Some(BoxSelection {
                    anchor: cursor,
                    corner: cursor,
                    is_growing: true,
                })
            }
        },
        Tool::Road => {
            let nearest = RoadCursor::nearest(editor.map(), editor.cursor_centre());
            editor.road_cursor = nearest.or(editor.road_cursor);
        }
        Tool::Start => {
            let Transform { facing, flip, .. } = editor.brush.transform;
            editor.edit(io, |map| {
                map.start = Some(Start {
                    at: cursor.into(),
                    facing,
                    flip,
                })
            });
        }
    }
}

/// egui names a key by its letter. This gives the [`KEYS_BY_PLACE`] and the tools' digits their US names instead, so
/// that on AZERTY the key above S is not also taken for Z. Shortcuts with Ctrl keep their letters.
fn rename_keys_by_place(input: &mut egui::InputState) {
    for event in &mut input.events {
        if let egui::Event::Key {
            key,
            physical_key: Some(place),
            modifiers,
            ..
        } = event
            && (KEYS_BY_PLACE.contains(place) || TOOL_KEYS.contains(place))
            && !modifiers.command
        {
            *key = *place;
        }
    }
}

/// The cell against the surface that a ray meets, or inside its block for the tools that work on blocks.
/// Where the ray meets the editor's level first, it is the cell there.
fn cell_under(editor: &EditorState, ray: Ray) -> IVec3 {
    let cell_at = |point: DVec3| (point / CELL).floor().as_ivec3();
    let picks_blocks =
        !editor.is_pasting && matches!(editor.tool, Tool::Erase | Tool::Paint | Tool::Select);

    let level_height = f64::from(editor.level) * CELL.y + 0.01;
    let level_distance = (level_height - ray.origin.y) / ray.direction.y;
    let meets_level = level_distance > 0.0;

    let track = editor.track();
    if let Some(hit) = track.collider.ray(ray.origin, ray.direction, Ray::REACH) {
        let point = ray.at(hit.distance);
        let is_above_ground = point.y > SURFACE_MARGIN;
        let is_before_level = !meets_level || hit.distance < level_distance + 0.1;
        if is_above_ground && (is_before_level || picks_blocks) {
            let inside = cell_at(point - hit.normal * SURFACE_MARGIN);
            let axis = hit.normal.abs().max_position();
            return match track.grid.get(inside) {
                None => cell_at(point + hit.normal * SURFACE_MARGIN),
                Some(_) if picks_blocks => inside,
                Some(_) => inside + IVec3::AXES[axis] * hit.normal[axis].signum() as i32,
            };
        }
    }

    if meets_level {
        cell_at(ray.at(level_distance))
    } else {
        editor.cursor
    }
}

fn move_cursor(editor: &mut EditorState, cell: IVec3) {
    editor.cursor = cell.clamp(IVec3::ZERO, IVec3::from(editor.map().size) - 1);
}

/// The arrows move the cursor as it looks from the camera, and Q and E lower and raise it.
fn move_cursor_by_keys(editor: &mut EditorState, context: &egui::Context) {
    let presses = |key| context.input(|input| input.num_presses(key)) as f64;
    let right = presses(Key::ArrowRight) - presses(Key::ArrowLeft);
    let back = presses(Key::ArrowDown) - presses(Key::ArrowUp);
    let up = presses(Key::PageUp) + presses(Key::E) - presses(Key::PageDown) - presses(Key::Q);

    let quarter_turns = (editor.orbit.heading / FRAC_PI_2).round() as i64;
    let view = Transform {
        facing: Facing::ALL[quarter_turns.rem_euclid(4) as usize],
        ..default()
    };
    let step = view.apply(DVec3::new(right, up, back));
    if step == DVec3::ZERO {
        return;
    }

    move_cursor(editor, editor.cursor + step.as_ivec3());
    if up != 0.0 {
        editor.level = editor.cursor.y;
    }

    let centre = editor.cursor_centre();
    let orbit = &mut editor.orbit;
    orbit.target = centre + (orbit.target - centre).clamp_length_max(CAMERA_SLACK * orbit.distance);
}

/// The keys in the places of W, A, S and D move the camera over the ground.
fn pan_by_keys(editor: &mut EditorState, keys: &ButtonInput<KeyCode>, seconds: f64) {
    let held = |key| f64::from(keys.pressed(key)) * seconds.min(MAX_FRAME_SECONDS);
    let right = held(KeyCode::KeyD) - held(KeyCode::KeyA);
    let back = held(KeyCode::KeyS) - held(KeyCode::KeyW);
    editor.orbit.pan(right, back);
}
