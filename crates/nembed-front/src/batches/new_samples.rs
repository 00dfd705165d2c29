//! The batches of samples that are placed on a model.

use nembed::space::BETWEEN_COLUMNS;
use nembed::{Data, Model, Observer, Points, Result, Silent};

use crate::input::Input;
use crate::words::listed;

/// The columns that `model` was corrected for. New samples that have them all are given no other batches.
pub fn columns_of(model: &Model) -> Vec<String> {
    let batches = model.annotations().batches.iter().filter(|_| model.space().is_corrected());
    batches.flat_map(|batches| batches.name.split(BETWEEN_COLUMNS)).map(Into::into).collect()
}

/// What `model` does about the batches of `new` samples, or about samples that have none, if there is something to say.
pub fn treatment(model: &Model, new: Option<&Input>) -> Option<String> {
    let Some((input, batches)) = new.and_then(|input| Some((input, input.batches.as_ref()?))) else {
        let name = &model.annotations().batches.as_ref().filter(|_| model.space().is_corrected())?.name;
        return Some(format!(
            "the map was corrected for {name}, and the new samples were given no batch, so each is corrected as one of the \
             model's batch that it is most like; if they are of another, give `batch`"
        ));
    };
    // The placement itself reports what is wrong with the samples.
    let values = input.data.whole().ok()?;
    let found = in_model_order(model, input, &values)
        .and_then(|data| model.points().known_batches(&data, batches))
        .ok()?;
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (name, found) in batches.classes.iter().zip(found) {
        match found.and_then(|code| model.annotations().batches.as_ref()?.classes.get(code as usize)) {
            Some(known) if known == name => old.push(name.clone()),
            Some(known) => old.push(format!("{name} (there {known})")),
            None => new.push(name.clone()),
        }
    }
    let parts = [(old, "corrected as in the model"), (new, "corrected as measured on the new samples")];
    let parts = parts.iter().filter(|part| !part.0.is_empty()).map(|(names, how)| match &names[..] {
        [only] => format!("the batch {only} is {how}"),
        _ => format!("the batches {} are {how}", listed(names)),
    });
    Some(parts.collect::<Vec<_>>().join("; "))
}

/// The points of the new samples in `input`, as `model` places them.
pub fn new_points(model: &Model, input: &Input, observer: &dyn Observer) -> Result<Points<'static>> {
    let values = input.data.whole()?;
    let (data, seed) = (in_model_order(model, input, &values)?, model.method().common().seed);
    let smoothed = input.timeline.as_ref().map(|timeline| model.space().smoothed(&data, timeline, observer));
    let data = smoothed.transpose()?.unwrap_or(data.view());
    Ok(model.points().of_new(&data, input.batches.as_ref(), seed, observer)?.into_owned())
}

/// The `values` of new samples with the features of `model` in its order, and without gaps.
fn in_model_order<'d>(model: &Model, input: &Input, values: &'d Data) -> Result<Data<'d>> {
    let features = match input.features()? {
        Some(names) => model.match_features(&names, &Silent)?,
        None => model.match_positions(input.data.cols()),
    };
    let data = features.apply(values)?;
    match model.space().table().filter(|table| table.medians.len() == data.cols()) {
        Some(table) => table.fill(data),
        None => Ok(data),
    }
}
