//! How rounded vectors lie in memory.

/// Points per panel.
pub(super) const PANEL: usize = 16;
/// Features per line: as many as one instruction sums.
pub(super) const QUAD: usize = 4;
/// The largest magnitude of a code. x86 multiplies unsigned by signed bytes, so one side is raised by this much, and
/// AVX2 adds two such products in 16 bits: 2 · 180 · 90 just fits.
pub(super) const LARGEST_CODE: i8 = 90;

/// Lines per *run*. The first two features of each of its lines make one *half* of the run, and the last two the other.
pub(super) const RUN: usize = 32;
/// The greatest length of the codes of a half. The product of two such halves fits 16 bits, and processors sum twice as
/// many of those at a time as of 32.
pub(super) const LONGEST_HALF: f32 = 181.0;

/// Four features of each point of a panel.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(super) struct Line(pub [i8; PANEL * QUAD]);

/// One number for each pair of points from two panels.
pub(super) type Tile<T> = [[T; PANEL]; PANEL];

/// The codes of a panel, with what raising the other side adds to their products.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rows<'a> {
    pub lines: &'a [Line],
    /// For each run, the sum of each point's codes in each half.
    #[cfg_attr(
        not(target_arch = "x86_64"),
        allow(dead_code, reason = "only x86 has unsigned bytes to correct for")
    )]
    pub sums: &'a [[[i16; 2]; PANEL]],
}
