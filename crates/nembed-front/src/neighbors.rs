//! Each sample's nearest others, as a job of its own.

use nembed::search::Index;
use nembed::space::Preparation;
use nembed::{Method, Neighbors, Observer, Points, Result, Samples};

use crate::input::Input;

/// The `k` neighbors of every row of `input` under the metric of `method`, with distances in the input's units.
pub fn neighbors(method: &Method, input: &Input, k: usize, observer: &dyn Observer) -> Result<Neighbors> {
    let (common, data) = (method.common(), input.data.whole()?);
    let apart = Preparation { keep_copies: true, ..Preparation::default() };
    let points = Points::fit(Samples::new(data.view()), &apart, method.metric(), common.seed, observer)?;
    let found = Index::new(&points, common.search, common.seed, observer)?.neighbors(k, observer)?;
    Ok(points.in_input_units(found, &data))
}
