//! The table with a row for each cluster of each level.

use nembed::cluster::COLUMN;
use nembed::samples::Labels;
use nembed::{Clusters, Error, Method, Observer, Result};
use nembed_io::{Column, Values};

use super::review::Review;
use super::shares::Shares;
use crate::depths::Depths;
use crate::input::Input;
use crate::markers::{Portrait, portraits};

/// The heading of the column that has each row's level.
pub const LEVEL: &str = "level";
/// Of a column with more classes than this, the table has only each cluster's commonest.
const MOST_CLASSES: usize = 200;

impl Review<'_> {
    /// The table, with each cluster's shares of the batches and of `labels`. Its depths, top features, names and typical
    /// texts come from the `input` that `method` has mapped, and are left out without one.
    pub fn table(
        &self,
        labels: &[Labels],
        (input, method): (Option<&Input>, &Method),
        observer: &dyn Observer,
    ) -> Result<Vec<Column>> {
        let (levels, samples) = (self.hierarchy.levels(), self.points.samples());
        if let Some(rows) = input.map(|input| input.data.rows()).filter(|&rows| rows != samples) {
            return Err(Error::Input(format!("the input has {rows} samples, but {samples} were clustered")));
        }
        let mut table = self.of_graph();
        if let Some(input) = input {
            table
                .extend(Depths::of_input(input, method)?.map(|depths| median_depths(levels, &depths.totals)));
            let codes = Vec::from_iter(levels.iter().map(|clusters| &clusters.codes[..]));
            table.extend(described(&portraits(input, method, &codes, observer)?.concat(), input));
        }
        let mixing = |clusters: &Clusters| {
            self.points.mixing_by_group(self.graph.weights(), &clusters.codes, clusters.sizes.len())
        };
        let mixing: Option<Vec<_>> = levels.iter().map(mixing).collect::<Result<_>>()?;
        table.extend(mixing.map(|mixing| numbers("mixing", mixing.concat())));

        let mut shared = Vec::<&Labels>::new();
        for own in self.batches.iter().chain(&self.points.annotations().preserved).chain(labels) {
            shared.extend(shared.iter().all(|known| known.name != own.name).then_some(own));
        }
        let shares = Vec::from_iter(
            shared
                .iter()
                .map(|labels| Vec::from_iter(levels.iter().map(|clusters| Shares::new(clusters, labels)))),
        );
        table.extend(shares.iter().flat_map(|levels| commonest(levels)));
        table.extend(shares.iter().flat_map(|levels| by_class(levels)));
        Ok(table)
    }

    fn of_graph(&self) -> Vec<Column> {
        let levels = self.hierarchy.levels().iter();
        let rows = Vec::from_iter(
            levels.flat_map(|level| (0..level.sizes.len()).map(move |cluster| (level, cluster))),
        );
        let whole = |name, value: fn(&Clusters, usize) -> Option<i64>| {
            Column::new(name, Values::Integers(rows.iter().map(|row| value(row.0, row.1)).collect()))
        };
        let touches = |&(level, own): &(&Clusters, usize)| {
            Vec::from_iter(level.touches[own].iter().map(u32::to_string)).join(" ")
        };
        vec![
            Column::text(LEVEL, rows.iter().map(|row| row.0.level.name().into()).collect()),
            whole(COLUMN, |_, own| Some(own as i64)),
            whole("size", |level, own| Some(level.sizes[own] as i64)),
            whole("parent", |level, own| level.parents.get(own).map(|&parent| parent.into())),
            numbers("stability", self.stability.concat()),
            Column::new(
                "is_island",
                Values::Booleans(rows.iter().map(|row| Some(row.0.is_island[row.1])).collect()),
            ),
            Column::text("touches", rows.iter().map(touches).collect()),
        ]
    }
}

/// Four decimals are more than any of these figures deserves.
fn numbers(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Column {
    Column::numbers(name, values.into_iter().map(|value| (value * 1e4).round() / 1e4).collect())
}

fn median_depths(levels: &[Clusters], depths: &[f64]) -> Column {
    let mut rows = Vec::from_iter(0..depths.len());
    rows.sort_unstable_by(|&a, &b| depths[a].total_cmp(&depths[b]));
    let medians = |clusters: &Clusters| {
        let mut rising = vec![Vec::new(); clusters.sizes.len()];
        rows.iter().for_each(|&row| rising[clusters.codes[row] as usize].push(depths[row]));
        rising.into_iter().map(|own| own[own.len() / 2].midpoint(own[(own.len() - 1) / 2]))
    };
    Column::numbers("median_depth", levels.iter().flat_map(medians).collect())
}

/// The columns of the `portraits` in which any has something to say.
fn described(portraits: &[Portrait], input: &Input) -> Vec<Column> {
    let typical = |portrait: &Portrait| {
        let name = |&row: &u32| {
            input.sample_names.map_or_else(|| row.to_string(), |names| names[row as usize].clone())
        };
        let documents = if portrait.documents.is_empty() {
            portrait.typical.iter().map(name).collect()
        } else {
            portrait.documents.clone()
        };
        documents.join(" | ")
    };
    let columns = [
        ("top_features", Vec::from_iter(portraits.iter().map(|portrait| portrait.features.join(", ")))),
        ("name", portraits.iter().map(|portrait| portrait.name.clone().unwrap_or_default()).collect()),
        ("typical", portraits.iter().map(typical).collect()),
    ];
    let telling = columns.into_iter().filter(|column| column.1.iter().any(|cell| !cell.is_empty()));
    telling.map(|(name, cells)| Column::text(name, cells)).collect()
}

/// Each cluster's commonest class and its share, from the shares of one column at all `levels`.
fn commonest(levels: &[Shares]) -> [Column; 2] {
    let (Labels { name, classes, .. }, tops) =
        (levels[0].labels, Vec::from_iter(levels.iter().flat_map(Shares::tops)));
    let class = |top: &Option<(u32, f64)>| top.map(|top| classes[top.0 as usize].clone()).unwrap_or_default();
    [
        Column::text(format!("main_{name}"), tops.iter().map(class).collect()),
        numbers(format!("main_{name}_share"), tops.iter().map(|top| top.map_or(f64::NAN, |top| top.1))),
    ]
}

fn by_class(levels: &[Shares]) -> Vec<Column> {
    let Labels { name, classes, .. } = levels[0].labels;
    let column = |(code, class)| {
        numbers(format!("share_{name}={class}"), levels.iter().flat_map(|shares| shares.of(code)))
    };
    (0..).zip(classes).filter(|_| classes.len() <= MOST_CLASSES).map(column).collect()
}
