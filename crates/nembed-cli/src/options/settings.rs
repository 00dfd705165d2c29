//! The arguments that are made from nembed-front's table of options.

use std::ffi::OsStr;
use std::marker::PhantomData;
use std::path::PathBuf;

use clap::builder::{BoolishValueParser, PossibleValue, PossibleValuesParser, TypedValueParser, ValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use nembed::{Psne, Tsne, Umap};
use nembed_front::Request;
use nembed_front::compare::{self, MAP_OPTIONS, SPACE_OPTIONS};
use nembed_front::options::{self, Dialect, Kind, Parameter, Value};

/// The option that also takes a file.
const INIT: &str = "init";

/// What a command's options set.
pub trait Subject {
    fn defaults() -> Request;

    fn has(_option: &str) -> bool {
        true
    }
}

macro_rules! subjects {
    ($($name:ident: $method:ident $(, only $names:expr)?;)*) => {$(
        #[derive(Debug)]
        pub struct $name;

        impl Subject for $name {
            fn defaults() -> Request {
                Request::new($method::default().into())
            }

            $(fn has(option: &str) -> bool {
                $names.contains(&option)
            })?
        }
    )*};
}

subjects! {
    ForPsne: Psne;
    ForTsne: Tsne;
    ForUmap: Umap;
    ForScore: Tsne, only SPACE_OPTIONS;
    ForScale: Tsne, only ["preprocess", "cofactor"];
}

#[derive(Debug)]
pub struct ForCompare;

impl Subject for ForCompare {
    fn defaults() -> Request {
        compare::defaults()
    }

    fn has(option: &str) -> bool {
        SPACE_OPTIONS.contains(&option) || MAP_OPTIONS.contains(&option)
    }
}

/// The options of `S` that were typed.
#[derive(Debug)]
pub struct Settings<S> {
    given: Vec<(String, Value)>,
    /// The file of `--init FILE`.
    pub start_file: Option<PathBuf>,
    subject: PhantomData<S>,
}

impl<S: Subject> Settings<S> {
    /// The names of the options that were typed.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        let names = parameters::<S>().into_iter().map(|parameter| parameter.name);
        names.filter(|name| self.given.iter().any(|given| given.0 == *name))
    }

    /// The settings, checked as far as they can be before the input is read.
    pub fn request(&self) -> nembed::Result<Request> {
        options::apply(S::defaults(), &self.given)
    }
}

fn parameters<S: Subject>() -> Vec<&'static Parameter> {
    options::parameters(&S::defaults()).into_iter().filter(|parameter| S::has(parameter.name)).collect()
}

impl<S: Subject> Args for Settings<S> {
    fn augment_args(command: Command) -> Command {
        command.args(parameters::<S>().into_iter().map(|parameter| argument(parameter, &S::defaults())))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: Subject> FromArgMatches for Settings<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (mut given, mut start_file) = (Vec::new(), None);
        for Parameter { name, .. } in parameters::<S>() {
            let typed: Vec<Typed> = matches.get_many(name).into_iter().flatten().cloned().collect();
            let numbers = typed.iter().flat_map(|typed| match typed {
                Typed::Value(Value::Reals(numbers)) => numbers.clone(),
                _ => Vec::new(),
            });
            match &typed[..] {
                [] => {}
                [Typed::Value(value)] => given.push((name.to_string(), value.clone())),
                [Typed::File(path)] => start_file = Some(path.clone()),
                _ => given.push((name.to_string(), Value::Reals(numbers.collect()))),
            }
        }
        Ok(Self { given, start_file, subject: PhantomData })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|settings| *self = settings)
    }
}

fn argument(parameter: &'static Parameter, defaults: &Request) -> Arg {
    let Parameter { name, kind, help, .. } = parameter;
    let default = parameter.otherwise.clone().unwrap_or_else(|| parameter.default(defaults).to_string());
    let (value_name, more) = match kind {
        Kind::Word { .. } if *name == INIT => {
            ("START", format!(" It is {}, or a file with a map.", kind.describe()))
        }
        Kind::Word { .. } => ("WORD", String::new()),
        Kind::Flag => ("yes|no", String::new()),
        Kind::Integer(_) => ("N", String::new()),
        Kind::Real => ("X", String::new()),
        Kind::Reals => ("X[,X]", String::new()),
        Kind::ByFeature => ("X[,NAME=X]", String::new()),
    };
    let argument = match parameter.default(defaults) {
        // A flag that is off is turned on by its name alone.
        Value::Flag(false) => {
            Arg::new(name).num_args(0..=1).require_equals(true).default_missing_value("yes")
        }
        _ => Arg::new(name),
    };
    argument
        .long(parameter.long())
        .visible_aliases(parameter.short_name.map(|_| name.replace('_', "-")))
        .value_name(value_name)
        .value_parser(ValueParser::new(Parser(parameter)))
        .action(if *kind == Kind::Reals { ArgAction::Append } else { ArgAction::Set })
        .help(Dialect::Command.reword(&format!("{help}{more} [default: {default}]")))
        .help_heading(parameter.section)
}

/// `150` or `CD3=150`.
fn named_number(text: &str) -> Option<(Option<String>, f64)> {
    let (name, number) =
        text.rsplit_once('=').map_or((None, text), |(name, number)| (Some(name.trim()), number));
    Some((name.map(String::from), number.trim().parse().ok()?))
}

/// What was typed after an option.
#[derive(Debug, Clone)]
enum Typed {
    Value(Value),
    File(PathBuf),
}

#[derive(Clone)]
struct Parser(&'static Parameter);

impl TypedValueParser for Parser {
    type Value = Typed;

    fn parse_ref(
        &self,
        command: &Command,
        argument: Option<&Arg>,
        typed: &OsStr,
    ) -> Result<Typed, clap::Error> {
        let (Parameter { name, kind, .. }, text) = (self.0, typed.to_string_lossy());
        let value = match (kind, kind.convert(&Value::Word(text.to_string()))) {
            (Kind::Word { words, .. }, Some(Value::Word(word))) if !words.contains(&word.as_str()) => {
                if *name != INIT {
                    // This fails, and suggests the nearest word.
                    PossibleValuesParser::new(words).parse_ref(command, argument, typed)?;
                }
                let problem = format!(
                    "--{INIT}: there is no file {text}; give {} or a file with a map\n",
                    words.join(", ")
                );
                let file = Some(PathBuf::from(typed)).filter(|path| path.exists());
                return file
                    .map(Typed::File)
                    .ok_or_else(|| clap::Error::raw(ErrorKind::InvalidValue, problem));
            }
            (_, Some(value)) => Some(value),
            (Kind::Flag, _) => {
                Some(Value::Flag(BoolishValueParser::new().parse_ref(command, argument, typed)?))
            }
            (Kind::ByFeature, _) => {
                text.split(',').map(named_number).collect::<Option<_>>().map(Value::ByFeature)
            }
            (Kind::Integer(_), _) => text.parse().ok().map(Value::Integer),
            (Kind::Reals, _) => {
                text.split(',').map(|part| part.trim().parse().ok()).collect::<Option<_>>().map(Value::Reals)
            }
            _ => text.parse().ok().map(Value::Real),
        };
        let problem = || format!("--{} must be {}, not {text:?}\n", self.0.long(), kind.describe());
        value.map(Typed::Value).ok_or_else(|| clap::Error::raw(ErrorKind::InvalidValue, problem()))
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        match &self.0.kind {
            Kind::Word { words, .. } if self.0.name != INIT => {
                Some(Box::new(words.iter().map(PossibleValue::new)))
            }
            _ => None,
        }
    }
}
