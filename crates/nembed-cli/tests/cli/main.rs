//! The real `nembed` binary, driven as a user drives it.

mod analysis;
mod errors;
mod figures;
mod fit;
#[cfg(unix)]
mod inputs;
mod options;
#[cfg(unix)]
mod outputs;
mod process;
mod real_data;
mod support;
mod transform;
