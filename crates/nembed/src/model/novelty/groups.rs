//! Whether novel samples lie together, and apart from the training samples.

/// Fewer samples are no group.
const SMALLEST: usize = 5;
/// How much more crowded with new samples a group is than the training samples next to it, as a difference of arcsines.
/// That takes a share of a half to two thirds. False alarms come in patches too, but those hold training samples.
const CONTRAST: f32 = 0.17;

/// For each sample, whether it is in a group of samples that are novel and linked as neighbors, and that either has a
/// high mean `contrast` or is `too_large` for false alarms. `neighbors` gives a sample's neighbors among these samples.
pub(super) fn find<N: Iterator<Item = usize>>(
    is_novel: &[bool],
    too_large: usize,
    neighbors: impl Fn(usize) -> N,
    contrast: impl Fn(usize) -> f32,
) -> Vec<bool> {
    let novel = || (0..is_novel.len()).filter(|&sample| is_novel[sample]);
    let mut leaders = Vec::from_iter(0..is_novel.len());
    for sample in novel() {
        for other in neighbors(sample).filter(|&other| is_novel[other]) {
            let [first, second] = [sample, other].map(|member| leader(&mut leaders, member));
            leaders[first.max(second)] = first.min(second);
        }
    }
    let mut tallies = vec![(0, 0.0); is_novel.len()];
    for sample in novel() {
        let (size, sum) = &mut tallies[leader(&mut leaders, sample)];
        (*size, *sum) = (*size + 1, *sum + contrast(sample));
    }
    let is_group =
        |(size, sum): (usize, f32)| size >= too_large || (size >= SMALLEST && sum >= CONTRAST * size as f32);
    (0..is_novel.len()).map(|sample| is_group(tallies[leader(&mut leaders, sample)])).collect()
}

/// The first sample that `sample` is linked to. The way there is shortened.
fn leader(leaders: &mut [usize], mut sample: usize) -> usize {
    while leaders[sample] != sample {
        leaders[sample] = leaders[leaders[sample]];
        sample = leaders[sample];
    }
    sample
}
