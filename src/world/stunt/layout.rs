//! Lays out a map's pieces: repeats and groups are expanded into cells, road sections, gates, props and movers.

use std::fmt::Display;

use bevy::math::{DMat3, DQuat, DVec3, IVec3};

use super::{
    draft::Cuboid,
    expansion,
    grid::{Grid, cells_of},
    movers::{self, Mover},
    placement::Placement,
    ribbon,
    turtle::{Marker, Section, Trail, Turtle},
};
use crate::{
    content::{
        Error, Name, Result, Side, Source,
        budget::{Budget, Item},
        stunt::{
            block::{Block, CELL, Material, Shape, Transform},
            map::{Arch, Direction, MAX_BLOCKS, Piece, StuntMap, piece_error},
            mover::{self, MAX_MOVERS},
            road::{Rails, Road, Step},
        },
    },
    world::{
        gate::{Gate, GateKind, MAX_GATES},
        route::Waypoint,
    },
};

/// How far outside the grid a road's middle may stray.
const ROAD_MARGIN_METRES: f64 = 0.01;
/// How far under the floor a road's edge may dip.
const DIP_METRES: f64 = 0.05;
/// With no `Start` step, the car starts at the first section that is this far along the road.
const START_METRES: f64 = 7.0;
/// How far to each side of a `Route` piece a car may drive.
const ROUTE_HALF_WIDTH: f64 = 4.0;
const ARCH_HEIGHT_METRES: f64 = 8.0;
/// How far an arch's gate reaches past each side of its road.
const ARCH_MARGIN_METRES: f64 = 0.8;
/// How far a marker's gate reaches past its cell, since it is the middle of the car that must touch it.
const MARKER_MARGIN_METRES: DVec3 = DVec3::new(0.5, 0.25, 0.5);

pub struct Layout {
    pub grid: Grid,
    pub roads: Vec<PlacedRoad>,
    pub gates: Vec<Gate>,
    /// The corners of the route, in order.
    pub route: Vec<Waypoint>,
    /// Where a road says that the car starts.
    pub start: Option<Section>,
    pub props: Vec<PlacedProp>,
    pub movers: Vec<PlacedMover>,
    /// For each chunk of the grid, the index of the last piece that put a block in it.
    chunk_pieces: Vec<usize>,
}

pub struct PlacedRoad {
    pub sections: Vec<Section>,
    /// The index of the map's piece that it comes from.
    pub piece: usize,
}

pub struct PlacedProp {
    pub model: Name,
    /// Turns and scales the model.
    pub transform: DMat3,
    pub at: DVec3,
    /// The index of the map's piece that it comes from.
    pub piece: usize,
}

/// A mover that has no polygons yet, and the art that they will need.
pub struct PlacedMover {
    pub mover: Mover,
    pub texture: Option<Name>,
    pub model: Option<Name>,
    /// The index of the map's piece that it comes from.
    pub piece: usize,
}

impl Layout {
    /// The sections of all the roads.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.roads.iter().flat_map(|road| &road.sections)
    }

    /// The index of the last piece that put a block in the chunk that holds `cell`.
    pub fn piece_in(&self, cell: IVec3) -> usize {
        self.chunk_pieces[self.grid.chunk_of(cell)]
    }
}

/// Charges for the layout itself, and for the roads and the route that will be built from it.
pub fn lay_out(map: &StuntMap, source: &Source, budget: &Budget) -> Result<Layout> {
    expansion::charge(map, source, budget)?;

    let grid = Grid::new(map.size.into());
    let layout = Layout {
        chunk_pieces: vec![0; grid.chunk_count()],
        grid,
        roads: Vec::new(),
        gates: Vec::new(),
        route: Vec::new(),
        start: None,
        props: Vec::new(),
        movers: Vec::new(),
    };
    let mut builder = LayoutBuilder {
        map,
        source,
        budget,
        layout,
        piece: 0,
        has_start_step: false,
    };
    for (index, piece) in map.pieces.iter().enumerate() {
        builder.piece = index;
        builder.lay(piece, Placement::default())?;
    }
    builder.add_marker_gates()?;
    Ok(builder.layout)
}

