//! Cutting text without spaces into words, with no dictionary (Magistry and Sagot 2012).
//!
//! Inside a word the next letter is easy to guess, and at its end it is not. A string's *autonomy* is how much the
//! entropy of the next letter rises at its last letter, plus the same read backwards, each compared with other
//! strings of its length. A text is cut so that its letters lie in the most autonomous strings.

use std::collections::HashMap;

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};
use unicode_script::{Script, UnicodeScript};

/// The most letters of a word in Chinese or Japanese, and in an alphabet such as Thai.
const LONGEST_OF_SYLLABLES: usize = 4;
const LONGEST: usize = 8;

pub(super) fn is_mark(letter: char) -> bool {
    !letter.is_ascii() && letter.general_category_group() == GeneralCategoryGroup::Mark
}

/// A stretch of one script without spaces.
struct Run<'a> {
    text: &'a str,
    /// Where each letter starts, and where the last ends. A letter includes its marks.
    starts: Vec<usize>,
    longest: usize,
}

impl<'a> Run<'a> {
    fn new(text: &'a str) -> Self {
        // Thai and Lao write these vowels before the consonant that they follow in speech, and those after it.
        let leads = |letter: char| matches!(letter, 'เ'..='ไ' | 'ເ'..='ໄ');
        let trails = |letter: char| is_mark(letter) || matches!(letter, 'ะ' | 'า' | 'ำ' | 'ະ' | 'າ' | 'ຳ');
        let (mut starts, mut is_held) = (Vec::new(), false);
        for (at, letter) in text.char_indices() {
            starts.extend((at == 0 || !(is_held || trails(letter))).then_some(at));
            is_held = leads(letter);
        }
        starts.push(text.len());
        let are_syllables =
            text.starts_with(|letter: char| matches!(letter.script(), Script::Han | Script::Hiragana));
        Self { text, starts, longest: if are_syllables { LONGEST_OF_SYLLABLES } else { LONGEST } }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn part(&self, start: usize, end: usize) -> &'a str {
        &self.text[self.starts[start]..self.starts[end]]
    }
}

/// A string of letters that occurs in the texts.
#[derive(Default)]
struct Gram {
    count: f64,
    /// The string without its last letter, and without its first.
    parents: [usize; 2],
    /// Σ c ln c over the counts of the strings that continue it to the right, and to the left.
    continuations: [f64; 2],
}

impl Gram {
    /// That of the next letter on `side`. Each end of a run counts as a letter of its own.
    fn entropy(&self, side: usize) -> f64 {
        self.count.ln() - self.continuations[side] / self.count
    }
}

/// The autonomy of each string that occurs more than once.
pub(super) struct Segmenter(HashMap<String, f64>);

impl Segmenter {
    pub fn learn(runs: &[&str]) -> Self {
        let runs = Vec::from_iter(runs.iter().map(|text| Run::new(text)));
        let letters = runs.iter().map(Run::len).sum::<usize>();
        let (mut grams, mut texts) = (vec![Gram { count: letters as f64, ..Gram::default() }], vec![""]);
        // The gram of the current length that starts at each place, if it may be a word.
        let mut places = Vec::from_iter(runs.iter().map(|run| vec![Some(0); run.len() + 1]));
        let mut lengths = Vec::new();
        for length in 1..=LONGEST + 1 {
            let (first, mut known) = (grams.len(), HashMap::new());
            for (run, places) in runs.iter().zip(&mut places).filter(|(run, _)| length <= run.longest + 1) {
                for start in 0..places.len() - 1 {
                    let parents = places[start].zip(places[start + 1]).map(<[usize; 2]>::from);
                    let recur =
                        |parents: &[usize; 2]| parents.iter().all(|&parent| grams[parent].count > 1.0);
                    places[start] = parents.filter(recur).map(|parents| {
                        let text = run.part(start, start + length);
                        let gram = *known.entry(text).or_insert(grams.len());
                        if gram == grams.len() {
                            grams.push(Gram { parents, ..Gram::default() });
                            texts.push(if length <= run.longest { text } else { "" });
                        }
                        grams[gram].count += 1.0;
                        gram
                    });
                }
                places.truncate((places.len() - 1).max(1));
            }
            for gram in first..grams.len() {
                let Gram { count, parents, .. } = grams[gram];
                (0..2).for_each(|side| grams[parents[side]].continuations[side] += count * count.ln());
            }
            lengths.push(first..grams.len());
        }
        let rise = |gram: usize| -> f64 {
            (0..2)
                .map(|side| grams[gram].entropy(side) - grams[grams[gram].parents[side]].entropy(side))
                .sum()
        };
        let mut autonomies = HashMap::new();
        for alike in lengths {
            let alike =
                Vec::from_iter(alike.filter(|&gram| grams[gram].count > 1.0 && !texts[gram].is_empty()));
            let mean = alike.iter().map(|&gram| rise(gram)).sum::<f64>() / alike.len() as f64;
            autonomies.extend(alike.into_iter().map(|gram| (texts[gram].to_string(), rise(gram) - mean)));
        }
        Self(autonomies)
    }

    /// Calls `visit` with each word of `text` that has several letters, the last word first.
    pub fn cut(&self, text: &str, mut visit: impl FnMut(&str)) {
        let run = Run::new(text);
        // The best sum for the letters up to each place, and where its last word starts.
        let mut best = vec![(0.0, 0)];
        for end in 1..=run.len() {
            let ways = (end.saturating_sub(run.longest)..end).filter_map(|start| {
                let autonomy = self.0.get(run.part(start, end)).or((start + 1 == end).then_some(&0.0))?;
                Some((best[start].0 + (end - start) as f64 * autonomy, start))
            });
            best.extend(ways.max_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0)));
        }
        let mut end = run.len();
        while end > 0 {
            let word = run.part(best[end].1, end);
            if word.chars().nth(1).is_some() {
                visit(word);
            }
            end = best[end].1;
        }
    }
}
