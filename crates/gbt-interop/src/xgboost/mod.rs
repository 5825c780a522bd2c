//! XGBoost's model document, in JSON and UBJSON.

mod document;
mod encode;
mod objective;
mod read;
mod read_tree;
mod ubjson;
mod write;

use gbt_model::Model;

use crate::error::{Refusal, damaged};

pub fn read_json(bytes: &[u8]) -> Result<Model, Refusal> {
    let document = serde_json::from_slice(&document::standard_json(bytes));
    read::model(document.map_err(|error| damaged!("{:.200}", error.to_string()))?)
}

pub fn read_ubjson(bytes: &[u8]) -> Result<Model, Refusal> {
    read::model(ubjson::from_slice(bytes).map_err(|error| damaged!("{:.200}", error.to_string()))?)
}

pub fn write_json(model: &Model) -> Result<Vec<u8>, String> {
    write::document(model)?.to_json()
}

pub fn write_ubjson(model: &Model) -> Result<Vec<u8>, String> {
    Ok(write::document(model)?.to_ubjson())
}
