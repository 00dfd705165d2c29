//! Which of the known batches a new one is: by its name where that identifies it, and else by its samples.

use std::collections::HashMap;

use crate::Dense;
use crate::parallel::Parallel;
use crate::random::hash;
use crate::samples::Labels;

/// What stands between the names of several columns of batches, and between their values.
pub const BETWEEN_COLUMNS: &str = " / ";
/// The column that names each sample's input file. Another folder may have a file of the same name.
pub const FILE_COLUMN: &str = "file";
/// The name of a column of batches that was given none, perhaps with a number after it.
const UNNAMED: &str = "batch";
/// The low bits of a fingerprint, which hold the batch. The other 40 mistake about one row in a million for one of a million.
const BATCH: u64 = (1 << 24) - 1;
/// A batch is known by its samples only if at least this share of those that are known are of that one batch.
const UNANIMOUS: f64 = 0.9;

/// A hash of each uncorrected point with its batch, in rising order.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Fingerprints(pub Vec<u64>);

impl Fingerprints {
    /// Adds `rows`, each of which is of its batch in `codes`.
    pub fn add(&mut self, rows: &Dense, codes: &[u32]) {
        self.0.extend((0..rows.rows()).par_map(|row| key(rows.row(row)) | (u64::from(codes[row]) & BATCH)));
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// The batches that have had a sample equal to `row`.
    pub fn batches_of(&self, row: &[f32]) -> impl Iterator<Item = u32> {
        let key = key(row);
        let run = self.0[self.0.partition_point(|&entry| entry < key)..].iter();
        run.take_while(move |&entry| entry & !BATCH == key).map(|entry| (entry & BATCH) as u32)
    }

    /// How many points each of so many `batches` has; `None` if a fingerprint is of another.
    pub fn sizes(&self, batches: usize) -> Option<Vec<usize>> {
        let mut sizes = vec![0; batches];
        self.0.iter().try_for_each(|entry| sizes.get_mut((entry & BATCH) as usize).map(|size| *size += 1))?;
        Some(sizes)
    }

    /// The batch, of those of these `sizes`, that shares most of its points or most of the `members` of `rows` with them.
    pub fn recognize(&self, rows: &Dense, members: &[u32], sizes: &[usize]) -> Option<u32> {
        let (mut votes, mut known) = (HashMap::<u32, usize>::new(), 0);
        for &member in members {
            let mut batches = self.batches_of(rows.row(member as usize)).peekable();
            known += usize::from(batches.peek().is_some());
            batches.for_each(|batch| *votes.entry(batch).or_default() += 1);
        }
        let (batch, votes) = votes.into_iter().max_by_key(|&(batch, votes)| (votes, batch))?;
        let is_most = 2 * votes > members.len().min(sizes[batch as usize]);
        (is_most && votes as f64 >= UNANIMOUS * known as f64).then_some(batch)
    }
}

fn key(row: &[f32]) -> u64 {
    // Adding zero gives −0 the bits of +0.
    row.iter().fold(0, |key, value| hash(key, (value + 0.0).to_bits().into())) & !BATCH
}

/// The classes of `new`, with the values of several columns in the order that `known` has them.
pub(crate) fn respelled(known: &Labels, new: &Labels) -> Labels {
    let [own, theirs] = [new, known].map(|labels| Vec::from_iter(labels.name.split(BETWEEN_COLUMNS)));
    let order = theirs.iter().map(|name| own.iter().position(|own| own == name)).collect::<Option<Vec<_>>>();
    let Some(order) = order.filter(|order| order.len() == own.len()) else { return new.clone() };
    let class = |class: &String| match Vec::from_iter(class.split(BETWEEN_COLUMNS)) {
        values if values.len() == order.len() => {
            Vec::from_iter(order.iter().map(|&place| values[place])).join(BETWEEN_COLUMNS)
        }
        _ => class.clone(),
    };
    Labels {
        name: known.name.clone(),
        classes: new.classes.iter().map(class).collect(),
        codes: new.codes.clone(),
    }
}

/// For each class of `new`, the `known` one that its name identifies.
///
/// A file's name identifies nothing where the samples can tell, and lane 1 is not donor 1.
pub(crate) fn by_name(known: &Labels, new: &Labels, has_fingerprints: bool) -> Vec<Option<u32>> {
    let codes = HashMap::<&String, u32>::from_iter(known.classes.iter().zip(0..));
    let are_files = new.name.split(BETWEEN_COLUMNS).any(|name| name == FILE_COLUMN);
    let is_unnamed = |labels: &Labels| labels.name.split(' ').next() == Some(UNNAMED);
    let is_other_column = known.name != new.name && !is_unnamed(known) && !is_unnamed(new);
    let identifies = |class: &&String| {
        !(has_fingerprints && (are_files || (is_other_column && class.parse::<i64>().is_ok())))
    };
    respelled(known, new)
        .classes
        .iter()
        .map(|class| codes.get(Some(class).filter(identifies)?).copied())
        .collect()
}
