/// Why data could not be binned, sorted or read back.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The table does not fit the schema.
    #[error(transparent)]
    Table(#[from] gbt_table::Error),

    /// A weight cannot be used.
    #[error(transparent)]
    Sketch(#[from] gbt_sketch::Error),

    /// The memory limit is too small, or a cache file failed.
    #[error(transparent)]
    Paging(#[from] gbt_kernel::Error),
}
