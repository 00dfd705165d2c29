//! The rules that every front end shares.

mod joining;
mod labels;
mod options;
mod summaries;
