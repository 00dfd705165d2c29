//! The options that set how a figure looks, as people type them.

use std::path::Path;

use nembed::{Error, Result};
use nembed_plot::{Axes, Limit, Look, Palette};

/// The look that the `given` options ask for, each by its name and as text.
pub fn look(given: &[(impl AsRef<str>, String)]) -> Result<Look> {
    let mut look = Look::default();
    for (name, typed) in given {
        let text = typed.trim().to_lowercase().replace('−', "-");
        let wrong = |name, form: &str| Error::setting(name, format!("must be {form}, not {text:?}"));
        const RANGE: &str = "two numbers with a comma between them";
        match name.as_ref() {
            "size" => {
                let form = "a width, or a width and a height, such as 7, 7x3.5 or 180x90mm";
                [look.width, look.height] = size(&text).ok_or_else(|| wrong("size", form))?;
            }
            "dpi" => look.dpi = Some(text.parse().map_err(|_| wrong("dpi", "a number"))?),
            "point_size" => {
                look.point_size = Some(text.parse().map_err(|_| wrong("point_size", "a number"))?)
            }
            "palette" => look.palette = palette_file(typed).map_or_else(|| typed.parse(), read_palette)?,
            "limits" => {
                let form = "two numbers or percentiles with a comma between them, such as 0,p99";
                look.limits = pair(&text, limit).ok_or_else(|| wrong("limits", form))?;
            }
            "xlim" => look.x_limits = Some(range(&text).ok_or_else(|| wrong("xlim", RANGE))?),
            "ylim" => look.y_limits = Some(range(&text).ok_or_else(|| wrong("ylim", RANGE))?),
            "axes" => {
                look.axes = match text.as_str() {
                    "ticks" => Axes::Ticks,
                    "frame" => Axes::Frame,
                    "none" => Axes::None,
                    _ => return Err(wrong("axes", "ticks, frame or none")),
                }
            }
            other => return Err(Error::Input(format!("a figure has no option {other:?}"))),
        }
    }
    look.check().map(|()| look)
}

/// The table of colors that the option `palette` names, if it names one. A file's name needs an extension, so that one
/// called `magma` changes nothing.
pub fn palette_file(text: &str) -> Option<&Path> {
    let is_table = |extension: &str| {
        ["csv", "tsv", "txt", "xlsx", "parquet"].contains(&extension.to_lowercase().as_str())
    };
    let path = Path::new(text);
    (is_table(path.extension()?.to_str()?) || path.is_file()).then_some(path)
}

/// A table has a column of classes and one of colors, with or without headings.
fn read_palette(path: &Path) -> Result<Palette> {
    let read =
        |rows| nembed_io::read_table(path, rows, &|_| false).map_err(|error| Error::Input(error.to_string()));
    let mut table = read(0)?;
    // The reader takes the first row for headings, unless it is told that the table needs it.
    if table.columns.iter().any(|column| Palette::is_color(&column.name)) {
        table = read(table.rows() + 1)?;
    }
    let columns = Vec::from_iter(table.columns.iter().map(|column| column.values.to_text()));
    let colors_in = |&col: &usize| columns[col].iter().filter(|cell| Palette::is_color(cell)).count();
    // Classes may be called red or C1, so of equal columns the last holds the colors.
    let Some(colors) =
        (0..columns.len()).max_by_key(colors_in).filter(|col| columns.len() > 1 && colors_in(col) > 0)
    else {
        let problem = "takes a table with a column of classes and one of colors such as #1f77b4";
        return Err(Error::setting("palette", format!("{problem}, and {} is not one", path.display())));
    };
    // The classes stand beside their colors, after any numbers of the rows.
    let (classes, mut palette) = (&columns[colors.checked_sub(1).unwrap_or(1)], Palette::default());
    for (class, color) in classes.iter().zip(&columns[colors]).filter(|row| !row.1.is_empty()) {
        palette.set(class, color)?;
    }
    Ok(palette)
}

fn pair<T>(text: &str, parse: fn(&str) -> Option<T>) -> Option<[T; 2]> {
    let (first, second) = text.split_once(',')?;
    Some([parse(first.trim())?, parse(second.trim())?])
}

fn range(text: &str) -> Option<(f64, f64)> {
    pair(text, |end| end.parse().ok()).map(Into::into)
}

/// An empty end is left to the data.
fn limit(text: &str) -> Option<Option<Limit>> {
    match text.strip_prefix('p') {
        _ if text.is_empty() => Some(None),
        Some(percentile) => percentile.parse().ok().map(Limit::Percentile).map(Some),
        None => text.parse().ok().map(Limit::Value).map(Some),
    }
}

/// The width and the height in inches. A unit at the end applies to both.
fn size(text: &str) -> Option<[Option<f32>; 2]> {
    const UNITS: [(&str, f32); 3] = [("in", 1.0), ("cm", 2.54), ("mm", 25.4)];
    let (unit, per_inch) = UNITS.into_iter().find(|(unit, _)| text.ends_with(unit)).unwrap_or(UNITS[0]);
    let inches = |side: &str| Some(side.trim().trim_end_matches(unit).trim().parse::<f32>().ok()? / per_inch);
    match text.split_once(['x', '×']) {
        Some((width, height)) => Some([Some(inches(width)?), Some(inches(height)?)]),
        None => Some([Some(inches(text)?), None]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_units_and_mistakes_name_their_option() {
        let one = |name: &str, text: &str| look(&[(name, text.to_string())]);
        for text in ["2x1", "50.8 × 25.4 mm", "5.08cm X 2.54cm", "2x1in"] {
            let Look { width, height, .. } = one("size", text).unwrap();
            assert!((width.unwrap() - 2.0).abs() < 1e-6 && (height.unwrap() - 1.0).abs() < 1e-6, "{text}");
        }
        assert_eq!(one("limits", ",P99").unwrap().limits, [None, Some(Limit::Percentile(99.0))]);
        let wrong = [
            ("size", "7,5"),
            ("size", "800x600"),
            ("limits", "3,1"),
            ("limits", "0,p101"),
            ("xlim", "1"),
            ("ylim", "0,inf"),
            ("axes", "off"),
            ("dpi", "nan"),
        ];
        for (name, text) in wrong {
            assert!(one(name, text).unwrap_err().to_string().contains(name), "{name} {text}");
        }
    }
}
