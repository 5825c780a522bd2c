//! What an entry of the table of built-in losses holds.

use std::sync::Arc;

use super::{BUILTIN, Options};
use crate::Loss;

/// What a loss's labels stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labels {
    /// Quantities.
    Numbers,
    /// One of two classes.
    TwoClasses,
    /// One of any number of classes.
    Classes,
    /// Grades of relevance to a query.
    Grades,
    /// Times to an event, perhaps censored.
    Times,
}

/// A loss that the `objective` parameter can name.
#[derive(Debug)]
pub struct Builtin {
    /// Its name.
    pub name: &'static str,
    /// What its labels stand for.
    pub labels: Labels,
    /// Makes the loss.
    pub make: fn(&Options) -> Arc<dyn Loss>,
}

impl Builtin {
    /// The built-in loss with exactly this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        BUILTIN.iter().find(|builtin| builtin.name == name)
    }
}

macro_rules! builtins {
    (|$options:ident| $($name:literal, $labels:ident: $loss:expr;)*) => {
        &[$(Builtin {
            name: $name,
            labels: Labels::$labels,
            make: |#[allow(unused_variables)] $options| std::sync::Arc::new($loss),
        },)*]
    };
}
pub(super) use builtins;
