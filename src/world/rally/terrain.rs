//! Shapes a rally's land into a [`Heightmap`].
//!
//! The land first follows the road's elevations. The map's picture, bumps and strokes are added to that, and the road is
//! cut into the result. Last, the land is made to fall to 0 at its edge, so the coast is the same as a flat map's.

use bevy::math::DVec2;

use super::{
    bins::Bins,
    builder::RallyBuilder,
    heightmap::{CELL_METRES, Heightmap},
    land::{FRINGE_METRES, GroundLayer, Shape, Stroke, layer_at},
    profile::Profile,
    relief::Relief,
    road::Road,
};
use crate::{
    content::{
        Result,
        budget::Item,
        image::Image,
        library::Asset,
        rally::terrain::{HeightPicture, Landform, MAX_ELEVATION, RallyTerrain},
        texture::TextureRecipe,
    },
    world::{curve::smoothstep, origin::Origin, scatter::value_noise},
};

/// No land is steeper than this, east or south. It is the slope of the cliffs at the coast.
pub const STEEPEST: f64 = 1.5;
/// The level ground beside the road.
const VERGE_METRES: f64 = 2.0;
/// The width over which a cutting or an embankment reaches its full slope.
const EASING_METRES: f64 = 4.0;
/// Beyond the verge, a cutting is steep enough to be rock, and an embankment can be driven up.
const CUTTING_SLOPE: f64 = 1.1;
const EMBANKMENT_SLOPE: f64 = 0.45;
/// How far from the road's middle a cutting or an embankment can reach.
const EARTHWORK_METRES: f64 = 50.0;
/// The land follows one station of the road in this many.
const STATIONS_PER_SAMPLE: usize = 6;
/// The width of the slope round a `Flat`.
const FLAT_RIM_METRES: f64 = 10.0;
/// From one bump to the next.
const BUMP_METRES: f64 = 27.0;
/// The land is level for this far inside its edge, which is as far as noise and the spline reach.
const BEACH_METRES: f64 = 5.0;
/// The most that the finished ground may differ from the road's profile.
const TOLERANCE_METRES: f64 = 0.6;
/// Measuring a node against one shape takes as long as this many of the budget's overlap tests.
const TESTS_PER_SHAPE: f64 = 4.0;

/// The road's surface, carried out sideways to a node.
#[derive(Clone, Copy)]
struct NearestRoad {
    /// Negative on the road and its verges.
    beyond_verge: f64,
    height: f64,
}

