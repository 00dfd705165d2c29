//! The scale on which an input's features are shown and ranked, which is that of its map.

use nembed::explain::Contrast;
use nembed::space::{Preparation, Preprocess};
use nembed::{Blocks, Data, Dense, Matrix, Method, Result};
use nembed_io::Content;

use crate::input::Input;
use crate::preparation::Kind;

/// How the features of `input` are compared between groups, if `method` maps it.
pub fn contrast(input: &Input, method: &Method) -> Contrast {
    let kind = || match input.content {
        Content::Unknown | Content::RawCounts | Content::Expression => Kind::of(&input.data.glance()),
        _ => Kind::OneScale,
    };
    let kind = match method.common().preparation.preprocess {
        Preprocess::LogNorm => Kind::Counts,
        Preprocess::None if method.metric().is_divergence() => Kind::Counts,
        Preprocess::None => kind(),
        _ => Kind::OneScale,
    };
    match kind {
        Kind::Counts | Kind::Abundances if input.feature_names.is_some_and(are_words) => Contrast::WordRatio,
        Kind::Counts | Kind::Abundances => Contrast::RateRatio,
        Kind::LogNormalized => Contrast::StandardizedExcess,
        _ => Contrast::StandardizedDifference,
    }
}

/// A vocabulary is long, and mostly letters in lower case. Genes, taxa and channels have capitals, digits or signs.
fn are_words(names: &[String]) -> bool {
    const FEWEST_WORDS: usize = 100;
    let fits = |letter: char| {
        !letter.is_uppercase() && (letter.is_alphabetic() || letter == ' ' || !letter.is_ascii())
    };
    let words = names.iter().filter(|name| name.chars().all(fits)).count();
    words > FEWEST_WORDS && 3 * words > 2 * names.len()
}

/// The values by which features are shown and ranked. Intensities are only comparable after their log or arcsinh.
pub fn feature_values<'a>(data: &'a Blocks, preparation: &Preparation) -> Result<Blocks<'a>> {
    if preparation.preprocess == Preprocess::Log {
        return logged(data);
    }
    let Preprocess::Arcsinh { cofactor } = preparation.preprocess else { return Ok(data.view()) };
    let own = preparation.cofactors.clone().unwrap_or_default();
    data.view().changed(move |block| {
        let scaled = |col: usize, value: f64| (value / own.get(col).unwrap_or(&cofactor)).asinh();
        Ok(match &block {
            Data::Single(Matrix::Sparse(sparse)) if own.is_empty() => {
                sparse.map(|value| scaled(0, value.into()) as f32).into_owned().into()
            }
            _ => Dense::from_rows(block.rows(), block.cols(), |row, values| {
                block.for_each_nonzero(row, |col, value| values[col] = scaled(col, value) as f32);
            })
            .into(),
        })
    })
}

/// What [`feature_values`] are measured in, unless they are counts.
pub fn unit(preparation: &Preparation) -> &'static str {
    match preparation.preprocess {
        Preprocess::Arcsinh { .. } => "arcsinh of the intensity",
        Preprocess::Log => "log2 of the intensity",
        _ => "",
    }
}

/// log₂ of each value. As in a fit, a zero counts as half the smallest positive value.
fn logged(data: &Blocks) -> Result<Blocks<'static>> {
    let mut least = f64::MAX;
    data.for_each_row(|_, block, row| {
        block.for_each_nonzero(row, |_, value| least = if value > 0.0 { least.min(value) } else { least });
    })?;
    let floor = least / 2.0;
    data.view().changed(move |block| {
        let logs = Dense::from_rows(block.rows(), block.cols(), |row, values| {
            values.fill(floor.log2() as f32);
            block.for_each_nonzero(row, |col, value| values[col] = value.max(floor).log2() as f32);
        });
        Ok(logs.into())
    })
}
