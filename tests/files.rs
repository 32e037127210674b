//! Files as people really save them, and files that are wrong.

use std::{fs, path::Path};

use overdraw::{
    content::{Source, image::Image},
    sim::script,
};

use crate::support::{SPRINT, build, inputs, refusal, root, try_build, with_files};

/// The text with a byte order mark, with CRLF, in UTF-16 of each byte order, and with extra spacing.
fn as_saved(text: &str) -> [Vec<u8>; 5] {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let spaced = format!("\n\n{}\n\n", text.replace(' ', " \t"));
    [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        spaced.into(),
    ]
}

#[test]
fn a_bom_crlf_utf16_and_spacing_change_nothing() {
    let map = format!("// Café\n{SPRINT}\n");
    for bytes in as_saved(&map) {
        assert_eq!(
            try_build(bytes).unwrap().fingerprints,
            build(&map).fingerprints
        );
    }
    let text = "# Flat out\n0-2 throttle\n0.5 - 1 STEER -1 # left\n";
    for bytes in as_saved(text) {
        assert_eq!(
            script::parse(&Source::new("script", bytes)).unwrap(),
            inputs("0-2 throttle; 0.5-1 steer -1")
        );
    }
}

#[test]
fn an_error_names_the_place_shows_the_line_and_says_what_was_expected() {
    let cases = [
        ("lasp: 2", "2:1", "did you mean `laps`?"),
        ("ground: concrete", "2:9", "did you mean `Concrete`?"),
        ("laps: 0", "2:7", "expected a number from 1 to 99, found 0"),
        (
            "medals: (gold: NaN, silver: 1, bronze: 1)",
            "2:16",
            "found NaN",
        ),
        (
            "medals: (gold: 1,5, silver: 1, bronze: 1)",
            "2:",
            "not a comma",
        ),
        ("title: “Hi”", "2:8", "straight quotes"),
        ("environment: \"Meadow\"", "2:14", "did you mean `meadow`?"),
        ("environment: \"../tuning/stunt\"", "2:", "with no folder"),
    ];
    for (line, place, expected) in cases {
        let error = refusal(SPRINT.replace("Stunt(", &format!("Stunt(\n{line},\n")));
        assert!(
            error.starts_with(&format!("test.ron:{place}"))
                && error.contains(line)
                && error.contains(expected),
            "{error}"
        );
    }
}

#[test]
fn a_script_range_includes_its_start_and_not_its_end_and_later_lines_win() {
    let steering: Vec<i8> = inputs("0.05-0.09 steer 1; 0.07-0.08 steer -1")
        .iter()
        .map(|input| input.steer)
        .collect();
    assert_eq!(steering, [0, 0, 0, 0, 0, 127, 127, -127, 127]);
}

#[test]
fn a_wrong_script_line_says_what_is_wrong() {
    let cases = [
        ("0-1 throtle", "did you mean `throttle`"),
        ("0,5-1 brake", "not a comma"),
        ("2-1 brake", "ends before it starts"),
        ("0-1 steer", "needs a value"),
        ("0-1 steer 2", "from -1 to 1"),
        ("0-9999 brake", "from 0 to 7200"),
        ("brake", "FROM-TO"),
    ];
    for (line, expected) in cases {
        let error = script::parse(&Source::new("s", format!("\n{line}")))
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("s:2:") && error.contains(expected),
            "{error}"
        );
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let error = with_files(
        &[("maps/stunt/big.ron", &vec![b' '; (16 << 20) + 1])],
        "stunt/big",
    )
    .err()
    .unwrap();
    assert!(error.to_string().contains("limit of 16 MiB"));
}

#[test]
fn a_sky_and_a_floor_may_be_pngs_of_any_size() {
    let meadow = fs::read_to_string(root().join("assets/environments/meadow.ron")).unwrap();
    let environment = meadow
        .replacen("sky: (", "sky: (picture: \"red\", ", 1)
        .replacen("floor: \"meadow\"", "floor: \"blue\"", 1);
    let [red, blue] =
        [0xff00_00ff, 0xffff_0000].map(|pixel| Image::filled(37, 11, pixel).to_png().unwrap());
    let files: [(&str, &[u8]); 3] = [
        ("assets/environments/meadow.ron", environment.as_bytes()),
        ("assets/textures/red.png", &red),
        ("assets/textures/blue.png", &blue),
    ];
    let course = with_files(&files, "stunt/first-light").unwrap();
    let picture = crate::pictures::view_from(&course, [-600.0, 30.0, 0.0], [-700.0, 30.0, 0.0]);
    let red_pixels = picture.pixels.iter().filter(|&&pixel| pixel == 0xff00_00ff);
    assert!(red_pixels.count() > 5000);
    assert!(matches!(
        picture.at(160, 179).to_le_bytes(),
        [0..20, 0..20, 200..=255, _]
    ));
}

#[test]
fn each_folder_imports_only_from_those_above_it() {
    const ORDER: [&str; 10] = [
        "platform", "content", "world", "sim", "scene", "render", "sound", "store", "game", "cli",
    ];
    fn sources(folder: &Path) -> Vec<std::path::PathBuf> {
        let entries = fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        entries
            .flat_map(|path| {
                if path.is_dir() {
                    sources(&path)
                } else {
                    vec![path]
                }
            })
            .collect()
    }
    for (rank, folder) in ORDER.iter().enumerate() {
        for path in sources(&root().join("src").join(folder)) {
            let text = fs::read_to_string(&path).unwrap();
            // rustfmt indents the entries of `use crate::{` by four spaces.
            let grouped = text.split("\nuse crate::{").skip(1).map(|rest| {
                rest.split("};")
                    .next()
                    .unwrap()
                    .replace("\n    ", " crate::")
            });
            let text = grouped.collect::<String>() + &text.replace("crate::{", "crate::");
            assert!(
                ORDER[rank + 1..]
                    .iter()
                    .all(|later| !text.contains(&format!("crate::{later}::"))),
                "{}",
                path.display()
            );
        }
    }
}
