//! What the rest of the engine needs to know of a map's kernel.

use super::curve::Curve;
use super::student::Student;
use super::term::Term;
use crate::simd::{Simd, f32x8};

/// The similarity w of two points in a map, which falls from 1 with their distance d.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Kernel {
    /// The kernel of t-SNE and p-SNE.
    Student(Student),
    /// The kernel of UMAP.
    Curve(Curve),
}

impl Kernel {
    /// w at the squared distance `square`.
    pub fn at(self, square: f64) -> f64 {
        match self {
            Self::Student(kernel) => (-kernel.dof() * (square / kernel.dof()).ln_1p()).exp(),
            Self::Curve(kernel) => kernel.at(square),
        }
    }

    /// The distance over which w changes, which is 1 for the Cauchy kernel.
    pub(crate) fn width(self) -> f32 {
        match self {
            Self::Student(kernel) => kernel.dof().min(1.0).sqrt() as f32,
            Self::Curve(kernel) => (kernel.parameters().0 as f32).powf(-0.5 / kernel.exponent()),
        }
    }

    /// The power of 1 / d² by which w falls far away.
    pub(crate) fn tail(self) -> f64 {
        match self {
            Self::Student(kernel) => kernel.dof(),
            Self::Curve(kernel) => kernel.parameters().1,
        }
    }

    /// What the loops begin each sum of squares with, so that the kernel's own addition costs nothing. Student's kernel
    /// is a function of ν + d², and UMAP's needs a d² that is not zero.
    #[inline(always)]
    pub(crate) fn offset(self) -> f32 {
        match self {
            Self::Student(kernel) => kernel.offset(),
            Self::Curve(_) => 1e-8,
        }
    }

    /// −ln w, at a squared distance plus the offset.
    #[inline(always)]
    pub(crate) fn negative_log<S: Simd>(self, simd: S, square: f32x8<S>) -> Term<S> {
        match self {
            Self::Student(kernel) => kernel.negative_log(simd, square),
            Self::Curve(kernel) => kernel.negative_log(simd, square),
        }
    }
}
