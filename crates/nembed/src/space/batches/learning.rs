//! Assigning rows to clusters and measuring the batches' effects, in turn.

use super::blocks::{self, Block, gather, recenter, weigh};
use super::design::{Design, Group};
use super::evidence::{Support, Whitening, moments};
use super::mixture::{Effect, MOST_CLUSTERS, Mixture, SOFTNESS};
use super::sums::{Sums, TINY};
use super::{alignment, regression, spread};
use crate::linalg::dot;
use crate::random::Rng;
use crate::{Progress, Result};

/// Smaller clusters follow noise, and pull a type that a batch partly lacks onto its neighbor. But a small input has so many
/// clusters of half that size, so that each type has its own.
const ROWS_PER_CLUSTER: usize = 60;
const FEW_CLUSTERS: usize = 10;
/// Rounds that only move the clusters. They start on outlying rows, and with few rounds those of different batches would
/// stay together and pass for a shared type.
const FIRST_ROUNDS: usize = 15;
/// Rounds that learn the common shifts and the evidence from the types that meet by themselves.
const COMMON_ROUNDS: usize = 7;
/// Further rounds, in which a type that has met no other batch looks farther, and the last ones, in which none does.
const REACHING_ROUNDS: usize = 3;
const LAST_ROUNDS: usize = 3;
/// The softness of a row whose clusters hold no other batch. It reaches a type that lies up to about 50° away.
const REACHING_SOFTNESS: f32 = 3.0 * SOFTNESS;
/// θ: how strongly a row prefers the clusters that lack its batch. Harmony's 2 mixes the types of worm_embryo
/// more, whose batches are of different ages.
const DIVERSITY: f64 = 1.5;
const BALANCING_STEPS: usize = 4;

/// The clusters of some `groups` of rows, and the effect of each of so many `batches`.
pub(super) fn learn(
    groups: &[Group],
    batches: usize,
    seed: u64,
    progress: &Progress,
) -> Result<(Mixture, Vec<Effect>)> {
    let (rows, width) = (groups.iter().map(|group| group.rows.rows()).sum::<usize>(), groups[0].rows.cols());
    let count = (rows / ROWS_PER_CLUSTER).clamp(FEW_CLUSTERS, MOST_CLUSTERS).min(2 * rows / ROWS_PER_CLUSTER);
    let design = Design::new(groups, batches, count);
    let mut blocks =
        Vec::from_iter(groups.iter().flat_map(|group| {
            blocks::split(&group.rows, group.batch, design.clusters[group.condition].clone())
        }));
    let (mut mixture, mut effects) =
        start(&mut blocks, &design, &vec![vec![0.0; width]; batches], seed, progress)?;
    if let Some(shifts) = alignment::first_shifts(groups, &design, &blocks::sizes(&blocks, &effects))? {
        (mixture, effects) = start(&mut blocks, &design, &shifts, seed, progress)?;
    }
    let (moments, mut supports) = (moments(groups.iter().map(|group| &group.rows))?, Vec::<Support>::new());
    let mut lonely: Option<Vec<Vec<f32>>> = None;
    for round in 0..COMMON_ROUNDS + REACHING_ROUNDS + LAST_ROUNDS {
        let softness = |batch: usize, shares: &[f32]| {
            let loneliness = lonely.as_ref().map_or(0.0, |lonely| dot(&lonely[batch], shares));
            SOFTNESS + (REACHING_SOFTNESS - SOFTNESS) * loneliness * loneliness
        };
        weigh(&mut blocks, &mixture, &softness, progress)?;
        balance(&blocks, &design, &mut effects);
        let sums = gather(&mut blocks, &effects);
        let all = Sums::total(&sums);
        // Types that meet only by reaching are no evidence of an effect, and would drag the common shift with them.
        let learns_common = round < COMMON_ROUNDS;
        if learns_common {
            supports = Whitening::new(&moments, &sums)?.supports(&sums, &all);
        }
        regression::fit((&sums, &all), &design, (&supports, learns_common), &mut mixture, &mut effects);
        recenter(&mut blocks, &effects, &mut mixture);
        let reaches = (COMMON_ROUNDS..COMMON_ROUNDS + REACHING_ROUNDS).contains(&(round + 1));
        lonely =
            reaches.then(|| sums.iter().map(|own| loneliness(&own.sizes, &all.sizes, &design)).collect());
    }
    spread::fit(&blocks, &mixture, &supports, &mut effects, progress)?;
    Ok((mixture, effects))
}

