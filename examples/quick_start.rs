//! Trains on a CSV file, saves the model, and predicts with it.
//!
//!     cargo run --release -p gbt --example quick_start

use std::path::Path;

use gbt::{Files, Model, Params, Trainer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data");
    let files = Files::new().target("price");
    let training = files.train(Trainer::new(&Params::new()), folder.join("houses.csv"), &[])?;
    training.model.save("houses.gbt")?;

    let prices = files.predict(&Model::load("houses.gbt")?, folder.join("houses-valid.csv"))?;
    println!("The first of {} houses should sell for {:.0}", prices.len(), prices[0]);
    Ok(())
}
