//! Damaged files and wild driving. Each test tries a few cases, or goes on for `OVERDRAW_FUZZ_SECONDS`.
//!
//! A file that makes one panic is left in `target/tmp`. Once that is fixed, it belongs in `tests/findings`.

use std::{fs, path::Path, sync::Arc, time::Instant};

use overdraw::{
    content::{
        Source,
        campaign::Campaign,
        image::Image,
        map::{Map, MapId, Mode},
        music::Tune,
        rally::tiled,
        sealed::{deflate, inflate},
        sound::SoundRecipe,
        stunt::{licar, packed},
    },
    render::Renderer,
    scene::{Ghost, Presentation},
    sim::{Input, Setup, replay::Replay, script},
    sound::{Mix, music, synth},
    store::{career::Career, files_in, settings::Settings},
    world::{Course, rng::Rng},
};

use crate::support::{
    SPRINT, build, maps_of, record, root, rounds, shipped, try_build, with_files,
};

const NUMBERS: [&str; 14] = [
    "0",
    "1",
    "-1",
    "0.001",
    "2",
    "7",
    "60",
    "255",
    "1000",
    "16384",
    "4294967295",
    "1e30",
    "inf",
    "NaN",
];

fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let at = rng.below(bytes.len() + 1);
    let end = (at + 1 + rng.below(24)).min(bytes.len());
    let find = |from: usize, wanted: &dyn Fn(u8) -> bool| {
        (from..bytes.len()).find(|&at| wanted(bytes[at]))
    };
    let (range, replacement) = match rng.below(16) {
        // Delete some bytes.
        0 => (at..end, Vec::new()),
        // Repeat some bytes.
        1 => (at..at, bytes[at..end].repeat(1 + rng.below(3))),
        // Change one byte.
        2 => (at..end.min(at + 1), vec![rng.below(256) as u8]),
        // Write a huge binary integer.
        3 => (
            at..end.min(at + 4),
            [0xff, 0xff, 0xff, 0x7f][rng.below(4)..].to_vec(),
        ),
        // Delete or double a line.
        4 | 5 => {
            let start = find(at, &|byte| byte == b'\n').unwrap_or(at);
            let line = start..find(start + 1, &|byte| byte == b'\n').unwrap_or(start);
            (line.clone(), bytes[line].repeat(2 * rng.below(2)))
        }
        // Replace a number in the text with an awkward one.
        _ => {
            let start = find(at, &|byte| byte.is_ascii_digit()).unwrap_or(at);
            let end = find(start, &|byte| !byte.is_ascii_digit() && byte != b'.').unwrap_or(start);
            (start..end, NUMBERS[rng.below(NUMBERS.len())].into())
        }
    };
    bytes.splice(range, replacement);
}

/// `read` is given a sample's number and a damaged copy of it, and says whether it accepts that.
fn fuzz(name: &str, cases: u32, samples: &[Vec<u8>], read: impl Fn(usize, &[u8]) -> bool) {
    let seconds =
        std::env::var("OVERDRAW_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let mut rng = Rng::new(seconds);
    let started = Instant::now();
    for (number, sample) in samples.iter().enumerate().take(3) {
        assert!(read(number, sample));
    }

    let latest_case = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}"));
    let mut accepted = 0;
    let mut refused = 0;
    while accepted + refused < cases || started.elapsed().as_secs() < seconds {
        let number = rng.below(samples.len());
        let mut bytes = samples[number].clone();
        for _ in 0..=rng.below(2) {
            mutate(&mut rng, &mut bytes);
        }
        fs::write(&latest_case, &bytes).unwrap();
        if read(number, &bytes) {
            accepted += 1;
        } else {
            refused += 1;
        }
    }
    println!("{name}: {refused} refused, {accepted} accepted");
    assert!(refused > 0 && accepted > 0);
}

