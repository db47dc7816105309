//! The flash and RAM that a model may take.

use super::TrainOptions;
use crate::Error;
use crate::model::Model;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub flash_bytes: usize,
    pub ram_bytes: usize,
}

impl Budget {
    /// The limits that the user set.
    pub fn of(options: &TrainOptions) -> Self {
        Self {
            flash_bytes: options.flash_bytes.unwrap_or(usize::MAX),
            ram_bytes: options.ram_bytes.unwrap_or(usize::MAX),
        }
    }

    pub fn is_unlimited(&self) -> bool {
        self.flash_bytes == usize::MAX && self.ram_bytes == usize::MAX
    }

    pub fn holds(&self, model: &Model) -> bool {
        model.bytes().len() <= self.flash_bytes && model.scratch_bytes() <= self.ram_bytes
    }

    /// The refusal when not even the `smallest` model fits.
    pub fn refusal(&self, smallest: &Model) -> Error {
        let (flash, ram) = (smallest.bytes().len(), smallest.scratch_bytes());
        let raise = match (flash > self.flash_bytes, ram > self.ram_bytes) {
            (true, true) => "--flash and --ram",
            (true, false) => "--flash",
            (false, _) => "--ram",
        };
        Error::input(format_args!(
            "no model fits the budget: the smallest with these options needs {flash} bytes of flash and {ram} bytes of RAM; raise {raise}"
        ))
    }
}
