//! What LightGBM's objectives mean for prediction.

use gbt_model::Header;
use gbt_objective::Link;

use crate::error::{Refusal, damaged, unsupported};
use crate::export;

/// LightGBM's name, gbt's for the same kind of loss, and the link.
const OBJECTIVES: &[(&str, &str, Link)] = &[
    ("regression", "reg:squarederror", Link::Identity),
    ("regression_l1", "reg:absoluteerror", Link::Identity),
    ("huber", "huber", Link::Identity),
    ("fair", "fair", Link::Identity),
    ("quantile", "reg:quantileerror", Link::Identity),
    ("mape", "mape", Link::Identity),
    ("lambdarank", "rank:ndcg", Link::Identity),
    ("rank_xendcg", "rank_xendcg", Link::Identity),
    ("custom", "custom", Link::Identity),
    ("binary", "binary:logistic", Link::Sigmoid),
    ("cross_entropy", "reg:logistic", Link::Sigmoid),
    ("multiclassova", "multiclassova", Link::Sigmoid),
    ("multiclass", "multi:softprob", Link::Softmax),
    ("poisson", "count:poisson", Link::Exp),
    ("gamma", "reg:gamma", Link::Exp),
    ("tweedie", "reg:tweedie", Link::Exp),
    ("cross_entropy_lambda", "cross_entropy_lambda", Link::Softplus),
];

/// The objectives that square their scores when they have the flag `sqrt`.
const TAKE_SQRT: [&str; 6] = ["regression", "regression_l1", "huber", "fair", "quantile", "mape"];

/// What an `objective=` line says.
pub struct Objective {
    pub loss: &'static str,
    pub link: Link,
    pub has_classes: bool,
}

/// A model with a custom objective has no line, or the name `custom`.
pub fn parse(line: Option<&str>, outputs: usize) -> Result<Objective, Refusal> {
    let mut words = line.unwrap_or_default().split_ascii_whitespace();
    let name = words.next().unwrap_or("custom");
    let &(_, loss, mut link) = (OBJECTIVES.iter().find(|(known, ..)| *known == name))
        .ok_or_else(|| unsupported!("it has the objective `{name:.60}`, whose link is unknown"))?;
    let has_classes = matches!(name, "binary" | "multiclass" | "multiclassova");
    for word in words {
        match word.split_once(':').map(|(key, value)| (key, value.parse::<f64>())) {
            None if word == "sqrt" && TAKE_SQRT.contains(&name) => link = Link::SignedSquare,
            Some(("sigmoid", Ok(1.0))) if link == Link::Sigmoid => {}
            Some(("sigmoid", Ok(slope))) if link == Link::Sigmoid && slope > 0.0 => {
                link = Link::ScaledSigmoid(slope);
            }
            Some(("num_class", Ok(classes))) if classes == outputs as f64 => {}
            Some(("num_class" | "sigmoid", _)) => {
                return Err(damaged!("its objective's `{word:.60}` does not fit the model"));
            }
            _ => return Err(unsupported!("its objective has the unknown setting `{word:.60}`")),
        }
    }
    if name != "custom" && name.starts_with("multiclass") != (outputs > 1) {
        return Err(damaged!("its objective `{name}` cannot have {outputs} outputs"));
    }
    Ok(Objective { loss, link, has_classes })
}

/// The `objective=` line that gives the model's link. Several raw scores need none.
pub fn line(header: &Header) -> Result<Option<String>, String> {
    let outputs = header.start.len();
    let named = |link: Link| {
        let mut fitting = OBJECTIVES.iter().filter(|entry| entry.2 == link && entry.0 != "custom");
        let same = fitting.clone().find(|(_, loss, _)| *loss == header.loss);
        same.or(fitting.next()).map(|&(name, ..)| name.to_owned())
    };
    let sigmoid = |slope: f64| match outputs {
        1 => format!("binary sigmoid:{slope}"),
        _ => format!("multiclassova num_class:{outputs} sigmoid:{slope}"),
    };
    let line = match (export::link(header), outputs) {
        (Link::Identity, 2..) => return Ok(None),
        (Link::Sigmoid, 1) if header.loss == "reg:logistic" => named(Link::Sigmoid),
        (Link::Sigmoid, _) => Some(sigmoid(1.0)),
        (Link::ScaledSigmoid(slope), _) if slope > 0.0 => Some(sigmoid(slope)),
        (Link::Softmax, 2..) => Some(format!("multiclass num_class:{outputs}")),
        (Link::SignedSquare, 1) => named(Link::Identity)
            .filter(|name| TAKE_SQRT.contains(&name.as_str()))
            .map(|name| name + " sqrt"),
        (link, 1) if link != Link::Softmax => named(link),
        _ => None,
    };
    line.map(Some).ok_or_else(|| export::no_such_link(header))
}
