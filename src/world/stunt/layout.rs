//! Lays out a map's pieces: repeats and groups expanded into cells, trails, gates and props.

use std::collections::BTreeMap;

use bevy::math::{DMat3, DQuat, DVec3, IVec3};

use super::{
    grid::{Grid, cells_of},
    turtle::{self, Section, Trail},
};
use crate::{
    content::{
        Error, Name, Result, Side, Source,
        error::suggestion,
        stunt::{
            block::{Block, CELL, Material, Shape, Transform},
            map::{Arch, Direction, MAX_BLOCKS, Piece, Prop, StuntMap, piece_error},
            road::{Rails, Step},
        },
    },
    world::{
        gate::{Gate, Kind, MAX_GATES},
        route::Waypoint,
    },
};

/// How many cells a map may write, erase or mirror in all, counting each time.
const MAX_WORK: u64 = 50_000_000;
const MAX_DEPTH: usize = 128;
const MAX_ROAD_METRES: f64 = 50_000.0;
const MAX_PROPS: usize = 5000;
/// How far outside the grid a road's middle may stray.
const ROAD_MARGIN_METRES: f64 = 0.01;
const ARCH_METRES: f64 = 8.0;

pub struct Layout {
    pub grid: Grid,
    pub roads: Vec<Vec<Section>>,
    pub gates: Vec<Gate>,
    /// The corners of the route, in order.
    pub route: Vec<Waypoint>,
    /// Where a road says that the car starts.
    pub start: Option<Section>,
    /// Each model, how it is turned and scaled, and where it stands.
    pub props: Vec<(Name, DMat3, DVec3)>,
}

pub fn lay_out(map: &StuntMap, source: &Source) -> Result<Layout> {
    let layout = Layout {
        grid: Grid::new(map.size.into()),
        roads: vec![],
        gates: vec![],
        route: vec![],
        start: None,
        props: vec![],
    };
    let mut layer = Layer {
        map,
        source,
        layout,
        piece: 0,
        road_metres: 0.0,
        has_start_step: false,
    };
    layer.refuse_too_much_work()?;
    for (index, piece) in map.pieces.iter().enumerate() {
        layer.piece = index;
        layer.lay(piece, Placement::default())?;
    }
    layer.add_markers()?;
    Ok(layer.layout)
}

/// A transform about the middle of cell (0, 0, 0), and then a shift.
#[derive(Clone, Copy, Default)]
struct Placement {
    transform: Transform,
    shift: IVec3,
}

impl Placement {
    fn cell(self, cell: IVec3) -> IVec3 {
        self.transform.apply_to_cell(cell) + self.shift
    }

    fn point(self, metres: DVec3) -> DVec3 {
        self.transform.apply(metres - CELL / 2.0) + CELL / 2.0 + self.shift.as_dvec3() * CELL
    }

    /// The least cell and the size of a box, once placed.
    fn cuboid(self, at: [i32; 3], size: [i32; 3]) -> (IVec3, IVec3) {
        let [a, b] =
            [IVec3::from(at), IVec3::from(at) + IVec3::from(size) - 1].map(|cell| self.cell(cell));
        (a.min(b), (a - b).abs() + 1)
    }

    /// The axes of something turned by `heading`, once placed; never a mirror image.
    fn axes(self, heading: f64, flip: bool) -> DMat3 {
        let turned = DMat3::from_rotation_y(-heading);
        let [up, back] = [if flip { DVec3::NEG_Y } else { DVec3::Y }, turned.z_axis]
            .map(|axis| self.transform.apply(axis));
        DMat3::from_cols(up.cross(back), up, back)
    }

    fn inner(self, transform: Transform, shift: IVec3) -> Self {
        Self {
            transform: transform.then(self.transform),
            shift: self.cell(shift),
        }
    }
}

struct Layer<'a> {
    map: &'a StuntMap,
    source: &'a Source,
    layout: Layout,
    /// The index of the outermost piece being laid.
    piece: usize,
    road_metres: f64,
    has_start_step: bool,
}

impl<'a> Layer<'a> {
    fn error(&self, message: impl std::fmt::Display) -> Error {
        piece_error(self.source, self.piece, None, message)
    }

