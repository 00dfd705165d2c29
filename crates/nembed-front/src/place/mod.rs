//! The whole job of placing new samples on a map, or of letting them join it.

mod learning;
mod summary;

use nembed::model::{FALSE_ALARMS, FeatureMatch, Transferred};
use nembed::{Data, Error, Map, Metric, Model, Observer, Result};
use nembed_io::{Column, Values};

pub use self::summary::NovelCount;
use crate::batches;
use crate::input::Input;
use crate::missing::{Gaps, has_empty_cells};
use crate::reference::Reference;

/// The name of the column that says how novel each sample is.
pub const NOVELTY: &str = "novelty";
/// The name of the column that says which samples are of a kind that the model lacks.
pub const IS_NOVEL: &str = "is_novel";

/// What is asked of a placement.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wishes<'a> {
    /// Whether to allow normalized values on a map of raw counts, or raw counts on a map of normalized values.
    pub any_values: bool,
    /// Whether the new samples attract each other and join the model. They must then come as one block.
    pub update: bool,
    /// Whether to spare the work of the novelty and the labels.
    pub positions_only: bool,
    /// The share of ordinary samples that may be called novel, if not [`FALSE_ALARMS`].
    pub false_alarms: Option<f64>,
    /// The new samples' labels, which an update learns.
    pub labels: &'a [Column],
}

/// Where new samples lie, and what their neighbors say about them.
#[derive(Debug)]
pub struct Placed {
    /// The new samples' positions.
    pub map: Map,
    /// How unlike the training samples each is; empty if only positions were asked for.
    pub novelty: Vec<f32>,
    /// Whether each seems to be of a kind that the model lacks; empty if only positions were asked for.
    pub is_novel: Vec<bool>,
    /// How many samples are novel, of this block and those before it.
    pub novel_count: NovelCount,
    /// The vote for each column of the model's labels; empty if only positions were asked for.
    pub labels: Vec<Transferred>,
    /// After an update, the model of the old and the new samples.
    pub grown: Option<Model>,
}

/// Places the samples of `input` on the map of `reference`. Whatever is assumed reaches `observer` as a notice.
pub fn place(
    reference: &Reference,
    input: &Input,
    wishes: Wishes,
    observer: &dyn Observer,
) -> Result<Placed> {
    let mut placing = Placing::new(reference, input, wishes, observer)?;
    let placed = placing.block(input, observer)?;
    placing.filling().inspect(|words| observer.notice(&format!("missing values: {words}")));
    Ok(placed)
}

/// [`place`], for samples that come in blocks with the same features.
pub struct Placing<'a> {
    reference: &'a Reference,
    wishes: Wishes<'a>,
    features: FeatureMatch,
    filled: usize,
    novel_count: NovelCount,
}

impl<'a> Placing<'a> {
    /// Finds the model's features among those of the `first` block, and says what is assumed about all blocks.
    pub fn new(
        reference: &'a Reference,
        first: &Input,
        wishes: Wishes<'a>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let model = reference.model();
        if first.batches.is_none() {
            batches::treatment(model, None).inspect(|words| observer.notice(words));
        }
        let features = match first.features()? {
            Some(names) => model.match_features(&names, observer)?,
            None => {
                let has_names = model.feature_names().is_some_and(|names| !are_positions(names));
                if has_names && model.method().metric() != Metric::Precomputed && reference.is_first_unnamed()
                {
                    observer.notice(
                        "the new samples' features have no names, so they are matched by position, in the \
                         model's order",
                    );
                }
                model.match_positions(first.data.cols())
            }
        };
        let novel_count = NovelCount::new(wishes.false_alarms.unwrap_or(FALSE_ALARMS));
        Ok(Self { reference, wishes, features, filled: 0, novel_count })
    }

    /// Places one block. An error about a value gives its place in that block.
    pub fn block(&mut self, input: &Input, observer: &dyn Observer) -> Result<Placed> {
        let whole = input.data.whole()?;
        let data = self.without_gaps(self.features.apply(&whole)?, input)?;
        let data = in_time(self.reference.model(), &data, input, observer)?;
        self.place(&data, input, observer).map_err(|mut error| {
            if let Error::Value { feature, .. } = &mut error {
                *feature = self.features.column_of(*feature).unwrap_or(*feature);
            }
            error
        })
    }

