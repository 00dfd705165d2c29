//! Where the samples of a panel lie, so that text can keep clear of them.

use std::collections::BTreeMap;

use super::shapes::{Point, Rect};

/// The side of a cell, in points. Samples in cells that touch are one island.
const CELL: f32 = 2.5;
/// An island smaller than this is a few strays, which count as if it had this size.
const STRAYS: f32 = 6.0;

/// The samples of one class in one island.
struct Group {
    class: u32,
    size: f32,
    /// The share of it that text hides already.
    hidden: f32,
}

/// What a box would hide.
pub struct Hidden {
    /// The hidden share of each group under it, without the box and with it.
    pub shares: BTreeMap<usize, [f32; 2]>,
    /// The parts of the box that lie over its own class, and over others alone.
    pub over_own: f32,
    pub over_others: f32,
}

/// A grid over a panel, with the samples of each group in each cell.
pub struct Cover {
    frame: Rect,
    across: usize,
    cells: Vec<Vec<(usize, f32)>>,
    groups: Vec<Group>,
}

impl Cover {
    /// `samples` are places with their classes.
    pub fn new(frame: Rect, samples: &[(Point, u32)]) -> Self {
        let [across, down] = [frame.width, frame.height].map(|length| (length / CELL) as usize + 1);
        let mut cover = Self { frame, across, cells: vec![Vec::new(); across * down], groups: Vec::new() };
        let cells =
            Vec::from_iter(samples.iter().map(|sample| cover.cell(sample.0)).map(|[x, y]| y * across + x));
        let islands = islands(&cells, across, down);
        let (mut groups, mut class_sizes) = (BTreeMap::new(), BTreeMap::<u32, f32>::new());
        for (&cell, &(_, class)) in cells.iter().zip(samples) {
            let group = *groups.entry((islands[cell], class)).or_insert_with(|| {
                cover.groups.push(Group { class, size: 0.0, hidden: 0.0 });
                cover.groups.len() - 1
            });
            cover.groups[group].size += 1.0;
            *class_sizes.entry(class).or_default() += 1.0;
            match cover.cells[cell].iter_mut().find(|own| own.0 == group) {
                Some(own) => own.1 += 1.0,
                None => cover.cells[cell].push((group, 1.0)),
            }
        }
        for group in &mut cover.groups {
            group.size = group.size.max(STRAYS.min(class_sizes[&group.class]));
        }
        cover
    }

    fn cell(&self, point: Point) -> [usize; 2] {
        let [x, y] = self.frame.nearest(point);
        let (across, down) = (self.across, self.cells.len() / self.across);
        [
            (((x - self.frame.x) / CELL) as usize).min(across - 1),
            (((y - self.frame.y) / CELL) as usize).min(down - 1),
        ]
    }

    /// What a text about `class` would hide in `bounds`.
    pub fn under(&self, bounds: Rect, class: u32) -> Hidden {
        let ([left, top], [right, bottom]) =
            (self.cell([bounds.x, bounds.y]), self.cell([bounds.right(), bounds.bottom()]));
        let mut hidden = Hidden { shares: BTreeMap::new(), over_own: 0.0, over_others: 0.0 };
        let part = 1.0 / ((right - left + 1) * (bottom - top + 1)) as f32;
        for cell in (top..=bottom).flat_map(|y| &self.cells[y * self.across..][left..=right]) {
            for &(group, count) in cell {
                let Group { size, hidden: before, .. } = self.groups[group];
                hidden.shares.entry(group).or_insert([before; 2])[1] += count / size;
            }
            if cell.iter().any(|own| self.groups[own.0].class == class) {
                hidden.over_own += part;
            } else if !cell.is_empty() {
                hidden.over_others += part;
            }
        }
        hidden
    }

    /// Remembers that a text stands there.
    pub fn hide(&mut self, hidden: &Hidden) {
        hidden.shares.iter().for_each(|(&group, share)| self.groups[group].hidden = share[1]);
    }
}

/// For each cell of the grid that is `occupied`, one cell of its island.
fn islands(occupied: &[usize], across: usize, down: usize) -> Vec<usize> {
    const EMPTY: usize = usize::MAX;
    const UNSEEN: usize = usize::MAX - 1;
    let mut islands = vec![EMPTY; across * down];
    occupied.iter().for_each(|&cell| islands[cell] = UNSEEN);
    for &first in occupied {
        let mut waiting = Vec::from_iter((islands[first] == UNSEEN).then_some(first));
        while let Some(cell) = waiting.pop() {
            let around = |at: usize, end: usize| at.saturating_sub(1)..(at + 2).min(end);
            for y in around(cell / across, down) {
                for next in around(cell % across, across).map(|x| y * across + x) {
                    if islands[next] == UNSEEN {
                        islands[next] = first;
                        waiting.push(next);
                    }
                }
            }
        }
    }
    islands
}
