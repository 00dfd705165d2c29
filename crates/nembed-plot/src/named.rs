//! Colors by the names of classes.

use std::collections::BTreeMap;

use crate::color::Rgb;

/// The color of each class that has one of its own.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct NamedColors(pub BTreeMap<String, Rgb>);

impl NamedColors {
    /// The color of `class`. A numbered class may be spelled in another way, as 1.0 for 1.
    pub fn of(&self, class: &str) -> Option<Rgb> {
        let by_number = || {
            let number: f64 = class.parse().ok()?;
            self.0.get(&number.to_string()).or_else(|| self.0.get(&format!("{number:?}")))
        };
        self.0.get(class).or_else(by_number).copied()
    }
}

/// A color as CSS writes it, or by one of matplotlib's own names, which an AnnData may hold: `tab:blue`, `C0` or `k`.
pub fn parse(text: &str) -> Option<Rgb> {
    const TABLEAU: [&str; 10] =
        ["blue", "orange", "green", "red", "purple", "brown", "pink", "gray", "olive", "cyan"];
    const LETTERS: [(&str, Rgb); 8] = [
        ("b", [0, 0, 255]),
        ("g", [0, 128, 0]),
        ("r", [255, 0, 0]),
        ("c", [0, 191, 191]),
        ("m", [191, 0, 191]),
        ("y", [191, 191, 0]),
        ("k", [0, 0, 0]),
        ("w", [255, 255, 255]),
    ];
    let text = text.trim().to_ascii_lowercase().replace("tab:grey", "tab:gray");
    let tableau = (0..TABLEAU.len())
        .find(|&place| text == format!("tab:{}", TABLEAU[place]) || text == format!("c{place}"));
    (text.parse().ok().map(|color: svgtypes::Color| [color.red, color.green, color.blue]))
        .or(tableau.map(|place| colorous::CATEGORY10[place].as_array()))
        .or(LETTERS.iter().find(|letter| letter.0 == text).map(|letter| letter.1))
}
