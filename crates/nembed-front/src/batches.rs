//! Which samples are one batch, and what is said about how batches mix.

use nembed::samples::{Labels, UNLABELED};
use nembed::{Error, Model, Neighborhood, Result};
use nembed_io::{Column, Part, Values};

use crate::{labels, words};

/// Inputs that mix less than this are said not to mix.
const APART: f64 = 0.5;

/// The batches of one or several `columns`: each combination of their values that occurs. `None` without a column.
pub fn of(columns: &[Column]) -> Result<Option<Labels>> {
    let classes = |column: &Column| {
        let problem = || format!("takes names or whole numbers, and {:?} holds measurements", column.name);
        // The order of the batches sets the order of sums, so it must not depend on how a file stores their names.
        let names = matches!(column.values, Values::Categories(_))
            .then(|| Column::text(&column.name, column.values.to_text()));
        labels::distinct(names.as_ref().unwrap_or(column)).ok_or_else(|| Error::setting("batch", problem()))
    };
    let mut columns = columns.iter().map(classes);
    let Some(first) = columns.next() else { return Ok(None) };
    columns.try_fold(first?, |all, next| crossed(&all, &next?)).map(Some)
}

/// A class for each pair of classes that occurs.
pub(crate) fn crossed(first: &Labels, second: &Labels) -> Result<Labels> {
    if first.codes.len() != second.codes.len() {
        return Err(Error::setting("batch", "has columns of different lengths"));
    }
    let pairs = || first.codes.iter().copied().zip(second.codes.iter().copied());
    let mut found = Vec::from_iter(pairs().filter(|&(a, b)| a != UNLABELED && b != UNLABELED));
    found.sort_unstable();
    found.dedup();
    let name =
        |&(a, b): &(u32, u32)| format!("{} / {}", first.classes[a as usize], second.classes[b as usize]);
    Ok(Labels {
        name: format!("{} / {}", first.name, second.name),
        classes: found.iter().map(name).collect(),
        codes: pairs()
            .map(|pair| found.binary_search(&pair).map_or(UNLABELED, |place| place as u32))
            .collect(),
    })
}

/// How the corrected batches mixed before and after. Without a correction, a hint if the joined `parts` do not mix.
pub fn summary(neighborhood: &Neighborhood, parts: &[Part]) -> Result<Option<String>> {
    let points = neighborhood.points();
    if let Some(batches) = &points.annotations().batches {
        return Ok(points.space().mixing().map(|mixing| {
            let (count, name, before, after) = (batches.classes.len(), &batches.name, mixing.before, mixing.after);
            format!("corrected {count} batches ({name}); mixing was {before:.2} and is now {after:.2}, where random mixing gives 1")
        }));
    }
    if parts.len() < 2 {
        return Ok(None);
    }
    let files = Labels {
        name: String::new(),
        classes: parts.iter().map(|part| part.name.clone()).collect(),
        codes: (0..).zip(parts).flat_map(|(code, part)| part.rows.clone().map(move |_| code)).collect(),
    };
    let mixing = neighborhood.mixing(&files)?;
    Ok((mixing < APART).then(|| {
        format!(
            "the {} inputs do not mix (mixing {mixing:.2}, where random mixing gives 1); if they are batches, \
             --batch file corrects them",
            parts.len()
        )
    }))
}

/// What `model` does about the `batches` of new samples, if there is something to say.
pub fn treatment(model: &Model, batches: Option<&Labels>) -> Option<String> {
    let known = model.annotations().batches.as_ref().filter(|_| model.space().is_corrected());
    let Some(batches) = batches else {
        let name = &known?.name;
        return Some(format!(
            "the map was corrected for {name}, and the new samples were given no batch, so each is corrected as one of the \
             model's batch that it is most like"
        ));
    };
    let (old, new): (Vec<_>, Vec<_>) =
        batches.classes.iter().partition(|name| known.is_some_and(|known| known.classes.contains(name)));
    let parts = [(old, "corrected as in the model"), (new, "corrected as measured on the new samples")];
    let parts = parts.iter().filter(|part| !part.0.is_empty()).map(|(names, how)| match names[..] {
        [only] => format!("the batch {only} is {how}"),
        _ => format!("the batches {} are {how}", words::listed(names)),
    });
    Some(parts.collect::<Vec<_>>().join("; "))
}
