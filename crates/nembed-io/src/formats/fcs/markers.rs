//! Which channels measure markers, and on what kind of instrument.

use std::collections::HashSet;

use super::channel::Channel;
use super::events::{Events, column};
use super::spillover;
use crate::base::channels;
use crate::base::channels::names::{self, Pulse};

/// Fewer events than this say too little about a channel.
const ENOUGH_EVENTS: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Instrument {
    Flow,
    Spectral,
    Mass,
}

impl Instrument {
    pub const ALL: [Self; 3] = [Self::Flow, Self::Spectral, Self::Mass];

    /// Tools that rewrite a file drop `$CYT` and rename the channels, so the names and the values count too.
    pub fn of(events: &Events, sample: &[f64]) -> Self {
        let model = events.keywords.get("$CYT").unwrap_or_default().to_lowercase();
        let is_any = |models: &[&str]| models.iter().any(|known| model.contains(known));
        // Mouse antigens such as Cd115 read like cadmium, and one name may be chance.
        let is_certain = |channel: &&Channel| {
            channel.is_mass()
                && (channel.kind == "mass" || !channel.spellings().any(|name| name.starts_with("Cd")))
        };
        let isotopes = events.channels.iter().filter(is_certain).count();
        let is_own_name = |channel: &Channel| {
            names::is_dual_count(&channel.name)
                || ["cisplatin", "eventlength"].contains(&&*names::squashed(&channel.name))
        };
        if is_any(&["cytof", "dvs", "helios", "fluidigm"])
            || events.channels.iter().any(is_own_name)
            || isotopes >= events.channels.len().min(2)
        {
            Self::Mass
        } else if is_any(&["aurora", "northern lights", "id7000"]) {
            Self::Spectral
        } else if model.is_empty() && counts_ions(events, sample) {
            Self::Mass
        } else {
            Self::Flow
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Flow => "flow cytometry",
            Self::Spectral => "spectral flow cytometry",
            Self::Mass => "mass cytometry",
        }
    }

    /// The cofactor of the arcsinh that is usual for it.
    pub fn cofactor(self) -> f64 {
        match self {
            Self::Flow => 150.0,
            Self::Spectral => 6000.0,
            Self::Mass => 5.0,
        }
    }
}

/// Ion counts are never negative and often exactly zero, which light measured over a baseline is not.
fn counts_ions(events: &Events, sample: &[f64]) -> bool {
    let width = events.channels.len();
    let is_optical = |channel: &Channel| is_scatter(channel) || names::pulse(&channel.name).is_some();
    let has_zeros = |&col: &usize| {
        let values = column(sample, width, col);
        events.holds_floats(col)
            && values.clone().all(|value| value >= 0.0)
            && 10 * values.filter(|&value| value == 0.0).count() >= sample.len() / width
    };
    events.count >= ENOUGH_EVENTS
        && spillover::keyword(&events.keywords).is_none()
        && !events.channels.iter().any(is_optical)
        && 2 * (0..width).filter(has_zeros).count() > width
}

/// The channels that measure markers.
pub(super) fn markers(events: &Events, instrument: Instrument, sample: &[f64]) -> Vec<usize> {
    let channels = &events.channels;
    let is_mass = |channel: &Channel| instrument == Instrument::Mass && channel.is_mass();
    let is_unnamed = |channel: &Channel| is_mass(channel) && channels::is_unnamed(&meaning(channel));
    let is_control = |channel: &Channel| channels::is_control(&meaning(channel));
    let any_antibody =
        channels.iter().any(|channel| is_mass(channel) && !is_unnamed(channel) && !is_control(channel));
    let is_stained = |&col: &usize| match &channels[col] {
        channel if is_mass(channel) => !(any_antibody && is_unnamed(channel)),
        channel => !is_scatter(channel) && !is_bookkeeping(channel) && !has_a_better_twin(channel, channels),
    };
    let (controls, named): (Vec<_>, Vec<_>) =
        (0..channels.len()).filter(is_stained).partition(|&col| is_control(&channels[col]));
    // Where nothing else was stained, as in a study of the cell cycle, they are the measurement.
    let named = if named.is_empty() { controls } else { named };
    let values = |col: usize| column(sample, channels.len(), col);
    let any_fraction = named.iter().any(|&col| values(col).any(|value| value.fract() != 0.0));
    let is_measured = |&col: &usize| {
        names_a_measurement(&channels[col])
            || events.count < ENOUGH_EVENTS
            || !(keeps_rising(values(col)) || (any_fraction && holds_codes(values(col))))
    };
    let measured: Vec<_> = named.iter().copied().filter(is_measured).collect();
    if measured.is_empty() { named } else { measured }
}

