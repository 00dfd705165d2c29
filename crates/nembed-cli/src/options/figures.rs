//! What the pictures show, and how they look.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use nembed::Error;
use nembed_front::figures::{Output, Overview, Wishes, look, palette_file};
use nembed_front::naming::Naming;
use nembed_plot::Format;

use crate::drawing::Drawing;
use crate::outputs::{Paths, Picture};

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Figures")]
pub struct BasicFigures {
    /// Labels or features to color by, with one panel for each: comma-separated names, or `all` for every
    /// feature
    #[arg(long, value_name = "NAMES")]
    color: Vec<String>,
    /// The width, or width and height, in inches or with a unit: 7, 7x3.5 or 180x90mm
    #[arg(long, value_name = "WxH")]
    size: Option<String>,
    /// Dots per inch [default: 300]
    #[arg(long, value_name = "N")]
    dpi: Option<String>,
    /// The diameter of a sample's point, in points [default: chosen by the number of samples]
    #[arg(long, value_name = "PT")]
    point_size: Option<String>,
}

#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Figures")]
pub struct Figures {
    #[command(flatten)]
    basics: BasicFigures,
    /// Draw one panel for each class of this column, with the other samples in gray. In a dot plot or a heatmap, give
    /// each group a row for each class
    #[arg(long, value_name = "COLUMN")]
    split: Option<String>,
    /// The column whose classes are the rows of a dot plot or a heatmap [default: the first column of classes in --color
    /// or the labels]
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,
    /// Draw and score these columns as classes, even if they look like measurements
    #[arg(long, value_name = "NAMES")]
    as_classes: Vec<String>,
    /// Draw these columns on a color bar and score them as measurements, even if they look like classes or angles
    #[arg(long, value_name = "NAMES")]
    as_numbers: Vec<String>,
    /// How many panels a row has
    #[arg(long, value_name = "N")]
    per_row: Option<NonZeroUsize>,
    /// A color map for numbers (such as magma or rdbu_r), and colors or a named set for classes (such as
    /// #1f77b4,teal or tab10). B=teal colors the class B, and so does a file with a column of classes and one of colors
    /// [default: an AnnData's stored colors]
    #[arg(long, value_name = "NAMES|FILE")]
    palette: Option<String>,
    /// The ends of the color bars, as numbers or percentiles: 0,3 or p1,p99 or ,p99
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    limits: Option<String>,
    /// The range of the map's first axis
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    xlim: Option<String>,
    /// The range of the map's second axis
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true)]
    ylim: Option<String>,
    /// What is drawn around a map: ticks, frame or none [default: ticks]
    #[arg(long, value_name = "KIND")]
    axes: Option<String>,
    /// Draw each group's markers, or the features of --color, as a dot plot: png, svg or pdf (repeatable)
    #[arg(long, value_name = "FILE")]
    dot_plot: Vec<PathBuf>,
    /// Draw each group's median of each feature, or of those of --color: png, svg or pdf (repeatable). Of more than 100
    /// features, it takes each group's markers
    #[arg(long, value_name = "FILE")]
    heatmap: Vec<PathBuf>,
    /// Name the clusters, or the classes of another column, by a table with the columns cluster and name, such
    /// as that of the clusters. The names are written on the map, and a fit adds them to its output and its model
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
}

impl BasicFigures {
    /// What is drawn in `pictures`.
    pub fn check(&self, paths: &mut Paths, pictures: Vec<Picture>) -> Result<Drawing> {
        Figures { basics: self.clone(), ..Figures::default() }.check(paths, pictures)
    }
}

impl Figures {
    /// The tables of colors and of names that are read.
    pub fn files(&self) -> Vec<PathBuf> {
        self.palette
            .iter()
            .filter_map(|text| palette_file(text))
            .map(Into::into)
            .chain(self.names.clone())
            .collect()
    }

    /// What is drawn, with `pictures` of the map.
    pub fn check(&self, paths: &mut Paths, pictures: Vec<Picture>) -> Result<Drawing> {
        let mut overviews = Vec::new();
        for (kind, files) in [(Overview::DotPlot, &self.dot_plot), (Overview::Heatmap, &self.heatmap)] {
            overviews.extend(paths.pictures(files)?.into_iter().map(|picture| (kind, picture)));
        }
        if let Some((kind, page)) = overviews.iter().find(|own| own.1.format == Format::Html) {
            let (path, kind) = (page.path.display(), kind.name());
            bail!("{path}: a {kind} is a figure, so its extension must be png, svg or pdf");
        }
        let options = [
            ("size", &self.basics.size),
            ("dpi", &self.basics.dpi),
            ("point_size", &self.basics.point_size),
            ("palette", &self.palette),
            ("limits", &self.limits),
            ("xlim", &self.xlim),
            ("ylim", &self.ylim),
            ("axes", &self.axes),
        ];
        let mut wishes = Wishes::default();
        wishes.look = look(&Vec::from_iter(
            options.into_iter().filter_map(|(name, text)| Some((name, text.clone()?))),
        ))?;
        (wishes.color, wishes.split, wishes.group_by) =
            (self.basics.color.clone(), self.split.clone(), self.group_by.clone());
        (wishes.as_classes, wishes.as_numbers) = (self.as_classes.clone(), self.as_numbers.clone());
        wishes.per_row = self.per_row.map(usize::from);
        wishes.naming = self.names.as_deref().map(Naming::read).transpose()?;
        let maps = pictures.iter().map(|picture| Output::Map(picture.format));
        wishes.outputs = maps
            .chain(overviews.iter().map(|(kind, picture)| Output::Overview(*kind, picture.format)))
            .collect();
        match wishes.idle(&wishes.outputs).into_iter().next() {
            Some(Error::Setting { name, problem }) if pictures.is_empty() && name != "group_by" => {
                return Err(Error::setting(name, format!("{problem}; add --plot FILE")).into());
            }
            Some(error) => return Err(error.into()),
            None => {}
        }
        Ok(Drawing { wishes, pictures, overviews })
    }
}
