//! `cup`: the route follower plays cups of the campaign straight through, as a player would.

use serde_json::json;

use super::Context;
use crate::{
    content::{
        Error, Result,
        campaign::{Campaign, Cup},
        error::suggestion,
        library::Company,
        map::{MapId, MapSummary},
        medals::Medal,
    },
    scene::standings::ordinal,
    sim::{
        Race, Rivals, Setup,
        classification::{Competitor, classify, solo_rivals},
        driver::{self, PATIENCE_TICKS, Skill},
        loaded_map::LoadedMap,
        series::Series,
    },
};

/// The gap of a run that has no result, in percent.
const UNFINISHED_GAP: f64 = 100.0;

#[derive(clap::Args)]
pub struct Options {
    /// A cup's title, or its first word [default: all cups]
    #[arg(value_name = "CUP")]
    cups: Vec<String>,
    /// Drive as a new player would: 200 ms late, with on-off keys
    #[arg(long)]
    new_player: bool,
    #[arg(long, default_value = "medium")]
    rivals: Rivals,
    /// Chooses the traffic, the items and the driver's wanderings
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let loader = context.loader();
    let maps = MapId::all(&loader);
    let campaign = Campaign::load(&loader)?.fitted_to(|id| maps.contains(id));
    let mut cups: Vec<&Cup> = campaign.cups.iter().collect();
    if !options.cups.is_empty() {
        cups = options
            .cups
            .iter()
            .map(|name| find(&campaign, name))
            .collect::<Result<_>>()?;
    }
    context.for_each(&cups, |cup| play(context, &campaign, cup, options));
    Ok(())
}

fn find<'a>(campaign: &'a Campaign, name: &str) -> Result<&'a Cup> {
    let is_named = |cup: &&Cup| {
        let first_word = cup.title.split_whitespace().next().unwrap_or_default();
        cup.title.eq_ignore_ascii_case(name) || first_word.eq_ignore_ascii_case(name)
    };
    campaign.cups.iter().find(is_named).ok_or_else(|| {
        let hint = suggestion(name, campaign.cups.iter().map(|cup| &*cup.title));
        Error::new(format!("the campaign has no cup `{name}`{hint}"))
    })
}

fn play(context: &Context, campaign: &Campaign, cup: &Cup, options: &Options) -> Result<()> {
    let maps = cup.maps.iter().map(MapId::to_string).collect();
    let mut series = Series::new(cup.title.clone(), maps, campaign.championship.points);
    let mut gaps = Vec::new();
    loop {
        gaps.push(play_round(context, &mut series, options)?);
        if series.is_last_round() {
            break;
        }
        series.begin_next_round();
    }

    let standings = series.standings();
    let ahead = standings
        .iter()
        .take_while(|total| !total.latest.who.is_player());
    let place = ahead.count() + 1;
    let points = standings[place - 1].points;
    let gap = gaps.iter().sum::<f64>() / gaps.len() as f64;
    let table: Vec<_> = (standings.iter())
        .map(|total| json!({ "name": total.latest.name, "points": total.points }))
        .collect();
    context.output.row(
        json!({ "cup": cup.title, "place": place, "points": points, "gap_percent": gap, "standings": table }),
        format_args!("{}: place {place} on {points} points, {gap:.1}% from gold", cup.title),
    );
    Ok(())
}

/// Returns the run's gap to gold.
fn play_round(context: &Context, series: &mut Series, options: &Options) -> Result<f64> {
    let mut loader = context.loader();
    loader.company = Company::Cup;
    let LoadedMap { file, course, .. } = LoadedMap::load(&loader, &series.maps[series.round])?;
    let card = &course.card;
    let setup =
        Setup::against(&course, options.rivals, options.seed).with_grid(&series.grid(), card);
    let skill = if options.new_player {
        Skill::NEW_PLAYER
    } else {
        Skill::good_on(card)
    };
    let Some(mut drivers) = driver::followers(&course, &setup, skill) else {
        return Err(file.source.error("the map has no route to follow"));
    };

    let mut race = Race::new(&course, setup);
    let result = driver::drive(&mut race, &mut drivers, PATIENCE_TICKS, |_| {}).score_or_time();
    series.results = classify(
        &race,
        &solo_rivals(&course, options.rivals, 1, options.seed),
    );

    let own = series
        .results
        .iter()
        .find(|placing| placing.who == Competitor::Player(0));
    let place = own.map_or(1, |placing| placing.place);
    let gap = result.map_or(UNFINISHED_GAP, |result| gap_percent(card, result));
    let shown = result.map_or("no finish".into(), |result| {
        card.measure.show(result).to_string()
    });
    let field: Vec<_> = (series.results.iter())
        .map(|placing| json!({ "name": placing.name, "result": placing.score_or_time }))
        .collect();
    context.output.row(
        json!({
            "name": card.id.to_string(),
            "place": place,
            "result": result,
            "medal": result.and_then(|result| card.medal_for(result)).map(Medal::name),
            "gap_percent": gap,
            "field": field,
        }),
        format_args!(
            "    {:<26} {}  {shown:>9}  {gap:+.1}%",
            card.id.to_string(),
            ordinal(place).to_string().to_lowercase()
        ),
    );
    Ok(gap)
}

/// How far a result falls short of gold, as a percentage of that.
fn gap_percent(card: &MapSummary, result: u32) -> f64 {
    card.medals.map_or(0.0, |medals| {
        let [(_, gold), ..] = medals.targets();
        100.0 * card.measure.shortfall(result, gold) as f64 / f64::from(gold)
    })
}
