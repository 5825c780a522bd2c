//! XGBoost's model document, in JSON and UBJSON.

mod document;
mod objective;
mod read;
mod read_tree;
mod ubjson;

use gbt_model::Model;

use crate::error::{Refusal, damaged};

pub fn read_json(bytes: &[u8]) -> Result<Model, Refusal> {
    let document = serde_json::from_slice(&document::standard_json(bytes));
    read::model(document.map_err(|error| damaged!("{:.200}", error.to_string()))?)
}

pub fn read_ubjson(bytes: &[u8]) -> Result<Model, Refusal> {
    read::model(ubjson::from_slice(bytes).map_err(|error| damaged!("{:.200}", error.to_string()))?)
}
