//! Records the floors, walls, props and lamps of a town as commands. Once those have all been
//! charged to the budget, it makes each distinct chunk once.

mod pieces;

use std::{collections::BTreeMap, sync::Arc};

use bevy::math::{IVec2, Mat3, Vec2, Vec3Swizzles};

use super::Facade;
use super::{
    CityGeometry,
    cells::{CHUNK, CellKinds, Slab, cell_of, to_cells},
    chunking::{Binner, Sourced},
    decks::DeckList,
    facade,
    figure::{Figure, FigureJob},
    floor::Floor,
    frontages::Frontages,
    lighting::{FloorLighter, LightStroke},
    loose::LooseProps,
    octagon::Octagon,
    solids::{PropLamp, PropShape, ShadowCaster, SolidStroke, Solids},
    stacking::Insert,
    strokes::{Cap, FloorPainter, FloorPicture, Paint, PaintStroke, Surface},
    voxels::{BrakeLights, VoxelJob},
};
use crate::content::livery::Livery;
use crate::{
    content::{
        Colour, Name, Result, Source,
        budget::{Charge, Item},
        city::piece::Storey,
        environment::Environment,
        image::Image,
        stunt::block::Facing,
    },
    world::{
        asset_cache::{AssetCache, over_budget},
        light::Light,
        model::Model,
        origin::Origin,
        texture_file::TextureFile,
    },
};

/// A prop's pool of light is this many times as wide as its lamp is high, up to a greatest radius.
const POOL_SPREAD: f32 = 1.5;
const MAX_POOL_METRES: f32 = 14.0;

pub struct TownBuilder<'a> {
    pub assets: AssetCache<'a>,
    /// The map's file, which errors point into.
    pub source: &'a Source,
    /// The part of that file that is being laid.
    pub origin: Origin,
    pub decks: DeckList,
    pub loose: LooseProps,
    kinds: CellKinds,
    solids: Solids,
    /// The index of each prop, by its model, its facing and the bits of its scale.
    prop_indices: BTreeMap<(Name, Facing, u32), usize>,
    paint_strokes: Vec<Sourced<PaintStroke>>,
    light_strokes: Vec<Sourced<LightStroke>>,
    facades: Vec<(Name, TextureFile)>,
    pictures: Vec<FloorPicture>,
    /// The PNG files that the pictures show, each once.
    picture_files: Vec<(Name, Source)>,
    figures: Vec<FigureJob>,
}

impl<'a> TownBuilder<'a> {
    pub fn new(assets: AssetCache<'a>, source: &'a Source, origin: Origin) -> Self {
        Self {
            assets,
            source,
            origin,
            decks: DeckList::default(),
            loose: LooseProps::default(),
            kinds: CellKinds::default(),
            solids: Solids::default(),
            prop_indices: BTreeMap::new(),
            paint_strokes: Vec::new(),
            light_strokes: Vec::new(),
            facades: Vec::new(),
            pictures: Vec::new(),
            picture_files: Vec::new(),
            figures: Vec::new(),
        }
    }

    fn sourced<T>(&self, command: T) -> Sourced<T> {
        Sourced {
            command,
            origin: self.origin,
        }
    }

    /// Blames a refused charge on what is being laid.
    pub fn afford(&self, charge: Charge) -> Result<()> {
        charge.map_err(|over| self.origin.error(self.source, over))
    }

    pub fn charge(&self, item: Item, count: f64) -> Result<()> {
        self.afford(self.assets.budget.charge(item, count))
    }

    /// A texture as paint for the floor.
    pub fn paint(&mut self, texture: &Name) -> Result<Paint> {
        let texture = self.assets.texture(texture, Some(self.source))?;
        Ok(Paint::texture(texture.index))
    }

    pub fn floor(&mut self, area: Octagon, surface: Surface) {
        self.paint_strokes
            .push(self.sourced(PaintStroke::Fill(area, surface)));
    }

