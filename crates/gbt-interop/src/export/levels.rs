//! Categories as XGBoost and LightGBM know them: a list of levels, whose positions are the codes.

use std::collections::{BTreeMap, BTreeSet};

use gbt_model::Tree;
use gbt_table::{Condition, Kind, MAX_LEVELS, Schema, Vocabulary};

/// Both libraries keep a bit for every code up to a split's largest.
const MAX_CODE: f64 = (1 << 20) as f64;

/// A column's levels, in the type that a data frame would have them in.
pub enum Levels {
    Texts,
    Integers(Vec<i64>),
    Floats(Vec<f64>),
}

/// A column's levels, and for each of gbt's codes its text and its position among them.
pub struct Dictionary<'a> {
    pub levels: Levels,
    pub texts: &'a [String],
    pub codes: Vec<u32>,
}

/// The levels as numbers, if each spells a different one.
pub fn spelt_numbers(texts: &[String]) -> Option<Vec<f64>> {
    let mut seen = BTreeSet::new();
    let is_new = |number: &f64| number.is_finite() && seen.insert((number + 0.0).to_bits());
    let numbers: Vec<f64> =
        texts.iter().map_while(|text| text.parse().ok()).take_while(is_new).collect();
    Some(numbers).filter(|numbers| numbers.len() == texts.len() && !texts.is_empty())
}

/// The levels as numbers, if each is also written as a program would write it. `007` is a text.
pub fn numbers(vocabulary: &Vocabulary) -> Option<Vec<f64>> {
    let texts = vocabulary.levels();
    let is_plain = |(number, text): (&f64, &String)| {
        [format!("{number}"), format!("{number:?}")].contains(text)
    };
    spelt_numbers(texts).filter(|numbers| numbers.iter().zip(texts).all(is_plain))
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
    let texts = vocabulary.levels();
    let is_long =
        |text: &&String| text.parse::<i128>().is_ok_and(|number| number.unsigned_abs() > 1 << 53);
    if let Some(level) =
        texts.iter().find(is_long).filter(|_| texts.iter().all(|text| text.parse::<f64>().is_ok()))
    {
        let name = schema.name(column);
        return Err(format!(
            "column `{name}` has the category {level}, which the format would round; make such ids texts with a letter in them"
        ));
    }
    let positions = (0..texts.len() as u32).collect();
    let Some(numbers) = numbers(vocabulary) else {
        return Ok(Dictionary { levels: Levels::Texts, texts, codes: positions });
    };
    let all_within = |low: f64, high: f64| {
        numbers.iter().all(|number| number.fract() == 0.0 && (low..high).contains(number))
    };
    // The libraries take an array's numbers for codes, so whole numbers must be their own.
    let is_frame = schema.names().is_some();
    if all_within(0.0, if is_frame { MAX_LEVELS as f64 } else { MAX_CODE }) {
        let codes: Vec<u32> = numbers.iter().map(|&number| number as u32).collect();
        let highest = codes.iter().copied().max().unwrap_or(0);
        return Ok(Dictionary {
            levels: Levels::Integers((0..=highest.into()).collect()),
            texts,
            codes,
        });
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
    Ok(Dictionary { levels, texts, codes: positions })
}

/// Replaces the codes of each split on one of `columns` with those that `codes_of` gives for them.
pub fn recode<T, I: IntoIterator<Item = u32>>(
    trees: &mut [Tree],
    columns: &BTreeMap<usize, T>,
    codes_of: impl Fn(&T, usize) -> I,
) {
    let nodes = trees.iter_mut().flat_map(|tree| &mut tree.nodes);
    for branch in nodes.filter_map(|node| node.branch.as_mut()) {
        if let Condition::OneOf(codes) = &mut branch.condition
            && let Some(column) = columns.get(&branch.column)
        {
            *codes = codes.iter().flat_map(|&code| codes_of(column, code as usize)).collect();
            codes.sort_unstable();
        }
    }
}
