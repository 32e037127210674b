//! Makes sliders for a tuning by reflection. Their ranges, units and help come from the tuning's own type.

use bevy::{
    prelude::*,
    reflect::{NamedField, ReflectMut},
};
use bevy_egui::egui::{Slider, SliderClamping, Ui};

use crate::content::tuning::Checked;

/// The last word of a field's name, and the unit that it stands for.
const UNIT_SUFFIXES: [(&str, &str); 4] = [
    ("kmh", "km/h"),
    ("metres", "m"),
    ("seconds", "s"),
    ("degrees", "°"),
];
/// A slider whose range ends above this is logarithmic.
const MAX_LINEAR_END: f64 = 5.0;

/// Draws a slider for each number of a struct, and a section for each struct in it. Returns whether any changed.
pub(super) fn struct_sliders(ui: &mut Ui, value: &mut dyn PartialReflect) -> bool {
    let fields = match value.reflect_mut() {
        ReflectMut::Struct(fields) => fields,
        // An optional section has sliders only if it is there.
        ReflectMut::Enum(option) => {
            return option
                .field_at_mut(0)
                .is_some_and(|inner| struct_sliders(ui, inner));
        }
        _ => return false,
    };
    let Some(info) = fields.get_represented_struct_info() else {
        return false;
    };

    let mut has_changed = false;
    for (index, field) in info.iter().enumerate() {
        if let Some(value) = fields.field_at_mut(index) {
            has_changed |= field_sliders(ui, field, value);
        }
    }
    has_changed
}

fn field_sliders(ui: &mut Ui, field: &NamedField, value: &mut dyn PartialReflect) -> bool {
    let name = field.name().trim_end_matches("_metres").replace('_', " ");
    let help = field.docs().unwrap_or("").trim().replace("\n ", " ");

    if let Some(checked) = field.get_attribute::<Checked>() {
        let label = match unit(field, &help) {
            Some(unit) => format!("{name} ({unit})"),
            None => name,
        };
        return number_sliders(ui, value, &label, &help, checked);
    }

    let is_absent =
        matches!(value.reflect_mut(), ReflectMut::Enum(option) if option.field_len() == 0);
    if is_absent {
        return false;
    }
    let section = ui.collapsing(name, |ui| struct_sliders(ui, value));
    section.body_returned.unwrap_or(false)
}

/// A field's help may end with `In UNIT.`, and otherwise its name may say.
fn unit<'a>(field: &NamedField, help: &'a str) -> Option<&'a str> {
    let last_sentence = help.rsplit(". ").next()?;
    if let Some(stated) = last_sentence
        .strip_prefix("In ")
        .and_then(|rest| rest.strip_suffix('.'))
    {
        return Some(stated);
    }
    let (_, unit) = UNIT_SUFFIXES
        .into_iter()
        .find(|(suffix, _)| field.name().ends_with(suffix))?;
    Some(unit)
}

/// A slider for a number, for each of a pair, or for each coordinate of a curve's points.
fn number_sliders(
    ui: &mut Ui,
    value: &mut dyn PartialReflect,
    label: &str,
    help: &str,
    checked: &Checked,
) -> bool {
    if let Some(number) = value.try_downcast_mut::<f64>() {
        let range = checked.range();
        let end = *range.end();
        let slider = Slider::new(number, range)
            .logarithmic(end > MAX_LINEAR_END)
            .smallest_positive(end / 200.0)
            .clamping(SliderClamping::Edits)
            .max_decimals(3)
            .text(label);
        return ui.add(slider).on_hover_text(help).changed();
    }

    let mut has_changed = false;
    match value.reflect_mut() {
        ReflectMut::Array(numbers) => {
            for index in 0..numbers.len() {
                if let Some(number) = numbers.get_mut(index) {
                    has_changed |= number_sliders(ui, number, label, help, checked);
                }
            }
        }
        ReflectMut::List(points) => {
            ui.label(label).on_hover_text(help);
            for index in 0..points.len() {
                if let Some(point) = points.get_mut(index) {
                    ui.horizontal(|ui| {
                        ui.spacing_mut().slider_width = 90.0;
                        has_changed |= number_sliders(ui, point, "", help, checked);
                    });
                }
            }
        }
        _ => {}
    }
    has_changed
}
