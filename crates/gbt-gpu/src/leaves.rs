//! Adding a finished tree to the scores. The device says which leaf each row is in, and the host
//! adds, because few GPUs have 64-bit floats.

use bytemuck::{Pod, cast_slice};
use gbt_split::NodeId;
use rayon::prelude::*;

use crate::Error;
use crate::batch::{Batch, Dispatch, Runner};
use crate::device::Scratch;
use crate::matrix::Resident;
use crate::tree::Tree;

const TASK_ROWS: usize = 16_384;

/// [`add`] for one width of number.
type Adder = fn(&[u8], &[f64], &mut [f64]) -> Result<(), Error>;

pub(crate) fn add_values(
    matrix: &Resident,
    runner: &mut Runner,
    scratch: &mut Scratch,
    tree: &Tree,
    leaves: &[(NodeId, f64)],
    scores: &mut [f64],
) -> Result<(), Error> {
    // Adding −0 changes no bit of any score.
    let mut values = vec![-0.0; tree.nodes()];
    leaves.iter().for_each(|&(node, value)| values[node] += value);
    if let [value] = values[..] {
        scores.par_iter_mut().with_min_len(TASK_ROWS).for_each(|score| *score += value);
        return Ok(());
    }
    let (width, add): (usize, Adder) = match tree.nodes() {
        ..=0x100 => (1, add::<u8>),
        0x101..=0x1_0000 => (2, add::<u16>),
        _ => (4, add::<u32>),
    };
    let (gpu, routes) = (&matrix.gpu, tree.routes_since(0));
    for shard in &matrix.shards {
        let bytes = (width * shard.rows.len()).next_multiple_of(8);
        let numbers = scratch.storage(gpu, "a row", bytes)?;
        let groups = (bytes / 4).div_ceil(gpu.kernels.threads as usize);
        let mut plan = [groups, shard.rows.len(), 8 * width].map(|word| word as u32).to_vec();
        let before = plan.len() + tree.nodes();
        plan.extend((0..tree.nodes()).map(|node| routes.position(node, before)));
        plan.extend(routes.words());
        let buffers = vec![shard.codes.clone(), numbers.clone()];
        let batch = Batch {
            dispatches: vec![Dispatch { kernel: gpu.kernels.leaves(), plan, buffers }],
            results: vec![(numbers, bytes)],
            ..Batch::default()
        };
        runner.run(gpu, &batch, |results| {
            add(results[0], &values, &mut scores[shard.rows.clone()])
        })?;
    }
    Ok(())
}

fn add<N: Pod + Sync + Into<u32>>(
    numbers: &[u8],
    values: &[f64],
    scores: &mut [f64],
) -> Result<(), Error> {
    let task = |(scores, numbers): (&mut [f64], &[N])| {
        let mut rows = scores.iter_mut().zip(numbers);
        rows.try_for_each(|(score, &node)| {
            values.get(node.into() as usize).map(|value| *score += value)
        })
    };
    let tasks = scores.par_chunks_mut(TASK_ROWS).zip(cast_slice(numbers).par_chunks(TASK_ROWS));
    tasks.try_for_each(task).ok_or_else(|| Error::failed("a kernel put a row in no leaf"))
}
