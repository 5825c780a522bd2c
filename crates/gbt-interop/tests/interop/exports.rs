use gbt_interop::{Format, for_float32_input, from_bytes, load, save, to_bytes};
use gbt_model::{Branch, Combine, Header, Model, Node, Tree};
use gbt_objective::Link;
use gbt_table::{Condition, Kind, Schema};

use crate::{assert_refused, edit, lightgbm, predict, read, xgboost};

const READABLE: [Format; 3] = [Format::XGBoost, Format::Ubjson, Format::LightGbm];
const SINGLE: [Format; 2] = [Format::XGBoost, Format::Onnx];

/// 1 on the left of one split and 2 on its right, where missing values go left.
fn stump(condition: Condition, change: impl FnOnce(&mut Header)) -> Model {
    let towns = Kind::Category(["Bath", "Hull", "Zürich"].map(String::from).to_vec().into());
    let column = usize::from(matches!(condition, Condition::OneOf(_)));
    let kinds = [(1, towns)].into_iter().take(column).collect();
    let schema = Schema::new(2, Some(vec!["size".into(), "town".into()]), kinds).unwrap();
    let mut header = Header::new(schema, Link::Identity, vec![0.0]);
    change(&mut header);
    let node = |value, branch| Node { value, cover: 1.0, branch };
    let root = node(0.0, Some(Branch::new(column, condition, true, 1, 1.0)));
    Model::new(header, vec![Tree::new(0, vec![root, node(1.0, None), node(2.0, None)])]).unwrap()
}

fn plain(change: impl FnOnce(&mut Header)) -> Model {
    stump(Condition::AtMost(0.5), change)
}

fn through(model: &Model, format: Format) -> Model {
    from_bytes(&to_bytes(model, format).unwrap()).unwrap()
}

#[test]
fn extreme_thresholds_survive() {
    let sizes = [f32::NEG_INFINITY, f32::MIN, -1.0, 0.0, 1.0, f32::MAX, f32::INFINITY, f32::NAN];
    let rows = sizes.map(|size| [size.into(), 0.0]);
    for threshold in &sizes[..7] {
        let model =
            stump(Condition::AtMost((*threshold).into()), |header| header.start = vec![4.0]);
        for format in READABLE {
            assert_eq!(predict(&through(&model, format), &rows), predict(&model, &rows));
        }
    }
}

#[test]
fn any_threshold_is_written_for_inputs_that_are_f32_anyway() {
    let model = stump(Condition::AtMost(0.1), |_| {});
    let rows = [0.1f32.next_down(), 0.1].map(|size| [size.into(), 0.0]);
    let written = through(&for_float32_input(&model).unwrap(), Format::XGBoost);
    assert_eq!([predict(&written, &rows), predict(&model, &rows)], [[1.0, 2.0]; 2]);
}

#[test]
fn an_unknown_level_still_counts_as_missing() {
    for format in READABLE {
        let model = through(&stump(Condition::OneOf(vec![0]), |_| {}), format);
        let found = lightgbm::by_name(&model, vec![0; 3].into(), ["Ely", "Zürich", "Bath"]);
        assert_eq!(found, [1.0, 2.0, 1.0]);
    }
}

#[test]
fn a_name_cannot_add_a_line_to_lightgbm_text() {
    let name = |names: [&str; 2]| {
        let names = Some(names.map(String::from).into());
        plain(|header| header.schema = Schema::new(2, names, [].into()).unwrap())
    };
    let model = through(&name(["a\nobjective=poisson", "b c"]), Format::LightGbm);
    assert_eq!(model.header().schema.names().unwrap(), ["a_objective=poisson", "b_c"]);
    assert_refused(to_bytes(&name(["b_c", "b c"]), Format::LightGbm), "`b_c`");
    assert_refused(to_bytes(&name(["a\u{8}", "b"]), Format::XGBoost), "control character");
}

#[test]
fn what_a_format_cannot_hold_is_refused_with_the_reason() {
    let median =
        plain(|header| (header.combine, header.votes) = (Combine::WeightedMedian, vec![1.0]));
    let linear = read(&edit(lightgbm::MODEL, &[lightgbm::LINEAR]));
    let zero = read(&edit(lightgbm::MODEL, &[("=2 9", "=6 9")]));
    let cases: [(Model, &[Format], &str); 10] = [
        (stump(Condition::AtMost(1.7e9 + 0.5), |_| {}), &SINGLE, "column `size`"),
        (stump(Condition::AtMost(1e-40), |_| {}), &[Format::LightGbm], "column `size`"),
        (plain(|header| header.start = vec![1e9]), &SINGLE, "float32"),
        (plain(|header| header.offsets = 1), &[Format::LightGbm], "offset"),
        (plain(|header| header.link = Link::Step), &[Format::LightGbm], "0 or 1"),
        (plain(|header| header.link = Link::Softplus), &[Format::XGBoost], "Softplus"),
        (median, &[Format::XGBoost, Format::LightGbm, Format::Onnx], "weighted median"),
        (linear, &SINGLE, "linear leaves"),
        (zero, &[Format::XGBoost], "zero counts as missing"),
        (read(xgboost::MODEL), &[Format::LightGbm], "codes without names"),
    ];
    for (model, formats, reason) in cases {
        formats.iter().for_each(|&format| assert_refused(to_bytes(&model, format), reason));
    }
}

#[test]
fn no_number_is_written_that_could_not_be_read_back() {
    let with_leaf = |start: f64, value: f64, cover: f64| {
        let leaf = Tree::new(0, vec![Node { value, cover, branch: None }]);
        Model::new(plain(|header| header.start = vec![start]).header().clone(), vec![leaf]).unwrap()
    };
    for cover in [-1.0, f64::INFINITY, f64::NAN] {
        for format in READABLE {
            assert_refused(to_bytes(&with_leaf(0.0, 1.0, cover), format), "cover");
        }
    }
    assert_refused(to_bytes(&with_leaf(0.0, 1.0, 1e39), Format::XGBoost), "cover of 1.000e39");
    assert_refused(to_bytes(&with_leaf(1e308, 1e308, 1.0), Format::LightGbm), "score of inf");
    let steep = plain(|header| header.link = Link::ScaledSigmoid(1e39));
    assert_refused(to_bytes(&steep, Format::Ubjson), "score of");
}

#[test]
fn saving_follows_xgboosts_extensions_and_a_refusal_keeps_the_old_file() {
    let (folder, model) = (tempfile::tempdir().unwrap(), plain(|_| {}));
    let path = folder.path().join("model.ubj");
    save(&model, &path, "xgboost".parse().unwrap()).unwrap();
    assert_eq!(Format::from_content(&std::fs::read(&path).unwrap()), Some(Format::Ubjson));
    assert_refused(save(&plain(|h| h.start = vec![1e9]), &path, Format::Onnx), "ONNX");
    assert_eq!(predict(&load(&path).unwrap(), &[[0.0, 0.0], [1.0, 0.0]]), [1.0, 2.0]);
    assert_refused(load(folder.path().join("absent")), "absent");
    assert_refused("pmml".parse::<Format>(), "lightgbm, onnx");
}
