//! The choice of quality, and the CRT look.

use fearless_simd::Level;
use overdraw::{
    content::image::Image,
    render::{Colours, Quality, crt::Crt},
    store::{Saved, settings::Settings},
};
use proptest::prelude::*;

use super::{Rig, legible_home};
use crate::support::{rounds, seeded};

#[test]
fn the_menu_shows_the_quality_that_is_drawn_and_choosing_full_always_gives_it() {
    let home = legible_home();
    let mut rig = Rig::in_menu(home.path(), "SETTINGS");
    let says_classic = |rig: &Rig| rig.words.iter().any(|(words, _)| words == "CLASSIC");
    assert!(rig.shows("AUTOMATIC") && !says_classic(&rig));

    for row in ["QUALITY", "COLOURS", "CRT LOOK"] {
        rig.click(row);
        assert!(says_classic(&rig), "{row}");
        assert_eq!(
            rig.profile().settings.look().drawn_quality(),
            Quality::Classic
        );

        rig.click("QUALITY");
        let saved = Settings::load(home.path()).unwrap();
        assert_eq!(
            (saved.quality, saved.colours, saved.crt),
            (Quality::Full, Colours::Full, false)
        );
    }
}

fn brightness(pixels: &[u32]) -> f32 {
    let channels = pixels
        .iter()
        .flat_map(|pixel| pixel.to_le_bytes().into_iter().take(3));
    channels.map(f32::from).sum::<f32>() / (3 * pixels.len()) as f32
}

#[test]
fn a_crt_has_scanlines_and_bloom_and_is_about_as_bright() {
    let mut crt = Crt::default();
    for scale in 2..=6 {
        let screen = crt.draw(&Image::filled(9, 9, 0xff80_8080), scale, Level::new());
        let row = |y: usize| brightness(&screen.pixels[y * screen.width..][..screen.width]);
        assert!(row(scale - 1) < 0.7 * row((scale - 1) / 2));
        assert!((120.0..145.0).contains(&brightness(&screen.pixels)));
    }

    let left_half_white = Image::from_fn(16, 4, |x, _| if x < 8 { u32::MAX } else { 0xff00_0000 });
    let screen = crt.draw(&left_half_white, 3, Level::new());
    assert!(brightness(&[screen.at(25, 4)]) > 10.0);
    assert_eq!(screen.at(40, 4), 0xff00_0000);
}

proptest! {
    #![proptest_config(seeded(rounds(30)))]

    #[test]
    fn a_crt_draws_the_same_on_any_processor_and_after_any_frame(
        width in 1..40usize,
        height in 1..9usize,
        scale in 2..7usize,
        seed in any::<u32>(),
    ) {
        let frame = Image::from_fn(width, height, |x, y| seed.wrapping_mul((x * 97 + y + 1) as u32));
        let mut used = Crt::default();
        used.draw(&Image::filled(height, width, seed), 3, Level::new());
        let mut fresh = Crt::default();
        prop_assert!(used.draw(&frame, scale, Level::new()) == fresh.draw(&frame, scale, Level::fallback()));
    }
}
