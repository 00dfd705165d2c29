//! One column of a Parquet file, by the rules of the format's LogicalTypes.md.

use ::parquet::basic::{ConvertedType, Encoding, LogicalType, Repetition, TimeUnit, Type};
use ::parquet::column::page::Page;
use ::parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use ::parquet::data_type::DataType;
use ::parquet::file::reader::RowGroupReader;
use ::parquet::schema::types::{ColumnDescPtr, Type as Node};
use chrono::{DateTime, NaiveDate};

use super::annotations::{Annotations, Meaning};
use super::maps::steps_to_map;
use crate::base::error::{bail, shortened};
use crate::base::typed::Batch;
use crate::base::{Categories, Result, Values};

/// A column that can be read.
#[derive(Clone)]
pub(super) struct Leaf {
    pub name: String,
    place: usize,
    kind: Kind,
    /// Whether the values are categories, and then whether they are ordered.
    categorical: Option<bool>,
    /// The classes whose places the values are, if they are codes.
    classes: Vec<String>,
    descriptor: ColumnDescPtr,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Uuid,
    Boolean,
    Signed,
    Unsigned,
    Float,
    /// A whole number, to be divided by ten to this power.
    Decimal(i32),
    Date,
    /// So many to a second, since 1970.
    Timestamp(i64),
    /// So many to a second. It is read in seconds, as is a time of day.
    Duration(i64),
}

impl Leaf {
    /// The column at `place` of the schema, which lies in `root`, or its name if it cannot be read.
    pub fn new(
        place: usize,
        root: &Node,
        descriptor: &ColumnDescPtr,
        annotations: &Annotations,
    ) -> std::result::Result<Self, String> {
        let (mut path, depth) = (descriptor.path().parts(), descriptor.max_rep_level());
        if let Some(steps) = steps_to_map(root, &path[1..]) {
            return Err(path[..=steps].join("."));
        }
        let wraps =
            |part: &String| ["list", "element", "item", "array", "bag", "array_element"].contains(&&**part);
        while depth > 0 && path.len() > 1 && path.last().is_some_and(wraps) {
            path = &path[..path.len() - 1];
        }
        let name = path.join(".");
        let mut classes = Vec::new();
        let (kind, categorical) = match (kind(descriptor), annotations.meanings.get(&name)) {
            (Some(Kind::Signed), Some(&Meaning::Duration(per_second))) => (Kind::Duration(per_second), None),
            (Some(kind), Some(&Meaning::Categorical { ordered })) if depth == 0 => (kind, Some(ordered)),
            (Some(kind), Some(Meaning::Classes(names))) => {
                classes.clone_from(names);
                (kind, Some(false))
            }
            (Some(kind), _) => (kind, None),
            (None, _) => return Err(name),
        };
        let leaf = Self { name, place, kind, categorical, classes, descriptor: descriptor.clone() };
        let is_vector = depth == 1 && (leaf.holds_measurements() || kind == Kind::Boolean);
        if depth == 0 || is_vector { Ok(leaf) } else { Err(leaf.name) }
    }

    pub fn holds_measurements(&self) -> bool {
        self.categorical.is_none()
            && matches!(self.kind, Kind::Signed | Kind::Unsigned | Kind::Float | Kind::Decimal(_))
    }

    pub fn reader(&self, group: &dyn RowGroupReader) -> Result<Reader> {
        let is_listed = self.categorical.is_some() && self.kind == Kind::Text;
        let levels = if is_listed { dictionary(group, self.place)? } else { Vec::new() };
        Ok(Reader { leaf: self.clone(), reader: group.get_column_reader(self.place)?, levels })
    }
}

