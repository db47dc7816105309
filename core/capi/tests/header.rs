//! Keeps `include/gknn.h` in step with the source.

use std::path::Path;

#[test]
fn the_header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap())
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);
    let path = folder.join("include/gknn.h");
    if std::env::var_os("GKNN_REWRITE").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(
        std::fs::read(path).unwrap() == generated,
        "run `GKNN_REWRITE=1 cargo test` in core/capi"
    );
}
