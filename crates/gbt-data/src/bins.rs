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

/// Values whose searches advance in step, so that none waits on its own loads.
const TOGETHER: usize = 8;

/// [`Bins::bin`] for many values: binary searches without branches.
pub(crate) struct BinSearch<'a> {
    bins: &'a Bins,
    /// The cuts as a complete binary tree, level after level from position 1.
    tree: Vec<f64>,
}

impl<'a> BinSearch<'a> {
    pub fn new(bins: &'a Bins) -> Self {
        let len = (bins.cuts.len() + 1).next_power_of_two();
        let cut = |node: usize| {
            let level = node.max(1).ilog2();
            let rank = (2 * (node.max(1) - (1 << level)) + 1) * (len >> level) / 2;
            bins.cuts.get(rank.wrapping_sub(1)).copied().unwrap_or(f64::INFINITY)
        };
        Self { bins, tree: (0..len).map(cut).collect() }
    }

    pub fn apply(&self, values: &[f64], out: &mut [u16]) {
        if self.bins.categorical {
            return self.bins.bin_each(values, out);
        }
        let (tree, missing) = (&self.tree[..], self.bins.present);
        let Some(last) = tree.len().checked_sub(1) else { return };
        let (groups, rest) = values.as_chunks::<TOGETHER>();
        for (values, out) in groups.iter().zip(out.as_chunks_mut::<TOGETHER>().0) {
            let mut nodes = [1; TOGETHER];
            for _ in 0..tree.len().ilog2() {
                for (node, value) in nodes.iter_mut().zip(values) {
                    *node = 2 * *node + usize::from(tree[*node & last] < *value);
                }
            }
            for ((bin, node), value) in out.iter_mut().zip(nodes).zip(values) {
                *bin = ((node & last) | (usize::from(value.is_nan()) * missing)) as u16;
            }
        }
        self.bins.bin_each(rest, &mut out[values.len() - rest.len()..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_of_many_values_agrees_with_the_plain_one() {
        for count in [0, 1, 15, 16, 17, 254, 255, 256, 1000] {
            let bins = Bins::numeric((0..count).map(f64::from).collect(), true, true);
            let mut values: Vec<f64> = (-2..2 * count + 2).map(|n| f64::from(n) / 2.0).collect();
            values.extend([f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
            let plain: Vec<u16> = values.iter().map(|&value| bins.bin(value)).collect();
            let mut fast = vec![0; values.len()];
            BinSearch::new(&bins).apply(&values, &mut fast);
            assert_eq!(fast, plain, "{count} cuts");
        }
    }
}
