//! The last line of an export, by which LightGBM's Python package recodes a frame's categories.
//!
//! gbt matches `1` with `"1"`, and does not remember which it was trained on. pandas matches only
//! the same type, and LightGBM takes what is left for missing. So such a level is listed as both.

use std::collections::BTreeMap;

use gbt_model::Tree;
use serde_json::{Value, json};

use crate::export::{self, Dictionary, Levels};

/// A column's list, and the positions in it of each of gbt's codes.
struct List {
    levels: Vec<Value>,
    positions: Vec<Vec<u32>>,
}

fn list(Dictionary { levels, texts, codes }: &Dictionary<'_>) -> List {
    fn values(items: &[impl Clone + Into<Value>]) -> Vec<Value> {
        items.iter().cloned().map(Into::into).collect()
    }
    let flag = |text: &String| text.to_ascii_lowercase().parse::<bool>().ok();
    let flags = texts.iter().map(flag).collect::<Option<Vec<_>>>();
    let flags = flags.filter(|flags| matches!(flags[..], [_] | [false, true] | [true, false]));
    let (mut levels, twins) = match levels {
        Levels::Integers(numbers) => (values(numbers), Some(values(texts))),
        Levels::Floats(numbers) => (values(numbers), Some(values(texts))),
        Levels::Texts => {
            let numbers = export::spelt_numbers(texts).map(|numbers| values(&numbers));
            (values(texts), numbers.or(flags.map(|flags| values(&flags))))
        }
    };
    let positions = |(twin, &code): (u32, &u32)| {
        [code].into_iter().chain(twins.is_some().then_some(twin)).collect()
    };
    let positions = (levels.len() as u32..).zip(codes).map(positions).collect();
    levels.extend(twins.into_iter().flatten());
    List { levels, positions }
}

/// Turns gbt's codes in `trees` into positions in the lists, and gives the line that has those.
pub fn recode(trees: &mut [Tree], dictionaries: &BTreeMap<usize, Dictionary<'_>>) -> String {
    let lists: BTreeMap<_, _> = dictionaries.iter().map(|(&at, one)| (at, list(one))).collect();
    export::recode(trees, &lists, |list, code| list.positions[code].clone());
    let lists: Vec<_> = lists.into_values().map(|list| list.levels).collect();
    let json = json!(Some(lists).filter(|lists| !lists.is_empty())).to_string();
    // LightGBM writes this line in ASCII, whatever the names.
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("pandas_categorical:{}\n", json.encode_utf16().map(escape).collect::<String>())
}
