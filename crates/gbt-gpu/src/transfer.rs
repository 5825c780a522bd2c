//! Moving bytes to the device and back.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use wgpu::{Buffer, BufferAsyncError, BufferUsages, MapMode};

use crate::Error;
use crate::device::Gpu;

/// An upload goes in pieces of this size, so that the bus moves one while threads fill others.
const PIECE_BYTES: usize = 2 << 20;
/// How many pieces may wait for the bus.
const PIECES: usize = 16;

/// A buffer that the host can use once the device has finished with it.
pub(crate) struct Mapping {
    buffer: Buffer,
    mapped: Receiver<Result<(), BufferAsyncError>>,
    outcome: Option<Result<(), BufferAsyncError>>,
}

impl Mapping {
    /// All work on `buffer` must have been submitted.
    pub fn request(buffer: Buffer, mode: MapMode, bytes: usize) -> Self {
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(mode, ..bytes as u64, move |outcome| drop(sender.send(outcome)));
        Self { buffer, mapped, outcome: None }
    }

    fn is_done(&mut self) -> bool {
        self.outcome = self.outcome.take().or_else(|| self.mapped.try_recv().ok());
        self.outcome.is_some()
    }

    pub fn wait(mut self, gpu: &Gpu) -> Result<Buffer, Error> {
        if !self.is_done() {
            gpu.wait()?;
        }
        // Another thread's wait may be the one that sends it.
        match self.outcome.or_else(|| self.mapped.recv().ok()) {
            Some(Ok(())) => gpu.check().map(|()| self.buffer),
            _ => {
                Err(gpu.wait().err().unwrap_or_else(|| gpu.fail(Error::lost("it does not answer"))))
            }
        }
    }
}

/// The host's buffers for uploads, oldest first. They are kept, because drivers are slow to pin
/// memory, and every tree uploads its gradients.
#[derive(Default)]
pub(crate) struct Uploads(Mutex<VecDeque<Mapping>>);

impl Uploads {
    fn lock(&self) -> MutexGuard<'_, VecDeque<Mapping>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, gpu: &Gpu) -> Result<Buffer, Error> {
        let mut used = self.lock();
        let reuse = used.len() >= PIECES || used.front_mut().is_some_and(Mapping::is_done);
        let oldest = if reuse { used.pop_front() } else { None };
        drop(used);
        match oldest {
            Some(oldest) => oldest.wait(gpu),
            None => gpu.allocate(PIECE_BYTES, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC),
        }
    }
}

impl Gpu {
    /// Starts to copy `bytes` into `target` from `first_word` on. Later submissions see them.
    pub fn upload(&self, target: &Buffer, first_word: usize, bytes: &[u8]) -> Result<(), Error> {
        bytes.par_chunks(PIECE_BYTES).enumerate().try_for_each(|(index, piece)| {
            let (staging, padded) =
                (self.uploads.take(self)?, piece.len().next_multiple_of(4) as u64);
            staging
                .get_mapped_range_mut(..padded)
                .map_err(|error| self.fail(Error::lost(error)))?
                .slice(..piece.len())
                .copy_from_slice(piece);
            staging.unmap();
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let offset = (4 * first_word + index * PIECE_BYTES) as u64;
            encoder.copy_buffer_to_buffer(&staging, 0, target, offset, padded);
            self.queue.submit([encoder.finish()]);
            let mapping = Mapping::request(staging, MapMode::Write, PIECE_BYTES);
            self.uploads.lock().push_back(mapping);
            self.check()
        })
    }
}
