use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use gbt_core::table::{Classes, ColumnType, Kind, suggestion};
use gbt_core::{Column, Dataset, Error, Model, Output, Params, Part, Table, Trainer, Training};
use gbt_io::{Columns, EmptyRows, Frame, Origin, ReadOptions};

/// Why a file could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It could not be read.
    #[error(transparent)]
    Read(#[from] gbt_io::Error),

    /// What it holds does not suit the job.
    #[error("{place}: {problem}")]
    Content {
        /// The file and, where one is at fault, the line and the column.
        place: String,
        /// What is wrong.
        problem: String,
    },

    /// The fault is not in a file.
    #[error(transparent)]
    Other(#[from] Error),
}

/// How to make data sets of files: which columns are not features, and how to read them.
///
/// A path is a CSV, TSV, LIBSVM or Parquet file, or a folder of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Files {
    /// The column of labels. A LIBSVM file needs none, and evaluation defaults to the model's.
    pub target: Option<String>,
    /// The column of row weights.
    pub weight: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// How the text is read. Its `kinds` and `columns` are overridden.
    pub read: ReadOptions,
}

/// Where a data set came from, to tell of its faults in the file's terms.
struct Source<'a> {
    path: &'a Path,
    origin: Origin,
    target: Option<&'a str>,
    weight: Option<&'a str>,
}

impl Source<'_> {
    fn blame(&self, error: Error) -> FileError {
        match error {
            Error::Row { row, part, problem } => {
                let column = if part == Part::Weight { self.weight } else { self.target };
                let column = column.map_or(String::new(), |name| format!(", column `{name}`"));
                FileError::Content { place: self.origin.locate(row) + &column, problem }
            }
            Error::Data(_) | Error::Table(_) | Error::Model(_) => content(self.path, error),
            _ => error.into(),
        }
    }
}

fn content(path: &Path, problem: impl ToString) -> FileError {
    FileError::Content { place: path.display().to_string(), problem: problem.to_string() }
}

impl Files {
    /// Files with no target named yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the column of labels.
    pub fn target(self, name: impl Into<String>) -> Self {
        Self { target: Some(name.into()), ..self }
    }

    /// Names the column of row weights.
    pub fn weight(self, name: impl Into<String>) -> Self {
        Self { weight: Some(name.into()), ..self }
    }

    /// Leaves a column out.
    pub fn ignore(mut self, name: impl Into<String>) -> Self {
        self.ignore.push(name.into());
        self
    }

    /// Trains on the data at `path`, and validates on the data at each of `valid`.
    ///
    /// # Errors
    ///
    /// Fails as [`Trainer::train`] does, or if a file cannot be read. The error names the file, and
    /// the line and column where there are any.
    pub fn train(
        &self,
        mut trainer: Trainer<'_>,
        path: impl AsRef<Path>,
        valid: &[PathBuf],
    ) -> Result<Training, FileError> {
        let (path, threads) = (path.as_ref(), trainer.params().threads());
        let declared = trainer.params().categorical.iter().flatten();
        let kinds =
            declared.map(|name| (name.clone(), Kind::Category(Default::default()))).collect();
        let frame = self.read(path, kinds, Columns::Except(self.ignore.clone()), threads)?;
        require(path, &frame.header, &self.ignore)?;
        let kinds = kinds_of(&frame.table);
        let (data, source) = dataset(path, frame, self.target.as_deref(), self.weight.as_deref())?;

        let (mut sources, mut notes) = (Vec::new(), Vec::new());
        for path in valid {
            let columns = Columns::Only(kinds.keys().cloned().collect());
            let frame = self.read(path, kinds.clone(), columns, threads)?;
            require(path, &frame.header, data.table().names().unwrap_or_default())?;
            // Validation rows need not be weighted.
            let weight =
                self.weight.as_deref().filter(|&name| frame.header.iter().any(|has| has == name));
            if let (Some(name), None) = (&self.weight, weight) {
                notes.push(format!(
                    "{} has no column `{name}`, so its metrics are not weighted",
                    path.display()
                ));
            }
            let (data, source) = dataset(path, frame, self.target.as_deref(), weight)?;
            trainer = trainer.validate(path.display().to_string(), data);
            sources.push(source);
        }
        let mut training = trainer.train(&data).map_err(|error| match error {
            Error::Validation { name, problem } => {
                match sources.iter().find(|source| source.path.display().to_string() == name) {
                    Some(source) => source.blame(*problem),
                    None => Error::Validation { name, problem }.into(),
                }
            }
            error => source.blame(error),
        })?;
        training.notes.extend(notes);
        Ok(training)
    }

    /// [`Model::predict`] for the rows at `path`. Columns match by name, and others are ignored.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or does not fit the model.
    pub fn predict(&self, model: &Model, path: impl AsRef<Path>) -> Result<Vec<f64>, FileError> {
        self.predict_with(model, path, Output::Value, None)
    }

    /// [`Model::predict_with`] for the rows at `path`.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or does not fit the model.
    pub fn predict_with(
        &self,
        model: &Model,
        path: impl AsRef<Path>,
        output: Output,
        threads: Option<usize>,
    ) -> Result<Vec<f64>, FileError> {
        let path = path.as_ref();
        let mut files = self.clone();
        files.read.empty_rows.get_or_insert(EmptyRows::Refuse);
        let frame = files.read_for(model, path, HashMap::new(), threads)?;
        model
            .predict_with(&frame.table, &gbt_core::Predict::new().output(output).threads(threads))
            .map_err(|error| content(path, error))
    }

