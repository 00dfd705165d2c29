//! Every option of every command either changes what the command gives, or is refused before any fit.

mod cases;

use std::collections::{BTreeMap, HashMap};

use self::cases::{BASES, CASES, MAY_AGREE, SAME_RESULT};
use crate::support::{Folder, GENES, cells, edited, transposed};

const SAMPLES: usize = 60;

/// What a run printed and wrote, or else its refusal.
type Outcome = Result<BTreeMap<String, Vec<u8>>, String>;

/// Runs command lines, each only once.
struct Runs {
    folder: Folder,
    outcomes: HashMap<String, Outcome>,
}

impl Runs {
    fn new() -> Self {
        let (folder, table) = (Folder::new(), cells(SAMPLES, 3, 1));
        let site = |row: usize| if row == 0 { "site" } else { ["n", "s"][row % 2] };
        let bare = |cols: usize| {
            edited(table.split_once('\n').unwrap().1, |_, cells| *cells = cells[1..=cols].to_vec())
        };
        let lines =
            |count, line: fn(usize) -> String| String::from_iter((0..count).map(|row| line(row) + "\n"));
        let logged = |line: &str| {
            let logs = line.split(',').map(|count| count.parse::<f32>().unwrap().ln_1p().to_string());
            Vec::from_iter(logs).join(",") + "\n"
        };
        folder.write("t.csv", &edited(&table, |row, cells| cells.push(site(row))));
        let texts = ["text".into()]
            .into_iter()
            .chain((0..SAMPLES).map(|row| format!("note {row} of day{}", row % 7)));
        let with_texts =
            table.lines().zip(texts).map(|(line, text)| format!("{line},{text} that is long enough\n"));
        folder.write("texts.csv", &String::from_iter(with_texts));
        folder.write("flipped.csv", &transposed(&bare(GENES)));
        folder.write("headed.csv", &format!("{}\n{}", ["7"; GENES].join(","), bare(GENES)));
        folder.write("logged.csv", &String::from_iter(bare(GENES).lines().map(logged)));
        folder.write("other.csv", &cells(SAMPLES, 3, 2));
        folder.write(
            "vectors.csv",
            &format!("u,v\n{}", lines(SAMPLES, |row| format!("\"[1, 2]\",\"[{row}, 9]\""))),
        );
        folder.write("twelve.csv", &bare(GENES));
        folder.write("three.csv", &bare(3));
        folder.write("eleven.csv", &bare(GENES - 1));
        folder.write("dose.txt", &format!("dose\n{}", lines(SAMPLES, |row| format!("{}.5", row % 7))));
        folder.write("day.txt", &format!("day\n{}", lines(SAMPLES, |row| (row % 7).to_string())));
        folder.write("names.csv", "kind,name\nkind0,B cells\nkind2,T cells\n");
        folder.write("some.txt", &lines(50, |row| format!("c{row}")));
        for line in [
            "umap t.csv -o map.csv",
            "umap other.csv --save-model model",
            "umap other.csv --time rows --smoothing 1 --save-model smoothed",
            "umap twelve.csv --save-model bare",
            "tsne t.csv -o t.h5ad",
            "umap t.h5ad -o t.h5ad",
            "umap t.h5ad --layer X_tsne --save-model flat",
            "umap three.csv --save-model unnamed",
            "umap eleven.csv --save-model narrow",
        ] {
            folder.run(line);
        }
        Self { folder, outcomes: HashMap::new() }
    }

    fn outcome(&mut self, line: &str) -> Outcome {
        let Self { folder, outcomes } = self;
        outcomes.entry(line.into()).or_insert_with(|| run(folder, line)).clone()
    }

    /// Whether `option` acts on `line`, or its refusal.
    fn effect(&mut self, line: &str, option: &str) -> Result<bool, String> {
        Ok(Ok(self.outcome(&changed(line, option))?) != self.outcome(line))
    }
}

