//! A bug report: a folder with all that is needed to see the same frame again.

use std::{
    env::consts::{ARCH, OS},
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::ValueEnum;

use super::{save, settings::Settings, unique_name};
use crate::{
    content::{Result, image::Image, name::shell_quoted, source::to_ron},
    render::{Look, Quality, Renderer},
    scene::Presentation,
    sim::{Input, Race, Setup, driver::drive, replay::Replay, script},
    world::Course,
};

#[derive(Clone)]
pub struct Report {
    /// `MODE/NAME` or a path.
    pub map: String,
    pub course: Arc<Course>,
    pub setup: Setup,
    /// For each seat, up to the moment of the report.
    pub inputs: Vec<Vec<Input>>,
    pub settings: Settings,
    /// The frame's width and height.
    pub size: [usize; 2],
    /// What the frame was drawn in, which automatic resolution may have lowered.
    pub quality: Quality,
}

impl Report {
    pub fn new_folder(player_folder: &Path) -> PathBuf {
        player_folder.join("reports").join(unique_name())
    }

    pub fn save(&self, folder: &Path, log: &str) -> Result<()> {
        let save_text = |name: &str, text: &str| save(&folder.join(name), text.as_bytes());
        save_text("log.txt", log)?;
        save_text("settings.ron", &to_ron(&self.settings, 2)?)?;
        for (seat, inputs) in self.inputs.iter().enumerate() {
            let name = match seat {
                0 => "inputs.txt".into(),
                _ => format!("inputs-{}.txt", seat + 1),
            };
            save_text(&name, &script::write(&self.setup, inputs))?;
        }
        save_text("README.txt", &self.readme())?;

        // These come last because they run the race again, and after a crash it may crash again.
        let run = self.simulate();
        save(&folder.join("run.replay"), &run.to_bytes()?)?;
        save(&folder.join("picture.png"), &self.draw_end(&run).to_png()?)
    }

    fn simulate(&self) -> Replay {
        let mut race = Race::new(&self.course, self.setup.clone());
        let ticks = self.inputs[0].len() as u32;
        drive(&mut race, &mut self.inputs.clone(), ticks, |_| {})
    }

    /// The frame at the moment of the report.
    fn draw_end(&self, run: &Replay) -> Image {
        let mut presentation = Presentation::new(&self.course, self.setup.clone());
        presentation.play_to(run, run.ticks());

        let [width, height] = self.size;
        let mut picture = Image::filled(width, height, 0);
        let look = Look {
            quality: self.quality,
            ..self.settings.look()
        };
        Renderer::new(look).draw(&presentation.scene(0, 1.0), &mut picture);
        picture
    }

    fn readme(&self) -> String {
        format!(
            "Overdraw {} on {OS} {ARCH}. In this folder, this draws picture.png again:\n\n{}\n",
            env!("CARGO_PKG_VERSION"),
            self.render_command()
        )
    }

    fn render_command(&self) -> String {
        let [width, height] = self.size;
        let mut parts = vec![
            format!("overdraw render {}", shell_quoted(&self.map)),
            format!("--replay run.replay --tick {}", self.inputs[0].len()),
            format!("--size {width}x{height}"),
            format!("--quality {}", option_value(self.quality)),
            format!("--colours {}", option_value(self.settings.colours)),
            format!("--warp {}", option_value(self.settings.warp)),
        ];
        if !self.settings.textures {
            parts.push("--no-textures".into());
        }
        if let Some(livery) = &self.settings.livery {
            parts.push(format!("--livery {}", shell_quoted(livery)));
        }
        parts.push("--out again.png".into());
        parts.join(" ")
    }
}

/// How a value is spelled on the command line.
fn option_value(value: impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map(|value| value.get_name().to_owned())
        .unwrap_or_default()
}
