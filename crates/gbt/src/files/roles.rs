//! Taking the columns that are not features out of what was read.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use gbt_core::table::{Kind, suggestion};
use gbt_core::{Column, Dataset, Error, Names, Part, Table};
use gbt_io::{Frame, Origin, Spellings};

use super::FileError;

/// The names of the columns that are not features.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Roles {
    /// The labels. A LIBSVM file needs none, and evaluation defaults to the model's.
    pub targets: Vec<String>,
    /// The row weights.
    pub weight: Option<String>,
    /// The offsets. Prediction and evaluation default to the model's.
    pub offsets: Vec<String>,
    /// The groups or queries. A LIBSVM file's are its `qid`s, and evaluation defaults to the model's.
    pub group: Option<String>,
    /// The times by which rows are split for validation.
    pub time: Option<String>,
}

/// Where a data set came from, to tell of its faults in the file's terms.
pub(crate) struct Source<'a> {
    pub path: &'a Path,
    origin: Origin,
    pub roles: Roles,
    pub percentages: Vec<String>,
}

impl Source<'_> {
    pub fn blame(&self, error: Error) -> FileError {
        let Roles { targets, weight, offsets, group, time } = &self.roles;
        match error {
            Error::Row { row, part, problem } => {
                let column = match part {
                    Part::Label(at) => targets.get(at),
                    Part::Offset(at) => offsets.get(at),
                    Part::Weight => weight.as_ref(),
                    Part::Group => group.as_ref(),
                    Part::Time => time.as_ref(),
                    _ => None,
                };
                let column = column.map_or(String::new(), |name| format!(", column `{name}`"));
                FileError::Content { place: self.origin.locate(row) + &column, problem }
            }
            Error::Data(_) | Error::Table(_) | Error::Model(_) => content(self.path, error),
            _ => error.into(),
        }
    }
}

pub(super) fn content(path: &Path, problem: impl ToString) -> FileError {
    FileError::Content {
        place: gbt_io::display_name(path).display().to_string(),
        problem: problem.to_string(),
    }
}

/// Checks that the file has these columns. Its whole header gives better hints than what was read.
pub(super) fn require(path: &Path, header: &[String], names: &[String]) -> Result<(), FileError> {
    let [present, wanted] = [header, names].map(|names| names.iter().collect::<HashSet<_>>());
    let Some(absent) = names.iter().find(|name| !present.contains(name)) else { return Ok(()) };
    let spare = header.iter().filter(|name| !wanted.contains(name)).map(String::as_str);
    Err(content(path, format!("there is no column `{absent}`{}", suggestion(absent, spare))))
}

/// The columns that `names` stand for. One that the header lacks may be several, with commas between.
fn listed(names: &[String], header: &[String]) -> Vec<String> {
    let columns = |name: &String| {
        if header.contains(name) {
            vec![name.clone()]
        } else {
            name.split(',').map(String::from).collect()
        }
    };
    names.iter().flat_map(columns).collect()
}

fn take(
    path: &Path,
    table: &mut Table<'static>,
    header: &[String],
    names: &[String],
) -> Result<Vec<Column<'static>>, FileError> {
    require(path, header, names)?;
    let twice = |name| {
        content(path, format!("column `{name}` is given two roles, or one and is also ignored"))
    };
    names.iter().map(|name| table.remove(name).map_err(|_| twice(name))).collect()
}

impl Roles {
    /// How to read the columns that it names, but for the times. Groups are read as texts, so that
    /// long ids keep their digits.
    pub(super) fn kinds(&self, target: &Kind) -> HashMap<String, Kind> {
        let either = |names: &[String]| [names.to_vec(), listed(names, &[])].concat().into_iter();
        let numbers =
            either(&self.offsets).chain(self.weight.clone()).map(|name| (name, Kind::Number));
        let targets = either(&self.targets).map(|name| (name, target.clone()));
        numbers.chain(targets).chain(self.group_kind()).collect()
    }

    pub(super) fn group_kind(&self) -> Option<(String, Kind)> {
        Some((self.group.clone()?, Kind::Category(Default::default())))
    }

    /// Drops those of the weight, the groups and the times that a file lacks, unless they were `given`.
    pub(super) fn keep_present(&mut self, given: &Self, header: &[String]) {
        let ours = [&mut self.weight, &mut self.group, &mut self.time];
        for (name, given) in ours.into_iter().zip([&given.weight, &given.group, &given.time]) {
            name.take_if(|name| given.is_none() && !header.contains(name));
        }
    }

    pub(super) fn take_offsets(
        &self,
        path: &Path,
        frame: &mut Frame,
    ) -> Result<Vec<Column<'static>>, FileError> {
        take(path, &mut frame.table, &frame.header, &listed(&self.offsets, &frame.header))
    }

    /// The labels get their usual `spellings`.
    pub(super) fn dataset<'a>(
        mut self,
        path: &'a Path,
        frame: Frame,
        spellings: &Spellings,
    ) -> Result<(Dataset<'static>, Source<'a>), FileError> {
        let Frame { mut table, labels, queries, header, percentages, origin, .. } = frame;
        // A LIBSVM file's labels and queries have no names, so any name means them.
        self.targets = if labels.is_some() { Vec::new() } else { listed(&self.targets, &header) };
        self.offsets = listed(&self.offsets, &header);
        self.group.take_if(|_| queries.is_some());
        let mut take = |names: &[String]| take(path, &mut table, &header, names);
        let labels = match (labels, self.targets.is_empty()) {
            (Some(labels), _) => vec![labels],
            (None, false) => take(&self.targets)?,
            (None, true) if header.is_empty() => {
                return Err(content(path, "the rows have no labels"));
            }
            (None, true) => {
                let problem =
                    format!("name the column of {} to predict with --target", path.display());
                return Err(Error::Parameter(problem).into());
            }
        };
        let (weights, offsets) = (take(self.weight.as_slice())?, take(&self.offsets)?);
        let (groups, time) = (take(self.group.as_slice())?, take(self.time.as_slice())?);

        let mut names = Names::default();
        (names.targets, names.offsets, names.group) =
            (self.targets.clone(), self.offsets.clone(), self.group.clone());
        (names.weight, names.time) = (self.weight.clone(), self.time.clone());
        let labels = labels.iter().map(|column| spellings.apply(column));
        let data = Dataset::with_label_columns(table, labels).with_names(names);
        let data = weights.into_iter().fold(data, Dataset::with_weights);
        let data = offsets.into_iter().fold(data, Dataset::with_offset);
        let data = groups.into_iter().chain(queries).fold(data, Dataset::with_groups);
        Ok((
            time.into_iter().fold(data, Dataset::with_time),
            Source { path, origin, roles: self, percentages },
        ))
    }
}