impl RallyBuilder<'_> {
    /// `strokes` give the land its outline.
    pub fn shape_terrain(
        &mut self,
        terrain: &RallyTerrain,
        strokes: &Bins<Stroke>,
    ) -> Result<Heightmap> {
        let road = self.road;
        self.origin = Origin::Field("terrain");
        let bounds = land_bounds(strokes);
        self.charge_terrain(bounds, strokes)?;

        let mut heightmap = Heightmap::level(bounds);
        let planned = Profile::planned_elevations(self.map, road);
        if let Some(elevations) = &planned {
            follow_road(&mut heightmap, road, elevations);
        }
        if let Some(picture) = &terrain.picture {
            self.add_picture(&mut heightmap, picture)?;
        }
        heightmap.reshape(|at, height| height + terrain.bumps * bump(at, self.map.seed));
        for landform in &terrain.strokes {
            self.add_landform(&mut heightmap, landform)?;
        }
        heightmap.reshape(|_, height| height.clamp(0.0, MAX_ELEVATION));

        let stations = (0..road.stations()).map(|index| road.station(index));
        let on_land = || {
            stations
                .map(|station| heightmap.height(station.at))
                .collect()
        };
        let profile = Profile::new(self.map, road, planned.unwrap_or_else(on_land), self.source)?;
        cut_road(&mut heightmap, road, &profile);

        heightmap.reshape(|at, height| {
            let is_inland = layer_at(strokes, at, BEACH_METRES).is_some();
            if is_inland { height.max(0.0) } else { 0.0 }
        });
        heightmap.limit_slopes(STEEPEST);
        self.check_profile(&heightmap, &profile)?;
        Ok(heightmap)
    }

    fn charge_terrain(&self, bounds: [DVec2; 2], strokes: &Bins<Stroke>) -> Result<()> {
        let nodes = nodes_in(bounds);
        let stations = self.road.stations() as f64;
        let area = (bounds[1] - bounds[0]).element_product();
        let shapes_a_node = stations / STATIONS_PER_SAMPLE as f64 + strokes.mean_depth(area);
        let earthworks = stations * nodes_in([DVec2::ZERO, DVec2::splat(2.0 * EARTHWORK_METRES)]);
        self.charge(Item::TerrainNode, nodes + Relief::vertices_for(bounds))?;
        self.charge(
            Item::OverlapTest,
            (nodes * shapes_a_node + earthworks) * TESTS_PER_SHAPE,
        )
    }

    fn add_picture(&self, heightmap: &mut Heightmap, picture: &HeightPicture) -> Result<()> {
        let folder = TextureRecipe::FOLDER;
        let loader = self.assets.loader;
        let png = loader.require(folder, &picture.name, &["png"], Some(self.source))?;
        let size = Image::png_size(&png)?.as_dvec2();
        self.charge(Item::Pixel, size.element_product())?;

        let image = Image::from_png(&png)?;
        let pixels_a_metre = size / self.size_in_metres();
        heightmap.reshape(|at, height| {
            height + picture.height * red_at(&image, at * pixels_a_metre - 0.5)
        });
        Ok(())
    }

    fn add_landform(&self, heightmap: &mut Heightmap, landform: &Landform) -> Result<()> {
        let (Landform::Hill { points, width, .. }
        | Landform::Valley { points, width, .. }
        | Landform::Flat { points, width, .. }) = landform;
        let shapes: Vec<Shape> = Shape::band(points, width / 2.0).collect();
        let bounds = union(shapes.iter().map(|shape| shape.bounds(FLAT_RIM_METRES)));
        let tests = nodes_in(bounds) * shapes.len() as f64;
        self.charge(Item::OverlapTest, tests * TESTS_PER_SHAPE)?;

        for (index, at) in heightmap.nodes_within(bounds) {
            let distances = shapes.iter().map(|shape| shape.distance(at));
            let outside = distances.fold(f64::MAX, f64::min);
            let bell = smoothstep(-outside / (width / 2.0));
            let old = f64::from(heightmap.heights[index]);
            let change = match *landform {
                Landform::Hill { height, .. } => height * bell,
                Landform::Valley { depth, .. } => -depth * bell,
                Landform::Flat { elevation, .. } => {
                    (elevation - old) * smoothstep(1.0 - outside / FLAT_RIM_METRES)
                }
            };
            heightmap.heights[index] = (old + change) as f32;
        }
        Ok(())
    }

    /// The land cannot always hold the road where it was planned.
    fn check_profile(&self, heightmap: &Heightmap, profile: &Profile) -> Result<()> {
        for (index, &elevation) in profile.elevations.iter().enumerate() {
            let at = self.road.station(index).at;
            if (heightmap.height(at) - elevation).abs() > TOLERANCE_METRES {
                let message = format!(
                    "the land cannot hold the road {elevation:.0} m up at ({:.0}, {:.0}); it is too near to the land's edge, or to road at another elevation",
                    at.x, at.y
                );
                return Err(self.source.error_at_word("points", message));
            }
        }
        Ok(())
    }
}

fn nodes_in(bounds: [DVec2; 2]) -> f64 {
    Heightmap::size_for(bounds).as_dvec2().element_product()
}

fn land_bounds(strokes: &Bins<Stroke>) -> [DVec2; 2] {
    let land = (strokes.all.iter())
        .filter(|stroke| matches!(stroke.layer, GroundLayer::Land | GroundLayer::Causeway));
    union(land.map(|stroke| stroke.shape.bounds(FRINGE_METRES + CELL_METRES)))
}

fn union(bounds: impl Iterator<Item = [DVec2; 2]>) -> [DVec2; 2] {
    let joined =
        bounds.reduce(|[a_low, a_high], [b_low, b_high]| [a_low.min(b_low), a_high.max(b_high)]);
    joined.unwrap_or_default()
}

