//! `render`: a moment of a run as a picture, a stretch of it as a GIF, or its sound. `music`: a tune.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use bevy::math::DVec3;
use indicatif::ProgressBar;
use serde_json::json;

use super::Context;
use crate::{
    content::{
        Error, Name, Result,
        image::{Image, MAX_SIDE},
        map::Mode,
        music::Tune,
    },
    render::{Colours, Look, Renderer, Warp, film},
    scene::{Ghost, Show, camera::Camera, overlay::Overlay},
    sim::{MAX_TICKS, replay::Replay},
    sound::{
        Mix, load_bank,
        mixer::{Mixer, to_wav},
        music,
    },
};

/// A sheet's columns and rows.
const SHEET: (usize, usize) = (2, 3);
/// Twenty minutes.
const MAX_WAV_TICKS: usize = 120_000;

#[derive(clap::Args)]
pub struct Options {
    map: String,
    /// The run to show [default: the author's, else the route follower's, else a car at rest]
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Also show this run, as a ghost; give it again for more
    #[arg(long, value_name = "FILE")]
    ghost: Vec<PathBuf>,
    /// The moment, in hundredths of a second from the start; past the run's end, its last
    #[arg(long, default_value_t = 0, value_name = "N")]
    tick: u32,
    /// The stretch for a .gif or a .wav [default: from --tick to the end]
    #[arg(long, conflicts_with = "tick", value_name = "A-B", value_parser = ticks)]
    ticks: Option<Range<u32>>,
    /// Six moments of the run on one sheet, each of this size
    #[arg(long, conflicts_with_all = ["tick", "ticks"])]
    sheet: bool,
    #[arg(long, default_value = "640x360", value_name = "WxH", value_parser = size)]
    size: (usize, usize),
    #[command(flatten)]
    look: LookOptions,
    /// Show how the frame is drawn, or what the cars feel and aim for
    #[arg(long, value_name = "NAME")]
    overlay: Option<Overlay>,
    /// Look from one point to another, in metres, with no HUD. A city's view stays level, and a rally's isometric
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", value_parser = camera, allow_hyphen_values = true)]
    camera: Option<Camera>,
    /// With --camera, draw only what the game's own camera would
    #[arg(long, requires = "camera")]
    frozen: bool,
    /// Look from the bonnet, or in a rally from closer
    #[arg(long, conflicts_with = "camera")]
    bonnet: bool,
    /// The player's livery
    #[arg(long, value_name = "NAME")]
    livery: Option<String>,
    /// A .png, .gif or .wav file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(clap::Args)]
pub struct LookOptions {
    #[arg(long, default_value = "full")]
    colours: Colours,
    /// Draw plain colours in place of textures
    #[arg(long)]
    no_textures: bool,
    /// Bend a rally's picture
    #[arg(long, default_value = "none")]
    warp: Warp,
}

impl LookOptions {
    pub fn renderer(&self) -> Renderer {
        Renderer::new(Look {
            colours: self.colours,
            textures: !self.no_textures,
            warp: self.warp,
        })
    }
}

pub fn size(text: &str) -> std::result::Result<(usize, usize), String> {
    let side = |text: &str| {
        text.trim()
            .parse()
            .ok()
            .filter(|side| (1..=MAX_SIDE).contains(side))
    };
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| {
        format!("expected a size such as 1280x720, with each side from 1 to {MAX_SIDE}")
    })
}

fn ticks(text: &str) -> std::result::Result<Range<u32>, &'static str> {
    let range = text
        .split_once('-')
        .and_then(|(from, to)| Some(from.trim().parse().ok()?..to.trim().parse().ok()?));
    range
        .filter(|range| !range.is_empty())
        .ok_or("expected two ticks, the earlier first, such as 100-400")
}

