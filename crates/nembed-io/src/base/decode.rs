//! The one place where bytes become text. chardetng names the encoding, and encoding_rs decodes.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::error::shortened;

/// All of `bytes` as text, and what the user should know of how they were read.
pub(crate) fn text(bytes: &[u8]) -> (String, Vec<String>) {
    let mut decoder = Decoder::new();
    (decoder.text(bytes, true), decoder.notes.take())
}

/// Each of `cells`, which end at their first zero byte, as text. Together they show their encoding best.
pub(crate) fn padded_cells<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Vec<String> {
    let ended = cells.flat_map(|cell| cell.iter().copied().take_while(|&byte| byte != 0).chain([0]));
    text(&ended.collect::<Vec<_>>()).0.split_terminator('\0').map(Into::into).collect()
}

/// The decoder of one input that is read in pieces.
pub(crate) struct Decoder {
    /// It is fed until it has evidence, since one input has one encoding.
    detector: Option<EncodingDetector>,
    decoder: encoding_rs::Decoder,
    is_malformed: bool,
    pub notes: Notes,
}

impl Decoder {
    pub fn new() -> Self {
        Self { detector: Some(EncodingDetector::new(Iso2022JpDetection::Deny)), ..Self::of_utf8() }
    }

    /// For text that nembed has made itself.
    pub fn of_utf8() -> Self {
        Self { detector: None, decoder: UTF_8.new_decoder(), is_malformed: false, notes: Notes::default() }
    }

    /// The next piece of the input as text. A piece may end inside a character.
    pub fn text(&mut self, bytes: &[u8], is_last: bool) -> String {
        let is_guessed = self.detector.is_some();
        if let Some(mut detector) = self.detector.take() {
            let has_evidence = detector.feed(bytes, is_last);
            self.decoder = detector.guess(None, Utf8Detection::Allow).new_decoder();
            self.detector = (!has_evidence).then_some(detector);
        }
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let (.., is_malformed) = self.decoder.decode_to_string(bytes, &mut text, is_last);
        self.report(&text, is_guessed, is_malformed);
        text
    }

    fn report(&mut self, text: &str, is_guessed: bool, is_malformed: bool) {
        let (encoding, mut notes) = (self.decoder.encoding(), self.notes.lock());
        let name = encoding.name();
        // A few words cannot tell all legacy encodings apart, so the user is shown one.
        if is_guessed && ![UTF_8, UTF_16BE, UTF_16LE].contains(&encoding) {
            let word = text.split(|char| char < '@').find(|word| !word.is_ascii());
            let word = shortened(word.unwrap_or_default());
            notes
                .push(format!("read the text as {name}, as in {word:?}; if that is wrong, save it as UTF-8"));
        }
        if is_malformed && !std::mem::replace(&mut self.is_malformed, true) {
            notes.push(format!("some of the text is not {name}, and is shown as \u{fffd}; save it as UTF-8"));
        }
    }
}

/// What a [`Decoder`] has to tell the user. Its clones share that.
#[derive(Clone, Default)]
pub(crate) struct Notes(Arc<Mutex<Vec<String>>>);

impl Notes {
    /// Those that have not been taken before.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.lock())
    }

    fn lock(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