/// Shepard's interpolation: each node takes the mean of the road's elevations, weighted by the inverse fourth power of
/// their distances.
fn follow_road(heightmap: &mut Heightmap, road: &Road, elevations: &[f64]) {
    /// Added to each squared distance, so that no one sample makes a dimple.
    const SOFTENING: f64 = 150.0;

    let samples: Vec<(DVec2, f64)> = (0..elevations.len())
        .step_by(STATIONS_PER_SAMPLE)
        .map(|index| (road.station(index).at, elevations[index]))
        .collect();
    heightmap.reshape(|at, _| {
        let mut sum = 0.0;
        let mut weights = 0.0;
        for &(place, elevation) in &samples {
            let squared = at.distance_squared(place) + SOFTENING;
            let weight = 1.0 / (squared * squared);
            sum += weight * elevation;
            weights += weight;
        }
        sum / weights
    });
}

/// From -1 to 1.
fn bump(at: DVec2, seed: u64) -> f64 {
    // The noise is defined only for positive places, and land can lie beyond the map's corner.
    const OFFSET: f64 = 100.0;
    2.0 * value_noise(at / BUMP_METRES + OFFSET, seed, smoothstep) - 1.0
}

/// From 0 to 1, by bilinear filtering. The picture's edges go on for ever.
fn red_at(image: &Image, pixel: DVec2) -> f64 {
    let last = image.size().as_dvec2() - 1.0;
    let pixel = pixel.clamp(DVec2::ZERO, last);
    let red = |x: f64, y: f64| {
        let at = (pixel + DVec2::new(x, y)).min(last);
        f64::from(image.at(at.x as usize, at.y as usize) & 0xff) / 255.0
    };
    let [top, bottom] =
        [0.0, 1.0].map(|y| red(0.0, y) + (red(1.0, y) - red(0.0, y)) * pixel.x.fract());
    top + (bottom - top) * pixel.y.fract()
}

/// Gives the road and its verges the profile's heights, and slopes the land beside them to meet those.
fn cut_road(heightmap: &mut Heightmap, road: &Road, profile: &Profile) {
    let nearest = nearest_roads(heightmap, road, profile);
    for (height, nearest) in heightmap.heights.iter_mut().zip(nearest) {
        if let Some(road) = nearest {
            // A parabola eases the slope in, since the grid would make steps of a sharp crease.
            let eased = road.beyond_verge.clamp(0.0, EASING_METRES);
            let room = eased * eased / (2.0 * EASING_METRES)
                + (road.beyond_verge - EASING_METRES).max(0.0);
            let lowest = road.height - EMBANKMENT_SLOPE * room;
            let highest = road.height + CUTTING_SLOPE * room;
            *height = height.clamp(lowest as f32, highest as f32);
        }
    }
}

/// For each node, if there is road within reach.
fn nearest_roads(
    heightmap: &Heightmap,
    road: &Road,
    profile: &Profile,
) -> Vec<Option<NearestRoad>> {
    let mut nearest: Vec<Option<NearestRoad>> = vec![None; heightmap.heights.len()];
    for index in 0..road.segments() {
        let next = road.route.ahead(index, 1);
        let from = road.station(index);
        let to = road.station(next);
        let is_first = !road.route.closed && index == 0;
        let is_last = !road.route.closed && next == road.segments();
        let reach = [from.at - EARTHWORK_METRES, from.at + EARTHWORK_METRES];
        for (node, at) in heightmap.nodes_within(reach) {
            // A segment owns the wedge between its stations' cross lines, so heights have no steps in a bend.
            let past_from = from.ahead.dot(at - from.at);
            let before_to = to.ahead.dot(to.at - at);
            if (past_from < 0.0 && !is_first) || (before_to < 0.0 && !is_last) {
                continue;
            }
            let share = (past_from / (past_from + before_to).max(1e-9)).clamp(0.0, 1.0);
            let between = |values: &[f64]| values[index] + (values[next] - values[index]) * share;

            let offset = at - from.at.lerp(to.at, share);
            let level_width = from.half_width + VERGE_METRES;
            let beyond_verge = offset.length() - level_width;
            if nearest[node].is_none_or(|known| beyond_verge < known.beyond_verge) {
                let right = from.ahead.perp_dot(offset).clamp(-level_width, level_width);
                nearest[node] = Some(NearestRoad {
                    beyond_verge,
                    height: between(&profile.elevations) + right * between(&profile.cross_slopes),
                });
            }
        }
    }
    nearest
}
