//! Writes one small model of each kind with its predictions, for the tests of the file format to
//! keep. The `model` target starts from them.
//!
//!     cargo run -p gbt-fuzz --example samples

use std::error::Error;
use std::fs;
use std::path::Path;

use gbt_core::model::FORMAT_VERSION;
use gbt_core::table::ColumnType;
use gbt_core::{
    Column, Dataset, GradPair, Link, Model, Params, PointwiseLoss, Table, Trainer, math,
};
use gbt_kernel::Key;

#[path = "../../crates/gbt-model/tests/kept/inputs.rs"]
mod inputs;

const ROWS: usize = 200;

/// A name, the labels, and parameters.
const TRAINED: &[(&str, &str, &str)] = &[
    ("squared", "amount", ""),
    ("absolute", "amount", "objective=reg:absoluteerror"),
    ("huber", "amount", "objective=reg:pseudohubererror"),
    ("squared_log", "amount", "objective=reg:squaredlogerror"),
    ("quantiles", "amount", "objective=reg:quantileerror quantile_alpha=0.1,0.5,0.9"),
    ("poisson", "grade", "objective=count:poisson"),
    ("gamma", "amount", "objective=reg:gamma"),
    ("tweedie", "amount", "objective=reg:tweedie"),
    ("logistic", "boolean", ""),
    ("hinge", "boolean", "objective=binary:hinge"),
    ("exponential", "boolean", "objective=binary:exponential"),
    ("text_classes", "text", ""),
    ("integer_classes", "grade", "objective=multi:softprob"),
    ("float_classes", "real", "objective=multi:softprob"),
    ("targets", "amount real", ""),
    ("ranking", "grade", "objective=rank:ndcg"),
    ("cox", "amount", "objective=survival:cox"),
    ("aft", "amount", "objective=survival:aft"),
    ("offset", "grade", "objective=count:poisson"),
    ("custom_loss", "grade", ""),
    ("numbered_categories", "amount", "categorical=count"),
    ("zero_missing", "amount", "missing=0"),
    ("dart", "amount", "booster=dart rate_drop=0.5 skip_drop=0"),
    ("forest", "amount", "num_parallel_tree=2"),
    ("adaboost_samme", "text", "booster=adaboost"),
    ("adaboost_two_classes", "boolean", "booster=adaboost"),
    ("adaboost_real", "text", "booster=adaboost algorithm=real"),
    ("adaboost_regression", "amount", "booster=adaboost"),
    ("cascade", "boolean", "booster=cascade stage_detection_rate=0.9 n_estimators=4"),
];

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = root.join(format!("../crates/gbt-model/tests/kept/v{FORMAT_VERSION}"));
    fs::create_dir_all(&folder)?;
    let mut models = Vec::new();
    for &(name, labels, settings) in TRAINED {
        models.push((name.to_owned(), train(name, labels, settings)?));
    }
    for library in ["xgboost", "lightgbm"] {
        for file in fs::read_dir(root.join("seeds").join(library))? {
            let file = file?;
            let name = format!("{library}_{}", file.file_name().display()).replace('.', "_");
            models.push((name, gbt_interop::load(file.path())?));
        }
    }
    for (name, model) in models {
        let path = folder.join(name).with_extension("gbt");
        // A kept file stands for its release, so it is never written again.
        if !path.exists() {
            model.save(&path)?;
            fs::write(path.with_extension("txt"), inputs::answers(&model))?;
        }
    }
    Ok(())
}

fn train(name: &str, labels: &str, settings: &str) -> Result<Model, Box<dyn Error>> {
    let draw = |column: u64, levels: usize| -> Vec<f64> {
        (0..ROWS as u64).map(|row| Key::new(column).child(row).below(levels) as f64).collect()
    };
    let (size, count, town, day) = (draw(0, 11), draw(1, 5), draw(2, 5), draw(3, 4));
    let amount =
        |row: usize| 0.5 + size[row] / 3.0 + count[row] + 3.0 * (town[row] % 2.0) + day[row];
    let amounts = || (0..ROWS).map(amount);
    let grades = || amounts().map(|amount| usize::from(amount > 6.0) + usize::from(amount > 8.5));
    let label = |kind: &str| match kind {
        "amount" => Column::new(amounts().collect::<Vec<_>>()),
        "grade" => Column::new(grades().collect::<Vec<_>>()),
        "real" => Column::new(grades().map(|grade| grade as f64 - 1.0).collect::<Vec<_>>()),
        "boolean" => Column::new(grades().map(|grade| grade == 2).collect::<Vec<_>>()),
        _ => Column::from_texts(grades().map(|grade| Some(["low", "middle", "high"][grade]))),
    };
    let known_size = size.iter().map(|&size| if size < 10.0 { size } else { f64::NAN });
    let seconds: Vec<_> = day.iter().map(|day| 1.7e9 + 86_400.0 * day).collect();
    let towns =
        town.iter().map(|&town| Some(["Bath", "Ely", "Hull", "York", "Zürich"][town as usize]));
    let table = Table::from_named_columns([
        ("size", Column::new(known_size.collect::<Vec<_>>())),
        ("count", Column::new(&count)),
        ("town", Column::from_texts(towns)),
        ("day", Column::new(seconds).with_type(ColumnType::Time)),
    ])?;
    let data = Dataset::with_label_columns(table, labels.split(' ').map(label));
    let mut params = Params::new().n_estimators(3).learning_rate(0.5).max_depth(3).max_leaves(5);
    for (name, value) in settings.split(' ').filter_map(|setting| setting.split_once('=')) {
        params.set(name, value)?;
    }
    let trainer = Trainer::new(&params);
    let training = match name {
        "ranking" => trainer.train(&data.with_groups(draw(4, 20))),
        "offset" => trainer.train(&data.with_offset(draw(4, 2))),
        "custom_loss" => trainer.loss(Counts).train(&data),
        _ => trainer.train(&data),
    };
    Ok(training?.model)
}

struct Counts;

impl PointwiseLoss for Counts {
    fn name(&self) -> &str {
        "example:counts"
    }

    fn value(&self, label: f64, score: f64) -> f64 {
        math::exp(score) - label * score
    }

    fn gradient(&self, label: f64, score: f64) -> GradPair {
        GradPair::new(math::exp(score) - label, math::exp(score))
    }

    fn link(&self) -> Link {
        Link::Exp
    }
}
