//! What a declaration of the parameters turns into.

use gbt_table::suggestion;

use super::{Entries, Kind, Params, Range, SPECS};
use crate::{Error, Value};

/// What a builder method of [`Params`] takes for a parameter of type `T`: that type, or plain
/// strings where it holds names.
pub trait Argument<T> {
    /// The value to keep.
    fn into_setting(self) -> T;
}

impl<T> Argument<T> for T {
    fn into_setting(self) -> T {
        self
    }
}

impl Argument<String> for &str {
    fn into_setting(self) -> String {
        self.into()
    }
}

impl<const N: usize> Argument<Vec<String>> for [&str; N] {
    fn into_setting(self) -> Vec<String> {
        self.map(String::from).into()
    }
}

impl Argument<Vec<f64>> for f64 {
    fn into_setting(self) -> Vec<f64> {
        vec![self]
    }
}

impl<const N: usize> Argument<Vec<f64>> for [f64; N] {
    fn into_setting(self) -> Vec<f64> {
        self.into()
    }
}

impl Argument<Entries> for &str {
    fn into_setting(self) -> Entries {
        Entries(vec![self.into()])
    }
}

impl<T: std::fmt::Display, const N: usize> Argument<Entries> for [(&str, T); N] {
    fn into_setting(self) -> Entries {
        Entries(self.map(|(name, number)| format!("{name}={number}")).into())
    }
}

impl<const N: usize> Argument<Vec<Vec<String>>> for [&[&str]; N] {
    fn into_setting(self) -> Vec<Vec<String>> {
        self.map(|names| names.iter().map(|&name| name.into()).collect()).into()
    }
}

/// One parameter, for front ends to build flags, signatures and reference pages from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Spec {
    /// Its name.
    pub name: &'static str,
    /// Its other names.
    pub aliases: &'static [&'static str],
    /// Its type.
    pub kind: Kind,
    /// The numbers that it takes, if not all.
    pub range: Option<Range>,
    pub(super) help: &'static str,
    /// Its value under the `xgboost` preset.
    pub(super) default: fn() -> Value,
    /// Its value under the `auto` preset, in words, if that differs.
    pub(super) auto: Option<&'static str>,
}

