//! Scores, markers and neighbors.

use nembed::quality::NEIGHBORS;
use nembed::{Dense, Neighborhood, Observer, Result};
use nembed_front::labels::Scored;
use nembed_front::markers::{By, Comparison, Marking};
use nembed_front::page::Truth;
use nembed_front::{Input, batches, compare, time};
use nembed_io::Column;
use nembed_plot::View;

use crate::answer::{Answer, list};
use crate::given::Given;
use crate::held::held;
use crate::input::{Source, column};
use crate::model::classes;
use crate::{clusters, matrix, settings};

fn scored(columns: &[Column]) -> Vec<Scored<'_>> {
    columns.iter().map(|column| Scored { column, declared: None }).collect()
}

/// The lines of the command's summary, each under its topic, and the scores in them.
pub fn summary(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let model = held(given).reference.model();
    let (method, map, labels) = (model.method(), model.map(), crate::input::columns(&given["labels"])?);
    let (search, seed) = (method.common().search, method.common().seed);
    let mut input = Input::new(Dense::zeros(model.samples(), 0).into());
    input.timeline.clone_from(&model.annotations().timeline);
    let neighborhood = Neighborhood::new(model.points().view(), NEIGHBORS, search, seed, observer)?;
    let mut lines = Vec::from_iter(time::summary(model.points()).map(|line| ("tracks", line)));
    lines.extend(batches::summary(&neighborhood, &[])?.map(|line| ("batches", line)));
    if given["is_clustered"].is_true() {
        lines.extend(clusters::review(given, observer)?.lines().into_iter().map(|line| ("clusters", line)));
    }
    let scores = Truth { input: &input, method, neighborhood }.scores(&map, &scored(&labels), observer)?;
    let mut view = View::new("", &map);
    scores.show(&mut view);
    lines.extend(scores.lines());
    Ok(list! { lines: Answer::named(lines), scores: Answer::named(view.scores) })
}

pub fn quality(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let request = settings::request(given)?;
    let source = Source::read(&given["input"], request.method.metric(), None, observer)?;
    let (input, map) = (source.input()?, matrix::coordinates(&given["map"])?);
    let (method, labels) = (request.plan(&input, observer)?.method, scored(&source.labels));
    let (scores, agreements) = compare::score(&method, &input, &map, &labels, given["k"].count(), observer)?;
    let named = compare::named_scores(&scores, &agreements);
    Ok(Answer::named(named.into_iter().map(|(name, score)| (name, score.unwrap_or(f64::NAN)))))
}

pub fn markers(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let request = settings::request(given)?;
    let source = Source::read(&given["input"], request.method.metric(), None, observer)?;
    let (input, groups) = (source.input()?, classes(&column(&given["groups"])?.expect("there are groups"))?);
    let codes = |wanted: &Given| {
        let code = |class: &String| nembed_front::subset::classes_in(class, &groups.classes);
        let codes = wanted.texts().iter().map(code).collect::<Result<Vec<_>>>()?;
        Ok(codes.concat().into_iter().map(|code| code as u32).collect()) as Result<Vec<u32>>
    };
    let among = given["among"].some().map(Given::truths);
    let comparison = Comparison {
        groups: codes(&given["group"])?,
        against: codes(&given["against"])?,
        among: among.as_deref(),
    };
    let marking = Marking::of(&input, &request.plan(&input, observer)?.method, By::Auto, observer)?;
    Ok(comparison.run(&marking, &groups, given["top"].count(), observer)?.require_others()?.table().into())
}

/// The lists one after another.
pub fn neighbors(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let method = settings::request(given)?.method;
    let source = Source::read(&given["input"], method.metric(), None, observer)?;
    let found = nembed_front::neighbors(&method, &source.input()?, given["k"].count(), observer)?;
    let known =
        found.indices().iter().map(|&index| Some(index as usize).filter(|&index| index < found.rows()));
    Ok(list! { indices: Answer::indices(known), distances: found.distances() })
}
