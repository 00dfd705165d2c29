//! Drawing maps that a program holds, as one job from plain values to the bytes of a file.

use nembed::{Error, Model, Observer, Result, Silent};
use nembed_io::{Categories, Column};
use nembed_plot::{Format, Page, View};

use super::features::Features;
use super::overview::Overview;
use super::wishes::{Output, Wishes};
use crate::input::Input;
use crate::labels::Columns;
use crate::page::Truth;
use crate::request::Request;
use crate::{clusters, supervision, words};

/// One map of a [`Scene`].
pub struct Shown<'a> {
    /// The map, with its title and what is known about it.
    pub view: View<'a>,
    /// The model that made it.
    pub model: Option<&'a Model>,
}

/// Everything that a figure, a page or an overview shows.
pub struct Scene<'a> {
    /// A heading. It may be empty.
    pub title: String,
    /// The maps. An overview has none.
    pub maps: Vec<Shown<'a>>,
    /// Maps per row, unless the wishes say.
    pub maps_per_row: Option<usize>,
    /// Each sample's name.
    pub names: Option<&'a [String]>,
    /// The data behind the maps.
    pub input: Option<Input<'a>>,
    /// The space in which true neighbors are found.
    pub space: Request,
    /// What was asked of the picture. With `group_by` it is an overview.
    pub wishes: Wishes,
    /// Which one.
    pub overview: Overview,
    columns: Vec<Column>,
    chosen: usize,
    stored_colors: Vec<(String, Categories)>,
}

impl<'a> Scene<'a> {
    /// A scene with the `labels` that were asked for, and nothing else yet.
    pub fn new(space: Request, labels: Vec<Column>) -> Self {
        Self {
            title: String::new(),
            maps: Vec::new(),
            maps_per_row: None,
            names: None,
            input: None,
            space,
            wishes: Wishes::default(),
            overview: Overview::default(),
            chosen: labels.len(),
            columns: labels,
            stored_colors: Vec::new(),
        }
    }

    /// Adds values that were given in place of a column's name, and returns the name by which wishes can ask for them.
    pub fn add_values(&mut self, mut column: Column) -> String {
        let differs = |known: &Column, own: &Column| {
            known.name == own.name && known.values.to_text() != own.values.to_text()
        };
        while self.columns.iter().any(|known| differs(known, &column)) {
            column.name.push('\'');
        }
        let name = column.name.clone();
        self.add_own_labels(column);
        name
    }

    /// Adds a column that the data came with, unless one that was given has its name.
    pub fn add_own_labels(&mut self, column: Column) {
        self.columns.extend(self.columns.iter().all(|known| known.name != column.name).then_some(column));
    }

    /// Adds the clusters that the model of the first map has, for the user's names to find.
    pub fn add_model_clusters(&mut self) -> Result<()> {
        let labels = self.maps.first().and_then(|shown| shown.model).map_or(&[][..], Model::labels);
        let own = labels.iter().filter(|labels| labels.name.starts_with(nembed::cluster::COLUMN));
        own.map(clusters::column).try_for_each(|column| column.map(|column| self.add_own_labels(column)))
    }

    /// Adds the `colors` that the data came with for the `levels` of their column `name`.
    pub fn add_stored_colors(&mut self, name: String, levels: Vec<String>, colors: &[String]) {
        let levels = Categories::new(levels, Vec::new(), false).ok();
        self.stored_colors.extend(levels.map(|levels| (name, levels.with_colors(colors))));
    }

    /// The name by which wishes can ask for the feature in column `col`, counted from 0.
    pub fn feature_name(&self, col: usize) -> String {
        let name = self.input.as_ref().and_then(|input| input.feature_names?.get(col));
        name.cloned().unwrap_or_else(|| format!("feature {col}"))
    }

    /// Whether the page suits the scene better than a figure: it has the data, and nothing asks for a figure.
    pub fn suits_page(&self) -> bool {
        let Wishes { color, naming, split, .. } = &self.wishes;
        let is_plain = color.is_empty() && naming.is_none() && split.is_none();
        self.input.is_some() && is_plain && self.idle_on_page().is_empty()
    }

    /// Refuses what cannot be drawn, or has no effect, in `format`. `None` allows for any format.
    pub fn check(&self, format: Option<Format>) -> Result<()> {
        self.check_lengths()?;
        if self.wishes.per_row == Some(0) {
            return Err(Error::setting("per_row", "must be at least 1"));
        }
        let mut wishes = self.wishes.clone();
        wishes.outputs = match (&wishes.group_by, format) {
            (Some(_), format) => vec![Output::Overview(self.overview, format.unwrap_or(Format::Svg))],
            (None, _) if self.maps.is_empty() => return Err(Error::Input("there is no map to draw".into())),
            (None, Some(format)) => vec![Output::Map(format)],
            (None, None) => vec![Output::Map(Format::Svg), Output::Map(Format::Html)],
        };
        if format == Some(Format::Html) && self.maps.len() > 1 {
            wishes.per_row = None;
        }
        let input = self.input.as_ref().filter(|_| self.needs_features());
        let plan = input.map(|input| self.space.plan(input, &Silent)).transpose()?;
        let features =
            input.zip(plan.as_ref()).map_or(Ok(None), |(input, plan)| Features::of(input, &plan.method))?;
        let maps = Vec::from_iter(self.maps.iter().map(|shown| (shown.view.title.as_str(), &shown.view.map)));
        // An overview can only be checked by working it out, which is left to the drawing once its format is known.
        let to_come = Vec::from_iter(format.and(wishes.group_by.as_deref()));
        wishes.check_maps(&maps, self.labels(), &to_come, features.as_ref())
    }

