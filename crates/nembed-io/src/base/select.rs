//! Keeping, dropping and reordering features, and choosing labels.

use std::collections::{HashMap, HashSet};

use nembed::{Csr, Data, Dense, Matrix};

use super::column::{Column, make_unique};
use super::dataset::{Dataset, Wanted};
use super::error::{Result, bail, listed};
use super::options::ReadOptions;
use super::stream::Description;

/// Finds columns by name, by alias, by name in any letter case, or by position from 1.
pub(crate) struct Finder<'a> {
    names: &'a [String],
    exact: HashMap<&'a str, usize>,
    count: usize,
}

impl<'a> Finder<'a> {
    pub fn new(names: &'a [String], aliases: &'a [String], count: usize) -> Self {
        // Of equal keys the last one stays.
        let keys = aliases.iter().enumerate().rev().chain(names.iter().enumerate().rev());
        Self { names, exact: keys.map(|(col, name)| (name.as_str(), col)).collect(), count }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let name = name.trim();
        (self.exact.get(name).copied())
            .or_else(|| self.names.iter().position(|known| known.eq_ignore_ascii_case(name)))
            .or_else(|| name.parse::<usize>().ok()?.checked_sub(1).filter(|&col| col < self.count))
    }

    /// The column and the class in `column=class`. Either may hold an equals sign.
    pub fn find_class<'b>(&self, name: &'b str) -> Option<(usize, &'b str)> {
        name.match_indices('=').find_map(|(at, _)| Some((self.find(&name[..at])?, &name[at + 1..])))
    }

    /// The distinct columns that `option` names, in its order.
    pub fn find_all(&self, wanted: &[String], option: &str) -> Result<Vec<usize>> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for name in wanted {
            let Some(col) = self.find(name) else {
                let known = if self.names.is_empty() {
                    format!("numbered 1 to {}", self.count)
                } else {
                    listed(self.names)
                };
                let what = if option == "--drop" { "column" } else { "file or column" };
                bail!("{option}: there is no {what} {name:?}; the columns are {known}");
            };
            found.extend(seen.insert(col).then_some(col));
        }
        Ok(found)
    }
}

/// Applies `--features`, `--drop` and the columns of `--labels`.
pub(crate) fn apply(dataset: &mut Dataset, about: &Description, options: &ReadOptions) -> Result<()> {
    let cols = dataset.data.cols();
    if about.default_features.is_none()
        && [&options.features, &options.drop, &options.labels].iter().all(|names| names.is_empty())
    {
        return Ok(());
    }
    // A matrix without names has none to choose by, so a list with a name for each of its features names them.
    let is_position =
        |name: &String| name.trim().parse::<usize>().is_ok_and(|place| (1..=cols).contains(&place));
    let is_label = |name: &String| dataset.labels.iter().any(|column| column.name == *name);
    let gives_names = dataset.feature_names.is_none()
        && cols > 0
        && options.features.len() == cols
        && !options.features.iter().all(|name| is_position(name) || is_label(name));
    if gives_names {
        make_unique(dataset.feature_names.insert(options.features.clone()));
    }
    let names = dataset.feature_names.as_deref().unwrap_or_default();
    let features = Finder::new(names, &about.aliases, cols);
    let label_names: Vec<_> = dataset.labels.iter().map(|column| column.name.clone()).collect();
    let labels = Finder::new(&label_names, &[], 0);
    let mut left_out = vec![false; cols];

    let (mut chosen, mut others) =
        (Vec::new(), std::mem::take(&mut dataset.labels).into_iter().map(Some).collect::<Vec<_>>());
    for name in &options.labels {
        match (labels.find(name), features.find(name)) {
            (Some(label), _) => chosen.extend(others[label].take()),
            (None, Some(col)) => {
                left_out[col] = true;
                chosen.push(Column::numbers(names.get(col).unwrap_or(name), dataset.feature(col)?));
            }
            (None, None) => bail!(
                "--labels: there is no file or column {name:?}; the label columns are {}",
                listed(&label_names)
            ),
        }
    }
    let (dropped_labels, dropped): (Vec<_>, Vec<_>) =
        options.drop.iter().cloned().partition(|name| labels.find(name).is_some());
    dropped_labels.iter().filter_map(|name| labels.find(name)).for_each(|label| others[label] = None);
    features.find_all(&dropped, "--drop")?.into_iter().for_each(|col| left_out[col] = true);
    dataset.chosen_labels = chosen.len();
    dataset.labels = chosen.into_iter().chain(others.into_iter().flatten()).collect();

    let mut kept = match &about.default_features {
        _ if !options.features.is_empty() && !gives_names => {
            let (mut named, mut seen) = (Vec::new(), HashSet::new());
            for name in &options.features {
                let label = || {
                    let whole = labels.find(name).map(|label| (label, None));
                    whole
                        .or_else(|| labels.find_class(name).map(|(label, class)| (label, Some(class.into()))))
                };
                // In a table without a header, a label's name is a position, which is another among the features.
                let is_label =
                    features.find(name).is_none() || (label_names.contains(name) && !names.contains(name));
                match is_label.then(label).flatten() {
                    Some(found) if !seen.insert(found.clone()) => {}
                    Some((label, class)) => {
                        dataset.wanted.push(Wanted { column: label_names[label].clone(), class })
                    }
                    None => named.push(name.clone()),
                }
            }
            features.find_all(&named, "--features")?
        }
        Some(kept) => kept.clone(),
        None => (0..cols).collect(),
    };
    kept.retain(|&col| !left_out[col]);
    keep_features(dataset, &kept)
}