/// The text of a column's dictionary page, which Arrow writes in the order of the categories.
fn dictionary(group: &dyn RowGroupReader, place: usize) -> Result<Vec<String>> {
    let page = group.get_column_page_reader(place)?.get_next_page()?;
    let Some(Page::DictionaryPage {
        buf,
        encoding: Encoding::PLAIN | Encoding::PLAIN_DICTIONARY,
        num_values,
        ..
    }) = page
    else {
        return Ok(Vec::new());
    };
    let mut rest = &buf[..];
    let next = || {
        let (length, after) = rest.split_first_chunk()?;
        let (level, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        rest = after;
        Some(String::from_utf8_lossy(level).into_owned())
    };
    Ok(std::iter::from_fn(next).take(num_values as usize).collect())
}

fn kind(column: &ColumnDescPtr) -> Option<Kind> {
    use ConvertedType as Old;
    let per_second = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1_000,
        TimeUnit::MICROS => 1_000_000,
        TimeUnit::NANOS => 1_000_000_000,
    };
    Some(match (column.physical_type(), column.converted_type(), column.logical_type_ref()) {
        (_, Old::DECIMAL, _) => Kind::Decimal(column.type_scale()),
        (_, _, Some(LogicalType::Float16)) | (Type::FLOAT | Type::DOUBLE, ..) => Kind::Float,
        (_, _, Some(LogicalType::Uuid)) => Kind::Uuid,
        (_, _, Some(LogicalType::Timestamp(time))) => Kind::Timestamp(per_second(&time.unit)),
        (_, _, Some(LogicalType::Time(time))) => Kind::Duration(per_second(&time.unit)),
        (_, Old::TIMESTAMP_MILLIS, _) => Kind::Timestamp(1_000),
        (Type::INT96, ..) | (_, Old::TIMESTAMP_MICROS, _) => Kind::Timestamp(1_000_000),
        (_, Old::TIME_MILLIS, _) => Kind::Duration(1_000),
        (_, Old::TIME_MICROS, _) => Kind::Duration(1_000_000),
        (_, Old::DATE, _) => Kind::Date,
        (Type::BOOLEAN, ..) => Kind::Boolean,
        (Type::BYTE_ARRAY, Old::UTF8 | Old::ENUM | Old::JSON, _) => Kind::Text,
        (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64, _) => Kind::Unsigned,
        (_, Old::INT_8 | Old::INT_16 | Old::INT_32 | Old::INT_64, _)
        | (Type::INT32 | Type::INT64, Old::NONE, None) => Kind::Signed,
        _ => return None,
    })
}

/// A column of one row group.
pub(super) struct Reader {
    leaf: Leaf,
    reader: ColumnReader,
    levels: Vec<String>,
}

impl Reader {
    pub fn read(&mut self, rows: usize) -> Result<Batch> {
        let (leaf, mut lengths) = (&self.leaf, None);
        let mut slots = Slots { leaf, rows, lengths: &mut lengths };
        let values = match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => Values::Booleans(slots.read(reader, |truth| truth)?),
            ColumnReader::FloatColumnReader(reader) => numbers(slots.read(reader, f64::from)?),
            ColumnReader::DoubleColumnReader(reader) => numbers(slots.read(reader, |value| value)?),
            ColumnReader::Int32ColumnReader(reader) if leaf.kind == Kind::Unsigned => {
                from_integers(leaf.kind, slots.read(reader, |value| i64::from(value as u32))?)
            }
            ColumnReader::Int32ColumnReader(reader) => {
                from_integers(leaf.kind, slots.read(reader, i64::from)?)
            }
            ColumnReader::Int64ColumnReader(reader) => {
                from_integers(leaf.kind, slots.read(reader, |value| value)?)
            }
            ColumnReader::Int96ColumnReader(reader) => {
                from_integers(leaf.kind, slots.read(reader, |time| time.to_micros())?)
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                from_bytes(leaf.kind, slots.read(reader, |value| value.data().to_vec())?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) if leaf.kind == Kind::Float => {
                let half = |bytes: &[u8]| {
                    bytes.try_into().map_or(f64::NAN, |bytes| half::f16::from_le_bytes(bytes).into())
                };
                numbers(slots.read(reader, |value| half(value.data()))?)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                from_bytes(leaf.kind, slots.read(reader, |value| value.data().to_vec())?)
            }
        };
        let Some(ordered) = leaf.categorical else { return Ok(Batch { values, lengths }) };
        if let Some(codes) = values.to_numbers().filter(|_| !leaf.classes.is_empty()) {
            // A test set whose classes are withheld has -1 for each.
            let codes = codes.into_iter().map(|code| (code >= 0.0).then_some(code as u32)).collect();
            let classes = Categories::new(leaf.classes.clone(), codes, ordered)?;
            return Ok(Batch { values: Values::Categories(classes), lengths });
        }
        let (mut levels, text) = (self.levels.clone(), values.to_text());
        // Categories that are numbers are stored as plain numbers, without their list.
        if let Some(numbers) = values.to_numbers() {
            let mut sorted: Vec<_> =
                numbers.iter().zip(&text).filter(|(number, _)| !number.is_nan()).collect();
            sorted.sort_by(|a, b| a.0.total_cmp(b.0).then(a.1.cmp(b.1)));
            sorted.dedup();
            levels = sorted.into_iter().map(|(_, text)| text.clone()).collect();
        }
        Ok(Batch { values: Values::Categories(Categories::encode(levels, text, ordered)), lengths })
    }
}

struct Slots<'a> {
    leaf: &'a Leaf,
    rows: usize,
    lengths: &'a mut Option<Vec<usize>>,
}

