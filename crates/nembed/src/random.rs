//! Counter-based random numbers: a draw depends on its seed and its key, never on which thread asks.

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Mixes `key` into `seed` with the SplitMix64 finalizer.
#[inline]
pub fn hash(seed: u64, key: u64) -> u64 {
    scramble(scramble(seed.wrapping_add(GOLDEN)) ^ key.wrapping_mul(GOLDEN))
}

#[inline]
fn scramble(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A stream of random numbers. Make one per row or per task.
#[derive(Debug, Clone)]
pub struct Rng(u64);

impl Rng {
    /// The stream named `key` under `seed`.
    pub fn new(seed: u64, key: u64) -> Self {
        Self(hash(seed, key))
    }

    /// 64 uniform bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN);
        scramble(self.0)
    }

    /// Uniform on `0..bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.bits()) * bound as u128) >> 64) as usize
    }

    /// Uniform on [0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Standard normal, by the Box-Muller transform.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    /// A Poisson count: the arrivals of a unit-rate process before `mean`.
    #[cfg(test)]
    pub(crate) fn poisson(&mut self, mean: f64) -> f32 {
        let waits = std::iter::repeat_with(|| -(1.0 - self.uniform()).ln());
        waits.scan(mean, |left, wait| (*left > wait).then(|| *left -= wait)).count() as f32
    }

    /// The numbers `0..len` in random order.
    pub fn permutation(&mut self, len: usize) -> Vec<u32> {
        let mut order: Vec<u32> = (0..len as u32).collect();
        for last in (1..len).rev() {
            order.swap(last, self.below(last + 1));
        }
        order
    }

    /// `count` distinct numbers of `0..len` (all of them if there are fewer), ascending.
    pub fn sample(&mut self, len: usize, count: usize) -> Vec<u32> {
        let mut wanted = count.min(len);
        let mut chosen = Vec::with_capacity(wanted);
        for index in 0..len {
            if self.below(len - index) < wanted {
                chosen.push(index as u32);
                wanted -= 1;
            }
        }
        chosen
    }
}