    /// What became of the gaps in the blocks so far, if they had any.
    pub fn filling(&self) -> Option<String> {
        (self.filled > 0)
            .then(|| format!("{} filled, each with its feature's median in the model's input", self.filled))
    }

    /// How many samples of the blocks so far are novel.
    pub fn novel_count(&self) -> NovelCount {
        self.novel_count
    }

    /// The medians are the model's, so that a sample's position does not depend on the others.
    fn without_gaps<'d>(&mut self, data: Data<'d>, input: &Input) -> Result<Data<'d>> {
        let is_table = input.dataset.is_some_and(|dataset| has_empty_cells(dataset.format));
        let may_have_gaps = is_table || self.features.leaves_gaps();
        let table = self.reference.model().space().table();
        let Some(table) = table.filter(|table| may_have_gaps && table.medians.len() == data.cols()) else {
            return Ok(data);
        };
        let Some(gaps) = Gaps::of(&data.view().into())? else { return Ok(data) };
        gaps.check_samples(data.cols(), input.sample_names)?;
        self.filled += gaps.count();
        table.fill(data)
    }

    fn place(&mut self, data: &Data, input: &Input, observer: &dyn Observer) -> Result<Placed> {
        let (model, batches) = (self.reference.model(), input.batches.as_ref());
        let Wishes { any_values, update, positions_only, false_alarms, labels } = self.wishes;
        let given = learning::classes(labels, data.rows())?;
        let placer = || -> Result<_> {
            let placer =
                self.reference.placer(observer)?.with_false_alarms(false_alarms.unwrap_or(FALSE_ALARMS))?;
            Ok(if any_values { placer.any_values() } else { placer })
        };
        let found =
            (!positions_only).then(|| placer()?.place_batches(data, batches, observer)).transpose()?;
        let grow =
            || learning::learned(model.updated(data, batches, any_values, observer)?, &given, observer);
        let grown = update.then(grow).transpose()?;
        found.iter().for_each(|found| self.novel_count.add(found));
        let (frozen, novelty, is_novel, labels) = found
            .map(|found| (Some(found.map), found.novelty, found.is_novel, found.labels))
            .unwrap_or_default();
        let map = match (&grown, frozen) {
            (Some(grown), _) => {
                grown.map().select_rows(&Vec::from_iter(model.samples() as u32..grown.samples() as u32))?
            }
            (None, Some(map)) => map,
            (None, None) => placer()?.transform(data, batches, observer)?,
        };
        Ok(Placed { map, novelty, is_novel, novel_count: self.novel_count, labels, grown })
    }
}

/// The `counts` of new samples, smoothed as those of `model` were if `input` says when they were taken.
fn in_time<'d>(model: &Model, counts: &'d Data, input: &Input, observer: &dyn Observer) -> Result<Data<'d>> {
    match (&input.timeline, &model.annotations().timeline) {
        (Some(timeline), Some(_)) => model.space().smoothed(counts, timeline, observer),
        (Some(_), None) => {
            Err(Error::setting("time", "has no effect on a map that was made without it; leave it out"))
        }
        (None, _) => Ok(counts.view()),
    }
}

/// Whether `names` only count the features, as those of a column of vectors or of a frame that was made of an array do.
fn are_positions(names: &[String]) -> bool {
    let stem = names.first().and_then(|name| name.strip_suffix("[0]"));
    let counted = |place: usize| stem.map_or(place.to_string(), |stem| format!("{stem}[{place}]"));
    names.iter().enumerate().all(|(place, name)| *name == counted(place))
}

impl Placed {
    /// Each sample's novelty, whether it is novel, and for each column of `model`'s labels its likeliest one and the
    /// confidence in it.
    pub fn columns(&self, model: &Model) -> Vec<Column> {
        let numbers =
            |name, values: &[f32]| Column::numbers(name, values.iter().copied().map(f64::from).collect());
        let transferred = model.labels().iter().zip(&self.labels).flat_map(|(labels, found)| {
            let class = |&code: &u32| labels.classes.get(code as usize).cloned().unwrap_or_default();
            [
                Column::text(format!("predicted_{}", labels.name), found.codes.iter().map(class).collect()),
                numbers(format!("{}_confidence", labels.name), &found.confidence),
            ]
        });
        let is_novel =
            Column::new(IS_NOVEL, Values::Booleans(self.is_novel.iter().copied().map(Some).collect()));
        [numbers(NOVELTY.into(), &self.novelty), is_novel].into_iter().chain(transferred).collect()
    }
}
