//! Formats that cannot be read, known by their content so that none is taken for another.

use std::path::Path;

use memchr::memmem;

use crate::base::error::bail;
use crate::base::folder::files_in;
use crate::base::source::Source;
use crate::base::{Error, Result};
use crate::formats::hierarchy::store::Store;

struct Foreign {
    /// Whether a file's first bytes are its own.
    begins: fn(&[u8]) -> bool,
    what: &'static str,
    remedy: &'static str,
}

const BIOM: Foreign = Foreign {
    begins: is_biom_json,
    what: "a BIOM table",
    remedy: "convert it with `biom convert --to-tsv -i table.biom -o table.tsv`",
};

const FORMATS: &[Foreign] = &[
    BIOM,
    Foreign {
        begins: is_qiime_artifact,
        what: "a QIIME 2 artifact",
        remedy: "unpack it with `qiime tools export`, and convert its table with `biom convert --to-tsv`",
    },
    Foreign {
        begins: |head| head.starts_with(b"ARROW1\0\0") || (head.starts_with(b"FEA1") && head.contains(&0)),
        what: "a Feather (Arrow IPC) file",
        remedy: "convert it to Parquet with pandas.read_feather(path).to_parquet(out)",
    },
    Foreign {
        // A message begins with a marker and its length, which is a multiple of eight.
        begins: |head| matches!(head, [0xff, 0xff, 0xff, 0xff, low, _, _, 0, ..] if low % 8 == 0),
        what: "an Arrow IPC (Feather) stream",
        remedy: "convert it to Parquet with pyarrow.parquet.write_table(pyarrow.ipc.open_stream(path).read_all(), \
                 out), or with a Hugging Face data set's to_parquet",
    },
    Foreign {
        // The length of the header, in eight bytes, and then the header, which is JSON.
        begins: |head| matches!(head, [_, _, _, _, 0, 0, 0, 0, b'{', b'"' | b'}' | b' ' | b'\n', ..]),
        what: "a safetensors file",
        remedy: "save one tensor as npy, with numpy.save(out, safetensors.numpy.load_file(path)[name])",
    },
    Foreign {
        begins: is_r_object,
        what: "one of R's files (rds)",
        remedy: "in R, save its table as CSV with write.csv(readRDS(path), out), its sparse matrix with \
                 Matrix::writeMM, or its Seurat or SingleCellExperiment object as h5ad",
    },
    Foreign {
        begins: |head| matches!(head, [b'R', b'D', _, b'2' | b'3', b'\n', object @ ..] if is_r_object(object)),
        what: "one of R's files (RData)",
        remedy: "in R, load(path), and save its table as CSV with write.csv, its sparse matrix with \
                 Matrix::writeMM, or its Seurat or SingleCellExperiment object as h5ad",
    },
    Foreign {
        begins: |head| head.starts_with(b"BZh") && head.get(4..10) == Some(b"1AY&SY"),
        what: "packed with bzip2",
        remedy: "unpack it with bunzip2 or, if it is one of R's files (rds, RData), save its table in R as CSV \
                 with write.csv",
    },
    Foreign {
        begins: |head| head.starts_with(b"\xfd7zXZ\0"),
        what: "packed with xz",
        remedy: "unpack it with unxz or, if it is one of R's files (rds, RData), save its table in R as CSV with \
                 write.csv",
    },
    Foreign {
        begins: |head| head.starts_with(b"\x28\xb5\x2f\xfd"),
        what: "packed with Zstandard",
        remedy: "unpack it with unzstd or, if it is one of R's files (rds, RData), save its table in R as CSV \
                 with write.csv",
    },
    Foreign {
        begins: |head| matches!(head, [0x6c, 0x1b, 2..=0x21, ..]),
        what: "PLINK 2's pgen",
        remedy: "convert it with `plink2 --pfile NAME --make-bed`",
    },
    Foreign {
        begins: |head| head.starts_with(b"##fileformat=VCF") || head.starts_with(b"BCF\x02"),
        what: "a VCF or BCF file",
        remedy: "convert it with `plink2 --vcf FILE --make-bed` (or --bcf)",
    },
];

