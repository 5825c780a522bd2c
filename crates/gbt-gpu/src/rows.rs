//! One finder's rows on the device.

use std::sync::Arc;

use bytemuck::cast_slice;
use gbt_data::Layout;
use gbt_split::{BinnedRows, FinderError, Gradients, Histogram, NodeId, Packed, Route, Sums};
use rayon::prelude::*;
use wgpu::Buffer;

use crate::Error;
use crate::batch::{Batch, Dispatch, Runner};
use crate::device::Scratch;
use crate::kernels::Lanes;
use crate::leaves;
use crate::matrix::Resident;
use crate::nodes::{self, Nodes};
use crate::tiles::{Band, Tiling};
use crate::tree::Tree;

pub(crate) struct DeviceRows {
    matrix: Arc<Resident>,
    /// Each shard's two lists of rows.
    lists: Vec<Buffer>,
    /// Each shard's gradients.
    gradients: Vec<Scratch>,
    tallies: Scratch,
    sums: Scratch,
    runner: Runner,
    /// For each form of gradients that has been met.
    tilings: [Option<Arc<Tiling>>; 3],
    tree: Tree,
    nodes: Nodes,
}

impl DeviceRows {
    pub fn new(matrix: Arc<Resident>) -> Result<Self, Error> {
        let lists =
            matrix.shards.iter().map(|shard| matrix.gpu.storage("a row", 8 * shard.rows.len()));
        Ok(Self {
            lists: lists.collect::<Result<_, _>>()?,
            gradients: matrix.shards.iter().map(|_| Scratch::default()).collect(),
            tallies: Scratch::default(),
            sums: Scratch::default(),
            runner: Runner::default(),
            tilings: Default::default(),
            tree: Tree::default(),
            nodes: Nodes::default(),
            matrix,
        })
    }

    fn tiling(&mut self, lanes: Lanes) -> Result<Arc<Tiling>, Error> {
        let known = &mut self.tilings[lanes as usize];
        match known {
            Some(tiling) => Ok(tiling.clone()),
            None => Ok(known.insert(Tiling::new(&self.matrix, lanes)?.into()).clone()),
        }
    }

    /// A batch that carries out the waiting divisions. Its one result is their tallies.
    fn dividing(&mut self) -> Result<Batch, Error> {
        let (gpu, bytes) = (&self.matrix.gpu, 4 * self.nodes.tally_words());
        let tallies = self.tallies.storage(gpu, "a level's counts of rows", bytes)?;
        let dispatch = |(index, shard)| Dispatch {
            kernel: gpu.kernels.divide(),
            plan: self.nodes.division_plan(&self.tree, index, shard),
            buffers: vec![shard.codes.clone(), self.lists[index].clone(), tallies.clone()],
        };
        let shards = self.matrix.shards.iter().enumerate().filter(|_| bytes > 0);
        Ok(Batch {
            cleared: vec![(tallies.clone(), bytes)],
            dispatches: shards.map(dispatch).collect(),
            results: vec![(tallies.clone(), bytes)],
        })
    }

    fn sum_band(
        &mut self,
        tiling: &Tiling,
        band: &Band,
        unit: Sums,
        nodes: &[NodeId],
        histograms: &mut [Vec<Histogram>],
    ) -> Result<(), Error> {
        let mut batch = self.dividing()?;
        let (gpu, bytes) = (&self.matrix.gpu, nodes.len() * tiling.node_bytes(band));
        let sums = self.sums.storage(gpu, "a histogram", bytes)?;
        for (index, shard) in self.matrix.shards.iter().enumerate() {
            let gradients = self.gradients[index].storage(gpu, "a row", 0)?;
            let (lists, tallies) = (&self.lists[index], &batch.results[0].0);
            let buffers = [&shard.codes, lists, tallies, &tiling.tiles, &gradients, &sums];
            batch.dispatches.push(Dispatch {
                kernel: gpu.kernels.sum(tiling.lanes),
                plan: self.nodes.sum_plan(nodes, band, tiling, index, shard),
                buffers: buffers.map(Buffer::clone).into(),
            });
        }
        batch.cleared.push((sums.clone(), bytes));
        batch.results.push((sums, bytes));
        self.runner.run(gpu, &batch, |results| {
            let by_node = cast_slice(results[1]).par_chunks(band.cells * tiling.lanes.planes());
            by_node.zip(histograms).for_each(|(sums, histograms)| {
                add_sums(&self.matrix.layout, band, unit, sums, histograms);
            });
            self.nodes.settle(cast_slice(results[0]))
        })
    }
}

/// Adds one node's planes, which are in whole units, to its histograms of the band's panels.
fn add_sums(layout: &Layout, band: &Band, unit: Sums, sums: &[i64], histograms: &mut [Histogram]) {
    let mut first = 0;
    for index in band.panels.clone() {
        let cells = layout.panels()[index].cells;
        let Sums { g, h, rows } = histograms[index].cells_mut(0..cells);
        let planes = [(g, unit.g), (h, unit.h), (rows, unit.rows)];
        for ((out, unit), plane) in planes.into_iter().zip(sums.chunks(band.cells)) {
            out.iter_mut().zip(&plane[first..]).for_each(|(out, &sum)| *out += sum as f64 * unit);
        }
        first += cells;
    }
}

impl BinnedRows for DeviceRows {
    fn layout(&self) -> &Arc<Layout> {
        &self.matrix.layout
    }

    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError> {
        let Resident { gpu, shards, layout, .. } = &*self.matrix;
        let packed: &[u8] = match gradients.packed() {
            Packed::Narrow(rows) => cast_slice(rows),
            Packed::Wide(rows) => cast_slice(rows),
        };
        for ((shard, lists), scratch) in shards.iter().zip(&self.lists).zip(&mut self.gradients) {
            let width = packed.len() / layout.rows();
            let ours = &packed[width * shard.rows.start..width * shard.rows.end];
            gpu.upload(&scratch.storage(gpu, "a row", ours.len())?, 0, ours)?;
            if let Some(sample) = gradients.sample() {
                gpu.upload(lists, nodes::sample_start(shard), &sample[shard.rows.clone()])?;
            }
        }
        (self.tree, self.nodes) =
            (Tree::default(), Nodes::new(shards, gradients.sample().is_some()));
        Ok(())
    }

    fn partition(&mut self, routes: Vec<Route>) -> Result<(), FinderError> {
        // Nothing was summed since the last call, so its rows have yet to be moved.
        if self.nodes.tally_words() > 0 {
            let batch = self.dividing()?;
            let settle = |results: &[&[u8]]| self.nodes.settle(cast_slice(results[0]));
            self.runner.run(&self.matrix.gpu, &batch, settle)?;
        }
        for route in &routes {
            self.tree.divide(&self.matrix, route);
            self.nodes.divide(route.node);
        }
        Ok(())
    }

    fn sum(
        &mut self,
        gradients: &Gradients,
        nodes: &[NodeId],
        histograms: &mut [Vec<Histogram>],
    ) -> Result<(), FinderError> {
        let tiling = self.tiling(Lanes::of(gradients))?;
        for band in &tiling.bands {
            let count = tiling.nodes_at_once(band);
            for (nodes, histograms) in nodes.chunks(count).zip(histograms.chunks_mut(count)) {
                self.sum_band(&tiling, band, gradients.unit(), nodes, histograms)?;
            }
        }
        Ok(())
    }

    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError> {
        let (matrix, runner) = (&self.matrix, &mut self.runner);
        Ok(leaves::add_values(matrix, runner, &mut self.sums, &self.tree, leaves, scores)?)
    }
}
