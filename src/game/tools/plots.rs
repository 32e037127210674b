//! The tools' plots.

use std::ops::RangeInclusive;

use bevy_egui::egui::Ui;
use egui_plot::{AxisHints, Line, Plot};

use super::panel::WIDTH;

/// A plot that cannot be dragged or zoomed. It always shows `x_range`, and y from 0 to 1.
pub(super) fn fixed_plot(name: &str, height: f32, x_range: RangeInclusive<f64>) -> Plot<'static> {
    let y_axis = AxisHints::new_y()
        .min_thickness(28.0)
        .label_spacing(9.0..=12.0)
        .formatter(|score_or_time, _| format!("{}", score_or_time.value as f32));
    Plot::new(name)
        .height(height)
        .width(WIDTH - 32.0)
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .custom_y_axes(vec![y_axis])
        .include_x(*x_range.start())
        .include_x(*x_range.end())
        .include_y(0.0)
        .include_y(1.0)
}

/// Lines that share a plot, under its title.
pub(super) fn line_plot(
    ui: &mut Ui,
    title: &str,
    height: f32,
    seconds: RangeInclusive<f64>,
    lines: impl IntoIterator<Item = Line<'static>>,
) {
    ui.label(title);
    fixed_plot(title, height, seconds).show(ui, |plot| {
        for line in lines {
            plot.line(line);
        }
    });
}
