//! The maps in an AnnData: where each has its record in `uns`, and which was made last.
//!
//! A record is a dict. scanpy's has only `params`. Ours also names the method and the map's key, and counts the runs,
//! because neither a file nor `uns` keeps the order in which things were added.

use serde_json::{Map, Value, json};

use super::outline::{Outline, Slot};
use crate::base::column::unused_name;

const METHODS: [&str; 3] = ["psne", "tsne", "umap"];

/// The keys of a map.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MapKeys {
    /// That of its coordinates.
    pub obsm: String,
    /// That of its record.
    pub uns: String,
}

impl MapKeys {
    /// The keys that scanpy gives a map of `method`, with or without its `key_added`.
    pub fn new(method: &str, key_added: Option<&str>) -> Self {
        match key_added {
            Some(key) => Self { obsm: key.into(), uns: key.into() },
            None => Self { obsm: format!("X_{method}"), uns: method.into() },
        }
    }
}

/// A map in `obsm`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StoredMap<'a> {
    /// Its key in `obsm`.
    pub obsm_key: &'a str,
    /// The key of its record, if it has one.
    pub uns_key: Option<&'a str>,
    /// `psne`, `tsne` or `umap`.
    pub method: &'static str,
    /// Its record, or null.
    pub record: &'a Value,
}

impl StoredMap<'_> {
    /// Its number among nembed's maps, of which the latest has the highest.
    pub fn run(&self) -> Option<u64> {
        self.record["run"].as_u64()
    }
}

impl Outline {
    /// The entries of `obsm` that a record or their name shows to be maps.
    pub fn maps(&self) -> Vec<StoredMap<'_>> {
        self.obsm.iter().filter_map(|(key, _)| self.map_at(key)).collect()
    }

    fn map_at<'a>(&'a self, key: &'a str) -> Option<StoredMap<'a>> {
        let suffix = key.strip_prefix("X_").unwrap_or_default();
        let unclaimed =
            |name| self.uns.get_key_value(name).filter(|(_, record)| record["obsm_key"].is_null());
        let found = (self.uns.iter().find(|(_, record)| record["obsm_key"] == key))
            .or_else(|| unclaimed(key).filter(|(_, record)| method_of(record).is_some()))
            // Version 0.2.0 named the method only in the record of a `key_added`.
            .or_else(|| {
                unclaimed(suffix)
                    .filter(|(_, record)| METHODS.contains(&suffix) && record["method"].is_null())
            });
        let record = found.map_or(&Value::Null, |(_, record)| record);
        let named = METHODS.into_iter().find(|method| {
            let rest = suffix.strip_prefix(method);
            rest.is_some_and(|rest| {
                rest.is_empty() || rest.strip_prefix('_').is_some_and(|rest| rest.parse::<u32>().is_ok())
            })
        });
        let method = method_of(record).or(named)?;
        Some(StoredMap { obsm_key: key, uns_key: found.map(|(name, _)| name.as_str()), method, record })
    }

    /// The map that was made last, or if that cannot be known, all those that may be it.
    pub fn latest_maps(&self) -> Vec<StoredMap<'_>> {
        let maps = self.maps();
        let Some(&ours) = maps.iter().filter(|map| map.run().is_some()).max_by_key(|map| map.run()) else {
            return maps;
        };
        let is_older =
            |key| ours.record["older"].as_array().is_some_and(|keys| keys.iter().any(|old| old == key));
        let later =
            Vec::from_iter(maps.into_iter().filter(|map| is_uncounted(map) && !is_older(map.obsm_key)));
        if later.is_empty() { vec![ours] } else { later }
    }

    /// The highest [`StoredMap::run`], or 0.
    pub fn runs(&self) -> u64 {
        self.maps().iter().filter_map(StoredMap::run).max().unwrap_or(0)
    }

    /// The start of the record of a new map that follows so many `runs`.
    pub fn new_record(&self, method: &str, keys: &MapKeys, runs: u64) -> Map<String, Value> {
        let mut record = Map::new();
        record.insert("method".into(), method.into());
        record.insert("obsm_key".into(), keys.obsm.as_str().into());
        record.insert("run".into(), runs.saturating_add(1).into());
        // Any other tool's map that is not on this list has come since.
        let maps = self.maps().into_iter().filter(|map| is_uncounted(map) && map.obsm_key != keys.obsm);
        let mut older = Vec::from_iter(maps.map(|map| map.obsm_key));
        older.sort_unstable();
        record.extend((!older.is_empty()).then(|| ("older".into(), json!(older))));
        record
    }

    /// Keys for a new map of `method` that replace nothing. In zarr they name files, which may ignore letter case.
    pub(super) fn unused_keys(&self, method: &str) -> MapKeys {
        let usual = MapKeys::new(method, None);
        let obsm =
            unused_name(&usual.obsm, |name| self.obsm.iter().any(|(key, _)| key.eq_ignore_ascii_case(name)));
        // A record that has outlived its map makes way.
        let is_taken = |name: &str| {
            self.uns
                .iter()
                .any(|(key, record)| key.eq_ignore_ascii_case(name) && record["obsm_key"] != obsm.as_str())
        };
        let uns =
            if obsm == usual.obsm && !is_taken(method) { usual.uns } else { unused_name(&obsm, is_taken) };
        MapKeys { obsm, uns }
    }

    /// `name`, or the first of `name_2`, `name_3` and so on for which no key that `keys` lists is there.
    pub fn unused_name<const N: usize>(
        &self,
        name: &str,
        keys: impl Fn(&str) -> [(Slot, String); N],
    ) -> String {
        unused_name(name, |name| keys(name).iter().any(|(slot, key)| self.has(*slot, key)))
    }
}

/// Whether scanpy or an earlier release made the map. One without any record may as well be a user's copy of another.
fn is_uncounted(map: &StoredMap) -> bool {
    map.run().is_none() && map.record["params"].is_object()
}

/// scanpy's records name no method, but each method has a setting of its own.
fn method_of(record: &Value) -> Option<&'static str> {
    let has = |setting: &str| !record["params"][setting].is_null();
    let own = || [("umap", has("a") && has("b")), ("psne", has("s_mode")), ("tsne", has("perplexity"))];
    (METHODS.into_iter().find(|method| record["method"] == *method))
        .or_else(|| own().into_iter().find(|pair| pair.1).map(|pair| pair.0))
}
