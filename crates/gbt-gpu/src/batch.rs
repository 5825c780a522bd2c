//! Work for the device that takes one submission and one read-back.

use wgpu::{Buffer, ComputePipeline, MapMode};

use crate::Error;
use crate::device::{Gpu, Scratch};
use crate::transfer::Mapping;

/// One run of a kernel.
pub(crate) struct Dispatch {
    pub kernel: ComputePipeline,
    /// The number of workgroups, and then what the kernel's source describes.
    pub plan: Vec<u32>,
    /// The kernel's bindings, from 1 on.
    pub buffers: Vec<Buffer>,
}

#[derive(Default)]
pub(crate) struct Batch {
    /// The starts of buffers that are zeroed first, with their lengths in bytes.
    pub cleared: Vec<(Buffer, usize)>,
    /// Each sees what those before it wrote.
    pub dispatches: Vec<Dispatch>,
    /// The starts of buffers that come back afterwards. Their lengths are multiples of 8.
    pub results: Vec<(Buffer, usize)>,
}

/// The buffers that one finder's batches use in turn.
#[derive(Default)]
pub(crate) struct Runner {
    plans: Vec<Scratch>,
    results: Scratch,
}

impl Runner {
    /// Runs `batch`, which has some results, and hands `read` those.
    pub fn run(
        &mut self,
        gpu: &Gpu,
        batch: &Batch,
        read: impl FnOnce(&[&[u8]]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for (buffer, bytes) in &batch.cleared {
            encoder.clear_buffer(buffer, 0, Some(*bytes as u64));
        }
        self.encode(gpu, &batch.dispatches, &mut encoder.begin_compute_pass(&Default::default()))?;

        let total = batch.results.iter().map(|(_, bytes)| bytes).sum();
        let (results, mut offset) = (self.results.readable(gpu, total)?, 0);
        for (buffer, bytes) in &batch.results {
            encoder.copy_buffer_to_buffer(buffer, 0, &results, offset, *bytes as u64);
            offset += *bytes as u64;
        }
        gpu.queue.submit([encoder.finish()]);

        let results = Mapping::request(results, MapMode::Read, total).wait(gpu)?;
        let view =
            results.get_mapped_range(..total as u64).map_err(|e| gpu.fail(Error::lost(e)))?;
        let mut rest = &view[..];
        let part = |(_, bytes): &(Buffer, usize)| rest.split_off(..*bytes).unwrap_or_default();
        let outcome = read(&batch.results.iter().map(part).collect::<Vec<_>>());
        drop(view);
        results.unmap();
        outcome
    }

    fn encode(
        &mut self,
        gpu: &Gpu,
        dispatches: &[Dispatch],
        pass: &mut wgpu::ComputePass<'_>,
    ) -> Result<(), Error> {
        self.plans.resize_with(dispatches.len().max(self.plans.len()), Scratch::default);
        let busy = dispatches.iter().filter(|dispatch| dispatch.plan[0] > 0);
        for (Dispatch { kernel, plan, buffers }, scratch) in busy.zip(&mut self.plans) {
            let bytes = bytemuck::cast_slice(plan);
            let orders = scratch.storage(gpu, "the description of a tree's nodes", bytes.len())?;
            gpu.queue.write_buffer(&orders, 0, bytes);
            let entry = |(binding, buffer)| wgpu::BindGroupEntry {
                binding,
                resource: Buffer::as_entire_binding(buffer),
            };
            let entries: Vec<_> =
                (0..).zip([&orders].into_iter().chain(buffers)).map(entry).collect();
            let bindings = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &kernel.get_bind_group_layout(0),
                entries: &entries,
            });
            pass.set_pipeline(kernel);
            pass.set_bind_group(0, &bindings, &[]);
            let height = plan[0].div_ceil(gpu.limits.max_compute_workgroups_per_dimension);
            pass.dispatch_workgroups(plan[0].div_ceil(height), height, 1);
        }
        Ok(())
    }
}
