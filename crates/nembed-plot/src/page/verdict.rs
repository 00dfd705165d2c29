//! Which of several maps of the same samples to use.

/// The scores that decide. Trustworthiness, continuity and the rank correlation would count the same things twice.
const DECIDING: [(&str, &str); 7] = [
    ("neighbor_recall", "neighbor recall"),
    ("distance_correlation", "distance correlation"),
    ("false_gaps", "false gaps"),
    ("deviance_explained", "deviance explained"),
    ("label_accuracy", "label accuracy"),
    ("label_r2", "label R²"),
    ("reproducibility", "reproducibility"),
];
const OTHERS: [&str; 3] = ["trustworthiness", "continuity", "distance_rank_correlation"];
/// Scores on a scale from 0 to 1 nearly tie within this.
const NEAR: f64 = 0.01;
/// The deviance explained is small on any data, so it nearly ties within this share of the best.
const NEAR_SHARE: f64 = 0.02;

/// What the scores of several maps say.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Which map to use, and why.
    pub sentence: String,
    /// For each score whose direction is known, the maps that are best or nearly so.
    pub best: Vec<(String, Vec<usize>)>,
}

/// A map's title and its scores.
type Scored<'a> = (&'a str, &'a [(String, f64)]);

/// A score that all the maps have.
struct Contest<'a> {
    name: &'a str,
    values: Vec<f64>,
    leader: usize,
    /// How far behind the leader a map may be and still tie.
    near: f64,
}

impl<'a> Contest<'a> {
    fn of(name: &'a str, maps: &[Scored]) -> Option<Self> {
        // A further column of labels follows the score's name.
        let kind = name.split(' ').next()?;
        DECIDING.iter().map(|own| &own.0).chain(&OTHERS).find(|known| **known == kind)?;
        let value =
            |map: &Scored| map.1.iter().find(|own| own.0 == name && own.1.is_finite()).map(|own| own.1);
        let values = maps.iter().map(value).collect::<Option<Vec<f64>>>()?;
        let merit = |map: &usize| if kind == "false_gaps" { -values[*map] } else { values[*map] };
        let leader = (0..maps.len()).rev().max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
        let near = if kind == "deviance_explained" { NEAR_SHARE * values[leader].abs() } else { NEAR };
        Some(Self { name, values, leader, near })
    }

    fn behind(&self, map: usize) -> f64 {
        (self.values[map] - self.values[self.leader]).abs()
    }

    /// 0 for a map that ties with the leader, and up to 1 for the last.
    fn shortfall(&self, map: usize) -> f64 {
        let last = (0..self.values.len()).map(|map| self.behind(map)).fold(0.0, f64::max);
        if self.behind(map) > self.near { (self.behind(map) - self.near) / last } else { 0.0 }
    }

    fn best(&self) -> Vec<usize> {
        (0..self.values.len()).filter(|&map| self.shortfall(map) == 0.0).collect()
    }
}

impl Verdict {
    /// That on `maps`, each with its title and its scores. It chooses the one that falls least short of the best, summed
    /// over the scores. `None` unless there are several maps with a score in common.
    pub fn of(maps: &[Scored]) -> Option<Self> {
        let names = maps.get(1)?.1.iter().map(|score| score.0.as_str());
        let contests = Vec::from_iter(names.filter_map(|name| Contest::of(name, maps)));
        let find = |(name, title): (&str, &'static str)| {
            Some((contests.iter().find(|own| own.name == name)?, title))
        };
        let deciding = Vec::from_iter(DECIDING.into_iter().filter_map(find));
        let total = |map: &usize| deciding.iter().map(|own| own.0.shortfall(*map)).sum::<f64>();
        let choice = (0..maps.len()).min_by(|a, b| total(a).total_cmp(&total(b)))?;
        let (worst, lost) =
            deciding.iter().max_by(|a, b| a.0.shortfall(choice).total_cmp(&b.0.shortfall(choice)))?;
        let won =
            Vec::from_iter(deciding.iter().filter(|own| own.0.shortfall(choice) == 0.0).map(|own| own.1));
        let (title, rival) = (maps[choice].0, maps[worst.leader].0);
        let sentence = if (0..maps.len()).all(|map| total(&map) == 0.0) {
            "Use any of them: the maps nearly tie in every score.".into()
        } else if won.len() == deciding.len() {
            format!("Use “{title}”: it is best or nearly so in {}.", with_and(&won))
        } else {
            let wins = if won.is_empty() {
                String::new()
            } else {
                format!(" and is best or nearly so in {}", with_and(&won))
            };
            let places = if worst.near < NEAR { 4 } else { 2 };
            let (own, other) = (worst.values[choice], worst.values[worst.leader]);
            format!(
                "Use “{title}”: it comes closest to the best over all scores{wins}, though “{rival}” is better in {lost} \
                 ({other:.places$} against {own:.places$})."
            )
        };
        Some(Self { sentence, best: contests.iter().map(|own| (own.name.into(), own.best())).collect() })
    }
}

fn with_and(words: &[&str]) -> String {
    match words {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => words.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(rows: &[[f64; 3]]) -> Option<Verdict> {
        let names = ["neighbor_recall", "distance_correlation", "false_gaps"].map(String::from);
        let scores =
            Vec::from_iter(rows.iter().map(|row| Vec::from_iter(names.clone().into_iter().zip(*row))));
        Verdict::of(&Vec::from_iter(["A", "B", "C"].into_iter().zip(scores.iter().map(Vec::as_slice))))
    }

    #[test]
    fn a_lead_by_a_hair_wins_nothing_and_a_loss_is_named() {
        let found = verdict(&[[0.5001, 0.4, 0.02], [0.5, 0.75, 0.025], [0.3, 0.8, 0.1]]).unwrap();
        assert_eq!(Vec::from_iter(found.best.iter().map(|own| &own.1[..])), [&[0, 1][..], &[2], &[0, 1]]);
        assert!(found.sentence.starts_with("Use “B”"), "{}", found.sentence);
        assert!(found.sentence.ends_with("“C” is better in distance correlation (0.80 against 0.75)."));
        assert!(verdict(&[[0.5, 0.4, 0.1], [0.501, 0.4, 0.1]]).unwrap().sentence.starts_with("Use any"));
        assert_eq!(verdict(&[[0.5, 0.4, 0.1]]), None);
    }
}
