/// How one column's values map to bins. Present values come first, in order, then missing ones if
/// the column has any.
#[derive(Clone, Debug, PartialEq)]
pub struct Bins {
    cuts: Vec<f64>,
    present: usize,
    categorical: bool,
    missing: bool,
}

impl Bins {
    pub(crate) fn numeric(cuts: Vec<f64>, any_present: bool, missing: bool) -> Self {
        Self { present: cuts.len() + usize::from(any_present), cuts, categorical: false, missing }
    }

    pub(crate) fn categorical(levels: usize, missing: bool) -> Self {
        Self { cuts: Vec::new(), present: levels, categorical: true, missing }
    }

    /// The number of bins, the missing one included.
    pub fn count(&self) -> usize {
        self.present + usize::from(self.missing)
    }

    /// The number of bins of present values.
    pub fn present(&self) -> usize {
        self.present
    }

    /// The bin of missing values, if there are any.
    pub fn missing_bin(&self) -> Option<usize> {
        self.missing.then_some(self.present)
    }

    /// Whether each bin is a category, with the same number as its code.
    pub fn is_categorical(&self) -> bool {
        self.categorical
    }

    /// Bin `i` of a numeric column holds the values above cut `i − 1`, up to and including cut `i`.
    pub fn cuts(&self) -> &[f64] {
        &self.cuts
    }

    /// The bin of a value from the training data.
    #[inline]
    pub fn bin(&self, value: f64) -> u16 {
        if value.is_nan() {
            self.present as u16
        } else if self.categorical {
            value as u16
        } else {
            self.cuts.partition_point(|&cut| cut < value) as u16
        }
    }

    pub(crate) fn bin_each(&self, values: &[f64], out: &mut [u16]) {
        out.iter_mut().zip(values).for_each(|(bin, &value)| *bin = self.bin(value));
    }

    /// How many of `values`, which ascend with NaNs last, are in each bin in turn, and then how
    /// many are missing.
    pub(crate) fn sizes(&self, mut values: &[f64]) -> impl Iterator<Item = usize> {
        (0..=self.present).map(move |bin| {
            let top = if self.categorical {
                bin as f64
            } else {
                *self.cuts.get(bin).unwrap_or(&f64::INFINITY)
            };
            let size = if bin < self.present { count_up_to(values, top) } else { values.len() };
            values = &values[size..];
            size
        })
    }

    /// [`bin_each`](Self::bin_each) for values that ascend with NaNs last.
    pub(crate) fn bin_sorted(&self, values: &[f64], mut out: &mut [u16]) {
        for (size, bin) in self.sizes(values).zip(0..) {
            out.split_off_mut(..size).unwrap_or_default().fill(bin);
        }
    }
}

/// How many of the ascending `values` are at most `top`. Few usually are, so it looks near first.
pub(crate) fn count_up_to(values: &[f64], top: f64) -> usize {
    let mut reach = 64;
    while values.get(reach).is_some_and(|&value| value <= top) {
        reach *= 2;
    }
    values[..reach.min(values.len())].partition_point(|&value| value <= top)
}
