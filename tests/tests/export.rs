//! `gknn export`, judged by the compilers and tools that read its files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use gknn_tests::{Arguments, fail, root, succeed};
use gknn_trainer::model::Model;
use serde_json::json;

const CLASSES: [&str; 3] = ["say \"hi\" */ /* \\", "naïve ??/ é1a", "COUNT"];
const LABELS: [&str; 10] = [
    "C",
    "c",
    "N+",
    "N-",
    "N plus",
    "a b",
    "a_b",
    "*",
    "NAMES",
    "水\u{202E}x",
];

fn example_model() -> PathBuf {
    root().join("firmware-example/minimal/model.gknn")
}

fn export(model: &Path, format: &str, output: &Path, more: Arguments) {
    let arguments: Arguments = &[&"export", &model, &"--format", &format, &"-o", &output];
    succeed(&[arguments, more].concat());
}

/// The standard output of a program that must succeed, run in `folder`.
fn tool(folder: &Path, command: &str) -> Vec<u8> {
    let output = Command::new("sh")
        .args(["-c", command])
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{command}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// Trains a model whose names are awkward in source code.
fn awkward_model(folder: &Path) -> PathBuf {
    let line = |number: usize| {
        let nodes =
            [0, 1, 5].map(|step| json!({ "label": LABELS[(number + step) % LABELS.len()] }));
        json!({ "class": CLASSES[number % 3], "nodes": nodes, "edges": [[0, 1], [1, 2]] })
            .to_string()
            + "\n"
    };
    let (data, model) = (folder.join("data.jsonl"), folder.join("awkward.gknn"));
    fs::write(&data, (0..60).map(line).collect::<String>()).unwrap();
    succeed(&[
        &"train",
        &data,
        &"-o",
        &model,
        &"--preset",
        &"paper",
        &"--epochs",
        &"1",
    ]);
    model
}

#[test]
fn source_compiles_beside_another_models_and_means_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let path = awkward_model(folder);
    for (format, ending) in [("c", "h"), ("rust", "rs")] {
        export(
            &path,
            format,
            &folder.join(format!("odd.{ending}")),
            &[&"--name", &"odd", &"--nodes", &"50", &"--edges", &"70"],
        );
        export(
            &example_model(),
            format,
            &folder.join(format!("other.{ending}")),
            &[],
        );
    }

    let model = Model::read(&path).unwrap();
    let core = model.core();
    assert_eq!(
        (core.class_count(), core.label_names().count()),
        (CLASSES.len(), LABELS.len())
    );
    let label = |name| core.label(name).unwrap().0;
    let mut expected = format!(
        "{} {} {} {} {} {} {}\n",
        core.fingerprint(),
        core.scratch_bytes(50, 70),
        label("c"),
        label("N-"),
        label("a_b"),
        LABELS.len(),
        fs::read(example_model()).unwrap().len()
    );
    expected.extend(
        core.class_names()
            .chain(core.label_names())
            .map(|name| format!("{name}\n")),
    );
    let expected = [expected.as_bytes(), model.bytes()].concat();

    let c = r#"
        #include <stdio.h>
        #include "odd.h"
        #include "other.h"
        #include "odd.h"
        int main(void) {
            printf("%lu %d %d %d %d %d %d\n", (unsigned long)ODD_FINGERPRINT, ODD_SCRATCH_BYTES, ODD_LABEL_c,
                   ODD_LABEL_N_minus, ODD_LABEL_a_b, ODD_LABEL_COUNT, (int)sizeof MODEL_BYTES);
            for (int i = 0; i < ODD_CLASS_COUNT; i++) puts(ODD_CLASS_NAMES[i]);
            for (int i = 0; i < ODD_LABEL_COUNT; i++) puts(ODD_LABEL_NAMES[i]);
            return fwrite(ODD_BYTES, sizeof ODD_BYTES, 1, stdout) != 1;
        }
    "#;
    fs::write(folder.join("main.c"), c.trim_end().to_owned() + "\n").unwrap();
    let cc = "cc -std=c99 -Wall -Wextra -Wpedantic -Werror";
    assert_eq!(
        tool(
            folder,
            &format!("{cc} -c -x c odd.h && {cc} main.c && ./a.out")
        ),
        expected
    );

    let rust = r#"
        include!("odd.rs");
        mod other;
        fn main() {
            println!("{ODD_FINGERPRINT} {ODD_SCRATCH_BYTES} {ODD_LABEL_c} {ODD_LABEL_N_minus} {ODD_LABEL_a_b} {ODD_LABEL_COUNT} {}",
                     other::MODEL_BYTES.len());
            ODD_CLASS_NAMES.iter().chain(&ODD_LABEL_NAMES).for_each(|name| println!("{name}"));
            std::io::Write::write_all(&mut std::io::stdout(), &ODD_BYTES).unwrap();
        }
    "#;
    fs::write(folder.join("main.rs"), rust).unwrap();
    let rustc = "rustc --edition 2024 --deny warnings";
    assert_eq!(
        tool(
            folder,
            &format!("{rustc} --crate-type lib odd.rs && {rustc} main.rs && ./main")
        ),
        expected
    );
}

