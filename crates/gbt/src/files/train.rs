//! Training on files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gbt_core::objective::losses::{Builtin, Labels};
use gbt_core::table::{ColumnType, Kind};
use gbt_core::{
    Column, CrossValidation, Dataset, Error, MAX_INFERRED_CLASSES, Model, Paging, Params, Trainer,
    Training,
};
use gbt_io::{Columns, Frame, ReadOptions};

use super::batches::Input;
use super::load::{Loaded, load, load_vetted};
use super::roles::require;
use super::{FileError, Files, Roles};
use crate::Levels;

impl Files {
    /// Trains on the data at `path`, and validates on the data at each of `valid`. Data that does not
    /// fit in memory, or within `memory_limit`, is paged.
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
        let mut paging = trainer.params().paging()?;
        paging.resident /= 1 + valid.len();
        let ((data, source), mut notes) = self.read_training(&trainer, path.as_ref(), &paging)?;
        let (mut sources, percentages) = (HashMap::new(), source.percentages());
        for path in valid {
            let kinds = kinds_of(&data, source.roles());
            let options = self.options(
                kinds.clone(),
                Columns::Only(kinds.into_keys().collect()),
                Some(percentages),
            );
            let (data, ours) =
                load(Input { path, options: &options, model: None }, &paging, |frame| {
                    require(path, &frame.header, data.table().names().unwrap_or_default())?;
                    // Validation rows need be neither weighted nor grouped.
                    let mut roles = Roles { time: None, ..source.roles().clone() };
                    roles.keep_present(&Roles::default(), &frame.header);
                    Ok(roles)
                })?;
            let name = path.display().to_string();
            if let (Some(column), None) = (&source.roles().weight, &ours.roles().weight) {
                notes.push(format!(
                    "{name} has no column `{column}`, so its metrics are not weighted"
                ));
            }
            trainer = trainer.validate(&name, data);
            sources.insert(name, ours);
        }
        let mut training = trainer.train(&data).map_err(|error| match error {
            Error::Validation { name, problem } => match sources.get(&name) {
                Some(source) => source.blame(*problem),
                None => Error::Validation { name, problem }.into(),
            },
            error => source.blame(error),
        })?;
        training.notes.extend(notes);
        record(percentages, &mut training.model)?;
        Ok(training)
    }

    /// [`Trainer::cross_validate`] on the data at `path`.
    ///
    /// # Errors
    ///
    /// Fails as that does, or if the file cannot be read.
    pub fn cross_validate(
        &self,
        trainer: Trainer<'_>,
        path: impl AsRef<Path>,
        folds: usize,
    ) -> Result<CrossValidation, FileError> {
        let ((data, source), notes) =
            self.read_training(&trainer, path.as_ref(), &trainer.params().paging()?)?;
        let mut result = trainer.cross_validate(&data, folds).map_err(|it| source.blame(it))?;
        result.notes.extend(notes);
        result.folds.iter_mut().try_for_each(|it| record(source.percentages(), &mut it.model))?;
        Ok(result)
    }

    /// Also gives notes.
    fn read_training<'a>(
        &self,
        trainer: &Trainer<'_>,
        path: &'a Path,
        paging: &Paging,
    ) -> Result<(Loaded<'a>, Vec<String>), FileError> {
        let (model, mut roles) = (trainer.initial_model(), self.roles.clone());
        let options = if let Some(model) = model {
            roles = self.roles_for(model);
            roles.weight = roles.weight.or_else(|| model.header().weight.clone());
            roles.time = roles.time.or_else(|| model.header().time.clone());
            self.options_for(model, &roles)?
        } else {
            let declared = trainer.params().categorical.iter().flatten();
            let declared = declared.map(|name| (name.clone(), Kind::Category(Default::default())));
            let kinds = declared.chain(roles.group_kind()).collect();
            let labels = padded_labels(&roles, trainer.params());
            ReadOptions {
                labels,
                ..self.options(kinds, Columns::Except(self.ignore.clone()), None)
            }
        };
        let roles = |frame: &Frame| {
            require(path, &frame.header, &self.ignore)?;
            let mut roles = roles.clone();
            roles.keep_present(&self.roles, &frame.header);
            Ok(roles)
        };
        let input = Input { path, options: &options, model };
        match model {
            Some(_) => Ok((load(input, paging, roles)?, Vec::new())),
            None => {
                load_vetted(input, paging, Levels::new(trainer.params(), self.keep_case), roles)
            }
        }
    }
}

/// Has a model remember which columns were percentages.
fn record(percentages: &[String], model: &mut Model) -> Result<(), Error> {
    if model.header().schema.percentages() != percentages {
        let mut header = model.header().clone();
        header.schema = header.schema.with_percentages(percentages.to_vec());
        *model = Model::new(header, model.trees().to_vec())?;
    }
    Ok(())
}

/// The target, if it can be classes, and the most labels such as `01` that are taken for them.
fn padded_labels(roles: &Roles, params: &Params) -> Option<(String, usize)> {
    let [target] = &roles.targets[..] else { return None };
    let most = match params.objective.as_deref() {
        None | Some("auto") => MAX_INFERRED_CLASSES,
        Some(name) => {
            let loss = Builtin::named(name)?;
            matches!(loss.labels, Labels::TwoClasses | Labels::Classes).then_some(usize::MAX)?
        }
    };
    Some((target.clone(), most))
}

/// How to read other files so that their columns mean what those of `data` do.
fn kinds_of(data: &Dataset<'_>, roles: &Roles) -> HashMap<String, Kind> {
    let kind = |column: &Column<'_>| match column.column_type() {
        ColumnType::Text(levels) => Kind::Category(levels.to_vec().into()),
        ColumnType::Time => Kind::Time,
        _ => Kind::Number,
    };
    let features = data
        .table()
        .names()
        .unwrap_or_default()
        .iter()
        .zip(data.table().columns().unwrap_or_default());
    let named = features.chain(roles.targets.iter().zip(data.labels()));
    let mut kinds = roles.kinds(&Kind::Number);
    kinds.extend(named.map(|(name, column)| (name.clone(), kind(column))));
    kinds
}
