//! What is done to an input's values: what was asked for, and otherwise what suits them.

mod cofactors;
mod kind;
mod survey;

use std::fmt;

use nembed::space::{Preparation, Preprocess};
use nembed::{Error, Metric, Observer, Result};
use nembed_io::Content;

pub use self::cofactors::Cofactors;
pub use self::kind::{COMPONENTS, Kind};
use crate::choice::choices;
use crate::input::Input;

/// The cofactor that is usual in mass cytometry, for input that names no instrument.
pub(crate) const COFACTOR: f64 = 5.0;

/// How many principal components are kept of genotypes, as in PLINK 1.9. Later ones follow families, not ancestry.
const ANCESTRY_COMPONENTS: usize = 20;

/// The option `preprocess`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Transform {
    /// The transform and the PCA that suit the values.
    #[default]
    Auto,
    /// Nothing, as in scikit-learn, but with a notice where that ruins the map. It is the estimators' default.
    Unasked,
    /// Nothing.
    None,
    /// [`Preprocess::LogNorm`].
    LogNorm,
    /// [`Preprocess::Log`].
    Log,
    /// [`Preprocess::Arcsinh`].
    Arcsinh,
    /// [`Preprocess::Standardize`].
    Standardize,
}

choices! {
    Transform {
        "auto" => Auto, "none" => None, "lognorm" => LogNorm, "log" => Log,
        "arcsinh" => Arcsinh, "standardize" => Standardize
    }
}

/// What was asked about the preparation.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Preparing {
    /// The transform. Any but [`Transform::Auto`] replaces the whole default, its PCA and its choice of genes included.
    pub transform: Transform,
    /// The cofactors of the arcsinh.
    pub cofactor: Option<Cofactors>,
    /// How many principal components to keep; 0 for no PCA.
    pub pca: Option<usize>,
}

/// Why values get a preparation that nobody asked for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    /// They are of this kind.
    Values(Kind),
    /// They are the processed genes of cells.
    Expression,
    /// They are copies of alleles, whose variance depends on how common an allele is.
    Genotypes,
    /// They are a cytometer's linear intensities, for which this cofactor is usual.
    Cytometry(f64),
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Values(Kind::Counts) => "raw counts",
            Self::Values(Kind::Abundances) => "scaled counts",
            Self::Values(Kind::LogNormalized) => "log-normalized counts",
            Self::Values(Kind::Intensities) => "intensities",
            Self::Values(Kind::MixedUnits) => "features in different units",
            Self::Values(Kind::Levels | Kind::OneScale) => "features on one scale",
            Self::Expression => "processed expression values",
            Self::Genotypes => "genotypes",
            Self::Cytometry(_) => "this instrument",
        })
    }
}

impl Reason {
    /// The values decide, unless their source has said what they are.
    fn of(input: &Input) -> Self {
        let kind = match input.content {
            Content::Cytometry { cofactor } => return Self::Cytometry(cofactor),
            Content::Genotypes => return Self::Genotypes,
            Content::Embedding | Content::Transformed => Kind::OneScale,
            _ => Kind::of(&input.data.glance()),
        };
        let has_many_genes = matches!(input.content, Content::RawCounts | Content::Expression)
            && input.data.cols() > COMPONENTS;
        match kind {
            Kind::OneScale if has_many_genes => Self::Expression,
            Kind::OneScale | Kind::Intensities | Kind::MixedUnits if input.variable.is_some() => {
                Self::Expression
            }
            kind => Self::Values(kind),
        }
    }

    /// The transform, and whether the values are of genes or words, of which PCA keeps what varies.
    fn steps(self) -> (Preprocess, bool) {
        match self {
            Self::Values(Kind::Counts | Kind::Abundances) => (Preprocess::LogNorm, true),
            Self::Values(Kind::LogNormalized) | Self::Expression => (Preprocess::None, true),
            Self::Genotypes => (Preprocess::Standardize, true),
            Self::Values(Kind::Intensities) => (Preprocess::Log, false),
            Self::Values(Kind::MixedUnits) => (Preprocess::Standardize, false),
            Self::Values(Kind::Levels | Kind::OneScale) => (Preprocess::None, false),
            Self::Cytometry(cofactor) => (Preprocess::Arcsinh { cofactor }, false),
        }
    }
}

