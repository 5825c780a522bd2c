//! What the readers share: putting nodes in gbt's order, and recoding categories.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use gbt_model::{Branch, Node, Tree};
use gbt_table::{Classes, Condition, Kind, MAX_LEVELS, Schema, Vocabulary};
use rayon::prelude::*;

use crate::error::{Refusal, damaged, unsupported};

/// Fewer trees than this are read sooner than threads start.
const MIN_PARALLEL_TREES: usize = 64;

/// Reads each tree. The refusal is that of the first tree that has one.
pub fn read_trees<T: Send>(
    sources: Vec<T>,
    read: impl Fn(usize, T) -> Result<Tree, Refusal> + Sync,
) -> Result<Vec<Tree>, Refusal> {
    let read = |(index, source)| read(index, source).map_err(|refusal| refusal.in_tree(index));
    if sources.len() < MIN_PARALLEL_TREES {
        return sources.into_iter().enumerate().map(read).collect();
    }
    let all = || sources.into_par_iter().enumerate().map(read).collect::<Vec<_>>();
    gbt_kernel::with_threads(None, all).map_err(Refusal::Kernel)?.into_iter().collect()
}

/// A node as another library numbers it.
pub enum Foreign {
    Leaf(f64),
    /// [`Branch::left`] is not set yet. The children are left and right.
    Split(Branch, [usize; 2]),
}

/// The nodes that are reachable from node 0 of `count`, and each one's number in the file.
/// `read` gives a node and its cover. Pairs of children keep the file's order, so a tree that is
/// already laid out as gbt's are keeps its numbers.
pub fn arrange(
    count: usize,
    mut read: impl FnMut(usize) -> Result<(Foreign, f64), Refusal>,
) -> Result<(Vec<Node>, Vec<usize>), Refusal> {
    let (mut nodes, mut numbers) = (Vec::<Node>::with_capacity(count), Vec::with_capacity(count));
    numbers.push(0);
    let (mut seen, mut waiting) = (vec![false; count], BinaryHeap::new());
    while let Some(&number) = numbers.get(nodes.len()) {
        match seen.get_mut(number) {
            None => return Err(damaged!("a node is out of range")),
            Some(true) => return Err(damaged!("node {number} is reached twice")),
            Some(seen) => *seen = true,
        }
        let (node, cover) = read(number)?;
        if !(cover >= 0.0 && cover.is_finite()) {
            return Err(damaged!("node {number} has a cover of {cover}"));
        }
        nodes.push(match node {
            Foreign::Leaf(value) => Node { value, cover, branch: None },
            Foreign::Split(branch, children) => {
                waiting.push(Reverse((children[0].min(children[1]), nodes.len(), children)));
                Node { value: 0.0, cover, branch: Some(branch) }
            }
        });
        if nodes.len() == numbers.len()
            && let Some(Reverse((_, parent, children))) = waiting.pop()
        {
            nodes[parent].branch.iter_mut().for_each(|branch| branch.left = numbers.len());
            numbers.extend(children);
        }
    }
    set_branch_values(&mut nodes);
    Ok((nodes, numbers))
}

/// Gives each branch the mean of its children, since the files' own values lack shrinkage or digits.
fn set_branch_values(nodes: &mut [Node]) {
    for index in (0..nodes.len()).rev() {
        let Some(branch) = &nodes[index].branch else { continue };
        let (left, right) = (&nodes[branch.left], &nodes[branch.left + 1]);
        let total = left.cover + right.cover;
        let share = if total > 0.0 { left.cover / total } else { 0.5 };
        nodes[index].value = left.value * share + right.value * (1.0 - share);
    }
}

/// The classes 0 to `count − 1`, which are all that XGBoost and LightGBM store.
pub fn numbered_classes(count: usize) -> Option<Classes> {
    Some(Classes::Integer((0..count as i64).collect()))
}

fn sorted(mut codes: Vec<u32>) -> Condition {
    codes.sort_unstable();
    codes.dedup();
    Condition::OneOf(codes)
}

/// A file's categorical columns.
#[derive(Default)]
pub struct CategoricalColumns {
    kinds: BTreeMap<usize, Kind>,
    /// For each named column, each of the file's codes with gbt's, ascending.
    recodings: BTreeMap<usize, Vec<(u32, u32)>>,
}

impl CategoricalColumns {
    /// Adds a column that is known only by its codes, unless it is there already.
    pub fn add_unnamed(&mut self, column: usize) {
        self.kinds.entry(column).or_insert(Kind::Code);
    }

    /// Adds a column whose codes have these names.
    pub fn add_named(&mut self, column: usize, names: Vec<(u32, String)>) -> Result<(), Refusal> {
        if names.len() > MAX_LEVELS {
            return Err(unsupported!("column {column} has over {MAX_LEVELS} categories"));
        }
        let vocabulary: Vocabulary =
            names.iter().map(|(_, name)| name.clone()).collect::<Vec<_>>().into();
        if vocabulary.levels().len() < names.len() {
            return Err(unsupported!("two categories of column {column} are written alike"));
        }
        let recode = |(code, name): &(u32, String)| Some((*code, vocabulary.code(name)? as u32));
        let recoding: BTreeMap<_, _> = names.iter().filter_map(recode).collect();
        self.recodings.insert(column, recoding.into_iter().collect());
        self.kinds.insert(column, Kind::Category(vocabulary));
        Ok(())
    }

    /// The file's codes that have names, if the column's do.
    pub fn named_codes(&self, column: usize) -> Option<impl ExactSizeIterator<Item = u32>> {
        self.recodings.get(&column).map(|recoding| recoding.iter().map(|&(code, _)| code))
    }

    /// The test for these codes of the file's. No input can have a code that lacks a name.
    pub fn one_of(&self, column: usize, codes: &[u32]) -> Condition {
        let Some(recoding) = self.recodings.get(&column) else { return sorted(codes.into()) };
        // The file's codes are usually 0, 1, 2 and so on.
        let recode = |&code: &u32| match recoding.get(code as usize) {
            Some(&(found, ours)) if found == code => Some(ours),
            _ => Some(recoding[recoding.binary_search_by_key(&code, |it| it.0).ok()?].1),
        };
        if 8 * codes.len() < recoding.len() {
            let mut ours = Vec::with_capacity(codes.len());
            ours.extend(codes.iter().filter_map(recode));
            return sorted(ours);
        }
        // So long a list is sooner put in order by marking its levels.
        let mut is_listed = vec![false; recoding.len()];
        codes.iter().filter_map(recode).for_each(|ours| is_listed[ours as usize] = true);
        let (mut ours, mut count) = (vec![0; codes.len() + 1], 0);
        for (level, is_listed) in is_listed.into_iter().enumerate() {
            ours[count] = level as u32;
            count += usize::from(is_listed);
        }
        ours.truncate(count);
        Condition::OneOf(ours)
    }

    /// The schema of `width` columns, of which the others are numbers. `names` may be empty.
    pub fn into_schema(
        mut self,
        width: usize,
        names: Vec<String>,
        trees: &[Tree],
    ) -> Result<Schema, Refusal> {
        if ![0, width].contains(&names.len()) {
            return Err(damaged!("it names {} columns, but has {width}", names.len()));
        }
        // A file need not declare a column that its trees split as categories.
        let branches = trees.iter().flat_map(Tree::branches).map(|(_, branch)| branch);
        for branch in branches.filter(|branch| matches!(branch.condition, Condition::OneOf(_))) {
            self.add_unnamed(branch.column);
        }
        Ok(Schema::new(width, Some(names).filter(|names| !names.is_empty()), self.kinds)?
            .imported())
    }
}
