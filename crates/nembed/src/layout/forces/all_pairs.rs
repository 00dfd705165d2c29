//! Choosing how to sum the repulsion over all pairs. The choice changes the forces by at most a few percent.

use serde::{Deserialize, Serialize};

use super::exact;
use super::mesh::{Grid, Mesh};
use super::positions::Vectors;
use super::tree::Tree;
use super::wide::WideTree;
use crate::objective::Loss;
use crate::{Progress, Result};

/// How the repulsion between all pairs is computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Repulsion {
    /// At each step, whichever of the others is quickest.
    #[default]
    Auto,
    /// Every pair, in any dimension.
    Exact,
    /// A tree, in up to three dimensions.
    BarnesHut,
    /// A mesh, in up to two dimensions. A map too wide for any mesh goes to the tree.
    Fft,
}

impl Repulsion {
    /// Fails if this method cannot make a map of `dims` dimensions.
    pub fn check(self, dims: usize) -> Result<()> {
        let (name, most) = match self {
            Self::BarnesHut if dims > 3 => ("barnes_hut", 3),
            Self::Fft if dims > 2 => ("fft", 2),
            _ => return Ok(()),
        };
        reject!("method", "{name} makes maps of up to {most} dimensions, not {dims}; use auto")
    }
}

/// The usual Barnes-Hut opening angle.
pub const DEFAULT_ANGLE: f64 = 0.5;
/// Up to this many points, visiting every pair is quicker than sorting them into a tree.
const EXACT_POINTS: usize = 1000;
/// A point costs the tree about as much as this many values cost the mesh's transforms.
const MESH_VALUES_PER_POINT: f64 = 30.0;
/// The mesh's spacing, in widths of the kernel. It leaves an error of 1–2% in the forces.
const MESH_SPACING: f32 = 0.4;
/// On a sparse map a few close pairs make up most of the force, and need a finer mesh.
const SPARSE_MESH_SPACING: f32 = 0.28;
/// The largest mesh that is built for few points when the mesh was asked for. It is 2,000 values on a side.
const MESH_VALUES_ALWAYS_ALLOWED: f64 = 4e6;

/// Computes the repulsion step after step, keeping what can be reused.
pub(crate) struct AllPairs {
    method: Repulsion,
    angle: f32,
    tree: Tree,
    wide_tree: WideTree,
    mesh: Mesh,
}

impl AllPairs {
    pub fn new(method: Repulsion, angle: f64, points: usize) -> Self {
        let exact = method == Repulsion::Auto && points <= EXACT_POINTS;
        Self {
            method: if exact { Repulsion::Exact } else { method },
            angle: angle as f32,
            tree: Tree::default(),
            wide_tree: WideTree::default(),
            mesh: Mesh::default(),
        }
    }

    pub fn is_exact(&self) -> bool {
        self.method == Repulsion::Exact
    }

    pub fn forget_order(&mut self) {
        (self.tree, self.wide_tree) = Default::default();
    }

    /// Sets `forces` to the repulsion, and returns Z.
    pub fn push(
        &mut self,
        loss: impl Loss,
        positions: &Vectors,
        forces: &mut Vectors,
        progress: &Progress,
    ) -> Result<f64> {
        if positions.dims > 3 {
            return self.wide_tree.push(loss, self.is_exact(), positions, forces, progress);
        }
        if self.is_exact() {
            return exact::push(loss, positions, forces, progress);
        }
        if positions.dims <= 2 && self.method != Repulsion::BarnesHut {
            let width = loss.kernel().width();
            let affordable = MESH_VALUES_PER_POINT * positions.len() as f64;
            let mut grid = Some(Grid::covering(positions, MESH_SPACING * width))
                .filter(|grid| grid.cost() <= affordable);
            if grid.is_none() && self.method == Repulsion::Fft {
                let limit = MESH_VALUES_ALWAYS_ALLOWED.max(4.0 * affordable);
                grid = Some(Grid::covering(positions, SPARSE_MESH_SPACING * width))
                    .filter(|grid| grid.cost() <= limit);
            }
            if let Some(grid) = grid {
                // The points move while the mesh is in use, so the tree has to sort them afresh.
                self.tree = Tree::default();
                return Ok(self.mesh.push(loss, &grid, positions, forces));
            }
        }
        Ok(self.tree.push(loss, self.angle, positions, forces))
    }
}
