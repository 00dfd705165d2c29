//! The fit that a map from elsewhere stands for.

use std::borrow::Cow;

use super::common::KEPT_NEIGHBORS;
use super::fit::Fit;
use super::method::Method;
use crate::layout::Run;
use crate::search::Isolation;
use crate::{Error, Map, Neighborhood, Neighbors, Observer, Result, Samples, Start, with_threads};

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
        if (map.rows(), map.cols()) != (rows, dims) {
            return Err(Error::Input(format!(
                "the map is {} × {}, not {rows} × {dims}",
                map.rows(),
                map.cols()
            )));
        }
        with_threads(self.common().threads, || {
            let (points, count) = (self.points(samples, observer)?, self.neighbor_count());
            let Neighborhood { points, neighbors } = match lists {
                Some(lists) => Neighborhood::from_lists(points, lists, count, self.common().seed, observer)?,
                None => self.neighborhood(points, observer)?,
            };
            let method = self.suited_to(&points, observer)?;
            let (kept, isolation) =
                (neighbors.truncated(KEPT_NEIGHBORS), Isolation::new(&neighbors, points.count()));
            let graph =
                method.supervised(method.affinities(&points, neighbors, observer)?, &points, observer)?;
            let (positions, recipe) = (map.gather(&points.copies.first_row), method.recipe());
            let objective = recipe.objective()?;
            let measured = Run::new(&graph, &positions, &objective, &recipe.optimizer())?.stop(observer)?;
            Ok(Fit {
                map: points.copies.expand(&positions),
                method,
                start: Start::Given,
                iterations: 0,
                loss: measured.loss,
                history: Vec::new(),
                partition: measured.partition,
                graph,
                neighborhood: Neighborhood { points, neighbors: Cow::Owned(kept) },
                timings: Vec::new(),
                positions,
                isolation,
            })
        })
    }
}
