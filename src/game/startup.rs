//! Opens the window, or says what this machine lacks.

use std::panic;

use bevy::{
    log::{Level, LogPlugin},
    prelude::*,
    tasks::block_on,
};
use bevy_egui::EguiPlugin;

use crate::content::{Error, Result};

const NO_DISPLAY: &str = "cannot open a window: there is no display.
Start the game from a desktop session (DISPLAY or WAYLAND_DISPLAY must name one), or with `xvfb-run`.
A desktop also needs: sudo apt install libxcursor1 libxi6 libxrandr2 libxkbcommon-x11-0
The other commands need no display; see `overdraw --help`.";

const NO_VULKAN: &str = "cannot show the picture: no Vulkan driver was found.
On Debian or Ubuntu: sudo apt install libvulkan1 mesa-vulkan-drivers (these also work without a GPU).
Elsewhere, install your graphics card's Vulkan driver, or Mesa's lavapipe.";

pub fn open_window() -> Result<App> {
    let window = Window {
        title: "Overdraw".into(),
        name: Some("overdraw".into()),
        resolution: (1280, 720).into(),
        ..default()
    };
    let plugins = DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        })
        .set(ImagePlugin::default_nearest())
        .set(LogPlugin {
            level: Level::WARN,
            filter: "wgpu=error,bevy_render=error".into(),
            custom_layer: super::tools::report::log_layer,
            ..default()
        })
        // Drawing on another thread would show each picture a frame late.
        .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
    if !has_driver() {
        return Err(Error::new(NO_VULKAN));
    }
    let mut app = App::new();
    // Bevy has no way to report a missing display but a panic.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let opened = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        app.add_plugins(plugins);
    }));
    panic::set_hook(hook);
    opened.map_err(|_| Error::new(NO_DISPLAY))?;
    app.add_plugins(EguiPlugin::default());
    Ok(app)
}

fn has_driver() -> bool {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    !block_on(instance.enumerate_adapters(wgpu::Backends::all())).is_empty()
}
