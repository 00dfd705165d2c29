//! Writing HDF5's groups, arrays and attributes as h5py would.

use std::path::Path;

use rust_hdf5::{DatatypeMessage as Type, H5Dataset, H5File, H5Group, H5Type, VarLenUnicode};

use super::read::{File, group};
use crate::base::Result;
use crate::base::atomic::without_interruption;
use crate::base::error::bail;
use crate::formats::hierarchy::store::{
    Attribute, Attributes, Elements, Filling, Sink, Store, is_within, split,
};

pub(crate) struct Writer<'a> {
    file: H5File,
    /// What the file began as a copy of.
    original: Option<&'a File>,
    /// The groups that were made since.
    new_groups: Vec<String>,
    /// What was taken out since.
    removed: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self {
            file: without_interruption(|| H5File::options().no_locking().create(path))?,
            original: None,
            new_groups: Vec::new(),
            removed: Vec::new(),
        })
    }

    /// Adds to the copy of `original` at `path`.
    pub fn extend(path: &Path, original: &'a File) -> Result<Self> {
        let file = H5File::options().no_locking().open_rw(path)?;
        Ok(Self { file, original: Some(original), new_groups: Vec::new(), removed: Vec::new() })
    }
}

impl Sink for Writer<'_> {
    fn group(&mut self, path: &str, attributes: &Attributes) -> Result<()> {
        let is_there = path.is_empty()
            || self.new_groups.iter().any(|known| known == path)
            || (self.original.is_some_and(|original| original.is_group(path))
                && !self.removed.iter().any(|node| is_within(path, node)));
        if !is_there {
            let (parent, name) = split(path);
            group(&self.file, parent)?.create_group(name)?;
            self.new_groups.push(path.into());
        }
        let group = group(&self.file, path)?;
        for &(name, value) in attributes {
            match value {
                Attribute::Text(text) => group.set_attr_string(name, text),
                Attribute::Texts(texts) => group.set_attr_string_array(name, &borrowed(texts)),
                Attribute::Integers(integers) => group.set_attr_array_numeric(name, integers),
                Attribute::Truth(truth) => group.set_attr_typed(name, Type::bool_type(), vec![truth.into()]),
            }?;
        }
        Ok(())
    }

    fn array(
        &mut self,
        path: &str,
        shape: &[usize],
        elements: Elements,
        attributes: &Attributes,
    ) -> Result<()> {
        let (parent, name) = split(path);
        let place = (&group(&self.file, parent)?, name, shape);
        let array = match elements {
            Elements::Single(values) => write(place, Type::f32_type(), values),
            Elements::Double(values) => write(place, Type::f64_type(), values),
            Elements::Indices(values) => write(place, Type::i32_type(), values),
            Elements::Integers(values) => write(place, Type::i64_type(), values),
            Elements::Unsigned(values) => write(place, Type::u64_type(), values),
            Elements::Codes(values) => write(place, Type::i32_type(), values),
            Elements::Truths(truths) => write_bytes(
                place,
                Type::bool_type(),
                &truths.iter().map(|&truth| truth.into()).collect::<Vec<_>>(),
            ),
            Elements::Text(text) => {
                let shape = Vec::from_iter(shape.iter().map(|&side| side as u64));
                Ok(place.0.write_vlen_strings_nd(name, &borrowed(text), &shape)?)
            }
        };
        describe(&array?, attributes)
    }

    fn begin(
        &mut self,
        path: &str,
        shape: &[usize],
        like: Elements,
        attributes: &Attributes,
    ) -> Result<Filling> {
        let (parent, name) = split(path);
        let place = (&group(&self.file, parent)?, name, shape);
        let array = match like {
            Elements::Single(_) => create::<f32>(place, Type::f32_type()),
            Elements::Double(_) => create::<f64>(place, Type::f64_type()),
            Elements::Indices(_) => create::<u32>(place, Type::i32_type()),
            _ => create::<i64>(place, Type::i64_type()),
        }?;
        describe(&array, attributes)?;
        let (mut starts, mut counts) =
            (vec![0; shape.len()], Vec::from_iter(shape.iter().map(|&side| side as u64)));
        let row: u64 = counts[1..].iter().product();
        Ok(Box::new(move |elements| {
            counts[0] = elements.len() as u64 / row.max(1);
            match elements {
                _ if counts[0] == 0 => Ok(()),
                Elements::Single(values) => array.write_slice(&starts, &counts, values),
                Elements::Double(values) => array.write_slice(&starts, &counts, values),
                Elements::Indices(values) => array.write_slice(&starts, &counts, values),
                Elements::Integers(values) => array.write_slice(&starts, &counts, values),
                _ => bail!("only a matrix's numbers are written in parts"),
            }?;
            starts[0] += counts[0];
            Ok(())
        }))
    }

    fn remove(&mut self, path: &str) -> Result<()> {
        self.new_groups.retain(|group| !is_within(group, path));
        self.removed.push(path.into());
        Ok(self.file.delete_link(path)?)
    }

    fn split_records(&mut self, path: &str, group: &Attributes, members: &Attributes) -> Result<()> {
        let Some(original) = self.original else { bail!("there are no records at {path}") };
        self.file.delete_dataset(path)?;
        self.group(path, group)?;
        let group = super::read::group(&self.file, path)?;
        for (name, stored, shape, bytes) in original.dataset(path)?.raw_members()? {
            describe(&write_bytes((&group, name, &shape), stored.clone(), &bytes)?, members)?;
        }
        Ok(())
    }

    fn close(self: Box<Self>) -> Result<()> {
        Ok(self.file.close_no_sync()?)
    }
}

/// A new array's group, name and shape.
type Place<'a> = (&'a H5Group, &'a str, &'a [usize]);

fn create<T: H5Type>((group, name, shape): Place, stored: Type) -> Result<H5Dataset> {
    let shape: Vec<_> = shape.iter().map(|&side| side as u64).collect();
    Ok(group.new_dataset::<T>().datatype(stored).shape(shape).create(name)?)
}

fn write<T: H5Type>(place: Place, stored: Type, values: &[T]) -> Result<H5Dataset> {
    let array = create::<T>(place, stored)?;
    Ok(array.write_raw(values).map(|()| array)?)
}

fn write_bytes(place: Place, stored: Type, bytes: &[u8]) -> Result<H5Dataset> {
    let array = create::<u8>(place, stored)?;
    Ok(array.write_raw_bytes(bytes).map(|()| array)?)
}

fn describe(array: &H5Dataset, attributes: &Attributes) -> Result<()> {
    for &(name, value) in attributes {
        match value {
            Attribute::Text(text) => {
                array.new_attr::<VarLenUnicode>().shape(()).create(name)?.write_string(text)?
            }
            _ => bail!("an array's attribute {name} must be one text"),
        }
    }
    Ok(())
}

fn borrowed(text: &[String]) -> Vec<&str> {
    text.iter().map(String::as_str).collect()
}
