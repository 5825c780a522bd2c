use gbt_io::{Columns, ReadOptions};

use crate::{assert_mentions, assert_refused, read_as};

/// Rows of a town, a count and a price in cents.
fn sales(rows: std::ops::Range<u64>) -> (String, [u64; 2]) {
    let cells = rows.map(|row| [100 + row * 7919 % 900, 1000 + row * 104_729 % 9001]);
    let line = |[count, cents]: [u64; 2]| format!("York,{count},{}\n", cents as f64 / 100.0);
    let sums = cells.clone().fold([0, 0], |sums, row| [sums[0] + row[0], sums[1] + row[1]]);
    (cells.map(line).collect(), sums)
}

fn total(label: &str, [count, cents]: [u64; 2]) -> String {
    format!("{label},{count},{}\n", cents as f64 / 100.0)
}

const HEADER: &str = "town,count,price\n";

#[test]
fn a_row_that_adds_up_is_refused_wherever_it_is_and_whatever_its_label() {
    let ((rows, sums), more) = (sales(0..40), sales(40..600).0);
    for label in ["", "合計", "All towns"] {
        let total = total(label, sums);
        for (body, line) in [
            (format!("{rows}{total}"), "line 42"),
            (format!("{total}{rows}"), "line 2,"),
            (format!("{rows}{total}Source: ledger,,\n"), "line 42"),
            (format!("{rows}{total}{more}"), "line 42"),
        ] {
            let content = format!("{HEADER}{body}");
            assert_refused("a.csv", &content, &[line, "sum of the cells", "--keep-totals"]);
            let options = ReadOptions { keep_totals: true, ..Default::default() };
            let kept = read_as("a.csv", content, &options).unwrap();
            assert_eq!(kept.table.rows(), body.lines().count());
        }
    }
}

#[test]
fn one_rounded_sum_among_means_is_enough() {
    let (rows, [_, cents]) = sales(0..600);
    assert_refused(
        "a.csv",
        format!("{HEADER}{rows},550,{}\n", cents / 100),
        &["`price`", "totals"],
    );
}

#[test]
fn a_label_counts_in_a_column_that_is_not_read() {
    let options =
        ReadOptions { columns: Columns::Only(vec!["price".into()]), ..Default::default() };
    for label in ["Total", "Subtotal", "Gesamt:", "Total (40 rows)"] {
        let content = format!("{HEADER}{}{label},1,1\n", sales(0..40).0);
        assert_mentions(read_as("a.csv", content, &options).unwrap_err(), &["line 42", label]);
    }
}

#[test]
fn rows_that_add_up_by_their_nature_or_by_chance_are_data() {
    let doubling: Vec<u64> = (0..30).map(|power| 1 << power).collect();
    let halving = doubling.iter().rev().copied().collect();
    let sparse = [vec![0; 50], vec![1, 1, 1, 1, 1, 5]].concat();
    let skewed = (1..5000).map(|row| 10_000_000 / (1 + row * 7919 % 5003)).collect();
    for values in [doubling, halving, sparse, skewed, vec![1000, 2000, 3000, 6000]] {
        let rows: String = values.iter().map(|value| format!("{value},{}\n", 8 * value)).collect();
        let frame = read_as("a.csv", format!("a,b\n{rows}"), &ReadOptions::default()).unwrap();
        assert_eq!(frame.table.rows(), values.len());
    }
}
