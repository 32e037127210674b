//! The palette of shapes and materials, each drawn as the block that it makes.

use bevy::prelude::{KeyCode, Vec3};
use bevy_egui::egui::{self, Color32, Sense, Ui, vec2};

use crate::{
    content::{
        Colour,
        stunt::block::{Block, CELL, Material, Shape},
    },
    game::{
        bindings::layout::KeyboardLayout,
        ui::{AMBER, SLATE, to_egui},
    },
    world::{mesh::area_vector, stunt::shapes::solid},
};

/// Each material's plain colour, in the order of its enum.
const MATERIAL_COLOURS: [u32; 7] = [
    0xc8ccdc, 0x68c048, 0xc89058, 0xa8e8ff, 0xffa020, 0x40d8c8, 0xd858f0,
];
const TO_LIGHT: Vec3 = Vec3::new(-0.3, 0.85, 0.43);
const TO_VIEWER: Vec3 = Vec3::new(0.62, 0.5, 0.6);
const POINTS_PER_METRE: f32 = 5.8;

/// The flat-shaded colour of a face of a material.
pub(super) fn face_colour(material: Material, corners: &[Vec3; 4]) -> Colour {
    let normal = area_vector(corners).normalize_or_zero();
    let light = 0.7 + 0.3 * normal.dot(TO_LIGHT);
    Colour::hex(MATERIAL_COLOURS[material as usize]).lit(Vec3::splat(light))
}

/// Returns the block that was picked.
pub(super) fn draw(ui: &mut Ui, brush: Block, layout: &KeyboardLayout) -> Option<Block> {
    let shape_keys = layout.labels(&[KeyCode::KeyZ, KeyCode::KeyX]);
    ui.label(format!("{:?} ({shape_keys})", brush.shape));
    let shapes = Shape::ALL
        .iter()
        .map(|&shape| (Block { shape, ..brush }, format!("{shape:?}")));
    let picked_shape = swatches(ui, brush, shapes);

    ui.label(format!("{:?} (C)", brush.material));
    let materials = Material::ALL
        .iter()
        .map(|&material| (Block { material, ..brush }, format!("{material:?}")));
    let picked_material = swatches(ui, brush, materials);

    picked_shape.or(picked_material)
}

/// Draws blocks, each with its name as a tooltip, and returns the one that was clicked.
fn swatches(
    ui: &mut Ui,
    brush: Block,
    blocks: impl Iterator<Item = (Block, String)>,
) -> Option<Block> {
    let mut picked = None;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
        for (block, name) in blocks {
            let background = if block == brush { AMBER } else { SLATE };
            if swatch(ui, block, background).on_hover_text(name).clicked() {
                picked = Some(block);
            }
        }
    });
    picked
}

fn swatch(ui: &mut Ui, block: Block, background: Color32) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(38.0, 32.0), Sense::click());
    ui.painter().rect_filled(rect, 0.0, background);
    ui.painter().add(block_mesh(block, rect.center()));

    let (word, colour) = match block.shape {
        Shape::Finish => ("END", Color32::WHITE),
        Shape::Checkpoint => ("GATE", Color32::LIGHT_BLUE),
        _ => return response,
    };
    let font = egui::FontId::proportional(12.0);
    ui.painter().text(
        rect.center(),
        egui::Align2::CENTER_CENTER,
        word,
        font,
        colour,
    );
    response
}

/// An isometric view of a block, by the painter's algorithm: the faces towards the viewer, from far to near.
fn block_mesh(block: Block, centre: egui::Pos2) -> egui::Mesh {
    let mut faces = Vec::new();
    for facet in &solid(block).facets {
        let corners = facet.corners.map(|corner| (corner - 0.5) * CELL.as_vec3());
        if area_vector(&corners).dot(TO_VIEWER) > 1e-4 {
            faces.push(corners);
        }
    }
    let towards_viewer = |corners: &[Vec3; 4]| corners.iter().sum::<Vec3>().dot(TO_VIEWER);
    faces.sort_by(|a, b| towards_viewer(a).total_cmp(&towards_viewer(b)));

    let mut mesh = egui::Mesh::default();
    for corners in &faces {
        let first = mesh.vertices.len() as u32;
        let colour = to_egui(face_colour(block.material, corners));
        for corner in corners {
            let right = (corner.x - corner.z) * 0.7;
            let down = (corner.x + corner.z) * 0.35 - corner.y * 0.87;
            mesh.colored_vertex(centre + vec2(right, down) * POINTS_PER_METRE, colour);
        }
        mesh.add_triangle(first, first + 1, first + 2);
        mesh.add_triangle(first, first + 2, first + 3);
    }
    mesh
}
