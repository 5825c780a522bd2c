use std::ops::Range;
use std::sync::Arc;

use crate::scorer::Layouts;
use crate::{Combine, Error, Header, Scorer, Tree};

/// A trained ensemble of trees. Many threads can predict with one at the same time.
#[derive(Clone, Debug)]
pub struct Model {
    header: Header,
    trees: Vec<Tree>,
    layouts: Arc<Layouts>,
}

impl Model {
    /// A model of these trees.
    ///
    /// # Errors
    ///
    /// Fails if a tree is malformed, or if the parts do not fit each other.
    pub fn new(header: Header, trees: Vec<Tree>) -> Result<Self, Error> {
        header.schema.validate().map_err(|error| Error::Damaged(error.to_string()))?;
        header.validate(trees.len()).map_err(|problem| Error::Damaged(problem.into()))?;
        for (index, tree) in trees.iter().enumerate() {
            tree.validate(&header.schema, header.start.len())
                .map_err(|problem| Error::Damaged(format!("tree {index} {problem}")))?;
        }
        Ok(Self { header, layouts: Arc::new(Layouts::new(&trees)), trees })
    }

    /// Everything but the trees.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The trees, round by round.
    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// The number of predictions a row: one for each class if there are more than two, else one.
    pub fn outputs(&self) -> usize {
        self.header.start.len()
    }

    /// The number of boosting rounds.
    pub fn rounds(&self) -> usize {
        self.trees.len() / self.header.trees_per_round
    }

    /// The positions of the trees of a range of rounds, or of all.
    ///
    /// # Errors
    ///
    /// Fails if the model lacks those rounds, or is a cascade and they are not all of it.
    pub fn trees_of(&self, rounds: Option<Range<usize>>) -> Result<Range<usize>, Error> {
        let (all, size) = (0..self.rounds(), self.header.trees_per_round);
        let rounds = rounds.unwrap_or(all.clone());
        let problem = if rounds.start > rounds.end || rounds.end > all.end {
            format!("the model has the rounds {all:?}")
        } else if rounds != all && matches!(self.header.combine, Combine::Cascade(_)) {
            "a cascade's thresholds hold only for its whole stages".into()
        } else {
            return Ok(rounds.start * size..rounds.end * size);
        };
        Err(Error::Rounds { rounds, problem })
    }

    /// A scorer of the trees of a range of rounds, or of all. The model keeps its layouts.
    ///
    /// # Errors
    ///
    /// Fails as [`trees_of`](Self::trees_of) does.
    pub fn scorer(&self, rounds: Option<Range<usize>>) -> Result<Scorer<'_>, Error> {
        Ok(self.scorer_of(self.trees_of(rounds)?))
    }

    pub(crate) fn scorer_of(&self, trees: Range<usize>) -> Scorer<'_> {
        Scorer::with(&self.trees, &self.layouts, trees)
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        (&self.header, &self.trees) == (&other.header, &other.trees)
    }
}
