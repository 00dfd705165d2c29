//! Finding the raw counts in a source that holds several matrices.

use nembed::samples::ValueKind;
use nembed::{Data, Model};
use nembed_io::{ChooseMatrix, ReadOptions};

/// The words by which a matrix of counts is known, the surest first.
const NAMES: [&str; 4] = ["layers/counts", "count", "umi", "raw"];

/// Whether `data` could be the output of a counting tool. Some share out ambiguous reads, which leaves fractions.
pub fn are_raw(data: &Data) -> bool {
    ValueKind::of(data) == ValueKind::Counts
}

/// Whether new samples for `model` should give their raw counts, where they have normalized values too.
pub fn are_wanted_by(model: &Model) -> bool {
    match model.space().values() {
        ValueKind::Unknown => model.space().relies_on_counts(),
        values => values == ValueKind::Counts,
    }
}

/// If counts `are_wanted`, makes a file that has both give its raw counts in place of its normalized values.
pub fn take(options: &mut ReadOptions, are_wanted: bool) {
    let chooser: ChooseMatrix = |names, first_rows| choose(names, &|place| Ok(are_raw(&first_rows(place)?)));
    options.choose_matrix = are_wanted.then_some(chooser);
}

/// Which of the matrices `names` gives the counts: the first, which is the main one, unless it holds something
/// else and one with a fitting name holds counts. `holds_counts` applies [`are_raw`] to a matrix's first rows.
pub fn choose<E>(names: &[String], holds_counts: &dyn Fn(usize) -> Result<bool, E>) -> Result<usize, E> {
    let rank = |place: &usize| NAMES.iter().position(|word| names[*place].to_lowercase().contains(word));
    let mut candidates: Vec<_> = (1..names.len()).filter(|place| rank(place).is_some()).collect();
    candidates.sort_by_key(|place| (rank(place), names[*place] != NAMES[0]));
    if candidates.is_empty() || holds_counts(0)? {
        return Ok(0);
    }
    for place in candidates {
        if holds_counts(place)? {
            return Ok(place);
        }
    }
    Ok(0)
}
