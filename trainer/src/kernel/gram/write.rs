//! A Gram matrix as CSV, or as a NumPy array.

use std::io::{self, Write};

use rayon::prelude::*;

use super::Gram;

impl Gram {
    /// Writes a line of numbers for each row, with no header. Each number reads back exactly.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        self.for_each_block(&mut |block| {
            // A JSON list of numbers is a CSV row in brackets.
            let lists: Vec<_> = block
                .par_chunks(self.shape.1)
                .map(serde_json::to_vec)
                .collect();
            for list in lists {
                let mut list = list?;
                list.pop();
                list.push(b'\n');
                out.write_all(&list[1..])?;
            }
            Ok(())
        })
    }

    /// Writes a two-dimensional `float64` array in version 1.0 of NumPy's `.npy` format.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_npy(&self, out: &mut dyn Write) -> io::Result<()> {
        const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";
        let order = if cfg!(target_endian = "little") {
            '<'
        } else {
            '>'
        };
        let (rows, columns) = self.shape;
        let header = format!(
            "{{'descr': '{order}f8', 'fortran_order': False, 'shape': ({rows}, {columns}), }}"
        );
        // Spaces and a newline pad the header, so that the values start at a multiple of 64.
        let start = MAGIC_AND_VERSION.len() + 2;
        let width = (start + header.len() + 1).next_multiple_of(64) - start - 1;
        out.write_all(MAGIC_AND_VERSION)?;
        out.write_all(&(width as u16 + 1).to_le_bytes())?;
        writeln!(out, "{header:width$}")?;
        self.for_each_block(&mut |block| out.write_all(bytemuck::cast_slice(block)))
    }
}
