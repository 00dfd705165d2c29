//! The policy that nembed's command and its Python package share, so that they only convert and present.
//!
//! [`options::apply`] turns options into a [`Request`], which an [`Input`] settles into a [`Plan`] for the
//! engine. Messages write an option between backticks, for [`options::Dialect`] to spell.

pub mod agreement;
pub mod batches;
mod choice;
pub mod clusters;
pub mod compare;
pub mod counts;
pub mod dominance;
pub mod figures;
mod input;
pub mod join;
pub mod labels;
pub mod missing;
pub mod options;
pub mod page;
pub mod preparation;
mod request;
pub mod subset;
pub mod supervision;
pub mod threads;
pub mod words;

pub use choice::Choice;
pub use input::{HIGHLY_VARIABLE, Input, variable};
pub use request::{Plan, Request};
