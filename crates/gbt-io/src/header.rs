//! Lining up the columns of a folder's files.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::Error;
use crate::error::quote;

/// The column names of one file.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub path: &'a Path,
    pub names: &'a [String],
}

impl Header<'_> {
    /// The position in this file of each `kept` column of the `first` file.
    pub fn align(self, first: Self, kept: &[usize]) -> Result<Vec<usize>, Error> {
        for (has, lacks) in [(first, self), (self, first)] {
            let present: HashSet<_> = lacks.names.iter().collect();
            if let Some(name) = has.names.iter().find(|name| !present.contains(name)) {
                let problem = format!(
                    "it lacks the column {} of {}; the files of a folder must have the same columns",
                    quote(name),
                    has.path.display()
                );
                return Err(Error::file(lacks.path, problem));
            }
        }
        let mut positions = HashMap::new();
        for (position, name) in self.names.iter().enumerate() {
            positions.entry(name).and_modify(|only| *only = None).or_insert(Some(position));
        }
        let find = |name: &String| {
            let twice = || format!("more than one column is named {}; rename one", quote(name));
            positions[name].ok_or_else(|| Error::file(self.path, twice()))
        };
        kept.iter().map(|&position| find(&first.names[position])).collect()
    }
}
