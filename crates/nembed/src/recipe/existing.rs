//! The fit that a map from elsewhere stands for.

use super::fit::Fit;
use super::method::Method;
use crate::{Map, Neighbors, Observer, Result, Samples};

impl Method {
    /// The fit of `samples` whose result is `map`, which these settings made earlier. No point moves, so a model
    /// of it places new samples on that very map. `lists` are as for [`Method::fit_with_neighbors`].
    pub fn fit_to_map<'a>(
        &self,
        samples: Samples<'a>,
        map: &Map,
        lists: Option<&Neighbors>,
        observer: &dyn Observer,
    ) -> Result<Fit<'a>> {
        let (rows, dims) = (samples.data.rows(), self.common().dims);
        ensure!(
            (map.rows(), map.cols()) == (rows, dims),
            "the map is {} × {}, not {rows} × {dims}",
            map.rows(),
            map.cols()
        )?;
        Ok(Fit { timings: Vec::new(), ..self.fit_by(samples, lists, Some(map), observer)? })
    }
}
