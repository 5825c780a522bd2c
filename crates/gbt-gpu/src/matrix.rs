//! The bins on the device: the host's panels, cut into shards of rows that each fit one buffer.

use std::ops::Range;
use std::sync::Arc;

use gbt_data::{BinnedMatrix, Codes, Layout, Panel};
use gbt_split::{HistFinder, SplitFinder, Wide};
use rayon::prelude::*;

use crate::device::Gpu;
use crate::rows::DeviceRows;
use crate::{Device, Error};

/// The words that describe a panel at the start of a shard.
const HEADER_WORDS: usize = 3;
/// Rows that must be rewritten for the device are done this many at a time.
const TASK_ROWS: usize = 1 << 16;

/// How a panel's rows are stored. See [`Codes`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// Each row starts at a whole word.
    Bytes,
    Words,
    /// The offsets count entries from the start of the shard's buffer.
    Ragged,
}

/// What is kept of a panel's [`Codes`].
pub(crate) struct Shape {
    pub form: Form,
    /// How many of its first slots have the same place in every row.
    pub fixed: usize,
    /// The most entries in a row.
    pub longest: usize,
}

/// Where a feature is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub panel: usize,
    /// Its position among the panel's slots, and then its flags.
    pub member: usize,
}

pub(crate) struct Shard {
    pub rows: Range<usize>,
    pub codes: wgpu::Buffer,
}

pub(crate) struct Resident {
    pub gpu: Arc<Gpu>,
    pub layout: Arc<Layout>,
    pub shapes: Vec<Shape>,
    /// By feature.
    pub places: Vec<Place>,
    pub shards: Vec<Shard>,
}

/// A [`BinnedMatrix`] in a GPU's memory. Clones share it.
#[derive(Clone)]
pub struct GpuMatrix(Arc<Resident>);

impl GpuMatrix {
    /// Copies `matrix` to `device`, in the current rayon pool. The host's copy is not needed after.
    ///
    /// # Errors
    ///
    /// Fails if it does not fit, or the device is lost.
    pub fn new(device: &Device, matrix: &BinnedMatrix) -> Result<Self, Error> {
        let (gpu, layout) = (device.0.clone(), matrix.layout().clone());
        let mut shards = Vec::<Shard>::new();
        while let first = shards.last().map_or(0, |shard| shard.rows.end)
            && first < matrix.rows()
        {
            shards.push(Shard::upload(&gpu, matrix, first..shard_end(&gpu, matrix, first))?);
        }
        let shape = |(panel, codes)| Shape::of(&layout, panel, codes);
        let shapes = layout.panels().iter().zip(matrix.codes()).map(shape).collect();
        let mut places = vec![Place::default(); layout.features().len()];
        for (index, panel) in layout.panels().iter().enumerate() {
            let members = panel.slots.iter().map(|slot| &slot.feature).chain(&panel.flags);
            for (member, &feature) in members.enumerate() {
                places[feature] = Place { panel: index, member };
            }
        }
        Ok(Self(Arc::new(Resident { gpu, layout, shapes, places, shards })))
    }

    /// A finder over it. Several can grow trees at the same time, which keeps the device busy while
    /// the host searches.
    ///
    /// # Errors
    ///
    /// Fails if the finder's own 16 to 24 bytes a row do not fit, or the device is lost.
    pub fn finder(&self) -> Result<impl SplitFinder + use<>, Error> {
        Ok(HistFinder::over(DeviceRows::new(self.0.clone())?))
    }

    /// The number of buffers that the bins take.
    pub fn shards(&self) -> usize {
        self.0.shards.len()
    }
}

impl Shape {
    fn of(layout: &Layout, panel: &Panel, codes: &Codes) -> Self {
        let dense = panel.slots.iter().take_while(|slot| !layout.features()[slot.feature].sparse);
        let (form, longest) = match codes {
            Codes::Bytes { .. } => (Form::Bytes, panel.slots.len()),
            Codes::Words { width, .. } => (Form::Words, *width),
            Codes::Ragged { offsets, .. } => {
                (Form::Ragged, offsets.array_windows().map(|[a, b]| b - a).max().unwrap_or(0))
            }
        };
        Self { form, fixed: dense.count(), longest }
    }
}

