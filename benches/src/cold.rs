//! Pages that are read from the disk on every pass, as they are when the data is larger than memory.

use std::sync::Arc;

use gbt::split::{BinnedRows, FinderError, Gradients, Histogram, NodeId, PagedRows, Route};
use gbt_data::Layout;

pub struct ColdRows(pub PagedRows);

/// Drops this process's open files that have no name, which are its pages, from the system's cache.
#[cfg(target_os = "linux")]
fn evict() -> Result<(), FinderError> {
    use std::os::unix::fs::MetadataExt;
    for entry in std::fs::read_dir("/proc/self/fd")? {
        let path = entry?.path();
        if path.metadata().is_ok_and(|about| about.is_file() && about.nlink() == 0) {
            let file = std::fs::File::open(path)?;
            file.sync_data()?;
            rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed)?;
        }
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn evict() -> Result<(), FinderError> {
    Err("cold reads can be measured only on Linux".into())
}

impl BinnedRows for ColdRows {
    fn layout(&self) -> &Arc<Layout> {
        self.0.layout()
    }

    fn histogram_bytes(&self) -> usize {
        self.0.histogram_bytes()
    }

    fn start_tree(&mut self, gradients: &Gradients) -> Result<(), FinderError> {
        self.0.start_tree(gradients)
    }

    fn partition(&mut self, routes: Vec<Route>) -> Result<(), FinderError> {
        self.0.partition(routes)
    }

    fn sum(
        &mut self,
        gradients: &Gradients,
        nodes: &[NodeId],
        histograms: &mut [Vec<Histogram>],
    ) -> Result<(), FinderError> {
        evict()?;
        self.0.sum(gradients, nodes, histograms)
    }

    fn add_leaf_values(
        &mut self,
        leaves: &[(NodeId, f64)],
        scores: &mut [f64],
    ) -> Result<(), FinderError> {
        evict()?;
        self.0.add_leaf_values(leaves, scores)
    }
}
