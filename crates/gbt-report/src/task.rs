use gbt_model::Model;
use gbt_objective::Link;

use crate::Labels;

/// The most outputs that get a line of their own in a chart.
pub(crate) const MOST_LINES: usize = 6;

/// What a model predicts, which decides how its fit is shown.
pub(crate) enum Task {
    /// One of these classes.
    Classes(Vec<String>),
    /// Yes or no for each label.
    Flags,
    Quantities,
    /// Quantiles at these levels.
    Quantiles(Vec<f64>),
    Ranking,
    Survival,
}

impl Task {
    pub fn of(model: &Model, labels: &Labels<'_>) -> Self {
        let (header, targets) = (model.header(), &labels.targets);
        let are_flags = targets.width == model.outputs()
            && targets.labels.iter().all(|&label| label == 0.0 || label == 1.0);
        let levels = &labels.options.quantiles;
        let are_known =
            header.params.contains_key("quantile_alpha") && levels.len() == model.outputs();
        match (&header.classes, header.loss.as_str()) {
            (Some(classes), _) => Self::Classes(classes.names()),
            _ if labels.need_queries(model.outputs()) => Self::Ranking,
            (_, "survival:cox" | "survival:aft") => Self::Survival,
            (_, "reg:quantileerror") if are_known && targets.width == 1 => {
                Self::Quantiles(levels.clone())
            }
            _ if are_flags && matches!(header.link, Link::Sigmoid | Link::Step) => Self::Flags,
            _ => Self::Quantities,
        }
    }
}

/// What each output is called. A lone one needs no name.
pub(crate) fn output_names(model: &Model) -> Vec<String> {
    if model.outputs() == 1 { vec![String::new()] } else { model.output_names() }
}

/// `title`, and the output that it is about if that has a name.
pub(crate) fn titled(title: &str, output: &str) -> String {
    if output.is_empty() { title.into() } else { format!("{title}: {output}") }
}
