//! Progress on standard error: a bar on a terminal, and a few plain lines anywhere else.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use gknn_trainer::evaluate::Progress;
use gknn_trainer::train::Epoch;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The exit status that shells give a program ended by Ctrl-C.
const QUIT_STATUS: i32 = 130;
/// About how many lines stand in for a bar.
const LINES: usize = 10;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Console {
    bar: ProgressBar,
    warnings: Mutex<BTreeSet<String>>,
}

impl Console {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{prefix} {pos}/{len} {bar:20} {elapsed} {wide_msg}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        Self {
            bar: bar.with_finish(ProgressFinish::AndClear),
            warnings: Mutex::default(),
        }
    }

    /// From now on, a first Ctrl-C asks training to stop, and a second quits.
    pub fn catch_interrupt(&self) {
        let bar = self.bar.downgrade();
        let caught = ctrlc::set_handler(move || {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(QUIT_STATUS);
            }
            let say = || {
                crate::note("stopping to save the best model so far; Ctrl-C again quits without it")
            };
            bar.upgrade().map_or_else(say, |bar| bar.suspend(say));
        });
        if let Err(cause) = caught {
            self.warn(&format!("Ctrl-C will not save the model: {cause}"));
        }
    }

    fn show(&self, unit: &'static str, done: usize, total: usize, detail: String) {
        if !self.bar.is_hidden() {
            self.bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            self.bar.set_prefix(unit);
            self.bar.set_message(detail);
        } else if done == 1 || (done > 0 && done.is_multiple_of(total.div_ceil(LINES))) {
            crate::note(format!("{unit} {done}/{total}  {detail}").trim_end());
        }
    }
}

impl Progress for Console {
    fn epoch(&self, epoch: &Epoch) {
        let mut detail = format!("loss {:.4}", epoch.loss);
        // With no validation graphs, both figures are 0.
        if epoch.validation_loss > 0.0 || epoch.validation_accuracy > 0.0 {
            detail += &format!(
                "  validation accuracy {:.1}%",
                100.0 * epoch.validation_accuracy
            );
        }
        self.show("epoch", epoch.number, epoch.most, detail);
    }

    fn runs(&self, done: usize, total: usize) {
        self.show("run", done, total, String::new());
    }

    fn warn(&self, message: &str) {
        if self
            .warnings
            .lock()
            .is_ok_and(|mut said| said.insert(message.to_owned()))
        {
            self.bar.suspend(|| crate::warn(message));
        }
    }

    fn interrupted(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}