/// Folders of Parquet whose log alone says which parts are still in the table: the log, the format and a remedy.
const LOGGED_TABLES: [(&str, &str, &str); 3] = [
    ("_delta_log", "Delta Lake", "deltalake.DeltaTable(path).to_pandas().to_parquet(out)"),
    (".hoodie", "Hudi", "spark.read.format(\"hudi\").load(path).write.parquet(out)"),
    (".metadata.json", "Iceberg", "pyiceberg's table.scan().to_pandas().to_parquet(out)"),
];

impl Foreign {
    fn error(&self) -> Error {
        Error::new(format!("this is {}, which cannot be read; {}", self.what, self.remedy))
    }
}

/// Refuses a file that begins with `head`, if that is a format that cannot be read.
pub(super) fn refuse(head: &[u8]) -> Result<()> {
    FORMATS.iter().find(|format| (format.begins)(head)).map_or(Ok(()), |format| Err(format.error()))
}

/// Refuses BIOM 2, which is HDF5.
pub(super) fn refuse_store(store: &dyn Store) -> Result<()> {
    if store.is_group("observation/matrix") && store.is_group("sample/matrix") {
        Err(BIOM.error())
    } else {
        Ok(())
    }
}

/// Refuses a folder that is a table with a log, lies in one or holds one.
pub(super) fn refuse_logged_table(folder: &Path) -> Result<()> {
    let (files, whole_path) = (files_in(folder), folder.canonicalize()?);
    let inside = || files.iter().filter_map(|file| file.strip_prefix(folder).ok()).flatten();
    // A partition, such as `day=1`, lies in its table.
    let is_partition =
        |folder: &&Path| folder.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b'='));
    let table = whole_path.ancestors().find(|above| !is_partition(above)).unwrap_or(&whole_path);
    for (log, format, remedy) in LOGGED_TABLES {
        if table.join(log).is_dir() || inside().any(|name| name.as_encoded_bytes().ends_with(log.as_bytes()))
        {
            bail!(
                "this is a table of {format}, whose parts include rows that were deleted or overwritten; save its \
                 current rows as Parquet with {remedy}"
            );
        }
    }
    Ok(())
}

/// The refusal of the first file of `folder` that is in such a format, if any of its first few is.
pub(super) fn first_in(folder: &Path) -> Option<Error> {
    const FEW: usize = 20;
    let refusal = |file: &Path| Some(refuse(Source::open(file).ok()?.head()).err()?.at(file));
    files_in(folder).iter().take(FEW).find_map(|file| refusal(file))
}

/// BIOM 1 is one JSON object. These keys are among those that it must have.
fn is_biom_json(head: &[u8]) -> bool {
    let has = |key: &str| memmem::find(head, key.as_bytes()).is_some();
    head.trim_ascii_start().starts_with(b"{")
        && ((has("\"format_url\"") && has("\"generated_by\"")) || has("\"matrix_element_type\""))
}

/// A zip archive whose members lie in a folder that is named by a UUID.
fn is_qiime_artifact(head: &[u8]) -> bool {
    const FIRST_NAME: usize = 30;
    let is_uuid = |name: &[u8]| name.split(|&byte| byte == b'-').map(<[_]>::len).eq([8, 4, 4, 4, 12]);
    head.starts_with(b"PK\x03\x04")
        && head.get(FIRST_NAME + 36) == Some(&b'/')
        && is_uuid(&head[FIRST_NAME..FIRST_NAME + 36])
}

/// R's `serialize` writes a letter for big-endian, native or text, and then its version and that of R.
fn is_r_object(head: &[u8]) -> bool {
    match head {
        [b'X', b'\n', 0, 0, 0, 2 | 3, ..] | [b'B', b'\n', 2 | 3, 0, 0, 0, ..] => true,
        // The fourth line is the oldest R that can read it: 2.3.0 or 3.5.0.
        [b'A', b'\n', b'2' | b'3', b'\n', rest @ ..] => {
            matches!(rest.get(6..14), Some(b"\n131840\n" | b"\n197888\n"))
        }
        _ => false,
    }
}
