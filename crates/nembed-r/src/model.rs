//! Fitting, and the jobs of a fitted model.

use std::path::Path;

use nembed::samples::Labels;
use nembed::{Error, Fit, Model, Neighbors, Observer, Result, Silent};
use nembed_front::anndata::connectivities;
use nembed_front::batches::{self, export};
use nembed_front::{Extras, Wishes, labels};
use nembed_io::Column;
use rayon::prelude::*;

use crate::answer::{Answer, list};
use crate::given::Given;
use crate::held::{Held, held};
use crate::input::Source;
use crate::settings;

pub fn open(given: &Given) -> Result<Answer> {
    let held = Held::new(Model::from_bytes(given["bytes"].bytes())?.into(), Vec::new());
    Ok(if given["only_handle"].is_true() { Answer::holding(held) } else { held.into_answer() })
}

/// Replaces the file at `path` with `bytes`, or leaves it as it was.
pub fn write(given: &Given) -> Result<Answer> {
    nembed_io::write_atomic(Path::new(given["path"].text()), given["bytes"].bytes(), Default::default())?;
    Ok(Answer::Null)
}

/// The model, and those results that only the fit has, if they are asked for.
pub fn fit(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let request = settings::request(given)?;
    let source = Source::read(&given["input"], request.method.metric(), None, observer)?;
    let labels = source.labels.iter().map(classes).collect::<Result<Vec<_>>>()?;
    let lists = given["neighbors"].some().map(|lists| {
        let distances = lists["distances"].reals().iter().map(|&distance| distance as f32);
        Neighbors::new(lists["k"].count(), lists["indices"].places(), distances.collect())
    });
    let (input, lists) = (source.input()?, lists.transpose()?);
    let fitted =
        nembed_front::fit(&request, &input, &Extras { neighbors: lists.as_ref(), map: None }, observer)?;
    let (fit, history) = (&fitted.fit, fitted.fit.history.clone());
    let extras = list! {
        graph: given["graph"].is_true().then(|| connectivities(fit)).transpose()?,
        costs: given["costs"].is_true().then(|| costs(fit)),
        radii: fitted.radii.as_ref().map(|radii| list! { input: &radii.input[..], map: &radii.map[..] }),
        history: list! {
            iteration: Vec::from_iter(history.iter().map(|cost| cost.iteration as f64)),
            loss: Vec::from_iter(history.iter().map(|cost| cost.loss)),
        },
    };
    let mut reference = fitted.into_reference()?;
    if !labels.is_empty() {
        let by_name =
            input.dataset.filter(|dataset| dataset.chosen_labels > 0).map(|_| reference.model().labels());
        reference = reference.with_labels([by_name.unwrap_or_default(), &labels].concat())?;
    }
    Ok(list! { model: Held::new(reference, history).into_answer(), extras: extras })
}

pub fn classes(column: &Column) -> Result<Labels> {
    let unfit = || Error::Input(format!("labels must be classes, and {:?} holds measurements", column.name));
    labels::classes(column).ok_or_else(unfit)
}

/// Each sample's part of t-SNE's divergence, Σⱼ pᵢⱼ ln(pᵢⱼ / qᵢⱼ) with qᵢⱼ = 1 / (Z (1 + dᵢⱼ²)). Copies share their point's.
fn costs(fit: &Fit) -> Vec<f64> {
    let (weights, copies) = (fit.graph.weights(), fit.neighborhood.points().copies());
    let (first_row, point_of_row) = (copies.first_row(), copies.point_of_row());
    let position = |point: usize| fit.map.row(first_row[point] as usize);
    let of_point = |point: usize| {
        let term = |(other, weight): (usize, f32)| {
            let square: f32 =
                position(point).iter().zip(position(other)).map(|(a, b)| (a - b) * (a - b)).sum();
            f64::from(weight) * (f64::from(weight * (1.0 + square)) * fit.partition.unwrap_or(f64::NAN)).ln()
        };
        weights.entries(point).filter(|edge| edge.1 > 0.0).map(term).sum()
    };
    let by_point: Vec<f64> = (0..first_row.len()).into_par_iter().map(of_point).collect();
    let mut sizes = vec![0.0; by_point.len()];
    point_of_row.iter().for_each(|&point| sizes[point as usize] += 1.0);
    point_of_row.iter().map(|&point| by_point[point as usize] / sizes[point as usize]).collect()
}

/// Places new samples, or with `update` gives the model that they have joined.
pub fn place(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let Held { reference, history, .. } = held(given);
    let model = reference.model();
    let source = Source::read(&given["input"], model.method().metric(), Some(model), observer)?;
    let wishes = Wishes {
        any_values: given["any_values"].is_true(),
        update: given["update"].is_true(),
        positions_only: given["positions_only"].is_true(),
        false_alarms: given["false_alarms"].some().map(Given::number),
        labels: &source.labels,
    };
    let input = source.input()?;
    let placed = nembed_front::place(reference, &input, wishes, observer)?;
    if let Some(grown) = placed.grown {
        return Ok(Held::new(grown.into(), history.clone()).into_answer());
    }
    if placed.novel_count.has_group() && !given["is_same_data"].is_true() {
        observer.notice(&placed.novel_count.to_string());
    }
    let latent = || export::latent(&batches::new_points(model, &input, &Silent)?);
    let votes = || model.labels().iter().zip(&placed.labels);
    Ok(list! {
        embedding: placed.map,
        novelty: &placed.novelty[..],
        is_novel: placed.is_novel,
        labels: Answer::named(
            votes().map(|(own, votes)| (&own.name, Answer::Factor(own.classes.clone(), votes.codes.clone())))
        ),
        confidence: Answer::named(votes().map(|(own, votes)| (&own.name, &votes.confidence[..]))),
        latent: given["latent"].is_true().then(latent).transpose()?,
    })
}

pub fn latent(given: &Given) -> Result<Answer> {
    export::latent(held(given).reference.model().points()).map(Into::into)
}
