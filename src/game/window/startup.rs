//! Opens the window, or says what this machine lacks.

use std::{
    any::Any,
    panic::{self, AssertUnwindSafe},
};

use bevy::{
    app::PluginGroupBuilder,
    log::{Level, LogPlugin},
    prelude::*,
    render::pipelined_rendering::PipelinedRenderingPlugin,
    tasks::block_on,
    winit::WinitSettings,
};
use bevy_egui::EguiPlugin;

use crate::{
    content::{Error, Result},
    game::logging::log_layer,
};

const NO_DISPLAY: &str = "cannot open a window: there is no display.
Start the game from a desktop session (DISPLAY or WAYLAND_DISPLAY must name one), or with `xvfb-run`.
A desktop also needs: sudo apt install libxcursor1 libxi6 libxrandr2 libxkbcommon-x11-0
The other commands need no display; see `overdraw --help`.";

const NO_VULKAN: &str = "cannot show the picture: no Vulkan driver was found.
On Debian or Ubuntu: sudo apt install libvulkan1 mesa-vulkan-drivers (these also work without a GPU).
Elsewhere, install your graphics card's Vulkan driver, or Mesa's lavapipe.";

const GPU_ADVICE: &str =
    "Update its Vulkan driver, or choose another device with WGPU_ADAPTER_NAME.
WGPU_ADAPTER_NAME=llvmpipe chooses Mesa's lavapipe, which needs no GPU.";

/// Adds Bevy's and egui's plugins.
pub(crate) fn open(app: &mut App) -> Result<()> {
    if !has_vulkan_driver() {
        return Err(Error::new(NO_VULKAN));
    }

    // Bevy has no way to report a missing display or a failing GPU but a panic.
    let opened = catch_panic(|| {
        app.add_plugins(plugins());
    });
    if let Err(cause) = opened {
        return Err(explain_failure(app, &cause));
    }

    app.add_plugins(EguiPlugin::default());
    Ok(())
}

fn has_vulkan_driver() -> bool {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::Instance::new(descriptor);
    let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    !adapters.is_empty()
}

fn plugins() -> PluginGroupBuilder {
    let window = Window {
        title: "Overdraw".into(),
        name: Some("overdraw".into()),
        resolution: (1280, 720).into(),
        ..default()
    };
    DefaultPlugins
        .set(WindowPlugin {
            primary_window: Some(window),
            ..default()
        })
        .set(ImagePlugin::default_nearest())
        .set(LogPlugin {
            level: Level::WARN,
            filter: "wgpu=error,bevy_render=error".into(),
            custom_layer: log_layer,
            ..default()
        })
        // Drawing on another thread would show each picture a frame late.
        .disable::<PipelinedRenderingPlugin>()
}

/// Bevy connects to the display before it starts the GPU, and adds `WinitSettings` between the two.
fn explain_failure(app: &App, cause: &str) -> Error {
    if app.world().contains_resource::<WinitSettings>() {
        Error::new(format!(
            "cannot show the picture: the GPU could not be started: {cause}\n{GPU_ADVICE}"
        ))
    } else {
        Error::new(NO_DISPLAY)
    }
}

/// Runs some work. If it panics, the message is returned and not printed.
fn catch_panic(work: impl FnOnce()) -> std::result::Result<(), String> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    panic::set_hook(hook);
    outcome.map_err(|payload| panic_message(&*payload).into())
}

fn panic_message(payload: &(dyn Any + Send)) -> &str {
    if let Some(message) = payload.downcast_ref::<String>() {
        message
    } else {
        payload.downcast_ref().copied().unwrap_or("no reason given")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_after_the_display_has_opened_is_blamed_on_the_gpu() {
        let mut app = App::new();
        let message = explain_failure(&app, "no event loop").to_string();
        assert!(message.contains("there is no display"), "{message}");

        app.init_resource::<WinitSettings>();
        let message = explain_failure(&app, "out of memory").to_string();
        assert!(message.contains("GPU could not be started: out of memory"));
    }
}
