//! Comparing all pairs of two sets of vectors, a block at a time.

use std::sync::Mutex;

use super::codes::Codes;
use super::lists::{self, Lists};
use super::panel::{PANEL, Tile};
use crate::parallel::Parallel;
use crate::simd::{LANES, SimdBase, load, splat, transposed, vectorized};
use crate::{Progress, Result};

/// The most vectors in a block. The bounds between two blocks then take 1 MB, about a second-level cache.
const BLOCK: usize = if cfg!(test) { 96 } else { 512 };

/// Improves lists from any number of threads.
pub(super) struct Comparer<'a> {
    lists: &'a Lists<'a>,
    progress: &'a Progress<'a>,
    /// Tasks are nested and short, so they borrow their buffers from here.
    spare: Mutex<Vec<Scratch>>,
}

struct Scratch {
    table: Vec<Tile<f32>>,
    strip: Vec<Tile<f32>>,
    lists: lists::Scratch,
}

/// `ids` in blocks of about one size.
fn blocks(ids: &[u32]) -> std::slice::Chunks<'_, u32> {
    ids.chunks(ids.len().div_ceil(ids.len().div_ceil(BLOCK)).next_multiple_of(PANEL))
}

impl<'a> Comparer<'a> {
    pub fn new(lists: &'a Lists<'a>, progress: &'a Progress<'a>) -> Self {
        Self { lists, progress, spare: Mutex::default() }
    }

    /// Shows each of `members` the others. A product serves both of its points.
    pub fn among(&self, members: &[u32]) -> Result<()> {
        if members.len() < 2 {
            return Ok(());
        }
        let (points, origin) = (self.lists.points, self.lists.points.middle(members));
        let codes = blocks(members).par_map(|ids| Codes::new(points, ids, &origin));
        (0..codes.len()).par_try_for_each(|place| {
            // Each block meets the half of the others that follow it around a circle.
            let count = codes.len();
            let partners = (count - usize::from(2 * place >= count)) / 2;
            self.with_scratch(|scratch| self.within(&codes[place], scratch))?;
            (1..=partners).try_for_each(|step| {
                self.with_scratch(|scratch| {
                    self.both_ways(&codes[place], &codes[(place + step) % count], scratch)
                })
            })
        })
    }

    /// Shows `members` to each of `queries`. Only the smaller side is held rounded as a whole.
    pub fn between(&self, queries: &[u32], members: &[u32]) -> Result<()> {
        if queries.is_empty() || members.is_empty() {
            return Ok(());
        }
        let (origin, few_queries) = (self.lists.points.middle(members), queries.len() < members.len());
        let mut sides = [(self.lists.points, members), (self.lists.queries, queries)];
        sides.rotate_left(few_queries.into());
        let [small, large] = sides;
        let held = blocks(small.1).par_map(|ids| Codes::new(small.0, ids, &origin));
        blocks(large.1).par_try_for_each(|ids| {
            let passing = &Codes::new(large.0, ids, &origin);
            held.iter().try_for_each(|held| {
                let (queries, members) = if few_queries { (held, passing) } else { (passing, held) };
                self.with_scratch(|scratch| self.one_way(queries, members, scratch))
            })
        })
    }

    fn with_scratch(&self, job: impl FnOnce(&mut Scratch)) -> Result<()> {
        let spare = || self.spare.lock().expect("nothing panics under this lock");
        let mut scratch = spare().pop().unwrap_or_else(|| Scratch {
            table: Vec::new(),
            strip: Vec::new(),
            lists: lists::Scratch::new(self.lists.k),
        });
        job(&mut scratch);
        spare().push(scratch);
        self.progress.check()
    }

    fn one_way(&self, queries: &Codes, members: &Codes, scratch: &mut Scratch) {
        let strip = room(&mut scratch.strip, members.panels());
        for (panel, ids) in queries.ids.chunks(PANEL).enumerate() {
            self.lists.prefetch(ids);
            queries.bounds(panel, members, 0, self.lists.trusted, strip);
            self.lists.improve(queries, panel, members, strip, &mut scratch.lists);
        }
    }

    fn within(&self, codes: &Codes, scratch: &mut Scratch) {
        let width = codes.panels();
        let table = room(&mut scratch.table, width * width);
        for (panel, ids) in codes.ids.chunks(PANEL).enumerate() {
            let (above, rest) = table.split_at_mut(panel * width);
            let strip = &mut rest[..width];
            self.lists.prefetch(ids);
            mirror(above, width, panel, strip);
            codes.bounds(panel, codes, panel, self.lists.trusted, strip);
            self.lists.improve(codes, panel, codes, strip, &mut scratch.lists);
        }
    }

    fn both_ways(&self, rows: &Codes, cols: &Codes, scratch: &mut Scratch) {
        let width = cols.panels();
        let table = room(&mut scratch.table, rows.panels() * width);
        for (panel, (ids, strip)) in rows.ids.chunks(PANEL).zip(table.chunks_mut(width)).enumerate() {
            self.lists.prefetch(ids);
            rows.bounds(panel, cols, 0, self.lists.trusted, strip);
            self.lists.improve(rows, panel, cols, strip, &mut scratch.lists);
        }
        let strip = room(&mut scratch.strip, rows.panels());
        for (panel, ids) in cols.ids.chunks(PANEL).enumerate() {
            self.lists.prefetch(ids);
            mirror(table, width, panel, strip);
            self.lists.improve(cols, panel, rows, strip, &mut scratch.lists);
        }
    }
}

fn room(tiles: &mut Vec<Tile<f32>>, len: usize) -> &mut [Tile<f32>] {
    tiles.resize(tiles.len().max(len), Tile::default());
    &mut tiles[..len]
}

/// Writes one `column` of a table that is `width` tiles wide to the start of `strip`, transposed.
#[inline(never)]
fn mirror(table: &[Tile<f32>], width: usize, column: usize, strip: &mut [Tile<f32>]) {
    vectorized!(simd => for (tiles, out) in table.chunks(width).zip(strip) {
        for (top, left) in [(0, 0), (0, LANES), (LANES, 0), (LANES, LANES)] {
            let mut rows = [splat(simd, 0.0); LANES];
            for (row, values) in rows.iter_mut().zip(&tiles[column][top..]) {
                *row = load(simd, &values[left..]);
            }
            for (out, values) in out[left..].iter_mut().zip(transposed(rows)) {
                values.store_slice(&mut out[top..][..LANES]);
            }
        }
    });
}
