//! Order statistics.

/// The value with `share` of the others below it, rounded down; 0 if there are none.
pub(crate) fn quantile<T: Copy + Default + Into<f64>>(mut values: Vec<T>, share: f64) -> T {
    let Some(last) = values.len().checked_sub(1) else { return T::default() };
    *values.select_nth_unstable_by((last as f64 * share) as usize, |&a, &b| a.into().total_cmp(&b.into())).1
}
