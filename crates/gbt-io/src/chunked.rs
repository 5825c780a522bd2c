//! A column that stays in the pieces it was read in.

use gbt_table::{Column, ColumnType, Values};

struct Chunked {
    pieces: Vec<Column<'static>>,
    /// The first row of each piece, then the number of rows.
    starts: Vec<usize>,
}

/// The rows of `pieces` end to end, with no copy.
pub(crate) fn concat(mut pieces: Vec<Column<'static>>, column_type: ColumnType) -> Column<'static> {
    pieces.retain(|piece| !piece.is_empty());
    if let [only] = &pieces[..] {
        return only.clone().with_type(column_type);
    }
    let mut starts = vec![0];
    for piece in &pieces {
        starts.push(starts[starts.len() - 1] + piece.len());
    }
    Column::new(Chunked { pieces, starts }).with_type(column_type)
}

/// The same numbers in the narrowest storage that holds them exactly. The caller sets the type.
pub(crate) fn narrow(values: Vec<f64>) -> Column<'static> {
    fn fits(values: &[f64], narrowed: impl Fn(f64) -> f64) -> bool {
        // Whole blocks are tested at once, which vectorises.
        let same = |all, &value: &f64| all & (narrowed(value).to_bits() == value.to_bits());
        values.chunks(64).all(|block| block.iter().fold(true, same))
    }
    if !fits(&values, |value| f64::from(value as f32)) {
        Column::new(values)
    } else if fits(&values, |value| f64::from(value as u8)) {
        Column::new(values.iter().map(|&value| value as u8).collect::<Vec<_>>())
    } else {
        Column::new(values.iter().map(|&value| value as f32).collect::<Vec<_>>())
    }
}

impl Chunked {
    fn piece_of(&self, row: usize) -> usize {
        self.starts.partition_point(|&start| start <= row) - 1
    }
}

impl Values for Chunked {
    fn column_type(&self) -> ColumnType {
        ColumnType::Float
    }

    fn len(&self) -> usize {
        self.starts[self.pieces.len()]
    }

    fn get(&self, row: usize) -> f64 {
        let piece = self.piece_of(row);
        self.pieces[piece].values().get(row - self.starts[piece])
    }

    fn read(&self, mut start: usize, mut out: &mut [f64]) {
        while !out.is_empty() {
            let piece = self.piece_of(start);
            let (head, rest) = out.split_at_mut(out.len().min(self.starts[piece + 1] - start));
            self.pieces[piece].values().read(start - self.starts[piece], head);
            (start, out) = (start + head.len(), rest);
        }
    }

    fn gather(&self, rows: &[usize], out: &mut [f64]) {
        // Rows mostly ascend, so the last row's piece is the first place to look.
        let mut piece = 0;
        for (value, &row) in out.iter_mut().zip(rows) {
            if !(self.starts[piece]..self.starts[piece + 1]).contains(&row) {
                piece = self.piece_of(row);
            }
            *value = self.pieces[piece].values().get(row - self.starts[piece]);
        }
    }
}