/// Drives at random, and draws now and then.
fn play(course: &Arc<Course>, ticks: u32, ghosts: Vec<Ghost>) {
    let mut presentation = Presentation::new(course, Setup::new(course, ticks.into()));
    let mut rng = Rng::new(ticks.into());
    let mut renderer = Renderer::new(Default::default());
    let mut frame = Image::filled(96, 54, 0);
    let mut input = Input::default();
    presentation.ghosts = ghosts;
    for tick in 0..ticks {
        if rng.chance(0.03) {
            let steer = rng.between(-1.2, 1.2);
            let throttle = rng.chance(0.8);
            let brake = rng.chance(0.15);
            let pedals = Input::new(steer.into(), throttle.into(), brake.into());
            input = Input {
                handbrake: rng.chance(0.1),
                boost: rng.chance(0.2),
                respawn: rng.chance(0.02),
                ..pedals
            };
        }
        presentation.step(&[input]);
        let motion = presentation.race.car(0).motion();
        assert!(motion.pose.position.is_finite() && motion.velocity.is_finite());
        assert!(
            Mix::of(&presentation, 0)
                .loops
                .iter()
                .all(|voice| voice.gain.is_finite() && voice.pitch.is_finite())
        );
        if tick % 150 == 0 {
            renderer.draw(&presentation.scene(0, 0.5), &mut frame);
            assert!(frame.pixels.iter().all(|pixel| pixel >> 24 == 0xff));
        }
        if presentation.race.is_over() {
            presentation = Presentation::new(course, Setup::new(course, tick.into()));
        }
    }
}

fn plays(bytes: impl Into<Vec<u8>>) -> bool {
    try_build(bytes)
        .map(|course| play(&course, 301, Vec::new()))
        .is_ok()
}

/// A binary file's body, inflated, without the header of 5 bytes and the checksum of 8.
fn body(sealed: &[u8]) -> Vec<u8> {
    inflate(&Source::new("body", ""), &sealed[5..sealed.len() - 8]).unwrap()
}

/// The same file with another body, and a checksum that matches it.
fn reseal(sealed: &[u8], body: &[u8]) -> Vec<u8> {
    let bytes = [&sealed[..5], &deflate(body)].concat();
    [
        &bytes[..],
        &xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes(),
    ]
    .concat()
}

fn read_all(folder: &str, ending: &str) -> Vec<Vec<u8>> {
    let files = files_in(&root().join(folder)).unwrap();
    files
        .iter()
        .filter(|path| path.extension().unwrap() == ending)
        .map(|path| fs::read(path).unwrap())
        .collect()
}

#[test]
fn replays() {
    let course = build(SPRINT);
    let sealed = record(&course, "0-9 throttle; 1-1.1 steer 1")
        .to_bytes()
        .unwrap();
    fuzz("replay", 300, &[body(&sealed)], |_, body| {
        let Ok(run) = Replay::read(&Source::new("run", reseal(&sealed, body))) else {
            return false;
        };
        assert!(run.verify(&course).is_err() || run.solo().finish_ms.is_some());
        let ghost = Ghost {
            label: "A".into(),
            run: run.into(),
        };
        play(&course, 301, vec![ghost]);
        true
    });
}

#[test]
fn packed_maps() {
    let blocks = "pieces: [Block(at: (1, 0, 1)), Block(at: (2, 0, 1), shape: Ramp), ";
    let map = Map::parse(&Source::new("map", SPRINT.replace("pieces: [", blocks))).unwrap();
    let sealed = packed::pack(&map).unwrap();
    fuzz("packed", 200, &[body(&sealed)], |_, body| {
        plays(reseal(&sealed, body))
    });
}

#[test]
fn licar_maps() {
    let samples = [
        "Ma;90 0:*505:!509",
        "Mb;90 1:*505:=000:f000455:+503:!508#Mc;1 2:*505L:^5050:!5191|",
    ];
    fuzz("licar", 300, &samples.map(Vec::from), |_, bytes| {
        let import = licar::import(&Source::new("data", bytes));
        import.is_ok_and(|import| {
            import
                .maps
                .into_iter()
                .all(|map| plays(Map::Stunt(map).to_ron().unwrap()))
        })
    });
}

