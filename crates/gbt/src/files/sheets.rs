//! Predictions and SHAP values as sheets to write.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gbt_core::objective::Predictions;
use gbt_core::table::Classes;
use gbt_core::{Link, Model, Params, Predict};
use gbt_io::{Cells, Form, Sheet};

use super::apply::Job;
use super::{FileError, Files};

/// How to make a [`Sheet`] of results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SheetOptions {
    /// CSV, JSON or Parquet.
    pub form: Form,
    /// Columns of the data to copy in front of the results, such as ids.
    pub keep: Vec<String>,
    /// Where the sheet waits if it is large, in place of the system's temporary folder.
    pub folder: Option<PathBuf>,
    /// The number of threads. `None` means as many as the process may use.
    pub threads: Option<usize>,
}

impl SheetOptions {
    /// For a sheet that is to be saved at `path`: in the form that its name says, and beside it.
    ///
    /// # Errors
    ///
    /// Fails as [`Form::of`] does.
    pub fn for_file(path: &Path) -> Result<Self, FileError> {
        // A device or a pipe is in no folder that could be written to.
        let is_plain = path.is_file() || !path.exists();
        let path_in_full =
            std::path::absolute(path).ok().filter(|_| is_plain && !path.is_symlink());
        let folder = path_in_full.and_then(|path| path.parent().map(Path::to_owned));
        Ok(Self { form: Form::of(path)?, folder, ..Self::default() })
    }

    fn sheet(&self, names: &[String], budget: usize) -> Sheet {
        let mut taken = names.iter().cloned().collect();
        let kept = self.keep.iter().map(|name| unique(name, &mut taken));
        Sheet::new(
            self.form,
            kept.chain(names.iter().cloned()).collect(),
            budget / 4,
            self.folder.clone(),
        )
    }
}

/// `wanted`, with as many underscores after it as set it apart.
fn unique(wanted: &str, taken: &mut HashSet<String>) -> String {
    let mut name = wanted.to_owned();
    while !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}

impl Files {
    /// Sets the budget, and the threads and folder of `options`, by `memory_limit`, `n_jobs` and
    /// `cache_dir`. Call it once the model is loaded, since that counts towards the limit.
    ///
    /// # Errors
    ///
    /// Fails as [`Params::paging`] does.
    pub fn keep_within(
        &mut self,
        params: &Params,
        options: &mut SheetOptions,
    ) -> Result<(), FileError> {
        let paging = params.paging()?;
        // The other half of the working memory is for the threads and the allocator.
        self.budget = Some(self.budget().min(4 * paging.share));
        options.threads = Some(paging.threads);
        if params.cache_dir.is_some() || options.folder.is_none() {
            options.folder = paging.folders.into_iter().next();
        }
        Ok(())
    }

    /// The predictions for the rows at `path`, in memory that does not grow with them, and any
    /// warnings. A classifier's columns are `prediction` and then `probability_CLASS` for each
    /// class. Other models have `prediction`, or `prediction_NAME` for each output.
    ///
    /// ```no_run
    /// use gbt::{Files, SheetOptions};
    ///
    /// let (model, path) = (gbt::Model::load("model.gbt")?, "scores.parquet".as_ref());
    /// let mut options = SheetOptions::for_file(path)?;
    /// options.keep.push("id".into());
    /// let (sheet, _warnings) = Files::new().prediction_sheet(&model, "new.csv", &options)?;
    /// gbt::model::write_atomically(path, |out| sheet.write_to(out))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or does not fit the model, or if the sheet finds no room.
    pub fn prediction_sheet(
        &self,
        model: &Model,
        path: impl AsRef<Path>,
        options: &SheetOptions,
    ) -> Result<(Sheet, Vec<String>), FileError> {
        let (header, outputs) = (model.header(), model.outputs());
        let named = |prefix: &str, names: Vec<String>| -> Vec<_> {
            names.iter().map(|name| format!("{prefix}_{name}")).collect()
        };
        let numbers = match (&header.classes, header.link) {
            (None, _) if outputs == 1 => vec!["prediction".into()],
            (None, _) => named("prediction", model.output_names()),
            (Some(classes), Link::Sigmoid | Link::ScaledSigmoid(_) | Link::Softmax) => {
                named("probability", classes.names())
            }
            (Some(_), _) => Vec::new(),
        };
        let classes = header.classes.as_ref().map(|classes| match options.form {
            Form::Csv => Cells::classes(&Classes::Text(classes.names())),
            _ => Cells::classes(classes),
        });
        let label = classes.iter().map(|_| "prediction".into());
        let names: Vec<_> = label.chain(numbers.iter().cloned()).collect();
        let (path, keep, predict) =
            (path.as_ref(), &options.keep, Predict::new().threads(options.threads));
        let job = Job { model, path, options: &predict, keep, width: names.len().max(outputs) };
        self.apply(
            &job,
            || options.sheet(&names, self.budget()),
            |sheet, rows| {
                let values =
                    model.predict_with(&rows.table, &rows.options).map_err(|e| rows.blame(e))?;
                let predictions = Predictions { margins: &[], values: &values, outputs };
                let number = |row: usize, column: usize| match predictions.row(row) {
                    [second] if classes.is_some() => [1.0 - second, *second][column],
                    values => values[column],
                };
                let mut columns = rows.kept(1)?;
                if let Some(classes) = &classes {
                    columns
                        .push(classes.take((0..rows.len()).map(|row| predictions.likeliest(row)))?);
                }
                let column = |at| Cells::numbers((0..rows.len()).map(|row| number(row, at)));
                columns.extend((0..numbers.len()).map(column));
                Ok(sheet.push(&columns)?)
            },
        )
    }

