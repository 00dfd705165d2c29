//! What any join gives.

/// Which row belongs to each sample.
#[derive(Debug, Clone, PartialEq)]
pub struct Join {
    /// Each sample's row, if it has one.
    pub rows: Vec<Option<usize>>,
    /// The column that named the rows.
    pub key: Option<usize>,
    /// What was assumed, for the summary.
    pub note: Option<String>,
}
