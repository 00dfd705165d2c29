//! What a page says about each cluster.

use nembed::cluster::COLUMN;
use nembed_io::Column;
use nembed_plot::{Column as Colors, Profile};

use super::review::Review;
use super::shares::Shares;
use super::summary::STABLE;

const ABOUT: &str = "Stability is how well a cluster recurs without a fifth of the data, from 0 to 1. Below 0.8, its \
                     border could well lie elsewhere.";

/// For each level, each sample's cluster and each cluster's row of the table.
#[derive(Debug, Clone, Default)]
pub struct Profiles(Vec<(Vec<u32>, Vec<Profile>)>);

impl Review<'_> {
    /// The rows of this review's `table`, without the shares of single classes.
    pub fn profiles(&self, table: &[Column]) -> Profiles {
        let shown =
            || table.iter().filter(|column| column.name != COLUMN && !column.name.starts_with("share_"));
        let facts = |row: usize| {
            let cells = shown().map(|column| (column.name.replace('_', " "), column.values.text_at(row)));
            cells.filter(|cell| !cell.1.is_empty()).collect()
        };
        let (mut levels, mut first) = (Vec::new(), 0);
        for (clusters, stability) in self.hierarchy.levels().iter().zip(self.stability) {
            let pure =
                Vec::from_iter(self.batches.iter().flat_map(|batches| Shares::new(clusters, batches).pure()));
            let profile = |cluster: usize| {
                let doubts = [
                    ("unstable", stability[cluster] < STABLE),
                    ("one batch", pure.iter().any(|own| own.0 == cluster)),
                ];
                let doubts = Vec::from_iter(doubts.iter().filter(|doubt| doubt.1).map(|doubt| doubt.0));
                Profile { facts: facts(first + cluster), warning: doubts.join(", ") }
            };
            levels.push((clusters.codes.clone(), (0..stability.len()).map(profile).collect()));
            first += stability.len();
        }
        Profiles(levels)
    }
}

impl Profiles {
    /// Gives `column` the profiles of the level whose clusters its classes are, under whatever name it came.
    pub(crate) fn attach(&self, column: &mut Colors) {
        let (Some(names), Some(codes)) = (column.class_names(), column.codes()) else { return };
        let numbers = Vec::from_iter(names.iter().map(|name| name.parse::<u32>().ok()));
        let clusters = || codes.iter().map(|&code| numbers.get(code as usize).copied().flatten());
        let mut levels =
            Vec::from_iter(self.0.iter().filter(|level| clusters().eq(level.0.iter().copied().map(Some))));
        // Levels can be equal, and then the column's name tells which it is.
        let is_called = |level: &&(_, Vec<Profile>)| {
            let name = level.1[0].facts.first().map_or("", |fact| &fact.1);
            column.name.ends_with(name) || (name == "default" && !column.name.contains('_'))
        };
        levels.sort_by_key(|level| !is_called(level));
        if let Some((_, rows)) = levels.first() {
            column.profiles = numbers.iter().map(|&number| rows.get(number? as usize).cloned()).collect();
            column.about = ABOUT.into();
        }
    }
}
