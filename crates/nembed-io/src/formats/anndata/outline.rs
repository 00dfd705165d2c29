//! What an AnnData holds apart from its long arrays, and changes to it, as plain values.
//!
//! A file and an object in memory both give an [`Outline`] and take [`Change`]s, so one piece of code decides for both.

use std::collections::HashSet;

use nembed::samples::Labels;
use nembed::{Csr, Dense};
use serde_json::{Map, Value};

/// The keys of an AnnData, and the settings that tools have left in it.
#[derive(Debug, Clone, Default)]
pub struct Outline {
    /// How many features it has.
    pub features: usize,
    /// Whether it has an `X`.
    pub has_x: bool,
    /// Whether it has a `raw`.
    pub has_raw: bool,
    /// The keys of `layers`.
    pub layers: Vec<String>,
    /// The columns of `obs`.
    pub obs: Vec<String>,
    /// The keys of `obsm`, each with its number of columns.
    pub obsm: Vec<(String, usize)>,
    /// The keys of `obsp`.
    pub obsp: Vec<String>,
    /// The keys of `varm`.
    pub varm: Vec<String>,
    /// `uns`, with null for any value that is not a number, a text, a list of those or a dict.
    pub uns: Map<String, Value>,
}

impl Outline {
    /// How many columns the entry `key` of `obsm` has, if it is there.
    pub fn width(&self, key: &str) -> Option<usize> {
        self.obsm.iter().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// Whether `slot` has an entry of this `key`.
    pub fn has(&self, slot: Slot, key: &str) -> bool {
        match slot {
            Slot::Obs => self.obs.iter().any(|known| known == key),
            Slot::Obsm => self.width(key).is_some(),
            Slot::Obsp => self.obsp.iter().any(|known| known == key),
            Slot::Uns => self.uns.contains_key(key),
        }
    }
}

/// The features at `columns` as stored settings list them: by their names in the `index` of `var`, or by their
/// positions if names repeat.
pub fn feature_list(index: &[String], columns: &[usize]) -> Value {
    match HashSet::<&String>::from_iter(index).len() == index.len() {
        true => columns.iter().filter_map(|&column| index.get(column).cloned()).collect(),
        false => columns.into(),
    }
}

/// A part of an AnnData that results go to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// A value for each cell.
    Obs,
    /// A row for each cell.
    Obsm,
    /// A value for each pair of cells.
    Obsp,
    /// Anything else.
    Uns,
}

impl Slot {
    /// Its name in a file, which is also that of the attribute in Python.
    pub fn name(self) -> &'static str {
        match self {
            Self::Obs => "obs",
            Self::Obsm => "obsm",
            Self::Obsp => "obsp",
            Self::Uns => "uns",
        }
    }
}

/// A value to store. A long one is borrowed from the result where that has it in the right form.
#[derive(Debug, Clone, PartialEq)]
pub enum Entry<'a> {
    /// Numbers, texts, lists of those and dicts.
    Plain(Value),
    /// A row for each cell.
    Dense(Dense<'a>),
    /// A graph of the cells.
    Sparse(Csr<'a>),
    /// A number for each cell.
    Numbers(Vec<f32>),
    /// Yes or no for each cell.
    Truths(Vec<bool>),
    /// A class for each cell.
    Classes(Labels),
}

/// One step in storing a result. The steps are taken in order.
#[derive(Debug, Clone, PartialEq)]
pub enum Change<'a> {
    /// Stores an entry under a key, in place of any that has the key.
    Put(Slot, String, Entry<'a>),
    /// Gives the entry of the first key the second one, which is free.
    Move(Slot, String, String),
    /// Takes out the entry of a key, which is there.
    Remove(Slot, String),
}

impl Change<'_> {
    /// The same change, with a copy of anything that it borrows.
    pub fn into_owned(self) -> Change<'static> {
        let owned = |entry| match entry {
            Entry::Plain(value) => Entry::Plain(value),
            Entry::Dense(dense) => Entry::Dense(Dense::into_owned(dense)),
            Entry::Sparse(sparse) => Entry::Sparse(Csr::into_owned(sparse)),
            Entry::Numbers(numbers) => Entry::Numbers(numbers),
            Entry::Truths(truths) => Entry::Truths(truths),
            Entry::Classes(labels) => Entry::Classes(labels),
        };
        match self {
            Self::Put(slot, key, entry) => Change::Put(slot, key, owned(entry)),
            Self::Move(slot, from, to) => Change::Move(slot, from, to),
            Self::Remove(slot, key) => Change::Remove(slot, key),
        }
    }
}
