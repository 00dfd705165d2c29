//! What the names of channels say, however an instrument or a tool spelled them.

use std::ops::{Range, RangeInclusive};

/// The elements that mass cytometry uses as tags, stains and controls, with their isotopes' masses.
#[rustfmt::skip]
const ELEMENTS: &[(&str, RangeInclusive<u32>)] = &[
    ("Ar", 80..=80), ("Sr", 84..=88), ("Y", 89..=89), ("Ru", 96..=104), ("Rh", 103..=103), ("Pd", 102..=110),
    ("Ag", 107..=109), ("Cd", 106..=116), ("In", 113..=115), ("Sn", 112..=124), ("Te", 120..=130),
    ("I", 127..=127), ("Xe", 124..=136), ("Cs", 133..=133), ("Ba", 130..=138), ("La", 138..=139),
    ("Ce", 136..=142), ("Pr", 141..=141), ("Nd", 142..=150), ("Sm", 144..=154), ("Eu", 151..=153),
    ("Gd", 152..=160), ("Tb", 159..=159), ("Dy", 156..=164), ("Ho", 165..=165), ("Er", 162..=170),
    ("Tm", 169..=169), ("Yb", 168..=176), ("Lu", 175..=176), ("Hf", 174..=180), ("Ta", 181..=181),
    ("Os", 184..=192), ("BCKG", 190..=190), ("Ir", 191..=193), ("Pt", 190..=198), ("Au", 197..=197),
    ("Pb", 204..=208), ("Bi", 209..=209),
];

/// Where `name` has an isotope, as in `Yb176Di`, `176Yb_CD56` or `CD56(Yb176)Dd`.
pub(crate) fn isotope(name: &str) -> Option<Range<usize>> {
    let mut start = 0;
    name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).find_map(|run| {
        let digits = start..start + run.len();
        start = digits.end;
        let mass: u32 = name[digits.clone()].parse().ok()?;
        let (before, after) = (&name[..digits.start], &name[digits.end..]);
        ELEMENTS.iter().filter(|(_, masses)| masses.contains(&mass)).find_map(|(symbol, _)| {
            let leads = before.strip_suffix(symbol).filter(|rest| !rest.ends_with(char::is_alphabetic));
            let follows = after.strip_prefix(symbol).filter(|rest| !rest.starts_with(char::is_lowercase));
            leads
                .map(|rest| rest.len()..digits.end)
                .or(follows.map(|rest| digits.start..name.len() - rest.len()))
        })
    })
}

/// `name` with a blank in place of each isotope.
pub(crate) fn without_isotopes(name: &str) -> String {
    let mut rest = name.to_owned();
    while let Some(isotope) = isotope(&rest) {
        rest.replace_range(isotope, " ");
    }
    rest
}

/// Whether it is a mass cytometer's own kind of name, such as `Yb176Di` or `(Yb176)Dd`.
pub(crate) fn is_dual_count(name: &str) -> bool {
    (name.ends_with("Di") || name.ends_with("Dd")) && name.contains(|char: char| char.is_ascii_digit())
}

/// The runs of letters in `name`, in lower case. `SortIndex` gives `sortindex`, `sort` and `index`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in name.split(|char: char| !char.is_ascii_alphabetic()).filter(|run| !run.is_empty()) {
        let is_upper = |at: usize| run.as_bytes().get(at).is_none_or(u8::is_ascii_uppercase);
        let begins_word = |&at: &usize| is_upper(at) && !(is_upper(at - 1) && is_upper(at + 1));
        let cuts: Vec<_> =
            [0].into_iter().chain((1..run.len()).filter(begins_word)).chain([run.len()]).collect();
        words.push(run.to_lowercase());
        if cuts.len() > 2 {
            words.extend(cuts.windows(2).map(|cut| run[cut[0]..cut[1]].to_lowercase()));
        }
    }
    words
}

/// The letters and digits of `name`, in lower case. R's `FITC.A` and the instrument's `FITC-A` give the same.
pub(crate) fn squashed(name: &str) -> String {
    name.chars().filter(|char| char.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// What is measured of a detector's pulse.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pulse {
    Area,
    Height,
    Width,
}

/// The detector and the measure that a name such as `FITC-A` or `FL2 Height` ends in.
pub(crate) fn pulse(name: &str) -> Option<(&str, Pulse)> {
    let (detector, measure) = name.rsplit_once(['-', '.', '_', ' '])?;
    match measure.to_lowercase().as_str() {
        "a" | "area" => Some((detector, Pulse::Area)),
        "h" | "height" => Some((detector, Pulse::Height)),
        "w" | "width" => Some((detector, Pulse::Width)),
        _ => None,
    }
}

/// The detector of a channel that FlowJo or flowWorkspace named as compensated: `Comp-FITC-A`, `<FITC-A>`.
pub(crate) fn compensated_detector(name: &str) -> Option<&str> {
    let prefixed = name.split_once(['-', '.', '_', ' ']).and_then(|(prefix, detector)| {
        ["comp", "fjcomp"].contains(&prefix.to_lowercase().as_str()).then_some(detector)
    });
    prefixed.or_else(|| name.strip_prefix('<')?.strip_suffix('>'))
}

/// The number of the CD antigen in `name`.
pub(crate) fn antigen(name: &str) -> Option<u32> {
    let (_, rest) = name.split_once("CD")?;
    rest.split(|char: char| !char.is_ascii_digit()).next()?.parse().ok()
}