fn run(folder: &Folder, line: &str) -> Outcome {
    let out = folder.path("out");
    std::fs::create_dir(&out).unwrap();
    let output = folder.command(line).output().unwrap();
    let summary = String::from_utf8(output.stderr).unwrap();
    // The page of a comparison quotes the command line, so any option changes it.
    let paths = out
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| !path.ends_with("maps.html"));
    let mut given = BTreeMap::from_iter(
        paths.map(|path| (path.display().to_string(), std::fs::read(path).unwrap_or_default())),
    );
    std::fs::remove_dir_all(out).unwrap();
    if !output.status.success() {
        let is_early = given.is_empty() && output.stdout.is_empty() && !summary.contains("\nmethod ");
        assert!(output.status.code() == Some(2) && is_early, "nembed {line} failed late:\n{summary}");
        return Err(summary);
    }
    // An option that only shows in the summary does not count as acting, except for one that silences it.
    given.extend([
        ("results".into(), output.stdout),
        ("has a summary".into(), vec![u8::from(!summary.is_empty())]),
    ]);
    Ok(given)
}

/// `line` with the `changes`. A long option takes the place of one that the line has.
fn changed(line: &str, changes: &str) -> String {
    let (mut words, mut added) = (Vec::from_iter(line.split_whitespace()), Vec::new());
    for change in changes.split_whitespace() {
        let place = |word: &str| words.iter().position(|known| *known == word);
        match (change.split_once('>'), place(change)) {
            (Some((old, new)), _) => place(old).into_iter().for_each(|place| words[place] = new),
            (None, Some(place)) if change.starts_with("--") => {
                words.drain(place..place + 2);
                added.push(change);
            }
            _ => added.push(change),
        }
    }
    [words, added].concat().join(" ")
}

/// The long options of `command`, each with its heading in the help.
fn options(command: &str) -> Vec<(String, String)> {
    // Building hands the global options to each command. A demo is too slow to run for those as well.
    let mut parser = nembed_cli::parser();
    if command != "demo" {
        parser.build();
    }
    let arguments = parser.find_subcommand(command).unwrap().get_arguments();
    let named = arguments.filter_map(|own| {
        Some((format!("--{}", own.get_long()?), own.get_help_heading().unwrap_or("").into()))
    });
    named.filter(|option| option.0 != "--help").collect()
}

/// `option` with its value, and what it needs.
fn case(command: &str, option: &str) -> (String, &'static str) {
    let found = CASES.iter().find(|case| case.0 == option || case.0 == format!("{command} {option}"));
    let (_, value, needs) = found.unwrap_or_else(|| panic!("add a case for `nembed {command} {option}`"));
    (format!("{option} {value}"), needs)
}

