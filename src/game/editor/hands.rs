//! What the mouse and the keys do in the editor's picture.

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};
use bevy_egui::egui::{self, Key, Modifiers};

use super::{Desk, Editor, Question, Tool, roads};
use crate::{
    content::stunt::{
        block::{Block, CELL, Facing, Material, Shape, Transform},
        map::Start,
    },
    game::{Game, menu::widgets::cycle, orbit::is_over_a_window, screen::Canvas},
    world::stunt::{
        draft::{copy, fill},
        grid::cells_of,
    },
};

pub const TOOLS: [(Tool, Key); 6] = [
    (Tool::Road, Key::Num1),
    (Tool::Place, Key::Num2),
    (Tool::Erase, Key::Num3),
    (Tool::Paint, Key::Num4),
    (Tool::Select, Key::Num5),
    (Tool::Start, Key::Num6),
];
const MAX_COPIED_ROWS: usize = 5000;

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

pub fn work(
    mut desk: ResMut<Desk>,
    mut game: Game,
    canvas: Res<Canvas>,
    keys: Res<ButtonInput<KeyCode>>,
    mut was_typing: Local<bool>,
) {
    let Some(editor) = desk.0.as_mut().filter(|editor| editor.question.is_none()) else {
        return;
    };
    let context = game.interface.0.clone();
    editor.is_dragging &= context.input(|input| input.pointer.primary_down());
    editor.orbit.steer(&game);

    // The key that ends the typing must do nothing else.
    let is_typing = context.egui_wants_keyboard_input();
    if !is_typing && !*was_typing {
        context.input_mut(rename_keys_by_place);
        editor.move_cursor_by_keys(&context);
        editor.pan_by_keys(&context, &keys, game.time.delta_secs_f64());
        editor.obey_keys(&mut game);
    }
    *was_typing = is_typing;

    let (is_moving, is_pressed) = context.input(|input| {
        (
            input.pointer.delta() != egui::Vec2::ZERO,
            input.pointer.primary_pressed(),
        )
    });
    if let Some(ray) = canvas
        .ray(&game)
        .filter(|_| (is_moving || is_pressed) && !is_over_a_window(&context))
    {
        editor.point(ray);
        if is_pressed {
            editor.use_tool(&mut game);
        }
    }
    if let Some((corners, true)) = &mut editor.selection {
        corners[1] = editor.cursor;
        if context
            .input(|input| input.pointer.primary_released() && !input.pointer.primary_clicked())
        {
            editor.selection = Some((*corners, false));
        }
    }
}

/// egui names a key by its letter. This gives the [`KEYS_BY_PLACE`] and the tools' digits their US names instead, so
/// that on AZERTY the key above S is not also taken for Z. Shortcuts with Ctrl keep their letters.
fn rename_keys_by_place(input: &mut egui::InputState) {
    let goes_by_place =
        |place: Key| KEYS_BY_PLACE.contains(&place) || TOOLS.iter().any(|&(_, key)| key == place);
    for event in &mut input.events {
        if let egui::Event::Key {
            key,
            physical_key: Some(place),
            modifiers,
            ..
        } = event
            && goes_by_place(*place)
            && !modifiers.command
        {
            *key = *place;
        }
    }
}

impl Editor {
    /// Puts the cursor against what a ray meets, or in it for the tools that work on blocks; else on the level.
    fn point(&mut self, [from, way]: [DVec3; 2]) {
        let touch = self
            .track()
            .collider
            .ray(from, way, 2000.0)
            .filter(|touch| (from + way * touch.distance).y > 0.05);
        let to_level = Some((f64::from(self.level) * CELL.y + 0.01 - from.y) / way.y)
            .filter(|&distance| distance > 0.0);
        let goes_inside =
            !self.is_pasting && matches!(self.tool, Tool::Erase | Tool::Paint | Tool::Select);
        let place = match touch.filter(|touch| {
            to_level.is_none_or(|distance| touch.distance < distance + 0.1) || goes_inside
        }) {
            Some(touch) => {
                let hit = from + way * touch.distance;
                let inside = ((hit - touch.normal * 0.05) / CELL).floor();
                let axis = touch.normal.abs().max_position();
                let is_block = self.track().grid.get(inside.as_ivec3()).is_some();
                if !is_block {
                    (hit + touch.normal * 0.05) / CELL
                } else if goes_inside {
                    inside
                } else {
                    inside + DVec3::AXES[axis] * touch.normal[axis].signum()
                }
            }
            None => to_level.map_or(self.cursor.as_dvec3(), |distance| {
                (from + way * distance) / CELL
            }),
        };
        self.move_cursor(place.floor().as_ivec3());
    }

