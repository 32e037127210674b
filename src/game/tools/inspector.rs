//! Shows and edits the race's entities and resources, and the window's. A click in the picture selects.

use bevy::{
    ecs::change_detection::Tick,
    math::{DQuat, DVec3},
    prelude::*,
};
use bevy_egui::{EguiPrimaryContextPass, egui};
use bevy_inspector_egui::{DefaultInspectorConfigPlugin, bevy_inspector};

use super::{Tab, Tools, body, shows};
use crate::{
    content::{Colour, stunt::block::CELL},
    game::{Game, Interface, Layer, orbit::is_over_a_window, screen::Canvas, session::Session},
    scene::sketch::Sketch,
    sim::{
        Motion, Race,
        city::{self, people::Person},
        highway::{self, journey::Journey},
        planar::lift,
        progress::RaceGate,
        rally::LooseProp,
        state::{Id, Slot},
    },
    world::Terrain,
};

/// How near a click must be, as a share of the frame's height.
const REACH: f32 = 0.08;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(DefaultInspectorConfigPlugin)
        .init_resource::<Selection>();
    app.add_systems(
        EguiPrimaryContextPass,
        (pick, inspect)
            .chain()
            .run_if(shows(Tab::Inspector))
            .in_set(Layer::Tools),
    );
}

#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub enum Selection {
    #[default]
    Player,
    Entity(Entity),

    Block(IVec3),
}

/// All that can be clicked but blocks, and where each is.
fn places(race: &Race) -> impl Iterator<Item = (Selection, DVec3)> {
    race.world
        .iter_entities()
        .filter_map(|entity| Some((Selection::Entity(entity.id()), middle_of(race, entity)?)))
}

fn middle_of(race: &Race, entity: EntityRef) -> Option<DVec3> {
    if let Some(RaceGate { gate, .. }) = entity.get() {
        return Some(gate.centre.with_y(gate.centre.y.max(2.0)));
    }
    let foot = if let Some(motion) = entity.get::<Motion>() {
        motion.pose.position
    } else if let Some(Slot(Some(vehicle))) = entity.get::<Slot<highway::traffic::Vehicle>>() {
        DVec3::new(
            vehicle.offset(race.car(0).get::<Journey>()),
            0.0,
            -vehicle.metres,
        )
    } else if let Some(Slot(Some(vehicle))) = entity.get::<Slot<city::traffic::Vehicle>>() {
        lift(vehicle.position)
    } else if let Some(Slot(Some(person))) = entity.get::<Slot<Person>>() {
        lift(person.position)
    } else {
        let prop = entity.get::<LooseProp>()?;
        lift(prop.position).with_y(prop.height)
    };
    Some(foot + DVec3::Y * 0.5)
}

fn name_of(entity: EntityRef) -> Option<String> {
    match entity.get::<Id>() {
        Some(id) => Some(id.to_string()),
        None => entity.get::<Name>().map(Name::to_string),
    }
}

impl Selection {
    pub fn draw_on(self, sketch: &mut Sketch, race: &Race, tools: &Tools) {
        if tools.is_open && tools.tab == Tab::Inspector {
            let block = if let Self::Block(cell) = self {
                Some(((cell.as_dvec3() + 0.5) * CELL, CELL / 2.0))
            } else {
                None
            };
            let other = places(race)
                .find(|(own, _)| *own == self)
                .map(|(_, at)| (at, DVec3::new(2.0, 0.9, 2.0)));
            block.or(other).inspect(|&(centre, half)| {
                sketch.cuboid(centre, DQuat::IDENTITY, half, Colour::hex(0xffc83c))
            });
        }
    }
}