fn is_scatter(channel: &Channel) -> bool {
    let is_scatter = |word: &String| {
        ["fs", "ss", "scatter"].contains(&word.as_str())
            || ["fsc", "ssc", "bsc", "lightloss"]
                .iter()
                .any(|part| word.starts_with(part) || word.ends_with(part))
    };
    ["forwardscatter", "sidescatter", "electronicvolume"].contains(&channel.kind.as_str())
        // FCS 3.0's names for axial extinction and Coulter volume.
        || ["AE", "CV"].contains(&names::pulse(&channel.name).map_or(&channel.name, |(detector, _)| detector))
        || names::words(&channel.name).iter().any(is_scatter)
}

/// Whether it records time, a pulse's shape, a count, or the result of an earlier analysis.
pub(super) fn is_bookkeeping(channel: &Channel) -> bool {
    const CLOCKS: &str = "clock hdr time timestamp tlsw tmsw";
    const SHAPES: &str = "amplitude center length offset residual width";
    const COUNTERS: &str =
        "batch event eventnum file filenum idx index original plate row sample sampleid sort well";
    const RESULTS: &str = "barcode bc beaddist classification cluster clusters flowsom gate label leiden louvain \
                           mahalanobis metacluster omiq phenograph population psne sne tsne umap visne";
    match channel.kind.as_str() {
        "time" | "index" | "classification" => return true,
        // FCS 3.0's name for an event's cell subset.
        _ if channel.name == "CS" => return true,
        _ if channel.added.is_some() || !["", "area", "height"].contains(&channel.feature.as_str()) => {
            return true;
        }
        _ => {}
    }
    let is_in = |list: &str, word: &String| list.split_whitespace().any(|known| known == word);
    let stain = names::words(channel.stain.as_deref().unwrap_or_default());
    names::pulse(&channel.name).is_some_and(|(_, pulse)| pulse == Pulse::Width)
        || stain.first().is_some_and(|word| ["time", "hdr"].contains(&word.as_str()))
        || (!channel.kind.ends_with("fluorescence")
            && names::words(&channel.name)
                .iter()
                .any(|word| [CLOCKS, SHAPES, COUNTERS, RESULTS].iter().any(|list| is_in(list, word))))
}

/// Whether the file has the same light again: unmixed, compensated, or as an area in place of a height.
fn has_a_better_twin(channel: &Channel, channels: &[Channel]) -> bool {
    let height_of = names::pulse(&channel.name).filter(|(_, pulse)| *pulse == Pulse::Height);
    let area = height_of.map(|(detector, _)| (detector, Pulse::Area));
    channels.iter().any(|other| {
        (channel.kind == "rawfluorescence" && other.kind == "unmixedfluorescence")
            || names::compensated_detector(&other.name) == Some(&channel.name)
            || (area.is_some()
                && names::pulse(&other.name) == area
                && other.scale.is_logarithmic() == channel.scale.is_logarithmic())
    })
}

/// The names that say what a channel measures. A flow cytometer's detector keeps its name whatever is stained.
fn meaning(channel: &Channel) -> Vec<&str> {
    channel.spellings().skip(usize::from(channel.stain.is_some() && !channel.is_mass())).collect()
}

/// Whether its keywords make it a detector's channel, whatever its values look like.
fn names_a_measurement(channel: &Channel) -> bool {
    channel.kind.ends_with("fluorescence")
        || channel.is_mass()
        || names::pulse(&channel.name).is_some()
        || channel.spellings().any(|name| names::antigen(name).is_some())
        || channel.scale.is_logarithmic()
}

/// A clock or a counter falls only where it wraps round, or where files were joined.
fn keeps_rising(values: impl Iterator<Item = f64> + Clone) -> bool {
    const RISES_PER_FALL: usize = 20;
    let steps = values.clone().zip(values.skip(1));
    let falls = steps.clone().filter(|(from, to)| to < from).count();
    steps.filter(|(from, to)| to > from).count() >= RISES_PER_FALL * falls.max(1)
}

/// Whether they are a few whole numbers, as classes are.
fn holds_codes(values: impl Iterator<Item = f64> + Clone) -> bool {
    const MOST_CLASSES: usize = 256;
    let most = MOST_CLASSES.min(values.clone().count() / 4);
    values.clone().all(|value| value.fract() == 0.0)
        && values.map(f64::to_bits).collect::<HashSet<_>>().len() <= most
}