struct LayoutBuilder<'a> {
    map: &'a StuntMap,
    source: &'a Source,
    budget: &'a Budget,
    layout: Layout,
    /// The index of the outermost piece that is being laid.
    piece: usize,
    has_start_step: bool,
}

impl LayoutBuilder<'_> {
    fn error(&self, message: impl Display) -> Error {
        piece_error(self.source, self.piece, None, message)
    }

    fn lay(&mut self, piece: &Piece, placement: Placement) -> Result<()> {
        match *piece {
            Piece::Block(blocks) => {
                let cuboid = placement.cuboid(blocks.at, blocks.size);
                let block = blocks.block().transformed(placement.transform);
                self.fill(cuboid, blocks.hollow, Some(block))?;
            }
            Piece::Erase { at, size, hollow } => {
                self.fill(placement.cuboid(at, size), hollow, None)?;
            }
            Piece::Mirror {
                at,
                size,
                ref across,
            } => self.mirror(placement.cuboid(at, size), across, placement.transform)?,
            Piece::Repeat {
                times,
                step,
                ref pieces,
            } => {
                for copy in 0..times as i32 {
                    let shift = IVec3::from(step) * copy;
                    self.lay_all(pieces, placement.nested(Transform::default(), shift))?;
                }
            }
            Piece::Group {
                ref name,
                at,
                facing,
                mirror,
                flip,
            } => {
                let transform = Transform {
                    facing,
                    mirror,
                    flip,
                };
                // Counting the expansion has shown that the group exists.
                let pieces = &self.map.groups[name];
                self.lay_all(pieces, placement.nested(transform, at.into()))?;
            }
            Piece::Road(ref road) => self.add_road(road, placement)?,
            Piece::Route(ref points) => {
                for &point in points {
                    self.add_waypoint(Waypoint {
                        position: placement.point(DVec3::from(point) * CELL),
                        up: placement.transform.apply(DVec3::Y),
                        half_width: ROUTE_HALF_WIDTH,
                        surface: Some(Material::Concrete),
                        pace_kmh: None,
                        railed: false,
                    })?;
                }
            }
            Piece::Checkpoint(arch) => self.add_arch(GateKind::Checkpoint, arch, placement),
            Piece::Finish(arch) => self.add_arch(GateKind::Finish, arch, placement),
            Piece::Prop(ref prop) => self.layout.props.push(PlacedProp {
                model: prop.model.clone(),
                transform: placement.rotation(prop.heading.to_radians(), DVec3::Y) * prop.scale,
                at: placement.point(DVec3::from(prop.at) * CELL),
                piece: self.piece,
            }),
            Piece::Mover(ref mover) => self.add_mover(mover, placement)?,
        }
        self.check_limits()
    }

    fn lay_all(&mut self, pieces: &[Piece], placement: Placement) -> Result<()> {
        for piece in pieces {
            self.lay(piece, placement)?;
        }
        Ok(())
    }

    /// The limits of the packed format, of a race's record of gates, and of a tick's search for movers.
    fn check_limits(&self) -> Result<()> {
        let exceeded = if self.layout.grid.blocks > MAX_BLOCKS {
            format!("{MAX_BLOCKS} blocks")
        } else if self.layout.gates.len() > MAX_GATES {
            format!("{MAX_GATES} gates")
        } else if self.layout.movers.len() > MAX_MOVERS {
            format!("{MAX_MOVERS} movers")
        } else {
            return Ok(());
        };
        Err(self.error(format!("the map has more than the limit of {exceeded}")))
    }

    fn set_cell(&mut self, cell: IVec3, block: Option<Block>) {
        let layout = &mut self.layout;
        layout.grid.set(cell, block);
        if block.is_some() {
            layout.chunk_pieces[layout.grid.chunk_of(cell)] = self.piece;
        }
    }

    /// Fills a box, or only its six walls, with a block. `None` erases.
    fn fill(&mut self, cuboid: Cuboid, is_hollow: bool, block: Option<Block>) -> Result<()> {
        let (corner, size) = cuboid;
        for cell in [corner, corner + size - 1] {
            if !self.layout.grid.contains(cell) {
                return Err(self.error(format!("this {}", self.reaches_outside(cell))));
            }
        }

        if is_hollow {
            for axis in IVec3::AXES {
                let to_far_wall = axis * (size - 1);
                let wall_size = size - to_far_wall;
                self.fill((corner, wall_size), false, block)?;
                self.fill((corner + to_far_wall, wall_size), false, block)?;
            }
            return Ok(());
        }
        for y in 0..size.y {
            cells_of(corner + IVec3::Y * y, size.with_y(1))
                .for_each(|cell| self.set_cell(cell, block));
            self.check_limits()?;
        }
        Ok(())
    }

    fn reaches_outside(&self, cell: IVec3) -> String {
        let [cell, size] = [cell, self.layout.grid.size].map(<(i32, i32, i32)>::from);
        format!("reaches cell {cell:?}, outside the grid, whose `size` is {size:?}")
    }

    /// Reflects the blocks in a box across some of its faces. Copies outside the grid are dropped.
    fn mirror(&mut self, cuboid: Cuboid, across: &[Direction], transform: Transform) -> Result<()> {
        let (corner, size) = cuboid;
        let mut blocks: Vec<(IVec3, Block)> = cells_of(corner, size)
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
            // The copies join the list, so that the next reflection copies them too.
            for index in 0..blocks.len() {
                let (mut cell, block) = blocks[index];
                cell[axis] = 2 * plane - 1 - cell[axis];
                let block = block.transformed(Transform::reflection(axis));
                if self.layout.grid.contains(cell) {
                    self.set_cell(cell, Some(block));
                    blocks.push((cell, block));
                }
            }
            self.check_limits()?;
        }
        Ok(())
    }

    fn add_road(&mut self, road: &Road, placement: Placement) -> Result<()> {
        let Trail {
            mut sections,
            markers,
        } = self.walk(road)?;
        for section in &mut sections {
            *section = placement.section(section);
        }
        self.check_road(&sections)?;

        if road.route && self.layout.start.is_none() {
            let is_far_enough = |section: &&Section| section.metres >= START_METRES;
            self.layout.start = sections.iter().find(is_far_enough).copied();
        }
        for Marker { step, section } in markers {
            self.add_marker(step, sections[section])?;
        }
        if road.route {
            for section in &sections {
                self.add_waypoint(Waypoint {
                    position: section.centre,
                    up: section.up,
                    half_width: section.half_width / (1.0 + section.curl),
                    surface: section.style.surface,
                    pace_kmh: section.style.pace_kmh,
                    railed: section.style.rails == Rails::Both,
                })?;
            }
        }
        self.layout.roads.push(PlacedRoad {
            sections,
            piece: self.piece,
        });
        Ok(())
    }

    /// Walks a road, and after each step charges for the geometry that its new sections will become.
    fn walk(&self, road: &Road) -> Result<Trail> {
        let mut turtle = Turtle::new(road);
        for (index, &step) in road.steps.iter().enumerate() {
            let last_charged = turtle.trail.sections.len() - 1;
            turtle.take(index, step);
            ribbon::charge(self.budget, &turtle.trail.sections[last_charged..])
                .map_err(|over| piece_error(self.source, self.piece, Some(index), over))?;
        }
        Ok(turtle.trail)
    }

    fn check_road(&self, sections: &[Section]) -> Result<()> {
        for (index, section) in sections.iter().enumerate() {
            if let Some(fault) = self.fault_at(section) {
                let step = index
                    .checked_sub(1)
                    .map(|before| sections[before].style.step);
                return Err(piece_error(self.source, self.piece, step, fault));
            }
        }
        Ok(())
    }

    fn fault_at(&self, section: &Section) -> Option<String> {
        let centre = section.centre;
        let [left, right] = Side::BOTH.map(|side| section.edge(side));
        if centre.y.min(left.y).min(right.y) < -DIP_METRES {
            return Some("the road dips below the ground here; raise it, or bank it less".into());
        }

        let extent = self.layout.grid.size.as_dvec3() * CELL;
        let overshoot = centre.clamp(DVec3::ZERO, extent) - centre;
        let overshoot = overshoot.with_y((centre.y - extent.y).max(0.0));
        if overshoot.length() > ROAD_MARGIN_METRES || !section.up.is_finite() {
            let cell = (centre / CELL).floor().as_ivec3();
            return Some(format!("the road {}", self.reaches_outside(cell)));
        }
        None
    }

    /// Carries out a road's `Checkpoint`, `Finish` or `Start` step.
    fn add_marker(&mut self, step: Step, section: Section) -> Result<()> {
        let kind = match step {
            Step::Checkpoint => GateKind::Checkpoint,
            Step::Finish => GateKind::Finish,
            Step::Start if self.has_start_step => {
                return Err(self.error("the map has a second `Start`"));
            }
            Step::Start => {
                self.layout.start = Some(section);
                self.has_start_step = true;
                return Ok(());
            }
            _ => unreachable!("the turtle lays every other step itself"),
        };
        let width = section.half_width * 2.0;
        let gate = arch_gate(kind, section.centre, section.rotation(), width);
        self.layout.gates.push(gate);
        Ok(())
    }

    fn add_waypoint(&mut self, waypoint: Waypoint) -> Result<()> {
        if let Some(last) = self.layout.route.last() {
            let metres = last.position.distance(waypoint.position);
            self.budget
                .charge(Item::RouteMetre, metres)
                .map_err(|over| self.error(over))?;
        }
        self.layout.route.push(waypoint);
        Ok(())
    }

    fn add_arch(&mut self, kind: GateKind, arch: Arch, placement: Placement) {
        let up = if arch.flip { DVec3::NEG_Y } else { DVec3::Y };
        let rotation = DQuat::from_mat3(&placement.rotation(arch.facing.radians(), up));
        let foot = placement.point(DVec3::from(arch.at) * CELL);
        let gate = arch_gate(kind, foot, rotation, arch.width);
        self.layout.gates.push(gate);
    }

    fn add_mover(&mut self, piece: &mover::Mover, placement: Placement) -> Result<()> {
        let mover = movers::assemble(piece, placement).map_err(|fault| self.error(fault))?;
        self.layout.movers.push(PlacedMover {
            mover,
            texture: piece.texture.clone(),
            model: piece.model.clone(),
            piece: self.piece,
        });
        Ok(())
    }

    /// Makes a gate of each block whose shape is `Checkpoint` or `Finish`.
    fn add_marker_gates(&mut self) -> Result<()> {
        let gates = self.layout.grid.iter().filter_map(|(cell, block)| {
            let kind = match block.shape {
                Shape::Checkpoint => GateKind::Checkpoint,
                Shape::Finish => GateKind::Finish,
                _ => return None,
            };
            Some(Gate {
                kind,
                centre: (cell.as_dvec3() + 0.5) * CELL,
                rotation: DQuat::IDENTITY,
                half_size: CELL / 2.0 + MARKER_MARGIN_METRES,
                is_arch: false,
            })
        });
        self.layout.gates.extend(gates.take(MAX_GATES + 1));
        self.check_limits()
    }
}

fn arch_gate(kind: GateKind, foot: DVec3, rotation: DQuat, width: f64) -> Gate {
    let half_size = DVec3::new(
        width / 2.0 + ARCH_MARGIN_METRES,
        ARCH_HEIGHT_METRES / 2.0,
        0.25,
    );
    Gate {
        kind,
        centre: foot + rotation * DVec3::Y * half_size.y,
        rotation,
        half_size,
        is_arch: true,
    }
}
