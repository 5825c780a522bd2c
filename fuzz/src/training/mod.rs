//! Training on small tables.

mod settings;

use gbt_core::objective::losses::Labels;
use gbt_core::table::Features;
use gbt_core::{
    Column, Dataset, Model, Output, Paging, Params, Predict, SparseRows, Table, Trainer, train,
};
use gbt_interop::Format;

use crate::choices::Choices;
use crate::scoring;

/// Training refuses, or gives a model with finite margins that keeps one more invariant, which the
/// input chooses.
pub fn check(input: &[u8]) {
    let choices = &mut Choices(input);
    let (invariant, (mut params, labels)) = (choices.byte(), settings::choose(choices));
    let sign = if invariant < 128 { 1.0 } else { -1.0 };
    if invariant % 8 == 7 {
        params.set("monotone_constraints", format!("0={sign}").as_str()).unwrap();
    }
    let rows = choices.pick(&[30, 0, 1, 2, 3, 7, 12, 65, 140]);
    let mut columns: Vec<_> = (0..=choices.below(5)).map(|_| choices.numbers(rows)).collect();
    let (data, offsets, is_weighted) = dataset(dense(&columns), labels, choices);
    let (params, options) =
        (params.n_jobs(1), Predict::new().offsets(offsets).output(Output::Margin));
    if std::env::var_os("GBT_FUZZ_SHOW").is_some() {
        eprintln!("{params:?}\n{columns:?}\n{data:?}");
    }
    let model = match train(&params, &data) {
        Ok(model) => model,
        Err(error) => return assert!(!error.to_string().contains("damaged"), "{error}"),
    };
    // A row of no weight is never read in training, so it can hold what prediction refuses.
    let refusal = model.header().schema.bind(data.table()).err().map(|error| error.to_string());
    if is_weighted && refusal.is_some_and(|text| text.contains("too large a number to be a level"))
    {
        return;
    }
    let margins = |table: &Table<'_>| model.predict_with(table, &options).unwrap();
    let fitted = margins(data.table());
    assert!(fitted.iter().all(|margin| margin.is_finite()), "{fitted:?}");
    let values = model.predict_with(data.table(), &options.clone().output(Output::Value)).unwrap();
    assert!(!values.iter().any(|value| value.is_nan()));
    let assert_close = |found: &[f64], share: f64| {
        let nodes = model.trees().iter().flat_map(|tree| &tree.nodes).map(|node| node.value);
        let sizes = nodes.chain(fitted.clone()).chain(model.header().start.clone());
        let slack = share * sizes.fold(1e-30, |most, size| size.abs().max(most));
        let is_close = |(found, margin): (&f64, &f64)| (found - margin).abs() <= slack;
        assert!(found.iter().zip(&fitted).all(is_close), "{found:?} is not {fitted:?}");
    };
    let assert_same = |other: Model| assert!(other.to_bytes() == model.to_bytes());
    match invariant % 8 {
        0 => assert_same(train(&params.n_jobs(2), &data).unwrap()),
        1 => assert_eq!(Model::from_bytes(&model.to_bytes()).unwrap(), model),
        2 => scoring::check_row_by_row(&model, data.table(), &options),
        3 => {
            let format = usize::from(invariant / 8) % Format::NAMES.len();
            let Some(again) = scoring::exported(&model, format) else { return };
            // A threshold cannot show that the next `f64` was on its other side, and LightGBM reads
            // the smallest numbers as 0.
            let is_lost = |cell: &f64| *cell == 1f64.next_up() || (*cell > 0.0 && *cell < 1e-35);
            if !columns.iter().flatten().any(is_lost) {
                assert_close(&again.predict_with(data.table(), &options).unwrap(), 1e-5);
            }
        }
        4 => assert_close(&scoring::explain(&model, data.table(), &options).unwrap(), 1e-9),
        5 if model.header().schema.suits_sparse() => {
            assert_same(train(&params, &data.clone().with_table(sparse(&columns))).unwrap());
        }
        6 => match paged(&params, &data) {
            Ok(paged) => assert_same(paged),
            // AdaBoost does not part many classes out of core.
            Err(error) => assert!(error.to_string().contains("one CPU's memory"), "{error}"),
        },
        7 => {
            let before = columns[0].clone();
            columns[0].rotate_left(1);
            let (moved, schema) = (dense(&columns), &model.header().schema);
            let present = |table| -> Vec<bool> {
                let features: Features<'_> = schema.bind(table).unwrap();
                (0..rows).map(|row| !features.get(row, 0).is_nan()).collect()
            };
            let (was_present, is_present) = (present(data.table()), present(&moved));
            for (at, (old, new)) in fitted.iter().zip(margins(&moved)).enumerate() {
                let row = at / model.outputs();
                let rises = sign * columns[0][row] > sign * before[row];
                let holds = if rises { new >= *old } else { new <= *old };
                assert!(holds || !was_present[row] || !is_present[row], "row {row}");
            }
        }
        _ => {}
    }
}

fn paged(params: &Params, data: &Dataset<'_>) -> Result<Model, gbt_core::Error> {
    let mut paging = Paging::new(1 << 40, 1);
    (paging.resident, paging.is_strict) = (0, false);
    Ok(Trainer::new(params).paging(paging).train(data)?.model)
}

/// The data set, its offsets, and whether it has weights.
fn dataset(
    table: Table<'static>,
    wanted: Labels,
    choices: &mut Choices<'_>,
) -> (Dataset<'static>, Option<Column<'static>>, bool) {
    let (rows, extras) = (table.rows(), choices.byte());
    let has = |extra: u8| extras % 16 == extra || extras / 16 == extra;
    let labels = (0..=usize::from(has(1))).map(|_| {
        let numbers = choices.numbers(rows).into_iter();
        let class = |count: f64| numbers.clone().map(move |it| (it.abs() % count) as i64);
        match wanted {
            Labels::TwoClasses => Column::new(class(2.0).collect::<Vec<_>>()),
            Labels::Classes | Labels::Grades => Column::new(class(4.0).collect::<Vec<_>>()),
            Labels::Numbers | Labels::Times => Column::new(numbers.collect::<Vec<_>>()),
        }
    });
    let mut data = Dataset::with_label_columns(table, labels);
    let is_weighted = has(2) || has(3) || has(4);
    if is_weighted {
        data = data.with_weights(choices.numbers(rows));
    }
    if has(5) || wanted == Labels::Grades {
        data = data.with_groups(choices.numbers(rows));
    }
    if has(6) {
        data = data.with_time(choices.numbers(rows));
    }
    // Training passes over any offset in a row of no weight, but prediction would not.
    let finite = |offset: f64| if offset.is_finite() { offset } else { 0.0 };
    let offsets = has(7).then(|| choices.numbers(rows).into_iter().map(finite).collect::<Vec<_>>());
    let offsets = offsets.map(Column::new);
    (offsets.iter().cloned().fold(data, Dataset::with_offset), offsets, is_weighted)
}

fn dense(columns: &[Vec<f64>]) -> Table<'static> {
    Table::from_columns(columns.iter().cloned().map(Column::new)).unwrap()
}

fn sparse(dense: &[Vec<f64>]) -> Table<'static> {
    let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..dense[0].len() {
        for (at, column) in dense.iter().enumerate().filter(|(_, column)| column[row] != 0.0) {
            columns.push(at as u32);
            values.push(column[row]);
        }
        offsets.push(columns.len());
    }
    Table::from_sparse(SparseRows::new(dense.len(), offsets, columns, values).unwrap()).unwrap()
}