    /// The bytes of the picture. One scene may be saved as a figure and as a page, so the page only gives notice of the
    /// figure's look.
    pub fn render(&self, format: Format, observer: &dyn Observer) -> Result<Vec<u8>> {
        let is_page = format == Format::Html && self.wishes.group_by.is_none();
        for idle in self.idle_on_page().into_iter().filter(|_| is_page) {
            observer.notice(&idle.to_string());
        }
        let input = self.input.as_ref().filter(|_| is_page || self.needs_features());
        let plan = input.map(|input| self.space.plan(input, observer)).transpose()?;
        let space = input.zip(plan.as_ref().map(|plan| &plan.method));
        let features = space
            .filter(|_| self.needs_features())
            .map_or(Ok(None), |(input, method)| Features::of(input, method))?;
        let mut coloring = self.wishes.resolve(self.labels(), features.as_ref())?;
        self.stored_colors.iter().for_each(|(name, levels)| coloring.recolor(name, levels.colors()));
        if self.wishes.group_by.is_some() {
            return self.overview.render(&self.title, &coloring, features.as_ref(), format, observer);
        }
        let columns = if is_page { coloring.page_columns() } else { Vec::new() };
        let mut page = Page {
            title: self.title.clone(),
            views: self.maps.iter().map(|shown| shown.titled(is_page)).collect(),
            views_per_row: self.wishes.per_row.or(self.maps_per_row),
            names: self.names,
            ..coloring.page(&columns)
        };
        if !is_page {
            let maps = Vec::from_iter(page.views.iter().map(|view| (view.title.as_str(), &view.map)));
            let figure = coloring.figure(&maps, page.figure().columns)?;
            return if self.title.is_empty() { figure } else { figure.with_title(&self.title) }
                .render(format);
        }
        let Some((input, method)) = space else { return page.render(format) };
        let (truth, scored) = (Truth::search(input, method, observer)?, self.wishes.scored(self.labels()));
        for view in page.views.iter_mut().filter(|view| view.scores.is_empty()) {
            truth.scores(&view.map, &scored, observer)?.show(view);
        }
        truth.html(page, observer).map(String::into_bytes)
    }

    fn labels(&self) -> Columns<'_> {
        Columns { all: &self.columns, chosen: self.chosen }
    }

    fn needs_features(&self) -> bool {
        self.wishes.group_by.is_some() || self.wishes.need_features(self.labels())
    }

    /// A page chooses its own rows of panels, but it sets several maps in the rows that are asked for.
    fn idle_on_page(&self) -> Vec<Error> {
        let mut wishes = self.wishes.clone();
        wishes.per_row.take_if(|_| self.maps.len() > 1);
        wishes.idle(&[Output::Map(Format::Html)])
    }

    fn check_lengths(&self) -> Result<()> {
        if let Some((input, Some(names))) = self.input.as_ref().map(|input| (input, input.feature_names))
            && names.len() != input.data.cols()
        {
            return Err(Error::Input(format!(
                "there are {} feature names for {} features",
                names.len(),
                input.data.cols()
            )));
        }
        let views = self.maps.iter().map(|shown| &shown.view);
        let maps = views.map(|view| (view.map.rows(), format!("rows in the map {:?}", view.title)));
        let data = self.input.iter().map(|input| (input.data.rows(), "rows in X".into()));
        let labels =
            self.columns.iter().map(|column| (column.values.len(), format!("labels in {:?}", column.name)));
        let names = self.names.map(|names| (names.len(), "names".into()));
        let mut lengths = maps.chain(data).chain(labels).chain(names);
        let rows = lengths.next().map_or(0, |first| first.0);
        lengths.find(|length| length.0 != rows).map_or(Ok(()), |(length, what)| {
            Err(Error::Input(format!(
                "there are {length} {what} for a map of {rows} samples; give one for each"
            )))
        })
    }
}

impl<'a> Shown<'a> {
    /// The view, with a title that says if labels shaped the map. A page adds the start to a method's bare name.
    fn titled(&self, is_page: bool) -> View<'a> {
        let mut view = self.view.clone();
        if let Some(model) = self.model {
            view.title = supervision::heading(&self.view.title, model.annotations());
            if is_page && self.view.title == model.method().name() {
                view.title = words::title(&view.title, model.start());
            }
        }
        view
    }
}
