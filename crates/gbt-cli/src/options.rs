//! Flags that several commands share.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use gbt::io::{DateOrder, EmptyRows, Format, Percent};
use gbt::params::{Kind, SPECS, Spec};
use gbt::{Files, Params, Value};

use crate::failure::Failure;

/// Which columns are not features, and how text is read.
#[derive(Args)]
pub struct DataOptions {
    /// The column to predict, or several
    #[arg(long, value_name = "COL,...")]
    pub target: Vec<String>,

    /// The column to add to each raw score, such as a log exposure, or one for each output
    #[arg(long, value_name = "COL,...")]
    offset: Vec<String>,

    /// Columns to leave out
    #[arg(long, value_name = "COL,...", value_delimiter = ',')]
    pub ignore: Vec<String>,

    /// csv, tsv, libsvm, parquet or arrow [default: told by the file]
    #[arg(long, help_heading = "Reading")]
    format: Option<Format>,

    /// The character between cells, or `tab` [default: told by the file]
    #[arg(long, value_name = "CHAR", value_parser = delimiter, help_heading = "Reading")]
    delimiter: Option<u8>,

    /// The decimal mark, . or , [default: told by the numbers]
    #[arg(long, value_name = "CHAR", help_heading = "Reading")]
    decimal: Option<char>,

    /// dmy or mdy, for dates such as 01/02/2024 [default: told by the dates]
    #[arg(long, value_name = "ORDER", help_heading = "Reading")]
    date_order: Option<DateOrder>,

    /// The text's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    encoding: Option<String>,

    /// skip or keep rows whose every cell is empty [default: skip, but predict asks]
    #[arg(long, value_name = "ACTION", help_heading = "Reading")]
    empty_rows: Option<EmptyRows>,

    /// points if a bare 51 means 51%, or fraction if 0.51 does, where only one of two files has %
    #[arg(long, value_name = "SCALE", help_heading = "Reading")]
    percent: Option<Percent>,

    /// Read a row that looks like totals as data
    #[arg(long, help_heading = "Reading")]
    keep_totals: bool,
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        &[byte] => Ok(byte),
        _ => Err("give one ASCII character, or `tab`"),
    }
}

impl DataOptions {
    pub fn files(self) -> Files {
        let mut files = Files::new();
        (files.roles.targets, files.roles.offsets) = (self.target, self.offset);
        files.ignore = self.ignore;
        (files.read.format, files.read.delimiter) = (self.format, self.delimiter);
        (files.read.decimal, files.read.date_order) = (self.decimal, self.date_order);
        (files.read.encoding, files.read.empty_rows) = (self.encoding, self.empty_rows);
        (files.read.percent, files.read.keep_totals) = (self.percent, self.keep_totals);
        files
    }
}

/// The same, for rows that have labels.
#[derive(Args)]
pub struct LabelledOptions {
    /// The column of row weights
    #[arg(long, value_name = "COL")]
    weight: Option<String>,

    /// The column of queries when ranking, or of groups that validation must keep whole
    #[arg(long, value_name = "COL")]
    group: Option<String>,

    #[command(flatten)]
    options: DataOptions,
}

impl LabelledOptions {
    pub fn files(self) -> Files {
        let mut files = self.options.files();
        (files.roles.weight, files.roles.group) = (self.weight, self.group);
        files
    }
}

/// The parameters that a command takes.
pub trait Takes {
    fn takes(name: &str) -> bool;
}

/// A flag for each parameter that the command `C` takes.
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

/// Refuses, before any work is done, an output that has nowhere to go or would replace an input.
pub fn check_output<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Comparing opens both, which a pipe must be spared.
    let is_same = |input: &Path, other: &Path| {
        let is_plain = |path: &Path| path.is_file() || path.is_dir();
        is_plain(input) && is_plain(other) && same_file::is_same_file(input, other).unwrap_or(false)
    };
    let is_read =
        |input: &PathBuf| is_same(input, output) || is_same(input, folder.unwrap_or(".".as_ref()));
    let problem = if inputs.into_iter().any(is_read) {
        "it is an input of this command, or in a folder that is"
    } else if output.is_dir() {
        "it is a folder"
    } else if folder.is_some_and(|folder| !folder.is_dir()) {
        "its folder does not exist"
    } else {
        return Ok(());
    };
    Err(Failure::Other(format!("cannot write {}: {problem}", output.display())))
}

/// How to read rows that a model is scored on.
#[derive(Args)]
pub struct ScoredOptions {
    /// Allow a column in which no category is known, and take all its values as missing
    #[arg(long, value_name = "BOOL", require_equals = true, value_parser = ["false"])]
    strict: Option<String>,

    #[command(flatten)]
    options: LabelledOptions,
}

impl ScoredOptions {
    pub fn files(self) -> Files {
        let mut files = self.options.files();
        files.strict = self.strict.map(|_| false);
        files
    }
}
