//! New samples drawn over the map that they were placed on.

use nembed::samples::{Labels, UNLABELED};
use nembed::{Dense, Method, Model, Observer, Result};
use nembed_io::{Column, Dataset, Values};
use nembed_plot::{Column as Colors, Figure, Format, Page, Panel, Reference, Values as Shades, View};

use super::coloring::Coloring;
use super::features::Features;
use super::gathered::Gathered;
use super::wishes::{Output, Wishes};
use crate::input::Input;
use crate::labels::Columns;
use crate::page::with_input;
use crate::place::{IS_NOVEL, NOVELTY, Placed};
use crate::supervision;

/// The class that takes the place of a novel sample's predicted label.
const NOVEL: &str = "novel";

/// The new samples, gathered chunk by chunk.
pub struct Overlay<'a> {
    model: &'a Model,
    wishes: Wishes,
    coordinates: Vec<f32>,
    names: Vec<String>,
    /// The labels that were asked for, the findings, and then the other labels.
    columns: Vec<Column>,
    chosen: usize,
    is_novel: Vec<bool>,
    summary: String,
    /// The values, if a picture shows them.
    values: Option<Gathered>,
}

impl<'a> Overlay<'a> {
    /// No samples yet.
    pub fn new(model: &'a Model, wishes: Wishes) -> Self {
        let (coordinates, names, columns, is_novel, summary) = Default::default();
        Self { model, wishes, coordinates, names, columns, chosen: 0, is_novel, summary, values: None }
    }

    /// Adds a chunk. The first shows whether the pictures can be drawn.
    pub fn push(&mut self, placed: &Placed, chunk: &Dataset, observer: &dyn Observer) -> Result<()> {
        let (earlier, rows) = (self.names.len(), placed.map.rows());
        let (chosen, others) = chunk.labels.split_at(chunk.chosen_labels);
        let findings = placed.columns(self.model);
        let is_new = |own: &&Column| findings.iter().all(|finding| finding.name != own.name);
        let columns = chosen.iter().filter(is_new).chain(&findings).chain(others.iter().filter(is_new));
        if earlier == 0 {
            (self.columns, self.chosen) = (columns.cloned().collect(), chosen.iter().filter(is_new).count());
            self.values = self.begin(chunk)?;
        } else {
            for all in &mut self.columns {
                let more = columns.clone().find(|own| own.name == all.name);
                all.values.append(more.map_or_else(|| all.values.missing(rows), |own| own.values.clone()));
            }
        }
        let numbers = || (earlier..earlier + rows).map(|row| row.to_string()).collect();
        self.names.extend(chunk.sample_names.clone().unwrap_or_else(numbers));
        self.coordinates.extend(placed.map.values());
        self.is_novel.extend(&placed.is_novel);
        self.summary = format!("{}.", placed.novel_count);
        if let Some(Err(error)) = self.values.as_mut().map(|values| values.push(&chunk.data)) {
            observer.notice(&format!("the pictures have no features: {error}"));
            self.values = None;
        }
        Ok(())
    }

    /// Checks the wishes on the `first` chunk, and returns room for the values if they are needed.
    fn begin(&self, first: &Dataset) -> Result<Option<Gathered>> {
        let (input, labels) = (Input::of(first), Columns { all: &self.columns, chosen: self.chosen });
        let needs_features = self.wishes.need_features(labels);
        let features =
            needs_features.then(|| Features::of(&input, &self.method(&input))).transpose()?.flatten();
        self.wishes.check(labels, &[], features.as_ref())?;
        Ok((needs_features || self.wishes.outputs.contains(&Output::Map(Format::Html)))
            .then(|| Gathered::new(first)))
    }

    /// The model's settings, with each channel's cofactor at the place that the channel has in `input`.
    fn method(&self, input: &Input) -> Method {
        let mut method = self.model.method().clone();
        let cofactors = &mut method.common_mut().preparation.cofactors;
        if let (Some(known), Some(own), Some(names)) =
            (&cofactors, self.model.feature_names(), input.feature_names)
        {
            let usual = known.iter().sum::<f64>() / known.len() as f64;
            let cofactor =
                |name| own.iter().zip(known.iter()).find(|own| own.0 == name).map_or(usual, |own| *own.1);
            *cofactors = Some(names.iter().map(cofactor).collect());
        }
        method
    }

    /// The bytes of the picture. A page has `title`.
    pub fn render(&self, format: Format, title: String) -> Result<Vec<u8>> {
        // A streamed table leaves it to its reader to find out whether text holds numbers.
        let typed = |column: &Column| match &column.values {
            Values::Text(text) => Column::new(&column.name, Values::from_text(text.clone())),
            _ => column.clone(),
        };
        let columns = Vec::from_iter(self.columns.iter().map(typed));
        let input = self.values.as_ref().map(Gathered::input).transpose()?;
        let method = input.as_ref().map(|input| self.method(input));
        let space = input.as_ref().zip(method.as_ref());
        let features = space.map_or(Ok(None), |(input, method)| Features::of(input, method))?;
        let wishes = Wishes { as_numbers: self.measured(), ..self.wishes.clone() };
        let mut coloring =
            wishes.resolve(Columns { all: &columns, chosen: self.chosen }, features.as_ref())?;
        coloring.labels.iter_mut().chain(&mut coloring.colors).for_each(|column| self.explain(column));
        let heading = supervision::heading(self.model.method().name(), self.model.annotations());
        if format != Format::Html {
            return self.figure(&coloring, &heading, format);
        }
        let mut columns = coloring.page_columns();
        let first = if coloring.colors.is_empty() { 0 } else { columns.len() };
        columns.splice(first..first, self.predicted_or_novel(&coloring));
        let (map, fitted) =
            (Dense::new(self.names.len(), self.model.dims(), &self.coordinates[..])?, self.model.map());
        let classes = |Labels { name, classes, codes }: &Labels| {
            Colors::new(name, Shades::Classes { names: classes.clone(), codes: codes.clone() })
        };
        let beneath = Vec::from_iter(self.model.labels().iter().map(classes));
        let (is_novel, summary) = (&self.is_novel[..], self.summary.clone());
        let page = Page {
            title,
            views: vec![View::new(format!("{heading}: new samples over their reference"), &map)],
            names: Some(&self.names),
            reference: Some(Reference { map: fitted.view(), columns: &beneath, is_novel, summary }),
            ..coloring.page(&columns)
        };
        match space {
            Some((input, method)) => with_input(page, input, method)?.render(format),
            None => page.render(format),
        }
    }

