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
}

/// The numbers that a parameter takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range(pub Bound<f64>, pub Bound<f64>);

impl Range {
    pub(super) fn contains(self, value: &Value) -> bool {
        let number = match *value {
            Value::Integer(number) => number as f64,
            Value::Float(number) => number,
            _ => return true,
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

/// The position of `name` among `names`. The error completes "must be …".
pub(crate) fn choose(name: &str, names: &[&str]) -> Result<usize, String> {
    let found = names.iter().position(|known| known.eq_ignore_ascii_case(name));
    let hint =
        || if names.len() > 2 { suggestion(name, names.iter().copied()) } else { String::new() };
    found.ok_or_else(|| format!("one of {}{}", names.join(", "), hint()))
}

macro_rules! choices {
    ($(#[$doc:meta])* $choice:ident { $($(#[$help:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $choice {
            $($(#[$help])* $variant,)*
        }

        impl Typed for $choice {
            const KIND: Kind = Kind::Choice(&[$($name),*]);

            fn parse(value: &Value) -> Result<Self, String> {
                Ok([$(Self::$variant),*][choose(&value.to_string(), &[$($name),*])?])
            }

            fn to_value(&self) -> Value {
                [$($name),*][*self as usize].into()
            }
        }
    };
}

choices! {
    /// Where unset parameters get their values.
    Preset {
        /// gbt's own, chosen for accuracy from the data.
        Auto = "auto",
        /// XGBoost's defaults, gain floor and tie rules.
        XGBoost = "xgboost",
    }
}

choices! {
    /// Which node is split next.
    GrowPolicy {
        /// The shallowest.
        DepthWise = "depthwise",
        /// The one with the highest gain.
        LossGuide = "lossguide",
    }
}

choices! {
    /// How splits are found.
    TreeMethod {
        /// From histograms of binned values.
        Hist = "hist",
        /// Among every threshold.
        Exact = "exact",
        /// Among Hessian-weighted quantiles, proposed for each tree.
        Approx = "approx",
        /// Among Hessian-weighted quantiles, proposed for each node.
        ApproxLocal = "approx_local",
    }
}
