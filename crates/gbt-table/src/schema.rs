use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::features::MissingValue;
use crate::vocabulary::count_levels;
use crate::{ColumnType, Error, MAX_LEVELS, Table, Vocabulary};

/// How a model reads a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Numbers, or booleans as 0 and 1.
    Number,
    /// Dates and times, as seconds since 1970-01-01 UTC.
    Time,
    /// Unordered levels. A level outside the vocabulary counts as missing.
    Category(Vocabulary),
    /// Unordered levels whose names another library did not store. A number is the code itself,
    /// and a text's code is its position in the column's dictionary.
    Code,
}

/// What [`Schema::learn`] cannot see in the data.
#[derive(Clone, Debug, Default)]
pub struct SchemaOptions {
    /// Columns that are categorical though they hold numbers: names or, in a table without
    /// names, positions.
    pub categorical: Vec<String>,
    /// A number that means missing, as NaN does.
    pub missing: Option<f64>,
    /// A level with fewer rows than this counts as missing.
    pub min_level_rows: usize,
}

/// The names and kinds of the columns that a model was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    width: usize,
    names: Option<Vec<String>>,
    /// Only the columns that are not numbers, so that a wide sparse table has a small schema.
    kinds: BTreeMap<usize, Kind>,
    missing: Option<f64>,
    #[serde(default)]
    pub(crate) absent_missing: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    imported: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    percentages: Vec<String>,
}

impl Schema {
    /// A schema of `width` columns, which are numbers unless `kinds` says otherwise.
    ///
    /// # Errors
    ///
    /// Fails as [`validate`](Self::validate) does.
    pub fn new(
        width: usize,
        names: Option<Vec<String>>,
        mut kinds: BTreeMap<usize, Kind>,
    ) -> Result<Self, Error> {
        kinds.retain(|_, kind| *kind != Kind::Number);
        let (missing, absent_missing, imported, percentages) = Default::default();
        let schema = Self { width, names, kinds, missing, absent_missing, imported, percentages };
        schema.validate().map(|()| schema)
    }

    /// The same columns under XGBoost's rule for sparse data: an absent entry is missing, though
    /// a stored 0 is not.
    pub fn with_absent_missing(self) -> Self {
        Self { absent_missing: true, ..self }
    }

    /// The same columns as another library stored them. A name may then have underscores for the
    /// data's spaces, as LightGBM writes it. And texts that are all numbers are refused for named
    /// categories, since those libraries would take them for codes.
    pub fn imported(self) -> Self {
        Self { imported: true, ..self }
    }

    /// Whether it is [`imported`](Self::imported).
    pub fn is_imported(&self) -> bool {
        self.imported
    }

    /// The same columns, with a record of those that were [`percentages`](Self::percentages).
    pub fn with_percentages(self, percentages: Vec<String>) -> Self {
        Self { percentages, ..self }
    }

    /// The columns, labels among them, that the training file wrote as `51%` and that are therefore
    /// fractions such as 0.51.
    pub fn percentages(&self) -> &[String] {
        &self.percentages
    }

    /// The schema of a training table, and notes on columns that a user should look at. It does
    /// not depend on the order of the rows.
    ///
    /// # Errors
    ///
    /// Fails if two columns share a name, or if a column in `options` cannot be categorical.
    pub fn learn(table: &Table<'_>, options: &SchemaOptions) -> Result<(Self, Vec<String>), Error> {
        Self::learn_from_part(table, options, table.rows(), |counts| counts)
    }

