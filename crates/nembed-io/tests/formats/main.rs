//! Every format, read and written through the public interface.

mod anndata;
mod arrays;
mod columns;
mod fcs;
mod fcs_output;
mod foreign;
mod hostile;
mod inputs;
mod json_lines;
mod kin;
mod labels;
mod large;
mod outputs;
mod parquet;
mod plink;
mod programs;
mod properties;
mod round_trip;
mod samples;
mod support;
mod tables;
mod tenx;
