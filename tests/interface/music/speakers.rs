//! The game's sound through the real mixer and ALSA, into a pipe that the test reads.

#[path = "cpal/unplugged.rs"]
mod unplugged;

use std::{
    env,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use bevy::prelude::*;
use bevy_kira_audio::prelude::{AudioInstance, AudioSource, PlaybackState};
use overdraw::{
    game::{
        self,
        audio::{
            self, PlaySound,
            device::{DeviceMonitor, DeviceState},
            sounds::Sounds,
        },
        profile::Profile,
        report::catch_panics,
    },
    sound::synth::rms,
};

use crate::{
    interface::{Rig, home, load, race_on},
    support::{assert_within, root},
};

const NO_DEVICE: &str = "";
const PIPE_DEVICE: &str =
    r#"pcm.default { type file; slave.pcm { type null }; format raw; file "PIPE" }"#;
/// Set in a child process, to the path of its pipe.
const PIPE_VARIABLE: &str = "OVERDRAW_TEST_SOUND_PIPE";
/// The left and right samples in a tick, at the 48 kHz that the device opens with.
const SAMPLES_PER_TICK: usize = 2 * 480;

/// Runs the calling test again in a process of its own, since ALSA's configuration and the panic
/// hook belong to a whole process. The parent gets the child's standard error.
fn in_child(alsa_config: &str, test: impl FnOnce(&Path)) -> Option<String> {
    if let Some(pipe) = env::var_os(PIPE_VARIABLE) {
        test(&PathBuf::from(pipe));
        return None;
    }

    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(
        Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let config = folder.path().join("alsa.conf");
    fs::write(&config, alsa_config.replace("PIPE", pipe.to_str().unwrap())).unwrap();

    let output = Command::new(env::current_exe().unwrap())
        .args(["--exact", "--nocapture", thread::current().name().unwrap()])
        .env("ALSA_CONFIG_PATH", config)
        .env(PIPE_VARIABLE, pipe)
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    let has_passed = String::from_utf8_lossy(&output.stdout).contains("1 passed");
    assert!(has_passed, "{errors}");
    Some(errors)
}

/// A car that stands on the start line, with the speakers on.
fn rig_with_speakers(home: &Path) -> Rig {
    let mut app = load(home, &[home, root()], &race_on("stunt/sprint"));
    app.add_plugins((
        AssetPlugin::default(),
        game::plugin,
        audio::plugin,
        catch_panics,
    ));
    Rig::start(app)
}

/// Plays until the effects are loaded and the countdown has died away.
fn warm_up(rig: &mut Rig, pipe: &mut File) {
    rig.until("the effects", |rig| !rig.get::<Sounds>().bank.is_empty());
    listen(rig, pipe, 600);
}

/// Opening for writing too means that neither end waits for the other.
fn open_pipe(path: &Path) -> File {
    File::options().read(true).write(true).open(path).unwrap()
}

/// Runs the game in step with the device, and gives what was played.
fn listen(rig: &mut Rig, pipe: &mut File, ticks: usize) -> Vec<f32> {
    let mut samples = vec![0.0; ticks * SAMPLES_PER_TICK];
    for tick in samples.chunks_mut(SAMPLES_PER_TICK) {
        rig.frames(1);
        pipe.read_exact(bytemuck::cast_slice_mut(tick)).unwrap();
    }
    samples
}

fn cue(rig: &mut Rig, name: &'static str, count: usize) {
    let sounds = vec![PlaySound::named(name); count];
    rig.app.world_mut().write_message_batch(sounds);
}

fn peak(samples: &[f32]) -> f32 {
    samples
        .iter()
        .fold(0.0, |peak, sample| sample.abs().max(peak))
}

/// The number of things that would pile up if sounds were never cleared away.
fn backlog(rig: &Rig) -> usize {
    rig.get::<Assets<AudioSource>>().len() + rig.get::<Assets<AudioInstance>>().len()
}

#[test]
fn the_engine_cues_and_music_are_heard_and_a_pile_of_cues_does_not_clip() {
    in_child(PIPE_DEVICE, |pipe| {
        let mut pipe = open_pipe(pipe);
        let home = home();
        let mut rig = rig_with_speakers(home.path());
        warm_up(&mut rig, &mut pipe);
        let engine = listen(&mut rig, &mut pipe, 100);
        assert_within(rms(&engine).into(), 0.02, 0.1);
        let backlog_before = backlog(&rig);

        // In phase, these would reach about three times full scale. They may start in different buffers, so the
        // lower bound is only that they are louder than one.
        cue(&mut rig, "go", 12);
        assert_within(peak(&listen(&mut rig, &mut pipe, 300)).into(), 0.3, 0.99);
        let recovered = listen(&mut rig, &mut pipe, 100);
        assert_within((rms(&recovered) / rms(&engine)).into(), 0.9, 1.1);
        assert!(backlog(&rig) <= backlog_before + 1);

        rig.app
            .world_mut()
            .resource_mut::<Profile>()
            .settings
            .engine_volume = 0;
        listen(&mut rig, &mut pipe, 100);
        assert!(rms(&listen(&mut rig, &mut pipe, 50)) < 0.005);

        rig.app.world_mut().resource_mut::<Profile>().settings.music = true;
        rig.until("the tune", |rig| rig.get::<Sounds>().tune.is_some());
        listen(&mut rig, &mut pipe, 200);
        assert_within(rms(&listen(&mut rig, &mut pipe, 200)).into(), 0.015, 0.06);
    });
}

#[test]
fn with_no_device_there_is_one_notice_and_nothing_piles_up() {
    let errors = in_child(NO_DEVICE, |_| {
        let home = home();
        let mut rig = rig_with_speakers(home.path());
        assert!(rig.has_said("No sound device"));
        rig.until("the effects", |rig| !rig.get::<Sounds>().bank.is_empty());

        for _ in 0..200 {
            cue(&mut rig, "gate", 1);
            rig.frames(1);
        }
        assert_eq!(backlog(&rig), 1, "only the heartbeat's silence is kept");
        assert!(rig.get::<Messages<PlaySound>>().len() < 10);
    });
    assert_eq!(errors.unwrap_or_default(), "");
}

#[test]
fn a_device_that_stops_is_noticed_and_is_used_again_when_it_returns() {
    in_child(PIPE_DEVICE, |pipe| {
        let mut pipe = open_pipe(pipe);
        let home = home();
        let mut rig = rig_with_speakers(home.path());
        warm_up(&mut rig, &mut pipe);
        assert!(!rig.get::<Sounds>().lacks_device);

        rig.until("the notice", |rig| rig.has_said("device has stopped"));
        rig.frames(5);
        let backlog_before = backlog(&rig);
        for _ in 0..200 {
            cue(&mut rig, "gate", 1);
            rig.frames(1);
        }
        assert_eq!(backlog(&rig), backlog_before);

        listen(&mut rig, &mut pipe, 200);
        assert!(!rig.get::<Sounds>().lacks_device);
        cue(&mut rig, "go", 4);
        assert!(peak(&listen(&mut rig, &mut pipe, 100)) > 0.5);
    });
}

#[test]
fn a_panic_in_the_sound_backend_is_no_crash_but_any_other_is() {
    let errors = in_child(NO_DEVICE, |_| {
        let home = home();
        let _rig = rig_with_speakers(home.path());
        let reports = home.path().join("reports");

        assert!(thread::spawn(unplugged::fail_to_reopen).join().is_err());
        assert!(!reports.exists());

        assert!(thread::spawn(|| panic!("a real fault")).join().is_err());
        assert!(reports.exists());
    });
    if let Some(errors) = errors {
        assert_eq!(errors.matches("Overdraw has crashed").count(), 1);
        assert!(!errors.contains("DeviceNotAvailable"), "{errors}");
    }
}

#[test]
fn a_slow_device_and_a_suspended_machine_are_not_taken_for_a_lost_device() {
    let playing = PlaybackState::Playing { position: 0.0 };
    let mut monitor = DeviceMonitor::default();
    for _ in 0..300 {
        monitor.observe(playing, 0.01);
    }
    monitor.observe(playing, 3600.0);
    assert_eq!(monitor.state, DeviceState::Playing);
}