/// The words that some rows of a panel take.
fn words(codes: &Codes, rows: &Range<usize>) -> usize {
    match codes {
        Codes::Bytes { stride, .. } => rows.len() * stride.div_ceil(4),
        Codes::Words { width, .. } => (rows.len() * width).div_ceil(2),
        Codes::Ragged { offsets, .. } => {
            rows.len() + 1 + (offsets[rows.end] - offsets[rows.start]).div_ceil(2)
        }
    }
}

fn shard_bytes(matrix: &BinnedMatrix, rows: &Range<usize>) -> usize {
    4 * matrix.codes().iter().map(|codes| HEADER_WORDS + words(codes, rows)).sum::<usize>()
}

/// The end of the longest shard from `first` whose bins, and whose gradients, fit a buffer.
fn shard_end(gpu: &Gpu, matrix: &BinnedMatrix, first: usize) -> usize {
    let (mut fits, mut most) =
        (first + 1, matrix.rows().min(first + gpu.buffer_bytes / size_of::<Wide>()));
    while fits < most {
        let middle = (fits + most).div_ceil(2);
        if shard_bytes(matrix, &(first..middle)) <= gpu.buffer_bytes {
            fits = middle;
        } else {
            most = middle - 1;
        }
    }
    fits
}

impl Shard {
    fn upload(gpu: &Gpu, matrix: &BinnedMatrix, rows: Range<usize>) -> Result<Self, Error> {
        let shard = Self { codes: gpu.storage("one row", shard_bytes(matrix, &rows))?, rows };
        let (mut header, mut start) = (Vec::new(), HEADER_WORDS * matrix.codes().len());
        for codes in matrix.codes() {
            let (form, stride) = shard.upload_panel(gpu, codes, start)?;
            header.extend([form as u32, start as u32, stride as u32]);
            start += words(codes, &shard.rows);
        }
        gpu.upload(&shard.codes, 0, bytemuck::cast_slice(&header))?;
        Ok(shard)
    }

    /// Writes one panel from the word `start` on, and gives its form and stride.
    fn upload_panel(&self, gpu: &Gpu, codes: &Codes, start: usize) -> Result<(Form, usize), Error> {
        let Range { start: first, end } = self.rows;
        let upload = |word, bytes: &[u8]| gpu.upload(&self.codes, word, bytes);
        match codes {
            Codes::Bytes { bins, stride } => {
                let (bins, width) = (&bins[first * stride..end * stride], stride.div_ceil(4));
                let pad = |(task, bins): (usize, &[u8])| {
                    let mut padded = vec![0; bins.len() / stride * 4 * width];
                    for (out, row) in padded.chunks_mut(4 * width).zip(bins.chunks(*stride)) {
                        out[..*stride].copy_from_slice(row);
                    }
                    upload(start + task * TASK_ROWS * width, &padded)
                };
                if stride % 4 == 0 {
                    upload(start, bins)?;
                } else {
                    bins.par_chunks(TASK_ROWS * stride).enumerate().try_for_each(pad)?;
                }
                Ok((Form::Bytes, width))
            }
            Codes::Words { cells, width } => {
                upload(start, bytemuck::cast_slice(&cells[first * width..end * width]))?;
                Ok((Form::Words, *width))
            }
            Codes::Ragged { cells, offsets } => {
                let entries = start + self.rows.len() + 1;
                let moved = |offset: &usize| (2 * entries + offset - offsets[first]) as u32;
                let moved: Vec<u32> = offsets[first..=end].iter().map(moved).collect();
                upload(start, bytemuck::cast_slice(&moved))?;
                upload(entries, bytemuck::cast_slice(&cells[offsets[first]..offsets[end]]))?;
                Ok((Form::Ragged, 0))
            }
        }
    }
}