impl Spec {
    /// The parameter with this name or alias. A dash counts as an underscore.
    ///
    /// # Errors
    ///
    /// Fails if there is none, and names the nearest.
    pub fn find(name: &str) -> Result<&'static Self, Error> {
        let plain = name.replace('-', "_");
        SPECS.iter().find(|spec| spec.names().any(|known| known == plain)).ok_or_else(|| {
            let hint = suggestion(&plain, SPECS.iter().flat_map(Self::names));
            Error::Parameter(format!("there is no parameter `{name}`{hint}"))
        })
    }

    /// What it does.
    pub fn help(&self) -> &'static str {
        self.help.trim_start()
    }

    /// Its value when unset, in words.
    pub fn defaults(&self) -> String {
        let plain = Some((self.default)().to_string()).filter(|text| !text.is_empty());
        let plain = plain.unwrap_or_else(|| "none".into());
        self.auto.map_or_else(
            || plain.clone(),
            |auto| format!("{auto}; with the xgboost preset, {plain}"),
        )
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        [self.name].into_iter().chain(self.aliases.iter().copied())
    }

    pub(super) fn check(&self, value: &Value) -> Result<(), Error> {
        match self.range {
            Some(range) if !range.contains(value) => {
                Err(refusal(self.name, value, &format!("finite, and {range}")))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn refusal(name: &str, value: &dyn std::fmt::Display, expected: &str) -> Error {
    Error::Parameter(format!("`{name}` is `{value}`, but must be {expected}"))
}

impl Params {
    /// Parameters with nothing set, so that the preset supplies everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets each parameter by its name or alias, as [`set`](Self::set) does.
    ///
    /// # Errors
    ///
    /// Also fails if one is given under two names.
    pub fn set_all<'n>(
        &mut self,
        pairs: impl IntoIterator<Item = (&'n str, Value)>,
    ) -> Result<(), Error> {
        let mut given = std::collections::HashMap::new();
        for (name, value) in pairs {
            if let Some(other) = given.insert(Spec::find(name)?.name, name) {
                let problem =
                    format!("`{other}` and `{name}` are the same parameter; give only one");
                return Err(Error::Parameter(problem));
            }
            self.set(name, value)?;
        }
        Ok(())
    }
}

/// Declares each parameter as `name(aliases): Type [range] = default, auto = value;`. The range and
/// the `auto` preset's value are optional. A value that is not a constant has its description in
/// brackets, and can read the user's parameters and the data's shape.
macro_rules! parameters {
    (
        |$user:ident, $shape:ident|
        $(
            $(#[doc = $help:literal])*
            $name:ident $(($($alias:literal),*))?: $type:ty $([$range:expr])? = $default:expr
            $(, auto $(($words:literal))? = $auto:expr)?;
        )*
    ) => {
        /// Training parameters. Whatever is left unset comes from the preset.
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub struct Params {
            $($(#[doc = $help])* pub $name: Option<$type>,)*
        }

        /// Every parameter's value for one run.
        #[derive(Clone, Debug)]
        pub(crate) struct Settings {
            $(pub $name: $type,)*
        }

        /// Every parameter.
        pub static SPECS: &[Spec] = &[$(Spec {
            name: stringify!($name),
            aliases: &[$($($alias),*)?],
            kind: <$type>::KIND,
            range: first!($(Some($range),)? None),
            help: concat!($($help),*),
            default: || <$type>::to_value(&$default),
            auto: first!($($(Some($words),)? Some(stringify!($auto)),)? None),
        },)*];

        impl Params {
            $(
                $(#[doc = $help])*
                pub fn $name(self, value: impl Argument<$type>) -> Self {
                    Self { $name: Some(value.into_setting()), ..self }
                }
            )*

            /// Sets a parameter by its name or alias. Text is parsed as the parameter's type.
            ///
            /// # Errors
            ///
            /// Fails if there is no such parameter, or if the value does not suit it.
            pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
                let (spec, value) = (Spec::find(name)?, value.into());
                $(if spec.name == stringify!($name) {
                    let typed = <$type as Typed>::parse(&value).map_err(|kind| refusal(name, &value, &kind))?;
                    spec.check(&typed.to_value())?;
                    self.$name = Some(typed);
                })*
                Ok(())
            }

            /// Checks each value that is set against its range.
            pub(crate) fn check(&self) -> Result<(), Error> {
                $(if let Some(value) = &self.$name {
                    Spec::find(stringify!($name))?.check(&value.to_value())?;
                })*
                Ok(())
            }

            /// The names of the parameters that are set.
            pub(crate) fn given(&self) -> impl Iterator<Item = &'static str> {
                [$(self.$name.is_some().then_some(stringify!($name))),*].into_iter().flatten()
            }

            /// These parameters, and `other`'s where these are unset.
            pub(crate) fn or(self, other: Self) -> Self {
                Self { $($name: self.$name.or(other.$name),)* }
            }

            pub(crate) fn resolve(&self, $shape: &Shape) -> Settings {
                let $user = self;
                Settings {$(
                    $name: match &self.$name {
                        Some(value) => <$type>::clone(value),
                        $(None if self.is_auto() => $auto,)?
                        None => $default,
                    },
                )*}
            }
        }

        impl Settings {
            pub(crate) fn values(&self) -> Vec<(&'static str, Value)> {
                vec![$((stringify!($name), self.$name.to_value()),)*]
            }
        }
    };
}

macro_rules! first {
    ($first:expr $(, $rest:expr)*) => {
        $first
    };
}

pub(super) use {first, parameters};
