use gbt_core::objective::metrics;
use gbt_core::{Dataset, Model, Params, evaluate};
use gbt_explain::{Permutation, Shuffled};

/// Why permutation importance could not be measured.
#[derive(Debug, thiserror::Error)]
pub enum PermutationError {
    /// The rows could not be shuffled.
    #[error(transparent)]
    Explain(#[from] gbt_explain::Error),

    /// The metric could not be computed.
    #[error(transparent)]
    Evaluate(#[from] gbt_core::Error),
}

/// The name of the first metric that [`evaluate`] gives, and how much worse it gets when each of the
/// model's columns is shuffled in `data`.
///
/// # Errors
///
/// Fails as [`evaluate`] or [`Permutation::importance`] does.
pub fn permutation_importance(
    model: &Model,
    data: &Dataset<'_>,
    params: &Params,
    permutation: Permutation,
) -> Result<(String, Vec<Shuffled>), PermutationError> {
    let first = evaluate(model, data, params)?.into_iter().next();
    let (name, _) = first
        .ok_or(gbt_explain::Error::Request("the model has no usual metric, so name one".into()))?;
    let (mut params, mut sign) = (params.clone(), 1.0);
    if let Some(metric) = metrics::named(&name, &Default::default()) {
        params.eval_metric = Some(vec![name.clone()]);
        sign = if metric.higher_is_better() { -1.0 } else { 1.0 };
    }
    let importance = permutation.importance(model, data.table(), |table| {
        let scores = evaluate(model, &data.clone().with_table(table.clone()), &params)?;
        Ok::<_, PermutationError>(sign * scores[0].1)
    })?;
    Ok((name, importance))
}
