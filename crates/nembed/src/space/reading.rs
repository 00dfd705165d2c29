//! What a square matrix that is not plain distances means: one triangle of them, or similarities.

use super::frame;
use crate::linalg::quantile;
use crate::parallel::Parallel;
use crate::{Csr, Data, Dense, Matrix, Observer, Result, memory};

/// A value may pass its bound by this share of a typical value, through rounding.
const ROUNDING: f64 = 1e-3;
/// How many rows vote on whether larger values are nearer.
const VOTERS: usize = 200;

/// `data` with both triangles and a diagonal, if it has one triangle or a diagonal of NaN.
pub(super) fn completed<'a>(data: Data<'a>, observer: &dyn Observer) -> Result<Data<'a>> {
    let rows = data.rows();
    let is_filled = |below: bool| {
        (0..rows).any(|row| {
            let mut is_filled = false;
            data.for_each_nonzero(row, |col, value| {
                is_filled |= col != row && (col < row) == below && value.is_finite() && value != 0.0;
            });
            is_filled
        })
    };
    let filled = [is_filled(false), is_filled(true)];
    let lacks_diagonal = (0..rows).all(|row| own_value(&data, row).is_some_and(f64::is_nan));
    if filled[0] != filled[1] {
        let side = if filled[1] { "lower" } else { "upper" };
        observer.notice(&format!("the matrix has only its {side} triangle, which is taken for both"));
    } else if !lacks_diagonal {
        return Ok(data);
    }
    require(data.stored() as f64 * if let Data::Single(Matrix::Sparse(_)) = data { 32.0 } else { 8.0 })?;
    // Whether an entry is known, or else is to be read off the other side.
    let is_known = |row: usize, col: usize| filled[usize::from(col < row)] || filled[0] == filled[1];
    Ok(match &data {
        Data::Double(dense) => Data::Double(mirrored(dense, &is_known, lacks_diagonal)),
        Data::Single(Matrix::Dense(dense)) => mirrored(dense, &is_known, lacks_diagonal).into(),
        Data::Single(Matrix::Sparse(graph)) => {
            let reverse = graph.transposed();
            let row = |row| {
                let is_own = move |col| if col == row { !lacks_diagonal } else { is_known(row, col) };
                let mirrored =
                    reverse.entries(row).filter(move |&(col, _)| col != row && !is_known(row, col));
                let own = graph.entries(row).filter(move |&(col, _)| is_own(col));
                own.chain(mirrored).map(|(col, value)| (col as u32, value))
            };
            Csr::of_rows(rows, (0..rows).map(row))?.into()
        }
    })
}

fn mirrored<T: Copy + Default + PartialEq + Send + Sync>(
    dense: &Dense<T>,
    is_known: &(dyn Fn(usize, usize) -> bool + Sync),
    lacks_diagonal: bool,
) -> Dense<'static, T> {
    Dense::from_rows(dense.rows(), dense.cols(), |row, values| {
        for (col, value) in values.iter_mut().enumerate().filter(|&(col, _)| col != row || !lacks_diagonal) {
            *value = if is_known(row, col) { dense.row(row)[col] } else { dense.row(col)[row] };
        }
    })
}

/// For similarities, such as correlations, each sample's similarity to itself; for distances, `None`.
///
/// A large diagonal does not settle it, since people also put one on distances to keep a sample from being its own
/// neighbor. Samples that are near each other have rows that are alike, and that does.
pub(super) fn ceiling(data: &Data, observer: &dyn Observer) -> Result<Option<f64>> {
    let (for_similarities, votes) = vote(data);
    if 2 * for_similarities < votes {
        return Ok(None);
    }
    // Whether the vote is so many standard deviations past a toss-up, or else unanimous.
    let lead = (2 * for_similarities - votes) as f64;
    let is_clear = |deviations: f64| lead >= (deviations * (votes as f64).sqrt()).min(votes as f64);
    if let Some(ceiling) = common_peak(data).filter(|peak| (peak - 1.0).abs() < ROUNDING || is_clear(4.0)) {
        observer.notice(&format!(
            "the matrix holds similarities, so a distance is taken to be {ceiling:.4} minus the similarity"
        ));
        return Ok(Some(ceiling));
    }
    if votes >= 16 && is_clear(6.0) {
        bail!(
            "the precomputed matrix has larger values for nearer samples, as similarities, kernels and affinities \
             do; turn them into distances, such as their largest value minus each. If its zeros stand for missing \
             distances, give it as a sparse matrix"
        );
    }
    Ok(None)
}

