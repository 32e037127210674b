//! Shows and edits the race's entities and resources, and the window's. A click in the picture selects.

use bevy::{
    math::{DQuat, DVec3},
    prelude::*,
};
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{self, Ui},
};
use bevy_inspector_egui::{DefaultInspectorConfigPlugin, bevy_inspector};

use super::panel::{self, Tab, WIDTH, on_tab};
use crate::{
    content::{Colour, stunt::block::CELL},
    game::{
        picture::{Canvas, PicturePointer, Ray},
        schedule::{FrameSet, UiSet},
        session::Session,
        ui::UiContext,
    },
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
const CLICK_REACH: f32 = 0.08;
const OUTLINE: Colour = Colour::hex(0xffc83c);
/// Half the size of the box round a selected entity, in metres.
const OUTLINE_HALF_SIZE: DVec3 = DVec3::new(2.0, 0.9, 2.0);

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(DefaultInspectorConfigPlugin)
        .init_resource::<Selection>()
        .add_systems(
            Update,
            outline_selection
                .run_if(on_tab(Tab::Inspector))
                .in_set(FrameSet::Cameras),
        )
        .add_systems(
            EguiPrimaryContextPass,
            (pick, draw)
                .chain()
                .run_if(on_tab(Tab::Inspector))
                .in_set(UiSet::Tools),
        );
}

#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
enum Selection {
    /// The inspector then selects the first car.
    #[default]
    Nothing,
    /// An entity of the race's world.
    Entity(Entity),
    Block(IVec3),
}

fn outline_selection(selection: Res<Selection>, session: Res<Session>, mut canvas: ResMut<Canvas>) {
    let race = session.race();
    match *selection {
        Selection::Nothing => {}
        Selection::Block(cell) => {
            let centre = (cell.as_dvec3() + 0.5) * CELL;
            canvas
                .gizmos
                .cuboid(centre, DQuat::IDENTITY, CELL / 2.0, OUTLINE);
        }
        Selection::Entity(entity) => {
            if let Ok(entity) = race.world.get_entity(entity)
                && let Some(centre) = centre_of(race, entity)
            {
                canvas
                    .gizmos
                    .cuboid(centre, DQuat::IDENTITY, OUTLINE_HALF_SIZE, OUTLINE);
            }
        }
    }
}

fn pick(
    context: Res<UiContext>,
    pointer: PicturePointer,
    session: Res<Session>,
    mut selection: ResMut<Selection>,
) {
    if !context.input(|input| input.pointer.primary_pressed()) {
        return;
    }
    let race = session.race();
    let entities = race
        .world
        .iter_entities()
        .filter_map(|entity| Some((entity.id(), centre_of(race, entity)?)));
    if let Some(entity) = pointer.nearest(entities, CLICK_REACH) {
        *selection = Selection::Entity(entity);
    } else if let Some(cell) = pointer.ray().and_then(|ray| block_hit_by(ray, race)) {
        *selection = Selection::Block(cell);
    }
}

fn block_hit_by(ray: Ray, race: &Race) -> Option<IVec3> {
    let Terrain::Stunt(track) = &race.course.terrain else {
        return None;
    };
    let hit = track.collider.ray(ray.origin, ray.direction, Ray::REACH)?;
    let just_inside = ray.at(hit.distance) - hit.normal * 0.05;
    let cell = (just_inside / CELL).floor().as_ivec3();
    track.grid.get(cell).map(|_| cell)
}

