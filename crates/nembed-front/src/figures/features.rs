//! An input's features, on the scale on which people read them.

use std::borrow::Cow;

use nembed::explain::{Contrast, Words};
use nembed::{Blocks, Method, Metric, Observer, Result};
use nembed_io::Column;
use nembed_plot::{Column as Colors, Values, are_named};

use crate::depths::Depths;
use crate::input::Input;
use crate::markers::{contrast, feature_values, texts, unit};

/// The features that can color a map.
pub struct Features<'a> {
    input: &'a Input<'a>,
    names: Option<Cow<'a, [String]>>,
    aliases: Option<&'a [String]>,
    /// How they are ranked.
    pub(super) contrast: Contrast,
    /// Counts as they are, and intensities after their log or arcsinh.
    pub(super) values: Blocks<'a>,
    /// What brings each sample's counts to the median depth.
    factors: Option<Vec<f64>>,
    unit: &'static str,
}

impl<'a> Features<'a> {
    /// The features of `input` as `method` maps it; `None` if it holds distances.
    pub fn of(input: &'a Input, method: &Method) -> Result<Option<Self>> {
        if method.metric() == Metric::Precomputed {
            return Ok(None);
        }
        let contrast = contrast(input, method);
        let factors = contrast.is_ratio().then(|| depth_factors(&input.data)).transpose()?;
        let unit =
            if factors.is_some() { "log(1 + normalized count)" } else { unit(&method.common().preparation) };
        let (names, aliases, values) = (
            input.feature_names.map(Cow::from),
            input.feature_aliases,
            feature_values(&input.data, &method.common().preparation)?,
        );
        Ok(Some(Self { input, names, aliases, contrast, values, factors, unit }))
    }

    /// The words of the texts, if those are the markers because the features have no names that tell anything.
    pub(super) fn words(&self, observer: &dyn Observer) -> Result<Option<Self>> {
        let Some(texts) =
            (!are_named(self.names.as_deref(), self.contrast)).then(|| texts(self.input)).flatten()
        else {
            return Ok(None);
        };
        let (Words { data: values, names, .. }, contrast) =
            (Words::of(&texts, observer)?, Contrast::WordRatio);
        Ok(Some(Self {
            names: Some(names.into()),
            aliases: None,
            contrast,
            values: values.into(),
            factors: None,
            unit: "",
            ..*self
        }))
    }

    /// Whether a zero means that nothing was found.
    pub(super) fn has_absences(&self) -> bool {
        self.contrast.has_absences()
    }

    /// Whether they are counts, which have depths.
    pub(super) fn have_depths(&self) -> bool {
        self.factors.is_some()
    }

    /// The columns of depths.
    pub(super) fn depths(&self) -> Result<[Column; 2]> {
        Depths::of(&self.values).map(Depths::columns)
    }

    pub(super) fn count(&self) -> usize {
        self.values.cols()
    }

    /// A feature without a name is called as on the page.
    pub(super) fn name(&self, col: usize) -> String {
        self.names.as_ref().map_or_else(|| format!("feature {col}"), |names| names[col].clone())
    }

    /// The features whose name, or else whose alias, `fits`.
    pub(super) fn find(&self, fits: &dyn Fn(&str) -> bool) -> Vec<usize> {
        let named: Vec<usize> = (0..self.count()).filter(|&col| fits(&self.name(col))).collect();
        let aliased = self.aliases.unwrap_or_default().iter().enumerate().filter(|(_, alias)| fits(alias));
        if named.is_empty() { aliased.map(|(col, _)| col).collect() } else { named }
    }

    /// Calls `visit` with the row, the place in `cols` and the value of each entry of `cols` that is not zero.
    pub(super) fn for_each(&self, cols: &[usize], visit: &mut dyn FnMut(usize, usize, f64)) -> Result<()> {
        let mut places = vec![Vec::new(); self.count()];
        cols.iter().enumerate().for_each(|(place, &col)| places[col].push(place));
        self.values.for_each_row(|row, block, own| {
            block.for_each_nonzero(own, |col, value| {
                places[col].iter().for_each(|&place| visit(row, place, value))
            });
        })
    }

    /// `value` of the sample `row`, as it is shown.
    pub(super) fn level(&self, row: usize, value: f64) -> f64 {
        self.factors.as_ref().map_or(value, |factors| (value * factors[row]).ln_1p())
    }

    /// Each sample's value of each of `cols`.
    pub(super) fn columns(&self, cols: &[usize]) -> Result<Vec<Vec<f64>>> {
        let mut columns = vec![vec![0.0; self.values.rows()]; cols.len()];
        self.for_each(cols, &mut |row, place, value| columns[place][row] = value)?;
        Ok(columns)
    }

    /// The `values` of the feature `col` as colors.
    pub(super) fn colors(&self, col: usize, values: &[f64]) -> Colors {
        let levels = values.iter().enumerate().map(|(row, &value)| self.level(row, value)).collect();
        let mut colors = Colors::new(
            self.name(col),
            if self.has_absences() { Values::Levels(levels) } else { Values::Numbers(levels) },
        );
        colors.unit = self.unit.into();
        colors
    }
}

/// The median depth of the samples that have counts, over each sample's own.
fn depth_factors(counts: &Blocks) -> Result<Vec<f64>> {
    let depths = Depths::of(counts)?.totals;
    let mut sorted: Vec<f64> = depths.iter().copied().filter(|&depth| depth > 0.0).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let median =
        sorted.get(sorted.len() / 2).map_or(1.0, |upper| upper.midpoint(sorted[(sorted.len() - 1) / 2]));
    Ok(depths.into_iter().map(|depth| if depth > 0.0 { median / depth } else { 0.0 }).collect())
}
