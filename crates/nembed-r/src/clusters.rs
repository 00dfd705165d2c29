//! Clusters, and their table.

use nembed::cluster::COLUMN;
use nembed::{Hierarchy, Observer, Result};
use nembed_front::Input;
use nembed_front::clusters::{self, Review};
use nembed_io::Column;

use crate::answer::Answer;
use crate::given::Given;
use crate::held::{Held, held};
use crate::input::Source;

fn found(given: &Given, observer: &dyn Observer) -> Result<Hierarchy> {
    let reference = &held(given).reference;
    let (model, resolution) = (reference.model(), given["resolution"].some().map(Given::number));
    let graph = reference.graph(|| Ok(None), observer)?;
    Hierarchy::find(model.points(), graph, resolution, model.method().common().seed, observer)
}

/// A copy of the model that has the levels among its labels.
pub fn find(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let (Held { reference, history, .. }, hierarchy) = (held(given), found(given, observer)?);
    let reference = reference.with_clusters(&hierarchy)?;
    Ok(Held { reference, clusters: hierarchy.into(), history: history.clone() }.into_answer())
}

/// The review of the model's clusters. A model that was read back finds them again.
pub fn review<'a>(given: &'a Given, observer: &dyn Observer) -> Result<Review<'a>> {
    let Held { reference, clusters, .. } = held(given);
    let hierarchy = match clusters.get() {
        Some(hierarchy) => hierarchy,
        None => found(given, observer).map(|hierarchy| clusters.get_or_init(|| hierarchy))?,
    };
    Review::new(
        hierarchy,
        (reference.model().points(), reference.graph(|| Ok(None), observer)?),
        &[],
        observer,
    )
}

/// The table of `review`, with the model's other labels.
pub fn columns(
    given: &Given,
    review: &Review,
    input: Option<&Input>,
    observer: &dyn Observer,
) -> Result<Vec<Column>> {
    let model = held(given).reference.model();
    let others = model.labels().iter().filter(|labels| !clusters::is_level(&labels.name, COLUMN));
    review.table(&Vec::from_iter(others.cloned()), (input, model.method()), observer)
}

pub fn table(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let metric = held(given).reference.model().method().metric();
    let source =
        given["input"].some().map(|input| Source::read(input, metric, None, observer)).transpose()?;
    let input = source.as_ref().map(Source::input).transpose()?;
    columns(given, &review(given, observer)?, input.as_ref(), observer).map(Into::into)
}
