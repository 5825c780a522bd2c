//! The types that a parameter can have, and how a [`Value`] becomes each.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use gbt_table::suggestion;

use crate::Value;

/// The type of a parameter, for front ends to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A whole number.
    Integer,
    /// A real number.
    Float,
    /// A name.
    Text,
    /// One of these names.
    Choice(&'static [&'static str]),
    /// One or several names.
    List,
    /// Yes or no.
    Boolean,
    /// One or several real numbers.
    Numbers,
    /// A number for each of some names, as `name=number`.
    Map,
    /// Several lists of names.
    Groups,
}

/// The numbers that a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range(pub Bound<f64>, pub Bound<f64>);

impl Range {
    pub(super) fn contains(self, value: &Value) -> bool {
        let number = match *value {
            Value::Integer(number) => number as f64,
            Value::Float(number) => number,
            Value::List(ref values) => return values.iter().all(|value| self.contains(value)),
            Value::Text(_) => return true,
        };
        number.is_finite() && (self.0, self.1).contains(&number)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ends = [(self.0, "at least", "above"), (self.1, "at most", "below")];
        let words = ends.into_iter().filter_map(|(end, closed, open)| match end {
            Bound::Included(limit) => Some(format!("{closed} {limit}")),
            Bound::Excluded(limit) => Some(format!("{open} {limit}")),
            Bound::Unbounded => None,
        });
        words.collect::<Vec<_>>().join(" and ").fmt(f)
    }
}

pub(super) trait Typed: Sized {
    const KIND: Kind;

    /// The error completes "must be …".
    fn parse(value: &Value) -> Result<Self, String>;

    fn to_value(&self) -> Value;
}

impl Typed for f64 {
    const KIND: Kind = Kind::Float;

    fn parse(value: &Value) -> Result<Self, String> {
        value.to_string().trim().parse().map_err(|_| "a number".into())
    }

    fn to_value(&self) -> Value {
        Value::Float(*self)
    }
}

impl Typed for i64 {
    const KIND: Kind = Kind::Integer;

    fn parse(value: &Value) -> Result<Self, String> {
        value.to_string().trim().parse().map_err(|_| "a whole number".into())
    }

    fn to_value(&self) -> Value {
        Value::Integer(*self)
    }
}

impl Typed for usize {
    const KIND: Kind = Kind::Integer;

    fn parse(value: &Value) -> Result<Self, String> {
        i64::parse(value)?.try_into().map_err(|_| "a whole number that is not negative".into())
    }

    fn to_value(&self) -> Value {
        Value::Integer((*self).try_into().unwrap_or(i64::MAX))
    }
}

impl Typed for String {
    const KIND: Kind = Kind::Text;

    fn parse(value: &Value) -> Result<Self, String> {
        Ok(value.to_string())
    }

    fn to_value(&self) -> Value {
        Value::Text(self.clone())
    }
}

impl Typed for Vec<String> {
    const KIND: Kind = Kind::List;

    fn parse(value: &Value) -> Result<Self, String> {
        Ok(match value {
            Value::List(values) => values.iter().map(Value::to_string).collect(),
            one => vec![one.to_string()],
        })
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(Typed::to_value).collect())
    }
}

impl Typed for bool {
    const KIND: Kind = Kind::Boolean;

    fn parse(value: &Value) -> Result<Self, String> {
        let position = choose(value.to_string().trim(), &["false", "true", "0", "1"]);
        position.map(|at| at % 2 == 1).map_err(|_| "true or false".into())
    }

    fn to_value(&self) -> Value {
        self.to_string().as_str().into()
    }
}

/// The items of a list, which may be written out in brackets as XGBoost's are.
fn items(value: &Value) -> Vec<String> {
    let (text, brackets) = (value.to_string(), ['(', ')', '[', ']', ' ']);
    let items = text.split(',').map(|item| item.trim_matches(brackets));
    items.filter(|item| !item.is_empty()).map(String::from).collect()
}

impl Typed for Vec<f64> {
    const KIND: Kind = Kind::Numbers;

    fn parse(value: &Value) -> Result<Self, String> {
        let numbers: Option<Self> = items(value).iter().map(|item| item.parse().ok()).collect();
        numbers.filter(|all| !all.is_empty()).ok_or_else(|| "one or more numbers".into())
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(Typed::to_value).collect())
    }
}

/// Entries such as `age=1`, or a bare word or number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entries(pub Vec<String>);

impl Typed for Entries {
    const KIND: Kind = Kind::Map;

    fn parse(value: &Value) -> Result<Self, String> {
        Ok(Self(match value {
            _ if !value.to_string().contains('=') => items(value),
            Value::List(_) => Vec::parse(value)?,
            text => text.to_string().split(',').map(String::from).collect(),
        }))
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }
}

impl Typed for Vec<Vec<String>> {
    const KIND: Kind = Kind::Groups;

    /// A group is a list, or names with commas between them. All can also be one text of JSON.
    fn parse(value: &Value) -> Result<Self, String> {
        let groups = |value: &Value| match value {
            Value::List(names) => Ok(vec![names.iter().map(Value::to_string).collect()]),
            Value::Text(text) if text.trim_start().starts_with('[') => {
                let groups: Vec<Vec<Value>> =
                    serde_json::from_str(text).map_err(|_| "lists of columns")?;
                Ok(groups
                    .iter()
                    .map(|names| names.iter().map(Value::to_string).collect())
                    .collect())
            }
            Value::Text(text) => Ok(vec![text.split(',').map(String::from).collect()]),
            _ => Err("lists of columns"),
        };
        Ok(match value {
            Value::List(values) => {
                values.iter().map(groups).collect::<Result<Vec<Self>, _>>()?.concat()
            }
            one => groups(one)?,
        })
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(Typed::to_value).collect())
    }
}

/// The position of `name` among `names`. The error completes "must be …".
pub(crate) fn choose(name: &str, names: &[&str]) -> Result<usize, String> {
    let found = names.iter().position(|known| known.eq_ignore_ascii_case(name));
    let hint =
        || if names.len() > 2 { suggestion(name, names.iter().copied()) } else { String::new() };
    found.ok_or_else(|| format!("one of {}{}", names.join(", "), hint()))
}
