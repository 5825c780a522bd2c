use serde::{Deserialize, Serialize};

use crate::vocabulary::{Coder, count_levels};
use crate::{Column, ColumnType, Error};

/// The labels of a classifier's classes, in sorted order and in the type that they came in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Classes {
    /// Booleans.
    Boolean(Vec<bool>),
    /// Whole numbers.
    Integer(Vec<i64>),
    /// Real numbers.
    Float(Vec<f64>),
    /// Texts.
    Text(Vec<String>),
}

impl Classes {
    /// The distinct values of `labels`, apart from missing ones.
    ///
    /// # Errors
    ///
    /// Fails on dates, or on a number too large to tell from its neighbours.
    pub fn of(labels: &Column<'_>) -> Result<Self, Error> {
        if *labels.column_type() == ColumnType::Time {
            return Err(unreadable(
                "has dates or times, which must be given as text to be classes".into(),
            ));
        }
        let is_text = matches!(labels.column_type(), ColumnType::Text(_));
        let texts = count_levels(labels, |label| label.is_infinite() && !is_text)
            .map_err(unreadable)?
            .into_keys();
        if is_text {
            return Ok(Self::Text(texts.collect()));
        }
        let mut numbers: Vec<f64> = texts.filter_map(|text| text.parse().ok()).collect();
        numbers.sort_by(f64::total_cmp);
        Ok(match labels.column_type() {
            ColumnType::Boolean => Self::Boolean(numbers.iter().map(|&n| n != 0.0).collect()),
            ColumnType::Integer => Self::Integer(numbers.iter().map(|&n| n as i64).collect()),
            _ => Self::Float(numbers),
        })
    }

    /// Each class's label as text.
    pub fn names(&self) -> Vec<String> {
        fn texts(labels: &[impl ToString]) -> Vec<String> {
            labels.iter().map(ToString::to_string).collect()
        }
        match self {
            Self::Boolean(labels) => texts(labels),
            Self::Integer(labels) => texts(labels),
            Self::Float(labels) => texts(labels),
            Self::Text(labels) => labels.clone(),
        }
    }

    /// The number of classes.
    pub fn count(&self) -> usize {
        match self {
            Self::Boolean(labels) => labels.len(),
            Self::Integer(labels) => labels.len(),
            Self::Float(labels) => labels.len(),
            Self::Text(labels) => labels.len(),
        }
    }

    /// Each row's class, as its position among the classes.
    ///
    /// # Errors
    ///
    /// Fails on the first label that is missing or is not one of the classes.
    pub fn encode(&self, labels: &Column<'_>) -> Result<Vec<f64>, Error> {
        let mut codes = vec![0.0; labels.len()];
        self.encode_into(labels, &mut codes).map(|()| codes)
    }

    /// The same into `codes`, which has a place for each row.
    ///
    /// # Errors
    ///
    /// Fails as [`encode`](Self::encode) does.
    pub fn encode_into(&self, labels: &Column<'_>, codes: &mut [f64]) -> Result<(), Error> {
        const RUN: usize = 4096;
        let names = self.names();
        let coder = Coder::new(&names, labels).map_err(unreadable)?;
        let unknown = |(codes, first): (&mut [f64], usize)| {
            labels.values().read(first, codes);
            coder.apply(codes);
            Some(first + codes.iter().position(|code| code.is_nan())?)
        };
        let Some(row) = codes.chunks_mut(RUN).zip((0..).step_by(RUN)).find_map(unknown) else {
            return Ok(());
        };
        let problem = labels.text(row).map_or("the label is missing".into(), |label| {
            format!(
                "the label `{label}` is not one of the {} classes seen in training",
                names.len()
            )
        });
        Err(Error::Label { row, problem })
    }
}

fn unreadable(problem: String) -> Error {
    Error::Shape(format!("the target {problem}"))
}
