//! A channel's keywords, and how its stored values become intensities.

use super::keywords::Keywords;
use crate::base::Result;
use crate::base::channels::names;
use crate::base::error::bail;

/// How a stored value stands for an intensity.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    Linear {
        gain: f64,
    },
    /// An amplifier that spreads `decades` over `steps`, and stores the intensity `zero` as 0.
    Logarithmic {
        decades: f64,
        zero: f64,
        steps: f64,
    },
}

impl Scale {
    pub const AS_STORED: Self = Self::Linear { gain: 1.0 };

    pub fn is_logarithmic(self) -> bool {
        matches!(self, Self::Logarithmic { .. })
    }

    pub fn intensity(self, stored: f64) -> f64 {
        match self {
            Self::Linear { gain } => stored / gain,
            Self::Logarithmic { decades, zero, steps } => zero * 10f64.powf(decades * stored / steps),
        }
    }
}

pub(super) struct Channel {
    /// The detector's name, `$PnN`.
    pub name: String,
    /// What was stained, `$PnS`, unless that only repeats the name.
    pub stain: Option<String>,
    /// `$PnTYPE` of FCS 3.2, [`names::squashed`].
    pub kind: String,
    /// `$PnFEATURE` of FCS 3.2, [`names::squashed`].
    pub feature: String,
    /// The number of steps that the converter has, `$PnR`.
    pub range: Option<f64>,
    pub scale: Scale,
    /// What nembed added it as, if it did.
    pub added: Option<String>,
}

impl Channel {
    /// Channel `number`, from 1.
    pub fn read(keywords: &Keywords, number: usize, integers: bool) -> Result<Self> {
        let keyword = |ending: &str| format!("$P{number}{ending}");
        let get = |ending: &str| keywords.get(&keyword(ending));
        let amplifier = get("E").and_then(|value| {
            let (decades, zero) = value.split_once(',')?;
            Some((decades.trim().parse::<f64>().ok()?, zero.trim().parse::<f64>().ok()?))
        });
        let range = keywords.parse(&keyword("R")).filter(|range: &f64| range.is_finite() && *range > 0.0);
        // flowCore keeps `$PnG` when it has divided by it.
        let gain =
            keywords.parse(&keyword("G")).filter(|_| keywords.get("FLOWCORE_FCSPNGTRANSFORM").is_none());
        let scale = match amplifier.filter(|&(decades, _)| decades > 0.0 && (integers || range.is_some())) {
            // The standard reads a logarithmic scale from 0 as one from 1.
            Some((decades, zero)) => Scale::Logarithmic {
                decades,
                zero: if zero > 0.0 { zero } else { 1.0 },
                steps: match range {
                    Some(range) => range,
                    None => bail!(
                        "channel {number} is logarithmic, and its range {} is missing or not positive",
                        keyword("R")
                    ),
                },
            },
            None => Scale::Linear { gain: gain.filter(|&gain| gain > 0.0).unwrap_or(1.0) },
        };
        let name = get("N").map_or_else(|| format!("P{number}"), String::from);
        Ok(Self {
            stain: get("S").filter(|stain| *stain != name).map(Into::into),
            name,
            kind: names::squashed(get("TYPE").unwrap_or_default()),
            feature: names::squashed(get("FEATURE").unwrap_or_default()),
            range,
            scale,
            added: keywords.get(&added_keyword(number)).map(Into::into),
        })
    }

    /// Whether it is the clock that `$TIMESTEP` describes.
    pub fn is_time(&self) -> bool {
        self.kind == "time" || self.name.eq_ignore_ascii_case("time")
    }

    /// Whether it counts the ions of one isotope.
    pub fn is_mass(&self) -> bool {
        self.kind == "mass"
            || names::is_dual_count(&self.name)
            || self.spellings().any(|name| names::isotope(name).is_some())
    }

    /// Its name and its stain.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name.as_str()).chain(self.stain.as_deref())
    }
}

/// The keyword that marks channel `number` as one that nembed added: [`MAP`] or [`LABEL`].
pub(super) fn added_keyword(number: usize) -> String {
    format!("NEMBED_P{number}")
}

/// The keyword that names the class that channel `number` stores as `code`.
pub(super) fn class_keyword(number: usize, code: usize) -> String {
    format!("NEMBED_P{number}_CLASS{code}")
}

/// What the codes from 1 stand for in the channel at `col`; none unless nembed added it for classes.
pub(super) fn classes(keywords: &Keywords, col: usize) -> Vec<&str> {
    (1..).map_while(|code| keywords.get(&class_keyword(col + 1, code))).collect()
}

pub(super) const MAP: &str = "map";
pub(super) const LABEL: &str = "label";
