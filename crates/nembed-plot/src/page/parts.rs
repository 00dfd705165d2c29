//! What a page is made from.

use nembed::explain::Contrast;
use nembed::layout::Cost;
use nembed::{Blocks, Data, Dense, Error, Fit, Neighborhood, Neighbors, Result};

use crate::column::Column;
use crate::look::Look;
use crate::map::{check_length, check_map};

/// The most maps on a page: browsers allow a page only about 16 WebGL contexts.
const MOST_VIEWS: usize = 12;

/// One or more maps of the same samples, and what is known about those samples. Only `views` is required.
#[derive(Debug, Clone, Default)]
pub struct Page<'a> {
    /// The page's heading, such as the input's name.
    pub title: String,
    /// The maps. Several are shown side by side, with one selection.
    pub views: Vec<View<'a>>,
    /// Maps per row; `None` chooses by their number.
    pub views_per_row: Option<usize>,
    /// Each sample's name. Without names, samples are numbered from 0.
    pub names: Option<&'a [String]>,
    /// Labels to color by. The first is shown at the start, and in a static figure.
    pub columns: &'a [Column],
    /// The columns that have a part to play.
    pub roles: Roles,
    /// The names of columns that are levels of the same clusters, the coarsest first. They are named by zoom.
    pub hierarchies: Vec<Vec<String>>,
    /// The fitted map on which the samples were placed.
    pub reference: Option<Reference<'a>>,
    /// The input, for coloring by feature and for ranking the features of a selection.
    pub data: Option<Data<'a>>,
    /// The same for an input that need not be in memory. It takes the place of `data`.
    pub blocks: Option<Blocks<'a>>,
    /// The name of each column of `data`. Without names, features are numbered from 0.
    pub feature_names: Option<&'a [String]>,
    /// How a selection's features are ranked; `None` for [`Contrast::of`] the data.
    pub contrast: Option<Contrast>,
    /// What the values of `data` are measured in, unless they are counts.
    pub unit: &'a str,
    /// Whether counts in `data` are colored as they are. Otherwise each sample is scaled to the median depth.
    pub raw_features: bool,
    /// Each sample's true neighbors, by input row. See [`neighbors_by_row`].
    pub neighbors: Option<&'a Neighbors>,
    /// The most bytes of the page; `None` allows 400 per sample and the length of the texts, but no less than
    /// 9.5 MB or more than 39 MB. The page says what it leaves out to fit.
    pub size_limit: Option<usize>,
    /// How the figure looks. The interactive page takes its palette.
    pub look: Look,
}

/// The names of some of a [`Page`]'s columns.
#[derive(Debug, Clone, Default)]
pub struct Roles {
    /// The classes that the reader has named on an earlier page, and goes on editing.
    pub given: Option<String>,
    /// The classes that have a panel each.
    pub split: Option<String>,
    /// The numbers through which a slider moves.
    pub time: Option<String>,
    /// The classes whose samples are joined into paths, in the order of time.
    pub track: Option<String>,
}

/// A fitted map, which lies pale beneath the samples that were placed on it.
#[derive(Debug, Clone)]
pub struct Reference<'a> {
    /// One row per fitted sample.
    pub map: Dense<'a>,
    /// The classes of the fitted samples.
    pub columns: &'a [Column],
    /// Whether each placed sample is of a kind that the reference lacks.
    pub is_novel: &'a [bool],
    /// A sentence on how many are.
    pub summary: String,
}

/// One map of a [`Page`], with what says how far to trust it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct View<'a> {
    /// The map's heading, such as "t-SNE, PCA start".
    pub title: String,
    /// One row per sample.
    pub map: Dense<'a>,
    /// Each sample's share of true neighbors that are also its neighbors in the map.
    pub recall: Option<&'a [f32]>,
    /// Each sample's novelty, for samples placed on a fitted map.
    pub novelty: Option<&'a [f32]>,
    /// Scores by name. The page explains those of `nembed::quality`, `reproducibility` and `deviance_explained`
    /// in plain words.
    pub scores: Vec<(String, f64)>,
    /// The space that the scores are measured in, such as "lognorm, PCA 50, euclidean".
    pub space: String,
    /// The cost along the descent.
    pub history: &'a [Cost],
    /// The command or the code that makes this map again.
    pub settings: String,
}

impl<'a> View<'a> {
    /// A map about which nothing more is known.
    pub fn new(title: impl Into<String>, map: &'a Dense) -> Self {
        Self {
            title: title.into(),
            map: map.view(),
            recall: None,
            novelty: None,
            scores: Vec::new(),
            space: String::new(),
            history: &[],
            settings: String::new(),
        }
    }

    /// The map and the cost curve of `fit`.
    pub fn of_fit(title: impl Into<String>, fit: &'a Fit) -> Self {
        Self { history: &fit.history, ..Self::new(title, &fit.map) }
    }
}

impl Page<'_> {
    /// The input, in whichever field it is.
    pub(super) fn values(&self) -> Option<Blocks<'_>> {
        self.blocks.as_ref().map(Blocks::view).or_else(|| Some(self.data.as_ref()?.view().into()))
    }

    pub(super) fn rows(&self) -> usize {
        self.views.first().map_or(0, |view| view.map.rows())
    }

    pub(super) fn per_row(&self) -> usize {
        let by_number = match self.views.len() {
            count @ ..=3 => count,
            4 => 2,
            5 | 6 | 9 => 3,
            _ => 4,
        };
        self.views_per_row.unwrap_or(by_number).clamp(1, self.views.len().max(1))
    }

    pub(super) fn check(&self) -> Result<()> {
        if !(1..=MOST_VIEWS).contains(&self.views.len()) {
            return Err(Error::Input(format!(
                "a page holds from 1 to {MOST_VIEWS} maps, not {}",
                self.views.len()
            )));
        }
        let rows = self.rows();
        let expect =
            |what, count: Option<usize>| count.map_or(Ok(()), |count| check_length(what, count, rows));
        for view in &self.views {
            check_map(&view.map)?;
            expect("rows in another map", Some(view.map.rows()))?;
            expect("recall values", view.recall.map(<[f32]>::len))?;
            expect("novelty values", view.novelty.map(<[f32]>::len))?;
        }
        self.columns.iter().try_for_each(|column| column.check(rows))?;
        if self.views.len() > 1 && (self.roles.split.is_some() || self.reference.is_some()) {
            return Err(Error::Input("only one map at a time can be split, or have a reference".into()));
        }
        if let Some(Reference { map, columns, is_novel, .. }) = &self.reference {
            check_map(map)?;
            check_length("axes of the reference", map.cols(), self.views[0].map.cols())?;
            columns.iter().try_for_each(|column| column.check(map.rows()))?;
            expect("marks of novelty", Some(is_novel.len()))?;
        }
        expect("sample names", self.names.map(<[String]>::len))?;
        expect("rows of data", self.values().as_ref().map(Blocks::rows))?;
        if let Some(neighbors) = self.neighbors.filter(|neighbors| neighbors.k() > 0) {
            expect("rows of neighbors", Some(neighbors.rows()))?;
        }
        match (self.values(), self.feature_names) {
            (Some(data), Some(names)) if names.len() != data.cols() => Err(Error::Input(format!(
                "there are {} feature names for {} features",
                names.len(),
                data.cols()
            ))),
            _ => Ok(()),
        }
    }
}

/// A fit's neighbors with one row per input row. A fit holds them per distinct row.
pub fn neighbors_by_row(neighborhood: &Neighborhood) -> Neighbors {
    neighborhood.neighbors_by_sample()
}
