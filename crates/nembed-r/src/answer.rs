//! What a job gives back, and the R value of it.

use std::any::Any;
use std::sync::Arc;

use nembed::samples::Labels;
use nembed::{Csr, Dense};
use nembed_io::{Column, Values};
use savvy::{
    IntoExtPtrSexp, NullSexp, OwnedIntegerSexp, OwnedListSexp, OwnedRawSexp, OwnedRealSexp, OwnedStringSexp,
    Sexp,
};

use crate::given::Handle;

/// R's integer `NA`.
pub const NA: i32 = i32::MIN;

/// A list with these names.
macro_rules! list {
    ($($name:ident: $value:expr),* $(,)?) => {
        $crate::answer::Answer::List(vec![$((stringify!($name).into(), $value.into())),*])
    };
}
pub(crate) use list;

pub enum Answer {
    Null,
    Reals(Vec<f64>),
    Integers(Vec<i32>),
    Truths(Vec<bool>),
    Bytes(Vec<u8>),
    Texts(Vec<String>),
    /// The levels, and each sample's place among them from 0. One past them is `NA`.
    Factor(Vec<String>, Vec<u32>),
    Matrix(Dense<'static>),
    List(Vec<(String, Answer)>),
    Handle(Handle),
}

macro_rules! answers {
    ($($value:ident: $type:ty => $answer:expr;)*) => {$(
        impl From<$type> for Answer {
            fn from($value: $type) -> Self {
                $answer
            }
        }
    )*};
}

answers! {
    truth: bool => Self::Truths(vec![truth]);
    number: f64 => Self::Reals(vec![number]);
    count: usize => Self::Integers(vec![count as i32]);
    text: &str => Self::Texts(vec![text.into()]);
    text: String => Self::Texts(vec![text]);
    truths: Vec<bool> => Self::Truths(truths);
    numbers: Vec<f64> => Self::Reals(numbers);
    numbers: &[f32] => Self::Reals(numbers.iter().copied().map(f64::from).collect());
    bytes: Vec<u8> => Self::Bytes(bytes);
    texts: Vec<String> => Self::Texts(texts);
    matrix: Dense<'static> => Self::Matrix(matrix);
    labels: Labels => Self::Factor(labels.classes, labels.codes);
    columns: Vec<Column> => Self::named(columns.into_iter().map(|column| (column.name, column.values)));
    values: Values => match values {
        Values::Numbers(_) | Values::Integers(_) => values.to_numbers().into(),
        Values::Booleans(truths) => Self::Truths(truths.into_iter().map(Option::unwrap_or_default).collect()),
        texts => texts.to_text().into(),
    };
    // A symmetric matrix has the same slots by row as by column.
    graph: Csr<'_> => list! {
        p: Self::Integers(graph.offsets().iter().map(|&offset| offset.try_into().unwrap_or(NA)).collect()),
        i: Self::Integers(bytemuck::cast_slice(graph.indices()).to_vec()),
        x: graph.values(),
    };
}

impl<T: Into<Answer>> From<Option<T>> for Answer {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Answer {
    pub fn named(items: impl IntoIterator<Item = (impl Into<String>, impl Into<Self>)>) -> Self {
        Self::List(items.into_iter().map(|(name, item)| (name.into(), item.into())).collect())
    }

    /// Indices from 0 as R's, from 1.
    pub fn indices(places: impl IntoIterator<Item = Option<usize>>) -> Self {
        Self::Integers(places.into_iter().map(|place| place.map_or(NA, |place| place as i32 + 1)).collect())
    }

    pub fn holding(value: impl Any + Send + Sync) -> Self {
        Self::Handle(Handle(Arc::new(value)))
    }

    /// Nothing protects the result from R's collector, so it must be stored before R allocates again.
    pub fn into_sexp(self) -> savvy::Result<Sexp> {
        Ok(match self {
            Self::Null => NullSexp.into(),
            Self::Reals(values) => OwnedRealSexp::try_from_slice(values)?.into(),
            Self::Integers(values) => OwnedIntegerSexp::try_from_slice(values)?.into(),
            Self::Truths(values) => values.try_into()?,
            Self::Bytes(values) => OwnedRawSexp::try_from_slice(values)?.into(),
            Self::Texts(values) => texts(&values)?.into(),
            Self::Factor(levels, codes) => {
                let index = |&code: &u32| if (code as usize) < levels.len() { code as i32 + 1 } else { NA };
                let (mut factor, levels) = (
                    OwnedIntegerSexp::try_from_slice(Vec::from_iter(codes.iter().map(index)))?,
                    texts(&levels)?,
                );
                factor.set_attrib("levels", levels.as_read_only().into())?;
                factor.set_class(["factor"])?;
                factor.into()
            }
            Self::Matrix(dense) => {
                let (rows, mut matrix) = (dense.rows(), OwnedRealSexp::new(dense.values().len())?);
                let by_column = matrix.as_mut_slice();
                for row in 0..rows {
                    for (col, &value) in dense.row(row).iter().enumerate() {
                        by_column[col * rows + row] = value.into();
                    }
                }
                matrix.set_dim(&[rows, dense.cols()])?;
                matrix.into()
            }
            Self::List(items) => {
                let mut list = OwnedListSexp::new(items.len(), true)?;
                for (place, (name, item)) in items.into_iter().enumerate() {
                    list.set_name(place, &without_nul(&name))?;
                    list.set_value(place, item.into_sexp()?)?;
                }
                list.into()
            }
            Self::Handle(handle) => handle.into_external_pointer(),
        })
    }
}

impl TryFrom<Answer> for Sexp {
    type Error = savvy::Error;

    fn try_from(answer: Answer) -> savvy::Result<Self> {
        answer.into_sexp()
    }
}

fn texts(values: &[String]) -> savvy::Result<OwnedStringSexp> {
    // savvy's `try_from_iter` fails on an empty one.
    OwnedStringSexp::try_from_slice(Vec::from_iter(values.iter().map(|text| without_nul(text))))
}

/// R's text cannot hold one, and that of a model from elsewhere may.
fn without_nul(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}
