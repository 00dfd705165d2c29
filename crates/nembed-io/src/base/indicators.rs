//! Features made from the columns of labels that `--features` names.

use nembed::Blocks;

use super::collector::Collector;
use super::dataset::Dataset;
use super::error::{Result, bail, shortened};
use super::layout::{compact, spans};
use super::options::ReadOptions;
use super::stream::BLOCK_VALUES;
use super::values::{Categories, Values};

/// A column with more classes than this names its samples and does not describe them.
const MOST_CLASSES: usize = 1000;

enum Feature {
    Numbers(Vec<f64>),
    /// A 0/1 feature for each of so many classes, and each sample's class.
    Classes(usize, Vec<Option<usize>>),
}

/// Appends the features that `dataset.wanted` asks for: numbers as they are, and a 0/1 feature for each class.
pub(crate) fn append(dataset: &mut Dataset, options: &ReadOptions) -> Result<()> {
    if dataset.wanted.is_empty() {
        return Ok(());
    }
    let (mut names, mut features) = (Vec::new(), Vec::new());
    let wanted = std::mem::take(&mut dataset.wanted);
    for wanted in wanted.chunk_by(|a, b| a.column == b.column) {
        let name = &wanted[0].column;
        let Some(column) = dataset.labels.iter().find(|column| column.name == *name) else { continue };
        let named: Option<Vec<_>> = wanted.iter().map(|wanted| wanted.class.clone()).collect();
        if let (None, Some(numbers)) = (&named, column.values.to_numbers()) {
            names.push(name.clone());
            features.push(Feature::Numbers(numbers));
            continue;
        }
        let classes = named.map_or_else(|| classes(name, &column.values), Ok)?;
        let indicators = classes.iter().map(|class| format!("{name}={class}"));
        names.extend(indicators.clone());
        dataset.indicators.extend(indicators);
        let count = classes.len();
        let codes = Categories::encode(classes, column.values.to_text(), false);
        let class = |code: &Option<u32>| code.map(|code| code as usize).filter(|&code| code < count);
        features.push(Feature::Classes(count, codes.codes().iter().map(class).collect()));
    }
    let before = dataset.data.cols();
    dataset.data = widened(&dataset.data, &features, before + names.len(), options)?;
    dataset.feature_aliases.iter_mut().for_each(|aliases| aliases.extend(names.iter().cloned()));
    for column in &mut dataset.feature_labels {
        column.values.append(column.values.missing(names.len()));
    }
    let positions = || (1..=before).map(|position| position.to_string()).collect();
    dataset.feature_names.get_or_insert_with(positions).extend(names);
    Ok(())
}

/// The classes that have samples, sorted so that the order of the rows does not matter.
fn classes(name: &str, values: &Values) -> Result<Vec<String>> {
    let mut classes = Categories::encode(Vec::new(), values.to_text(), false).levels().to_vec();
    if classes.len() > MOST_CLASSES {
        bail!(
            "--features: the column {} has {} different values, and a column of text may have {MOST_CLASSES}",
            shortened(name),
            classes.len()
        );
    }
    classes.sort_unstable();
    Ok(classes)
}

fn widened(
    data: &Blocks,
    features: &[Feature],
    cols: usize,
    options: &ReadOptions,
) -> Result<Blocks<'static>> {
    let mut collector = Collector::new(cols, options.most_held);
    data.for_each(&mut |first, narrow| {
        for (span, _) in spans(narrow.rows(), BLOCK_VALUES / cols.max(1)) {
            let mut block = vec![0.0; span.len() * cols];
            for (row, values) in span.clone().zip(block.chunks_mut(cols.max(1))) {
                narrow.for_each_nonzero(row, |col, value| values[col] = value);
                let (row, mut col) = (first + row, narrow.cols());
                for feature in features {
                    match feature {
                        Feature::Numbers(numbers) => (values[col], col) = (numbers[row], col + 1),
                        Feature::Classes(count, classes) => {
                            classes[row].into_iter().for_each(|class| values[col + class] = 1.0);
                            col += count;
                        }
                    }
                }
            }
            collector.push(compact(span.len(), cols, block)?.into())?;
        }
        Ok(())
    })?;
    collector.finish()
}
