//! The names and labels along one side of a matrix: an AnnData data frame of any age, or loom's attributes.

use std::ops::Range;

use super::store::{Array, Store};
use crate::base::error::{bail, listed};
use crate::base::genes::{GENE_COLUMNS, gene_names};
use crate::base::stream::{Description, Stream};
use crate::base::{Categories, Column, Result, Values};

/// The mask of the genes that scanpy's PCA takes.
const HIGHLY_VARIABLE: &str = "highly_variable";

#[derive(Default)]
pub(crate) struct Frame {
    index: Option<Field>,
    columns: Vec<(String, Field)>,
    /// The columns that are stored in a way that cannot be read.
    unread: Vec<String>,
}

/// A column that is read a window at a time.
struct Field {
    rows: usize,
    array: Option<Box<dyn Array>>,
    /// What the values stand for, if they are codes, and whether those are ranks.
    categories: Option<(Vec<String>, bool)>,
    /// The color of each of those classes, if the file has any.
    colors: Vec<String>,
    /// Which values are missing.
    mask: Option<Box<dyn Array>>,
    window_start: usize,
    window: Values,
}

impl Field {
    fn loaded(values: Values) -> Self {
        Self {
            rows: values.len(),
            array: None,
            categories: None,
            colors: Vec::new(),
            mask: None,
            window_start: 0,
            window: values,
        }
    }

    /// The vector at `path`, if there is one.
    fn open(file: &dyn Store, path: &str) -> Option<Self> {
        let array = file.array(path).ok().filter(|array| array.is_column())?;
        Some(Self { rows: array.rows(), array: Some(array), ..Self::loaded(Values::Text(Vec::new())) })
    }

    /// A column in the encodings of AnnData 0.7 and later.
    fn encoded(file: &dyn Store, frame: &str, name: &str) -> Result<Option<Self>> {
        let path = format!("{frame}/{name}");
        let part = |part: &str| format!("{path}/{part}");
        let values = [part("codes"), part("values")].into_iter().find(|part| file.has(part));
        let Some(mut field) = Self::open(file, values.as_ref().unwrap_or(&path)) else { return Ok(None) };
        let lists = [part("categories"), part("categories/values"), format!("{frame}/__categories/{name}")];
        if let Some(list) = lists.iter().find(|list| file.is_array(list)) {
            let is_ordered = file.is_true(&path, "ordered") || file.is_true(list, "ordered");
            field.categories = Some((file.array(list)?.text()?, is_ordered));
            field.colors = stored_colors(file, frame, name);
        } else if values == Some(part("codes")) {
            bail!("the column {path} lacks its categories");
        }
        field.mask = file.is_array(&part("mask")).then(|| file.array(&part("mask"))).transpose()?;
        Ok(Some(field))
    }

    fn read(&mut self, rows: Range<usize>) -> Result<Values> {
        const WINDOW: usize = 1 << 15;
        /// Each block has its own list of categories, so a longer one would cost more than the text.
        const MOST_CATEGORIES: usize = 1000;
        if let Some(array) = &self.array
            && (rows.start < self.window_start || rows.end > self.window_start + self.window.len())
        {
            let window = rows.start..rows.end.max(rows.start + WINDOW).min(self.rows);
            (self.window_start, self.window) = (window.start, array.values(window.clone())?);
            if let Some(mask) = &self.mask {
                let mask = mask.numbers(window)?.into_iter().enumerate();
                self.window = self
                    .window
                    .select(&mask.map(|(row, masked)| (masked == 0.0).then_some(row)).collect::<Vec<_>>());
            }
        }
        let values = self.window.select(&rows.map(|row| Some(row - self.window_start)).collect::<Vec<_>>());
        let (Some((levels, is_ordered)), Some(codes)) = (&self.categories, values.to_numbers()) else {
            return Ok(values);
        };
        let codes = codes.into_iter().map(|code| (code >= 0.0).then_some(code as u32));
        if levels.len() > MOST_CATEGORIES {
            let level = |code: Option<u32>| levels.get(code? as usize).cloned();
            return Ok(Values::Text(codes.map(|code| level(code).unwrap_or_default()).collect()));
        }
        Ok(Values::Categories(
            Categories::new(levels.clone(), codes.collect(), *is_ordered)?.with_colors(&self.colors),
        ))
    }
}

/// The colors that scanpy keeps for the classes of the column `name`, in the `uns` beside its `frame`.
fn stored_colors(file: &dyn Store, frame: &str, name: &str) -> Vec<String> {
    let list =
        frame.strip_suffix("obs").and_then(|root| file.array(&format!("{root}uns/{name}_colors")).ok());
    list.and_then(|list| list.text().ok()).unwrap_or_default()
}