impl Slots<'_> {
    /// The values of the next rows, with `None` for each null. For lists it also sets the lengths.
    fn read<T: DataType, U>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        convert: impl Fn(T::T) -> U,
    ) -> Result<Vec<Option<U>>> {
        let (mut definitions, mut repetitions, mut stored) = (Vec::new(), Vec::new(), Vec::new());
        let (read, ..) =
            reader.read_records(self.rows, Some(&mut definitions), Some(&mut repetitions), &mut stored)?;
        let present = self.arrange(read, definitions, &repetitions)?;
        let mut stored = stored.into_iter().map(convert);
        Ok(present.into_iter().map(|is_present| if is_present { stored.next() } else { None }).collect())
    }

    /// Whether each row, or each element of a list, has a value.
    fn arrange(&mut self, read: usize, mut definitions: Vec<i16>, repetitions: &[i16]) -> Result<Vec<bool>> {
        let (column, defined) = (&self.leaf.descriptor, self.leaf.descriptor.max_def_level());
        let mut rows = if defined == 0 { read } else { definitions.len() };
        if column.max_rep_level() > 0 {
            // A repetition level of 0 begins a row. Below this definition level the list itself is null or empty.
            let element =
                defined - i16::from(column.self_type().get_basic_info().repetition() == Repetition::OPTIONAL);
            let mut lengths = Vec::new();
            for (&definition, &repetition) in definitions.iter().zip(repetitions) {
                lengths.extend((repetition == 0 || lengths.is_empty()).then_some(0));
                lengths
                    .last_mut()
                    .into_iter()
                    .for_each(|length| *length += usize::from(definition >= element));
            }
            definitions.retain(|&definition| definition >= element);
            rows = self.lengths.insert(lengths).len();
        }
        if read != self.rows || rows != self.rows {
            bail!(
                "the column {} is not as long as the table; the file is damaged",
                shortened(&self.leaf.name)
            );
        }
        Ok(if defined == 0 {
            vec![true; rows]
        } else {
            definitions.into_iter().map(|level| level == defined).collect()
        })
    }
}

fn numbers(values: Vec<Option<f64>>) -> Values {
    Values::Numbers(values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
}

fn from_integers(kind: Kind, values: Vec<Option<i64>>) -> Values {
    let divided = |by: f64| numbers(values.iter().map(|&value| Some(value? as f64 / by)).collect());
    let spelled = |spell: &dyn Fn(i64) -> Option<String>| {
        Values::Text(values.iter().map(|value| value.and_then(spell).unwrap_or_default()).collect())
    };
    match kind {
        Kind::Unsigned => Values::Unsigned(values.into_iter().map(|value| Some(value? as u64)).collect()),
        Kind::Decimal(scale) if scale != 0 => divided(10f64.powi(scale)),
        Kind::Duration(per_second) => divided(per_second as f64),
        Kind::Date => spelled(&|days| Some(NaiveDate::from_epoch_days(days.try_into().ok()?)?.to_string())),
        Kind::Timestamp(per_second) => spelled(&|ticks| {
            let nanoseconds = ticks.rem_euclid(per_second) * (1_000_000_000 / per_second);
            Some(
                DateTime::from_timestamp(ticks.div_euclid(per_second), nanoseconds as u32)?
                    .naive_utc()
                    .to_string(),
            )
        }),
        _ => Values::Integers(values),
    }
}

fn from_bytes(kind: Kind, values: Vec<Option<Vec<u8>>>) -> Values {
    let spelled = |spell: &dyn Fn(&[u8]) -> String| {
        values.iter().map(|bytes| bytes.as_deref().map(spell).unwrap_or_default()).collect()
    };
    // A decimal is in two's complement, with its high byte first.
    let sign = |bytes: &[u8]| -i8::from(bytes.first().is_some_and(|&high| high > 0x7f));
    let unscaled = |bytes: &[u8]| {
        bytes.iter().fold(i128::from(sign(bytes)), |value, &byte| value << 8 | i128::from(byte))
    };
    let nearest = |bytes: &[u8]| match bytes.len() {
        0..=16 => unscaled(bytes) as f64,
        _ => bytes.iter().fold(f64::from(sign(bytes)), |value, &byte| value * 256.0 + f64::from(byte)),
    };
    match kind {
        Kind::Decimal(0) if values.iter().flatten().all(|bytes| bytes.len() <= 16) => {
            Values::from_text(spelled(&|bytes| unscaled(bytes).to_string()))
        }
        Kind::Decimal(scale) => {
            numbers(values.iter().map(|bytes| Some(nearest(bytes.as_ref()?) / 10f64.powi(scale))).collect())
        }
        Kind::Uuid => Values::Text(spelled(&|bytes| {
            let dash = |at: usize| if [4, 6, 8, 10].contains(&at) { "-" } else { "" };
            bytes.iter().enumerate().map(|(at, byte)| format!("{}{byte:02x}", dash(at))).collect()
        })),
        _ => Values::Text(spelled(&|bytes| String::from_utf8_lossy(bytes).into_owned())),
    }
}
