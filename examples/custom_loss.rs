//! A loss of your own: Poisson regression for counts, in a few lines of the public API.
//!
//!     cargo run --release -p gbt --example custom_loss

use gbt::math::exp;
use gbt::{Dataset, GradPair, Link, Model, Params, PointwiseLoss, Table, Trainer};

/// `ℓ = eᶠ − y·f`, where the score `f` is the log of the expected count.
struct Poisson;

impl PointwiseLoss for Poisson {
    fn name(&self) -> &str {
        "example:poisson"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        exp(score) - label * score
    }

    #[inline(always)]
    fn gradient(&self, label: f64, score: f64) -> GradPair {
        let mean = exp(score);
        GradPair::new(mean - label, mean)
    }

    fn link(&self) -> Link {
        Link::Exp
    }

    fn check_label(&self, label: f64) -> Result<(), String> {
        if label >= 0.0 { Ok(()) } else { Err("0 or more".into()) }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Calls an hour: 2 at night and 20 by day, give or take 2.
    let hours: Vec<u32> = (0..2400).map(|row| row % 24).collect();
    let usual = |hour: u32| if (8..18).contains(&hour) { 20 } else { 2 };
    let calls: Vec<u32> = (0..2400).map(|row| usual(row % 24) + row % 5 - 2).collect();
    let data = Dataset::new(Table::from_rows(&hours, 1)?, &calls);

    let training = Trainer::new(&Params::new().n_estimators(100)).loss(Poisson).train(&data)?;

    // The model keeps the link, so it predicts counts without the code above.
    let model = Model::from_bytes(&training.model.to_bytes())?;
    let expected = model.predict(&Table::from_rows(&[3, 12], 1)?)?;
    println!("{:.2} calls at 3:00 and {:.2} at 12:00", expected[0], expected[1]);
    assert!((expected[0] - 2.0).abs() < 0.05 && (expected[1] - 20.0).abs() < 0.05);
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
