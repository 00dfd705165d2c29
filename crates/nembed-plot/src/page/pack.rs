//! Arrays as text inside the page. `web/src/data.js` reads them back.

use base64::prelude::{BASE64_STANDARD, Engine};
use miniz_oxide::deflate::compress_to_vec_zlib;
use rayon::prelude::*;
use serde_json::Value;

const OPEN: &str = "<script type=\"text/plain\" class=\"blob\">";
const CLOSE: &str = "</script>\n";

/// A deflated array in base 64.
pub struct Blob(String);

impl Blob {
    fn new(bytes: &[u8]) -> Self {
        Self(BASE64_STANDARD.encode(compress_to_vec_zlib(bytes, 3)))
    }

    /// All first bytes come first, then all second bytes, and so on: like bytes compress better together.
    pub fn words(words: &[u32]) -> Self {
        let planes =
            [0, 8, 16, 24].map(|shift| words.iter().map(|word| (word >> shift) as u8).collect::<Vec<_>>());
        Self::new(&planes.concat())
    }

    pub fn floats(floats: impl Iterator<Item = f32>) -> Self {
        Self::words(&floats.map(f32::to_bits).collect::<Vec<_>>())
    }

    pub fn json(value: impl Into<Value>) -> Self {
        Self::new(value.into().to_string().as_bytes())
    }

    /// Two arrays that go into the page together or not at all, under one number.
    pub fn followed_by(self, next: Self) -> Self {
        Self(format!("{} {}", self.0, next.0))
    }

    /// The bytes that it takes in the page.
    pub fn len(&self) -> usize {
        OPEN.len() + self.0.len() + CLOSE.len()
    }
}

/// The blobs of a page, and how many more bytes it has room for.
pub struct Pack {
    blobs: Vec<Blob>,
    pub room: usize,
}

impl Pack {
    pub fn new(room: usize) -> Self {
        Self { blobs: Vec::new(), room }
    }

    /// Adds `blob` whether or not it fits, and returns the number by which the manifest refers to it.
    pub fn add(&mut self, blob: Blob) -> usize {
        self.room = self.room.saturating_sub(blob.len());
        self.blobs.push(blob);
        self.blobs.len() - 1
    }

    /// The page's data elements.
    pub fn finish(self, manifest: &Value) -> String {
        // With no "<" in it, no text of the user's can end the element.
        let manifest = manifest.to_string().replace('<', "\\u003c");
        let head = format!("<script type=\"application/json\" id=\"manifest\">{manifest}</script>\n");
        std::iter::once(head.as_str())
            .chain(self.blobs.iter().flat_map(|blob| [OPEN, &blob.0, CLOSE]))
            .collect()
    }
}

/// The blobs `make(0)`, `make(1)`, … of `count`, for as long as they fit in `room` together.
pub fn while_they_fit(count: usize, mut room: usize, make: impl Fn(usize) -> Blob + Sync) -> Vec<Blob> {
    let (mut blobs, wave) = (Vec::new(), rayon::current_num_threads());
    for start in (0..count).step_by(wave) {
        for blob in (start..count.min(start + wave)).into_par_iter().map(&make).collect::<Vec<_>>() {
            let Some(left) = room.checked_sub(blob.len()) else { return blobs };
            room = left;
            blobs.push(blob);
        }
    }
    blobs
}
