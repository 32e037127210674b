//! RON as people write it, and edits that keep its comments.

use std::fs;

use overdraw::{
    content::{
        Loader, Name, Result, Source,
        library::Asset,
        map::Map,
        patch::rewrite,
        planar,
        source::to_ron,
        stunt::{
            map::{Piece, StuntMap},
            road::Step,
            tuning::Tuning,
        },
    },
    store::{career::Career, files_in, settings::Settings},
    world::stunt::draft::revise,
};
use proptest::{collection::vec, prelude::*, sample::select};
use serde::de::IgnoredAny;

use crate::support::{SPRINT, build, library, refusal, root, seeded};

fn case(name: &str) -> String {
    fs::read_to_string(root().join(format!("tests/cases/{name}.ron"))).unwrap()
}

fn source(text: &str) -> Source {
    Source::new("test.ron", text)
}

fn map(text: &str) -> Map {
    Map::parse(&source(text)).unwrap_or_else(|error| panic!("{error}"))
}

fn map_error(text: &str) -> String {
    Map::parse(&source(text)).unwrap_err().to_string()
}

fn read_asset<T: Asset>(text: &str) -> Result<T> {
    T::read(&Loader::new(&library()), &source(text))
}

fn tuning(text: &str) -> Tuning {
    read_asset(text).unwrap_or_else(|error| panic!("{error}\nin {text}"))
}

fn tuning_error(text: &str) -> String {
    read_asset::<Tuning>(text).unwrap_err().to_string()
}

fn written(value: &impl serde::Serialize) -> String {
    to_ron(value, 0).unwrap()
}

/// The text as the tuning panel saves it after a change, which must then load with that change.
fn save_tuning(text: &str, change: impl Fn(&mut Tuning)) -> String {
    let old = tuning(text);
    let mut new = old.clone();
    change(&mut new);
    let saved = rewrite(text, &written(&old), &written(&new)).unwrap();
    assert_eq!(written(&tuning(&saved)), written(&new), "{saved}");
    saved
}

/// The message holds one error, at `place`, which is `LINE:COLUMN`.
#[track_caller]
fn assert_error(error: &str, place: &str, expected: &str) {
    let first_line = error.lines().next().unwrap();
    assert!(
        first_line.starts_with(&format!("test.ron:{place}: ")) && first_line.contains(expected),
        "expected `{expected}` at {place}:\n{error}"
    );
    assert_eq!(error.matches("test.ron:").count(), 1, "{error}");
}

