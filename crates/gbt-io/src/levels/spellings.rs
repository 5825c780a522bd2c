//! Levels that are one word, typed in several ways.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::BuildHasher;

use gbt_table::{Column, ColumnType, folded};

use super::{counts, levels};
use crate::error::quote;

/// Words that are never a code, however short.
const ANSWERS: [&str; 6] = ["yes", "no", "true", "false", "male", "female"];

/// Their initials. A column that has just one such pair is not of codes either.
const INITIALS: [[&str; 2]; 3] = [["y", "n"], ["t", "f"], ["m", "f"]];

/// Up to this length, `Cat` and `CAT` can be the symbols of two genes.
const LONGEST_SYMBOL: usize = 5;

/// The spellings of a column's levels that differ from a commoner one only in letter case, spacing
/// or Unicode form.
#[derive(Debug, Default)]
pub struct Spellings(HashMap<String, String>);

impl Spellings {
    /// Finds them. A column that is mostly codes, such as `a`, `A`, `Tp53` or `xQz`, has none.
    ///
    /// # Errors
    ///
    /// Fails, with a predicate on the column, if they could as well be different symbols.
    pub fn find(column: &Column<'_>) -> Result<Self, String> {
        let levels = levels(column);
        let is_among = |words: &[&str], level: &String| {
            words.iter().any(|word| word.eq_ignore_ascii_case(level.trim()))
        };
        let are_initials = INITIALS.iter().any(|pair| {
            levels.iter().all(|level| is_among(pair, level))
                && pair.iter().all(|&one| levels.iter().any(|level| is_among(&[one], level)))
        });
        let words = levels.iter().filter(|level| is_words(level) || is_among(&ANSWERS, level));
        if !are_initials && words.count() * 2 < levels.len() {
            return Ok(Self::default());
        }
        let mut groups = alike(levels);
        if groups.is_empty() {
            return Ok(Self::default());
        }
        let counts = counts(column);
        groups.iter_mut().for_each(|it| it.sort_by_key(|&at| (Reverse(counts[at]), &levels[at])));
        let pairs = groups.iter().flat_map(|group| group[1..].iter().map(|&at| (at, group[0])));
        let found = Self(pairs.map(|(at, to)| (levels[at].clone(), levels[to].clone())).collect());
        let is_slip = |(rare, usual): (&String, &String)| {
            let is_lower = |text: &String| text.len() > 2 && !text.contains(char::is_uppercase);
            rare.trim() == usual.trim()
                || is_among(&ANSWERS, rare)
                || rare.chars().count() > LONGEST_SYMBOL
                || is_lower(rare)
                || is_lower(usual)
        };
        match found.example() {
            Some(example) if !are_initials && !found.0.iter().any(is_slip) => {
                Err(format!("has {example}, which could be one thing or two"))
            }
            _ => Ok(found),
        }
    }

    /// A spelling and the usual one, for a message, if there are any.
    pub fn example(&self) -> Option<String> {
        self.0.iter().min().map(|(rare, usual)| format!("{} beside {}", quote(rare), quote(usual)))
    }

    /// The column with each of them in its usual spelling.
    pub fn apply<'a>(&self, column: &Column<'a>) -> Column<'a> {
        if self.0.is_empty() || levels(column).is_empty() {
            return column.clone();
        }
        let usual = levels(column).iter().map(|level| self.0.get(level).unwrap_or(level).clone());
        column.clone().with_type(ColumnType::Text(usual.collect()))
    }
}

/// Whether it has a word of three letters or more, and no letters mixed with digits or oddly cased.
fn is_words(text: &str) -> bool {
    let is_regular = |word: &str| {
        word.chars().all(char::is_alphabetic)
            && (!word.contains(char::is_lowercase) || !word.chars().skip(1).any(char::is_uppercase))
    };
    let words = text.split(|c: char| !c.is_alphanumeric());
    let mut words = words.filter(|word| word.contains(char::is_alphabetic));
    words.clone().all(is_regular) && words.any(|word| word.chars().count() > 2)
}

/// The positions of each set of different texts that fold to one.
fn alike(levels: &[String]) -> Vec<Vec<usize>> {
    // Hashes keep the memory small where every row has a level of its own.
    let hash = |level: &String| foldhash::quality::FixedState::default().hash_one(folded(level));
    let mut keys: Vec<_> = levels.iter().map(hash).zip(0..).collect();
    keys.sort_unstable();
    let group = |run: &[(u64, usize)]| {
        let mut group: Vec<_> = run.iter().map(|key| key.1).collect();
        group.sort_by_key(|&at| &levels[at]);
        group.dedup_by_key(|at| &levels[*at]);
        (group.len() > 1).then_some(group)
    };
    keys.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1).filter_map(group).collect()
}
