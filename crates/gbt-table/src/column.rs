use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

/// What a column's values stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum ColumnType {
    /// Real numbers.
    Float,
    /// Real numbers that were rounded to `f32`, and so match others only after the same rounding.
    Single,
    /// Whole numbers.
    Integer,
    /// 0 for false and 1 for true.
    Boolean,
    /// Dates and times, as seconds since 1970-01-01 UTC.
    Time,
    /// Positions in this list of texts, in which one may recur. Any other value, such as −1, is missing.
    Text(Arc<[String]>),
}

impl ColumnType {
    /// What `number` would be in such a column.
    pub(crate) fn rounded(&self, number: f64) -> f64 {
        if *self == Self::Single { f64::from(number as f32) } else { number }
    }
}

/// A type that a column can store.
pub trait Number: Copy + Send + Sync + 'static {
    /// What such a column holds unless it is told otherwise.
    const TYPE: ColumnType;

    /// The value, exact but for integers beyond 2⁵³.
    fn to_f64(self) -> f64;

    /// The same slice, if it is of `f32` or `f64`.
    fn floats(_values: &[Self]) -> Option<Floats<'_>> {
        None
    }
}

/// Numbers that a kernel can read where they lie.
#[derive(Clone, Copy, Debug)]
pub enum Floats<'a> {
    /// Of `f32`.
    Single(&'a [f32]),
    /// Of `f64`.
    Double(&'a [f64]),
}

macro_rules! numbers {
    ($($number:ty => $type:ident $(in $floats:ident)?),*) => {$(
        impl Number for $number {
            const TYPE: ColumnType = ColumnType::$type;

            #[inline(always)]
            fn to_f64(self) -> f64 {
                self as f64
            }

            $(fn floats(values: &[Self]) -> Option<Floats<'_>> {
                Some(Floats::$floats(values))
            })?
        }
    )*};
}
numbers!(f32 => Single in Single, f64 => Float in Double);
numbers!(i8 => Integer, i16 => Integer, i32 => Integer, i64 => Integer);
numbers!(u8 => Integer, u16 => Integer, u32 => Integer, u64 => Integer, usize => Integer);

impl Number for bool {
    const TYPE: ColumnType = ColumnType::Boolean;

    #[inline(always)]
    fn to_f64(self) -> f64 {
        f64::from(self)
    }
}

/// Storage behind a [`Column`]. Implement it to lend gbt your own arrays without a copy.
///
/// gbt asks only for rows below [`len`](Self::len).
pub trait Values: Send + Sync {
    /// What the values stand for, unless the column says otherwise.
    fn column_type(&self) -> ColumnType;

    /// The number of rows.
    fn len(&self) -> usize;

    /// Whether there are no rows.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One row's value, NaN if it is missing.
    fn get(&self, row: usize) -> f64;

    /// Fills `out` with the rows from `start` on.
    fn read(&self, start: usize, out: &mut [f64]) {
        out.iter_mut().zip(start..).for_each(|(value, row)| *value = self.get(row));
    }

    /// Fills `out` with the listed rows.
    fn gather(&self, rows: &[usize], out: &mut [f64]) {
        out.iter_mut().zip(rows).for_each(|(value, &row)| *value = self.get(row));
    }
}

macro_rules! contiguous {
    ($($storage:ty),*) => {$(
        impl<T: Number> Values for $storage {
            fn column_type(&self) -> ColumnType {
                T::TYPE
            }

            fn len(&self) -> usize {
                <[T]>::len(self)
            }

            fn get(&self, row: usize) -> f64 {
                self[row].to_f64()
            }

            fn read(&self, start: usize, out: &mut [f64]) {
                out.iter_mut().zip(&self[start..]).for_each(|(to, from)| *to = from.to_f64());
            }
        }
    )*};
}
contiguous!(&[T], Vec<T>, &Vec<T>);

/// One column of a row-major matrix.
pub(crate) struct Strided<'a, T> {
    pub matrix: &'a [T],
    pub column: usize,
    pub width: usize,
}

impl<T: Number> Values for Strided<'_, T> {
    fn column_type(&self) -> ColumnType {
        T::TYPE
    }

    fn len(&self) -> usize {
        self.matrix.len() / self.width
    }

    fn get(&self, row: usize) -> f64 {
        self.matrix[row * self.width + self.column].to_f64()
    }
}

