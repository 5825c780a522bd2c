/// Why data could not be viewed or read as a schema says.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The parts of a table or matrix do not fit together.
    #[error("{0}")]
    Shape(String),

    /// Two columns that matter have the same name.
    #[error("more than one column is named `{0}`")]
    DuplicateColumn(String),

    /// No column has this name.
    #[error("there is no column `{name}`{hint}")]
    NoSuchColumn {
        /// The name that was asked for.
        name: String,
        /// The nearest name that exists, as a clause.
        hint: String,
    },

    /// Columns are matched by position, and there are too few or too many.
    #[error("the data has {found} columns, but the model was trained on {expected}")]
    Width {
        /// The data's width.
        found: usize,
        /// The schema's width.
        expected: usize,
    },

    /// A column cannot be read as the kind that it must be.
    #[error("column `{column}` {problem}")]
    Kind {
        /// The column's name.
        column: String,
        /// What is wrong with it, as a predicate.
        problem: String,
    },

    /// One row's label cannot be a class.
    #[error("row {row}: {problem}")]
    Label {
        /// The row, from 0.
        row: usize,
        /// What is wrong with the label.
        problem: String,
    },
}

/// A clause for an error message that offers the candidate nearest to `name`. It is empty when
/// there are no candidates.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let name = name.to_lowercase();
    let likeness = |candidate: &str| strsim::jaro_winkler(&name, &candidate.to_lowercase());
    candidates
        .into_iter()
        .map(|candidate| (likeness(candidate), candidate))
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map_or(String::new(), |(_, nearest)| format!("; the nearest is `{nearest}`"))
}
