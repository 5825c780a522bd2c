//! The parameters' flags, made from their declaration.

use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use gbt::params::{Kind, SPECS, Spec};
use gbt::{Params, Value};

use crate::failure::Failure;

/// The parameters that a kind of command takes.
pub trait Takes {
    fn takes(name: &str) -> bool;
}

/// Commands that train.
pub struct Training;

impl Takes for Training {
    fn takes(_: &str) -> bool {
        true
    }
}

/// Commands that apply a model to rows.
pub struct Applying;

impl Takes for Applying {
    fn takes(name: &str) -> bool {
        ["n_jobs", "memory_limit", "cache_dir"].contains(&name)
    }
}

/// Commands that score a model on labelled rows.
pub struct Scoring;

impl Takes for Scoring {
    fn takes(name: &str) -> bool {
        name == "eval_metric" || Applying::takes(name)
    }
}

/// A flag for each parameter that commands of the kind `C` take.
pub struct ParamFlags<C> {
    given: Vec<(&'static str, Value)>,
    command: PhantomData<C>,
}

impl<C> ParamFlags<C> {
    /// `params` with the flags' values over them.
    pub fn over(self, mut params: Params) -> Result<Params, Failure> {
        params.set_all(self.given)?;
        Ok(params)
    }
}

fn flag(spec: &'static Spec) -> Arg {
    let dashed = |name: &str| name.replace('_', "-");
    let underscored = [spec.name].into_iter().chain(spec.aliases.iter().copied());
    let (value_name, choices) = match spec.kind {
        Kind::Integer => ("N", String::new()),
        Kind::Float => ("X", String::new()),
        Kind::Text => ("NAME", String::new()),
        Kind::Choice(names) => ("NAME", format!(" [{}]", names.join(", "))),
        Kind::List | Kind::Groups => ("NAME,...", String::new()),
        Kind::Boolean => ("BOOL", String::new()),
        Kind::Numbers => ("X,...", String::new()),
        Kind::Map => ("NAME=X,...", String::new()),
    };
    let arg = Arg::new(spec.name)
        .long(dashed(spec.name))
        .visible_aliases(spec.aliases.iter().map(|alias| dashed(alias)))
        .aliases(underscored.filter(|name| name.contains('_')))
        .value_name(value_name)
        .allow_negative_numbers(true)
        .help(format!("{}{choices} [default: {}]", spec.help(), spec.defaults()))
        .help_heading("Parameters");
    match spec.kind {
        Kind::List | Kind::Numbers => arg.value_delimiter(',').action(ArgAction::Append),
        Kind::Map => arg.value_delimiter(',').action(ArgAction::Append).allow_hyphen_values(true),
        Kind::Groups => arg.action(ArgAction::Append),
        Kind::Boolean => arg.num_args(0..=1).default_missing_value("true"),
        _ => arg,
    }
}

impl<C: Takes> Args for ParamFlags<C> {
    fn augment_args(command: Command) -> Command {
        command.args(SPECS.iter().filter(|spec| C::takes(spec.name)).map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<C: Takes> FromArgMatches for ParamFlags<C> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = SPECS.iter().filter(|spec| C::takes(spec.name)).filter_map(|spec| {
            let mut values =
                matches.get_many::<String>(spec.name)?.map(|text| text.as_str().into());
            let value =
                if matches!(spec.kind, Kind::List | Kind::Numbers | Kind::Map | Kind::Groups) {
                    Value::List(values.collect())
                } else {
                    values.next()?
                };
            Some((spec.name, value))
        });
        Ok(Self { given: given.collect(), command: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