struct Selected<'a> {
    values: Arc<dyn Values + 'a>,
    rows: Arc<[usize]>,
}

impl Values for Selected<'_> {
    fn column_type(&self) -> ColumnType {
        self.values.column_type()
    }

    fn len(&self) -> usize {
        self.rows.len()
    }

    fn get(&self, row: usize) -> f64 {
        self.values.get(self.rows[row])
    }

    fn read(&self, start: usize, out: &mut [f64]) {
        self.values.gather(&self.rows[start..], out);
    }
}

/// One value for each row, borrowed or owned. Cloning it copies no values.
#[derive(Clone)]
pub struct Column<'a> {
    values: Arc<dyn Values + 'a>,
    column_type: ColumnType,
    has_arbitrary_order: bool,
}

impl<'a> Column<'a> {
    /// A column over a slice or a vector of numbers or booleans, or over any other [`Values`].
    pub fn new(values: impl Values + 'a) -> Self {
        Self {
            column_type: values.column_type(),
            values: Arc::new(values),
            has_arbitrary_order: false,
        }
    }

    /// A column of texts, with `None` for missing.
    pub fn from_texts<'t>(texts: impl IntoIterator<Item = Option<&'t str>>) -> Self {
        let (mut known, mut levels) = (HashMap::new(), Vec::new());
        let mut code = |text: &'t str| {
            *known.entry(text).or_insert_with(|| {
                levels.push(text.to_owned());
                levels.len() as u32 - 1
            })
        };
        let codes: Vec<u32> = texts.into_iter().map(|t| t.map_or(u32::MAX, &mut code)).collect();
        Self::new(codes).with_type(ColumnType::Text(levels.into())).with_arbitrary_order(true)
    }

    /// Says whether the order of its levels is an accident, as when they were gathered from plain
    /// texts. Their positions then cannot stand for a [`Kind::Code`](crate::Kind::Code).
    pub fn with_arbitrary_order(self, has_arbitrary_order: bool) -> Self {
        Self { has_arbitrary_order, ..self }
    }

    /// Whether the order of its levels is [an accident](Self::with_arbitrary_order).
    pub fn has_arbitrary_order(&self) -> bool {
        self.has_arbitrary_order
    }

    /// The same values, standing for something else.
    pub fn with_type(self, column_type: ColumnType) -> Self {
        Self { column_type, ..self }
    }

    /// What the values stand for.
    pub fn column_type(&self) -> &ColumnType {
        &self.column_type
    }

    /// The values as stored: for text, the positions in its list.
    pub fn values(&self) -> &dyn Values {
        &*self.values
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// A copy of the values as stored.
    pub fn to_vec(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.len()];
        self.values.read(0, &mut values);
        values
    }

    /// One row as a person would write it, or `None` if it is missing or past the end.
    pub fn text(&self, row: usize) -> Option<String> {
        let value = (row < self.len()).then(|| self.values.get(row)).filter(|v| !v.is_nan())?;
        match &self.column_type {
            ColumnType::Text(levels) => levels.get(position(value)).cloned(),
            ColumnType::Boolean => Some((value != 0.0).to_string()),
            ColumnType::Single => Some((value as f32).to_string()),
            _ => Some(value.to_string()),
        }
    }

    /// Calls `visit` with each stored value in turn.
    pub(crate) fn for_each(&self, mut visit: impl FnMut(f64)) {
        let mut values = [0.0; 512];
        for start in (0..self.len()).step_by(values.len()) {
            let values = &mut values[..(self.len() - start).min(512)];
            self.values.read(start, values);
            values.iter().copied().for_each(&mut visit);
        }
    }

    /// A view of the listed rows, which must exist.
    pub fn select(&self, rows: &Arc<[usize]>) -> Self {
        let values = Arc::new(Selected { values: self.values.clone(), rows: rows.clone() });
        Self { values, ..self.clone() }
    }
}

/// The position that a text column's value stands for: past the end of any list if it is missing.
#[inline]
pub(crate) fn position(value: f64) -> usize {
    if value >= 0.0 { value as u32 as usize } else { usize::MAX }
}

impl<'a, V: Values + 'a> From<V> for Column<'a> {
    fn from(values: V) -> Self {
        Self::new(values)
    }
}

impl fmt::Debug for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries((0..self.len().min(10)).map(|row| self.text(row))).finish()
    }
}