#[test]
fn a_tuning_may_have_attributes_comments_and_raw_names_round_like() {
    assert_eq!(tuning(&case("type-attribute")).gravity, 22.0);

    let stunt = written(&tuning(r#"StuntTuning(like: "stunt")"#));
    for text in [
        &case("comment-after-like"),
        r##"(r#like: r#"stunt"#)"##,
        r#"StuntTuning /* ( */ (like: "stunt", engine: Engine /* ( */ ())"#,
        r#"#![schema = "a(b"] #![enable(explicit_struct_names)] StuntTuning(like: "stunt")"#,
    ] {
        assert_eq!(written(&tuning(text)), stunt, "{text}");
    }
}

#[test]
fn a_file_tells_its_kind_past_attributes_and_comments() {
    for text in [
        &case("type-attribute"),
        "/* CarTuning( /* ( */ */ StuntTuning /* x */ (",
        "#![enable(\n  implicit_some,\n)]\n// (\nr#StuntTuning()",
    ] {
        assert_eq!(source(text).root_name(), "StuntTuning");
    }
    assert_eq!(source("(gravity: 1)").root_name(), "");
}

#[test]
fn a_tuning_inherits_into_some() {
    let load = |rivals: &str| {
        let text = format!(r#"CarTuning(like: "kart", rivals: {rivals})"#);
        written(&read_asset::<planar::Tuning>(&text).unwrap())
    };
    let plain = load("(easy: (mistakes: 7))");
    assert!(plain.contains("mistakes: 7"));
    assert_eq!(load("Some((easy: (mistakes: 7)))"), plain);
    assert_eq!(load("Some(Levels(easy: Level(mistakes: 7)),)"), plain);
}

#[test]
fn a_slip_in_a_tuning_is_not_blamed_on_like() {
    let error = tuning_error(&case("like-and-two-commas"));
    assert_error(&error, "3:17", "one too many");

    let slips = [
        ("like: \"stunt\"\ngravity: 9", "2:7", "a comma after this"),
        ("like: \"stunt\",\nair: (braking: 1,", "3:18", "file ends"),
        ("like: \"stunt\",\nlike: \"licar\"", "3:1", "is repeated"),
    ];
    for (fields, place, expected) in slips {
        let error = tuning_error(&format!("StuntTuning(\n{fields})"));
        assert_error(&error, place, expected);
    }
}

#[test]
fn some_may_be_written_in_any_way_or_left_out() {
    let text = case("some-medals");
    build(&text);
    let Map::Stunt(expected) = map(&text) else {
        panic!("not a stunt map");
    };
    assert_eq!(expected.medals.unwrap().silver, 2.0);

    let fields = "gold: 1, silver: 2, bronze: 3";
    for medals in [
        format!("({fields})"),
        format!("Some({fields})"),
        format!("Medals({fields})"),
        format!("Some /**/ (Medals({fields},),)"),
    ] {
        let respelled = text.replace(&format!("Some(({fields}))"), &medals);
        assert_eq!(map(&respelled), Map::Stunt(expected.clone()));
    }
    assert_eq!(
        map("Rally(start: Some((1, .5, 3.)), shore: Some(9,))"),
        map("Rally(start: (1, 0.5, 3), shore: 9)")
    );
}

#[test]
fn every_shipped_map_loads_as_other_programs_write_ron() {
    let mut files = files_in(&root().join("maps")).unwrap();
    files.retain(|path| path.extension().is_some_and(|ending| ending == "ron"));
    assert!(files.len() > 20);

    for path in files {
        let original = Map::parse(&Source::read(&path).unwrap()).unwrap();
        let named = ron::ser::PrettyConfig::new().struct_names(true);
        assert_eq!(map(&ron::to_string(&original).unwrap()), original);
        assert_eq!(
            map(&ron::ser::to_string_pretty(&original, named).unwrap()),
            original
        );
    }
}

#[test]
fn progress_loads_as_standard_ron() {
    let text = "Career(season: Some(Season(rivals: Hard, rounds: 2, points: (1,2,3,4,5,6,7,8))))";
    let career: Career = source(text).parse().unwrap();
    assert_eq!(career.season.unwrap().rounds, 2);
}

#[test]
fn a_repeated_key_is_named_however_it_is_spelled() {
    assert_error(
        &map_error(&case("repeated-key")),
        "1:57",
        "`\"a\"` is repeated",
    );

    let district = r#"(pavement: "a", floor: "b")"#;
    let letters = format!("City(districts: {{'a': {district},\n'\\x61': {district}}})");
    assert_error(&map_error(&letters), "2:1", "is repeated");
    let groups = "Stunt(groups: {\"a\": [], /* } */\nr#\"a\"#: []})";
    assert_error(&map_error(groups), "2:1", "is repeated");
    let field = "Stunt(laps: 2,\nlaps: 3)";
    assert_error(&map_error(field), "2:1", "`laps` is repeated");

    let keys = r#"("a", "b", "c", "d")"#;
    let settings = format!("(controls: {{Brake: {keys},\nBrake: {keys}}})");
    let error = source(&settings).parse::<Settings>().unwrap_err();
    assert_error(&error.to_string(), "2:1", "`Brake` is repeated");
}

#[test]
fn a_key_may_be_used_again_in_another_map() {
    let text = r#"(one: {"a": (a: 1), "b": {"a": (a: 2), "b": "a"}}, two: {"a": 1})"#;
    assert!(source(text).parse::<IgnoredAny>().is_ok());
}

#[test]
fn a_decimal_where_a_whole_number_is_needed_is_named() {
    let slips = [
        (&*case("decimal-laps"), "1:13", "3.0"),
        ("Rally(laps: 0.5)", "1:13", "0.5"),
        ("Rally(laps: .5)", "1:13", ".5"),
        ("Rally(laps: 1e1)", "1:13", "1e1"),
        ("Rally(order: Some(2.))", "1:19", "2."),
        ("Stunt(pieces: [Block(at: (1, 2, -3.5))])", "1:33", "-3.5"),
    ];
    for (text, place, found) in slips {
        let expected = format!("expected a whole number, found {found}");
        assert_error(&map_error(text), place, &expected);
    }
    let both = map_error("Rally(laps: 2.0, ratio: 99)");
    assert!(
        both.contains("found 2.0") && both.contains("found 99"),
        "{both}"
    );
}

#[test]
fn a_slip_of_punctuation_is_named_where_it_was_made() {
    let slips = [
        (
            "Stunt(\nlaps: 2 // two\n\nsea: true)",
            "2:7",
            "a comma after",
        ),
        ("Stunt(\ntitle: \"A,\nabout: \"B\")", "2:8", "closing quote"),
        ("Stunt(\n/* laps: 2,\nsea: true)", "2:1", "no `*/`"),
        ("Stunt(\npieces: [Route([])),\n)", "2:19", "does not match"),
        ("", "1:1", "the file is empty"),
        ("// Stunt()\n", "1:1", "only comments"),
        ("Stunt(\npieces: [,])", "2:10", "one too many"),
        ("Stunt(\npieces: []\n// end\n", "2:10", "file ends"),
        ("Stunt((\nsea: true,\nlaps: 2,,\n))", "3:9", "one too many"),
        ("Stunt((\nsea: yes,\n))", "2:6", "`true` or `false`"),
    ];
    for (text, place, expected) in slips {
        assert_error(&map_error(text), place, expected);
    }
}

#[test]
fn an_error_about_a_name_points_at_its_use_and_not_at_a_comment() {
    let fields = "/* \"moor\" */\nenvironment: r\"moor\",";
    let error = refusal(SPRINT.replace("Stunt(", &format!("Stunt({fields}")));
    assert_error(&error, "2:14", "moor.ron");
}

#[test]
fn text_that_looks_like_a_number_is_written_whole_after_a_quote_as_a_letter() {
    assert_eq!(written(&('"', "1.0,", 2.0)), "('\"', \"1.0,\", 2)\n");
}

#[test]
fn saving_a_tuning_keeps_a_comment_before_a_comma() {
    let saved = save_tuning(&case("comment-before-comma"), |tuning| {
        tuning.magnet_pull = 7.0;
    });
    let expected = case("comment-before-comma").replace("\n)", "\n    magnet_pull: 7,\n)");
    assert_eq!(saved, expected);
}

#[test]
fn saving_a_tuning_adds_fields_outside_comments() {
    let text = "(\n  like: \"stunt\",\n  /* one\n  // two */\n  magnet_pull: 1 // last\n)";
    let saved = save_tuning(text, |tuning| tuning.gravity = 9.0);
    assert_eq!(saved, text.replace("  /* one", "  gravity: 9,\n  /* one"));

    let text = "(like: \"stunt\", drift: (degrees: (5, /* lock */ 20)) /* , */)";
    let saved = save_tuning(text, |tuning| {
        tuning.drift.degrees[1] = 30.0;
        tuning.fan.lift = 4.0;
    });
    let expected =
        "(like: \"stunt\", drift: (degrees: (5, /* lock */ 30)), /* , */ fan: (lift: 4))";
    assert_eq!(saved, expected);
}

const ATTRIBUTES: &[&str] = &[
    "",
    "#![type = \"a(\"]",
    "#![enable(implicit_some, unwrap_newtypes,)]\n#![schema = r#\"/*\"#]",
    "// top\n#![enable(explicit_struct_names)]",
];

/// What may lie between two tokens. Each `@` becomes a number that tells the comment from the others.
const GAPS: &[&str] = &[
    "",
    "",
    " ",
    "\t",
    "\n",
    "\n\n  ",
    "\r\n    ",
    "/*@*/",
    " /* @ , ) \" /* ] */ */ ",
    "\n/* @\n// */\n",
    " // @ , ( \"\n",
    "\n    // @ */\r\n    ",
];

/// A person's way of laying out a file.
#[derive(Clone, Debug)]
struct Layout {
    attributes: &'static str,
    gaps: Vec<&'static str>,
    choices: Vec<usize>,
}

impl Layout {
    /// The template's tokens have spaces between them. `?` is a trailing comma that may be left out.
    /// `<NAME` and `>` enclose a variant's struct, which may have its own brackets, and its name.
    fn apply(&self, template: &str) -> String {
        let mut choices = self.choices.iter().cycle();
        let mut closers = Vec::new();
        let mut text = self.attributes.to_owned();
        for (index, word) in template.split_whitespace().enumerate() {
            text += &self.gaps[index % self.gaps.len()].replace('@', &format!("<{index}>"));
            let choice = *choices.next().unwrap();
            if let Some(name) = word.strip_prefix('<') {
                text += ["", "(", &format!("{name}(")][choice];
                closers.push(["", ")", "),"][choice]);
            } else {
                text += match word {
                    ">" => closers.pop().unwrap(),
                    "?" => ["", ",", ","][choice],
                    _ => word,
                };
            }
        }
        text
    }
}

fn layouts() -> impl Strategy<Value = Layout> {
    let parts = (
        select(ATTRIBUTES),
        vec(select(GAPS), 1..40),
        vec(0..3_usize, 1..20),
    );
    parts.prop_map(|(attributes, gaps, choices)| Layout {
        attributes,
        gaps,
        choices,
    })
}

fn comment_numbers(text: &str) -> Vec<&str> {
    let tails = text.split('<').skip(1);
    tails.map(|tail| tail.split('>').next().unwrap()).collect()
}

const TUNING: &str = r#"StuntTuning ( gravity : 22. , like : r"stunt" ,
    engine : Engine ( push : [ ( 0 , 30 ) , ( 2e2 , .5 ? ) ? ] ? ) , r#air : ( braking : 3 ? ) ? )"#;

const TUNING_EDITS: &[fn(&mut Tuning)] = &[
    |tuning| tuning.gravity = 9.5,
    |tuning| tuning.magnet_pull = 1.0,
    |tuning| tuning.engine.push[1][1] = 2.0,
    |tuning| tuning.engine.push.push([300.0, 0.0]),
    |tuning| tuning.engine.reverse_kmh = 11.0,
    |tuning| tuning.air.levelling = 0.25,
    |tuning| tuning.surfaces.ice.grip = 0.125,
];

const MAP: &str = r##"Stunt ( <StuntMap title : r#"a"//,)"# , order : Some ( 0x10 ? ) ,
    medals : Some ( <Medals gold : 1 , silver : 2 , bronze : 3 ? > ) , pieces : [
    Road ( <Road at : ( 10 , 2 , 60 ) , steps : [ Straight ( 80 ? ) ,
    Left ( <Turn degrees : 90 , radius : 40.0 , bank : 5 ? > ) , Finish ? ] ? > ) ,
    Block ( <Blocks at : ( 1 , 0 , 1 ) , flip : false ? > ) ? ] ? > )"##;

type MapEdit = fn(&mut StuntMap);

fn steps(pieces: &mut [Piece]) -> &mut Vec<Step> {
    match &mut pieces[0] {
        Piece::Road(road) => &mut road.steps,
        other => panic!("not a road: {other:?}"),
    }
}

/// Each can follow those before it.
const MAP_EDITS: &[MapEdit] = &[
    |map| map.title = "/* \" ".into(),
    |map| map.about = "New".into(),
    |map| map.order = None,
    |map| map.medals.as_mut().unwrap().bronze = 4.5,
    |map| map.medals = None,
    |map| map.environment = Name::like("desert"),
    |map| {
        if let Step::Left(turn) = &mut steps(&mut map.pieces)[1] {
            turn.bank = 0.0;
            turn.rise = 2.0;
        }
    },
    |map| steps(&mut map.pieces)[0] = Step::Straight(70.0),
    |map| steps(&mut map.pieces).insert(0, Step::Checkpoint),
    |map| steps(&mut map.pieces).truncate(2),
    |map| steps(&mut map.pieces).push(Step::Width(9.0)),
    |map| map.pieces.truncate(1),
    |map| map.pieces.push(Piece::Route(vec![[1.0, 2.0, 3.0]])),
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_tuning_in_any_layout_loads_and_is_saved_with_every_comment(
        layout in layouts(),
        edits in proptest::sample::subsequence(TUNING_EDITS, 0..=TUNING_EDITS.len()),
    ) {
        let text = layout.apply(TUNING);
        let plain = r#"(like: "stunt", gravity: 22, engine: (push: [(0, 30), (200, 0.5)]), air: (braking: 3))"#;
        prop_assert_eq!(written(&tuning(&text)), written(&tuning(plain)));

        let saved = save_tuning(&text, |tuning| edits.iter().for_each(|edit| edit(tuning)));
        prop_assert_eq!(comment_numbers(&saved), comment_numbers(&text));
        prop_assert!(saved.starts_with(layout.attributes));
    }

    #[test]
    fn a_map_in_any_layout_loads_and_is_saved_as_it_was_edited(
        layout in layouts(),
        edits in proptest::sample::subsequence(MAP_EDITS, 0..=MAP_EDITS.len()),
    ) {
        let text = layout.apply(MAP);
        let plain = Layout { attributes: "", gaps: vec![""], choices: vec![0] }.apply(MAP);
        prop_assert_eq!(map(&text), map(&plain));

        let Map::Stunt(old) = map(&text) else { panic!("not a stunt map") };
        let mut new = old.clone();
        edits.iter().for_each(|edit| edit(&mut new));
        let saved = revise(&text, &old, &new).unwrap();
        prop_assert_eq!(map(&saved), Map::Stunt(new));
        prop_assert_eq!(&revise(&text, &old, &old).unwrap(), &text);
    }

    #[test]
    fn a_file_cut_or_mistyped_anywhere_loads_or_gets_an_error_with_a_place(
        layout in layouts(),
        place in any::<prop::sample::Index>(),
        typed in select(&["", ",", "(", ")", "]", "\"", "'", "/*", ".", ":", "é", "r#", "#"][..]),
        removed in select(&[0, 1, 2, 10_000][..]),
    ) {
        for template in [MAP, TUNING] {
            let mut text = layout.apply(template);
            let start = place.index(text.len());
            text.replace_range(start..(start + removed).min(text.len()), typed);
            let errors = [Map::parse(&source(&text)).err(), read_asset::<Tuning>(&text).err()];
            for error in errors.into_iter().flatten() {
                prop_assert!(error.to_string().starts_with("test.ron:"), "{}", error);
            }
        }
    }
}
