use std::path::Path;

use gbt::{Params, Value};

use crate::failure::Failure;

/// The parameters in a TOML file.
pub fn read(path: &Path) -> Result<Params, Failure> {
    let place = path.display();
    let text = std::fs::read_to_string(path)
        .map_err(|error| Failure::Other(format!("cannot read {place}: {error}")))?;
    let wrong = |problem: String| Failure::Usage(format!("{place}: {problem}"));
    let table: toml::Table = text.parse().map_err(|error| wrong(format!("{error}")))?;
    let mut params = Params::new();
    let pairs = table.iter().map(|(name, setting)| (name.as_str(), value(setting)));
    params.set_all(pairs).map_err(|error| wrong(error.to_string()))?;
    Ok(params)
}

fn value(setting: &toml::Value) -> Value {
    match setting {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => (*number).into(),
        toml::Value::Array(items) => Value::List(items.iter().map(value).collect()),
        toml::Value::Table(entries) => {
            let entry = |(name, setting)| Value::Text(format!("{name}={}", value(setting)));
            Value::List(entries.iter().map(entry).collect())
        }
        other => Value::Text(other.to_string()),
    }
}
