//! Ways in which people get a wrong answer, each met with default settings. `gbt-core`'s and
//! `gbt-model`'s tests have the others.

use gbt::table::{Classes, Kind, Schema};
use gbt::{
    Column, Dataset, Explainer, Format, GradPair, Link, Model, Params, PointwiseLoss, Predict,
    SparseRows, Table, Trainer,
};
use gbt_kernel::Key;

const ROWS: usize = 240;

fn column<T>(cell: impl Fn(usize) -> T) -> Vec<T> {
    (0..ROWS).map(cell).collect()
}

fn train(table: Table<'_>, labels: impl Into<Column<'static>>) -> Model {
    gbt::train(&Params::new(), &Dataset::new(table, labels.into())).unwrap()
}

fn single(values: impl Into<Column<'static>>) -> Table<'static> {
    Table::from_columns([values.into()]).unwrap()
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], most: f64) {
    assert!(found.len() >= expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < most),
        "{:?}",
        &found[..expected.len()]
    );
}

#[test]
fn strict_refuses_only_what_training_never_saw() {
    let table = |towns: Vec<Option<&str>>, x: Vec<f64>, z: Vec<f64>| {
        let columns = [("town", Column::from_texts(towns)), ("x", x.into()), ("z", z.into())];
        Table::from_named_columns(columns).unwrap()
    };
    let towns = column(|row| Some(["York", "Bath"][row % 2]));
    let (x, z) = (column(|row| [1.0, 2.0, f64::NAN][row % 3]), column(|row| (row % 5) as f64));
    let model = train(table(towns, x, z), column(|row| (row % 2 + row % 3 + row % 5) as f64 + 0.5));
    let predict = |town, x, z| {
        let rows = table(vec![Some("York"), town], vec![1.0, x], vec![1.0, z]);
        let strict = Predict::new().strict(true);
        let found = model.predict_with(&rows, &strict).map_err(|error| error.to_string());
        assert_eq!(Explainer::new(&model, &strict).unwrap().shap(&rows).is_ok(), found.is_ok());
        found.map(|found| assert_eq!(found, model.predict(&rows).unwrap()))
    };
    assert_eq!(predict(Some("Bath"), f64::NAN, 9.0), Ok(()));
    assert!(
        predict(Some("Hull"), 1.0, 1.0).unwrap_err().starts_with("row 1, column `town`: `Hull`")
    );
    assert!(predict(None, 1.0, 1.0).unwrap_err().contains("`town`: the value is missing"));
    assert!(
        predict(Some("York"), 1.0, f64::NAN).unwrap_err().contains("`z`: the value is missing")
    );
}

#[test]
fn strict_sees_into_rows_and_sparse_matrices() {
    let model = train(single(column(|row| (row % 3) as f64)), column(|row| (row % 3) as f64 + 0.5));
    let strict = Predict::new().strict(true);
    assert!(model.predict_rows(&[f64::NAN], 1, &strict).is_err());
    for (value, is_seen) in [(2.0, true), (f64::NAN, false)] {
        let matrix = SparseRows::new(1, vec![0, 0, 1], vec![0], vec![value]).unwrap();
        assert_eq!(
            model.predict_with(&Table::from_sparse(matrix).unwrap(), &strict).is_ok(),
            is_seen
        );
    }
}

#[test]
fn another_librarys_categories_are_never_guessed() {
    let schema =
        |kind| Schema::new(1, Some(vec!["a_b".into()]), [(0, kind)].into()).unwrap().imported();
    let bind = |kind, column: Column<'static>| {
        let table = Table::from_named_columns([("a b", column)]).unwrap();
        schema(kind)
            .bind(&table)
            .map(|features| features.get(0, 0))
            .map_err(|error| error.to_string())
    };
    let (texts, named) =
        (|text| Column::from_texts([Some(text)]), || Kind::Category(vec!["s".to_owned()].into()));
    assert_eq!(bind(named(), texts("s")), Ok(0.0));
    assert!(bind(named(), texts("0")).unwrap_err().contains("not codes"));
    assert_eq!(bind(Kind::Code, texts("s").with_arbitrary_order(false)), Ok(0.0));
    assert!(bind(Kind::Code, texts("s")).unwrap_err().contains("give their codes"));
}

#[test]
fn infinite_features_are_extremes() {
    let x = || single(column(|row| [f64::NEG_INFINITY, f64::MAX, f64::INFINITY][row % 3]));
    let model = train(x(), column(|row| (row % 3) as f64 + 0.5));
    assert_near(&model.predict(&x()).unwrap(), &[0.5, 1.5, 2.5], 0.05);
}

#[test]
fn one_hot_data_is_learnt_from_presence() {
    let matrix =
        SparseRows::new(3, (0..=ROWS).collect(), column(|row| row as u32 % 3), vec![1.0; ROWS]);
    let table = Table::from_sparse(matrix.unwrap()).unwrap();
    let model = train(table.clone(), column(|row| (row % 3) as f64 + 0.5));
    assert_near(&model.predict(&table).unwrap(), &[0.5, 1.5, 2.5], 0.05);
}

