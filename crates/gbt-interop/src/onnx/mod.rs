//! A model as an ONNX graph: inputs, then missing values, trees, offsets and the link.

mod ensemble;
mod graph;
mod proto;

use std::collections::{BTreeMap, BTreeSet};

use gbt_model::{Header, Model, NEAR_ZERO, Tree};
use gbt_objective::Link;
use gbt_table::{Kind, Schema};
use graph::{Graph, ML_DOMAIN};
use prost::Message;
use proto::{Attribute, FLOAT, ModelProto, OperatorSet, Property, STRING};
use serde_json::json;

use crate::export;

/// Old enough for any runtime in use, and new enough for every operator here.
const IR_VERSION: i64 = 7;
const OPERATOR_SETS: [(&str, i64); 2] = [("", 13), (ML_DOMAIN, 2)];

pub fn write(model: &Model) -> Result<Vec<u8>, String> {
    let (header, mut graph) = (model.header(), Graph::default());
    let trees = export::plain_trees(model)?;
    export::check_single_leaves(model, &trees, 1)?;
    let levels = numeric_levels(&header.schema)?;
    let features = read_inputs(&mut graph, &header.schema, &levels);
    let features = mark_missing(&mut graph, features, &header.schema, &trees);
    let attributes = ensemble::attributes(header, &trees, &levels)?;
    let mut margins = graph.apply_with("TreeEnsembleRegressor", &[features], attributes);
    if header.offsets > 0 {
        let offsets = graph.input("offset", FLOAT, header.offsets);
        margins = graph.apply("Add", &[&margins, &offsets]);
    }
    apply_link(&mut graph, &margins, header)?;

    let set = |(domain, version): (&str, i64)| OperatorSet { domain: domain.into(), version };
    let classes = header.classes.as_ref().map(|classes| classes.names());
    let property = |(key, names): (&str, Option<&[String]>)| {
        Some(Property { key: key.into(), value: json!(names?).to_string() })
    };
    let properties = [("feature_names", header.schema.names()), ("classes", classes.as_deref())];
    let proto = ModelProto {
        ir_version: IR_VERSION,
        producer_name: "gbt".into(),
        graph: graph.finish("prediction", model.outputs()),
        opset_import: OPERATOR_SETS.map(set).into(),
        metadata_props: properties.into_iter().filter_map(property).collect(),
    };
    Ok(proto.encode_to_vec())
}

/// The levels of the categorical columns that hold numbers.
fn numeric_levels(schema: &Schema) -> Result<BTreeMap<usize, Vec<f32>>, String> {
    let mut columns = BTreeMap::new();
    for column in 0..schema.width() {
        let Kind::Category(vocabulary) = schema.kind(column) else { continue };
        let Some(numbers) = export::numbers(vocabulary) else { continue };
        let levels: Vec<f32> = numbers.iter().map(|&number| number as f32).collect();
        if levels.iter().map(|level| level.to_bits()).collect::<BTreeSet<_>>().len() < levels.len()
        {
            let name = schema.name(column);
            return Err(format!("float32 cannot tell the categories of column `{name}` apart"));
        }
        columns.insert(column, levels);
    }
    Ok(columns)
}

/// The matrix of features: the one input or, if some columns are text, an input for each column.
fn read_inputs(graph: &mut Graph, schema: &Schema, numeric: &BTreeMap<usize, Vec<f32>>) -> String {
    let texts = |column: usize| match schema.kind(column) {
        Kind::Category(known) if !numeric.contains_key(&column) => Some(known.levels()),
        _ => None,
    };
    if (0..schema.width()).all(|column| texts(column).is_none()) {
        return graph.input("input", FLOAT, schema.width());
    }
    let input = |at| graph.input(&schema.name(at), texts(at).map_or(FLOAT, |_| STRING), 1);
    let mut columns: Vec<String> = (0..schema.width()).map(input).collect();
    for (column, tensor) in columns.iter_mut().enumerate() {
        let Some(mut keys) = texts(column).map(<[_]>::to_vec) else { continue };
        let mut codes: Vec<f32> = (0..keys.len()).map(|code| code as f32).collect();
        // The operator needs a key.
        if keys.is_empty() {
            (keys, codes) = (vec![String::new()], vec![f32::NAN]);
        }
        let attributes = vec![
            Attribute::strings("keys_strings", keys),
            Attribute::floats("values_floats", codes),
            Attribute::float("default_float", f32::NAN),
        ];
        *tensor = graph.apply_with("LabelEncoder", &[&tensor], attributes);
    }
    side_by_side(graph, &columns)
}

