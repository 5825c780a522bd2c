//! Monotone and interaction constraints, in terms of a schema's columns.

use std::collections::{BTreeMap, BTreeSet};

use gbt_split::{Bounds, Noise, Split, Trend};
use gbt_table::{Condition, Kind, Schema, suggestion};

use crate::Error;
use crate::params::{Settings, refusal};
use crate::sampling::Allowed;

/// The columns that a node's ancestors split. It stays empty without interaction constraints.
pub(crate) type Path = BTreeSet<usize>;

pub(crate) struct Constraints {
    pub trends: BTreeMap<usize, Trend>,
    /// What the choice of every split is subject to.
    pub noise: Option<Noise>,
    groups: Vec<BTreeSet<usize>>,
    /// The columns that the finder can split.
    splittable: Vec<usize>,
}

impl Constraints {
    pub fn new(
        settings: &Settings,
        schema: &Schema,
        splittable: Vec<usize>,
    ) -> Result<Self, Error> {
        let finder = Columns::new(schema);
        let group = |names: &Vec<String>| {
            names.iter().map(|name| finder.find("interaction_constraints", name)).collect()
        };
        let groups =
            settings.interaction_constraints.iter().map(group).collect::<Result<_, _>>()?;
        let noise = (settings.split_noise > 0.0).then(|| Noise::new(settings.split_noise));
        Ok(Self {
            trends: trends(&settings.monotone_constraints.0, &finder)?,
            noise,
            groups,
            splittable,
        })
    }

    /// The number of columns that can be split.
    pub fn columns(&self) -> usize {
        self.splittable.len()
    }

    /// The columns on the path, and those of every group that has all of them.
    pub fn allowed(&self, path: &Path) -> Allowed {
        (!path.is_empty()).then(|| {
            let mut allowed = vec![false; self.columns()];
            let groups = self.groups.iter().filter(|group| group.is_superset(path));
            for column in groups.flatten().chain(path) {
                if let Ok(position) = self.splittable.binary_search(column) {
                    allowed[position] = true;
                }
            }
            allowed.into()
        })
    }

    /// The path below a split.
    pub fn follow(&self, path: &Path, split: &Split) -> Path {
        path.iter().copied().chain([split.column]).filter(|_| !self.groups.is_empty()).collect()
    }

    /// The bounds of a split's children, given their own values.
    pub fn divide(&self, bounds: Bounds, split: &Split, [left, right]: [f64; 2]) -> [Bounds; 2] {
        match self.trends.get(&split.column) {
            // Missing values have no place in the order.
            Some(&trend) if split.condition != Condition::AtMost(f64::INFINITY) => {
                bounds.divide(trend, left, right)
            }
            _ => [bounds; 2],
        }
    }
}

fn trends(entries: &[String], columns: &Columns<'_>) -> Result<BTreeMap<usize, Trend>, Error> {
    const NAME: &str = "monotone_constraints";
    let (schema, mut signs) = (columns.schema, BTreeMap::new());
    for (position, entry) in entries.iter().enumerate() {
        let (column, sign) = match entry.rsplit_once('=') {
            Some((name, sign)) => (columns.find(NAME, name)?, sign),
            None if entries.len() == schema.width() => (position, entry.as_str()),
            None => {
                let expected =
                    format!("a sign for each of the {} columns, or name=sign", schema.width());
                return Err(refusal(NAME, &entries.join(","), &expected));
            }
        };
        let trend = match sign.trim().parse() {
            Ok(1.0) => Some(Trend::Rising),
            Ok(-1.0) => Some(Trend::Falling),
            Ok(0.0) => None,
            _ => return Err(refusal(NAME, entry, "1, -1 or 0 for each column")),
        };
        let problem = match (signs.insert(column, trend), schema.kind(column)) {
            (Some(_), _) => "is named twice",
            (_, Kind::Category(_)) if trend.is_some() => "is categorical, so it has no order",
            _ => continue,
        };
        return Err(Error::Parameter(format!(
            "`{NAME}`: column `{}` {problem}",
            schema.name(column)
        )));
    }
    Ok(signs.into_iter().filter_map(|(column, trend)| Some((column, trend?))).collect())
}

struct Columns<'a> {
    schema: &'a Schema,
    by_name: BTreeMap<&'a str, usize>,
}

impl<'a> Columns<'a> {
    fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            by_name: schema
                .names()
                .unwrap_or_default()
                .iter()
                .map(String::as_str)
                .zip(0..)
                .collect(),
        }
    }

    /// The column with this name or, failing that, at this position.
    fn find(&self, parameter: &str, name: &str) -> Result<usize, Error> {
        let named = self.by_name.get(name).or(self.by_name.get(name.trim())).copied();
        let position = || name.trim().parse().ok().filter(|&at| at < self.schema.width());
        named.or_else(position).ok_or_else(|| {
            let hint = suggestion(name, self.by_name.keys().copied());
            Error::Parameter(format!(
                "`{parameter}`: there is no column `{name}` among the features{hint}"
            ))
        })
    }
}