    fn move_cursor(&mut self, cell: IVec3) {
        self.cursor = cell.clamp(IVec3::ZERO, IVec3::from(self.map().size) - 1);
    }

    /// The arrows move the cursor as it looks from the camera, and Q and E lower and raise it.
    fn move_cursor_by_keys(&mut self, context: &egui::Context) {
        let presses = |key| context.input(|input| input.num_presses(key)) as f64;
        let right = presses(Key::ArrowRight) - presses(Key::ArrowLeft);
        let back = presses(Key::ArrowDown) - presses(Key::ArrowUp);
        let up = presses(Key::PageUp) + presses(Key::E) - presses(Key::PageDown) - presses(Key::Q);

        let quarter_turns = (self.orbit.heading / std::f64::consts::FRAC_PI_2).round();
        let view = Transform {
            facing: Facing::ALL[(quarter_turns as i64).rem_euclid(4) as usize],
            ..default()
        };
        let step = view.apply(DVec3::new(right, up, back));
        if step == DVec3::ZERO {
            return;
        }

        self.move_cursor(self.cursor + step.as_ivec3());
        if up != 0.0 {
            self.level = self.cursor.y;
        }

        // The camera is dragged along once the cursor is far from the middle.
        let middle = (self.cursor.as_dvec3() + 0.5) * CELL;
        let slack = (self.orbit.target - middle).clamp_length_max(0.25 * self.orbit.metres);
        self.orbit.target = middle + slack;
    }

    /// The keys in the places of W, A, S and D move the camera over the ground.
    fn pan_by_keys(&mut self, context: &egui::Context, keys: &ButtonInput<KeyCode>, seconds: f64) {
        if context.input(|input| input.modifiers.command) {
            return;
        }
        let held = |key| f64::from(keys.pressed(key));
        let right = held(KeyCode::KeyD) - held(KeyCode::KeyA);
        let back = held(KeyCode::KeyS) - held(KeyCode::KeyW);

        let direction = DQuat::from_rotation_y(-self.orbit.heading) * DVec3::new(right, 0.0, back);
        self.orbit.target += direction * (self.orbit.metres * seconds.min(0.1));
    }

    fn obey_keys(&mut self, game: &mut Game) {
        let context = game.interface.0.clone();
        let with = |modifiers: Modifiers, key: Key| {
            context.input_mut(|input| input.consume_key(modifiers, key))
        };
        let (command, plain) = (
            |key| with(Modifiers::COMMAND, key),
            |key| with(Modifiers::NONE, key),
        );
        let is_redo = with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || command(Key::Y);
        match () {
            () if is_redo || command(Key::Z) => self.undo(game, is_redo),
            () if command(Key::S) => self.save(game, false),
            () if command(Key::C) => self.copy(game),
            () if command(Key::X) => {
                self.copy(game);
                self.fill_selection(game, None);
            }
            () if command(Key::V) => self.is_pasting = !self.clipboard.is_empty(),
            () if with(Modifiers::SHIFT, Key::T) => self.drive(game, true),
            () if plain(Key::T) => self.drive(game, false),
            () if plain(Key::Space) || plain(Key::Enter) => self.use_tool(game),
            () if plain(Key::Delete) || plain(Key::Backspace) => match self.tool {
                Tool::Road => roads::remove_step(self, game),
                _ => self.fill_selection(game, None),
            },
            () if plain(Key::Escape) => self.back_out(game),
            () if plain(Key::R) => self.turn(Transform {
                facing: Facing::East,
                ..default()
            }),
            () if plain(Key::M) => self.turn(Transform::reflection(0)),
            () if plain(Key::F) => self.turn(Transform::reflection(1)),
            () if plain(Key::CloseBracket) || plain(Key::X) => {
                self.brush.shape = cycle(Shape::ALL, self.brush.shape, 1)
            }
            () if plain(Key::OpenBracket) || plain(Key::Z) => {
                self.brush.shape = cycle(Shape::ALL, self.brush.shape, -1)
            }
            () if plain(Key::C) => {
                self.brush.material = cycle(Material::ALL, self.brush.material, 1)
            }
            () => {
                self.tool = TOOLS
                    .iter()
                    .find(|(_, key)| plain(*key))
                    .map_or(self.tool, |(tool, _)| *tool)
            }
        }
    }

