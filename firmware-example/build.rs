//! Picks the board for the target, and passes on the settings in the environment.

use std::path::PathBuf;
use std::{env, fs};

fn main() {
    let board = match env::var("TARGET").unwrap().as_str() {
        "thumbv7em-none-eabihf" => "m4",
        "thumbv6m-none-eabi" => "m0",
        "riscv32imac-unknown-none-elf" => "rv32",
        other => panic!("no board has the target {other}; use firmware-example/build"),
    };
    println!("cargo::rustc-check-cfg=cfg(board, values(\"m4\", \"m0\", \"rv32\"))");
    println!("cargo::rustc-cfg=board=\"{board}\"");

    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let settings = format!(
        "const NODES: usize = {};\nconst EDGES: usize = {};\nconst FINGERPRINT: Option<u32> = {:?};\n",
        setting("GKNN_NODES").unwrap_or(128),
        setting("GKNN_EDGES").unwrap_or(256),
        setting("GKNN_FINGERPRINT"),
    );
    fs::write(out.join("settings.rs"), settings).unwrap();

    println!("cargo::rerun-if-changed=memory");
    fs::copy(format!("memory/{board}.x"), out.join("memory.x")).unwrap();
    fs::copy("memory/layout.x", out.join("layout.x")).unwrap();
    // cortex-m-rt looks here for the names of interrupt handlers, and this firmware has none.
    fs::write(out.join("device.x"), "").unwrap();
    println!("cargo::rustc-link-search={}", out.display());
    if board == "rv32" {
        println!("cargo::rustc-link-arg=-Tmemory.x");
    }
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rustc-link-arg=-Tlayout.x");
    if let Some(address) = setting("GKNN_MODEL_ADDRESS") {
        println!("cargo::rustc-link-arg=--defsym=_model_start={address}");
    }
}

/// A number from the environment, in decimal or with `0x`.
fn setting(name: &str) -> Option<u32> {
    println!("cargo::rerun-if-env-changed={name}");
    let text = env::var(name).ok()?;
    let number = text
        .strip_prefix("0x")
        .map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16));
    Some(number.unwrap_or_else(|_| panic!("{name} is `{text}`, which is no number")))
}
