//! Every format, read and written through the public interface.

mod arrays;
mod fcs;
mod hostile;
mod labels;
mod outputs;
mod properties;
mod samples;
mod support;
mod tables;
mod tenx;