    /// The same for a table of which this is a part. The whole has `rows` rows, and `total` turns this
    /// part's number of rows of each level, for one column after another, into the whole's.
    ///
    /// # Errors
    ///
    /// Fails as [`learn`](Self::learn) does.
    pub fn learn_from_part(
        table: &Table<'_>,
        options: &SchemaOptions,
        rows: usize,
        total: impl Fn(BTreeMap<String, usize>) -> BTreeMap<String, usize>,
    ) -> Result<(Self, Vec<String>), Error> {
        let names = table.names().map(<[_]>::to_vec);
        table.positions(names.as_deref().unwrap_or_default())?;
        let missing = options.missing.filter(|value| !value.is_nan());
        let mut schema = Self { missing, ..Self::new(table.width(), names, BTreeMap::new())? };
        let declared = declared_positions(table, &options.categorical)?;
        let mut notes = Vec::new();
        for (index, column) in table.columns().unwrap_or_default().iter().enumerate() {
            if declared.contains(&index) || matches!(column.column_type(), ColumnType::Text(_)) {
                let missing = schema.missing_value().within(column.column_type());
                let counts = count_levels(column, |value| missing.is(value))
                    .map(&total)
                    .map_err(|problem| schema.kind_error(index, problem))?;
                let (vocabulary, kept_rows) =
                    Vocabulary::of_common(&counts, options.min_level_rows);
                let (seen, kept) = (counts.len(), vocabulary.levels().len());
                let name = schema.name(index);
                let rare_rows = counts.values().sum::<usize>() - kept_rows;
                if seen > MAX_LEVELS || (seen > 20 && seen > rows / 2) {
                    notes.push(format!(
                        "column `{name}` has {seen} levels in {rows} rows, like an id or free \
                         text; the model keeps {kept} of them"
                    ));
                } else if rare_rows > rows / 2 {
                    notes.push(format!(
                        "{rare_rows} of {rows} rows count as missing in column `{name}`, because their \
                         levels have fewer than min_category_samples = {} rows",
                        options.min_level_rows
                    ));
                }
                schema.kinds.insert(index, Kind::Category(vocabulary));
            } else if *column.column_type() == ColumnType::Time {
                schema.kinds.insert(index, Kind::Time);
            }
        }
        Ok((schema, notes))
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The columns' names, if the training table had any.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// A column's name or, failing that, its position.
    pub fn name(&self, column: usize) -> Cow<'_, str> {
        let name = self.names().and_then(|names| names.get(column));
        name.map_or_else(|| column.to_string().into(), Cow::from)
    }

    /// How a column is read.
    pub fn kind(&self, column: usize) -> &Kind {
        self.kinds.get(&column).unwrap_or(&Kind::Number)
    }

    /// The number that means missing, as NaN does.
    pub fn missing(&self) -> Option<f64> {
        self.missing
    }

    /// That number as a column of this type holds it.
    pub fn missing_in(&self, column_type: &ColumnType) -> Option<f64> {
        self.missing_value().within(column_type).0
    }

    /// Whether a sparse table means what the same rows mean with their zeros written out.
    pub fn suits_sparse(&self) -> bool {
        self.kinds.is_empty() && !self.absent_missing
    }

    /// Whether a table's numbers are the features as they stand, with no level or marker to look
    /// up.
    pub fn is_plain(&self) -> bool {
        self.missing.is_none() && self.first_non_number().is_none()
    }

    /// Checks a schema that was deserialised.
    ///
    /// # Errors
    ///
    /// Fails if its parts disagree about the number of columns, or a vocabulary is too large.
    pub fn validate(&self) -> Result<(), Error> {
        let consistent = self.width <= crate::MAX_COLUMNS
            && self.names().is_none_or(|names| names.len() == self.width)
            && self.kinds.iter().all(|(&column, kind)| {
                let too_many =
                    matches!(kind, Kind::Category(known) if known.levels().len() > MAX_LEVELS);
                column < self.width && !too_many
            });
        consistent.then_some(()).ok_or(Error::Shape("the schema's columns do not add up".into()))
    }

    pub(crate) fn first_non_number(&self) -> Option<usize> {
        self.kinds.iter().find(|(_, kind)| **kind != Kind::Code).map(|(&column, _)| column)
    }

    pub(crate) fn missing_value(&self) -> MissingValue {
        MissingValue(self.missing)
    }

    pub(crate) fn kind_error(&self, column: usize, problem: impl Into<String>) -> Error {
        Error::Kind { column: self.name(column).into_owned(), problem: problem.into() }
    }
}

fn declared_positions(table: &Table<'_>, declared: &[String]) -> Result<Vec<usize>, Error> {
    if let (Some(name), None) = (declared.first(), table.columns()) {
        let problem = "cannot be categorical, because the data is sparse".into();
        return Err(Error::Kind { column: name.clone(), problem });
    }
    if table.names().is_some() {
        return table.positions(declared);
    }
    let position = |name: &String| {
        name.parse().ok().filter(|&at| at < table.width()).ok_or_else(|| Error::NoSuchColumn {
            name: name.clone(),
            hint: format!("; the {} columns have no names, and count from 0", table.width()),
        })
    };
    declared.iter().map(position).collect()
}