/// Clusters of the rows less their batches' `shifts`, and those shifts as effects.
fn start(
    blocks: &mut [Block],
    design: &Design,
    shifts: &[Vec<f32>],
    seed: u64,
    progress: &Progress,
) -> Result<(Mixture, Vec<Effect>)> {
    let (count, width) = (design.count(), shifts[0].len());
    // A batch has no part in the clusters of a condition that it lacks.
    let effect = |shift: &Vec<f32>| Effect {
        common: shift.clone(),
        preference: vec![0.0; count],
        ..Effect::none(count, width)
    };
    let mut effects = Vec::from_iter(shifts.iter().map(effect));
    for block in &mut *blocks {
        block.subtract(&shifts[block.batch]);
        effects[block.batch].preference[block.clusters.clone()].fill(1.0);
    }
    let (mut mixture, mut rng) =
        (Mixture::blank(count, width), Rng::new(seed, u64::from_le_bytes(*b"mixture ")));
    for clusters in &design.clusters {
        let own = blocks.iter().filter(|block| block.clusters == *clusters);
        mixture.scatter(
            clusters.clone(),
            &Vec::from_iter(own.flat_map(|block| block.corrected.chunks(width))),
            &mut rng,
        );
    }
    for _ in 0..FIRST_ROUNDS {
        weigh(blocks, &mixture, &|_, _| SOFTNESS, progress)?;
        blocks::assign(blocks, &effects);
        recenter(blocks, &effects, &mut mixture);
    }
    weigh(blocks, &mixture, &|_, _| SOFTNESS, progress)?;
    Ok((mixture, effects))
}

/// Sets each preference to ((2E + 1) / (O + E + 1))^θ, where a batch has O rows in a cluster and would have E if all
/// mixed. It is at most 2^θ, so a cluster that is far from a whole batch stays without it.
fn balance(blocks: &[Block], design: &Design, effects: &mut [Effect]) {
    for _ in 0..BALANCING_STEPS {
        let observed = blocks::sizes(blocks, effects);
        let mut sizes = vec![0.0; design.count()];
        observed.iter().for_each(|own| crate::simd::add(&mut sizes, 1.0, own));
        for (effect, observed) in effects.iter_mut().zip(&observed) {
            let counts = observed.iter().zip(design.expected(observed, &sizes));
            for (preference, (observed, expected)) in
                effect.preference.iter_mut().zip(counts).filter(|pair| *pair.0 > 0.0)
            {
                let wanted = ((2.0 * expected + 1.0) / (observed + expected + 1.0)).powf(DIVERSITY);
                // A whole step would overshoot.
                let present = f64::from(*preference);
                *preference = (present * (wanted / present).powf(1.0 / (1.0 + DIVERSITY))) as f32;
            }
        }
    }
}

/// How far each cluster lacks the other batches, beside a batch of these `own` sizes: 1 if wholly, and 0 if it has its share.
fn loneliness(own: &[f64], sizes: &[f64], design: &Design) -> Vec<f32> {
    let lack = |((own, size), expected): ((&f64, &f64), f64)| {
        ((own - expected) / (size - expected + TINY)).clamp(0.0, 1.0) as f32
    };
    own.iter().zip(sizes).zip(design.expected(own, sizes)).map(lack).collect()
}
