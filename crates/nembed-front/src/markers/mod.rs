//! What marks groups of samples: their features on the scale of the map, or the words of their texts.

mod comparison;
mod marking;
mod portraits;
mod scale;

pub use self::comparison::{Comparison, Markers};
pub(crate) use self::marking::texts;
pub use self::marking::{By, Marking};
pub use self::portraits::{Portrait, portraits};
pub use self::scale::{contrast, feature_values, unit};
