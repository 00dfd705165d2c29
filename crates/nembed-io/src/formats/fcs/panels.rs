//! Joining files whose panels are spelled differently, or have their stains on other detectors.

use nembed::samples::Features;

use crate::base::channels::names::{self, Pulse};
use crate::base::names::among;

/// Words in a stain's name that say how its marker was tagged. A number may follow each.
const TAGS: &str = "af alexa alexafluor anti apc apccy bb blue brilliant buv bv comp cy dazzle dd di ecd ef efluor fire fitc \
                    fjcomp fluor orange pacblue pacific pc pe pecy percp percpcy qdot red sb spark texas vio violet";

/// What a file says of one of its channels.
pub(super) struct Entry<'a> {
    detector: &'a str,
    stain: Option<&'a str>,
    /// The words that name the marker, or the whole name if there are no such words.
    words: Vec<String>,
    marker: String,
    pulse: Option<Pulse>,
}

impl<'a> Entry<'a> {
    pub fn new(detector: &'a str, stain: Option<&'a str>) -> Self {
        let mut words = stain.map(marker_words).unwrap_or_default();
        if words.is_empty() {
            words.push(names::squashed(stain.unwrap_or(detector)));
        }
        let pulse = names::pulse(detector).map(|(_, pulse)| pulse);
        Self { detector, stain, marker: words.concat(), words, pulse }
    }

    /// Whether it says nothing that `other` does not, as `CD3` beside `CD3 (UCHT1)`.
    fn says_less_than(&self, other: &Self) -> bool {
        self.stain.is_none_or(|stain| marker_words(stain).iter().all(|word| other.words.contains(word)))
    }
}

/// The words of a stain in lower case, without its dye or isotope. `170Er_CD3` and `CD3 PE-Cy5.5` both give `cd3`.
fn marker_words(stain: &str) -> Vec<String> {
    let stain = names::without_isotopes(stain).to_lowercase();
    let mut is_tag = false;
    let words = stain.split(|char: char| !char.is_alphanumeric()).filter(|word| !word.is_empty());
    let words = words.filter(|word| {
        let letters = word.trim_end_matches(char::is_numeric);
        // A wavelength or a pulse may follow a dye, as in `Alexa 488-A`.
        is_tag = among(letters, TAGS) || (is_tag && ["", "a", "h", "w"].contains(&letters));
        !is_tag
    });
    words.map(String::from).collect()
}

/// For each of the `wanted` channels, the one among those `found` that measures the same.
///
/// A stain may have moved, so the marker decides. A detector decides only where the stains do not contradict it.
pub(super) fn pair(wanted: &[Entry], found: &[Entry]) -> Vec<Option<usize>> {
    type Test = fn(&Entry, &Entry) -> bool;
    let tests: [Test; 5] = [
        |a, b| a.detector == b.detector && a.marker == b.marker,
        |a, b| a.stain.is_some() && a.stain == b.stain && a.pulse == b.pulse,
        |a, b| a.marker == b.marker && a.pulse == b.pulse,
        |a, b| a.marker == b.marker,
        |a, b| a.detector == b.detector && (a.says_less_than(b) || b.says_less_than(a)),
    ];
    let (mut places, mut is_free) = (vec![None; wanted.len()], vec![true; found.len()]);
    for test in tests {
        for (own, place) in wanted.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
            // A stain such as `empty` is on many detectors, and then does not say which one moved where.
            let is_clear = |other: &Entry| {
                own.detector == other.detector
                    || (found.iter().filter(|other| test(own, other)).count() == 1
                        && wanted.iter().filter(|own| test(own, other)).count() == 1)
            };
            *place =
                (0..found.len()).find(|&col| is_free[col] && test(own, &found[col]) && is_clear(&found[col]));
            place.iter().for_each(|&col| is_free[col] = false);
        }
    }
    places
}

/// For each of the `wanted` features, its place among those `found`. What [`pair`] leaves is matched by detector.
pub(crate) fn match_channels(wanted: &Features, found: &Features) -> Vec<Option<usize>> {
    fn entries(side: &Features) -> Vec<Entry<'_>> {
        let both = side.names().iter().zip(side.aliases().unwrap_or(side.names()));
        both.map(|(name, detector)| Entry::new(detector, (name != detector).then_some(name))).collect()
    }
    let paired = pair(&entries(wanted), &entries(found));
    let is_free = |col: &usize| !paired.contains(&Some(*col));
    paired.iter().zip(wanted.find_in(found)).map(|(paired, any)| paired.or(any.filter(is_free))).collect()
}

/// Whether two stains are more than two spellings of one, as `CD3` and `CD4` are, or `CD45RA` and `CD45RO`.
pub(crate) fn are_different_antigens(a: &str, b: &str) -> bool {
    let form = |stain: &str| {
        let word = marker_words(stain).into_iter().find(|word| word.starts_with("cd"))?;
        let letters = word[2..].trim_start_matches(char::is_numeric);
        ((1..=2).contains(&letters.len()) && letters.is_ascii() && !among(letters, TAGS))
            .then(|| letters.to_owned())
    };
    names::antigen(a).zip(names::antigen(b)).is_some_and(|(first, second)| {
        first != second || form(a).zip(form(b)).is_some_and(|(first, second)| first != second)
    })
}
