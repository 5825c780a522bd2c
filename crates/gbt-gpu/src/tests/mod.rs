//! The real kernels against the CPU's finder, on the machine's GPU or else its software adapter.
//! With neither these fail: they never skip.

mod faults;
mod models;
mod samples;

use std::sync::LazyLock;

use gbt_core::{Dataset, Error, Model, Params, Trainer};
use gbt_data::BinnedMatrix;

use crate::{Device, GpuMatrix, Options};

fn options() -> Options {
    Options { software: true, ..Options::default() }
}

/// The adapter as it is, and one so cramped that small data meets every limit: it has shards, bands,
/// cells beyond a workgroup's memory, a grid of two dimensions, and low words that wrap.
static DEVICES: LazyLock<[Device; 2]> = LazyLock::new(|| {
    let cramped = Options {
        buffer_bytes: 400_000,
        workgroup_bytes: 12_000,
        grid_side: 40,
        workgroups: 1,
        ..options()
    };
    [options(), cramped]
        .map(|options| Device::open_with(&options).unwrap_or_else(|e| panic!("{e}")))
});

fn on_device<'a>(device: &'a Device, trainer: Trainer<'a>) -> Trainer<'a> {
    let max_bin = trainer.params().max_bin.unwrap_or(256);
    trainer.finder(move |schema, table| {
        Ok(GpuMatrix::new(device, &BinnedMatrix::new(schema, table, max_bin)?)?.finder()?)
    })
}

fn train_on(device: &Device, params: &Params, data: &Dataset<'_>) -> Result<Model, Error> {
    Ok(on_device(device, Trainer::new(params)).train(data)?.model)
}
