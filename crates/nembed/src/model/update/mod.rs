//! Letting new samples join a map. They attract each other as in a fit, and the old points stay.

mod start;

use std::sync::Arc;

use super::fitted::Model;
use crate::layout::Run;
use crate::samples::{Copies, Labels, RowTable, UNLABELED};
use crate::search::{Geometry, Index, finite_mean};
use crate::{Data, Graph, Map, Neighbors, Observer, Points, Result, with_threads};

/// New points start near their places, so they need no more steps than the shortest fit takes.
const STEPS: usize = 200;

impl Model {
    /// The model with the rows of `data` as further samples, after the old ones, whose positions stay as they are.
    ///
    /// Unlike placed samples, these attract each other, so a new kind forms an island. They have no labels, and
    /// the space learns nothing from them but the effect of a new batch. A copy of an old row gets its position. `data` and
    /// `batches` are as for [`crate::Placer::place_batches`], and with `any_values` there is no [`crate::Error::Kind`].
    pub fn updated(
        &self,
        data: &Data,
        batches: Option<&Labels>,
        any_values: bool,
        observer: &dyn Observer,
    ) -> Result<Self> {
        self.check()?;
        if !matches!(self.points().geometry(), Geometry::Features(_)) {
            bail!("a map of precomputed distances cannot be updated; fit it again on all the samples");
        }
        if self.annotations().timeline.is_some() {
            bail!("a map of samples in time cannot be updated; fit it again on all the tracks");
        }
        with_threads(None, || {
            let rows = self.points().locate(data, batches, any_values, self.seed(), observer)?;
            let (points, newcomers) = self.joined(&rows, observer)?;
            let (positions, isolation) = (self.positions.clone(), self.isolation.clone());
            let mut model = Self::from_parts(points, positions, isolation, self.record.clone());
            model.notes.clone_from(&self.notes);
            if newcomers.count() > 0 {
                model.arrange(&newcomers, observer)?;
            }
            Ok(model)
        })
    }

    /// The points with `rows` as further samples, and those of the rows that became new points.
    fn joined(&self, rows: &Points, observer: &dyn Observer) -> Result<(Points<'static>, Points<'static>)> {
        let (old, merges) = (self.points(), !self.method().common().preparation.keep_copies);
        let copies = if merges { rows.find_copies() } else { Copies::none(rows.count()) };
        let (known, mut fresh) =
            (merges.then(|| RowTable::new(&old.matrix, old.space.metric().compares_sets(), &[])), Vec::new());
        let point_of_distinct = Vec::from_iter(copies.first_row.iter().map(|&row| {
            known.as_ref().and_then(|known| old.find(known, rows, row as usize)).unwrap_or_else(|| {
                fresh.push(row);
                (old.count() + fresh.len() - 1) as u32
            })
        }));
        let mut point_of_row = old.copies.point_of_row.clone();
        point_of_row.extend(copies.point_of_row.iter().map(|&distinct| point_of_distinct[distinct as usize]));

        let (mut annotations, samples) = (self.annotations().clone(), point_of_row.len());
        if let Some(batches) = &rows.annotations.batches {
            // Its classes begin with the model's, or with one for all the samples of a model that had none.
            let earlier = annotations.batches.map_or_else(|| vec![0; old.samples()], |earlier| earlier.codes);
            annotations.batches =
                Some(Labels { codes: [earlier, batches.codes.clone()].concat(), ..batches.clone() });
        }
        for labels in
            annotations.labels.iter_mut().chain(&mut annotations.batches).chain(&mut annotations.preserved)
        {
            labels.codes.resize(samples, UNLABELED);
        }
        annotations.target =
            annotations.target.map(|target| target.gather(&Vec::from_iter(0..samples as u32)));
        let newcomers = rows.gather(&fresh);
        let points = Points {
            copies: Copies::from_points(point_of_row)?.into(),
            annotations: Arc::new(annotations),
            space: Arc::clone(&rows.space),
            ..old.followed_by(&newcomers)?.with_hubness(self.seed(), observer)?
        };
        Ok((points, newcomers))
    }

    /// Gives the last points, which are `newcomers`, what the others have.
    fn arrange(&mut self, newcomers: &Points, observer: &dyn Observer) -> Result<()> {
        let (old, count) = (self.positions.rows(), self.points().count());
        let k = self.method().affinity_neighbors_among(count).unwrap_or(count).min(count - 1);
        let index = Index::new(self.points(), self.method().common().search, self.seed(), observer)?;
        let lists = others(&index.query(newcomers, k.max(self.isolation.neighbors) + 1, observer)?, old);
        drop(index);
        let start = start::layout(self.points(), &self.positions, &lists, self.seed(), observer)?;
        let graph =
            Graph::of_newcomers(lists.truncated(k), &self.isolation.means, &self.method().affinity())?;
        let (objective, optimizer) =
            (self.method().objective()?.unpenalized(), self.method().optimizer().continued(STEPS));
        let layout = Run::beside(old, &graph, &start, &objective, &optimizer)?.complete(observer)?;

        let moved = &layout.map.values()[self.positions.values().len()..];
        self.positions = Map::new(count, self.dims(), [self.positions.values(), moved].concat())?;
        self.record.partition = layout.partition;
        let isolation = |row| finite_mean(lists.row(row).1[..self.isolation.neighbors].iter().copied());
        let means = Vec::from_iter((0..lists.rows()).map(isolation));
        self.isolation.means.extend(means);
        Ok(())
    }
}

/// The lists of the points from `first` on, each without its own point or else its farthest.
fn others(found: &Neighbors, first: usize) -> Neighbors {
    let k = found.k - 1;
    let (indices, distances) = (0..found.rows())
        .flat_map(|row| {
            let (points, distances) = found.row(row);
            points.iter().zip(distances).filter(move |pair| *pair.0 as usize != first + row).take(k)
        })
        .unzip();
    Neighbors { k, indices, distances }
}
