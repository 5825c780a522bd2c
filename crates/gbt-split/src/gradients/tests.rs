use gbt_kernel::Key;

use super::*;

fn rounded(pairs: &[GradPair], rule: &GainRule) -> Gradients {
    let mut gradients = Gradients::default();
    gradients.round(pairs, None, rule).unwrap();
    gradients
}

fn ordinary() -> Vec<GradPair> {
    (0..40_000).map(|row| GradPair::new(Key::new(row).unit() - 0.5, 0.25)).collect()
}

#[test]
fn ordinary_rows_are_narrow_and_sum_exactly_in_any_order() {
    let gradients = rounded(&ordinary(), &GainRule::default());
    assert!(!gradients.is_wide);
    assert_eq!((0..40_000).rev().map(|row| gradients.row(row)).sum::<Sums>(), gradients.total());
    for (row, pair) in ordinary().iter().enumerate() {
        assert!((gradients.row(row).g - f64::from(pair.g)).abs() < 1e-6);
    }
}

#[test]
fn one_huge_row_leaves_the_others_their_digits() {
    for huge in [GradPair::new(1e6, 0.25), GradPair::new(0.1, 1e6)] {
        let mut pairs = ordinary();
        pairs[7] = huge;
        let gradients = rounded(&pairs, &GainRule::default());
        for (row, pair) in pairs.iter().enumerate() {
            assert!((gradients.row(row).g - f64::from(pair.g)).abs() < 1e-8);
            assert!((gradients.row(row).h - f64::from(pair.h)).abs() < 1e-8);
        }
    }
}

#[test]
fn a_full_packed_cell_does_not_overflow() {
    for size in [1.0, 1f32.next_down(), -1.0, -1f32.next_down()] {
        let pairs = vec![GradPair { g: size, h: size.abs() }; crate::lanes::PACKED_ROWS];
        let gradients = rounded(&pairs, &GainRule::default());
        let cell = gradients.narrow.iter().copied().reduce(Lanes::add).unwrap();
        assert_eq!(cell.unpack().times(gradients.unit), gradients.total());
    }
}

#[test]
fn unusable_derivatives_name_their_row() {
    for (g, h) in [(f64::NAN, 1.0), (f64::NEG_INFINITY, 1.0), (0.0, -1e-9), (0.0, f64::NAN)] {
        let mut pairs = ordinary();
        pairs[20_000] = GradPair::new(g, h);
        let error = Gradients::default().round(&pairs, None, &GainRule::default()).unwrap_err();
        assert_eq!(error.row, 20_000);
    }
}
