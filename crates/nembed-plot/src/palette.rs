//! The colors that a user chooses.

use std::str::FromStr;

use nembed::{Error, Result};

use crate::color::{FIRST, Rgb, extend};
use crate::column::Column;
use crate::named::{NamedColors, parse};

const RAMPS: [(&str, colorous::Gradient); 11] = [
    ("viridis", colorous::VIRIDIS),
    ("magma", colorous::MAGMA),
    ("inferno", colorous::INFERNO),
    ("plasma", colorous::PLASMA),
    ("cividis", colorous::CIVIDIS),
    ("turbo", colorous::TURBO),
    ("reds", colorous::REDS),
    ("blues", colorous::BLUES),
    ("greys", colorous::GREYS),
    ("rdbu", colorous::RED_BLUE),
    ("spectral", colorous::SPECTRAL),
];

const SETS: [(&str, &[colorous::Color]); 5] = [
    ("tab10", &colorous::CATEGORY10),
    ("set1", &colorous::SET1),
    ("set2", &colorous::SET2),
    ("dark2", &colorous::DARK2),
    ("paired", &colorous::PAIRED),
];

/// The colors of classes and of numbers. The default suits readers with any kind of dichromacy.
///
/// It is parsed from words between commas: the name of a ramp, such as `magma` or `rdbu_r`, for numbers, and
/// colors such as `#1f77b4` or the name of a set, such as `tab10`, for classes. `B=teal` gives the class B its color.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Palette {
    classes: Vec<Rgb>,
    ramp: Vec<Rgb>,
    named: NamedColors,
}

impl Palette {
    /// Gives `class` its `color` in every column that has it.
    pub fn set(&mut self, class: &str, color: &str) -> Result<()> {
        let problem =
            || format!("gives {class:?} the color {color:?}; a color is written as #1f77b4 or teal");
        self.named.0.insert(class.into(), parse(color).ok_or_else(|| Error::setting("palette", problem()))?);
        Ok(())
    }

    /// Whether `text` is a color.
    pub fn is_color(text: &str) -> bool {
        parse(text).is_some()
    }

    /// The classes that were given a color by name.
    pub fn named_classes(&self) -> impl Iterator<Item = &str> {
        self.named.0.keys().map(String::as_str)
    }

    /// Whether `class` was given a color by name.
    pub fn has_color_for(&self, class: &str) -> bool {
        self.named.of(class).is_some()
    }

    /// The color of each class of `column`, if any has one of its own. A color by name comes first, then this palette's
    /// list, and then the column's own colors.
    pub(crate) fn by_name(&self, column: &Column) -> Option<Vec<Rgb>> {
        let stored = |class: &str| column.colors.of(class).filter(|_| self.classes.is_empty());
        let own = Vec::from_iter(
            column.class_names()?.iter().map(|class| self.named.of(class).or_else(|| stored(class))),
        );
        let taken = Vec::from_iter(own.iter().flatten().copied());
        if taken.is_empty() {
            return None;
        }
        // The other classes get colors that are far from those, for as long as there are any.
        let mut others = if self.classes.is_empty() {
            extend(&taken, own.len()).split_off(taken.len())
        } else {
            Vec::new()
        };
        others.extend(self.classes(own.len() - taken.len()));
        let mut others = others.into_iter().cycle();
        own.into_iter().map(|color| color.or_else(|| others.next())).collect()
    }

    /// The class of `column` that is drawn in gray.
    pub(crate) fn gray_class(&self, column: &Column) -> Option<u32> {
        let names = column.class_names()?;
        column.unassigned().filter(|&code| !self.has_color_for(&names[code as usize]))
    }

    /// The colors of `count` classes, to be cycled if there are fewer.
    pub(crate) fn classes(&self, count: usize) -> Vec<Rgb> {
        let first: &[Rgb] = if self.classes.is_empty() { &FIRST } else { &self.classes };
        first.get(..count.max(1)).map_or_else(|| extend(first, count), <[Rgb]>::to_vec)
    }

    /// The color at `t` in 0 to 1. The default is viridis, short of the yellow that white paper swallows.
    pub(crate) fn ramp(&self, t: f32) -> Rgb {
        let Some(last) = self.ramp.len().checked_sub(1) else {
            return colorous::VIRIDIS.eval_continuous(f64::from(t) * 0.97).as_array();
        };
        let place = t.clamp(0.0, 1.0) * last as f32;
        let [below, above] =
            [place.floor(), place.ceil()].map(|index| self.ramp[index as usize].map(f32::from));
        [0, 1, 2]
            .map(|channel| (below[channel] + (above[channel] - below[channel]) * place.fract()).round() as u8)
    }

    /// The palette for a picture with up to `classes` classes in a column. Colors of a kind that the picture lacks
    /// serve the other kind.
    pub(crate) fn for_picture(&self, classes: Option<usize>, has_numbers: bool) -> Self {
        match classes {
            Some(count) if !has_numbers && self.classes.is_empty() && !self.ramp.is_empty() => {
                let color = |index: usize| self.ramp((index as f32 + 0.5) / count as f32);
                Self { classes: (0..count).map(color).collect(), ramp: Vec::new(), ..self.clone() }
            }
            None if self.ramp.is_empty() && self.classes.len() > 1 => {
                Self { ramp: self.classes.clone(), ..self.clone() }
            }
            _ => self.clone(),
        }
    }
}

impl FromStr for Palette {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut palette = Self::default();
        for word in text.split(',') {
            if let Some((class, color)) = word.rsplit_once('=') {
                palette.set(class.trim(), color)?;
                continue;
            }
            let word = word.trim().to_ascii_lowercase();
            let forward = word.strip_suffix("_r").unwrap_or(&word);
            if let Some((_, ramp)) = RAMPS.iter().find(|(name, _)| *name == forward) {
                palette.ramp = (0..64).map(|step| ramp.eval_rational(step, 64).as_array()).collect();
                if forward != word {
                    palette.ramp.reverse();
                }
            } else if let Some((_, set)) = SETS.iter().find(|(name, _)| *name == word) {
                palette.classes.extend(set.iter().map(colorous::Color::as_array));
            } else if let Some(color) = parse(&word) {
                palette.classes.push(color);
            } else {
                let (ramps, sets) = (RAMPS.map(|ramp| ramp.0).join(", "), SETS.map(|set| set.0).join(", "));
                return Err(Error::Input(format!(
                    "{word:?} is not a color such as #1f77b4 or teal, a ramp ({ramps}; _r reverses one) or a set ({sets})"
                )));
            }
        }
        Ok(palette)
    }
}
