//! Categories as XGBoost and LightGBM know them: a list of levels, whose positions are the codes.

use std::collections::BTreeMap;

use gbt_model::Tree;
use gbt_table::{Condition, Kind, MAX_LEVELS, Schema, Vocabulary};

/// Both libraries keep a bit for every code up to a split's largest.
const MAX_CODE: f64 = (1 << 20) as f64;

/// A column's levels, in the type that a data frame would have them in.
pub enum Levels<'a> {
    Texts(&'a [String]),
    Integers(Vec<i64>),
    Floats(Vec<f64>),
}

/// A column's levels, and the position among them of each of gbt's codes.
pub struct Dictionary<'a> {
    pub levels: Levels<'a>,
    pub codes: Vec<u32>,
}

/// The levels as numbers, if each is written just as a number would be. `007` is a text.
pub fn numbers(vocabulary: &Vocabulary) -> Option<Vec<f64>> {
    let number = |level: &String| {
        level.parse().ok().filter(|number: &f64| number.is_finite() && number.to_string() == *level)
    };
    vocabulary.levels().iter().map(number).collect::<Option<Vec<_>>>().filter(|n| !n.is_empty())
}

/// The dictionary of each column with named categories.
pub fn dictionaries(schema: &Schema) -> Result<BTreeMap<usize, Dictionary<'_>>, String> {
    let of_column = |column: usize| match schema.kind(column) {
        Kind::Category(known) => Some(dictionary(schema, column, known).map(|it| (column, it))),
        _ => None,
    };
    (0..schema.width()).filter_map(of_column).collect()
}

fn dictionary<'a>(
    schema: &Schema,
    column: usize,
    vocabulary: &'a Vocabulary,
) -> Result<Dictionary<'a>, String> {
    let positions = (0..vocabulary.levels().len() as u32).collect();
    let Some(numbers) = numbers(vocabulary) else {
        return Ok(Dictionary { levels: Levels::Texts(vocabulary.levels()), codes: positions });
    };
    let all_within = |low: f64, high: f64| {
        numbers.iter().all(|number| number.fract() == 0.0 && (low..high).contains(number))
    };
    // The libraries take an array's numbers for codes, so whole numbers must be their own.
    let is_frame = schema.names().is_some();
    if all_within(0.0, if is_frame { MAX_LEVELS as f64 } else { MAX_CODE }) {
        let codes: Vec<u32> = numbers.iter().map(|&number| number as u32).collect();
        let highest = codes.iter().copied().max().unwrap_or(0);
        return Ok(Dictionary { levels: Levels::Integers((0..=highest.into()).collect()), codes });
    }
    if !is_frame {
        return Err(format!(
            "the categories of column `{column}` must be whole numbers from 0 to {MAX_CODE}, \
             because the format takes an array's numbers for codes"
        ));
    }
    let levels = match all_within(i64::MIN as f64, i64::MAX as f64) {
        true => Levels::Integers(numbers.iter().map(|&number| number as i64).collect()),
        false => Levels::Floats(numbers),
    };
    Ok(Dictionary { levels, codes: positions })
}

/// Turns gbt's codes in `trees` into those of the dictionaries.
pub fn recode(trees: &mut [Tree], dictionaries: &BTreeMap<usize, Dictionary<'_>>) {
    let nodes = trees.iter_mut().flat_map(|tree| &mut tree.nodes);
    for branch in nodes.filter_map(|node| node.branch.as_mut()) {
        if let Condition::OneOf(codes) = &mut branch.condition
            && let Some(dictionary) = dictionaries.get(&branch.column)
        {
            codes.iter_mut().for_each(|code| *code = dictionary.codes[*code as usize]);
            codes.sort_unstable();
        }
    }
}
