//! The engine's messages and settings in the command's own terms.

use clap::ArgMatches;
use clap::parser::ValueSource;
use nembed::Error;
use nembed_front::options::Dialect;

/// The arguments on which no result depends.
const INCIDENTAL: [&str; 7] = ["threads", "quiet", "output", "plot", "save_model", "out", "with_features"];

/// The command that was typed.
pub struct Invocation {
    /// The long names of the options that it may have.
    options: Vec<String>,
    /// A command line that gives the same result.
    pub command_line: String,
}

impl Invocation {
    pub fn new(parser: &clap::Command, matches: &ArgMatches) -> Self {
        let (name, matches) = matches.subcommand().expect("the parser requires a command");
        let command = parser.find_subcommand(name).expect("the parser knows its commands");
        let (mut options, mut words) = (Vec::new(), vec!["nembed".to_owned(), name.to_owned()]);
        for argument in command.get_arguments() {
            let (id, long) = (argument.get_id().as_str(), argument.get_long());
            options.extend(long.map(String::from));
            let is_typed = matches.ids().any(|known| known == id)
                && matches.value_source(id) == Some(ValueSource::CommandLine);
            for value in is_typed.then(|| matches.get_raw(id)).flatten().into_iter().flatten() {
                let value = value.to_string_lossy().into_owned();
                match long {
                    _ if INCIDENTAL.contains(&id) => {}
                    None => words.push(value),
                    Some(long) if !argument.get_action().takes_values() => words.push(format!("--{long}")),
                    Some(long) if argument.is_require_equals_set() => words.push(format!("--{long}={value}")),
                    Some(long) => words.extend([format!("--{long}"), value]),
                }
            }
        }
        Self { options, command_line: shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default() }
    }

    /// The one message for `error`.
    pub fn explain(&self, error: &anyhow::Error) -> String {
        match error.downcast_ref() {
            Some(Error::Setting { name, problem }) => {
                let option = Dialect::Command.reword(&format!("`{name}`"));
                let option = match *name {
                    _ if option.starts_with("--") => option,
                    "a subsample size" => "--sizes".into(),
                    name if self.options.contains(&name.replace('_', "-")) => {
                        format!("--{}", name.replace('_', "-"))
                    }
                    name => name.into(),
                };
                format!("{option} {}", self.reword(problem))
            }
            Some(Error::Kind(_)) => {
                Dialect::Command.reword(&format!("{error:#}, or use --any-values to place them as they are"))
            }
            Some(Error::Memory { .. }) => self.reword(&format!("{error:#}")),
            Some(_) => Dialect::Command.reword(&format!("{error:#}")),
            None => format!("{error:#}"),
        }
    }

    /// `message` with each word such as `n_neighbors` written as its option.
    pub fn reword(&self, message: &str) -> String {
        let message = Dialect::Command.reword(message);
        let words = message.split(' ').map(|word| {
            let (opening, name) = word.split_at(usize::from(word.starts_with('(')));
            let option = name.replace('_', "-");
            let is_option = option != name && self.options.contains(&option);
            if is_option { format!("{opening}--{option}") } else { word.into() }
        });
        words.collect::<Vec<_>>().join(" ")
    }
}

/// What an input's samples and features are called, for an error about one value.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub samples: Option<&'a [String]>,
    pub features: Option<&'a [String]>,
    /// How many samples came before these.
    pub earlier: usize,
}

impl<'a> Names<'a> {
    pub fn of(dataset: &'a nembed_io::Dataset) -> Self {
        Self {
            samples: dataset.sample_names.as_deref(),
            features: dataset.feature_names.as_deref(),
            earlier: 0,
        }
    }

    /// `error`, with any bad value's place given by name, or else by position from 1.
    pub fn locate(self, error: Error) -> anyhow::Error {
        let Error::Value { sample, feature, value, problem } = error else { return error.into() };
        let call = |names: Option<&[String]>, index: usize, earlier: usize| {
            let name = names.and_then(|names| names.get(index));
            name.map_or_else(|| (earlier + index + 1).to_string(), |name| format!("{name:?}"))
        };
        let (sample, feature) = (call(self.samples, sample, self.earlier), call(self.features, feature, 0));
        let counted = if self.samples.and(self.features).is_some() { "" } else { " (counted from 1)" };
        anyhow::anyhow!("sample {sample}, feature {feature}{counted} is {value}: {problem}")
    }
}

pub use nembed_front::words::{short_name, start_name};

/// A score to three places, or a dash where the input does not define it.
pub fn score(value: impl Into<Option<f64>>) -> String {
    value.into().map_or("-".into(), |value| format!("{value:.3}"))
}

/// A score's name as words. A column's name in brackets stays as it is.
pub fn score_title(name: &str) -> String {
    let (score, column) = name.split_at(name.find(' ').unwrap_or(name.len()));
    score.replace('_', " ").replace("r2", "R²") + column
}
