//! Two streams are sketched apart and then combined, as two machines would do it.
//!
//!     cargo run --release -p gbt-sketch --example quantiles

use gbt_sketch::{Error, Sketch};

fn main() -> Result<(), Error> {
    let (mut even, mut odd) = (Sketch::<f32>::new(0.01)?, Sketch::new(0.01)?);
    for n in 0..1_000_000 {
        // Weight that grows with the value puts the quantile of p at √p.
        let value = n as f32 / 1e6;
        if n % 2 == 0 { &mut even } else { &mut odd }.push(value, value.into())?;
    }
    let summary = even.summary().merge(&odd.summary()).prune(200);
    println!("{} entries, with an error of {:.4}", summary.entries().len(), summary.error());
    for share in [0.25, 0.5, 0.81] {
        let value = summary.quantile(share).expect("the summary is not empty");
        println!("{share} of the weight lies below {value}");
        assert!((f64::from(value).powi(2) - share).abs() < 0.01);
    }
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
