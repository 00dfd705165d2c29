//! A label column as the page holds it.

use serde_json::{Value, json};

use super::pack::{Blob, Pack};
use crate::color;
use crate::column::{Column, Profile, Values, are_numbered};
use crate::palette::Palette;
use crate::text::{shorten, shorten_distinctly, with_commas};

/// Adds the blobs of `column` to `pack`, and returns its part of the manifest.
pub fn add_column(pack: &mut Pack, column: &Column, (kind, blobs): (&str, Vec<Blob>)) -> Value {
    let blobs = Vec::from_iter(blobs.into_iter().map(|blob| pack.add(blob)));
    json!({ "name": column.name, "kind": kind, "unit": column.unit, "about": column.about, "blobs": blobs })
}

/// The kind of `column` and its arrays at `rows`. Texts are cut to fit in `room`.
pub fn column_blobs(
    column: &Column,
    descriptions: Option<&Value>,
    palette: &Palette,
    rows: &[u32],
    room: usize,
    notes: &mut Vec<String>,
) -> (&'static str, Vec<Blob>) {
    // Both halves of a double, so that a saved selection holds the very labels that were given.
    let doubles = |numbers: &[f64]| {
        let bits = rows.iter().map(|&row| numbers[row as usize].to_bits());
        let halves: Vec<u32> =
            bits.clone().map(|bits| bits as u32).chain(bits.map(|bits| (bits >> 32) as u32)).collect();
        vec![Blob::words(&halves)]
    };
    match &column.values {
        Values::Classes { names, codes } => {
            let codes: Vec<u32> =
                rows.iter().map(|&row| codes[row as usize].min(names.len() as u32)).collect();
            let profile = |profile: &Option<Profile>| {
                profile.as_ref().map(|own| json!({ "facts": own.facts, "warning": own.warning }))
            };
            let classes = json!({
                "classes": names,
                "short": shorten_distinctly(names),
                "descriptions": descriptions,
                "profiles": (!column.profiles.is_empty()).then(|| Vec::from_iter(column.profiles.iter().map(profile))),
                "numbered": are_numbered(names),
                "unassigned": palette.gray_class(column),
                "colors": palette.by_name(column).map(|colors| Vec::from_iter(colors.into_iter().map(color::hex))),
            });
            ("classes", vec![Blob::words(&codes), Blob::json(classes)])
        }
        Values::Numbers(numbers) => ("numbers", doubles(numbers)),
        Values::Levels(levels) => ("levels", doubles(levels)),
        Values::Angles(angles) => ("angles", doubles(angles)),
        Values::Texts(texts) => {
            let texts: Vec<&str> = rows.iter().map(|&row| texts[row as usize].as_str()).collect();
            let (blob, letters) = texts_within(&texts, room);
            let cut = letters.filter(|_| blob.len() <= room).map(with_commas);
            notes.extend(cut.map(|letters| {
                format!("The texts of “{}” end after {letters} characters.", shorten(&column.name))
            }));
            ("texts", vec![blob])
        }
    }
}

/// `texts`, and the number of letters to which the longest had to be cut to fit in `room`.
fn texts_within(texts: &[&str], room: usize) -> (Blob, Option<usize>) {
    const FEWEST_LETTERS: usize = 20;
    let lengths: Vec<usize> = texts.iter().map(|text| text.chars().count()).collect();
    let total = |most: usize| lengths.iter().map(|&length| length.min(most)).sum::<usize>();
    let longest = lengths.iter().copied().max().unwrap_or(0);
    // Deflating prose and writing it in base 64 leaves about half of it, and hardly any text leaves an eighth.
    let (mut most, mut allowed) = (longest, room.saturating_mul(8));
    loop {
        while total(most) > allowed && most > FEWEST_LETTERS {
            most = (most * 9 / 10).max(FEWEST_LETTERS);
        }
        let cut = |text: &&str| match text.char_indices().nth(most) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.to_string(),
        };
        let blob = Blob::json(texts.iter().map(cut).collect::<Vec<_>>());
        if blob.len() <= room || most <= FEWEST_LETTERS {
            return (blob, (most < longest).then_some(most));
        }
        allowed = (0.95 * total(most) as f64 * room as f64 / blob.len() as f64) as usize;
    }
}