    /// Paints a line with round ends.
    pub fn band(&mut self, ends: [Vec2; 2], width: f32, surface: Surface) {
        self.capped_band(ends, width, surface, Cap::Round);
    }

    pub fn capped_band(&mut self, ends: [Vec2; 2], width: f32, surface: Surface, start: Cap) {
        self.paint_strokes.push(self.sourced(PaintStroke::Band {
            start,
            ends: ends.map(cell_of),
            radius: to_cells(width / 2.0),
            surface,
        }));
    }

    pub fn lamp(&mut self, at: Vec2, radius: f32, colour: Colour) {
        self.light_strokes.push(self.sourced(LightStroke::Lamp {
            at: cell_of(at),
            radius: to_cells(radius).max(1),
            colour,
        }));
    }

    pub fn shadow(&mut self, area: Octagon, metres: [f32; 2]) {
        let heights = metres.map(to_cells);
        self.light_strokes
            .push(self.sourced(LightStroke::Shadow { area, heights }));
    }

    /// The height of one repeat of a wall's texture.
    pub fn storey_metres(&mut self, texture: &Name) -> Result<f32> {
        let index = self.facade(texture)?;
        let (_, file) = &self.facades[index];
        Ok(file.metres()[1])
    }

    /// The index of a wall's texture.
    pub fn facade(&mut self, name: &Name) -> Result<usize> {
        if let Some(index) = index_by_name(&self.facades, name) {
            return Ok(index);
        }
        let file = self.assets.texture_file(name, Some(self.source))?;
        self.facades.push((name.clone(), file));
        Ok(self.facades.len() - 1)
    }

    /// Stacks storeys over an area, from a height in metres. `cap` colours their tops and undersides.
    pub fn wall(
        &mut self,
        area: Octagon,
        storeys: &[Storey],
        from: f32,
        cap: Colour,
    ) -> Result<()> {
        let slabs = self.storeys(area, storeys, from, cap)?;
        self.slabs(area, &slabs);
        Ok(())
    }

    /// Casts the shadow of a wall, and returns its slabs.
    fn storeys(
        &mut self,
        area: Octagon,
        storeys: &[Storey],
        from: f32,
        cap: Colour,
    ) -> Result<Vec<Slab>> {
        let mut slabs = Vec::new();
        let mut top = from;
        let mut has_holes = false;
        for storey in storeys {
            let index = self.facade(&storey.texture)?;
            slabs.push(Slab {
                bottom: top,
                top: top + storey.height,
                facade: Some(index as u16),
                cap,
                deck: None,
            });
            top += storey.height;
            let (_, file) = &self.facades[index];
            has_holes |= facade::has_holes(file);
        }
        // The shadow starts at the ground, so that a roof shades all under it wherever the sun is.
        if !has_holes {
            self.shadow(area, [0.0, top]);
        }
        Ok(slabs)
    }

    /// Gives every cell of an area these slabs, in place of what it had. They cast no shadow.
    pub fn slabs(&mut self, area: Octagon, slabs: &[Slab]) {
        let kind = self.kinds.stack(slabs);
        self.solids
            .strokes
            .push(self.sourced(SolidStroke::Wall { area, kind }));
    }

    /// Adds these slabs to every cell of an area, and clears so many metres above them.
    pub fn stack_slabs(&mut self, area: Octagon, slabs: &[Slab], headroom: f32) {
        let insert = Insert {
            kind: self.kinds.stack(slabs),
            headroom: to_cells(headroom),
        };
        self.solids
            .strokes
            .push(self.sourced(SolidStroke::Stack { area, insert }));
    }

    pub fn clear(&mut self, area: Octagon) {
        self.slabs(area, &[]);
    }

