//! Adds the kart game to a town's view: hops, spins, the sparks of a drift, and items.
//!
//! It all follows from the race's state and its clock, so it has no history.

use std::f64::consts::TAU;

use bevy::math::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::{ModelInstance, Pool, PoolStyle, View};
use crate::{
    content::{Colour, planar::Tuning},
    scene::Moment,
    sim::{
        CarRef, KMH, TICK_SECONDS,
        kart::{Hazard, ItemBoxes, Kart, Pocket},
        planar::Car,
        state::EntityKind,
        ticks_in,
    },
    world::rng::Rng,
};

const HOP_METRES: f64 = 0.3;
/// The colour of a drift's sparks at each stage, from the first.
const STAGE_COLOURS: [Colour; 3] = [
    Colour::hex(0x48d8ff),
    Colour::hex(0xffa028),
    Colour::hex(0xff50e8),
];
const FLAME: Colour = Colour::hex(0xffc040);
const STREAK: Colour = Colour::hex(0xf0f8ff);
const RAIN: Colour = Colour::hex(0x80b8ff);
const GONG_RING: Colour = Colour::hex(0xffd23c);
/// A kart that is further from the eye than this has no sparks.
const SPARK_RANGE_METRES: f32 = 40.0;
/// Each spark flies for this long, and then starts again.
const SPARK_TICKS: u32 = 14;
/// A box grows back over its last ticks away.
const REGROWING_TICKS: u32 = 25;
/// A box or jam that is nearer to the eye than this would fill the picture.
const MIN_DEPTH_METRES: f32 = 2.5;
/// Items show on the decks that are up to about this much higher than the player.
const ITEM_LEVEL_METRES: f64 = 2.0;

/// A jet of small cubes, in a kart's own axes: right, up and back.
struct Jet {
    count: u32,
    from: Vec3,
    /// How far each cube flies, and the most by which that differs at random.
    travel: Vec3,
    scatter: Vec3,
    size: f32,
    colour: Colour,
}

/// A parabola over the hop.
pub(super) fn hop_height(racer: CarRef) -> f32 {
    let Some(kart) = racer.try_get::<Kart>().filter(|kart| kart.hop_ticks > 0) else {
        return 0.0;
    };
    let left = share_left(kart.hop_ticks, racer.tuning::<Tuning>().boosts.hop_seconds);
    (4.0 * HOP_METRES * left * (1.0 - left)) as f32
}

/// A kart that has been hit turns once, fast at first.
pub(super) fn spin_angle(racer: CarRef) -> f64 {
    racer.try_get::<Pocket>().map_or(0.0, |pocket| {
        let shared: &Tuning = racer.race.car(0).tuning();
        let left = share_left(pocket.spin_ticks, shared.items.spin_seconds);
        -TAU * left * left
    })
}

fn share_left(ticks: u32, whole_seconds: f64) -> f64 {
    (f64::from(ticks) / f64::from(ticks_in(whole_seconds).max(1))).min(1.0)
}

/// Adds whatever flies from a kart, or hangs over it.
pub(super) fn adorn(view: &mut View, racer: CarRef, model: &ModelInstance) {
    let Some(kart) = racer.try_get::<Kart>() else {
        return;
    };
    if model.is_ghost {
        return;
    }
    if model.position.distance(view.eye) < SPARK_RANGE_METRES {
        for jet in jets(racer, kart) {
            add_jet(view, model, &jet, racer.race.tick());
        }
    }
    if let Some(pocket) = racer.try_get::<Pocket>() {
        add_item_effects(view, racer, pocket, model);
    }
}

fn jets(racer: CarRef, kart: &Kart) -> impl Iterator<Item = Jet> {
    let stage = kart.stage;
    let sparks = [-1.0, 1.0].map(|side| {
        Some(Jet {
            colour: STAGE_COLOURS[stage.checked_sub(1)?],
            count: 3 + 2 * stage as u32,
            from: Vec3::new(0.62 * side, 0.05, 0.85),
            travel: Vec3::new(0.35 * side, 0.35, 0.55),
            scatter: Vec3::new(0.35, 0.3, 0.2),
            size: 0.09 + 0.025 * stage as f32,
        })
    });
    let flames = (racer.get::<Car>().tyres.boost_seconds > 0.0).then_some(Jet {
        colour: FLAME,
        count: 6,
        from: Vec3::new(0.0, 0.45, 1.0),
        travel: Vec3::Z * 0.8,
        scatter: Vec3::new(0.25, 0.12, 0.1),
        size: 0.24,
    });
    let is_towed = racer.is_player() && kart.tow_seconds > 0.3;
    let streaks = is_towed.then_some(Jet {
        colour: STREAK,
        count: 10,
        from: Vec3::new(0.0, 1.0, -3.0),
        travel: Vec3::Z * 4.5,
        scatter: Vec3::new(2.4, 1.0, 0.0),
        size: 0.08,
    });
    let is_rained_on = racer
        .try_get::<Pocket>()
        .is_some_and(|pocket| pocket.rain_ticks > 0);
    let rain = is_rained_on.then_some(Jet {
        colour: RAIN,
        count: 10,
        from: Vec3::Y * 2.5,
        travel: Vec3::NEG_Y * 2.2,
        scatter: Vec3::new(1.1, 0.0, 1.1),
        size: 0.1,
    });
    sparks.into_iter().chain([flames, streaks, rain]).flatten()
}

