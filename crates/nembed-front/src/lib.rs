//! The policy that nembed's command and its Python and R packages share, so that they only convert and present.
//!
//! [`options::apply`] turns options into a [`Request`]. The jobs are [`fit`], which maps an [`Input`] as a request
//! asks, and [`place`], which puts new samples on the map of a [`Reference`]. Messages write an option between
//! backticks, for [`options::Dialect`] to spell.

pub mod agreement;
mod allocator;
pub mod anndata;
pub mod batches;
mod choice;
pub mod clusters;
pub mod compare;
pub mod controls;
pub mod counts;
pub mod depths;
pub mod dominance;
pub mod figures;
mod fit;
pub mod frame;
mod input;
pub mod join;
pub mod labels;
pub mod markers;
pub mod missing;
pub mod naming;
mod neighbors;
pub mod options;
pub mod pace;
pub mod page;
mod place;
pub mod preparation;
mod reference;
pub mod relay;
mod request;
pub mod subset;
pub mod supervision;
pub mod tables;
pub mod threads;
pub mod time;
pub mod words;

pub use allocator::Allocator;
pub use choice::Choice;
pub use fit::{Extras, Fitted, fit};
pub use input::{HIGHLY_VARIABLE, Input, variable};
pub use neighbors::neighbors;
pub use place::{IS_NOVEL, NOVELTY, NovelCount, Placed, Placing, Wishes, place};
pub use reference::Reference;
pub use request::{Plan, Request};