    /// [`evaluate`](crate::evaluate) on the rows at `path`.
    ///
    /// # Errors
    ///
    /// Fails as that does, or if the file cannot be read.
    pub fn evaluate(
        &self,
        model: &Model,
        path: impl AsRef<Path>,
        params: &Params,
    ) -> Result<Vec<(String, f64)>, FileError> {
        let (path, header) = (path.as_ref(), model.header());
        let (target, weight) =
            (self.target.as_ref().or(header.targets.first()), self.weight.as_ref());
        let target_kind = match &header.classes {
            Some(Classes::Text(labels)) => Kind::Category(labels.clone().into()),
            _ => Kind::Number,
        };
        let extra = [(target, target_kind), (weight, Kind::Number)];
        let extra =
            extra.into_iter().filter_map(|(name, kind)| Some((name?.clone(), kind))).collect();
        let frame = self.read_for(model, path, extra, params.threads())?;
        let (data, source) =
            dataset(path, frame, target.map(String::as_str), self.weight.as_deref())?;
        gbt_core::evaluate(model, &data, params).map_err(|error| source.blame(error))
    }

    /// Reads the model's columns, and those in `kinds`.
    fn read_for(
        &self,
        model: &Model,
        path: &Path,
        mut kinds: HashMap<String, Kind>,
        threads: Option<usize>,
    ) -> Result<Frame, FileError> {
        let schema = &model.header().schema;
        let Some(names) = schema.names() else {
            let left_out =
                self.ignore.iter().chain(&self.target).filter(|name| !kinds.contains_key(*name));
            let columns = Columns::Except(left_out.cloned().collect());
            return self.read(path, kinds, columns, threads);
        };
        if let Some(name) =
            names.iter().find(|&name| kinds.contains_key(name) || self.ignore.contains(name))
        {
            let problem = format!(
                "the model reads `{name}`, so it cannot be ignored, the target or the weight"
            );
            return Err(Error::Parameter(problem).into());
        }
        kinds.extend(
            names.iter().enumerate().map(|(at, name)| (name.clone(), schema.kind(at).clone())),
        );
        let columns = Columns::Only(kinds.keys().cloned().collect());
        let frame = self.read(path, kinds, columns, threads)?;
        require(path, &frame.header, names)?;
        Ok(frame)
    }

    fn read(
        &self,
        path: &Path,
        kinds: HashMap<String, Kind>,
        columns: Columns,
        threads: Option<usize>,
    ) -> Result<Frame, FileError> {
        let options = ReadOptions { kinds, columns, ..self.read.clone() };
        Ok(gbt_kernel::with_threads(threads, || gbt_io::read(path, &options))
            .map_err(Error::from)??)
    }
}

/// Checks that the file has these columns. Its whole header gives better hints than what was read.
fn require(path: &Path, header: &[String], names: &[String]) -> Result<(), FileError> {
    let [present, wanted] = [header, names].map(|names| names.iter().collect::<HashSet<_>>());
    let Some(absent) = names.iter().find(|name| !present.contains(name)) else { return Ok(()) };
    let spare = header.iter().filter(|name| !wanted.contains(name)).map(String::as_str);
    Err(content(path, format!("there is no column `{absent}`{}", suggestion(absent, spare))))
}

/// How to read other files so that their columns mean what `table`'s do.
fn kinds_of(table: &Table<'_>) -> HashMap<String, Kind> {
    let kind = |column: &Column<'_>| match column.column_type() {
        ColumnType::Text(levels) => Kind::Category(levels.to_vec().into()),
        ColumnType::Time => Kind::Time,
        _ => Kind::Number,
    };
    let names = table.names().unwrap_or_default().iter().cloned();
    names.zip(table.columns().unwrap_or_default().iter().map(kind)).collect()
}

fn dataset<'a>(
    path: &'a Path,
    Frame { mut table, labels, header, origin }: Frame,
    target: Option<&'a str>,
    weight: Option<&'a str>,
) -> Result<(Dataset<'static>, Source<'a>), FileError> {
    let mut take = |name: &str| {
        require(path, &header, &[name.into()])?;
        let twice =
            || format!("column `{name}` can be only one of the target, the weight and ignored");
        table.remove(name).map_err(|_| content(path, twice()))
    };
    let weights = weight.map(&mut take).transpose()?;
    // A LIBSVM file's labels have no name, so any name means them.
    let target = target.filter(|_| labels.is_none());
    let labels = match (labels, target) {
        (Some(labels), _) => labels,
        (None, Some(name)) => take(name)?,
        (None, None) if header.is_empty() => return Err(content(path, "the rows have no labels")),
        (None, None) => {
            let problem = format!("name the column of {} to predict with --target", path.display());
            return Err(Error::Parameter(problem).into());
        }
    };
    let mut data = Dataset::new(table, labels);
    if let Some(name) = target {
        data = data.with_target_name(name);
    }
    if let Some(weights) = weights {
        data = data.with_weights(weights);
    }
    Ok((data, Source { path, origin, target, weight }))
}
