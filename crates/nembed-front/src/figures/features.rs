//! An input's features, on the scale on which people read them.

use nembed::space::Preprocess;
use nembed::{Data, Method, Metric};
use nembed_plot::{Column as Colors, Values};

use crate::input::Input;
use crate::markers::{are_normalized, feature_values};
use crate::preparation::Kind;

/// The features that can color a map.
pub struct Features<'a> {
    names: Option<&'a [String]>,
    aliases: Option<&'a [String]>,
    /// Counts as they are, and intensities after their log or arcsinh.
    pub(super) values: Data<'a>,
    /// What brings each sample's counts to the median depth.
    factors: Option<Vec<f64>>,
    /// Whether a zero means that nothing was found.
    pub(super) has_absences: bool,
    unit: &'static str,
}

impl<'a> Features<'a> {
    /// The features of `input` as `method` maps it; `None` if it holds distances.
    pub fn of(input: &'a Input, method: &Method) -> Option<Self> {
        if method.metric() == Metric::Precomputed {
            return None;
        }
        let preprocess = method.common().preparation.preprocess;
        let factors = are_normalized(input, method).then(|| depth_factors(&input.data));
        let (has_absences, unit) = match preprocess {
            _ if factors.is_some() => (true, "log(1 + normalized count)"),
            Preprocess::Arcsinh { .. } => (false, "arcsinh of the intensity"),
            Preprocess::Log => (false, "log2 of the intensity"),
            _ => (Kind::of(&input.data) == Kind::LogNormalized, ""),
        };
        let (names, aliases, values) = (
            input.feature_names,
            input.feature_aliases,
            feature_values(&input.data, &method.common().preparation),
        );
        Some(Self { names, aliases, values, factors, has_absences, unit })
    }

    pub(super) fn count(&self) -> usize {
        self.values.cols()
    }

    /// A feature without a name is called as on the page.
    pub(super) fn name(&self, col: usize) -> String {
        self.names.map_or_else(|| format!("feature {col}"), |names| names[col].clone())
    }

    /// The features whose name, or else whose alias, `fits`.
    pub(super) fn find(&self, fits: &dyn Fn(&str) -> bool) -> Vec<usize> {
        let named: Vec<usize> = (0..self.count()).filter(|&col| fits(&self.name(col))).collect();
        let aliased = self.aliases.unwrap_or_default().iter().enumerate().filter(|(_, alias)| fits(alias));
        if named.is_empty() { aliased.map(|(col, _)| col).collect() } else { named }
    }

    /// Calls `visit` with the row, the place in `cols` and the value of each entry of `cols` that is not zero.
    pub(super) fn for_each(&self, cols: &[usize], visit: &mut dyn FnMut(usize, usize, f64)) {
        let mut places = vec![Vec::new(); self.count()];
        cols.iter().enumerate().for_each(|(place, &col)| places[col].push(place));
        for row in 0..self.values.rows() {
            self.values.for_each_nonzero(row, |col, value| {
                places[col].iter().for_each(|&place| visit(row, place, value))
            });
        }
    }

    /// `value` of the sample `row`, as it is shown.
    pub(super) fn level(&self, row: usize, value: f64) -> f64 {
        self.factors.as_ref().map_or(value, |factors| (value * factors[row]).ln_1p())
    }

    /// Each sample's value of each of `cols`.
    pub(super) fn columns(&self, cols: &[usize]) -> Vec<Vec<f64>> {
        let mut columns = vec![vec![0.0; self.values.rows()]; cols.len()];
        self.for_each(cols, &mut |row, place, value| columns[place][row] = value);
        columns
    }

    /// The `values` of the feature `col` as colors.
    pub(super) fn colors(&self, col: usize, values: &[f64]) -> Colors {
        let levels = values.iter().enumerate().map(|(row, &value)| self.level(row, value)).collect();
        let mut colors = Colors::new(
            self.name(col),
            if self.has_absences { Values::Levels(levels) } else { Values::Numbers(levels) },
        );
        colors.unit = self.unit.into();
        colors
    }
}

/// The median depth of the samples that have counts, over each sample's own.
fn depth_factors(counts: &Data) -> Vec<f64> {
    let mut depths = vec![0.0; counts.rows()];
    depths
        .iter_mut()
        .enumerate()
        .for_each(|(row, depth)| counts.for_each_nonzero(row, |_, count| *depth += count));
    let mut sorted: Vec<f64> = depths.iter().copied().filter(|&depth| depth > 0.0).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let median =
        sorted.get(sorted.len() / 2).map_or(1.0, |upper| upper.midpoint(sorted[(sorted.len() - 1) / 2]));
    depths.into_iter().map(|depth| if depth > 0.0 { median / depth } else { 0.0 }).collect()
}
