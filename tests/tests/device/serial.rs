//! `gknn verify` on QEMU's pseudo-terminal, when things go wrong.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use gknn_tests::{fail, json, run, succeed};
use gknn_trainer::model::Model;
use serialport::{SerialPort, TTYPort};

use crate::{EVERY_FEATURE, Settings, example_model, script, stdout_of, train, write_hubs};

/// A running M4.
struct Emulator {
    process: Child,
    port: String,
}

impl Emulator {
    fn start(
        features: &str,
        settings: Settings,
        serial: &str,
        model: Option<&Path>,
    ) -> (Self, String) {
        let firmware = stdout_of(
            script("build", settings)
                .args(["m4", features])
                .output()
                .unwrap(),
        );
        let mut command = script("emulate", settings);
        command.args(["m4", firmware.trim(), serial]).args(model);
        let mut process = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        let port = line
            .split(' ')
            .find(|word| word.starts_with("/dev/"))
            .unwrap_or_default()
            .to_owned();
        (Self { process, port }, line)
    }

    fn with(model: &Path) -> Self {
        Self::start(EVERY_FEATURE.1, &[], "pty", Some(model)).0
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // Not `Child::kill`, whose signal the script's time limit could not pass on to QEMU.
        let _ = Command::new("sh")
            .args(["-c", &format!("kill {}", self.process.id())])
            .status();
        let _ = self.process.wait();
    }
}

/// A pseudo-terminal of the test's own: the end to play a board on, and the path of the other.
fn cable() -> (TTYPort, TTYPort, String) {
    let (mut near, far) = TTYPort::pair().unwrap();
    near.set_timeout(Duration::from_secs(600)).unwrap();
    let path = far.name().unwrap();
    (near, far, path)
}

/// Copies bytes until either end closes, dropping one, changing one and adding noise now and then.
fn relay_badly(
    from: impl Read + Send + 'static,
    mut to: impl Write + Send + 'static,
    period: usize,
) {
    thread::spawn(move || {
        for (count, byte) in (1..).zip(BufReader::new(from).bytes().map_while(Result::ok)) {
            let damaged = match (count % period, count / period % 3) {
                (0, 0) => vec![],
                (0, 1) => vec![byte ^ 0x04],
                (0, _) => [b"\xFF\0noise\r\n\0\x03", &[byte][..]].concat(),
                _ => vec![byte],
            };
            if to.write_all(&damaged).is_err() {
                return;
            }
        }
    });
}

#[test]
fn the_link_recovers_from_noise_and_dropped_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let data = write_hubs(folder.path(), (2..32).map(|nodes| (nodes, nodes)));
    let emulator = Emulator::with(&example_model());
    let board = File::options()
        .read(true)
        .write(true)
        .open(&emulator.port)
        .unwrap();
    let (near, _far, port) = cable();
    relay_badly(
        near.try_clone_native().unwrap(),
        board.try_clone().unwrap(),
        500,
    );
    relay_badly(board, near, 190);
    let report = json(&[
        &"verify",
        &example_model(),
        &data,
        &"--port",
        &port,
        &"--timeout",
        &"60",
    ]);
    assert_eq!(
        ["graphs", "mismatches", "skipped"].map(|key| report[key].as_u64()),
        [30, 0, 0].map(Some)
    );
    assert!(report["resent"].as_u64().unwrap() >= 6, "{report}");
}

#[test]
fn a_silent_or_missing_port_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let data = write_hubs(folder.path(), [(3, 2)]);
    let (_near, _far, silent) = cable();
    let missing = folder.path().join("missing").display().to_string();
    for (port, cause) in [
        (silent, "no reply from the board in 1s"),
        (missing, "cannot open"),
    ] {
        let message = fail(
            1,
            &[
                &"verify",
                &example_model(),
                &data,
                &"--port",
                &port,
                &"--timeout",
                &"1",
            ],
        );
        assert!(
            message.contains(&port) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn another_model_on_the_board_is_a_mismatch() {
    let folder = tempfile::tempdir().unwrap();
    let rings = folder.path().join("rings");
    succeed(&[&"synth", &"ring", &"--graphs", &"40", &"-o", &rings]);
    let emulator = Emulator::with(&train(&rings, folder.path(), "--preset paper --epochs 1"));
    let data = write_hubs(folder.path(), [(3, 2), (5, 7)]);
    let output = run(&[
        &"verify",
        &example_model(),
        &data,
        &"--port",
        &emulator.port,
        &"--json",
    ]);
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), report["mismatches"].as_u64()),
        (Some(1), Some(2))
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("holds another model"));
}

#[test]
fn an_unusable_model_is_reported_and_the_firmware_keeps_running() {
    let folder = tempfile::tempdir().unwrap();
    let (data, flash) = (
        write_hubs(folder.path(), [(3, 2)]),
        folder.path().join("flash"),
    );
    let whole = fs::read(example_model()).unwrap();
    let written = |bytes: usize| [&whole[..bytes], &vec![0xFF; whole.len() - bytes]].concat();
    let mut too_new = whole.clone();
    too_new[4] = 9;
    for (bytes, features, greeting, detail) in [
        (written(0), EVERY_FEATURE.1, "is erased", "flash it"),
        (
            written(whole.len() / 2),
            EVERY_FEATURE.1,
            "is damaged or half-written",
            "flash it",
        ),
        (
            too_new,
            EVERY_FEATURE.1,
            "is too new",
            "version 9 and the firmware reads up to 1",
        ),
        (
            whole.clone(),
            "wl",
            "needs a missing feature",
            "build the firmware with the features",
        ),
    ] {
        fs::write(&flash, bytes).unwrap();
        assert_eq!(
            Emulator::start(features, &[], "stdio", Some(&flash)).1,
            format!("gknn: the model {greeting}\r\n")
        );
        let (emulator, _) = Emulator::start(features, &[], "pty", Some(&flash));
        let message = fail(
            1,
            &[
                &"verify",
                &example_model(),
                &data,
                &"--port",
                &emulator.port,
            ],
        );
        assert!(
            message.contains(greeting) && message.contains(detail),
            "{message}"
        );
    }
}

#[test]
fn firmware_built_for_a_fingerprint_refuses_other_names() {
    let folder = tempfile::tempdir().unwrap();
    let rings = folder.path().join("rings");
    succeed(&[&"synth", &"ring", &"--graphs", &"40", &"-o", &rings]);
    let other = train(&rings, folder.path(), "--preset paper --epochs 1");
    let fingerprint = format!(
        "{:#X}",
        Model::read(example_model()).unwrap().core().fingerprint()
    );
    for (model, state) in [
        (example_model(), "is ready"),
        (other, "has another fingerprint"),
    ] {
        let (_, greeting) = Emulator::start(
            "default",
            &[("GKNN_FINGERPRINT", &fingerprint)],
            "stdio",
            Some(&model),
        );
        assert_eq!(greeting, format!("gknn: the model {state}\r\n"));
    }
}