fn add_jet(view: &mut View, kart: &ModelInstance, jet: &Jet, tick: u32) {
    let right = kart.forward.perp();
    for number in 0..jet.count {
        let clock = tick + number * SPARK_TICKS / jet.count;
        let age = (clock % SPARK_TICKS) as f32 / SPARK_TICKS as f32;
        let mut rng = Rng::new(u64::from(clock / SPARK_TICKS * jet.count + number));
        let scatter = Vec3::new(rng.signed(), rng.signed(), rng.signed()) * jet.scatter;
        let local = jet.from + (jet.travel + scatter) * age;
        let level = right * local.x - kart.forward * local.z;
        view.add_model(ModelInstance {
            figure: view.town.puff,
            position: kart.position + Vec3::new(level.x, local.y.max(0.0), level.y),
            scale: jet.size * (1.0 - 0.6 * age),
            glow: Some(Colour::WHITE.lerp(jet.colour, (0.55 + 2.0 * age).min(1.0))),
            ..*kart
        });
    }
}

fn add_item_effects(view: &mut View, racer: CarRef, pocket: &Pocket, kart: &ModelInstance) {
    const BROLLY_HEIGHT: f32 = 0.95;
    const CLOUD_HEIGHT: f32 = 1.95;

    let town = view.town;
    let Some(kit) = &town.items else { return };
    let overhead = [
        (pocket.brolly_ticks, kit.figures.brolly, BROLLY_HEIGHT),
        (pocket.rain_ticks, kit.figures.cloud, CLOUD_HEIGHT),
    ];
    for (ticks_left, figure, height) in overhead {
        if ticks_left > 0 {
            // It shrinks away at its end, and is small enough to see the road past.
            let scale = 0.7 * (ticks_left as f32 / 20.0).min(1.0);
            view.add_model(
                ModelInstance {
                    figure,
                    scale,
                    ..*kart
                }
                .at_height(kart.position.y + height),
            );
        }
    }
    if let Some(spread) = pocket.ringing() {
        let reach = racer.race.car(0).tuning::<Tuning>().items.gong_metres;
        view.add_decal(Pool {
            at: kart.position.xz(),
            radius: (reach * (0.2 + 0.8 * spread)) as f32,
            style: PoolStyle::Ring(GONG_RING),
            strength: 1.0 - (spread * spread) as f32,
        });
    }
}

/// Adds the moving hazards, each with a shadow as wide as what a kart hits.
pub(super) fn add_movers(view: &mut View, own: CarRef, moment: &Moment) {
    let seconds = f64::from(own.race.tick()) * TICK_SECONDS - moment.lag_seconds();
    for mover in own.race.course.moving_hazards() {
        let pose = mover.at(seconds);
        view.add_decal(Pool {
            at: pose.position.as_vec2(),
            radius: 1.4 * mover.radius as f32,
            style: PoolStyle::Shade,
            strength: 0.55,
        });
        view.add_model(ModelInstance {
            scale: mover.scale,
            ..ModelInstance::new(mover.figure, pose.position, pose.forward)
        });
    }
}

/// Adds the boxes, the jam and the mice.
pub(super) fn add_items(view: &mut View, own: CarRef, moment: &Moment) {
    let town = view.town;
    let Some((kit, boxes)) = town
        .items
        .as_ref()
        .zip(own.race.world.get_resource::<ItemBoxes>())
    else {
        return;
    };
    // Items have no height of their own, so they are shown on the level that this kart is nearest to.
    let level = own.get::<Car>().height + ITEM_LEVEL_METRES;
    let mut add = |mut model: ModelInstance| {
        if town.geometry.has_decks() {
            let at = model.position.xz().as_dvec2();
            model.position.y += town.geometry.floor_under(at, level).height as f32;
        }
        if (model.position - view.eye).xz().dot(view.forward) > MIN_DEPTH_METRES {
            view.add_model(model);
        }
    };

    for (number, (&place, &away_ticks)) in kit.boxes.iter().zip(&boxes.away_ticks).enumerate() {
        if away_ticks < REGROWING_TICKS {
            let phase = 1.8 * moment.seconds + number as f32;
            let turned = Vec2::from_angle(phase);
            add(ModelInstance {
                scale: 0.85 * (1.0 - away_ticks as f32 / REGROWING_TICKS as f32),
                ..ModelInstance::new(kit.figures.item_box, place, turned.as_dvec2())
                    .at_height(0.25 + 0.1 * turned.y)
            });
        }
    }

    let mouse_speed = own.race.car(0).tuning::<Tuning>().items.mouse_kmh / KMH;
    for hazard in own.race.pooled::<Hazard>(EntityKind::Hazard) {
        let (figure, velocity) = match hazard.chase {
            Some(_) => (kit.figures.mouse, hazard.forward * mouse_speed),
            None => (kit.figures.jam, DVec2::ZERO),
        };
        let place = hazard.position - velocity * (1.0 - moment.share) * TICK_SECONDS;
        add(ModelInstance::new(figure, place, hazard.forward));
    }
}