fn side_by_side(graph: &mut Graph, matrices: &[String]) -> String {
    graph.apply_with("Concat", matrices, vec![Attribute::int("axis", 1)])
}

/// Turns the number that means missing into NaN, and appends a copy of the features in which zero
/// is NaN if some splits need that.
fn mark_missing(
    graph: &mut Graph,
    mut features: String,
    schema: &Schema,
    trees: &[Tree],
) -> String {
    let blank = |graph: &mut Graph, matrix: &str, cells: String| {
        let nan = graph.floats([f32::NAN]);
        graph.apply("Where", &[&cells, &nan, matrix])
    };
    if let Some(marker) = schema.missing() {
        let of =
            |column| if *schema.kind(column) == Kind::Number { marker as f32 } else { f32::NAN };
        let markers = graph.floats((0..schema.width()).map(of).collect::<Vec<_>>());
        let marked = graph.apply("Equal", &[&features, &markers]);
        features = blank(graph, &features, marked);
    }
    if trees.iter().flat_map(Tree::branches).any(|(_, branch)| branch.zero_missing) {
        let (sizes, bound) = (graph.apply("Abs", &[&features]), graph.floats([NEAR_ZERO as f32]));
        let zeros = graph.apply("LessOrEqual", &[&sizes, &bound]);
        let copy = blank(graph, &features, zeros);
        features = side_by_side(graph, &[features, copy]);
    }
    features
}

fn apply_link(graph: &mut Graph, margins: &str, header: &Header) -> Result<String, String> {
    // Runtimes approximate `Sigmoid`, and lose small probabilities.
    let sigmoid = |graph: &mut Graph, slope: f64| {
        let (factor, one) = (graph.floats([-slope as f32]), graph.floats([1.0]));
        let exponents = graph.apply("Mul", &[margins, &factor]);
        let odds = graph.apply("Exp", &[&exponents]);
        let totals = graph.apply("Add", &[&odds, &one]);
        graph.apply("Reciprocal", &[&totals])
    };
    Ok(match export::link(header) {
        Link::Identity => margins.into(),
        Link::Sigmoid => sigmoid(graph, 1.0),
        Link::ScaledSigmoid(slope) => sigmoid(graph, slope),
        Link::Exp => graph.apply("Exp", &[margins]),
        Link::ExpMinusOne => {
            let (grown, one) = (graph.apply("Exp", &[margins]), graph.floats([1.0]));
            graph.apply("Sub", &[&grown, &one])
        }
        Link::Softmax => graph.apply("Softmax", &[margins]),
        Link::Softplus => graph.apply("Softplus", &[margins]),
        Link::SignedSquare => {
            let sizes = graph.apply("Abs", &[margins]);
            graph.apply("Mul", &[margins, &sizes])
        }
        Link::Step => {
            let zero = graph.floats([0.0]);
            let positive = graph.apply("Greater", &[margins, &zero]);
            graph.apply_with("Cast", &[positive], vec![Attribute::int("to", FLOAT.into())])
        }
        Link::Sorted => {
            let all = graph.integer(header.start.len() as i64);
            graph.apply_with("TopK", &[margins, &all], vec![Attribute::int("largest", 0)])
        }
        _ => return Err(export::no_such_link(header)),
    })
}
