//! The palette of shapes and materials, each drawn as the block that it makes.

use bevy::math::Vec3;
use bevy_egui::egui::{self, Color32, Sense, Ui, pos2, vec2};

use crate::{
    content::{
        Colour,
        stunt::block::{Block, CELL, Material, Shape},
    },
    game::menu::board::{AMBER, SLATE, colour},
    world::{mesh::area_vector, stunt::shapes::solid},
};

const TO_VIEWER: Vec3 = Vec3::new(0.62, 0.5, 0.6);

/// The plain colour of a face of a material.
pub fn lit(material: Material, corners: &[Vec3; 4]) -> Colour {
    let paint = Colour::hex(
        [
            0xc8ccdc, 0x68c048, 0xc89058, 0xa8e8ff, 0xffa020, 0x40d8c8, 0xd858f0,
        ][material as usize],
    );
    paint.lit(Vec3::splat(
        0.7 + 0.3
            * area_vector(corners)
                .normalize_or_zero()
                .dot(Vec3::new(-0.3, 0.85, 0.43)),
    ))
}

/// Returns whether anything was picked.
pub fn show(ui: &mut Ui, brush: &mut Block) -> bool {
    let (before, mut picked) = (*brush, false);
    let shapes = Shape::ALL
        .iter()
        .map(|&shape| (Block { shape, ..before }, format!("{shape:?}")))
        .collect::<Vec<_>>();
    let materials = Material::ALL
        .iter()
        .map(|&material| (Block { material, ..before }, format!("{material:?}")))
        .collect();
    for (heading, blocks) in [
        (format!("{:?} (Z, X)", before.shape), shapes),
        (format!("{:?} (C)", before.material), materials),
    ] {
        ui.label(heading);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
            for (block, name) in blocks {
                if swatch(ui, block, block == before)
                    .on_hover_text(name)
                    .clicked()
                {
                    (*brush, picked) = (block, true);
                }
            }
        });
    }
    picked
}

fn swatch(ui: &mut Ui, block: Block, is_chosen: bool) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(38.0, 32.0), Sense::click());
    ui.painter()
        .rect_filled(rect, 0.0, if is_chosen { AMBER } else { SLATE });
    let mut faces: Vec<[Vec3; 4]> = solid(block)
        .facets
        .iter()
        .map(|facet| facet.corners.map(|corner| (corner - 0.5) * CELL.as_vec3()))
        .collect();
    faces.retain(|corners| area_vector(corners).dot(TO_VIEWER) > 1e-4);
    faces.sort_by(|a, b| {
        a.iter()
            .sum::<Vec3>()
            .dot(TO_VIEWER)
            .total_cmp(&b.iter().sum::<Vec3>().dot(TO_VIEWER))
    });
    let mut mesh = egui::Mesh::default();
    for corners in &faces {
        let first = mesh.vertices.len() as u32;
        for at in corners {
            mesh.colored_vertex(
                rect.center() + vec2((at.x - at.z) * 0.7, (at.x + at.z) * 0.35 - at.y * 0.87) * 5.8,
                colour(lit(block.material, corners)),
            );
        }
        [1, 2]
            .into_iter()
            .for_each(|corner| mesh.add_triangle(first, first + corner, first + corner + 1));
    }
    ui.painter().add(mesh);
    if let Shape::Checkpoint | Shape::Finish = block.shape {
        let (word, ink) = if block.shape == Shape::Finish {
            ("END", Color32::WHITE)
        } else {
            ("GATE", Color32::LIGHT_BLUE)
        };
        ui.painter().text(
            pos2(rect.center().x, rect.center().y),
            egui::Align2::CENTER_CENTER,
            word,
            egui::FontId::proportional(12.0),
            ink,
        );
    }
    response
}