    fn group(&self, name: &Name) -> Result<&'a [Piece]> {
        self.map.groups.get(name).map(Vec::as_slice).ok_or_else(|| {
            let hint = suggestion(name, self.map.groups.keys().map(|known| &**known));
            self.source.error_at_name(
                name,
                format!("there is no group `{name}` in `groups`{hint}"),
            )
        })
    }

    fn refuse_too_much_work(&mut self) -> Result<()> {
        let (mut total, mut known) = (0_u64, BTreeMap::new());
        for (index, piece) in self.map.pieces.iter().enumerate() {
            self.piece = index;
            total = total.saturating_add(self.work(piece, 0, &mut known)?);
            if total > MAX_WORK {
                return Err(self.error(format!(
                    "once expanded, the map writes to more than the limit of {MAX_WORK} cells"
                )));
            }
        }
        Ok(())
    }

    /// `known` holds each group's work, or `None` while that is being counted.
    fn work(
        &self,
        piece: &'a Piece,
        depth: usize,
        known: &mut BTreeMap<&'a Name, Option<u64>>,
    ) -> Result<u64> {
        if depth > MAX_DEPTH {
            return Err(self.error(format!(
                "groups and repeats are nested more than {MAX_DEPTH} levels deep"
            )));
        }
        let volume = |size: [i32; 3], hollow: bool| {
            let [x, y, z] = size.map(|side| side as u64);
            if hollow {
                2 * (x * y + y * z + z * x)
            } else {
                x * y * z
            }
        };
        let sum = |pieces: &'a [Piece], known: &mut _| {
            pieces.iter().try_fold(8, |sum: u64, piece| {
                Ok(sum.saturating_add(self.work(piece, depth + 1, known)?))
            })
        };
        Ok(match piece {
            Piece::Block(blocks) => volume(blocks.size, blocks.hollow),
            Piece::Erase { size, hollow, .. } => volume(*size, *hollow),
            Piece::Mirror { size, across, .. } => volume(*size, false) * across.len() as u64,
            Piece::Repeat { times, pieces, .. } => {
                sum(pieces, known)?.saturating_mul(u64::from(*times))
            }
            Piece::Group { name, .. } => match known.get(name) {
                Some(Some(work)) => *work,
                Some(None) => {
                    return Err(self
                        .source
                        .error_at_name(name, format!("the group `{name}` contains itself")));
                }
                None => {
                    known.insert(name, None);
                    let work = sum(self.group(name)?, known)?;
                    known.insert(name, Some(work));
                    work
                }
            },
            Piece::Road(road) => 1000 + 100 * road.steps.len() as u64,
            Piece::Route(points) => 100 + 10_000 * points.len() as u64,
            Piece::Checkpoint(_) | Piece::Finish(_) | Piece::Prop(_) => 1000,
        })
    }

    fn lay(&mut self, piece: &Piece, place: Placement) -> Result<()> {
        match piece {
            Piece::Block(blocks) => {
                self.fill(
                    place.cuboid(blocks.at, blocks.size),
                    blocks.hollow,
                    Some(blocks.block().transformed(place.transform)),
                )?;
            }
            Piece::Erase { at, size, hollow } => {
                self.fill(place.cuboid(*at, *size), *hollow, None)?
            }
            Piece::Mirror { at, size, across } => {
                self.mirror(place.cuboid(*at, *size), across, place.transform)?
            }
            Piece::Repeat {
                times,
                step,
                pieces,
            } => {
                for copy in 0..*times as i32 {
                    let place = place.inner(Transform::default(), IVec3::from(*step) * copy);
                    pieces.iter().try_for_each(|piece| self.lay(piece, place))?;
                }
            }
            Piece::Group {
                name,
                at,
                facing,
                mirror,
                flip,
            } => {
                let place = place.inner(
                    Transform {
                        facing: *facing,
                        mirror: *mirror,
                        flip: *flip,
                    },
                    (*at).into(),
                );
                self.group(name)?
                    .iter()
                    .try_for_each(|piece| self.lay(piece, place))?;
            }
            Piece::Road(road) => {
                let trail = turtle::walk(road, MAX_ROAD_METRES - self.road_metres);
                let trail = trail.ok_or_else(|| {
                    self.error(format!(
                        "the roads are longer than the limit of {MAX_ROAD_METRES} m"
                    ))
                })?;
                self.add_road(trail, road.route, place)?;
            }
            Piece::Route(points) => {
                self.layout
                    .route
                    .extend(points.iter().map(|&point| Waypoint {
                        position: place.point(DVec3::from(point) * CELL),
                        up: place.transform.apply(DVec3::Y),
                        half_width: 4.0,
                        surface: Some(Material::Concrete),
                        pace_kmh: None,
                        railed: false,
                    }))
            }
            Piece::Checkpoint(arch) => self.add_arch(Kind::Checkpoint, arch, place),
            Piece::Finish(arch) => self.add_arch(Kind::Finish, arch, place),
            Piece::Prop(Prop {
                model,
                at,
                heading,
                scale,
            }) => {
                let turn = place.axes(heading.to_radians(), false) * *scale;
                self.layout
                    .props
                    .push((model.clone(), turn, place.point(DVec3::from(*at) * CELL)));
            }
        }
        self.check_limits()
    }

    fn check_limits(&self) -> Result<()> {
        let Layout {
            grid, gates, props, ..
        } = &self.layout;
        let counts = [
            (grid.blocks, MAX_BLOCKS, "blocks"),
            (gates.len(), MAX_GATES, "gates"),
            (props.len(), MAX_PROPS, "props"),
        ];
        match counts.into_iter().find(|(count, most, _)| count > most) {
            Some((_, most, things)) => Err(self.error(format!(
                "the map has more than the limit of {most} {things}"
            ))),
            None => Ok(()),
        }
    }

    fn fill(
        &mut self,
        (corner, size): (IVec3, IVec3),
        hollow: bool,
        block: Option<Block>,
    ) -> Result<()> {
        if let Some(cell) = [corner, corner + size - 1]
            .into_iter()
            .find(|&cell| !self.layout.grid.contains(cell))
        {
            let [cell, size] = [cell, self.layout.grid.size].map(|v| (v.x, v.y, v.z));
            return Err(self.error(format!(
                "this reaches cell {cell:?}, outside the grid, whose `size` is {size:?}"
            )));
        }
        if hollow {
            let walls = IVec3::AXES
                .map(|axis| axis * (size - 1))
                .into_iter()
                .flat_map(|depth| [(corner, size - depth), (corner + depth, size - depth)]);
            return walls
                .into_iter()
                .try_for_each(|wall| self.fill(wall, false, block));
        }
        for y in 0..size.y {
            cells_of(corner + IVec3::Y * y, size.with_y(1))
                .for_each(|cell| self.layout.grid.set(cell, block));
            self.check_limits()?;
        }
        Ok(())
    }

    /// Copies that fall outside the grid are dropped.
    fn mirror(
        &mut self,
        (corner, size): (IVec3, IVec3),
        across: &[Direction],
        transform: Transform,
    ) -> Result<()> {
        let mut blocks: Vec<_> = cells_of(corner, size)
            .filter_map(|cell| Some((cell, self.layout.grid.get(cell)?)))
            .collect();
        for direction in across {
            let step = transform.apply_to_cell(direction.step());
            let axis = step.abs().max_position();
            let plane = if step[axis] > 0 {
                corner[axis] + size[axis]
            } else {
                corner[axis]
            };
            for index in 0..blocks.len() {
                let (mut cell, block) = blocks[index];
                cell[axis] = 2 * plane - 1 - cell[axis];
                let block = block.transformed(Transform::reflection(axis));
                if self.layout.grid.contains(cell) {
                    self.layout.grid.set(cell, Some(block));
                    blocks.push((cell, block));
                }
            }
            self.check_limits()?;
        }
        Ok(())
    }

    fn add_road(
        &mut self,
        Trail {
            mut sections,
            marks,
        }: Trail,
        on_route: bool,
        place: Placement,
    ) -> Result<()> {
        for section in &mut sections {
            *section = placed(section, place);
        }
        self.check_road(&sections)?;
        self.road_metres += sections.last().map_or(0.0, |last| last.metres);
        if self.layout.start.is_none() && on_route {
            self.layout.start = sections
                .iter()
                .find(|section| section.metres >= 7.0)
                .copied();
        }
        for (mark, index) in marks {
            let section = sections[index];
            let (foot, rotation, width) =
                (section.centre, section.rotation(), section.half_width * 2.0);
            match mark {
                Step::Checkpoint => {
                    self.layout
                        .gates
                        .push(arch_gate(Kind::Checkpoint, foot, rotation, width))
                }
                Step::Finish => {
                    self.layout
                        .gates
                        .push(arch_gate(Kind::Finish, foot, rotation, width))
                }
                _ if self.has_start_step => return Err(self.error("the map has a second `Start`")),
                _ => (self.layout.start, self.has_start_step) = (Some(section), true),
            }
        }
        if on_route {
            self.layout
                .route
                .extend(sections.iter().map(|section| Waypoint {
                    position: section.centre,
                    up: section.up,
                    half_width: section.half_width / (1.0 + section.curl),
                    surface: section.style.surface,
                    pace_kmh: section.style.pace_kmh,
                    railed: section.style.rails == Rails::Both,
                }));
        }
        self.layout.roads.push(sections);
        Ok(())
    }

    fn check_road(&self, sections: &[Section]) -> Result<()> {
        let size = self.layout.grid.size;
        let extent = size.as_dvec3() * CELL;
        for (index, section) in sections.iter().enumerate() {
            let lowest = Side::BOTH
                .map(|side| section.point(side.sign() * section.half_width, 0.0).0.y)
                .into_iter()
                .fold(section.centre.y, f64::min);
            let fault = if lowest < -0.05 {
                "the road dips below the ground here; raise it, or bank it less".to_owned()
            } else if (section.centre.clamp(DVec3::ZERO, extent) - section.centre)
                .with_y((section.centre.y - extent.y).max(0.0))
                .length()
                > ROAD_MARGIN_METRES
                || !section.up.is_finite()
            {
                let cell = (section.centre / CELL).floor().as_ivec3();
                format!(
                    "the road reaches cell {:?}, outside the grid, whose `size` is {:?}",
                    (cell.x, cell.y, cell.z),
                    (size.x, size.y, size.z)
                )
            } else {
                continue;
            };
            let step = index
                .checked_sub(1)
                .map(|before| sections[before].style.step);
            return Err(piece_error(self.source, self.piece, step, fault));
        }
        Ok(())
    }

    fn add_arch(&mut self, kind: Kind, arch: &Arch, place: Placement) {
        let rotation = DQuat::from_mat3(&place.axes(arch.facing.radians(), arch.flip));
        self.layout.gates.push(arch_gate(
            kind,
            place.point(DVec3::from(arch.at) * CELL),
            rotation,
            arch.width,
        ));
    }

    fn add_markers(&mut self) -> Result<()> {
        // A little wider than its cell, since it is the middle of the car that must touch it.
        let half_size = CELL / 2.0 + DVec3::new(0.5, 0.25, 0.5);
        let markers = self.layout.grid.iter().filter_map(|(cell, block)| {
            let kind = match block.shape {
                Shape::Checkpoint => Kind::Checkpoint,
                Shape::Finish => Kind::Finish,
                _ => return None,
            };
            Some(Gate {
                kind,
                centre: (cell.as_dvec3() + 0.5) * CELL,
                rotation: DQuat::IDENTITY,
                half_size,
                is_arch: false,
            })
        });
        self.layout.gates.extend(markers.take(MAX_GATES + 1));
        self.check_limits()
    }
}

fn arch_gate(kind: Kind, foot: DVec3, rotation: DQuat, width: f64) -> Gate {
    let half_size = DVec3::new(width / 2.0 + 0.8, ARCH_METRES / 2.0, 0.25);
    Gate {
        kind,
        centre: foot + rotation * DVec3::Y * half_size.y,
        rotation,
        half_size,
        is_arch: true,
    }
}

fn placed(section: &Section, place: Placement) -> Section {
    let [forward, up] = [section.forward, section.up].map(|axis| place.transform.apply(axis));
    let mut section = Section {
        centre: place.point(section.centre),
        forward,
        up,
        ..*section
    };
    if place.transform.swaps_hands() {
        let style = &mut section.style;
        section.twist = -section.twist;
        style.turning = style.turning.map(Side::other);
        style.rails = match style.rails {
            Rails::Left => Rails::Right,
            Rails::Right => Rails::Left,
            same => same,
        };
    }
    section
}
