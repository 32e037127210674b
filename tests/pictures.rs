//! Reference pictures. `OVERDRAW_BLESS=1` writes them again; look at them before you commit.

use std::{collections::BTreeSet, sync::Arc};

use bevy::math::DVec3;
use fearless_simd::Level;
use overdraw::{
    content::{Source, image::Image},
    render::{Colours, Look, Renderer, Warp},
    scene::{Presentation, camera::Camera},
    sim::{Setup, replay::Replay},
    world::Course,
};

use crate::support::{build, named, root};

const CLASSIC: Look = Look::CLASSIC;

const REFERENCES: &[(&str, u32, Look)] = &[
    ("stunt/hoopla", 700, Look::FULL),
    ("stunt/last-light", 1880, Look::FULL),
    ("highway/trip", 1500, Look::FULL),
    ("highway/trip", 6600, Look::FULL),
    ("city/meadow-ring", 700, Look::FULL),
    ("city/night-shift", 2500, Look::FULL),
    ("rally/windmill-eight", 1500, Look::FULL),
    ("rally/lantern-hill", 1500, Look::FULL),
    ("stunt/first-light", 200, CLASSIC),
    ("stunt/dust-devil", 1500, CLASSIC),
    ("stunt/hoopla", 700, CLASSIC),
    ("stunt/cold-feet", 1500, CLASSIC),
    ("stunt/last-light", 1880, CLASSIC),
    (
        "stunt/hop-skip-jump",
        900,
        Look {
            colours: Colours::Rgb565,
            ..CLASSIC
        },
    ),
    (
        "stunt/drawbridge",
        900,
        Look {
            colours: Colours::Sixteen,
            ..CLASSIC
        },
    ),
    ("highway/trip", 1500, CLASSIC),
    ("highway/trip", 6600, CLASSIC),
    (
        "highway/trip",
        9000,
        Look {
            colours: Colours::Sixteen,
            ..CLASSIC
        },
    ),
    (
        "highway/endless",
        5000,
        Look {
            colours: Colours::Rgb565,
            ..CLASSIC
        },
    ),
    ("city/day-shift", 2500, CLASSIC),
    ("city/dusk-shift", 2500, CLASSIC),
    ("city/night-shift", 9000, CLASSIC),
    (
        "city/dusk-shift",
        9000,
        Look {
            colours: Colours::Rgb565,
            ..CLASSIC
        },
    ),
    (
        "city/day-shift",
        9000,
        Look {
            colours: Colours::Sixteen,
            ..CLASSIC
        },
    ),
    ("city/meadow-ring", 700, CLASSIC),
    ("city/glacier-lake", 1080, CLASSIC),
    ("city/warehouse", 600, CLASSIC),
    ("city/neon-streets", 615, CLASSIC),
    ("rally/pine-loop", 700, CLASSIC),
    ("rally/bog-trotter", 1100, CLASSIC),
    ("rally/lantern-hill", 1500, CLASSIC),
    (
        "rally/windmill-eight",
        1500,
        Look {
            warp: Warp::Both,
            ..CLASSIC
        },
    ),
    (
        "rally/four-leaps",
        900,
        Look {
            colours: Colours::Rgb565,
            ..CLASSIC
        },
    ),
    (
        "rally/thin-ice",
        1200,
        Look {
            colours: Colours::Sixteen,
            ..CLASSIC
        },
    ),
    (
        "stunt/updraft",
        450,
        Look {
            textures: false,
            ..CLASSIC
        },
    ),
];

pub fn show_at(course: &Arc<Course>, run: Option<&Replay>, tick: u32) -> Presentation {
    let mut presentation = Presentation::new(
        course,
        run.map_or(Setup::new(course, 0), |run| run.setup.clone()),
    );
    run.inspect(|run| presentation.play_to(run, tick));
    presentation
}

pub fn picture(course: &Arc<Course>, run: Option<&Replay>, tick: u32, look: Look) -> Image {
    let mut frame = Image::filled(480, 270, 0);
    Renderer::new(look).draw(&show_at(course, run, tick).scene(0, 1.0), &mut frame);
    frame
}

