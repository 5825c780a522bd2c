//! The `key=value` lines of the header, or of one tree.

use std::collections::BTreeMap;
use std::str::FromStr;

use crate::error::{Refusal, damaged};

#[derive(Default)]
pub struct Block<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Block<'a> {
    /// Adds a line. A bare word is a key with an empty value.
    pub fn add(&mut self, line: &'a str) -> Result<(), Refusal> {
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        self.0.insert(key, value).map_or(Ok(()), |_| Err(damaged!("`{key:.40}` is given twice")))
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).copied()
    }

    /// Only a space parts words, since a name can have a tab.
    pub fn words(&self, key: &str) -> Result<impl Iterator<Item = &'a str> + use<'a>, Refusal> {
        let text = self.get(key).ok_or_else(|| absent(key))?;
        Ok(text.split(' ').filter(|word| !word.is_empty()))
    }

    /// A list of exactly `count` numbers, which may be absent if that is 0.
    pub fn list<T: FromStr>(&self, key: &str, count: usize) -> Result<Vec<T>, Refusal> {
        if count == 0 && self.get(key).is_none() {
            return Ok(Vec::new());
        }
        let parse = |word: &str| word.parse().map_err(|_| damaged!("`{key}` has `{word:.40}`"));
        let text = self.get(key).ok_or_else(|| absent(key))?;
        let mut list = Vec::with_capacity(count.min(text.len()));
        for word in text.split_ascii_whitespace() {
            list.push(parse(word)?);
        }
        if list.len() != count {
            return Err(damaged!("`{key}` has {} entries instead of {count}", list.len()));
        }
        Ok(list)
    }

    /// A list that predictions do not need: zeros if it is absent or empty. `count` must be known
    /// to be no more than the file holds.
    pub fn statistics(&self, key: &str, count: usize) -> Result<Vec<f64>, Refusal> {
        if self.get(key).is_none_or(str::is_empty) {
            return Ok(vec![0.0; count]);
        }
        self.list(key, count)
    }

    pub fn count(&self, key: &str) -> Result<usize, Refusal> {
        Ok(self.list::<u32>(key, 1)?[0] as usize)
    }
}

fn absent(key: &str) -> Refusal {
    damaged!("`{key}` is absent")
}
