//! Clusters in words.

use nembed::Clusters;

use super::review::Review;
use super::shares::Shares;
use crate::words::listed;

/// The benchmark measures how often clusters of this stability or more recur.
pub(super) const STABLE: f64 = 0.8;
/// A sentence lists at most so many ranges of clusters.
const LISTED: usize = 20;

impl Review<'_> {
    /// How many clusters there are and which are islands; then which are unstable, and which consist of one batch.
    pub fn lines(&self) -> Vec<String> {
        let place = self.hierarchy.default_level();
        let (clusters, stability) = (&self.hierarchy.levels()[place], &self.stability[place]);
        let unstable = Vec::from_iter((0..stability.len()).filter(|&cluster| stability[cluster] < STABLE));
        let unstable = (!unstable.is_empty()).then(|| {
            let (subject, them) = (subject(&unstable, stability.len()), if unstable.len() == 1 { "it" } else { "them" });
            format!("{subject} unstable: without a fifth of the data, other clusters replace {them} (stability below {STABLE})")
        });
        [Some(self.counts(clusters)), islands(clusters), unstable, self.of_one_batch(clusters)]
            .into_iter()
            .flatten()
            .collect()
    }

    fn counts(&self, Clusters { sizes, modularity, .. }: &Clusters) -> String {
        let rule = self.hierarchy.resolution().map(|value| format!(" at resolution {value}"));
        let found = match sizes[..] {
            [largest, .., smallest] => format!(
                "found {} clusters{}, with {smallest} to {largest} samples each (modularity {modularity:.3})",
                sizes.len(),
                rule.unwrap_or_default()
            ),
            _ => format!("found 1 cluster{}", rule.unwrap_or_default()),
        };
        match self.hierarchy.levels() {
            [.., finest] if finest.sizes.len() == 1 => {
                found + self.hierarchy.resolution().map_or(": no split holds on held-out samples", |_| "")
            }
            [coarse, _, fine] => {
                format!(
                    "{found}; the coarse level has {} and the fine level {}",
                    coarse.sizes.len(),
                    fine.sizes.len()
                )
            }
            _ => found,
        }
    }

    fn of_one_batch(&self, clusters: &Clusters) -> Option<String> {
        let batches = self.batches.as_ref()?;
        let pure = Shares::new(clusters, batches).pure();
        let each = listed(
            pure.iter().map(|&(cluster, class)| format!("{cluster} of {}", batches.classes[class as usize])),
        );
        let subject = if pure.len() == 1 {
            "1 cluster consists".into()
        } else {
            format!("{} clusters consist", pure.len())
        };
        (!pure.is_empty()).then(|| format!("{subject} of one batch ({}): cluster {each}", batches.name))
    }
}

fn islands(Clusters { is_island, .. }: &Clusters) -> Option<String> {
    let (islands, others): (Vec<usize>, Vec<usize>) =
        (0..is_island.len()).partition(|&cluster| is_island[cluster]);
    (is_island.len() > 1).then(|| match (islands.len(), others.len()) {
        (0, _) => "each touches another in the neighbor graph, so none is an island".into(),
        (_, 0) => "all are islands, which touch no other in the neighbor graph".into(),
        (1, _) => format!("{} an island, which touches no other in the neighbor graph", subject(&islands, 0)),
        _ => format!("{} islands, which touch no other in the neighbor graph", subject(&islands, 0)),
    })
}

/// Such as "cluster 3 is" or "clusters 0 to 3, 7 are", for rising `numbers` of so many in `all`.
fn subject(numbers: &[usize], all: usize) -> String {
    let range = |run: &[usize]| match run {
        [first, second] => format!("{first}, {second}"),
        [first, .., last] => format!("{first} to {last}"),
        _ => run[0].to_string(),
    };
    let runs = Vec::from_iter(numbers.chunk_by(|a, b| a + 1 == *b));
    let (shown, others) = runs.split_at(runs.len().min(LISTED));
    let more = (!others.is_empty()).then(|| format!(" and {} more", others.concat().len()));
    let ranges = Vec::from_iter(shown.iter().map(|run| range(run))).join(", ");
    match numbers.len() {
        1 => format!("cluster {ranges} is"),
        count if count == all => "all are".into(),
        _ => format!("clusters {ranges}{} are", more.unwrap_or_default()),
    }
}
