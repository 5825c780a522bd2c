//! The settings of an imported model's loss. Predictions do not depend on them, but its metrics do.

use gbt_model::{Header, Value};
use gbt_objective::Link;

/// Records those of the model's loss as its parameters. `find` gives the text of one, by its name in
/// gbt. One outside gbt's range is left out.
pub fn record<'a>(header: &mut Header, find: impl Fn(&str) -> Option<&'a str>) {
    let numbers = |name: &str, above: f64, below: f64| {
        let texts = find(name)?.trim_matches(['[', ']', '(', ')']).split(',');
        let number = |text: &str| text.trim().parse().ok().filter(|&x| above < x && x < below);
        texts.map(number).collect::<Option<Vec<f64>>>()
    };
    let number = |name, above, below| (name, numbers(name, above, below).map(|all| all[0].into()));
    let settings = match header.loss.as_str() {
        "reg:quantileerror" => {
            let mut levels = numbers("quantile_alpha", 0.0, 1.0);
            if header.link == Link::Sorted {
                levels.iter_mut().for_each(|levels| levels.sort_by(f64::total_cmp));
            }
            let levels = levels.filter(|levels| levels.is_sorted_by(|a, b| a < b));
            let list =
                levels.map(|levels| Value::List(levels.into_iter().map(Value::from).collect()));
            vec![("quantile_alpha", list)]
        }
        "reg:tweedie" => vec![number("tweedie_variance_power", 1.0, 2.0)],
        "reg:pseudohubererror" => vec![number("huber_slope", 0.0, f64::INFINITY)],
        "survival:aft" => vec![
            ("aft_loss_distribution", find("aft_loss_distribution").map(Value::from)),
            number("aft_loss_distribution_scale", 0.0, f64::INFINITY),
        ],
        _ => Vec::new(),
    };
    header
        .params
        .extend(settings.into_iter().filter_map(|(name, value)| Some((name.into(), value?))));
}
