//! What the paths of a data set's parts say about their rows: the split, and the subset.

use std::path::Path;

use crate::base::names::{among, words};

/// The names that Hugging Face's loader takes for splits, in a file's name or a folder's.
const SPLITS: &str = "train training validation valid val dev test testing eval evaluation";

/// The columns `split` and `subset`, with a value for each of `paths`, where the paths differ in these.
pub(super) fn columns<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<(&'static str, Vec<String>)> {
    let (splits, subsets) = paths.map(split_and_subset).unzip();
    let differs = |(_, values): &(&str, Vec<String>)| values.iter().any(|value| *value != values[0]);
    [("split", splits), ("subset", subsets)].into_iter().filter(differs).collect()
}

/// As in `english/train-00000-of-00002.parquet`, `english/train/0000.parquet` and `english/my_train.parquet`.
fn split_and_subset(path: &Path) -> (String, String) {
    let mut folders: Vec<_> = path.iter().map(|name| name.to_string_lossy().into_owned()).collect();
    let file = folders.pop().unwrap_or_default();
    folders.retain(|name| !name.contains('='));
    let is_shard = |at: &usize| file[at + 1..].get(..9).is_some_and(|rest| rest.ends_with("-of-"));
    let sharded = file.match_indices('-').map(|(at, _)| at).find(is_shard).map(|at| file[..at].to_owned());
    let keyword = |name: &str| {
        let bare = |word: String| word.trim_end_matches(char::is_numeric).to_owned();
        words(name).into_iter().map(bare).find(|word| among(word, SPLITS))
    };
    let in_folder =
        folders.iter().rposition(|name| keyword(name).is_some()).map(|place| folders.remove(place));
    (in_folder.or(sharded).or_else(|| keyword(&file)).unwrap_or_default(), folders.join("/"))
}
