//! `list`: every map, in playing order.

use serde_json::json;

use super::Context;
use crate::content::{Error, Result, library::NO_CONTENT_HINT, map::MapId};

pub fn run(context: &Context) -> Result<()> {
    for card in context.all_maps() {
        let name = card.id.to_string();
        let fields = json!({
            "name": name,
            "mode": card.id.mode.name(),
            "title": card.title,
            "about": card.about,
            "ends": card.ends,
        });
        let text = format!("{name:<25} {:<21} {}", card.title, card.about);
        context.output.row(fields, text);
    }

    // A build may carry no maps on purpose, but it always carries the assets.
    if context.library.lacks_the_games_assets() && MapId::all(&context.loader()).is_empty() {
        return Err(Error::new(format!("there are no maps; {NO_CONTENT_HINT}")));
    }
    Ok(())
}
