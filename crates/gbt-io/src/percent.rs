//! Puts a file's percentages on the scale that they had in training.

use std::str::FromStr;

use gbt_table::{Column, ColumnType, Table};

use crate::cell::shifted;
use crate::options::invalid;
use crate::{Error, Frame, ReadOptions};

/// Which bare number means the same as `51%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Percent {
    /// 0.51, named `fraction`.
    Fraction,
    /// 51, named `points`.
    Points,
}

impl FromStr for Percent {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "fraction" => Ok(Self::Fraction),
            "points" => Ok(Self::Points),
            _ => Err(invalid("--percent", name, "fraction or points")),
        }
    }
}

/// The scale that columns must be given in.
pub(crate) struct Scale {
    percent: Option<Percent>,
    in_training: Option<Vec<String>>,
}

impl Scale {
    pub fn new(options: &ReadOptions) -> Self {
        Self { percent: options.percent, in_training: options.percentages.clone() }
    }

    /// Fails on a column that has `%` here or in training but not in both, unless the options say
    /// how the two compare.
    pub fn apply(&self, mut frame: Frame) -> Result<Frame, Error> {
        let wanted = match (&self.in_training, self.percent) {
            (Some(wanted), _) => wanted.clone(),
            (None, Some(Percent::Points)) => Vec::new(),
            (None, _) => return Ok(frame),
        };
        if wanted == frame.percentages {
            return Ok(frame);
        }
        let Some((names, columns)) = frame.table.names().zip(frame.table.columns()) else {
            return Ok(frame);
        };
        let scaled = |(name, column): (&String, &Column<'static>)| {
            let has_sign = frame.percentages.contains(name);
            let is_number = !matches!(column.column_type(), ColumnType::Text(_) | ColumnType::Time);
            if has_sign == wanted.contains(name) || !is_number {
                return Ok((name.clone(), column.clone()));
            }
            let mut values = column.to_vec();
            match (self.percent, values.iter().position(|value| value.abs() > 0.0)) {
                (None, Some(row)) => {
                    return Err(doubt(frame.origin.locate(row), name, values[row], has_sign));
                }
                (Some(Percent::Points), _) => {
                    let places = if has_sign { 2 } else { -2 };
                    values.iter_mut().for_each(|value| *value = shifted(*value, places));
                }
                _ => return Ok((name.clone(), column.clone())),
            }
            Ok((name.clone(), Column::new(values)))
        };
        let columns: Vec<_> = names.iter().zip(columns).map(scaled).collect::<Result<_, _>>()?;
        (frame.table, frame.percentages) = (Table::from_named_columns(columns)?, wanted);
        Ok(frame)
    }
}

fn doubt(place: String, column: &str, value: f64, has_sign: bool) -> Error {
    let (value, difference) = match has_sign {
        true => {
            (format!("{}%", shifted(value, 2)), "is a percentage, but training had bare numbers")
        }
        false => (value.to_string(), "is a bare number, but training had percentages"),
    };
    let problem = format!(
        "{difference}; pass --percent points if 51 means 51%, or --percent fraction if 0.51 does"
    );
    Error::Cell { place, column: column.into(), value, problem }
}
