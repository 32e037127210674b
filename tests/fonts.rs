//! Titles in other scripts. Japanese needs the font that `scripts/packages test` installs.

use bevy::math::IRect;
use overdraw::content::{
    Loader,
    font::{Font, ROWS},
};

use crate::support::library;

fn font() -> Font {
    Font::load(&Loader::new(&library())).unwrap()
}

/// A file in the form of release 0.1.0, with no `lookalikes` and nothing beyond ASCII.
fn old_font() -> Font {
    ron::from_str(r##"Font(glyphs: {'A': "# # # # # # #", '?': "# # # # # . #"})"##).unwrap()
}

fn picture(font: &Font, text: &str) -> Vec<IRect> {
    font.scaled_runs(text, 2).collect()
}

#[track_caller]
fn assert_each_has_its_own_picture(font: &Font, letters: &str) {
    let mut seen = vec![picture(font, "?"), Vec::new()];
    for letter in letters.chars() {
        let drawn = picture(font, &letter.to_string());
        assert!(!seen.contains(&drawn), "{letter} is missing or repeated");
        seen.push(drawn);
    }
}

#[test]
fn the_games_font_has_whole_alphabets_in_both_cases() {
    let font = font();
    let punctuation: String = ('!'..='~')
        .filter(|&mark| mark.is_ascii_punctuation() && mark != '?')
        .collect();
    for alphabet in [
        "абвгдеёжзийклмнопрстуфхцчшщъыьэюяґєіїўђјљњћџ",
        "αβγδεζηθικλμνξοπρστυφχψω",
        "abcdefghijklmnopqrstuvwxyzäåæçðñöøüþßłœ",
        &punctuation,
    ] {
        for letters in [alphabet.into(), alphabet.replace('ß', "ẞ").to_uppercase()] {
            assert_eq!(letters.chars().find(|&letter| !font.has(letter)), None);
            assert_each_has_its_own_picture(&font, &letters);
        }
    }
}

#[test]
fn accents_with_no_room_are_left_off() {
    let font = font();
    assert_eq!(picture(&font, "Łódź"), picture(&font, "ŁODZ"));
    assert_eq!(picture(&font, "δρόμος"), picture(&font, "ΔΡΟΜΟΣ"));
    assert_ne!(picture(&font, "≠"), picture(&font, "="));
}

#[test]
fn an_accent_that_is_stored_apart_joins_its_letter() {
    let font = font();
    let apart = "и\u{306}か\u{3099}q\u{301}";
    assert_eq!(picture(&font, apart), picture(&font, "йがq"));
    assert_eq!(font.width(apart), font.width("йがq"));
}

#[test]
fn japanese_comes_from_the_system() {
    assert_each_has_its_own_picture(&font(), "峠の夜道ドトリフかが");
}

#[test]
fn japanese_keeps_to_its_width_and_its_line_at_every_size() {
    let font = font();
    let title = "峠の夜道ドリフト";
    assert_eq!(font.width(title), 79);
    for scale in 1..=12 {
        let runs = font.scaled_runs(title, scale);
        let ink = runs.fold(IRect::EMPTY, |all, run| all.union(run));
        let line = IRect::new(0, 0, 79 * scale, ROWS as i32 * scale);
        assert_eq!(line.inflate(2 * scale).union(ink), line.inflate(2 * scale));
        assert!(ink.height() > line.height(), "at {scale}");
    }
    assert!(font.runs(title).all(|[x, y, _]| x < 82 && y < 12));
}

#[test]
fn an_old_font_file_borrows_cyrillic_and_greek() {
    assert_each_has_its_own_picture(&old_font(), "ждийяδλωæø");
}

#[test]
fn a_letter_that_no_font_has_is_a_question_mark() {
    let font = font();
    assert_eq!(picture(&font, "\u{10ffff}\u{7}"), picture(&font, "??"));
}

#[test]
fn a_title_allocates_only_when_it_is_first_drawn() {
    let font = font();
    let title = "Ночь Łódź 峠の夜道 \u{10ffff}";
    font.width(title);
    let counts = allocation_counter::measure(|| {
        for scale in 1..=4 {
            assert!(font.scaled_runs(title, scale).count() > 0);
        }
    });
    assert_eq!(counts.count_total, 0);
}
