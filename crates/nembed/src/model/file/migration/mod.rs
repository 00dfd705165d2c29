//! The files of earlier releases, turned into today's models as they are read.
//!
//! They hold their training counts, which a migrated model keeps. So it compares the profiles too, as it always did.

mod input_note;
mod shares;
pub(super) mod version_1;
pub(super) mod version_2;