fn pick(game: Game, canvas: Res<Canvas>, mut selection: ResMut<Selection>) {
    let is_clicked = game
        .interface
        .input(|input| input.pointer.primary_pressed())
        && !is_over_a_window(&game.interface);
    let Some(pointer) = canvas.pointer(&game).filter(|_| is_clicked) else {
        return;
    };
    let (scene, race) = (game.session.scene(), &game.session.show.race);
    let seen = places(race).filter_map(|(own, at)| {
        Some((
            canvas
                .renderer
                .project(&scene, canvas.frame.size(), at)?
                .distance(pointer),
            own,
        ))
    });
    let nearest = seen
        .filter(|(pixels, _)| *pixels < REACH * canvas.frame.height as f32)
        .min_by(|a, b| a.0.total_cmp(&b.0));
    let block = || {
        let (Terrain::Stunt(track), [from, way]) = (&race.course.terrain, canvas.ray(&game)?)
        else {
            return None;
        };
        let touch = track.collider.ray(from, way, 2000.0)?;
        let cell = ((from + way * touch.distance - touch.normal * 0.05) / CELL)
            .floor()
            .as_ivec3();
        track.grid.get(cell).map(|_| Selection::Block(cell))
    };
    *selection = nearest
        .map(|(_, own)| own)
        .or_else(block)
        .unwrap_or(*selection);
}

fn inspect(world: &mut World) {
    let (context, registry) = (
        world.resource::<Interface>().0.clone(),
        world.resource::<AppTypeRegistry>().clone(),
    );
    let mut selection = *world.resource::<Selection>();
    body(&context, |ui| {
        let mut session = world.resource_mut::<Session>();
        session
            .show
            .race
            .state
            .add_to_inspector(&mut registry.write());
        session.show.race.world.insert_resource(registry);
        if edits(&mut session.show.race, |race| {
            race_ui(ui, race, &mut selection)
        }) {
            session.note_edit();
        }
        ui.collapsing("The window", |ui| bevy_inspector::ui_for_world(world, ui));
    });
    world.insert_resource(selection);
}

/// Whether `work` changes any component or resource of a race.
pub fn edits(race: &mut Race, work: impl FnOnce(&mut Race)) -> bool {
    let before: Tick = race.world.increment_change_tick();
    work(race);
    let now = race.world.change_tick();
    race.world.iter_entities().any(|entity| {
        let mut ticks = entity
            .archetype()
            .components()
            .iter()
            .filter_map(|&component| entity.get_change_ticks_by_id(component));
        ticks.any(|ticks| ticks.is_changed(before, now))
    })
}

fn race_ui(ui: &mut egui::Ui, race: &mut Race, selection: &mut Selection) {
    let mut named: Vec<_> = race
        .world
        .iter_entities()
        .filter_map(|entity| Some((entity.id(), name_of(entity)?)))
        .collect();
    named.sort_by_key(|(entity, _)| entity.index());
    egui::ScrollArea::vertical()
        .id_salt("entities")
        .max_height(90.0)
        .max_width(super::WIDTH - 30.0)
        .show(ui, |ui| {
            ui.set_width(super::WIDTH - 44.0);
            ui.horizontal_wrapped(|ui| {
                named.into_iter().for_each(|(entity, name)| {
                    drop(ui.selectable_value(selection, Selection::Entity(entity), name))
                })
            });
        });
    ui.separator();

    match (*selection, &race.course.terrain) {
        (Selection::Entity(entity), _)
            if race
                .world
                .get_entity(entity)
                .is_ok_and(|entity| name_of(entity).is_some()) =>
        {
            bevy_inspector::ui_for_entity(&mut race.world, entity, ui)
        }
        (Selection::Block(cell), Terrain::Stunt(track))
            if let Some(block) = track.grid.get(cell) =>
        {
            ui.label(format!(
                "The block at {cell}, which is the map's and not the race's:\n{block:#?}"
            ));
        }
        _ => *selection = Selection::Entity(race.car(0).entity),
    }
    ui.collapsing("The race's resources", |ui| {
        bevy_inspector::ui_for_resources(&mut race.world, ui)
    });
}
