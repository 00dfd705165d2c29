//! How the classes of a column are spread over clusters.

use nembed::Clusters;
use nembed::samples::{Labels, UNLABELED};

/// For each cluster, the classes that it has, each with its number of samples, the commonest first.
pub(super) struct Shares<'a> {
    pub labels: &'a Labels,
    counts: Vec<Vec<(u32, usize)>>,
    sizes: &'a [usize],
}

impl<'a> Shares<'a> {
    pub fn new(clusters: &'a Clusters, labels: &'a Labels) -> Self {
        let pairs = clusters.codes.iter().copied().zip(labels.codes.iter().copied());
        let mut pairs = Vec::from_iter(pairs.filter(|pair| pair.1 != UNLABELED));
        pairs.sort_unstable();
        let mut counts = vec![Vec::new(); clusters.sizes.len()];
        pairs.chunk_by(|a, b| a == b).for_each(|run| counts[run[0].0 as usize].push((run[0].1, run.len())));
        counts.iter_mut().for_each(|own| own.sort_by_key(|count| std::cmp::Reverse(count.1)));
        Self { labels, counts, sizes: &clusters.sizes }
    }

    /// Each cluster's commonest class, and the share of its samples that are of that class.
    pub fn tops(&self) -> impl Iterator<Item = Option<(u32, f64)>> {
        let top = |(own, &size): (&Vec<(u32, usize)>, &usize)| {
            own.first().map(|top| (top.0, top.1 as f64 / size as f64))
        };
        self.counts.iter().zip(self.sizes).map(top)
    }

    /// Each cluster's share of one `class`.
    pub fn of(&self, class: u32) -> impl Iterator<Item = f64> {
        let count = move |own: &Vec<(u32, usize)>| {
            own.iter().find(|count| count.0 == class).map_or(0, |count| count.1)
        };
        self.counts.iter().zip(self.sizes).map(move |(own, &size)| count(own) as f64 / size as f64)
    }

    /// The clusters that consist of one class, each with that class: they have under a tenth as many samples of the
    /// others as an even mixture would.
    pub fn pure(&self) -> Vec<(usize, u32)> {
        /// Where so many are expected, chance gives none less than once in a hundred times.
        const EXPECTED: f64 = 5.0;
        let (mut totals, all) = (vec![0; self.labels.classes.len()], self.sizes.iter().sum::<usize>());
        self.counts.iter().flatten().for_each(|&(class, count)| totals[class as usize] += count);
        let pure = |(cluster, own): (usize, &Vec<(u32, usize)>)| {
            let (&(class, count), size) = (own.first()?, self.sizes[cluster]);
            let expected = size as f64 * (all - totals[class as usize]) as f64 / all as f64;
            (expected >= EXPECTED && 10.0 * ((size - count) as f64) < expected).then_some((cluster, class))
        };
        self.counts.iter().enumerate().filter_map(pure).collect()
    }
}
