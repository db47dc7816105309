//! What the journeys share: the built `gknn`, and the data that is kept outside the repository.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

/// The top of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("tests/ has a parent")
}

/// A path under `shared`, the folder of public data and reference values beside the repository
/// (or at `GKNN_SHARED`). Without it the test is skipped, visibly.
///
/// # Panics
/// If the path is missing while `GKNN_REQUIRE_SHARED` is set.
pub fn shared(path: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("GKNN_SHARED").map_or(root().join("../shared"), PathBuf::from);
    let path = folder.join(path);
    if path.exists() {
        return Some(path);
    }
    assert!(
        std::env::var_os("GKNN_REQUIRE_SHARED").is_none(),
        "{} is missing",
        path.display()
    );
    // The test harness hides `eprintln!`, but not the stream itself.
    let _ = writeln!(std::io::stderr(), "SKIPPED: {} is missing", path.display());
    None
}

/// The `gknn` program, built on first use with the tests' own profile.
pub fn program() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        let profile = if cfg!(debug_assertions) {
            "--profile=dev"
        } else {
            "--profile=release"
        };
        let built = Command::new("cargo")
            .args([
                "build",
                profile,
                "--workspace",
                "--bin",
                "gknn",
                "--message-format=json",
            ])
            .current_dir(root())
            .output()
            .expect("cargo runs");
        assert!(
            built.status.success(),
            "{}",
            String::from_utf8_lossy(&built.stderr)
        );
        serde_json::Deserializer::from_slice(&built.stdout)
            .into_iter::<serde_json::Value>()
            .find_map(|message| message.ok()?["executable"].as_str().map(PathBuf::from))
            .expect("cargo names the program")
    });
    &PROGRAM
}

/// The arguments of a command, of mixed types: `&[&"train", &path]`.
pub type Arguments<'a> = &'a [&'a dyn AsRef<OsStr>];

/// Runs `gknn`.
pub fn run(arguments: Arguments) -> Output {
    Command::new(program())
        .args(arguments)
        .output()
        .expect("gknn runs")
}

/// The standard output of a `gknn` command that must succeed.
pub fn succeed(arguments: Arguments) -> String {
    let output = run(arguments);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).expect("the output is text")
}

/// The result of a `gknn` command that must succeed, run with `--json`.
pub fn json(arguments: Arguments) -> serde_json::Value {
    serde_json::from_str(&succeed(&[arguments, &[&"--json"]].concat())).expect("one JSON object")
}

/// The message of a `gknn` command that must end with the exit status `status`.
pub fn fail(status: i32, arguments: Arguments) -> String {
    let output = run(arguments);
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{message}");
    message
}

/// Trains a model into `folder`, with options as they are typed.
pub fn train(data: &Path, folder: &Path, options: &str) -> PathBuf {
    let model = folder.join("a model, trained.gknn");
    let options: Vec<&str> = options.split_whitespace().collect();
    let mut arguments: Vec<&dyn AsRef<OsStr>> = vec![&"train", &data, &"-o", &model];
    arguments.extend(options.iter().map(|option| option as &dyn AsRef<_>));
    succeed(&arguments);
    model
}
