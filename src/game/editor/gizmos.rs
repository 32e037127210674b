//! What the editor draws over its picture: the map's edge, the cursor, the selection and previews.

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};

use super::{
    lifecycle::is_editing,
    palette::face_colour,
    road_cursor::ChosenRoad,
    state::{EditorState, Tool},
};
use crate::{
    content::{
        Colour,
        stunt::block::{Block, CELL},
    },
    game::{picture::Canvas, schedule::FrameSet},
    scene::debug_draw::{DebugDraw, DebugFace},
    world::stunt::{draft::Cuboid, shapes::solid, turtle::Section},
};

const CURSOR: Colour = Colour::hex(0xffc83c);
const ERASING_CURSOR: Colour = Colour::hex(0xff4030);
const CURSOR_SHADOW: Colour = Colour::hex(0x10142a);
const SELECTION: Colour = Colour::hex(0x50e8ff);
/// Makes a colour three quarters opaque.
const PREVIEW_ALPHA_MASK: u32 = 0xc0ff_ffff;
const MAX_PREVIEW_BLOCKS: usize = 2000;
/// How far above a road its markings are, in metres.
const ROAD_CLEARANCE: f64 = 1.2;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, draw.run_if(is_editing).in_set(FrameSet::Cameras));
}

fn draw(editor: Res<EditorState>, mut canvas: ResMut<Canvas>) {
    let debug_draw = &mut canvas.gizmos;
    let ground = (IVec3::ZERO, IVec3::from(editor.map().size).with_y(0));
    outline(debug_draw, ground, Colour::WHITE);
    draw_cursor(debug_draw, &editor);
    if let Some(cells) = editor.selected_cells() {
        outline(debug_draw, cells, SELECTION);
    }

    if editor.is_pasting {
        for (offset, block) in editor.clipboard_blocks().take(MAX_PREVIEW_BLOCKS) {
            preview_block(debug_draw, editor.cursor + offset, block);
        }
    } else if editor.tool == Tool::Place {
        preview_block(debug_draw, editor.cursor, editor.brush);
    }

    if editor.tool == Tool::Road
        && let Some(chosen) = ChosenRoad::at(editor.road_cursor, editor.map())
    {
        mark_chosen_step(debug_draw, &chosen);
    }
}

fn outline(debug_draw: &mut DebugDraw, (corner, size): Cuboid, colour: Colour) {
    let half_size = size.as_dvec3() / 2.0;
    let centre = corner.as_dvec3() + half_size;
    debug_draw.cuboid(centre * CELL, DQuat::IDENTITY, half_size * CELL, colour);
}

/// A box, a line down to its shadow, and an arrow the way that the brush faces.
fn draw_cursor(debug_draw: &mut DebugDraw, editor: &EditorState) {
    let shadow = (editor.cursor.with_y(0), IVec3::new(1, 0, 1));
    outline(debug_draw, shadow, CURSOR_SHADOW);
    let colour = if editor.tool == Tool::Erase {
        ERASING_CURSOR
    } else {
        CURSOR
    };
    outline(debug_draw, editor.cursor_cell(), colour);

    let centre = editor.cursor_centre();
    debug_draw.line(centre, centre.with_y(0.0), CURSOR_SHADOW);

    let point = |x, z| centre + editor.brush.transform.apply(DVec3::new(x, 0.0, z));
    let tip = point(0.0, -4.0);
    debug_draw.path(
        [centre, tip, point(-1.2, -2.4), point(1.2, -2.4), tip],
        Colour::WHITE,
    );
}

fn preview_block(debug_draw: &mut DebugDraw, cell: IVec3, block: Block) {
    for facet in &solid(block).facets {
        let corners = facet
            .corners
            .map(|corner| (cell.as_vec3() + corner) * CELL.as_vec3());
        let colour = face_colour(block.material, &corners);
        debug_draw.faces.push(DebugFace {
            corners,
            colour: Colour(colour.0 & PREVIEW_ALPHA_MASK),
        });
    }
}

/// The chosen step's edges, and an arrowhead where the next step will go.
fn mark_chosen_step(debug_draw: &mut DebugDraw, chosen: &ChosenRoad) {
    const LEFT: f64 = -1.0;
    const RIGHT: f64 = 1.0;
    const ARROW_LENGTH: f64 = 8.0;

    let edge =
        |section: &Section, side: f64| section.point(side * section.half_width, ROAD_CLEARANCE).0;
    let sections = chosen.sections_so_far();
    let own_sections = sections
        .iter()
        .skip_while(|section| section.style.step + 1 != chosen.steps_before);
    for side in [LEFT, RIGHT] {
        debug_draw.path(
            own_sections.clone().map(|section| edge(section, side)),
            CURSOR,
        );
    }

    if let Some(end) = sections.last() {
        let tip = end.centre + end.forward * ARROW_LENGTH + end.up * ROAD_CLEARANCE;
        debug_draw.path(
            [edge(end, LEFT), edge(end, RIGHT), tip, edge(end, LEFT)],
            Colour::WHITE,
        );
    }
}