fn walk(commands: &[&str]) {
    let (mut runs, mut faults) = (Runs::new(), Vec::new());
    for &(command, base) in BASES.iter().filter(|base| commands.contains(&base.0)) {
        for (name, _) in options(command) {
            let is_it = |entry: &str| entry == name || entry == format!("{command} {name}");
            if let Some((_, value)) = SAME_RESULT.iter().find(|same| is_it(same.0)) {
                assert_eq!(runs.effect(base, &format!("{name} {value}")), Ok(false), "{command} {name}");
                continue;
            }
            let (option, needs) = case(command, &name);
            let may_agree = MAY_AGREE.iter().any(|entry| is_it(entry));
            if !may_agree && runs.effect(base, &option) == Ok(false) {
                faults.push(format!("{base} ignores {option}"));
            }
            match runs.effect(&changed(base, needs), &option) {
                Ok(true) => {}
                // Principal components have negative values, which p-SNE cannot compare.
                Err(_) if (command, name.as_str()) == ("psne", "--pca") => {}
                other => faults.push(format!("{base} {needs} {option}: {other:?}")),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_command_with_options_is_walked() {
    let parser = nembed_cli::parser();
    let with_options =
        parser.get_subcommands().filter(|own| own.get_arguments().any(|own| own.get_long().is_some()));
    assert!(with_options.map(|own| own.get_name()).eq(BASES.iter().map(|base| base.0)));
}

#[test]
fn each_option_of_a_fit_acts_or_is_refused() {
    walk(&Vec::from_iter(BASES[..3].iter().map(|base| base.0)));
}

#[test]
fn each_option_of_the_other_commands_acts_or_is_refused() {
    walk(&Vec::from_iter(BASES[3..].iter().map(|base| base.0).filter(|&command| command != "demo")));
}

#[test]
fn the_options_of_a_demo_act() {
    walk(&["demo"]);
}

#[test]
fn each_option_of_a_figure_acts_on_each_kind_of_picture_or_is_refused() {
    let mut runs = Runs::new();
    for picture in [
        "-o out/a.png --dpi 30",
        "-o out/a.html",
        "--dot-plot out/dots.png --dpi 30",
        "--heatmap out/heat.png --dpi 30",
    ] {
        let line = format!("plot map.csv --data t.csv {picture}");
        for (name, _) in options("plot").into_iter().filter(|option| option.1 == "Figures") {
            let option = case("plot", &name).0;
            assert_ne!(runs.effect(&line, &option), Ok(false), "{line} ignores {option}");
        }
    }
}

#[test]
fn an_option_that_another_undoes_is_refused() {
    let mut runs = Runs::new();
    for (line, refused) in [
        ("psne t.csv --use-momentum no --momentum-alpha 0.3", "--momentum-alpha has no effect"),
        ("psne t.csv --use-momentum no --momentum-alpha-final 0.3", "--momentum-alpha-final has no effect"),
        ("psne t.csv --use-momentum no --momentum-switch-iter 3", "--momentum-switch-iter has no effect"),
        (
            "psne t.csv --use-early-exaggeration no --exaggeration-factor 3",
            "--exaggeration-factor has no effect",
        ),
        (
            "psne t.csv --use-early-exaggeration no --exaggeration-iters 3",
            "--exaggeration-iters has no effect",
        ),
        ("tsne t.csv --method fft --angle 0.1", "--angle has no effect"),
        ("tsne t.csv --metric precomputed --search approximate", "--search has no effect"),
        ("umap t.csv --a 1 --b 1 --min-dist 0.3", "--min-dist has no effect"),
        ("umap t.csv --supervise kind --target-n-neighbors 4", "--target-n-neighbors has no effect"),
        ("umap t.csv --plot out/a.html --size 6", "--size has no effect on the interactive page"),
        ("umap t.csv --dot-plot out/a.svg --group-by site --split site", "--split has no effect"),
        ("umap t.csv -o out/a.npy --with-features yes", "--with-features has no effect"),
        ("umap t.csv --plot out/a.svg --output-dens", "--output-dens has no effect"),
        ("umap t.h5ad --header yes", "--header has no effect"),
        ("umap t.csv --batch map.csv", "--batch takes a file with one column"),
        ("explain t.csv --labels kind --labels site", "cannot be used multiple times"),
        // These would fail only once the map is drawn.
        ("umap three.csv --dot-plot out/a.svg", "a dot plot needs classes"),
        ("umap t.csv --plot out/a.svg --color all --size 1", "too small"),
        ("umap t.csv --plot out/a.png --size 90 --dpi 900", "million pixels"),
        ("umap t.csv --plot out/a.svg --color all --split gene0", "100 panels"),
        ("umap t.csv --plot out/a.svg --split kind,site", "several columns"),
        ("umap t.csv --plot out/a.svg --as-numbers kind", "holds none"),
        ("umap t.csv --plot out/a.svg --palette B=red", "the classes are kind0, kind1, kind2"),
    ] {
        let outcome = runs.outcome(line).map(drop);
        assert!(outcome.as_ref().is_err_and(|message| message.contains(refused)), "{line}: {outcome:?}");
    }
}
