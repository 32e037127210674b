//! `render`: a moment of a run as a picture, or its sound.

use std::{path::PathBuf, sync::Arc};

use bevy::math::DVec3;
use serde_json::json;

use super::Context;
use crate::{
    content::{
        Error, Result,
        image::{Image, MAX_SIDE},
    },
    render::{Colours, Look, Renderer, Warp},
    scene::{Show, camera::Camera},
    sim::replay::Replay,
    sound::{Mix, load_bank, mixer::Mixer},
};

/// A sheet's columns and rows.
const SHEET: (usize, usize) = (2, 3);

#[derive(clap::Args)]
pub struct Options {
    map: String,
    /// The run to show [default: the author's, else the route follower's, else a car at rest]
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Also show this run, as a ghost
    #[arg(long, value_name = "FILE")]
    ghost: Option<PathBuf>,
    /// The moment, in hundredths of a second from the start; past the run's end, its last
    #[arg(long, default_value_t = 0, value_name = "N")]
    tick: u32,
    /// Six moments of the run on one sheet, each of this size
    #[arg(long, conflicts_with = "tick")]
    sheet: bool,
    #[arg(long, default_value = "640x360", value_name = "WxH", value_parser = size)]
    size: (usize, usize),
    #[command(flatten)]
    look: LookOptions,
    /// Look from one point to another, in metres, with no HUD. In the city mode the view is always level
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", value_parser = camera, allow_hyphen_values = true)]
    camera: Option<Camera>,
    /// Look from the bonnet
    #[arg(long, conflicts_with = "camera")]
    bonnet: bool,
    /// A .png file, or a .wav file for the sound of the whole run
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
        Renderer::new(Look { colours: self.colours, textures: !self.no_textures, warp: self.warp })
    }
}

pub fn size(text: &str) -> std::result::Result<(usize, usize), String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| format!("expected a size such as 1280x720, with each side from 1 to {MAX_SIDE}"))
}

fn camera(text: &str) -> std::result::Result<Camera, &'static str> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f64| number.abs() < 1e5)).collect();
    let numbers = numbers
        .filter(|numbers| numbers.len() == 6)
        .ok_or("expected six numbers: where it is, then what it looks at")?;
    let (from, to) = (DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..]));
    // Looking straight down puts the north at the top.
    Ok(Camera::looking(from, to - from, DVec3::new(0.0, 1.0, -1e-6), 0.7))
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let make = match options.out.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
        Some("png") => picture,
        Some("wav") => recording,
        _ => return Err(Error::in_file(options.out.display(), "expected a name that ends in .png or .wav")),
    };
    let (file, course) = context.open(&options.map)?;
    let run = match &options.replay {
        Some(path) => Replay::read_current(&context.read(path)?, &course)?,
        None => Replay::showcase(&context.loader(), &file, &course),
    };
    let mut show = Show::new(&course, run.setup.clone());
    show.bonnet_camera = options.bonnet;
    if let Some(path) = &options.ghost {
        show.ghosts.push(Arc::new(Replay::read(&context.read(path)?)?));
    }
    context.save(&options.out, &make(context, &mut show, &run, options)?)?;
    let tick = show.race.tick();
    context.output.row(
        json!({ "path": options.out.to_string_lossy(), "tick": tick }),
        format_args!("{}: tick {tick}", options.out.display()),
    );
    Ok(())
}

fn recording(context: &Context, show: &mut Show, run: &Replay, _: &Options) -> Result<Vec<u8>> {
    let bank = load_bank(&context.loader())?;
    let mut mixer = Mixer::new(&bank);
    for &input in &run.inputs {
        show.step(input);
        mixer.add(&Mix::of(show));
    }
    // The last sounds ring on while the rest fades.
    for tick in (0..150_u8).rev() {
        let mut mix = Mix { cues: Default::default(), ..Mix::of(show) };
        mix.loops.iter_mut().for_each(|voice| voice.gain *= f32::from(tick.saturating_sub(100)) / 50.0);
        mixer.add(&mix);
    }
    mixer.to_wav()
}

fn picture(_: &Context, show: &mut Show, run: &Replay, options: &Options) -> Result<Vec<u8>> {
    let (width, height) = options.size;
    let (columns, rows) = if options.sheet { SHEET } else { (1, 1) };
    let mut renderer = options.look.renderer();
    if (width * columns).max(height * rows) > MAX_SIDE {
        return Err(Error::new(format!("a sheet of frames this size is past the limit of {MAX_SIDE} pixels a side")));
    }
    let (mut picture, mut frame) = (Image::filled(width * columns, height * rows, 0), Image::filled(width, height, 0));
    for index in 0..columns * rows {
        let moment = run.ticks() * (2 * index as u32 + 1) / (2 * columns * rows) as u32;
        show.play_to(run, if options.sheet { moment } else { options.tick });
        let mut scene = show.scene(1.0);
        if let Some(camera) = options.camera {
            scene.look_from(camera)?;
            scene.hud = None;
        }
        renderer.draw(&scene, &mut frame);
        picture.paste(&frame, index % columns * frame.width, index / columns * frame.height);
    }
    picture.to_png()
}
