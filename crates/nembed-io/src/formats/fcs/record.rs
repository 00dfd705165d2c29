//! What an output says of its own channels, so that it is read as its inputs were.
//!
//! The reader judges a file by its values, and a few events beside a map and labels can look unlike the whole input.

use super::keywords::Keywords;
use super::markers::Instrument;

const MARKERS: &str = "NEMBED_MARKERS";
const INSTRUMENT: &str = "NEMBED_INSTRUMENT";
const TRANSFORMED: &str = "NEMBED_TRANSFORMED";
const COMPENSATED: &str = "NEMBED_COMPENSATED";
/// Other tools keep keywords when they change the values, so the record holds only while this fits the first event.
const FINGERPRINT: &str = "NEMBED_FIRST_EVENT";

#[derive(Clone, Default)]
pub(super) struct Record {
    /// The channels that measure markers.
    pub markers: Vec<usize>,
    /// What was found in the inputs, if they were FCS files.
    pub history: Option<History>,
}

#[derive(Clone)]
pub(super) struct History {
    pub instrument: Instrument,
    /// The channels that another tool has transformed.
    pub transformed: Vec<usize>,
    /// Whether the spillover matrix, if there is one, has been applied already.
    pub is_compensated: bool,
}

impl Record {
    /// The record among `keywords`, if the file still has the `first_event` that it was written with.
    pub fn read(keywords: &Keywords, first_event: &[f64]) -> Option<Self> {
        let channels = |keyword: &str| {
            let numbers = keywords.get(keyword).unwrap_or_default().split_terminator(',');
            let col = |number: &str| {
                number.parse::<usize>().ok()?.checked_sub(1).filter(|&col| col < first_event.len())
            };
            numbers.map(col).collect::<Option<Vec<_>>>()
        };
        let instrument = Instrument::ALL.into_iter().find(|known| keywords.is(INSTRUMENT, known.name()));
        let (transformed, is_compensated) = (channels(TRANSFORMED)?, keywords.is(COMPENSATED, "true"));
        let history = instrument.map(|instrument| History { instrument, transformed, is_compensated });
        let markers = channels(MARKERS).filter(|markers| markers.is_sorted_by(|a, b| a < b))?;
        keywords.is(FINGERPRINT, &fingerprint(first_event)).then_some(Self { markers, history })
    }

    /// Sets its keywords, in place of those of any input.
    pub fn write(&self, keywords: &mut Keywords, first_event: &[f64]) {
        let numbers = |cols: &[usize]| Vec::from_iter(cols.iter().map(|col| (col + 1).to_string())).join(",");
        keywords.retain(|keyword, _| ![INSTRUMENT, TRANSFORMED, COMPENSATED].contains(&keyword));
        keywords.set(FINGERPRINT, fingerprint(first_event));
        keywords.set(MARKERS, numbers(&self.markers));
        if let Some(History { instrument, transformed, is_compensated }) = &self.history {
            keywords.set(INSTRUMENT, instrument.name());
            keywords.set(TRANSFORMED, numbers(transformed));
            keywords.set(COMPENSATED, is_compensated);
        }
    }
}

fn fingerprint(event: &[f64]) -> String {
    let mut crc = flate2::Crc::new();
    event.iter().filter(|value| !value.is_nan()).for_each(|value| crc.update(&value.to_le_bytes()));
    format!("{:08x}", crc.sum())
}