/// Where an entity is in the world, if it is anywhere.
fn centre_of(race: &Race, entity: EntityRef) -> Option<DVec3> {
    if let Some(RaceGate { gate, .. }) = entity.get() {
        return Some(gate.centre.with_y(gate.centre.y.max(2.0)));
    }
    let foot = if let Some(motion) = entity.get::<Motion>() {
        motion.pose.position
    } else if let Some(Slot(Some(vehicle))) = entity.get::<Slot<highway::traffic::Vehicle>>() {
        let offset = vehicle.offset(race.car(0).get::<Journey>());
        DVec3::new(offset, 0.0, -vehicle.metres)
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

fn draw(world: &mut World) {
    let context = world.resource::<UiContext>().clone();
    let registry = world.resource::<AppTypeRegistry>().clone();
    let mut selection = *world.resource::<Selection>();

    panel::body(&context, |ui| {
        let mut session = world.resource_mut::<Session>();
        let race = &mut session.presentation.race;
        race.state.add_to_inspector(&mut registry.write());
        race.world.insert_resource(registry);
        if detect_changes(race, |race| race_ui(ui, race, &mut selection)) {
            session.note_edit();
        }

        ui.collapsing("The window's resources", |ui| window_resources(ui, world));
        ui.collapsing("The window", |ui| bevy_inspector::ui_for_world(world, ui));
    });
    world.insert_resource(selection);
}

/// Whether `work` changes any component or resource of a race.
fn detect_changes(race: &mut Race, work: impl FnOnce(&mut Race)) -> bool {
    let before = race.world.increment_change_tick();
    work(race);
    let after = race.world.change_tick();

    // Resources are components of entities too.
    for entity in race.world.iter_entities() {
        for &component in entity.archetype().components() {
            let ticks = entity.get_change_ticks_by_id(component);
            if ticks.is_some_and(|ticks| ticks.is_changed(before, after)) {
                return true;
            }
        }
    }
    false
}

fn race_ui(ui: &mut Ui, race: &mut Race, selection: &mut Selection) {
    entity_list(ui, race, selection);
    ui.separator();

    // A restart may have taken the selected entity away.
    let is_named = |entity| {
        race.world
            .get_entity(entity)
            .ok()
            .and_then(name_of)
            .is_some()
    };
    match (*selection, &race.course.terrain) {
        (Selection::Entity(entity), _) if is_named(entity) => {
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
        resource_list(ui, &mut race.world, |_| true)
    });
}

fn entity_list(ui: &mut Ui, race: &Race, selection: &mut Selection) {
    let mut entities: Vec<_> = race.world.iter_entities().collect();
    // Cars come first, and gates, which have no id, last.
    entities.sort_by_key(|entity| {
        let id = entity.get::<Id>().copied();
        (id.is_none(), id, entity.id().index())
    });

    egui::ScrollArea::vertical()
        .id_salt("entities")
        .max_height(90.0)
        .max_width(WIDTH - 30.0)
        .show(ui, |ui| {
            ui.set_width(WIDTH - 44.0);
            ui.horizontal_wrapped(|ui| {
                for entity in entities {
                    if let Some(name) = name_of(entity) {
                        ui.selectable_value(selection, Selection::Entity(entity.id()), name);
                    }
                }
            });
        });
}

/// The game's own, without Bevy's.
fn window_resources(ui: &mut Ui, world: &mut World) {
    resource_list(ui, world, |type_path| {
        type_path.contains(env!("CARGO_CRATE_NAME"))
    });
}

/// Lists the reflected resources that a world has. The registry also knows those of every other world.
fn resource_list(ui: &mut Ui, world: &mut World, is_listed: impl Fn(&str) -> bool) {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = registry.read();

    let mut resources = Vec::new();
    for (info, _) in world.iter_resources() {
        if let Some(registration) = info.type_id().and_then(|id| registry.get(id))
            && registration.contains::<ReflectComponent>()
            && is_listed(registration.type_info().type_path())
        {
            resources.push((
                registration.type_info().type_path_table().short_path(),
                registration.type_id(),
            ));
        }
    }
    resources.sort();

    for (name, type_id) in resources {
        ui.collapsing(name, |ui| {
            bevy_inspector::by_type_id::ui_for_resource(world, type_id, ui, name, &registry)
        });
    }
}
