use gbt_table::{Column, ColumnType};

use crate::{Error, Header};

/// Finite numbers to add to each row's margin: none, one for all outputs, or one for each.
#[derive(Clone, Debug, Default)]
pub struct Offsets {
    /// Row by row.
    values: Vec<f64>,
    width: usize,
}

impl Offsets {
    /// Checks and copies the offsets of `rows` rows with `outputs` outputs.
    ///
    /// # Errors
    ///
    /// Fails on a wrong number of columns or rows, or on a value that is not a finite number.
    pub fn read(columns: &[Column<'_>], rows: usize, outputs: usize) -> Result<Self, Error> {
        let width = columns.len();
        check_width(width, outputs)?;
        let mut values = vec![0.0; rows * width];
        for (at, column) in columns.iter().enumerate() {
            if column.len() != rows {
                let found = column.len();
                return Err(Error::Offsets(format!("there are {found} offsets for {rows} rows")));
            }
            if matches!(column.column_type(), ColumnType::Text(_) | ColumnType::Time) {
                return Err(Error::Offsets(
                    "the offsets must be numbers, not texts or times".into(),
                ));
            }
            let cells = values.iter_mut().skip(at).step_by(width);
            cells.zip(column.to_vec()).for_each(|(cell, value)| *cell = value);
        }
        check_finite(&values, width).map(|()| Self { values, width })
    }

    /// The number of columns: 0 if there are no offsets.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One row's offsets.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    /// What is added to one output of one row: 0 if there are no offsets.
    #[inline]
    pub fn get(&self, row: usize, output: usize) -> f64 {
        of_output(self.row(row), output)
    }
}

#[inline]
fn of_output(offsets: &[f64], output: usize) -> f64 {
    offsets.get(output).or(offsets.first()).copied().unwrap_or(0.0)
}

fn check_width(width: usize, outputs: usize) -> Result<(), Error> {
    if width <= 1 || width == outputs {
        return Ok(());
    }
    let each = if outputs > 1 {
        format!(", or one for each of the {outputs} outputs")
    } else {
        String::new()
    };
    Err(Error::Offsets(format!(
        "there are {width} columns of offsets, but there must be one{each}"
    )))
}

fn check_finite(values: &[f64], width: usize) -> Result<(), Error> {
    let odd = values.iter().position(|value| !value.is_finite());
    odd.map_or(Ok(()), |at| Err(Error::Offset { row: at / width, value: values[at] }))
}

impl Header {
    /// [`Offsets::read`] for this model.
    ///
    /// # Errors
    ///
    /// Fails as that does, or if the model was trained with offsets and there are none.
    pub fn read_offsets(&self, columns: &[Column<'_>], rows: usize) -> Result<Offsets, Error> {
        self.require_offsets(columns.len())?;
        Offsets::read(columns, rows, self.start.len())
    }

    /// Turns sums of trees, row by row from `first_row`, into margins. Adding the start last keeps
    /// the trees' digits when it is large.
    pub fn to_margins(&self, sums: &mut [f64], offsets: &Offsets, first_row: usize) {
        for (sums, row) in sums.chunks_exact_mut(self.start.len()).zip(first_row..) {
            self.row_to_margins(sums, offsets.row(row));
        }
    }

    #[inline]
    pub(crate) fn row_to_margins(&self, sums: &mut [f64], offsets: &[f64]) {
        for (output, (sum, start)) in sums.iter_mut().zip(&self.start).enumerate() {
            *sum = (*sum + of_output(offsets, output)) + start;
        }
    }

    pub(crate) fn check_row_offsets(&self, offsets: &[f64]) -> Result<(), Error> {
        self.require_offsets(offsets.len())?;
        check_width(offsets.len(), self.start.len())?;
        check_finite(offsets, offsets.len())
    }

    fn require_offsets(&self, width: usize) -> Result<(), Error> {
        if width > 0 || self.offsets == 0 {
            return Ok(());
        }
        let names = match self.offset_names.as_slice() {
            [] => String::new(),
            names => format!(" (`{}`)", names.join("`, `")),
        };
        Err(Error::Offsets(format!(
            "the model was trained with an offset{names}, so it needs one for these rows too"
        )))
    }
}
