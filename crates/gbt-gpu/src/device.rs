use std::sync::{Arc, OnceLock};

use wgpu::BufferUsages;

use crate::kernels::Kernels;
use crate::transfer::Uploads;
use crate::{Error, Options, adapter};

/// Kernels count a buffer's bytes in 32 bits, with some to spare.
const LARGEST_BUFFER: usize = 1 << 30;

/// An open GPU. Clones share it, and the driver is released with the last, so that a process that
/// has finished training may fork.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Gpu>);

impl Device {
    /// Opens the machine's best GPU, or the one that the environment names. See [`Options`].
    ///
    /// # Errors
    ///
    /// Fails if there is none.
    pub fn open() -> Result<Self, Error> {
        Self::open_with(&Options::default())
    }

    /// Opens a GPU as `options` say.
    ///
    /// # Errors
    ///
    /// Fails if there is none.
    pub fn open_with(options: &Options) -> Result<Self, Error> {
        let adapter = adapter::find(options)?;
        let mut limits = adapter.limits();
        // A read-back holds a little more than one buffer.
        let buffer_bytes = (options.buffer_bytes.min(LARGEST_BUFFER) as u64)
            .min(limits.max_storage_buffer_binding_size)
            .min(limits.max_buffer_size / 2)
            & !15;
        limits.max_storage_buffer_binding_size = buffer_bytes;
        let lower = |limit: &mut u32, wanted: u32| *limit = wanted.min(*limit);
        lower(&mut limits.max_compute_workgroup_storage_size, options.workgroup_bytes.max(2048));
        lower(&mut limits.max_compute_workgroups_per_dimension, options.grid_side.max(1));
        let wanted = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wanted)).map_err(Error::failed)?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.into()))));
        device.set_device_lost_callback(move |why, message| {
            let _ = on_loss.set(Error::lost(format!("{why:?}: {message}").trim_end_matches(": ")));
        });
        Ok(Self(Arc::new(Gpu {
            kernels: Kernels::new(&device),
            uploads: Uploads::default(),
            buffer_bytes: buffer_bytes as usize,
            workgroups: options.workgroups.max(1),
            limits: device.limits(),
            device,
            queue,
            fault,
        })))
    }

    /// The adapter's name, and the API that drives it.
    pub fn name(&self) -> String {
        adapter::describe(&self.0.device.adapter_info())
    }
}

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    pub kernels: Kernels,
    pub uploads: Uploads,
    /// The size of the largest buffer that a kernel can use.
    pub buffer_bytes: usize,
    /// See [`Options::workgroups`].
    pub workgroups: usize,
    /// The first thing that went wrong. Later errors only follow from it.
    fault: Arc<OnceLock<Error>>,
}

impl Gpu {
    /// `wgpu` reports failures to a callback, so every result is followed by this.
    pub fn check(&self) -> Result<(), Error> {
        self.fault.get().map_or(Ok(()), |fault| Err(fault.clone()))
    }

    /// Records `error`, and gives the first that was recorded.
    pub fn fail(&self, error: Error) -> Error {
        self.fault.get_or_init(|| error).clone()
    }

    /// Waits for all that has been submitted.
    pub fn wait(&self) -> Result<(), Error> {
        // `wgpu::Device::poll` panics if the device is lost meanwhile. The layer below returns that.
        let core = self.device.as_core().ok_or_else(|| Error::failed("it has no native driver"))?;
        core.poll(wgpu::wgt::PollType::wait_indefinitely())
            .map_err(|error| self.fail(Error::lost(error)))?;
        self.check()
    }

    pub fn allocate(&self, bytes: usize, usage: BufferUsages) -> Result<wgpu::Buffer, Error> {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.max(1).next_multiple_of(16) as u64,
            usage,
            mapped_at_creation: usage.contains(BufferUsages::MAP_WRITE),
        });
        self.check().map(|()| buffer)
    }

    /// A buffer for kernels, to hold `what`.
    pub fn storage(&self, what: &'static str, bytes: usize) -> Result<wgpu::Buffer, Error> {
        if bytes > self.buffer_bytes {
            return Err(Error::TooLarge { what, bytes, limit: self.buffer_bytes });
        }
        self.allocate(
            bytes,
            BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        )
    }
}

/// A buffer that is used again and again, and replaced when it is too small.
#[derive(Default)]
pub(crate) struct Scratch(Option<wgpu::Buffer>);

impl Scratch {
    /// A buffer for kernels. Its contents are kept only if it was already large enough.
    pub fn storage(
        &mut self,
        gpu: &Gpu,
        what: &'static str,
        bytes: usize,
    ) -> Result<wgpu::Buffer, Error> {
        self.at_least(bytes, |roomy| gpu.storage(what, roomy.min(gpu.buffer_bytes).max(bytes)))
    }

    /// A buffer that the host can read.
    pub fn readable(&mut self, gpu: &Gpu, bytes: usize) -> Result<wgpu::Buffer, Error> {
        self.at_least(bytes, |roomy| {
            let bytes = roomy.min(gpu.buffer_bytes).max(bytes);
            gpu.allocate(bytes, BufferUsages::MAP_READ | BufferUsages::COPY_DST)
        })
    }

    fn at_least(
        &mut self,
        bytes: usize,
        make: impl FnOnce(usize) -> Result<wgpu::Buffer, Error>,
    ) -> Result<wgpu::Buffer, Error> {
        let buffer = match self.0.take() {
            Some(buffer) if buffer.size() >= bytes as u64 => buffer,
            // Doubling makes few replacements of one that keeps growing.
            old => make(bytes.max(old.map_or(0, |old| 2 * old.size() as usize)))?,
        };
        Ok(self.0.insert(buffer).clone())
    }
}