    /// Builds walls that cast no shadow, for when most of them will be cleared again.
    pub fn without_shadows<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.light_strokes.len();
        let result = build(self);
        self.light_strokes.truncate(before);
        result
    }

    /// Railings round a rectangle.
    pub fn fence(&mut self, at: Vec2, size: Vec2) -> Result<()> {
        const THICKNESS: f32 = 0.125;
        let texture = Name::like("city_railings");
        let storeys = [Storey {
            height: self.storey_metres(&texture)?,
            texture,
        }];
        for along in Vec2::AXES {
            let across = 1.0 - along;
            for corner in [at, at + across * (size - THICKNESS)] {
                let area = Octagon::rect(corner, along * size + across * THICKNESS, 0.0);
                self.wall(area, &storeys, 0.0, Colour::WHITE)?;
            }
        }
        Ok(())
    }

    pub fn prop(&mut self, model: &Name, at: Vec2, facing: Facing, scale: f32) -> Result<()> {
        if let Some(kind) = self.loose_kind(model) {
            return self.loose_prop(kind, at, facing.radians(), scale);
        }
        let index = self.prop_index(model, facing, scale)?;
        let PropShape {
            job: VoxelJob { grain, .. },
            shadow,
            lamp,
            ..
        } = self.solids.props[index];

        // On a multiple of its own grain, its columns are squares that a ray can skip whole.
        let at = (at / grain).round() * grain;
        self.solids.strokes.push(self.sourced(SolidStroke::Prop {
            index,
            at: cell_of(at),
        }));

        let ShadowCaster {
            corner,
            size,
            heights,
        } = shadow;
        let chamfer = 0.3 * size.min_element();
        self.shadow(Octagon::rect(at + corner, size, chamfer), heights);
        if let Some(PropLamp { at: offset, colour }) = lamp {
            let radius = (POOL_SPREAD * offset.y).min(MAX_POOL_METRES);
            self.lamp(at + offset.xz(), radius, colour);
        }
        Ok(())
    }

    /// Each different model, facing and scale is charged for and voxelised once.
    fn prop_index(&mut self, name: &Name, facing: Facing, scale: f32) -> Result<usize> {
        let key = (name.clone(), facing, scale.to_bits());
        if let Some(&index) = self.prop_indices.get(&key) {
            return Ok(index);
        }
        let model = self.assets.model(name, Some(self.source))?;
        let transform = Mat3::from_rotation_y(-facing.radians() as f32) * scale;
        let prop = PropShape::new(name.clone(), model, transform);
        self.afford(prop.job.charge(&self.assets.budget))?;

        let index = self.solids.props.len();
        self.solids.props.push(prop);
        self.prop_indices.insert(key, index);
        Ok(index)
    }

    /// Adds a model that moves, and returns its index among the figures.
    pub fn figure(&mut self, name: &Name, named_in: Option<&Source>) -> Result<u16> {
        let model = self.assets.model(name, named_in)?;
        self.add_figure(name, &model, BrakeLights::Off)
    }

    /// Adds a car, and returns its figures running and braking.
    pub fn car(&mut self, name: &Name, named_in: &Source, livery: &Livery) -> Result<[u16; 2]> {
        let model = self.assets.car(name, named_in, livery)?;
        Ok([
            self.add_figure(name, &model, BrakeLights::Off)?,
            self.add_figure(name, &model, BrakeLights::On)?,
        ])
    }

    fn add_figure(
        &mut self,
        name: &Name,
        model: &Arc<Model>,
        brake_lights: BrakeLights,
    ) -> Result<u16> {
        let job = FigureJob {
            model: model.clone(),
            brake_lights,
        };
        job.charge(&self.assets.budget)
            .map_err(|over| over_budget(over, name, self.source))?;
        self.figures.push(job);
        Ok(self.figures.len() as u16 - 1)
    }

    /// `size` is in metres. Beyond it, and wherever nothing else is laid, the floor is `outside`.
    /// The last of the figures is a white cube one metre a side.
    pub fn finish(
        mut self,
        size: Vec2,
        outside: Surface,
        environment: &Environment,
    ) -> Result<BuiltTown> {
        let span = (cell_of(size) + CHUNK - 1) / CHUNK;
        let light = Light::of(environment);
        let lighter = FloorLighter::new(light, environment.lamps, span);
        let everywhere = Octagon::rect(Vec2::splat(-64.0), Vec2::splat(4096.0), 0.0);
        let base = PaintStroke::Fill(everywhere, outside);
        self.paint_strokes.insert(0, self.sourced(base));

        let chunks = f64::from(span.element_product());
        self.afford(self.assets.budget.charge(Item::TownChunk, chunks))?;
        self.assets.paint_deferred()?;
        let images: Vec<Image> = (self.picture_files.iter())
            .map(|(_, png)| Image::from_png(png))
            .collect::<Result<_>>()?;
        let textures = &self.assets.textures;
        let painter = FloorPainter {
            textures,
            pictures: &self.pictures,
            images: &images,
            span,
            base,
            lamps: environment.lamps,
        };

        // The floor has a border, one chunk wide, that the walls do not.
        let wall_binner = Binner {
            first: IVec2::ZERO,
            end: span,
            budget: &self.assets.budget,
            source: self.source,
        };
        let floor_binner = Binner {
            first: IVec2::NEG_ONE,
            end: span + 1,
            ..wall_binner
        };
        wall_binner.charge(&self.solids, &self.solids.strokes)?;
        floor_binner.charge(&painter, &self.paint_strokes)?;
        floor_binner.charge(&lighter, &self.light_strokes)?;
        let walls = wall_binner.bin(&self.solids, &self.solids.strokes, Some(Item::WallChunk))?;
        let paint = floor_binner.bin(&painter, &self.paint_strokes, Some(Item::PaintChunk))?;
        let lighting = floor_binner.bin(&lighter, &self.light_strokes, None)?;

        let floor = Floor::bake(&painter, paint, &lighter, lighting, &floor_binner)?;
        let mut kinds = self.kinds;
        let (grid, edges) = self
            .solids
            .bake(walls, &wall_binner, textures, &mut kinds)?;
        let lifted = (self.solids).lift_props(&grid, &wall_binner, textures, &mut kinds)?;
        let mut figures = Vec::new();
        for job in &self.figures {
            figures.push(job.bake(textures, &mut kinds));
        }
        figures.push(Figure::puff(&mut kinds));
        let mut facades = Vec::new();
        for (_, file) in &self.facades {
            let texture = facade::paint(file, &self.assets.font)?;
            facades.push(Facade {
                texture,
                has_holes: facade::has_holes(file),
                bay_metres: facade::bay_metres(file, &self.assets.font),
            });
        }

        let has_signs = facades.iter().any(|facade| facade.bay_metres.is_some());
        let frontages = if has_signs {
            Frontages::new(&grid, &edges)
        } else {
            Frontages::default()
        };

        let geometry = CityGeometry {
            frontages,
            grid,
            bare_grid: lifted.bare_grid,
            props: lifted.props,
            prop_meshes: lifted.meshes,
            edges,
            kinds,
            floor,
            facades,
            decks: self.decks.decks,
            deck_textures: (self.decks.textures.iter())
                .map(|&index| textures[usize::from(index)].clone())
                .collect(),
            size: size.as_dvec2(),
            figures,
            light,
        };
        (self.loose.settle(&geometry))
            .map_err(|fault| Origin::Field("loose").error(self.source, fault))?;
        Ok(BuiltTown {
            geometry,
            loose: self.loose,
            solids: self.solids,
            cost_bytes: self.assets.budget.spent_bytes(),
        })
    }
}

pub struct BuiltTown {
    pub geometry: CityGeometry,
    pub loose: LooseProps,
    /// What the walls were made from, to name one that is in the way.
    pub solids: Solids,
    pub cost_bytes: f64,
}

fn index_by_name<T>(list: &[(Name, T)], name: &Name) -> Option<usize> {
    list.iter().position(|(known, _)| known == name)
}