#[test]
fn class_labels_are_stored_as_they_came() {
    let texts = Column::from_texts(column(|row| Some(["no", "yes"][row % 2])));
    for (labels, expected) in [
        (texts, Classes::Text(vec!["no".into(), "yes".into()])),
        (column(|row| row % 2 == 1).into(), Classes::Boolean(vec![false, true])),
        (column(|row| [-1, 1][row % 2]).into(), Classes::Integer(vec![-1, 1])),
        (column(|row| [3, 7][row % 2]).into(), Classes::Integer(vec![3, 7])),
    ] {
        let model =
            Model::from_bytes(&train(single(column(|row| row % 2)), labels).to_bytes()).unwrap();
        assert_eq!(model.header().classes, Some(expected));
        assert_near(&model.predict(&single(vec![0, 1])).unwrap(), &[0.0, 1.0], 0.1);
    }
}

#[test]
fn every_use_of_a_stopped_model_has_its_best_round() {
    let x = column(|row| Key::new(row as u64).below(1000) as f64);
    let (table, y) = (single(x.clone()), column(|row| x[row] / 1000.0 + (row * 7 % 5) as f64));
    let params = Params::new().early_stopping_rounds(5);
    let training = Trainer::new(&params).train(&Dataset::new(table.clone(), y)).unwrap();
    let expected = training.model.predict(&table).unwrap();
    for format in [Format::Gbt, Format::XGBoost, Format::LightGbm] {
        let bytes = gbt::interop::to_bytes(&training.model, format).unwrap();
        let model = gbt::interop::from_bytes(&bytes).unwrap();
        assert_eq!(Some(model.rounds() - 1), training.best_round);
        let shap = Explainer::new(&model, &Predict::new()).unwrap().shap(&table).unwrap();
        assert_near(
            &shap.chunks(2).map(|line| line[0] + line[1]).collect::<Vec<_>>(),
            &expected,
            1e-5,
        );
    }
}

#[test]
fn a_custom_loss_keeps_its_link_and_is_never_replaced() {
    struct Counts;
    impl PointwiseLoss for Counts {
        fn name(&self) -> &str {
            "counts"
        }
        fn value(&self, label: f64, score: f64) -> f64 {
            score.exp() - label * score
        }
        fn gradient(&self, label: f64, score: f64) -> GradPair {
            GradPair::new(score.exp() - label, score.exp())
        }
        fn link(&self) -> Link {
            Link::Exp
        }
    }
    let data = Dataset::new(single(column(|row| row % 2)), column(|row| [2, 20][row % 2]));
    let model = Trainer::new(&Params::new()).loss(Counts).train(&data).unwrap().model;
    let model = Model::from_bytes(&model.to_bytes()).unwrap();
    assert_near(&model.predict(&single(vec![0, 1])).unwrap(), &[2.0, 20.0], 0.1);
    let error = Trainer::new(&Params::new()).init_model(&model).train(&data).err().unwrap();
    assert!(error.to_string().contains("`counts`"), "{error}");
}

#[test]
fn adaboost_takes_missing_values() {
    let data = Dataset::new(
        single(column(|row| [1.0, 2.0, f64::NAN][row % 3])),
        column(|row| row % 3 == 1),
    );
    let mut params = Params::new();
    params.set_all([("booster", "adaboost".into())]).unwrap();
    let found = gbt::train(&params, &data).unwrap().predict(data.table()).unwrap();
    assert_eq!(
        found[..3].iter().map(|&value| value > 0.5).collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn many_threads_predict_with_one_model() {
    let table = single(column(|row| row));
    let model = train(table.clone(), column(|row| (row as f64).sin()));
    // A fresh copy has no layouts yet, so the threads race to build them.
    let (expected, shared) =
        (model.predict(&table).unwrap(), Model::from_bytes(&model.to_bytes()).unwrap());
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(shared.predict(&table).unwrap(), expected));
        }
    });
}

#[test]
fn degenerate_data_gives_a_sensible_model_or_a_clear_error() {
    let refusal = |x: Vec<f64>, y: Column<'static>| {
        gbt::train(&Params::new(), &Dataset::new(single(x), y)).unwrap_err().to_string()
    };
    assert!(refusal(vec![], Vec::<f64>::new().into()).contains("no rows"));
    assert!(refusal(vec![1.0, 2.0], vec![true, true].into()).contains("only one class"));
    for (x, y) in [
        (vec![1.0], vec![2.5]),
        (vec![1.0; 3], vec![1.5, 2.0, 4.0]),
        (vec![f64::NAN; 3], vec![1.5, 2.0, 4.0]),
    ] {
        assert_near(&train(single(x), y).predict(&single(vec![7.0])).unwrap(), &[2.5], 1e-6);
    }
}

#[test]
fn an_id_column_is_named_and_not_learnt() {
    let ids = column(|row| format!("user{row}"));
    let columns = [
        ("id", Column::from_texts(ids.iter().map(|id| Some(&**id)))),
        ("x", column(|row| row % 2).into()),
    ];
    let labels = column(|row| (row % 2) as f64 + Key::new(row as u64).unit());
    let data = Dataset::new(Table::from_named_columns(columns).unwrap(), labels);
    let training = Trainer::new(&Params::new()).train(&data).unwrap();
    assert!(training.notes.iter().any(|note| note.contains("`id`")));
    assert_eq!(*training.model.header().schema.kind(0), Kind::Category(Default::default()));
}