    pub(super) fn back_out(&mut self, game: &mut Game) {
        if std::mem::take(&mut self.is_pasting) || self.selection.take().is_some() {
        } else if self.file.has_changes {
            self.question = Some(Question::Leave);
        } else {
            Self::close(game);
        }
    }

    /// Turns the block, or what is being pasted.
    pub(super) fn turn(&mut self, transform: Transform) {
        if !self.is_pasting {
            return self.brush = self.brush.transformed(transform);
        }
        let cells = self.clipboard.iter().flat_map(|&((at, size), block)| {
            cells_of(at, size).map(move |cell| (transform.apply_to_cell(cell), block))
        });
        let cells: Vec<_> = cells.collect();
        let corner = cells
            .iter()
            .map(|(cell, _)| *cell)
            .reduce(IVec3::min)
            .unwrap_or_default();
        self.clipboard = cells
            .into_iter()
            .map(|(cell, block)| ((cell - corner, IVec3::ONE), block.transformed(transform)))
            .collect();
    }

    pub(super) fn copy(&mut self, game: &mut Game) {
        let rows = copy(
            &self.track().grid,
            self.selected().unwrap_or((self.cursor, IVec3::ONE)),
        );
        match rows.iter().map(|((_, size), _)| size.x as usize).sum() {
            0 => game
                .notices
                .toast("There are no blocks here to copy. Select some first."),
            count if count > MAX_COPIED_ROWS => game.notices.toast(format!(
                "That is past the limit of {MAX_COPIED_ROWS} blocks at a time."
            )),
            count => {
                game.notices
                    .toast(format!("Copied {count} blocks. Ctrl+V pastes them."));
                self.clipboard = rows;
            }
        }
    }

    /// With no selection, the cursor's cell.
    pub(super) fn fill_selection(&mut self, game: &mut Game, block: Option<Block>) {
        let cuboid = self.selected().unwrap_or((self.cursor, IVec3::ONE));
        self.edit(game, |map| fill(map, cuboid, block));
    }

    pub(super) fn paint(&mut self, game: &mut Game, (corner, size): (IVec3, IVec3)) {
        let (rows, material) = (
            copy(&self.track().grid, (corner, size)),
            self.brush.material,
        );
        let unpainted = rows
            .into_iter()
            .filter(|(_, block)| block.material != material)
            .take(MAX_COPIED_ROWS);
        self.edit(game, |map| {
            unpainted.for_each(|((at, size), block)| {
                fill(map, (corner + at, size), Some(Block { material, ..block }))
            })
        });
    }

    fn use_tool(&mut self, game: &mut Game) {
        let (cursor, brush, cell) = (self.cursor, self.brush, (self.cursor, IVec3::ONE));
        match self.tool {
            _ if std::mem::take(&mut self.is_pasting) => {
                let rows = self.clipboard.clone();
                self.edit(game, |map| {
                    rows.into_iter()
                        .for_each(|((at, size), block)| fill(map, (cursor + at, size), Some(block)))
                });
            }
            Tool::Place => self.edit(game, |map| fill(map, cell, Some(brush))),
            Tool::Erase if self.track().grid.get(cursor).is_some() => {
                self.edit(game, |map| fill(map, cell, None))
            }
            Tool::Erase => {}
            Tool::Paint => self.paint(game, cell),
            Tool::Select => {
                self.selection = Some(
                    self.selection
                        .filter(|(_, follows)| *follows)
                        .map_or(([cursor; 2], true), |(corners, _)| (corners, false)),
                )
            }
            Tool::Road => roads::choose_at_cursor(self),
            Tool::Start => self.edit(game, |map| {
                map.start = Some(Start {
                    at: cursor.into(),
                    facing: brush.transform.facing,
                    flip: brush.transform.flip,
                })
            }),
        }
    }

    /// It asks first if the file has been changed by something else, unless it has been told what to do about that.
    pub(super) fn save(&mut self, game: &mut Game, is_settled: bool) {
        if self.file.was_changed_outside() && !is_settled {
            return self.question = Some(Question::Overwrite);
        }
        self.write(game, false);
    }

    pub(super) fn write(&mut self, game: &mut Game, as_copy: bool) {
        let proof = self.valid_proof().cloned();
        let saved = self
            .file
            .save(&game.player, &self.draft.map, proof.as_deref(), as_copy);
        if let Some(path) = game.notices.report(saved) {
            game.notices.toast(format!(
                "Saved {}\nIt is in FREE PLAY, under STUNT.",
                path.display()
            ));
        }
    }
}
