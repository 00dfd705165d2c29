//! Moving the points: the forces on them, a run that can be stepped, and the placing of one point among the rest.

mod adam;
mod density;
mod field;
pub(crate) mod forces;
mod global;
mod momentum;
mod objective;
mod optimizer;
mod penalties;
pub(crate) mod place;
mod run;
mod schedule;
mod state;
#[cfg(test)]
mod tests;

pub use self::adam::Adam;
pub use self::forces::{DEFAULT_ANGLE, Repulsion, Sampler};
pub use self::momentum::Momentum;
pub use self::objective::Objective;
pub use self::optimizer::{Optimizer, UpdateRule};
pub use self::run::{Layout, Run};
pub use self::schedule::{Cost, Schedule, Stop};