/// Distances from `data`, which are similarities under any `ceiling`, with what rounding left below zero at zero.
/// Values further below stay, to be named in an error.
pub(super) fn distances(data: Data, ceiling: Option<f64>) -> Result<Data> {
    let has_negative = match &data {
        Data::Single(matrix) => matrix.values().iter().any(|&value| value < 0.0),
        Data::Double(dense) => dense.values().iter().any(|&value| value < 0.0),
    };
    if ceiling.is_none() && !has_negative {
        return Ok(data);
    }
    require(8.0 * data.stored() as f64)?;
    let slack = slack(&data, ceiling.unwrap_or(0.0));
    let distance = |value: f64| match ceiling.map_or(value, |ceiling| ceiling - value) {
        distance if (-slack..0.0).contains(&distance) => 0.0,
        distance => distance,
    };
    Ok(match &data {
        Data::Double(dense) => Data::Double(dense.map(distance)),
        Data::Single(Matrix::Dense(dense)) => dense.map(|value| distance(value.into()) as f32).into(),
        Data::Single(Matrix::Sparse(graph)) => {
            graph.map(|value| distance(value.into()) as f32).into_owned().into()
        }
    })
}

/// The value of the whole diagonal, if no entry is above it and some are below.
fn common_peak(data: &Data) -> Option<f64> {
    let own: Vec<f64> = (0..data.rows()).map(|row| own_value(data, row)).collect::<Option<_>>()?;
    let peak = Some(quantile(own.clone(), 0.5)).filter(|peak| peak.is_finite())?;
    let slack = slack(data, peak);
    let is_under = |row| stored(data, row).iter().all(|&(_, value)| value <= peak + slack);
    (slack > 0.0 && own.iter().all(|own| (own - peak).abs() <= slack) && (0..data.rows()).all(is_under))
        .then_some(peak)
}

/// How far rounding may carry a value past `bound`.
fn slack(data: &Data, bound: f64) -> f64 {
    let entries = frame::sample(data).into_iter().flat_map(|row| stored(data, row));
    let gaps = entries.map(|(_, value)| (value - bound).abs()).filter(|gap| gap.is_normal());
    ROUNDING * quantile(Vec::from_iter(gaps), 0.5)
}

/// How many rows are more like the rows at their largest values than at their least, and how many can tell.
fn vote(data: &Data) -> (usize, usize) {
    const ENDS: usize = 3;
    let rows = data.rows();
    let is_graph = data.stored() / rows < rows * 9 / 10;
    let others = |row: usize| {
        let mut entries = stored(data, row);
        entries.retain(|&(col, value)| col != row && value.is_finite());
        entries
    };
    let voters = VOTERS.min(rows);
    let leanings = (0..voters).par_map(|voter| {
        let own = others(voter * rows / voters);
        let (mut ranked, ends) = (own.clone(), ENDS.min(own.len() / 2));
        ranked.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
        let likeness = |&(other, _): &(usize, f64)| likeness(&own, &others(other), is_graph);
        let pairs = ranked.iter().zip(ranked.iter().rev()).take(ends).filter(|(low, high)| low.1 < high.1);
        pairs.map(|(low, high)| likeness(high) - likeness(low)).sum::<f64>()
    });
    let count = |holds: fn(f64) -> bool| leanings.iter().filter(|&&leaning| holds(leaning)).count();
    (count(|leaning| leaning > 0.0), count(|leaning| leaning.abs() > 0.0))
}

/// For two rows of a graph, the Jaccard index of their neighbors; else the correlation of their values.
fn likeness(first: &[(usize, f64)], second: &[(usize, f64)], is_graph: bool) -> f64 {
    let (mut rest, mut pairs) = (second.iter().peekable(), Vec::new());
    for &(col, value) in first {
        while rest.next_if(|other| other.0 < col).is_some() {}
        pairs.extend(rest.next_if(|other| other.0 == col).map(|other| [value, other.1]));
    }
    let count = pairs.len() as f64;
    if is_graph {
        return count / ((first.len() + second.len()) as f64 - count);
    }
    let means = [0, 1].map(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>() / count);
    let moment = |a: usize, b: usize| {
        pairs.iter().map(|pair| (pair[a] - means[a]) * (pair[b] - means[b])).sum::<f64>()
    };
    Some(moment(0, 1) / moment(0, 0).sqrt() / moment(1, 1).sqrt()).filter(|r| r.is_finite()).unwrap_or(0.0)
}

/// One row's entries: all of a dense matrix, and those that a sparse one stores.
fn stored(data: &Data, row: usize) -> Vec<(usize, f64)> {
    match data {
        Data::Double(dense) => dense.row(row).iter().copied().enumerate().collect(),
        Data::Single(Matrix::Dense(dense)) => {
            dense.row(row).iter().map(|&value| value.into()).enumerate().collect()
        }
        Data::Single(Matrix::Sparse(graph)) => {
            graph.entries(row).map(|(col, value)| (col, value.into())).collect()
        }
    }
}

/// A row's entry on the diagonal, if it is stored.
fn own_value(data: &Data, row: usize) -> Option<f64> {
    stored(data, row).into_iter().find(|entry| entry.0 == row).map(|entry| entry.1)
}

pub(super) fn require(bytes: f64) -> Result<()> {
    memory::require(bytes, "preparing the distances", "give a sparse graph of neighbors")
}
