//! Training on files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use gbt_core::table::{ColumnType, Kind};
use gbt_core::{Column, CrossValidation, Dataset, Error, Table, Trainer, Training};
use gbt_io::Columns;

use super::roles::{Source, require};
use super::{FileError, Files, Roles};

/// Training rows, and how to read other files so that their columns mean the same.
type Read<'a> = (Dataset<'static>, Source<'a>, HashMap<String, Kind>);

impl Files {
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
        let (threads, (data, source, kinds)) =
            (trainer.params().threads(), self.read_training(&trainer, path.as_ref())?);
        let (mut sources, mut notes) = (Vec::new(), Vec::new());
        for path in valid {
            let frame = self.read(
                path,
                kinds.clone(),
                Columns::Only(kinds.keys().cloned().collect()),
                threads,
            )?;
            require(path, &frame.header, data.table().names().unwrap_or_default())?;
            // Validation rows need be neither weighted nor grouped.
            let mut roles = Roles { time: None, ..source.roles.clone() };
            roles.group.take_if(|name| !frame.header.contains(name));
            if let Some(name) = roles.weight.take_if(|name| !frame.header.contains(name)) {
                notes.push(format!(
                    "{} has no column `{name}`, so its metrics are not weighted",
                    path.display()
                ));
            }
            let (data, source) = roles.dataset(path, frame)?;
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
        let (data, source, _) = self.read_training(&trainer, path.as_ref())?;
        trainer.cross_validate(&data, folds).map_err(|error| source.blame(error))
    }

    fn read_training<'a>(
        &self,
        trainer: &Trainer<'_>,
        path: &'a Path,
    ) -> Result<Read<'a>, FileError> {
        let (threads, mut roles) = (trainer.params().threads(), self.roles.clone());
        let frame = if let Some(model) = trainer.initial_model() {
            roles = self.roles_for(model);
            roles.weight = roles.weight.or_else(|| model.header().weight.clone());
            roles.time = roles.time.or_else(|| model.header().time.clone());
            self.read_for(model, path, &roles, threads)?
        } else {
            let declared = trainer.params().categorical.iter().flatten();
            let declared = declared.map(|name| (name.clone(), Kind::Category(Default::default())));
            let kinds = declared.chain(roles.group_kind()).collect();
            self.read(path, kinds, Columns::Except(self.ignore.clone()), threads)?
        };
        require(path, &frame.header, &self.ignore)?;
        roles.keep_present(&self.roles, &frame.header);
        let mut kinds = kinds_of(&frame.table);
        kinds.retain(|name, _| Some(name) != roles.time.as_ref());
        kinds.extend(roles.group_kind());
        let (data, source) = roles.dataset(path, frame)?;
        Ok((data, source, kinds))
    }
}

fn kinds_of(table: &Table<'_>) -> HashMap<String, Kind> {
    let kind = |column: &Column<'_>| match column.column_type() {
        ColumnType::Text(levels) => Kind::Category(levels.to_vec().into()),
        ColumnType::Time => Kind::Time,
        _ => Kind::Number,
    };
    let names = table.names().unwrap_or_default().iter().cloned();
    names.zip(table.columns().unwrap_or_default().iter().map(kind)).collect()
}
