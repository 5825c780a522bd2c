//! Refusing a file whose categories cannot be the ones that a model knows.

use std::path::Path;

use gbt_core::model::Header;
use gbt_core::table::{ColumnType, Kind};
use gbt_io::Frame;

use super::roles::content;
use super::{FileError, Roles};

pub(super) fn check(
    header: &Header,
    path: &Path,
    frame: &Frame,
    roles: &Roles,
) -> Result<(), FileError> {
    let (names, columns) =
        (frame.table.names().unwrap_or_default(), frame.table.columns().unwrap_or_default());
    // Other libraries take codes for their named categories, so their users may bring those.
    let (schema, is_imported) = (&header.schema, !header.params.contains_key("preset"));
    let taken = roles.kinds(&Kind::Number);
    let features = names
        .iter()
        .zip(columns)
        .filter(|(name, _)| !taken.contains_key(*name) && roles.time.as_ref() != Some(name));
    let by_name: std::collections::HashMap<_, _> =
        schema.names().unwrap_or_default().iter().zip(0..).collect();
    let is_number = |text: &String| text.trim().parse::<f64>().is_ok();
    for (position, (name, column)) in features.enumerate() {
        let kind = schema.kind(by_name.get(name).copied().unwrap_or(position));
        let problem = match (kind, column.column_type(), frame.dictionaries.get(name)) {
            (Kind::Code, ColumnType::Text(_), None) | (Kind::Code, _, Some(false)) => {
                "has categories whose order the file does not keep, and the model has no names for its own; give their codes"
            }
            (Kind::Category(known), ColumnType::Text(found), _)
                if is_imported
                    && !found.is_empty()
                    && found.iter().all(is_number)
                    && !known.levels().is_empty()
                    && !known
                        .levels()
                        .iter()
                        .any(|level| is_number(level) || level == "true" || level == "false") =>
            {
                "has only numbers, but the model knows its categories by name; give those, not codes"
            }
            _ => continue,
        };
        return Err(content(path, format!("column `{name}` {problem}")));
    }
    Ok(())
}
