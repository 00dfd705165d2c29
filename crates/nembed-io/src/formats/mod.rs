//! A folder for each format. Each builds on the base and hands over a `Stream`.

pub(crate) mod anndata;
pub(crate) mod fcs;
pub(crate) mod geo;
pub(crate) mod hierarchy;
pub(crate) mod json_lines;
pub(crate) mod loom;
pub(crate) mod mtx;
pub(crate) mod numpy;
pub(crate) mod parquet;
pub(crate) mod plink;
pub(crate) mod table;
pub(crate) mod tenx;
pub(crate) mod word_vectors;
pub(crate) mod xlsx;
