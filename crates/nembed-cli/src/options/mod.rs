//! The options that several commands share.

mod batching;
mod choosing;
mod clustering;
mod figures;
mod reading;
mod settings;
mod supervising;
mod timing;
mod words;
mod writing;

pub use batching::{Batching, Correcting, Exporting};
pub use choosing::Choosing;
pub use clustering::Clustering;
pub use figures::{BasicFigures, Figures};
pub use nembed_front::Choice;
pub use reading::Reading;
pub use settings::{ForCompare, ForPsne, ForScale, ForScore, ForTsne, ForUmap, Settings, Subject};
pub use supervising::Supervising;
pub use timing::{TimeColumns, Timing};
pub use words::choice;
pub use writing::{Destination, Writing};

/// The help of a command's inputs.
pub const INPUT: &str = "A table, xlsx, npy, npz, Matrix Market, 10x, AnnData, loom, Parquet or FCS file or folder, \
                         or - for standard input. Several inputs are stacked into one";
