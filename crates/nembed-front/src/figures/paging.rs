//! The columns of a page, and the parts that they play on it.

use nembed::cluster::COLUMN;
use nembed::samples::Labels;
use nembed_plot::{Column as Colors, Page, Roles, Values};

use super::coloring::Coloring;

/// The heading under which a page saves the reader's names.
pub(super) const GIVEN: &str = "region";
/// How the names of a hierarchy's columns end, the coarsest first.
const LEVELS: [&str; 3] = ["_coarse", "", "_fine"];

impl Coloring {
    /// The columns that a page offers, which starts with the first. Further features come last, since a page keeps
    /// columns in order for as long as they fit.
    pub fn page_columns(&self) -> Vec<Colors> {
        let is_label = |color: &&Colors| self.labels.iter().any(|label| label.name == color.name);
        // One color would be the same in each panel.
        let leading = self.colors.first().or(self.split.as_ref().and(self.panel_colors().first()));
        let first = leading.into_iter().chain(self.colors.iter().filter(is_label)).chain(self.labels.first());
        let [time, track] = self.timing();
        let roles = Vec::from_iter([&self.split, &time, &track].into_iter().flatten());
        let mut columns = Vec::<Colors>::new();
        for column in first.chain(roles.iter().copied()).chain(&self.labels).chain(&self.colors) {
            // A role decides whether a column is classes or numbers.
            let is_retyped =
                |own: &&&Colors| own.name == column.name && own.codes().is_some() != column.codes().is_some();
            let (column, name) =
                (*roles.iter().find(is_retyped).unwrap_or(&column), self.page_name(&column.name));
            if columns.iter().all(|known| known.name != name) {
                columns.push(column.clone());
                columns.last_mut().into_iter().for_each(|column| column.name.clone_from(&name));
                columns.extend(self.unnamed.iter().find(|own| own.name == column.name).cloned());
            }
        }
        columns.iter_mut().for_each(|column| self.clusters.attach(column));
        columns
    }

    /// The columns of the times and of the tracks. A label that holds the times lends them its name.
    fn timing(&self) -> [Option<Colors>; 2] {
        let Some(timeline) = &self.timeline else { return [None, None] };
        let times = timeline.times();
        let holds_them = |column: &&Colors| match &column.values {
            Values::Numbers(numbers) => numbers == times,
            Values::Classes { names, codes } => {
                let number = |&code: &u32| names.get(code as usize)?.parse::<f64>().ok();
                codes.iter().map(number).eq(times.iter().copied().map(Some))
            }
            _ => false,
        };
        let is_free = |name: &String| self.labels.iter().all(|label| label.name != *name);
        let mut free = (0..).map(|count| format!("time{}", "′".repeat(count))).filter(is_free);
        let name =
            self.labels.iter().find(holds_them).map(|label| label.name.clone()).or_else(|| free.next());
        let tracks = |Labels { name, classes, codes }: &Labels| {
            Colors::new(name, Values::Classes { names: classes.clone(), codes: codes.clone() })
        };
        [name.map(|name| Colors::new(name, Values::Numbers(times.to_vec()))), timeline.tracks().map(tracks)]
    }

    /// A page with its `columns` and its look, and nothing else yet.
    pub fn page<'a>(&self, columns: &'a [Colors]) -> Page<'a> {
        let name = |column: &Option<Colors>| column.as_ref().map(|column| self.page_name(&column.name));
        let (split, [time, track]) = (name(&self.split), self.timing().each_ref().map(name));
        // Names that have another part to play are not edited.
        let given = Some(GIVEN.to_string()).filter(|_| self.has_given);
        let given = given.clone().filter(|_| ![&split, &time, &track].contains(&&given));
        let (roles, hierarchies) = (Roles { given, split, time, track }, self.hierarchies(columns));
        Page { columns, roles, hierarchies, look: self.look.clone(), ..Page::default() }
    }

    /// The page has the clusters besides the user's names for them, since those may join several.
    fn page_name(&self, name: &str) -> String {
        if self.unnamed.iter().any(|own| own.name == name) { format!("named {name}") } else { name.into() }
    }

    /// The levels of each set of clusters: first with the user's names where a level has any, and then without.
    fn hierarchies(&self, columns: &[Colors]) -> Vec<Vec<String>> {
        let has_classes =
            |name: &String| columns.iter().any(|own| own.name == *name && own.codes().is_some());
        let mut all = Vec::new();
        for Colors { name, .. } in self.labels.iter().filter(|own| has_classes(&own.name)) {
            let levels = Vec::from_iter(LEVELS.iter().map(|end| format!("{name}{end}")).filter(has_classes));
            if levels.len() > 1 || name == COLUMN {
                all.extend([levels.iter().map(|level| self.page_name(level)).collect(), levels]);
            }
        }
        all.dedup();
        all
    }
}
