//! `render`: a moment of a run as a picture, a stretch of it as a GIF, or its sound.

use std::{ops::Range, path::PathBuf};

use indicatif::ProgressBar;
use serde_json::json;

use super::{
    Context,
    guard::{Overwrite, Product},
    values::{self, Size},
};
use crate::sim::loaded_map::{LoadedMap, showcase};
use crate::{
    content::{
        Error, Loader, Name, Result,
        car::Entry,
        error::suggestion,
        image::{Image, MAX_SIDE},
        library::file_names::has_ending,
        livery::Liveries,
        map::Mode,
    },
    render::{Arrangement, Colours, Look, Quality, Renderer, Warp, film},
    scene::{Ghost, Presentation, camera::Camera, overlay::Overlay},
    sim::{MAX_SEATS, MAX_TICKS, TICKS_PER_SECOND, replay::Replay},
    sound::{
        Mix, load_bank,
        mixer::{Mixer, to_wav},
    },
};

const SHEET_COLUMNS: usize = 2;
const SHEET_ROWS: usize = 3;
const MAX_WAV_TICKS: u32 = 20 * 60 * TICKS_PER_SECOND;
/// After a recording's last tick, the engines fade out for this long.
const FADE_TICKS: u8 = 50;
/// After that, the last one-off sounds ring on for this long.
const RING_TICKS: u8 = 100;

