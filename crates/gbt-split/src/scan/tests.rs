use fearless_simd::dispatch;
use gbt_kernel::{Key, simd};

use super::*;

fn plain_scan(rule: &GainRule, node: Sums, lefts: &[Sums], missing: Sums) -> Option<Found> {
    let mut best: Option<Found> = None;
    for (missing_left, extra) in [(false, Sums::default()), (true, missing)] {
        for (cell, &left) in lefts.iter().enumerate() {
            let (left, right) = (left + extra, node - left - extra);
            let score = rule.score(left) + rule.score(right);
            let bar = best.map_or(0.0, |best| best.score * (1.0 + 1e-14));
            if rule.fills(left, 1) && rule.fills(right, 1) && score > bar {
                best = Some(Found { score, cell, missing_left });
            }
        }
    }
    best
}

#[test]
fn every_copy_of_the_scan_agrees_with_a_plain_one() {
    for seed in 0..400 {
        let draw = |at: usize, bound| Key::new(seed).child(at as u64).below(bound) as f64;
        let rule = GainRule {
            alpha: 3.0 * draw(1000, 2),
            min_child_rows: 1 + 3 * draw(1001, 2) as usize,
            min_child_weight: 9.0 * draw(1002, 3),
            ..GainRule::default()
        };
        let cell = |at| {
            let rows = draw(at, 3);
            let (g, h) = (rows * (draw(at + 100, 41) - 20.0), rows * (1.0 + draw(at + 200, 9)));
            Sums { g, h, rows: rows * f64::from(rule.counts_rows()) }
        };
        let (singles, missing): (Vec<Sums>, _) = ((0..24).map(cell).collect(), cell(24));
        let prefixes: Vec<Sums> = (1..=24).map(|n| singles[..n].iter().copied().sum()).collect();
        let node = prefixes[23] + missing;
        let plane = |get: fn(&Sums) -> f64| singles.iter().map(get).collect::<Vec<f64>>();
        let (g, h, rows) = (plane(|s| s.g), plane(|s| s.h), plane(|s| s.rows));
        let cells = Cells { g: &g, h: &h, rows: if rule.counts_rows() { &rows } else { &[] } };
        let by_level: Vec<_> = simd::levels()
                .map(|level| dispatch!(level, simd => {
                    let scanner = Scanner { simd, rule: &rule, node, bounds: Bounds::NONE, trend: None, highest_wins: [false; 2], noise: None };
                    [scanner.prefixes(cells, missing, 0.0), scanner.singles(cells, missing, 0.0)]
                }))
                .collect();
        assert!(by_level.iter().all(|found| *found == by_level[0]));
        for (found, lefts) in by_level[0].iter().zip([&prefixes, &singles]) {
            let place = |found: Option<Found>| found.map(|found| (found.cell, found.missing_left));
            assert_eq!(place(*found), place(plain_scan(&rule, node, lefts, missing)), "{seed}");
        }
    }
}

#[test]
fn the_sieve_passes_what_reaches_the_bar_and_stops_what_falls_well_short() {
    let mut stopped = 0;
    for seed in 0..20_000 {
        let draw = |at: u64| Key::new(seed).child(at).unit();
        // Whole numbers, as rounded gradients are, from 1 to 2⁴⁹ and often far apart.
        let size = |at| {
            (49.0 * draw(at).round().midpoint(draw(at + 10).round()) * draw(at + 20).sqrt())
                .exp2()
                .floor()
        };
        let child =
            |at| Sums { g: (size(at) * (draw(at + 30) - 0.3)).round(), h: size(at + 1), rows: 0.0 };
        let rule = GainRule { lambda: [0.0, 0.3, 1e6][seed as usize % 3], ..GainRule::default() };
        let (left, right) = (child(0), child(2));
        let (node, own) = (left + right, rule.score(left + right));
        let (plain, factor) =
            (rule.score(left) + rule.score(right), 10f64.powf(2.0 * draw(40) - 1.0));
        for (noise, score) in [(None, plain), (Some(factor), own + (plain - own) * factor)] {
            for level in simd::levels() {
                let [at_score, above] = [score, score + 0.5 * plain.max(own)].map(
                    |bar| dispatch!(level, simd => passes(simd, &rule, (node, left), noise, bar)),
                );
                assert!(at_score, "{seed}");
                stopped += usize::from(!above);
            }
        }
    }
    // Of 40,000. It is lenient where a child is so small that rounding matters.
    assert!(stopped > 36_000 * simd::levels().count(), "{stopped}");
}

#[inline(always)]
fn passes<S: Simd>(
    simd: S,
    rule: &GainRule,
    (node, left): (Sums, Sums),
    factor: Option<f64>,
    bar: f64,
) -> bool {
    let sieve = Sieve::new(simd, node, rule.lambda, factor.map(|_| rule.score(node)), bar);
    sieve.passes(left.splat(simd), factor.map(|factor| S::f64s::splat(simd, factor))).all_true()
}
