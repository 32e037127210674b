//! A bug report: a folder with all that is needed to see the same frame again.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::ValueEnum;

use super::{save, settings::Settings};
use crate::{
    content::{Result, image::Image, source::to_ron},
    render::Renderer,
    scene::Show,
    sim::{Input, Race, Setup, driver::drive, script},
    world::Course,
};

#[derive(Clone)]
pub struct Report {
    /// `MODE/NAME` or a path.
    pub map: String,
    pub course: Arc<Course>,
    pub setup: Setup,
    /// Up to the moment of the report.
    pub inputs: Vec<Input>,
    pub settings: Settings,
    /// The frame's.
    pub size: [usize; 2],
}

impl Report {
    pub fn new_folder(player_folder: &Path) -> PathBuf {
        player_folder.join("reports").join(super::unique_name())
    }

    /// What cannot fail is written first, since after a crash the race may crash again.
    pub fn save(&self, folder: &Path, log: &str) -> Result<()> {
        save(&folder.join("log.txt"), log.as_bytes())?;
        save(
            &folder.join("settings.ron"),
            to_ron(&self.settings, 2)?.as_bytes(),
        )?;
        save(
            &folder.join("inputs.txt"),
            script::write(&self.setup, &self.inputs).as_bytes(),
        )?;
        save(&folder.join("README.txt"), self.notes().as_bytes())?;
        let run = drive(
            &mut Race::new(&self.course, self.setup.clone()),
            &mut self.inputs.clone(),
            self.inputs.len() as u32,
            |_| {},
        );
        save(&folder.join("run.replay"), &run.to_bytes()?)?;
        let (mut show, mut picture) = (
            Show::new(&self.course, self.setup.clone()),
            Image::filled(self.size[0], self.size[1], 0),
        );
        show.play_to(&run, run.ticks());
        Renderer::new(self.settings.look()).draw(&show.scene(1.0), &mut picture);
        save(&folder.join("picture.png"), &picture.to_png()?)
    }

    fn notes(&self) -> String {
        fn word(value: impl ValueEnum) -> String {
            value
                .to_possible_value()
                .map(|value| value.get_name().to_owned())
                .unwrap_or_default()
        }
        let (
            Self {
                size: [width, height],
                settings,
                ..
            },
            tick,
        ) = (self, self.inputs.len());
        let (colours, warp) = (word(settings.colours), word(settings.warp));
        let textures = if settings.textures {
            ""
        } else {
            " --no-textures"
        };
        let livery = settings
            .livery
            .as_ref()
            .map(|name| format!(" --livery '{name}'"))
            .unwrap_or_default();
        let (version, system, processor) = (
            env!("CARGO_PKG_VERSION"),
            std::env::consts::OS,
            std::env::consts::ARCH,
        );
        format!(
            "Overdraw {version} on {system} {processor}. In this folder, this draws picture.png again:\n\n\
             overdraw render '{}' --replay run.replay --tick {tick} --size {width}x{height} --colours {colours} --warp {warp}{textures}{livery} --out again.png\n",
            self.map.replace('\'', "'\\''")
        )
    }
}
