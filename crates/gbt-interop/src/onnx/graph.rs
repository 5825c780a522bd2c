//! Builds a graph an operator at a time. A tensor is known by its name.

use std::collections::HashSet;

use super::proto::{Attribute, FLOAT, GraphProto, INT64, NodeProto, Tensor, ValueInfo};

pub const ML_DOMAIN: &str = "ai.onnx.ml";

#[derive(Default)]
pub struct Graph {
    proto: GraphProto,
    names: HashSet<String>,
}

impl Graph {
    /// `wanted`, with underscores after it if it is taken. Columns can have any name.
    fn fresh_name(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while name.is_empty() || !self.names.insert(name.clone()) {
            name.push('_');
        }
        name
    }

    fn inner_name(&mut self, kind: &str) -> String {
        self.fresh_name(&format!("{kind}_{}", self.names.len()))
    }

    pub fn input(&mut self, name: &str, elem_type: i32, width: usize) -> String {
        let name = self.fresh_name(name);
        self.proto.input.push(ValueInfo::matrix(name.clone(), elem_type, width));
        name
    }

    fn constant(&mut self, tensor: Tensor) -> String {
        let name = self.inner_name("constant");
        let dims = vec![(tensor.float_data.len() + tensor.int64_data.len()) as i64];
        self.proto.initializer.push(Tensor { name: name.clone(), dims, ..tensor });
        name
    }

    pub fn floats(&mut self, values: impl Into<Vec<f32>>) -> String {
        self.constant(Tensor { data_type: FLOAT, float_data: values.into(), ..Tensor::default() })
    }

    pub fn integer(&mut self, value: i64) -> String {
        self.constant(Tensor { data_type: INT64, int64_data: vec![value], ..Tensor::default() })
    }

    /// Adds an operator, and gives its first output.
    pub fn apply_with(
        &mut self,
        operator: &str,
        inputs: &[impl AsRef<str>],
        attribute: Vec<Attribute>,
    ) -> String {
        let outputs = if operator == "TopK" { 2 } else { 1 };
        let is_ml = matches!(operator, "TreeEnsembleRegressor" | "LabelEncoder");
        let output: Vec<String> = (0..outputs).map(|_| self.inner_name(operator)).collect();
        let first = output[0].clone();
        self.proto.node.push(NodeProto {
            input: inputs.iter().map(|input| input.as_ref().into()).collect(),
            output,
            op_type: operator.into(),
            attribute,
            domain: if is_ml { ML_DOMAIN } else { "" }.into(),
        });
        first
    }

    pub fn apply(&mut self, operator: &str, inputs: &[&str]) -> String {
        self.apply_with(operator, inputs, Vec::new())
    }

    /// The graph whose output is that of the last operator.
    pub fn finish(mut self, name: &str, width: usize) -> GraphProto {
        let name = self.fresh_name(name);
        self.proto.node.last_mut().into_iter().for_each(|last| last.output[0].clone_from(&name));
        self.proto.output.push(ValueInfo::matrix(name, FLOAT, width));
        GraphProto { name: "gbt".into(), ..self.proto }
    }
}