#[test]
fn objcopy_reads_hex_back_at_its_address() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    // The second is odd, and the model crosses a 64 KB boundary from it.
    for address in ["00020000", "0800ffd3"] {
        export(
            &example_model(),
            "hex",
            &folder.join("m.hex"),
            &[&"--address", &format!("0x{address}")],
        );
        let read = tool(folder, "objcopy -I ihex -O binary m.hex m.bin && cat m.bin");
        assert_eq!(read, fs::read(example_model()).unwrap());
        let sections = String::from_utf8(tool(folder, "objdump -b ihex -h m.hex")).unwrap();
        assert!(
            sections
                .lines()
                .any(|line| line.contains(".sec1") && line.contains(address)),
            "{sections}"
        );
    }
}

#[test]
fn uf2_follows_its_specification() {
    let folder = tempfile::tempdir().unwrap();
    let (path, model) = (
        folder.path().join("m.uf2"),
        fs::read(example_model()).unwrap(),
    );
    let nrf52840: Arguments = &[&"--address", &"0xA0000", &"--family", &"0xada52840"];
    for (options, address, family) in [
        (&[][..], 0x1002_0000, 0xE48B_FF56),
        (nrf52840, 0xA_0000, 0xADA5_2840),
    ] {
        export(&example_model(), "uf2", &path, options);
        let (file, mut payload) = (fs::read(&path).unwrap(), Vec::<u8>::new());
        let blocks = model.len().div_ceil(256) as u32;
        assert!(blocks > 1);
        assert_eq!(file.len(), 512 * blocks as usize);
        for (number, block) in (0..).zip(file.chunks(512)) {
            let words: Vec<u32> = block
                .as_chunks()
                .0
                .iter()
                .map(|&word| u32::from_le_bytes(word))
                .collect();
            let has_family = 0x2000;
            assert_eq!(
                words[..8],
                [
                    0x0A32_4655,
                    0x9E5D_5157,
                    has_family,
                    address + 256 * number,
                    256,
                    number,
                    blocks,
                    family
                ]
            );
            assert!(block[32 + 256..508].iter().all(|&byte| byte == 0));
            assert_eq!(words[127], 0x0AB1_6F30);
            payload.extend(&block[32..32 + 256]);
        }
        assert_eq!(payload[..model.len()], model);
    }
}

#[test]
fn bad_options_are_named_and_nothing_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (model, output) = (folder.path().join("m.gknn"), folder.path().join("out"));
    fs::copy(example_model(), &model).unwrap();
    fs::write(&output, "old").unwrap();
    for (format, option, value, cause) in [
        ("c", "--name", "2 fast", "cannot start a symbol"),
        ("hex", "--address", "0xFFFFFFF0", "address space"),
        ("hex", "--address", "0x100000000", "too large"),
        ("uf2", "--address", "0x10000004", "multiple of 256"),
        ("uf2", "--family", "0xADA52840", "--address"),
    ] {
        let message = fail(
            2,
            &[
                &"export",
                &model,
                &"--format",
                &format,
                &option,
                &value,
                &"-o",
                &output,
            ],
        );
        assert!(message.contains(cause), "{message}");
    }
    assert!(
        fail(1, &[&"export", &output, &"--format", &"c", &"-o", &model])
            .contains("not a gknn model")
    );
    assert!(
        fail(2, &[&"export", &model, &"--format", &"c", &"-o", &model])
            .contains("uses this file already")
    );
    assert_eq!(fs::read(output).unwrap(), b"old");
    assert_eq!(fs::read(model).unwrap(), fs::read(example_model()).unwrap());
}

#[test]
fn the_examples_hold_current_exports() {
    let folder = tempfile::tempdir().unwrap();
    let fresh = folder.path().join("fresh");
    for (format, kept) in [
        ("rust", "firmware-example/minimal/src/model.rs"),
        ("c", "core/capi/example/model.h"),
    ] {
        export(
            &example_model(),
            format,
            &fresh,
            &[&"--nodes", &"16", &"--edges", &"16"],
        );
        assert!(
            fs::read(&fresh).unwrap() == fs::read(root().join(kept)).unwrap(),
            "run firmware-example/retrain-examples"
        );
    }
}
