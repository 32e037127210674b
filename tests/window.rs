//! The real window, under Xvfb, with real key presses.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use overdraw::store::records::Records;

use crate::support::{SPRINT, build, overdraw};

const SIZE: (usize, usize) = (1280, 720);

/// Ends its process, even if the test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    folder: tempfile::TempDir,
    display: String,
    _server: Running,
}

impl Desktop {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server
            .args([
                "-displayfd",
                "1",
                "-noreset",
                "-nolisten",
                "tcp",
                "-screen",
                "0",
                "1280x720x24",
                "-fbdir",
            ])
            .arg(folder.path());
        let mut server = Running(
            server
                .stdout(Stdio::piped())
                .spawn()
                .expect("Xvfb is needed; scripts/test installs it"),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            folder,
            display: format!(":{number}"),
            _server: server,
        }
    }

    fn game(&self) -> Command {
        let mut game = overdraw(self.folder.path());
        game.env("DISPLAY", &self.display);
        // There is no such bus, so the test leaves the real screen saver alone.
        let bus = self.folder.path().join("no-bus");
        game.env(
            "DBUS_SESSION_BUS_ADDRESS",
            format!("unix:path={}", bus.display()),
        );
        game
    }

    fn press(&self, keys: &str) {
        assert!(
            Command::new("xdotool")
                .env("DISPLAY", &self.display)
                .args(keys.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }

    /// Each pixel as blue, green, red and nothing.
    fn screen(&self) -> Vec<[u8; 4]> {
        let file = fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        file[file.len() - SIZE.0 * SIZE.1 * 4..]
            .as_chunks()
            .0
            .to_vec()
    }

    fn count(&self, rgb: u32) -> usize {
        self.screen()
            .iter()
            .filter(|pixel| pixel[..3] == rgb.to_le_bytes()[..3])
            .count()
    }
}

/// The limit is only there to end a failing test.
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(
            started.elapsed() < Duration::from_secs(120),
            "never saw {what}"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_player_picks_a_track_finishes_it_restarts_and_a_designer_breaks_and_mends_it() {
    const CHOSEN: u32 = 0xffc83c;
    const OUTLINE: u32 = 0x10142a;
    const SLATE: u32 = 0x2a325a;
    const ERROR: u32 = 0x701424;
    let desktop = Desktop::new();
    let home = desktop.folder.path();
    let path = home.join("maps/stunt/test.ron");
    let map = SPRINT.replace("Stunt(", "Stunt(order: 0,");
    overdraw::store::save(&path, map.as_bytes()).unwrap();
    let _game = Running(desktop.game().spawn().unwrap());
    let is_racing = || {
        desktop.count(CHOSEN) < 8000 && desktop.count(SLATE) < 1000 && desktop.count(OUTLINE) > 2000
    };

    wait_until("the title", || desktop.count(CHOSEN) > 40_000);
    desktop.press(
        "search --sync --name Overdraw windowfocus --sync mousemove 200 302 sleep 1 click 1",
    );
    wait_until("the modes", || desktop.count(SLATE) > 130_000);
    desktop.press("key Return");
    wait_until("the track list", || {
        (8000..30_000).contains(&desktop.count(CHOSEN)) && desktop.count(SLATE) > 10_000
    });
    desktop.press("key Return");
    wait_until("the race", is_racing);
    let at_rest = desktop.screen();
    desktop.press("keydown Up");
    wait_until("the car move", || {
        desktop
            .screen()
            .iter()
            .zip(&at_rest)
            .filter(|(now, before)| now != before)
            .count()
            > 300_000
    });
    let course = build(&map);
    let records = Records::new(home);
    wait_until("a record", || records.best(&course).unwrap().is_some());
    assert_eq!(
        records.best(&course).unwrap().unwrap().verify(&course),
        Ok(())
    );

    desktop.press("keyup Up");
    wait_until("the results", || desktop.count(CHOSEN) > 10_000);
    desktop.press("key r");
    wait_until("the restart", is_racing);

    fs::write(&path, "Stunt(oops").unwrap();
    wait_until("the error", || desktop.count(ERROR) > 10_000);
    let by_day = desktop.screen()[SIZE.0 * 150 + 20];
    overdraw::store::save(
        &path,
        map.replace("Stunt(", "Stunt(environment: \"neon\",")
            .as_bytes(),
    )
    .unwrap();
    wait_until("the mended map", || {
        desktop.count(ERROR) == 0 && desktop.screen()[SIZE.0 * 150 + 20] != by_day
    });
}

#[test]
fn two_players_drive_on_one_keyboard_in_each_mode() {
    /// The line between the views.
    const GUTTER: [u8; 3] = [0x2a, 0x14, 0x10];
    const HALF: usize = SIZE.0 * SIZE.1 / 2;

    let desktop = Desktop::new();
    // The full picture's scenery would move without the cars, and is slow in an unoptimised build.
    let settings = "(rows: 240, quality: Classic)";
    fs::write(desktop.folder.path().join("settings.ron"), settings).unwrap();
    for map in [
        "stunt/first-light",
        "highway/palm-coast",
        "city/day-shift",
        "rally/pine-loop",
    ] {
        let is_split = || {
            let middle_row = &desktop.screen()[HALF..][..SIZE.0];
            middle_row.iter().all(|pixel| pixel[..3] == GUTTER)
        };
        wait_until("the last window close", || !is_split());
        let arguments = ["play", map, "--players", "2", "--rivals", "none"];
        let _game = Running(desktop.game().args(arguments).spawn().unwrap());
        wait_until("the split screen", is_split);
        desktop.press("search --sync --name Overdraw windowfocus --sync");

        for (view, key) in [(1, "Up"), (0, "w")] {
            let at_rest = desktop.screen();
            desktop.press(&format!("keydown {key}"));
            wait_until(&format!("view {view} of {map} move"), || {
                let screen = desktop.screen();
                let pixels = screen.iter().zip(&at_rest).skip(view * HALF).take(HALF);
                pixels.filter(|(now, before)| now != before).count() > HALF / 3
            });
            desktop.press(&format!("keyup {key}"));
        }
    }
}

#[test]
fn with_no_vulkan_driver_the_game_says_how_to_get_one() {
    let desktop = Desktop::new();
    let output = desktop
        .game()
        .env("VK_DRIVER_FILES", "none")
        .env("VK_ICD_FILENAMES", "none")
        .output()
        .unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1)
            && messages.contains("mesa-vulkan-drivers")
            && !messages.contains("panicked"),
        "{messages}"
    );
}
