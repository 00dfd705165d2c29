//! A folder to run the command in, and small inputs.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use nembed::random::Rng;
use tempfile::TempDir;

pub const GENES: usize = 12;

pub struct Folder(TempDir);

/// What a successful run printed.
pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Folder {
    /// A folder whose `cells.csv` holds 90 cells of three kinds.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("cells.csv", &cells(90, 3, 1));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// Every name in the folder, hidden ones included.
    pub fn files(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The command for the words of `line`, in which `DATA` is the folder of real data.
    pub fn command(&self, line: &str) -> Command {
        let data = real_data().unwrap_or_default();
        let mut command = Command::new(env!("CARGO_BIN_EXE_nembed"));
        command.args(line.split_whitespace().map(|word| word.replace("DATA", data.to_str().unwrap())));
        command.current_dir(&self.0).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn ends_with(&self, status: i32, line: &str) -> Printed {
        let output = self.command(line).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "nembed {line}\n{err}");
        Printed { out, err }
    }

    pub fn run(&self, line: &str) -> Printed {
        self.ends_with(0, line)
    }

    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{line} --json")).out).unwrap()
    }

    /// Checks that `line` ends with status 2 and one message, which contains `expected`.
    pub fn refuses(&self, line: &str, expected: &str) -> Printed {
        let printed = self.ends_with(2, line);
        let messages: Vec<_> = printed.err.split("error: ").skip(1).collect();
        assert!(matches!(messages[..], [only] if only.contains(expected)), "nembed {line}\n{}", printed.err);
        printed
    }
}

pub fn real_data() -> Option<PathBuf> {
    std::env::var_os("NEMBED_DATA").map(|folder| std::path::absolute(folder).unwrap())
}

/// A table of counts. Cell `i` is of the kind `i % kinds`, and gene `g` is high in the kind `g % 4`.
pub fn cells(count: usize, kinds: usize, seed: u64) -> String {
    let mut rng = Rng::new(seed, 0);
    let mut table =
        format!("cell,{},kind\n", Vec::from_iter((0..GENES).map(|gene| format!("gene{gene}"))).join(","));
    for cell in 0..count {
        let count =
            |gene| (rng.below(5) + if gene % 4 == cell % kinds { 20 + rng.below(10) } else { 0 }).to_string();
        table +=
            &format!("c{cell},{},kind{}\n", Vec::from_iter((0..GENES).map(count)).join(","), cell % kinds);
    }
    table
}

/// `table` with `change` made to the cells of each line.
pub fn edited(table: &str, change: impl Fn(usize, &mut Vec<&str>)) -> String {
    let edit = |(number, line): (usize, &str)| {
        let mut cells = line.split(',').collect();
        change(number, &mut cells);
        cells.join(",") + "\n"
    };
    table.lines().enumerate().map(edit).collect()
}

pub fn transposed(table: &str) -> String {
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split(',').collect()).collect();
    (0..rows[0].len()).map(|col| Vec::from_iter(rows.iter().map(|row| row[col])).join(",") + "\n").collect()
}

/// One column of a CSV without quotes before it.
pub fn column<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let header = table.lines().next().unwrap();
    let col =
        header.split(',').position(|known| known == name).unwrap_or_else(|| panic!("no {name} in {header}"));
    table.lines().skip(1).map(|line| line.split(',').nth(col).unwrap()).collect()
}

pub fn numbers(table: &str, name: &str) -> Vec<f64> {
    column(table, name).into_iter().map(|cell| cell.parse().unwrap()).collect()
}

pub fn positions(map: &str) -> [Vec<&str>; 2] {
    [column(map, "x"), column(map, "y")]
}

/// The number that follows `words` in `text`.
pub fn number_after(text: &str, words: &str) -> f64 {
    let rest = text.split_once(words).unwrap_or_else(|| panic!("no {words:?} in {text}")).1;
    rest.split_whitespace().next().unwrap().parse().unwrap()
}
