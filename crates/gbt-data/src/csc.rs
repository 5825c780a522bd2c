use bytemuck::cast_slice;
use gbt_kernel::Buffer;

use crate::columns::{ColumnBlock, Store};
use crate::pages::{Page, refill};
use crate::{Bins, Feature};

/// A block of rows in compressed sparse column form.
#[derive(Default)]
pub struct CscBlock {
    pub(crate) len: usize,
    pub(crate) starts: Buffer<usize>,
    pub(crate) rows: Buffer<u16>,
    pub(crate) values: Buffer<f64>,
}

impl CscBlock {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.len
    }

    /// The entries of the column at `position`: each one's row within the block, and its value.
    pub fn column(&self, position: usize) -> (&[u16], &[f64]) {
        let entries = self.starts[position]..self.starts[position + 1];
        (&self.rows[entries.clone()], &self.values[entries])
    }

    /// The block in bins. For each feature, `sources` has its column's position here and the value
    /// of the rows that have no entry.
    pub(crate) fn bin(
        &self,
        features: &[Feature],
        sources: &[(usize, f64)],
        bin_values: fn(&Bins, &[f64], &mut [u16]),
    ) -> ColumnBlock {
        let mut block = ColumnBlock::new(self.len, features);
        let (mut by_entry, mut by_row) = (vec![0; self.len], vec![0; self.len]);
        for (feature, &(position, absent)) in features.iter().zip(sources) {
            let (rows, values) = self.column(position);
            bin_values(&feature.bins, values, &mut by_entry[..rows.len()]);
            let entries = rows.iter().copied().zip(by_entry.iter().copied());
            let absent_bin = feature.bins.bin(absent);
            if matches!(feature.store, Store::Bits | Store::Listed)
                && absent_bin == feature.common_bin
            {
                let mut entries: Vec<_> = entries.collect();
                if feature.store == Store::Listed {
                    entries.sort_by_key(|&(row, _)| row);
                }
                block.push_some(feature, entries.into_iter());
            } else {
                by_row.fill(absent_bin);
                entries.for_each(|(row, bin)| by_row[usize::from(row)] = bin);
                block.push_all(feature, &by_row);
            }
        }
        block
    }
}

impl Page for CscBlock {
    fn arrays(&self) -> Vec<&[u8]> {
        let Self { len, starts, rows, values } = self;
        vec![bytemuck::bytes_of(len), cast_slice(starts), cast_slice(rows), cast_slice(values)]
    }

    fn resize(&mut self, lengths: &[usize]) -> Vec<&mut [u8]> {
        vec![
            bytemuck::bytes_of_mut(&mut self.len),
            refill(&mut self.starts, lengths[1]),
            refill(&mut self.rows, lengths[2]),
            refill(&mut self.values, lengths[3]),
        ]
    }
}
