//! A model's own points.
//!
//! Most models never place a sample. So sparse values are copied in a compact form, which is expanded when it is first searched.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::data::stowed::Stowed;
use crate::samples::{Annotations, Copies};
use crate::space::{Space, Table};
use crate::{Map, Matrix, Points};

/// Its clones share the values.
#[derive(Debug, Clone)]
pub(super) struct Training {
    /// The points without their values.
    outline: Points<'static>,
    shared: Arc<Shared>,
}

#[derive(Debug, Default)]
struct Shared {
    /// Kept until `points` is set.
    stowed: Mutex<Option<Arc<Stowed>>>,
    points: OnceLock<Points<'static>>,
}

/// The points' values, in whichever form they are held.
pub(super) enum Values<'a> {
    Stowed(Arc<Stowed>),
    Matrix(&'a Matrix<'static>),
}

impl From<Points<'_>> for Training {
    fn from(mut points: Points) -> Self {
        let matrix = std::mem::replace(&mut points.matrix, Map::zeros(0, 0).into());
        let training = Self { outline: points.into_owned(), shared: Arc::default() };
        match matrix {
            Matrix::Sparse(matrix) if !matrix.is_owned() => {
                *training.stowed() = Some(Stowed::new(&matrix).into())
            }
            matrix => training.keep(matrix.into_owned()),
        }
        training
    }
}

impl PartialEq for Training {
    fn eq(&self, other: &Self) -> bool {
        self.outline == other.outline && self.points().matrix == other.points().matrix
    }
}

impl Training {
    /// The points, without the labels and the feature names of [`Training::annotations`].
    pub fn points(&self) -> &Points<'static> {
        // Expanded outside any lock, so that neither Ctrl-C nor a fork finds a thread waiting for another.
        if let Values::Stowed(stowed) = self.values() {
            self.keep(stowed.to_matrix().into());
            *self.stowed() = None;
        }
        self.shared.points.wait()
    }

    pub fn values(&self) -> Values<'_> {
        let stowed = self.shared.points.get().is_none().then(|| self.stowed().clone()).flatten();
        stowed.map_or_else(|| Values::Matrix(&self.shared.points.wait().matrix), Values::Stowed)
    }

    pub fn count(&self) -> usize {
        self.outline.copies.first_row.len()
    }

    pub fn space(&self) -> &Space {
        &self.outline.space
    }

    pub fn copies(&self) -> &Copies {
        &self.outline.copies
    }

    pub fn hubness(&self) -> &[f32] {
        &self.outline.hubness
    }

    pub fn annotations(&self) -> &Annotations {
        &self.outline.annotations
    }

    /// The batches and the target must stay as they are.
    pub fn annotations_mut(&mut self) -> &mut Annotations {
        Arc::make_mut(&mut self.outline.annotations)
    }

    /// It is for [`Training::space`], and [`Training::points`] may lack it.
    pub fn set_table(&mut self, table: Option<Table>) {
        Arc::make_mut(&mut self.outline.space).table = table;
    }

    fn keep(&self, matrix: Matrix<'static>) {
        let Annotations { batches, target, .. } = self.annotations();
        let annotations =
            Annotations { batches: batches.clone(), target: target.clone(), ..Annotations::default() };
        let _ = self.shared.points.set(Points {
            matrix,
            annotations: annotations.into(),
            ..self.outline.clone()
        });
    }

    fn stowed(&self) -> std::sync::MutexGuard<'_, Option<Arc<Stowed>>> {
        self.shared.stowed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