fn camera(text: &str) -> std::result::Result<Camera, &'static str> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|part| {
            part.trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.abs() < 1e5)
        })
        .collect();
    let numbers = numbers
        .filter(|numbers| numbers.len() == 6)
        .ok_or("expected six numbers: where it is, then what it looks at")?;
    let (from, to) = (
        DVec3::from_slice(&numbers),
        DVec3::from_slice(&numbers[3..]),
    );
    // Looking straight down puts the north at the top.
    Ok(Camera::looking(
        from,
        to - from,
        DVec3::new(0.0, 1.0, -1e-6),
        0.7,
    ))
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let make = match options
        .out
        .extension()
        .map(|ending| ending.to_string_lossy().to_lowercase())
        .as_deref()
    {
        Some("png") if options.ticks.is_some() => {
            return Err(Error::new(
                "a .png shows one moment; give --tick, or name a .gif",
            ));
        }
        Some("png") => picture,
        Some("gif") => animation,
        Some("wav") => recording,
        _ => {
            return Err(Error::in_file(
                options.out.display(),
                "expected a name that ends in .png, .gif or .wav",
            ));
        }
    };
    let (file, course) = context.open_with(
        &context
            .loader()
            .with_livery(options.livery.as_deref().map(Name::like)),
        &options.map,
    )?;
    let mode = course.card.id.mode;
    if let Some(overlay) = options.overlay.filter(|overlay| !overlay.suits(mode)) {
        let names: Vec<String> = Overlay::of(mode).map(Overlay::name).collect();
        return Err(Error::new(format!(
            "the {} mode has no overlay `{}`; it has {}",
            mode.name(),
            overlay.name(),
            names.join(", ")
        )));
    } else if options.camera.is_some() && mode == Mode::Highway {
        return Err(Error::new(
            "a highway is not a 3D scene, so it has no other camera",
        ));
    }
    let run = match &options.replay {
        Some(path) => Replay::read_current(&context.read(path)?, &course)?,
        None => Replay::showcase(&context.loader(), &file, &course),
    };
    let mut show = Show::new(&course, run.setup.clone());
    (
        show.bonnet_camera,
        show.camera,
        show.freezes_culling,
        show.overlay,
    ) = (
        options.bonnet,
        options.camera,
        options.frozen,
        options.overlay,
    );
    for path in &options.ghost {
        show.ghosts.push(Ghost::read(&context.read(path)?, mode)?);
    }
    context.save(&options.out, &make(context, &mut show, &run, options)?)?;
    let tick = show.race.tick();
    context.output.row(
        json!({ "path": options.out.to_string_lossy(), "tick": tick }),
        format_args!("{}: tick {tick}", options.out.display()),
    );
    Ok(())
}

impl Options {
    fn stretch(&self, run: &Replay) -> Range<u32> {
        let Range { start, end } = self.ticks.clone().unwrap_or(self.tick..MAX_TICKS);
        start.min(run.ticks())..end.min(run.ticks())
    }

    fn draw(&self, show: &Show, renderer: &mut Renderer, frame: &mut Image) {
        let mut scene = show.scene(1.0);
        scene.hud.take_if(|_| self.camera.is_some());
        renderer.draw(&scene, frame);
    }
}

fn recording(
    context: &Context,
    show: &mut Show,
    run: &Replay,
    options: &Options,
) -> Result<Vec<u8>> {
    let (bank, stretch) = (load_bank(&context.loader())?, options.stretch(run));
    if stretch.len() > MAX_WAV_TICKS {
        return Err(Error::new(
            "a .wav is limited to 20 minutes; choose a part of the run with --ticks",
        ));
    }
    let mut mixer = Mixer::new(&bank);
    for tick in stretch {
        show.play_to(run, tick + 1);
        mixer.add(&Mix::of(show));
    }
    // The last sounds ring on while the rest fades.
    for tick in (0..150_u8).rev() {
        let mut mix = Mix {
            cues: Default::default(),
            ..Mix::of(show)
        };
        mix.loops
            .iter_mut()
            .for_each(|voice| voice.gain *= f32::from(tick.saturating_sub(100)) / 50.0);
        mixer.add(&mix);
    }
    to_wav(&mixer.track)
}

fn animation(_: &Context, show: &mut Show, run: &Replay, options: &Options) -> Result<Vec<u8>> {
    let (stretch, mut renderer) = (options.stretch(run), options.look.renderer());
    let bar = ProgressBar::new(stretch.len() as u64);
    let film = film::gif(stretch.clone(), options.size, |tick, frame| {
        bar.set_position((tick - stretch.start).into());
        show.play_to(run, tick);
        options.draw(show, &mut renderer, frame);
    });
    bar.finish_and_clear();
    film
}

fn picture(_: &Context, show: &mut Show, run: &Replay, options: &Options) -> Result<Vec<u8>> {
    let (width, height) = options.size;
    let (columns, rows) = if options.sheet { SHEET } else { (1, 1) };
    let mut renderer = options.look.renderer();
    if (width * columns).max(height * rows) > MAX_SIDE {
        return Err(Error::new(format!(
            "a sheet of frames this size is past the limit of {MAX_SIDE} pixels a side"
        )));
    }
    let (mut picture, mut frame) = (
        Image::filled(width * columns, height * rows, 0),
        Image::filled(width, height, 0),
    );
    for index in 0..columns * rows {
        let moment = run.ticks() * (2 * index as u32 + 1) / (2 * columns * rows) as u32;
        show.play_to(run, if options.sheet { moment } else { options.tick });
        options.draw(show, &mut renderer, &mut frame);
        picture.paste(
            &frame,
            index % columns * frame.width,
            index / columns * frame.height,
        );
    }
    picture.to_png()
}

pub fn tune(context: &Context, name: &str, out: &Path) -> Result<()> {
    let (tune, source) = context.loader().asset::<Tune>(&Name::like(name), None)?;
    let track = music::render(&tune, &source)?;
    context.protect(source.label.as_ref());
    context.save(out, &to_wav(&track)?)?;
    let seconds = track.len() as f64 / f64::from(crate::sound::SAMPLE_RATE);
    context.output.row(
        json!({ "path": out.to_string_lossy(), "seconds": seconds }),
        format_args!("{}: {seconds:.1} s", out.display()),
    );
    Ok(())
}