pub fn view_from(course: &Arc<Course>, from: [f64; 3], to: [f64; 3]) -> Image {
    let mut presentation = show_at(course, None, 0);
    let mut frame = Image::filled(320, 180, 0);
    presentation.camera = Some(Camera::looking(
        from.into(),
        DVec3::from(to) - DVec3::from(from),
        DVec3::Y,
        1.0,
    ));
    let mut scene = presentation.scene(0, 1.0);
    scene.hud = None;

    Renderer::new(CLASSIC).draw(&scene, &mut frame);
    frame
}

#[test]
fn the_game_looks_as_it_did() {
    for &(map, tick, look) in REFERENCES {
        let (course, run) = named(map);
        let now = picture(&course, Some(&run), tick, look);
        let suffix = if look == Look::FULL { "-full" } else { "" };
        assert_is_reference(
            &now,
            &format!("{}-{tick}{suffix}.png", map.replace('/', "-")),
        );
    }
}

/// Compares a picture with the one of this name in `tests/pictures`, or with `OVERDRAW_BLESS` replaces that.
pub fn assert_is_reference(picture: &Image, name: &str) {
    let reference = root().join("tests/pictures").join(name);
    let new = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let is_blessed = std::env::var_os("OVERDRAW_BLESS").is_some();
    let saved_as = if is_blessed { &reference } else { &new };
    overdraw::store::save(saved_as, &picture.to_png().unwrap()).unwrap();
    assert!(
        Image::from_png(&Source::read(&reference).unwrap()).unwrap() == *picture,
        "{} differs from {}",
        new.display(),
        reference.display()
    );
}

#[test]
fn the_pixels_do_not_depend_on_threads_vector_instructions_or_earlier_frames() {
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    let mut used = Renderer::new(CLASSIC);
    for &(map, tick, look) in REFERENCES {
        let (course, run) = named(map);
        let presentation = show_at(&course, Some(&run), tick);
        let mut expected = Image::filled(1301, 555, 0);
        Renderer::new(look).draw(&presentation.scene(0, 0.4), &mut expected);
        for (threads, &level) in (1..).zip(&levels) {
            let mut frame = Image::filled(1301, 555, 0x1234_5678);
            used.look = look;
            used.level = level;
            let scene = presentation.scene(0, 0.4);
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| used.draw(&scene, &mut frame));
            assert!(frame == expected, "{map} with {level:?}");
        }
    }
}

#[test]
fn the_reduced_modes_use_only_their_own_colours() {
    for &(map, tick, _) in REFERENCES.iter().filter(|(.., look)| *look != Look::FULL) {
        let (course, run) = named(map);
        let used = |colours| {
            BTreeSet::from_iter(
                picture(&course, Some(&run), tick, Look { colours, ..CLASSIC })
                    .pixels
                    .to_vec(),
            )
        };
        assert!(
            used(Colours::Sixteen).is_subset(
                &show_at(&course, Some(&run), tick)
                    .scene(0, 1.0)
                    .palette()
                    .iter()
                    .map(|colour| colour.0)
                    .collect()
            ),
            "{map}"
        );
        let is_565 = |pixel: u32| matches!(pixel.to_le_bytes(), [r, g, b, _] if r & 7 == r >> 5 && g & 3 == g >> 6 && b & 7 == b >> 5);
        assert!(used(Colours::Rgb565).into_iter().all(is_565), "{map}");
    }
}

#[test]
fn what_lies_behind_any_number_of_gates_shows_through() {
    let view = |pieces: &str| {
        let course = build(&format!(
            "Stunt(walled: true, start: (at: (60, 0, 60)), pieces: [{pieces}])"
        ));
        view_from(&course, [42.0, 11.0, 84.0], [42.0, 11.0, 0.0])
    };
    let clear = view("");
    let gated = view("Block(at: (10, 5, 0), size: (1, 1, 20), shape: Checkpoint)");
    let middle = (80..100).flat_map(|y| (150..170).map(move |x| (x, y)));
    assert_eq!(
        middle
            .filter(|&(x, y)| clear.at(x, y) == gated.at(x, y))
            .count(),
        200
    );
}
