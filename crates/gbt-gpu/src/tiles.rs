//! Cutting the panels' cells into tiles that fit a workgroup's memory, and bands that fit a buffer.

use std::ops::Range;

use gbt_data::{MAX_PANEL_CELLS, Panel, Slot};

use crate::Error;
use crate::kernels::Lanes;
use crate::matrix::{Form, Resident, Shape};

/// Each tile of sparse features reads all their entries. Past this many, cells are added to in
/// global memory, where so many of them seldom collide.
const SPARSE_TILES: usize = 4;
/// The most bytes of histograms that one submission fills.
const SUMS_BYTES: usize = 64 << 20;
/// The most turns that a thread's loops should take. Drivers cut off kernels that run too long.
const TURNS: usize = 8192;
/// The words that describe a tile to the kernel.
const TILE_WORDS: usize = 8;

/// See `sum.wgsl`.
struct Tile {
    places: Range<usize>,
    cells: Range<usize>,
    lanes: usize,
    /// For a panel of bytes, each feature's first cell in the tile.
    starts: Vec<u32>,
}

/// Panels whose histograms are summed together.
#[derive(Default)]
pub(crate) struct Band {
    pub panels: Range<usize>,
    pub tiles: Range<usize>,
    pub cells: usize,
}

pub(crate) struct Tiling {
    pub lanes: Lanes,
    pub tiles: wgpu::Buffer,
    pub bands: Vec<Band>,
    /// The most rows that one workgroup should take.
    pub most_rows: usize,
    /// About how many workgroups should share the rows.
    pub workgroups: usize,
    sums_bytes: usize,
}

impl Tiling {
    pub fn new(matrix: &Resident, lanes: Lanes) -> Result<Self, Error> {
        let (gpu, panels) = (&matrix.gpu, matrix.layout.panels());
        let (local, threads) =
            (gpu.kernels.local_cells(lanes) as usize, gpu.kernels.summing_threads as usize);
        let sums_bytes = SUMS_BYTES.min(gpu.buffer_bytes);
        let (mut bands, mut band) = (Vec::new(), Band::default());
        let (mut words, mut starts, mut most_rows) = (Vec::<u32>::new(), Vec::new(), usize::MAX);
        for (index, (panel, shape)) in panels.iter().zip(&matrix.shapes).enumerate() {
            if band.cells > 0 && (band.cells + panel.cells) * lanes.planes() * 8 > sums_bytes {
                let next =
                    Band { panels: index..index, tiles: band.tiles.end..band.tiles.end, cells: 0 };
                bands.push(std::mem::replace(&mut band, next));
            }
            let sparse = sparse_tiles(panel, shape, matrix.layout.rows(), local, threads);
            for tile in dense_tiles(panel, shape, local).into_iter().chain(sparse) {
                let Tile { places, cells, lanes, .. } = &tile;
                let turns = places.len().div_ceil(*lanes).max(1);
                most_rows = most_rows.min((TURNS / turns).max(1) * (threads / lanes));
                let (out, first_start) = (band.cells + cells.start, starts.len());
                let fields: [_; TILE_WORDS] = [
                    index,
                    places.start,
                    places.end,
                    cells.start,
                    cells.len(),
                    out,
                    *lanes,
                    first_start,
                ];
                words.extend(fields.map(|field| field as u32));
                starts.extend(tile.starts);
                band.tiles.end += 1;
            }
            (band.panels.end, band.cells) = (index + 1, band.cells + panel.cells);
        }
        bands.extend((band.cells > 0).then_some(band));
        let tile_words = words.len() as u32;
        words.chunks_mut(TILE_WORDS).for_each(|tile| tile[TILE_WORDS - 1] += tile_words);
        words.extend(starts);
        let tiles = gpu.storage("the list of columns", 4 * words.len())?;
        gpu.upload(&tiles, 0, bytemuck::cast_slice(&words))?;
        Ok(Self { lanes, tiles, bands, most_rows, workgroups: gpu.workgroups, sums_bytes })
    }

    /// The size of one node's sums in `band`.
    pub fn node_bytes(&self, band: &Band) -> usize {
        band.cells * self.lanes.planes() * size_of::<i64>()
    }

    /// How many nodes one submission can sum in `band`.
    pub fn nodes_at_once(&self, band: &Band) -> usize {
        (self.sums_bytes / self.node_bytes(band)).max(1)
    }
}

/// The tiles of the features that have the same place in every row, so that each is read once.
fn dense_tiles(panel: &Panel, shape: &Shape, local: usize) -> Vec<Tile> {
    let per_place = if shape.form == Form::Bytes { 4 } else { 1 };
    let mut tiles = Vec::<Tile>::new();
    for (place, slots) in panel.slots[..shape.fixed].chunks(per_place).enumerate() {
        let first = slots[0].start;
        let end = first + slots.iter().map(|slot| slot.len).sum::<usize>();
        if tiles.last().is_none_or(|tile| end - tile.cells.start > local || tile.lanes == 32) {
            let (places, cells) = (place..place, first..first);
            tiles.push(Tile { places, cells, lanes: 0, starts: Vec::new() });
        }
        let Some(tile) = tiles.last_mut() else { continue };
        (tile.places.end, tile.cells.end, tile.lanes) = (place + 1, end, tile.lanes + 1);
        if shape.form == Form::Bytes {
            // The bytes that pad a row get cells that no tile has.
            let start = |slot: Option<&Slot>| {
                slot.map_or(MAX_PANEL_CELLS, |slot| slot.start - tile.cells.start)
            };
            let starts = [0, 1, 2, 3].map(|byte| start(slots.get(byte)) as u32);
            tile.starts.extend(starts);
        }
    }
    tiles
}

/// The tiles of the other features.
fn sparse_tiles(
    panel: &Panel,
    shape: &Shape,
    rows: usize,
    local: usize,
    threads: usize,
) -> Vec<Tile> {
    let first = panel.slots.get(shape.fixed).map_or(panel.flags_start, |slot| slot.start);
    let end = panel.flags_start + panel.flags.len();
    let places = shape.fixed..shape.longest;
    let usual = (panel.entries / rows).saturating_sub(shape.fixed);
    // Enough threads for the usual row, and that the longest holds none of them up for long.
    let lanes = usual.min(32).max(places.len() / 256).next_power_of_two().min(threads);
    let count = (end - first).div_ceil(local).min(SPARSE_TILES);
    let tile = |index: usize| {
        let start = first + index * local;
        let cells = start..if index + 1 == count { end } else { start + local };
        Tile { places: places.clone(), cells, lanes, starts: Vec::new() }
    };
    (0..count).map(tile).collect()
}