impl Frame {
    /// The data frame at `path`. Before AnnData 0.7 it was an array of records, with its categories in `uns`.
    pub fn anndata(file: &dyn Store, path: &str) -> Result<Self> {
        if file.is_array(path) {
            let mut columns = Vec::new();
            for member in file.array(path)?.members()?.into_iter().filter(|member| member.width == 1) {
                let list = file.array(&format!("uns/{}_categories", member.name)).ok();
                let categories = list.map(|list| list.text()).transpose()?.map(|levels| (levels, false));
                let colors = stored_colors(file, path, &member.name);
                columns.push((member.name, Field { categories, colors, ..Field::loaded(member.values) }));
            }
            let index = (!columns.is_empty()).then(|| columns.remove(0).1);
            return Ok(Self { index, columns, ..Self::default() });
        }
        let name = file.string(path, "_index").unwrap_or("_index".into());
        let index = Field::encoded(file, path, &name)?;
        if index.is_none() && file.is_group(path) {
            file.array(&format!("{path}/{name}"))?.text()?;
        }
        let (mut columns, mut unread) = (Vec::new(), Vec::new());
        for name in file.strings(path, "column-order") {
            match Field::encoded(file, path, &name)? {
                Some(field) => columns.push((name, field)),
                None => unread.push(name),
            }
        }
        Ok(Self { index, columns, unread })
    }

    /// The vectors in the group at `path`. The first of `indices` that is there names the rows.
    pub fn attributes(file: &dyn Store, path: &str, indices: &[&str]) -> Self {
        let field = |name: String| Field::open(file, &format!("{path}/{name}")).map(|field| (name, field));
        let mut columns: Vec<_> = file.children(path).into_iter().filter_map(field).collect();
        let index = indices.iter().find_map(|index| columns.iter().position(|(name, _)| name == index));
        Self { index: index.map(|index| columns.remove(index).1), columns, ..Self::default() }
    }

    pub fn of_names(names: Vec<String>) -> Self {
        Self { index: Some(Field::loaded(Values::Text(names))), ..Self::default() }
    }

    pub fn rows(&self) -> Option<usize> {
        self.index.as_ref().map(|index| index.rows)
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.columns.iter().any(|(known, _)| known == name)
    }

    /// Takes over what `other` could not read, so that the summary names that too.
    pub fn inherit_unread(&mut self, other: &Self) {
        self.unread.extend(other.unread.iter().cloned());
    }

    pub fn push(&mut self, column: Column) {
        self.columns.push((column.name, Field::loaded(column.values)));
    }

    /// Gives `about` the genes' ids and mask, and returns a frame of their symbols.
    pub fn describe_genes(mut self, about: &mut Description) -> Result<Self> {
        let Some(rows) = self.rows() else { return Ok(Self::default()) };
        self.columns.retain(|(name, _)| name == HIGHLY_VARIABLE || GENE_COLUMNS.contains(&name.as_str()));
        self.check(rows)?;
        let (index, mut columns) = self.read(0..rows)?;
        let (symbols, ids) = gene_names(index.unwrap_or_default(), &columns);
        columns.retain(|column| column.name == HIGHLY_VARIABLE);
        for column in &mut columns {
            // R's converters and loom store a mask as 0 and 1, or as words.
            let is_true = |cell: &String| cell == "1" || cell.eq_ignore_ascii_case("true");
            column.values =
                Values::Booleans(column.values.to_text().iter().map(|cell| Some(is_true(cell))).collect());
        }
        (about.aliases, about.feature_labels) = (ids.unwrap_or_default(), columns);
        Ok(Self::of_names(symbols))
    }

    pub fn read(&mut self, rows: Range<usize>) -> Result<(Option<Vec<String>>, Vec<Column>)> {
        let names = self.index.as_mut().map(|index| index.read(rows.clone())).transpose()?;
        let columns = self
            .columns
            .iter_mut()
            .map(|(name, field)| Ok(Column { name: name.clone(), values: field.read(rows.clone())? }));
        Ok((names.map(Values::into_text), columns.collect::<Result<_>>()?))
    }

    /// Fails unless every column has `rows` values.
    pub fn check(&self, rows: usize) -> Result<()> {
        match self
            .index
            .iter()
            .chain(self.columns.iter().map(|(_, field)| field))
            .find(|field| field.rows != rows)
        {
            Some(field) => bail!(
                "the file has {} names or labels for a side of its matrix that is {rows} long",
                field.rows
            ),
            None => Ok(()),
        }
    }
}

/// Gives a stream of `rows` stored rows the names and labels of its two sides.
pub(crate) fn annotate(stream: Stream, rows: usize, samples: Frame, features: Frame) -> Result<Stream> {
    let Stream { mut about, blocks } = stream;
    if !samples.unread.is_empty() {
        let names = listed(&samples.unread);
        about
            .notes
            .push(format!("left out columns of obs whose type or compression cannot be read: {names}"));
    }
    let (mut along, mut across) = if about.transposed { (features, samples) } else { (samples, features) };
    along.check(rows)?;
    across.check(about.cols)?;
    (about.col_names, about.col_labels) = across.read(0..about.cols)?;
    let mut next = 0;
    let blocks = blocks.map(move |block| {
        let mut block = block?;
        let start = next;
        next += block.data.rows();
        (block.names, block.labels) = along.read(start..next)?;
        Ok(block)
    });
    Ok(Stream { about, blocks: Box::new(blocks) })
}
