//! Which form each feature is stored in, and which features share a panel. None of it changes the
//! sums that a finder sees.

use gbt_kernel::Team;

use crate::columns::Store;
use crate::cuts::Census;
use crate::panel::{MAX_BYTE_SLOTS, PADDING_CELLS};
use crate::{CELL_ALIGNMENT, Feature, MAX_BLOCK_ROWS, MAX_PANEL_CELLS, Panel};

/// The features of a binned table and the cells of their histograms, without any rows.
pub struct Layout {
    rows: usize,
    features: Vec<Feature>,
    panels: Vec<Panel>,
}

impl Layout {
    /// The censuses are of all the workers' rows, and so their layouts are the same.
    pub(crate) fn new(censuses: Vec<(usize, Census)>, own_rows: usize) -> Self {
        let team = Team::current();
        let rows = team.sum(own_rows);
        let features = features(censuses, rows);
        let parts =
            if rows <= FEW_ROWS && !team.is_shared() { rayon::current_num_threads() } else { 1 };
        let (bytes, words) = panels(&features, rows, parts);
        let bytes = bytes.iter().map(|members| Panel::of_bytes(members, &features, rows));
        let words = words.iter().map(|members| Panel::of_words(members, &features, rows));
        Self { rows: own_rows, panels: bytes.chain(words).collect(), features }
    }

    /// The number of rows on this worker.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns that can be split, in the schema's order.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// The panels, with those of bytes first. Each feature is in one.
    pub fn panels(&self) -> &[Panel] {
        &self.panels
    }

    /// The cells in all the panels' histograms.
    pub fn cells(&self) -> usize {
        self.panels.iter().map(|panel| panel.cells).sum()
    }

    /// The number of cells that all the rows together add to.
    pub fn entries(&self) -> usize {
        self.panels.iter().map(|panel| panel.entries).sum()
    }
}

/// Up to here the bins stay in cache, and threads share a node by panel more cheaply than by row.
const FEW_ROWS: usize = 1 << 15;

/// Up to here a panel and the gradients stay in the last-level cache.
const CACHED_ROWS: usize = 1 << 17;

/// Rows for each block: several blocks for each thread, but not so short that a node's share of
/// one is mostly overhead.
pub(crate) fn block_rows(rows: usize) -> usize {
    let threads = rayon::current_num_threads();
    let for_threads = (rows / 2048).clamp(1, threads).max((rows / 16_384).min(4 * threads));
    let blocks = rows.div_ceil(MAX_BLOCK_ROWS).max(for_threads);
    let blocks = if blocks > threads { blocks.next_multiple_of(threads) } else { blocks };
    rows.div_ceil(blocks).max(1)
}

/// The rows of each block.
pub(crate) fn ranges(rows: usize, block_rows: usize) -> Vec<std::ops::Range<usize>> {
    (0..rows).step_by(block_rows).map(|start| start..rows.min(start + block_rows)).collect()
}

/// The columns that can be split, each with its form.
fn features(censuses: Vec<(usize, Census)>, rows: usize) -> Vec<Feature> {
    let censuses: Vec<_> = censuses.into_iter().filter(|(_, census)| census.others > 0).collect();
    let mostly_common = |census: &Census| 2 * census.others <= rows;
    let (count, entries) = censuses
        .iter()
        .filter(|(_, census)| mostly_common(census))
        .fold((0, 0), |(count, entries), (_, census)| (count + 1, entries + census.others));
    // An entry costs about one and a half dense cells, and another panel about eight a row.
    let skipping_pays = 2 * count * rows > 3 * entries + 16 * rows;

    let mut places = [0; 4];
    let feature = |(column, census): (usize, Census)| {
        let sparse = skipping_pays && mostly_common(&census);
        let Census { bins, common_bin, others } = census;
        let store = match bins.count() {
            2 if sparse && others * 128 >= rows => Store::Bits,
            _ if sparse && others * 16 < rows => Store::Listed,
            ..=256 => Store::Bytes,
            _ => Store::Words,
        };
        places[store as usize] += 1;
        let place = places[store as usize] - 1;
        Feature { column, bins, common_bin, sparse, others, store, place }
    };
    censuses.into_iter().map(feature).collect()
}

/// The features of each panel of bytes, and of each panel of words, for `parts` threads.
fn panels(features: &[Feature], rows: usize, parts: usize) -> (Vec<Vec<usize>>, Vec<Vec<usize>>) {
    let (mut bytes, mut words): (Vec<usize>, Vec<usize>) = (0..features.len())
        .partition(|&index| !features[index].sparse && features[index].store == Store::Bytes);
    let word_entries: usize = words.iter().map(|&index| features[index].entries(rows)).sum();
    // A row that fits one cache line as words is cheaper to fetch than two panels.
    if !words.is_empty() && bytes.len() * rows + word_entries <= 32 * rows {
        words.append(&mut bytes);
    }
    words.sort_by_key(|&index| (features[index].sparse, features[index].is_flag()));

    // Half as many slots fit the first-level cache, but take twice the fetches from memory.
    let slots = if rows <= CACHED_ROWS { MAX_BYTE_SLOTS / 2 } else { MAX_BYTE_SLOTS };
    let count = bytes.len().div_ceil(slots).max(parts.min(bytes.len() / 6));
    let share = |part| bytes[part * bytes.len() / count..(part + 1) * bytes.len() / count].to_vec();

    let all_cells: usize = words.iter().map(|&index| features[index].cells()).sum();
    let most_cells = MAX_PANEL_CELLS - PADDING_CELLS - CELL_ALIGNMENT;
    let budget = (all_cells / parts + 256).clamp(4096, most_cells);
    let (mut word_panels, mut cells) = (Vec::<Vec<usize>>::new(), 0);
    for index in words {
        let feature = &features[index];
        cells += feature.cells();
        match word_panels.last_mut() {
            Some(panel) if cells <= budget && (feature.sparse || panel.len() < 32) => {
                panel.push(index)
            }
            _ => {
                word_panels.push(vec![index]);
                cells = feature.cells();
            }
        }
    }
    ((0..count).map(share).collect(), word_panels)
}
