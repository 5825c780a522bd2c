//! Sorts a table into column blocks, and bins it at weighted quantiles.
//!
//!     cargo run --release -p gbt-data --example blocks

use gbt_data::{BinnedMatrix, SortedBlocks};
use gbt_table::{Column, Schema, Table};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let age: Vec<u32> = (0..1000).map(|row| 1 + row * 7 % 1000).collect();
    let claims: Vec<u32> =
        (0..1000).map(|row| if row % 50 == 0 { 2000 - row } else { 0 }).collect();
    let table =
        Table::from_named_columns([("age", Column::new(&age)), ("claims", Column::new(&claims))])?;
    let (schema, _) = Schema::learn(&table, &Default::default())?;

    let sorted = SortedBlocks::new(&schema, &table, 250)?;
    let (mut rows, mut values) = (Vec::new(), Vec::new());
    sorted.for_each(|number, block| {
        if number == 1 {
            (rows, values) = (block.column(1).0.to_vec(), block.column(1).1.to_vec());
        }
    })?;
    println!("Block 1 stores only the claims {values:?}, at its rows {rows:?}");
    assert_eq!(rows, [200, 150, 100, 50, 0]);

    // With weight that grows with age, the quartiles lie at 1000·√¼, 1000·√½ and 1000·√¾.
    let weights: Vec<f64> = age.iter().map(|&age| age.into()).collect();
    let matrix = BinnedMatrix::from_sorted(&sorted, &sorted.propose(&weights, 4)?)?;
    let cuts = matrix.features()[0].bins.cuts();
    println!("Four bins of age with equal weight are cut at {cuts:?}");
    assert!(
        cuts.len() == 3
            && cuts.iter().zip([500.0, 707.0, 866.0]).all(|(a, b)| (a - b).abs() < 30.0)
    );
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
