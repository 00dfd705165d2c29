//! Any map with any labels comes back from every format. `test_outputs.py` asks each format's usual reader.

use nembed::{Dense, Map};
use nembed_io::{Categories, Column, Dataset, MapWriter, Values, read_map, write_map};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::support::*;

/// Text that means something in one of the formats, or to a spreadsheet.
#[rustfmt::skip]
const WORDS: [&str; 20] = [
    "T", "t", "a,b", "a;b", "say \"no\"", "tab\there", "two\nlines", "=1+1", "-x", "@home", "$", "50%", "CD4/CD8", "a|b",
    "back\\slash", "#first", "细胞", "é", "it's", "<b>&amp;",
];
#[rustfmt::skip]
const HEADINGS: [&str; 12] =
    ["kind", "Kind 2", "time", "a,b", "=sum", "$", "__score", "tsne_1", "细胞", "say \"no\"", "FSC-A", "50%"];

fn values(rows: usize) -> impl Strategy<Value = Values> {
    use prop::collection::vec;
    use prop::option::of;
    let level = of(0..WORDS.len() as u32);
    let number =
        prop_oneof![(-4000..4000).prop_map(|eighths| f64::from(eighths) / 8.0), Just(f64::NAN), Just(1e300)];
    prop_oneof![
        vec(select(&WORDS[..]), rows)
            .prop_map(|words| Values::Text(words.into_iter().map(Into::into).collect())),
        vec(level, rows)
            .prop_map(|codes| Values::Categories(Categories::new(strings(WORDS), codes, false).unwrap())),
        vec(number, rows).prop_map(Values::Numbers),
        vec(of(-9..9i64), rows).prop_map(Values::Integers),
        vec(of(any::<i64>()), rows).prop_map(Values::Integers),
    ]
    .prop_filter("a column has a value", |values| (0..values.len()).any(|row| !values.is_missing(row)))
}

fn samples() -> impl Strategy<Value = (Map, Dataset)> {
    (2..12usize, 1..5usize, subsequence(&HEADINGS[..], 0..5)).prop_flat_map(|(rows, dims, headings)| {
        let columns = Vec::from_iter(
            headings.into_iter().map(|name| values(rows).prop_map(move |values| Column::new(name, values))),
        );
        let names = prop::option::of(subsequence(&WORDS[..], rows).prop_shuffle());
        (prop::collection::vec(-1e4..1e4f32, rows * dims), columns, names).prop_map(
            move |(places, labels, names)| {
                let mut dataset =
                    Dataset::new(Dense::from_fn(rows, 2, |row, col| (row * 3 + col) as f32).into());
                dataset.sample_names = names.map(|names| names.into_iter().map(Into::into).collect());
                dataset.labels = labels;
                (Map::from_fn(rows, dims, |row, col| places[row * dims + col]), dataset)
            },
        )
    })
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_map_comes_back_with_its_names_and_labels((map, dataset) in samples(), is_chunked: bool) {
        let (folder, rows) = (Folder::new(), map.rows());
        for format in ["csv", "tsv", "npy", "parquet", "h5ad", "zarr", "fcs"] {
            let path = folder.path(&format!("map.{format}"));
            if is_chunked {
                let mut writer = MapWriter::create(Some(&path), "umap", Default::default()).unwrap();
                for part in [0..1, 1..rows] {
                    let places = map.select_rows(&Vec::from_iter(part.clone().map(|row| row as u32))).unwrap();
                    writer.write(&places, &dataset.select_samples(&Vec::from_iter(part)).unwrap(), &[]).unwrap();
                }
                writer.finish().unwrap();
            } else {
                write_map(Some(&path), "umap", &map, &dataset, &[]).unwrap();
            }
            let back = read_map(&path, &Default::default()).map_err(|error| TestCaseError::fail(error.to_string()))?;
            prop_assert_eq!(back.data.whole().unwrap().to_matrix().values().to_vec(), map.values(), "{}", format);
            for column in dataset.labels.iter().filter(|_| format != "npy") {
                let found = back.labels.iter().find(|found| found.name == column.name);
                prop_assert_eq!(found.map(|found| found.values.to_text()), Some(column.values.to_text()), "{} {}", format, &column.name);
            }
            if dataset.sample_names.is_some() && !["npy", "fcs"].contains(&format) {
                prop_assert_eq!(&back.sample_names, &dataset.sample_names, "{}", format);
            }
        }
    }
}