    /// The same for [SHAP values](crate::Explainer::shap): a column for each of the model's, then
    /// `bias`. With several outputs there is a line for each, which `row` and `output` name. JSON has
    /// `columns`, `outputs`, and a nested list of `contributions`.
    ///
    /// # Errors
    ///
    /// Fails as [`prediction_sheet`](Self::prediction_sheet) does, or if the model has no covers.
    #[cfg(feature = "explain")]
    pub fn contribution_sheet(
        &self,
        model: &Model,
        path: impl AsRef<Path>,
        options: &SheetOptions,
    ) -> Result<(Sheet, Vec<String>), FileError> {
        let (path, schema, outputs) = (path.as_ref(), &model.header().schema, model.outputs());
        let mut columns: Vec<String> =
            (0..schema.width()).map(|at| schema.name(at).into()).collect();
        let mut taken = columns.iter().cloned().collect();
        columns.push(unique("bias", &mut taken));
        let (side, output_names) = (columns.len(), (outputs > 1).then(|| model.output_names()));
        let keys =
            output_names.iter().flat_map(|_| ["row", "output"]).map(|key| unique(key, &mut taken));
        let names: Vec<_> = keys.chain(columns.iter().cloned()).collect();
        let begin = || match options.form {
            Form::Json => {
                let mut options = options.clone();
                let mut members = ["columns", "outputs"].map(String::from).into();
                options.keep.iter_mut().for_each(|name| *name = unique(name, &mut members));
                let sheet = options.sheet(&["contributions".into()], self.budget());
                sheet
                    .with_member("columns", Some(&columns))
                    .with_member("outputs", output_names.as_deref())
            }
            _ => options.sheet(&names, self.budget()),
        };
        let predict = Predict::new().threads(options.threads);
        let job =
            Job { model, path, options: &predict, keep: &options.keep, width: side * outputs };
        self.apply(&job, begin, |sheet, rows| {
            let explainer = crate::Explainer::new(model, &rows.options);
            let values = explainer.and_then(|explainer| explainer.shap(&rows.table));
            let values = values.map_err(|error| match error {
                gbt_explain::Error::Model(error) => rows.blame(error),
                other => super::roles::content(path, other),
            })?;
            if options.form == Form::Json {
                let lines = Cells::numbers(values).lists(side)?;
                let nested = if outputs > 1 { lines.lists(outputs)? } else { lines };
                return Ok(sheet.push(&[rows.kept(1)?, vec![nested]].concat())?);
            }
            let (mut cells, lines) = (rows.kept(outputs)?, 0..rows.len() * outputs);
            if let Some(names) = &output_names {
                cells.push(Cells::integers(
                    lines.clone().map(|line| (rows.first + line / outputs) as i64),
                ));
                cells.push(Cells::texts(lines.map(|line| &*names[line % outputs])));
            }
            let column = |at| Cells::numbers(values.iter().skip(at).step_by(side).copied());
            cells.extend((0..side).map(column));
            Ok(sheet.push(&cells)?)
        })
    }
}
