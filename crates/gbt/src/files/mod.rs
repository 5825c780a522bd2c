mod apply;
mod batches;
mod load;
mod roles;
mod sheets;
mod train;

use std::collections::HashMap;
use std::path::Path;

use gbt_core::model::Coverage;
use gbt_core::table::{Classes, Kind};
use gbt_core::{Error, Model, Params};
use gbt_io::{Columns, ReadOptions};

use self::batches::Input;
use self::load::{Loaded, load};
pub use self::roles::Roles;
pub use self::sheets::SheetOptions;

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

    /// Results could not be held until they were whole.
    #[error(transparent)]
    Write(#[from] std::io::Error),

    /// The fault is not in a file.
    #[error(transparent)]
    Other(#[from] Error),
}

/// How to make data sets of files: which columns are not features, and how to read them.
///
/// A path is a CSV, TSV, LIBSVM, Parquet or Arrow file, or a folder of them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Files {
    /// The columns that are not features.
    pub roles: Roles,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// How the text is read. Its `kinds`, `columns` and `percentages` are overridden.
    pub read: ReadOptions,
    /// About how many bytes prediction may use for batches of rows: 64 MiB by default.
    pub budget: Option<usize>,
    /// With `Some(true)`, prediction refuses any value that training never saw. By default it refuses
    /// only a column whose categories all seem to have other names, and with `Some(false)` not that.
    pub strict: Option<bool>,
    /// Whether training keeps `Yes` and `yes` apart. See [`Levels`](crate::Levels).
    pub keep_case: bool,
}

impl Files {
    /// Files with no target named yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names a column of labels.
    pub fn target(mut self, name: impl Into<String>) -> Self {
        self.roles.targets.push(name.into());
        self
    }

    /// Names the column of row weights.
    pub fn weight(mut self, name: impl Into<String>) -> Self {
        self.roles.weight = Some(name.into());
        self
    }

    /// Names a column of offsets.
    pub fn offset(mut self, name: impl Into<String>) -> Self {
        self.roles.offsets.push(name.into());
        self
    }

    /// Names the column of groups or queries.
    pub fn group(mut self, name: impl Into<String>) -> Self {
        self.roles.group = Some(name.into());
        self
    }

    /// Names the column of times by which rows are split for validation.
    pub fn time(mut self, name: impl Into<String>) -> Self {
        self.roles.time = Some(name.into());
        self
    }

    /// Leaves a column out.
    pub fn ignore(mut self, name: impl Into<String>) -> Self {
        self.ignore.push(name.into());
        self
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
        let (data, source) = self.labelled(model, path.as_ref(), params)?;
        gbt_core::evaluate(model, &data, params).map_err(|error| source.blame(error))
    }

    /// The rows at `path` with their labels, as `model` reads them.
    pub(crate) fn labelled<'a>(
        &self,
        model: &Model,
        path: &'a Path,
        params: &Params,
    ) -> Result<Loaded<'a>, FileError> {
        let (roles, mut coverage) = (self.roles_for(model), Coverage::new(model));
        let options = self.options_for(model, &roles)?;
        let input = Input { path, options: &options, model: Some(model) };
        let (data, sources) = load(input, &params.paging()?, |frame| {
            if model.header().schema.names().is_some() && !frame.header.is_empty() {
                coverage.add(&frame.table).map_err(|error| roles::content(path, error))?;
            }
            let mut roles = Roles { time: None, ..roles.clone() };
            roles.keep_present(&self.roles, &frame.header);
            Ok(roles)
        })?;
        self.judge(path, &coverage)?;
        Ok((data, sources))
    }

    /// Its own roles and, where it has none, those that the model was trained with.
    fn roles_for(&self, model: &Model) -> Roles {
        let (header, mut roles) = (model.header(), self.roles.clone());
        for (ours, theirs) in
            [(&mut roles.targets, &header.targets), (&mut roles.offsets, &header.offset_names)]
        {
            if ours.is_empty() {
                ours.clone_from(theirs);
            }
        }
        Roles { group: roles.group.or_else(|| header.group.clone()), ..roles }
    }

    fn options_for(&self, model: &Model, roles: &Roles) -> Result<ReadOptions, FileError> {
        let schema = &model.header().schema;
        let mut kinds = roles.kinds(&match &model.header().classes {
            Some(Classes::Text(labels)) => Kind::Category(labels.clone().into()),
            _ => Kind::Number,
        });
        // Codes that were made from a file's texts would not be the model's.
        let kind = |at| {
            if *schema.kind(at) == Kind::Code { Kind::Number } else { schema.kind(at).clone() }
        };
        let percentages = Some(schema.percentages());
        let Some(names) = schema.names() else {
            return Ok(self.options(kinds, Columns::Except(self.ignore.clone()), percentages));
        };
        let is_taken = |&name: &&String| {
            kinds.contains_key(name)
                || self.ignore.contains(name)
                || roles.time.as_ref() == Some(name)
        };
        if let Some(name) = names.iter().find(is_taken) {
            let problem =
                format!("the model reads `{name}`, so it cannot be ignored or have another role");
            return Err(Error::Parameter(problem).into());
        }
        kinds.extend(names.iter().enumerate().map(|(at, name)| (name.clone(), kind(at))));
        let columns = Columns::Only(kinds.keys().chain(&roles.time).cloned().collect());
        let underscored = schema.is_imported();
        Ok(ReadOptions { underscored, ..self.options(kinds, columns, percentages) })
    }

    fn options(
        &self,
        kinds: HashMap<String, Kind>,
        columns: Columns,
        percentages: Option<&[String]>,
    ) -> ReadOptions {
        let percentages = percentages.map(<[_]>::to_vec);
        ReadOptions { kinds, columns, percentages, ..self.read.clone() }
    }
}
