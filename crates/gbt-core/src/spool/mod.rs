//! Data sets that need not fit in memory.

mod columns;
mod features;

use gbt_kernel::paging::{Budget, Lease, Paging};
use gbt_table::Column;

use self::columns::ColumnSpool;
use self::features::FeatureSpool;
use crate::{Dataset, Error, Names, Params, Task};

/// However much memory there is, a spool past this size does as well in the page cache.
const MOST_KEPT_BYTES: usize = 1 << 30;

/// Joins batches of rows into one [`Dataset`], which is on disk unless it is small. Training on it
/// keeps to `memory_limit`, and gives the model that the same rows would give in memory.
///
/// ```
/// use gbt_core::{Dataset, Params, Spool, Table};
///
/// let params = Params::new().memory_limit("1GiB");
/// let mut spool = Spool::new(&params)?;
/// for batch in 0..10 {
///     let x: Vec<f64> = (0..100).map(|row| f64::from(100 * batch + row)).collect();
///     let y: Vec<f64> = x.iter().map(|x| x.sqrt()).collect();
///     spool.push(&Dataset::new(Table::from_rows(&x, 1)?, y))?;
/// }
/// let model = gbt_core::train(&params, &spool.finish()?)?;
/// assert!((model.predict(&Table::from_rows(&[400.0], 1)?)?[0] - 20.0).abs() < 0.2);
/// # Ok::<(), gbt_core::Error>(())
/// ```
pub struct Spool {
    paging: Paging,
    kept_bytes: usize,
    parts: Option<Parts>,
    has_failed: bool,
}

struct Parts {
    features: FeatureSpool,
    others: ColumnSpool,
    counts: [usize; 5],
    task: Task,
    names: Names,
}

const OTHERS: [&str; 5] = ["labels", "weights", "offsets", "groups", "times"];

/// The columns that are not features, as [`OTHERS`] names them.
fn others<'d, 'a>(data: &'d Dataset<'a>) -> [&'d [Column<'a>]; 5] {
    [
        &data.labels,
        data.weights.as_slice(),
        &data.offsets,
        data.groups.as_slice(),
        data.time.as_slice(),
    ]
}

impl Spool {
    /// An empty spool that follows `memory_limit` and `cache_dir`.
    ///
    /// # Errors
    ///
    /// Fails as [`Params::paging`] does.
    pub fn new(params: &Params) -> Result<Self, Error> {
        Ok(Self::within(params.paging()?))
    }

    /// An empty spool that follows `paging`.
    pub fn within(paging: Paging) -> Self {
        let kept_bytes = (paging.resident / 8).min(MOST_KEPT_BYTES);
        Self { paging, kept_bytes, parts: None, has_failed: false }
    }

    /// The memory that the limit leaves for making a batch.
    pub fn batch_bytes(&self) -> usize {
        (2 * self.paging.share).min(64 << 20)
    }

    /// Appends a copy of `batch`. Its columns match the first batch's by name, if they have names,
    /// and their categories by value.
    ///
    /// # Errors
    ///
    /// Fails if it has other columns or types than the earlier batches, if the disk is full, or if
    /// a column has more different texts than the limit has room for. The spool is then of no use.
    pub fn push(&mut self, batch: &Dataset<'_>) -> Result<(), Error> {
        if std::mem::replace(&mut self.has_failed, true) {
            return Err(failed());
        }
        batch.check_lengths()?;
        let counts = others(batch).map(<[_]>::len);
        let parts = self.parts.get_or_insert_with(|| {
            let names = OTHERS
                .iter()
                .zip(counts)
                .flat_map(|(name, count)| vec![format!("the column of {name}"); count]);
            Parts {
                features: FeatureSpool::new(&batch.table, &self.paging, self.kept_bytes),
                others: ColumnSpool::new(names, &self.paging, self.kept_bytes / 2),
                counts,
                task: batch.task,
                names: batch.names.clone(),
            }
        });
        if let Some(at) = (0..OTHERS.len()).find(|&at| counts[at] != parts.counts[at]) {
            let (what, first, later) = (OTHERS[at], parts.counts[at], counts[at]);
            return Err(Error::Data(format!(
                "the first batch has {first} columns of {what}, but a later one has {later}"
            )));
        }
        parts.features.push(&batch.table)?;
        let columns: Vec<_> = others(batch).into_iter().flatten().collect();
        parts.others.push(&columns, 0..batch.table.rows())?;
        self.has_failed = false;
        Ok(())
    }

    /// All the rows so far. Its files go when the last clone of it does.
    ///
    /// # Errors
    ///
    /// Fails if there was no batch, if one failed, or if the disk is full.
    pub fn finish(self) -> Result<Dataset<'static>, Error> {
        if self.has_failed {
            return Err(failed());
        }
        let Parts { features, others, counts, task, names } =
            self.parts.ok_or_else(|| Error::Data("there are no rows".into()))?;
        let mut others = others.finish()?.into_iter();
        let [labels, mut weights, offsets, mut groups, mut time] =
            counts.map(|count| others.by_ref().take(count).collect::<Vec<_>>());
        let (weights, groups, time) = (weights.pop(), groups.pop(), time.pop());
        Ok(Dataset {
            table: features.finish(self.paging)?,
            labels,
            weights,
            offsets,
            groups,
            time,
            task,
            names,
        })
    }
}

fn failed() -> Error {
    Error::Data("an earlier batch could not be added".into())
}

/// The listed rows of `data`: a view, or a copy on disk if the current job has no room for that.
pub(crate) fn select<'a>(data: &Dataset<'a>, rows: &[usize]) -> Result<Dataset<'a>, Error> {
    let row_bytes = 8 * (gbt_data::entries(&data.table) / data.table.rows().max(1) + 4);
    // A view of a sparse table is a copy, and one that jumps about needs all of the table at hand.
    let is_light = data.table.sparse().is_none() && gbt_kernel::paced(rows).is_sorted();
    let bytes = rows.len() * if is_light { 16 } else { 2 * row_bytes };
    let has_room = |budget: &std::sync::Arc<Budget>| {
        bytes <= budget.share / 4
            || (bytes <= budget.spare() / 2 && budget.lease(bytes).map(Lease::keep).is_some())
    };
    let Some(budget) = Budget::current().filter(|budget| !has_room(budget)) else {
        return data.select(&rows.into());
    };
    let spool = |kept_bytes| Spool { kept_bytes, ..Spool::within(Paging::clone(&budget)) };
    let mut copy = spool(0);
    for rows in rows.chunks((budget.share / row_bytes).max(1)) {
        if rows.is_sorted() {
            copy.push(&data.select(&rows.into())?)?;
            continue;
        }
        // The rows are fetched in the order in which they lie, and then put in place.
        let mut ascending = rows.to_vec();
        ascending.sort_unstable();
        let mut fetched = spool(2 * budget.share);
        fetched.push(&data.select(&ascending[..].into())?)?;
        let places = rows.iter().map(|row| ascending.partition_point(|other| other < row));
        copy.push(&fetched.finish()?.select(&places.collect())?)?;
    }
    copy.finish()
}
