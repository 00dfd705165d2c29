//! Sorting a neighbor list, which is short and is done once per sample.

use crate::simd::{LANES, Simd, SimdBase, SimdMask, i32x8, vectorized};

/// Up to this length, counting takes 60 to 70% of the standard sort's time, once the keys fill a vector.
const SHORT: usize = 128;

/// Sorts keys whose upper halves are usually distinct.
pub(crate) fn sort_keys(keys: &mut [u64]) {
    let is_short = (LANES + 1..=SHORT).contains(&keys.len());
    if !(is_short && vectorized!(simd => sort_by_counting(simd, keys))) {
        keys.sort_unstable();
    }
}

/// A key's place is the number of smaller upper halves. Does nothing, and says so, if two are equal.
#[inline(always)]
fn sort_by_counting<S: Simd>(simd: S, keys: &mut [u64]) -> bool {
    let len = keys.len();
    let (mut uppers, mut places, mut copy) = ([0; SHORT], [0; SHORT], [0; SHORT]);
    // Flipping the top bit makes the signed order the unsigned one.
    uppers.iter_mut().zip(&*keys).for_each(|(upper, key)| *upper = (key >> 32) as i32 ^ i32::MIN);
    let pairs = uppers.chunks_exact(2 * LANES).zip(places.chunks_exact_mut(2 * LANES));
    for (own, places) in pairs.take(len.div_ceil(2 * LANES)) {
        let own = [i32x8::from_slice(simd, &own[..LANES]), i32x8::from_slice(simd, &own[LANES..])];
        let mut smaller = [i32x8::splat(simd, 0); 2];
        for &other in &uppers[..len] {
            smaller[0] -= own[0].simd_gt(other).to_vector();
            smaller[1] -= own[1].simd_gt(other).to_vector();
        }
        smaller[0].store_slice(&mut places[..LANES]);
        smaller[1].store_slice(&mut places[LANES..]);
    }
    let distinct = 2 * places[..len].iter().sum::<i32>() as usize + len == len * len;
    if distinct {
        copy[..len].copy_from_slice(keys);
        copy[..len].iter().zip(places).for_each(|(&key, place)| keys[place as usize] = key);
    }
    distinct
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn agrees_with_the_standard_sort() {
        let mut rng = Rng::new(0, 0);
        for (len, mask) in
            (0..140).chain([900, 5000]).flat_map(|len| [(len, u64::MAX), (len, 0xf00f_0000_0000_ffff)])
        {
            let mut keys: Vec<u64> = (0..len).map(|_| rng.bits() & mask).collect();
            let mut expected = keys.clone();
            expected.sort_unstable();
            sort_keys(&mut keys);
            assert_eq!(keys, expected);
        }
    }
}