impl Preparing {
    /// What asks for `preparation`.
    pub(crate) fn of(preparation: &Preparation) -> Self {
        let (transform, cofactor) = match preparation.preprocess {
            Preprocess::LogNorm => (Transform::LogNorm, None),
            Preprocess::Arcsinh { cofactor } => {
                (Transform::Arcsinh, Some(Cofactors { common: Some(cofactor), named: Vec::new() }))
            }
            Preprocess::Log => (Transform::Log, None),
            Preprocess::Standardize => (Transform::Standardize, None),
            _ => (Transform::None, None),
        };
        Self { transform, cofactor, pca: preparation.pca }
    }

    pub(crate) fn takes_counts(&self) -> bool {
        self.transform == Transform::LogNorm
    }

    /// What to say if `input` is mapped as it is although nobody asked for that, and that ruins the map.
    pub(crate) fn warning(&self, input: &Input, metric: Metric) -> Option<String> {
        let is_unasked = is_general(metric) && self.transform == Transform::Unasked;
        let (cause, remedy) = match is_unasked.then(|| Reason::of(input))? {
            Reason::Values(Kind::MixedUnits) => ("in different units", "standardize"),
            Reason::Values(Kind::Intensities) => ("intensities of very different sizes", "log"),
            _ => return None,
        };
        Some(format!(
            "the features seem to be {cause}, so the few widest decide the map; set `preprocess={remedy}`, or \
             `preprocess=none` to keep their scales without this notice"
        ))
    }

    /// Writes into `preparation` what is done to `input` before `metric` compares it. Returns the reason for
    /// any step that was not asked for.
    pub(crate) fn settle(
        &self,
        preparation: &mut Preparation,
        input: &Input,
        metric: Metric,
        observer: &dyn Observer,
    ) -> Result<Option<Reason>> {
        let reason = (is_general(metric) && self.transform == Transform::Auto).then(|| Reason::of(input));
        self.warning(input, metric).inspect(|warning| observer.notice(warning));
        let (usual, reduces) = reason.map_or((Preprocess::None, false), Reason::steps);
        let cofactor = if let Content::Cytometry { cofactor } = input.content { cofactor } else { COFACTOR };
        preparation.preprocess = match self.transform {
            Transform::Auto => usual,
            Transform::Unasked | Transform::None => Preprocess::None,
            Transform::LogNorm => Preprocess::LogNorm,
            Transform::Log => Preprocess::Log,
            Transform::Arcsinh => Preprocess::Arcsinh { cofactor },
            Transform::Standardize => Preprocess::Standardize,
        };
        match (&mut preparation.preprocess, &self.cofactor) {
            (Preprocess::Arcsinh { cofactor }, Some(given)) => {
                *cofactor = given.common.unwrap_or(*cofactor);
                preparation.cofactors = given.by_feature(input, *cofactor)?;
            }
            (_, Some(_)) => {
                let problem = "has no effect without `preprocess=arcsinh`; set that, or leave it out";
                return Err(Error::setting("cofactor", problem));
            }
            (_, None) => {}
        }
        let mask =
            input.variable.clone().filter(|mask| reduces && mask.contains(&true) && mask.contains(&false));
        let features =
            mask.as_ref().map_or(input.data.cols(), |mask| mask.iter().filter(|&&kept| kept).count());
        // With no more features or samples than components, PCA would only rotate the data.
        let usual_components =
            if reason == Some(Reason::Genotypes) { ANCESTRY_COMPONENTS } else { COMPONENTS };
        let has_pca = reduces && input.data.rows().min(features) > usual_components;
        preparation.pca =
            self.pca.or(has_pca.then_some(usual_components)).filter(|&components| components > 0);
        let has_chosen = usual != Preprocess::None || (has_pca && self.pca.is_none()) || mask.is_some();
        preparation.mask = mask.or(preparation.mask.take());
        Ok(reason.filter(|_| has_chosen))
    }
}

/// Whether `metric` suits any values. Every other is made for one kind of values, as they are.
fn is_general(metric: Metric) -> bool {
    metric.is_norm() || matches!(metric, Metric::Cosine | Metric::Correlation)
}
