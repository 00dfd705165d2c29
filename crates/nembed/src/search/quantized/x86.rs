//! The integer kernel in the byte instructions of x86, which compilers do not find by themselves.

use std::arch::x86_64::*;

use fearless_simd::{i8x32, i8x64, i32x8, i32x16, kernel, prelude::*};

use super::panel::{LARGEST_CODE, Line, PANEL, QUAD, RUN, Rows, Tile};

#[inline(always)]
fn word(quad: &[i8; QUAD]) -> i32 {
    i32::from_le_bytes([quad[0] as u8, quad[1] as u8, quad[2] as u8, quad[3] as u8])
}

#[inline(always)]
fn pair(&[low, high]: &[i16; 2]) -> i32 {
    i32::from(low as u16) | i32::from(high) << 16
}

kernel!(
    pub(super) fn with_vnni(simd: Avx512, rows: Rows<'_>, cols: &[Line], out: &mut Tile<i32>) {
        let mut sums = [_mm512_setzero_si512(); PANEL];
        for halves in rows.sums {
            for (sum, halves) in sums.iter_mut().zip(halves) {
                let lowering = _mm512_set1_epi16(-i16::from(LARGEST_CODE));
                *sum = _mm512_dpwssd_epi32(*sum, _mm512_set1_epi32(pair(halves)), lowering);
            }
        }
        for (rows, cols) in rows.lines.iter().zip(cols) {
            let cols: i8x64<_> = cols.0.simd_into(simd);
            let raised = _mm512_add_epi8(cols.into(), _mm512_set1_epi8(LARGEST_CODE));
            for (sum, quad) in sums.iter_mut().zip(rows.0.as_chunks().0) {
                *sum = _mm512_dpbusd_epi32(*sum, raised, _mm512_set1_epi32(word(quad)));
            }
        }
        for (out, sum) in out.iter_mut().zip(sums) {
            *out = i32x16::simd_from(simd, sum).into();
        }
    }
);

kernel!(
    pub(super) fn with_avx2(simd: Avx2, rows: Rows<'_>, cols: &[Line], out: &mut Tile<i32>) {
        /// Rows whose sums stay in registers.
        const GROUP: usize = 4;
        *out = [[0; PANEL]; PANEL];
        for ((lines, cols), halves) in rows.lines.chunks(RUN).zip(cols.chunks(RUN)).zip(rows.sums) {
            for (group, out) in out.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
                // The sums wrap around on their way, and end in range since they start less what the raising adds.
                let mut sums = [[_mm256_setzero_si256(); 2]; GROUP];
                for (sums, halves) in sums.iter_mut().zip(&halves[group * GROUP..]) {
                    let lowering = _mm256_set1_epi16(-i16::from(LARGEST_CODE));
                    *sums = [_mm256_mullo_epi16(_mm256_set1_epi32(pair(halves)), lowering); 2];
                }
                for (rows, cols) in lines.iter().zip(cols) {
                    let mut raised = [_mm256_set1_epi8(LARGEST_CODE); 2];
                    for (raised, &codes) in raised.iter_mut().zip(cols.0.as_chunks::<32>().0) {
                        *raised = _mm256_add_epi8(*raised, i8x32::simd_from(simd, codes).into());
                    }
                    for (sums, quad) in sums.iter_mut().zip(&rows.0.as_chunks().0[group * GROUP..][..GROUP]) {
                        let quad = _mm256_set1_epi32(word(quad));
                        for (sum, raised) in sums.iter_mut().zip(raised) {
                            *sum = _mm256_add_epi16(*sum, _mm256_maddubs_epi16(raised, quad));
                        }
                    }
                }
                for (out, sums) in out.iter_mut().zip(sums) {
                    for (out, sum) in out.as_chunks_mut::<8>().0.iter_mut().zip(sums) {
                        let wide = i32x8::simd_from(simd, _mm256_madd_epi16(sum, _mm256_set1_epi16(1)));
                        *out = (i32x8::simd_from(simd, *out) + wide).into();
                    }
                }
            }
        }
    }
);