#[derive(clap::Args)]
pub struct Options {
    map: String,
    /// The run to show [default: the author's, else the route follower's, else a car at rest]
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Show one player's view, from 1, in place of a split screen
    #[arg(long, requires = "replay", value_name = "K", value_parser = values::players(MAX_SEATS))]
    player: Option<usize>,
    /// Also show this run, as a ghost; give it again for more
    #[arg(long, value_name = "FILE")]
    ghost: Vec<PathBuf>,
    /// The moment, in hundredths of a second from the start; past the run's end, its last
    #[arg(long, default_value_t = 0, value_name = "N")]
    tick: u32,
    /// The stretch for a .gif or a .wav [default: from --tick to the end]
    #[arg(long, conflicts_with = "tick", value_name = "A-B", value_parser = values::tick_range)]
    ticks: Option<Range<u32>>,
    /// Six moments of the run on one sheet, each of this size
    #[arg(long, conflicts_with_all = ["tick", "ticks"])]
    sheet: bool,
    #[arg(long, default_value = "640x360", value_name = "WxH", value_parser = values::size)]
    size: Size,
    #[command(flatten)]
    look: LookOptions,
    /// Show how the frame is drawn, or what the cars feel and aim for
    #[arg(long, value_name = "NAME")]
    overlay: Option<Overlay>,
    /// Look from one point to another, in metres, with no HUD. A city's view stays level, and a rally's isometric
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", value_parser = values::camera, allow_hyphen_values = true)]
    camera: Option<Camera>,
    /// With --camera, draw only what the game's own camera would
    #[arg(long, requires = "camera")]
    frozen: bool,
    /// Show the flyover before the start, so far through
    #[arg(long, value_name = "PERCENT", conflicts_with = "camera", value_parser = clap::value_parser!(u8).range(..=100))]
    flyover: Option<u8>,
    /// Look from the bonnet, or in a rally from closer
    #[arg(long, conflicts_with = "camera")]
    bonnet: bool,
    /// The livery of the player, or in a run of several of the one that --player names
    #[arg(long, value_name = "NAME")]
    livery: Option<String>,
    /// A .png, .gif or .wav file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

#[derive(clap::Args)]
pub struct LookOptions {
    #[arg(long, default_value = "full")]
    quality: Quality,
    /// Fewer colours, which draw the classic picture
    #[arg(long, default_value = "full")]
    colours: Colours,
    /// Draw plain colours in place of textures
    #[arg(long)]
    no_textures: bool,
    /// Bend a rally's picture
    #[arg(long, default_value = "none")]
    warp: Warp,
    /// How two players share the frame
    #[arg(long, default_value = "auto")]
    split: Arrangement,
}

impl LookOptions {
    pub fn renderer(&self) -> Renderer {
        Renderer::new(Look {
            quality: self.quality,
            colours: self.colours,
            textures: !self.no_textures,
            warp: self.warp,
            arrangement: self.split,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Png,
    Gif,
    Wav,
}

impl Format {
    fn product(self) -> Product {
        match self {
            Self::Png | Self::Gif => Product::Picture,
            Self::Wav => Product::Sound,
        }
    }
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let format = options.format()?;
    let replay_file = options
        .replay
        .as_deref()
        .map(|path| context.read(path))
        .transpose()?;
    let mut seat = 0;
    let mut entries = vec![Entry::default()];
    if let Some(source) = &replay_file {
        let run = Replay::read(source)?;
        seat = values::seat_of(options.player.unwrap_or(1), &run)?;
        entries = run.setup.entries(None);
    }
    let LoadedMap {
        course,
        authors_run,
        ..
    } = context.load_inputs(|loader| {
        if let Some(livery) = &options.livery {
            entries[seat].livery = Some(find_livery(loader, livery)?);
        }
        loader.entries = entries;
        LoadedMap::load(loader, &options.map)
    })?;
    let mode = course.card.id.mode;
    options.check_suits(mode)?;

    let mut given_run = None;
    if let Some(source) = &replay_file {
        given_run = Some(Replay::read_current(source, &course)?);
    }
    let mut ghosts = Vec::new();
    for path in &options.ghost {
        ghosts.extend(Ghost::read(&context.read(path)?, mode)?.split_seats());
    }
    let out = &options.out;
    let claim = context
        .guard
        .claim(out, format.product(), options.overwrite)?;

    let run = match given_run {
        Some(run) => run.into(),
        None => showcase(&course, authors_run.as_ref()),
    };
    let mut presentation = Presentation::new(&course, run.setup.clone());
    presentation.follow(options.player.map(|_| seat));
    presentation.bonnet_cameras.fill(options.bonnet);
    presentation.camera = options.camera;
    presentation.flyover = options.flyover.map(|percent| f64::from(percent) / 100.0);
    presentation.freezes_culling = options.frozen;
    presentation.overlay = options.overlay;
    presentation.ghosts.extend(ghosts);

    let bytes = match format {
        Format::Png => picture(&mut presentation, &run, options)?,
        Format::Gif => animation(&mut presentation, &run, options)?,
        Format::Wav => recording(context, &mut presentation, &run, options)?,
    };
    claim.write(&bytes)?;

    let tick = presentation.race.tick();
    context.output.row(
        json!({ "path": out.to_string_lossy(), "tick": tick }),
        format_args!("{}: tick {tick}", out.display()),
    );
    Ok(())
}

fn find_livery(loader: &Loader, wanted: &str) -> Result<Name> {
    let liveries = Liveries::load(loader)?;
    if let Some(livery) = liveries.iter().find(|livery| *livery.name == *wanted) {
        return Ok(livery.name.clone());
    }
    let names: Vec<&str> = liveries.iter().map(|livery| &*livery.name).collect();
    Err(Error::new(format!(
        "there is no livery `{wanted}` among {}{}",
        names.join(", "),
        suggestion(wanted, names.iter().copied())
    )))
}

/// Only a 3D scene can be seen from a camera of one's own.
pub fn check_has_free_camera(mode: Mode) -> Result<()> {
    if mode == Mode::Highway {
        return Err(Error::new(
            "a highway is not a 3D scene, so it has no other camera",
        ));
    }
    Ok(())
}

impl Options {
    /// What the ending of `--out` asks for.
    fn format(&self) -> Result<Format> {
        let format = if has_ending(&self.out, &["png"]) {
            Format::Png
        } else if has_ending(&self.out, &["gif"]) {
            Format::Gif
        } else if has_ending(&self.out, &["wav"]) {
            Format::Wav
        } else {
            return Err(Error::in_file(
                self.out.display(),
                "expected a name that ends in .png, .gif or .wav",
            ));
        };
        if format == Format::Png && self.ticks.is_some() {
            return Err(Error::new(
                "a .png shows one moment; give --tick, or name a .gif",
            ));
        }
        Ok(format)
    }

    /// Fails if they ask for an overlay or a camera that a mode does not have.
    fn check_suits(&self, mode: Mode) -> Result<()> {
        if let Some(overlay) = self.overlay
            && !overlay.suits(mode)
        {
            let names: Vec<String> = Overlay::of(mode).map(Overlay::name).collect();
            return Err(Error::new(format!(
                "the {} mode has no overlay `{}`; it has {}",
                mode.name(),
                overlay.name(),
                names.join(", ")
            )));
        }
        if self.camera.is_some() {
            check_has_free_camera(mode)?;
        }
        Ok(())
    }

    /// The ticks for a GIF or a recording, cut off at the run's end.
    fn tick_range(&self, run: &Replay) -> Range<u32> {
        let wanted = self.ticks.clone().unwrap_or(self.tick..MAX_TICKS);
        wanted.start.min(run.ticks())..wanted.end.min(run.ticks())
    }

    fn draw(&self, presentation: &Presentation, renderer: &mut Renderer, frame: &mut Image) {
        let mut scenes = presentation.scenes(1.0);
        if self.camera.is_some() {
            scenes.views[0].hud = None;
        }
        renderer.draw_joined(&scenes, frame);
    }
}

/// One moment, or a sheet of them, as PNG.
fn picture(presentation: &mut Presentation, run: &Replay, options: &Options) -> Result<Vec<u8>> {
    let Size { width, height } = options.size;
    let mut renderer = options.look.renderer();
    let mut frame = Image::filled(width, height, 0);
    if !options.sheet {
        presentation.play_to(run, options.tick);
        options.draw(presentation, &mut renderer, &mut frame);
        return frame.to_png();
    }

    if (width * SHEET_COLUMNS).max(height * SHEET_ROWS) > MAX_SIDE {
        return Err(Error::new(format!(
            "a sheet of frames this size is past the limit of {MAX_SIDE} pixels a side"
        )));
    }
    let mut sheet = Image::filled(width * SHEET_COLUMNS, height * SHEET_ROWS, 0);
    let frames = SHEET_COLUMNS * SHEET_ROWS;
    for index in 0..frames {
        // The run is cut into equal parts, and each frame shows the middle of one.
        let tick = run.ticks() * (2 * index as u32 + 1) / (2 * frames as u32);
        presentation.play_to(run, tick);
        options.draw(presentation, &mut renderer, &mut frame);

        let column = index % SHEET_COLUMNS;
        let row = index / SHEET_COLUMNS;
        sheet.paste(&frame, column * width, row * height);
    }
    sheet.to_png()
}

fn animation(presentation: &mut Presentation, run: &Replay, options: &Options) -> Result<Vec<u8>> {
    let ticks = options.tick_range(run);
    let Size { width, height } = options.size;
    let mut renderer = options.look.renderer();

    let bar = ProgressBar::new(ticks.len() as u64);
    let gif = film::gif(ticks.clone(), (width, height), |tick, frame| {
        bar.set_position((tick - ticks.start).into());
        presentation.play_to(run, tick);
        options.draw(presentation, &mut renderer, frame);
    });
    bar.finish_and_clear();
    gif
}

fn recording(
    context: &Context,
    presentation: &mut Presentation,
    run: &Replay,
    options: &Options,
) -> Result<Vec<u8>> {
    let ticks = options.tick_range(run);
    if ticks.len() > MAX_WAV_TICKS as usize {
        return Err(Error::new(
            "a .wav is limited to 20 minutes; choose a part of the run with --ticks",
        ));
    }

    let bank = context.load_inputs(|loader| load_bank(loader))?;
    let mut mixer = Mixer::new(&bank);
    for tick in ticks {
        presentation.play_to(run, tick + 1);
        mixer.add(&Mix::of_shown(presentation));
    }

    for ticks_left in (0..FADE_TICKS + RING_TICKS).rev() {
        let gain = f32::from(ticks_left.saturating_sub(RING_TICKS)) / f32::from(FADE_TICKS);
        let mut mix = Mix::of_shown(presentation);
        mix.cues = Default::default();
        for voice in &mut mix.loops {
            voice.gain *= gain;
        }
        mixer.add(&mix);
    }
    to_wav(&mixer.track)
}
