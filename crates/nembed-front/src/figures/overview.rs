//! The figures of features by group.

use nembed::{Observer, Result, Silent};
use nembed_plot::Format;

use super::coloring::Coloring;
use super::dots::dot_plot;
use super::features::Features;
use super::medians::heatmap;

/// A figure with a row for each group and a column for each feature.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Overview {
    /// Shares and means, as dots.
    #[default]
    DotPlot,
    /// Medians, as colors.
    Heatmap,
}

impl Overview {
    /// Its name in a sentence.
    pub fn name(self) -> &'static str {
        if self == Self::DotPlot { "dot plot" } else { "heatmap" }
    }

    /// The bytes of its file. An empty `title` leaves it its own.
    pub fn render(
        self,
        title: &str,
        coloring: &Coloring,
        features: Option<&Features>,
        format: Format,
        observer: &dyn Observer,
    ) -> Result<Vec<u8>> {
        let entitle = |own: &mut String| *own = if title.is_empty() { own.clone() } else { title.into() };
        if self == Self::DotPlot {
            let mut plot = dot_plot(coloring, features, observer)?;
            entitle(&mut plot.title);
            plot.render(format)
        } else {
            let mut map = heatmap(coloring, features, observer)?;
            entitle(&mut map.title);
            map.render(format)
        }
    }

    /// Fails where [`Overview::render`] would.
    pub(super) fn check(
        self,
        coloring: &Coloring,
        features: Option<&Features>,
        format: Format,
    ) -> Result<()> {
        match self {
            Self::DotPlot => dot_plot(coloring, features, &Silent)?.check(format),
            Self::Heatmap => heatmap(coloring, features, &Silent)?.check(format),
        }
    }
}