impl Dataset {
    /// Drops the rising columns `features`, and records them in [`Dataset::left_out`].
    pub fn leave_out(&mut self, features: &[u32]) -> Result<()> {
        let kept = (0..self.data.cols()).filter(|&col| features.binary_search(&(col as u32)).is_err());
        keep_features(self, &kept.collect::<Vec<_>>())?;
        self.left_out = features.into();
        Ok(())
    }

    /// Puts the columns of a matrix of distances in the order of its rows, if both name the same samples.
    pub fn align_distances(&mut self) -> Result<()> {
        let (Some(rows), Some(cols)) = (&self.sample_names, &self.feature_names) else { return Ok(()) };
        let mut places: HashMap<_, _> = cols.iter().zip(0..).collect();
        let order: Option<Vec<usize>> = rows.iter().map(|name| places.remove(name)).collect();
        match order.filter(|order| places.is_empty() && !order.is_sorted()) {
            Some(order) => {
                self.notes.push("put the matrix's columns in the order of its rows, by their names".into());
                keep_features(self, &order)
            }
            None => Ok(()),
        }
    }
}

/// Keeps the distinct features `kept`, in that order.
pub(crate) fn keep_features(dataset: &mut Dataset, kept: &[usize]) -> Result<()> {
    if kept.iter().copied().eq(0..dataset.data.cols()) {
        return Ok(());
    }
    for names in [&mut dataset.feature_names, &mut dataset.feature_aliases].into_iter().flatten() {
        *names = kept.iter().map(|&col| std::mem::take(&mut names[col])).collect();
    }
    for column in &mut dataset.feature_labels {
        column.values = column.values.select(&kept.iter().copied().map(Some).collect::<Vec<_>>());
    }
    let kept = kept.to_vec();
    dataset.change_values(move |block| {
        Ok(match block {
            Data::Double(dense) => Data::Double(keep_dense(&dense, &kept)),
            Data::Single(Matrix::Dense(dense)) => keep_dense(&dense, &kept).into(),
            Data::Single(Matrix::Sparse(sparse)) => keep_sparse(sparse, &kept)?.into(),
        })
    })
}

fn keep_dense<T: Copy + Default + PartialEq + Send + Sync>(
    dense: &Dense<T>,
    kept: &[usize],
) -> Dense<'static, T> {
    Dense::from_fn(dense.rows(), kept.len(), |row, col| dense.row(row)[kept[col]])
}

fn keep_sparse(sparse: Csr, kept: &[usize]) -> nembed::Result<Csr<'static>> {
    // Counted from 1, so that the columns that are left out stay on pages of zeros that take no memory.
    let mut new_col = vec![0u32; sparse.cols()];
    kept.iter().zip(1..).for_each(|(&old, new)| new_col[old] = new);
    let (mut offsets, mut indices, mut values) = sparse.into_parts();
    let (mut start, mut count) = (0, 0);
    for end in &mut offsets[1..] {
        for entry in start..*end as usize {
            if let Some(col) = new_col[indices[entry] as usize].checked_sub(1) {
                (indices[count], values[count]) = (col, values[entry]);
                count += 1;
            }
        }
        start = std::mem::replace(end, count as u64) as usize;
    }
    indices.truncate(count);
    values.truncate(count);
    Csr::keeping_zeros(kept.len(), offsets, indices, values)
}