#[test]
fn scripts() {
    let sample =
        "# A run\n0-9.5 throttle\n1 - 2 steer -0.25 # left\n3-3.1 RESPAWN\n4-5 brake 0.5\n";
    fuzz("script", 300, &[sample.into()], |_, bytes| {
        let Ok(inputs) = script::parse(&Source::new("script", bytes)) else {
            return false;
        };
        let setup = Setup {
            map: MapId::parse("stunt/a").unwrap(),
            rivals: Default::default(),
            seed: 0,
            seats: vec![overdraw::sim::Seat::unnamed(0)],
            items: true,
            grid: Vec::new(),
        };
        let rewritten = Source::new("again", script::write(&setup, &inputs));
        assert!(script::parse(&rewritten).unwrap() == inputs);
        true
    });
}

#[test]
fn tiled_maps() {
    let path = root().join("tests/tiled/garden.tmx");
    fuzz("tiled", 40, &[fs::read(&path).unwrap()], |_, bytes| {
        let import = tiled::import(&Source::new("garden.tmx", bytes), &path, root());
        import.is_ok_and(|import| plays(Map::Rally(import.map).to_ron().unwrap()))
    });
}

#[test]
fn maps() {
    let samples = [read_all("assets/templates", "ron"), read_all("maps", "ron")].concat();
    fuzz("map", 120, &samples, |_, bytes| plays(bytes));

    // A past finding may be accepted or refused, so long as nothing panics.
    let findings = read_all("tests/findings", "ron");
    assert!(!findings.is_empty());
    for finding in findings {
        plays(finding);
    }
}

#[test]
fn what_maps_are_made_from() {
    let files = [
        ("tuning/stunt", "stunt/first-light"),
        ("environments/meadow", "stunt/first-light"),
        ("models/comet", "stunt/first-light"),
        ("textures/road_concrete", "stunt/first-light"),
        ("tuning/highway", "highway/palm-coast"),
        ("themes/coast", "highway/palm-coast"),
        ("tuning/kart", "city/warehouse"),
        ("tuning/taxi", "city/day-shift"),
        ("tuning/rally", "rally/pine-loop"),
        ("landscapes/forest", "rally/pine-loop"),
        ("models/rally_car", "rally/pine-loop"),
        ("cars/liveries", "rally/pine-loop"),
    ]
    .map(|(file, map)| (format!("assets/{file}.ron"), map));
    let samples = files
        .each_ref()
        .map(|(path, _)| fs::read(root().join(path)).unwrap());
    fuzz("asset", 150, &samples, |number, bytes| {
        let (path, map) = &files[number];
        let built = with_files(&[(path, bytes)], map).map(|course| play(&course, 301, Vec::new()));
        built
            .inspect_err(|error| assert!(error.to_string().contains(".ron"), "{error}"))
            .is_ok()
    });
}

#[test]
fn sounds_scores_campaigns_and_saves() {
    let kinds =
        ["assets/sounds", "assets/campaigns", "tests/kept"].map(|folder| read_all(folder, "ron"));
    fuzz(
        "other",
        100,
        &[kinds.concat(), read_all("assets/music", "ron")].concat(),
        |_, bytes| {
            let source = Source::new("file", bytes);
            let sound = source
                .parse::<SoundRecipe>()
                .map(|recipe| synth::render(&recipe));
            let tune = source
                .parse::<Tune>()
                .and_then(|tune| music::render(&tune, &source));
            assert!(sound.iter().flatten().all(|sample| sample.is_finite()));
            assert!(tune.iter().flatten().all(|sample| sample.is_finite()));
            let others = [
                source.parse::<Campaign>().is_ok(),
                source.parse::<Settings>().is_ok(),
                source.parse::<Career>().is_ok(),
            ];
            sound.is_ok() || tune.is_ok() || others.contains(&true)
        },
    );
}

/// A round is a second on each map.
#[test]
fn random_driving_on_every_map() {
    for id in Mode::ALL.into_iter().flat_map(maps_of) {
        play(&shipped(&id).0, 100 * rounds(15), Vec::new());
    }
}