    /// The findings that are numbers, even where all are whole.
    fn measured(&self) -> Vec<String> {
        let confidences = self.model.labels().iter().map(|labels| format!("{}_confidence", labels.name));
        confidences.chain([NOVELTY.into()]).collect()
    }

    /// Says what a finding means. Predicted classes are those of the model, so that they have the reference's colors.
    fn explain(&self, column: &mut Colors) {
        let labels = |name: Option<&str>| self.model.labels().iter().find(|own| Some(&own.name[..]) == name);
        if column.name == IS_NOVEL {
            let colors =
                [("known", "#0072b2"), (NOVEL, "#d55e00")].map(|(name, color)| (name.into(), color.into()));
            let names = colors.iter().map(|own: &(String, String)| own.0.clone()).collect();
            let codes = self.is_novel.iter().map(|&mark| mark.into()).collect();
            *column = Colors::new(IS_NOVEL, Shades::Classes { names, codes }).with_colors(&colors);
        } else if column.name == NOVELTY {
            column.about = "How far a sample is from its nearest in the reference. Near 1 it is as close as they are to \
                            each other; well above 1, its place means little."
                .into();
        } else if labels(column.name.strip_suffix("_confidence")).is_some() {
            column.about = "The estimated chance that the predicted label is right. It is low between classes, and for a \
                            novel sample."
                .into();
        } else if let (Some(Labels { classes, .. }), Shades::Classes { names, codes }) =
            (labels(column.name.strip_prefix("predicted_")), &mut column.values)
        {
            let places =
                Vec::from_iter(names.iter().map(|name| classes.iter().position(|class| class == name)));
            // Reading 01 as a number has changed its name.
            if let Some(places) = places.into_iter().collect::<Option<Vec<usize>>>() {
                codes.iter_mut().for_each(|code| {
                    *code = places.get(*code as usize).map_or(UNLABELED, |&place| place as u32)
                });
                names.clone_from(classes);
            }
            column.about =
                "The label of each sample's nearest in the reference. A novel sample gets one too.".into();
        }
    }

    /// What a page starts with: the first prediction for the known samples, and a class of its own for the novel ones.
    fn predicted_or_novel(&self, coloring: &Coloring) -> Option<Colors> {
        let called = |name: String| coloring.labels.iter().find(|own| own.name == name);
        let Some(predicted) =
            self.model.labels().first().and_then(|own| called(format!("predicted_{}", own.name)))
        else {
            return called(IS_NOVEL.into()).map(|own| Colors::new("known or novel", own.values.clone()));
        };
        let mut names = predicted.class_names()?.to_vec();
        let novel = names.iter().position(|name| name == NOVEL).unwrap_or(names.len());
        names.extend((novel == names.len()).then(|| NOVEL.into()));
        let code = |(&code, &is_novel): (&u32, &bool)| if is_novel { novel as u32 } else { code };
        let codes = predicted.codes()?.iter().zip(&self.is_novel).map(code).collect();
        Some(Colors::new(format!("{} or {NOVEL}", predicted.name), Shades::Classes { names, codes }))
    }

    /// A panel for each color that was asked for, or else for the leading labels, the verdicts and the novelty.
    fn figure(&self, coloring: &Coloring, heading: &str, format: Format) -> Result<Vec<u8>> {
        let (training, new) = (self.model.samples(), self.names.len());
        let both = [self.model.map().values(), &self.coordinates].concat();
        let map = Dense::new(training + new, self.model.dims(), both)?;
        let called = |name: &str| coloring.labels.iter().find(|own| own.name == name && own.has_colors());
        let predicted = self.model.labels().iter().map(|own| format!("predicted_{}", own.name));
        let chosen = self.columns[..self.chosen].iter().map(|own| own.name.clone());
        let leading = chosen.chain(predicted).find_map(|name| called(&name));
        let usual = [leading, called(IS_NOVEL), called(NOVELTY)].into_iter().flatten();
        let shown = coloring.colors.iter().chain(usual.filter(|_| coloring.colors.is_empty()));
        let columns = Vec::from_iter(shown.map(|column| after_missing(training, column.clone())));
        let note = format!("{new} new samples, over the fitted map in gray");
        let title = |own: &Colors| format!("{heading}: {}", own.name);
        let panels =
            Vec::from_iter(columns.iter().map(|own| Panel::map(title(own), &map, Some(own)).note(&note)));
        Figure::grid(panels.len().min(3), panels).with_look(coloring.look.clone()).render(format)
    }
}

/// `column` after `count` samples without a value, which are gray.
fn after_missing(count: usize, mut column: Colors) -> Colors {
    match &mut column.values {
        Shades::Classes { codes, .. } => drop(codes.splice(0..0, vec![UNLABELED; count])),
        Shades::Numbers(numbers) | Shades::Angles(numbers) | Shades::Levels(numbers) => {
            numbers.splice(0..0, vec![f64::NAN; count]);
        }
        _ => {}
    }
    column
}
