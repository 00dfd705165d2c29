//! What R passes, in a form that any thread may read.
//!
//! The package's R code has checked the types, so an accessor panics at another one.

use std::any::Any;
use std::ops::Index;
use std::sync::Arc;

use savvy::{NotAvailableValue, Sexp, TypedSexp};

/// What an external pointer of this package points to.
pub struct Handle(pub Arc<dyn Any + Send + Sync>);

impl savvy::IntoExtPtrSexp for Handle {}

/// An R value without its attributes, but for a list's names. Long vectors stay in R's memory.
pub enum Given<'a> {
    Null,
    Reals(&'a [f64]),
    Integers(&'a [i32]),
    Truths(&'a [i32]),
    Bytes(&'a [u8]),
    /// Empty where one is `NA`.
    Texts(Vec<String>),
    List(Vec<(String, Given<'a>)>),
    Handle(Handle),
}

impl<'a> Given<'a> {
    /// `object` must be an argument of the running call.
    #[expect(unsafe_code, reason = "a copy would double the memory of the input")]
    pub fn read(object: &'a Sexp) -> savvy::Result<Self> {
        fn kept<'a, T>(values: &[T]) -> &'a [T] {
            // SAFETY: R keeps a call's arguments alive and in place until it returns, and copies one before it is changed.
            unsafe { std::slice::from_raw_parts(values.as_ptr(), values.len()) }
        }
        fn read<'a>(object: Sexp) -> savvy::Result<Given<'a>> {
            let text = |text: &str| if text.is_na() { String::new() } else { text.into() };
            Ok(match object.into_typed() {
                TypedSexp::Null(_) => Given::Null,
                TypedSexp::Real(values) => Given::Reals(kept(values.as_slice())),
                TypedSexp::Integer(values) => Given::Integers(kept(values.as_slice())),
                TypedSexp::Logical(values) => Given::Truths(kept(values.as_slice_raw())),
                TypedSexp::Raw(values) => Given::Bytes(kept(values.as_slice())),
                TypedSexp::String(values) => Given::Texts(values.iter().map(text).collect()),
                TypedSexp::List(items) => Given::List(
                    items
                        .iter()
                        .map(|(name, item)| Ok((text(name), read(item)?)))
                        .collect::<savvy::Result<_>>()?,
                ),
                TypedSexp::ExternalPointer(pointer) => {
                    // SAFETY: the R code passes no pointers but those that `Answer` made of handles, or null after `readRDS`.
                    let handle = unsafe { pointer.cast_unchecked::<Handle>().as_ref() };
                    handle.map_or(Given::Null, |handle| Given::Handle(Handle(Arc::clone(&handle.0))))
                }
                _ => return Err(savvy::Error::new("nembed takes only vectors and lists of them")),
            })
        }
        read(Sexp(object.0))
    }

    /// `None` for `NULL`.
    pub fn some(&self) -> Option<&Self> {
        (!matches!(self, Self::Null)).then_some(self)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Truths([1]))
    }

    pub fn number(&self) -> f64 {
        match self {
            Self::Reals([number]) => *number,
            Self::Integers([number]) => (*number).into(),
            _ => panic!("one number was expected"),
        }
    }

    pub fn count(&self) -> usize {
        self.number() as usize
    }

    pub fn reals(&self) -> &'a [f64] {
        let Self::Reals(values) = self else { panic!("doubles were expected") };
        values
    }

    /// The integers or the truths. `NA` is the least integer.
    pub fn integers(&self) -> &'a [i32] {
        let (Self::Integers(values) | Self::Truths(values)) = self else { panic!("integers were expected") };
        values
    }

    pub fn truths(&self) -> Vec<bool> {
        self.integers().iter().map(|&truth| truth == 1).collect()
    }

    /// Indices from 1 as indices from 0. `NA` becomes the largest.
    pub fn places(&self) -> Vec<u32> {
        self.integers().iter().map(|&index| u32::try_from(index.max(0) - 1).unwrap_or(u32::MAX)).collect()
    }

    pub fn bytes(&self) -> &'a [u8] {
        let Self::Bytes(values) = self else { panic!("bytes were expected") };
        values
    }

    pub fn text(&self) -> &str {
        &self.texts()[0]
    }

    /// None for `NULL`.
    pub fn texts(&self) -> &[String] {
        match self {
            Self::Texts(texts) => texts,
            Self::Null => &[],
            _ => panic!("text was expected"),
        }
    }

    /// The items with their names; none for `NULL`.
    pub fn items(&self) -> &[(String, Self)] {
        match self {
            Self::List(items) => items,
            Self::Null => &[],
            _ => panic!("a list was expected"),
        }
    }

    /// The texts of a list of them, with their names.
    pub fn pairs(&self) -> Vec<(String, String)> {
        self.items().iter().map(|(name, item)| (name.clone(), item.text().into())).collect()
    }

    pub fn held<T: Any>(&self) -> &T {
        let held = if let Self::Handle(handle) = self { handle.0.downcast_ref() } else { None };
        held.expect("a handle of another kind was expected")
    }
}

/// As in R, an item that a list lacks is `NULL`.
impl Index<&str> for Given<'_> {
    type Output = Self;

    fn index(&self, name: &str) -> &Self {
        self.items().iter().find(|item| item.0 == name).map_or(&Given::Null, |item| &item.1)
    }
}
