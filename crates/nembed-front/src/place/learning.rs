//! The labels that an update is given, among those of the model.

use std::collections::HashMap;

use nembed::samples::{Labels, UNLABELED};
use nembed::{Error, Model, Observer, Result};
use nembed_io::Column;

use crate::labels;

/// The classes of `columns`, each of which must have a class or none for so many `samples`.
pub(super) fn classes(columns: &[Column], samples: usize) -> Result<Vec<Labels>> {
    let classes = |column: &Column| {
        let (name, found) = (&column.name, column.values.len());
        let problem = match labels::classes(column) {
            Some(labels) if found == samples => return Ok(labels),
            Some(_) => format!("has {found} values in {name:?} for {samples} samples; give one for each"),
            None => format!("takes names or whole numbers, and {name:?} holds measurements"),
        };
        Err(Error::setting("labels", problem))
    };
    columns.iter().map(classes).collect()
}

/// `grown`, whose last samples have the `given` labels. A column that the model lacks is added, without labels for the others.
pub(super) fn learned(grown: Model, given: &[Labels], observer: &dyn Observer) -> Result<Model> {
    let mut all = grown.labels().to_vec();
    for labels in given {
        let place = continued(&all, labels, given.len() == 1).unwrap_or(all.len());
        match all.get(place) {
            Some(known) if known.name == labels.name || labels.name == UNNAMED => {}
            Some(known) => {
                observer.notice(&format!(
                    "the labels {:?} are added to the model's {:?}",
                    labels.name, known.name
                ));
            }
            None => {
                if !grown.labels().is_empty() {
                    observer.notice(&format!(
                        "the model has no labels {:?}, so they are a new column in which its earlier samples have none",
                        labels.name
                    ));
                }
                all.push(Labels {
                    classes: Vec::new(),
                    codes: vec![UNLABELED; grown.samples()],
                    ..labels.clone()
                });
            }
        }
        fill_last(&mut all[place], labels);
    }
    all.into_iter().try_fold(grown.without_labels(), Model::with_labels)
}

/// The name of labels that came without one.
const UNNAMED: &str = "label";

/// The place of the `known` column that `labels` continue: the one of their name. Labels that come alone need not have
/// that name, if the model has one column besides its clusters, and they have no name or share a class that is no number.
fn continued(known: &[Labels], labels: &Labels, is_alone: bool) -> Option<usize> {
    known.iter().position(|known| known.name == labels.name).or_else(|| {
        let is_own = |&place: &usize| !known[place].name.starts_with("cluster");
        let [only] = Vec::from_iter((0..known.len()).filter(is_own))[..] else { return None };
        let is_shared = |class: &String| class.parse::<f64>().is_err() && known[only].classes.contains(class);
        (is_alone && (labels.name == UNNAMED || labels.classes.iter().any(is_shared))).then_some(only)
    })
}

/// Gives the last samples of `known` the `labels`, whose new classes follow the known ones.
fn fill_last(known: &mut Labels, labels: &Labels) {
    // A column with gaps spells the class 1 as 1.0.
    let key = |class: &str| {
        class.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(class).to_owned()
    };
    let codes: HashMap<String, u32> = known.classes.iter().map(|class| key(class)).zip(0..).collect();
    let mut code_of = |class: &String| {
        codes.get(&key(class)).copied().unwrap_or_else(|| {
            known.classes.push(class.clone());
            known.classes.len() as u32 - 1
        })
    };
    let recoded = Vec::from_iter(labels.classes.iter().map(&mut code_of));
    let first = known.codes.len() - labels.codes.len();
    for (code, &given) in known.codes[first..].iter_mut().zip(&labels.codes) {
        *code = recoded.get(given as usize).copied().unwrap_or(UNLABELED);
    }
}
