//! A fitted map that can be saved, and on which new samples can be placed.

mod assessor;
mod attraction;
mod confidence;
mod features;
mod file;
mod fitted;
mod inverse;
mod novelty;
mod placer;
mod tables;
mod update;
mod votes;

pub use self::features::FeatureMatch;
pub use self::fitted::Model;
pub use self::placer::{FALSE_ALARMS, Placement, Placer};
pub use self::votes::Transferred;
