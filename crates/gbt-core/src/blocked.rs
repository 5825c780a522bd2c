use crate::Error;
use crate::booster::Booster;
use crate::params::Settings;
use crate::problem::Problem;

/// Why no tree split, found by lifting settings one after another until one does.
pub(crate) fn explain(booster: &mut Booster, problem: &Problem<'_>) -> Result<String, Error> {
    let settings = &problem.settings;
    type Lift = fn(&mut Settings);
    let lifts: [(&str, Lift); 8] = [
        ("max_leaves", |settings| settings.max_leaves = 2),
        ("gamma", |settings| settings.gamma = 0.0),
        ("reg_alpha", |settings| settings.reg_alpha = 0.0),
        ("min_child_weight", |settings| settings.min_child_weight = 0.0),
        ("min_child_samples", |settings| settings.min_child_samples = 1),
        ("subsample", |settings| settings.subsample = 1.0),
        ("reg_lambda", |settings| settings.reg_lambda = 0.0),
        ("preset", |settings| settings.preset = crate::Preset::Auto),
    ];
    let constant = "no tree could split, so the model is a constant";
    if booster.columns() == 0 {
        return Ok(format!("{constant}: no column has two different values"));
    }
    let mut lifted = Settings { max_depth: 1, ..settings.clone() };
    if booster.grow(problem, &lifted, 0, 0.0)?.iter().any(|tree| tree.leaves() > 1) {
        return Ok(format!("{constant} in the rounds that it has, though a later one could"));
    }
    for (name, lift) in lifts {
        lift(&mut lifted);
        if booster.grow(problem, &lifted, 0, 0.0)?.iter().any(|tree| tree.leaves() > 1) {
            return Ok(format!("{constant}: `{name}` is {}", settings.recorded()[name]));
        }
    }
    let within = if settings.monotone_constraints.0.is_empty() {
        ""
    } else {
        " within `monotone_constraints`"
    };
    Ok(format!("{constant}: no split{within} lowers the loss"))
}
