//! The options of a fit. Each is one entry of `table`, from which the command makes its arguments and Python
//! its defaults and docstrings.

mod parameter;
mod rules;
mod table;
mod value;
mod variants;

use std::sync::LazyLock;

use nembed::{Error, Method, Result};

use self::parameter::Given;
pub use self::parameter::Parameter;
pub use self::value::{Kind, Value};
pub use self::variants::check_target;
use crate::request::Request;

static TABLE: LazyLock<Vec<Parameter>> = LazyLock::new(table::all);

/// The options of `request`'s method, in the order of its help.
pub fn parameters(request: &Request) -> Vec<&'static Parameter> {
    TABLE.iter().filter(|parameter| parameter.value(request).is_some()).collect()
}

/// `defaults` with the `given` options, checked as far as they can be without the input.
///
/// An option that would have no effect is refused, unless it has its default value, which an estimator cannot leave out.
pub fn apply(defaults: Request, given: &[(String, Value)]) -> Result<Request> {
    let (request, accepted) = set(defaults.clone(), given)?;
    // The published p-SNE takes whatever its package takes.
    if matches!(&request.method, Method::Psne(psne) if psne.published) {
        return Ok(request);
    }
    for parameter in parameters(&request) {
        let is_changed =
            |(name, value): &(&str, Value)| *name == parameter.name && *value != parameter.default(&defaults);
        if accepted.0.iter().any(is_changed)
            && let Some(reason) = parameter.idle_reason(&request, &accepted)
        {
            return Err(Error::setting(parameter.name, format!("has no effect {reason}")));
        }
    }
    Ok(request)
}

/// As [`apply`], for options that were stored with a map. Earlier versions stored those without an effect too.
pub fn restore(defaults: Request, stored: &[(String, Value)]) -> Result<Request> {
    Ok(set(defaults, stored)?.0)
}

fn set(mut request: Request, given: &[(String, Value)]) -> Result<(Request, Given)> {
    let parameters = parameters(&request);
    let mut accepted = Given::default();
    for (name, value) in given {
        let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name) else {
            return Err(Error::Input(format!("{} has no option {name:?}", request.method.name())));
        };
        match parameter.kind.accept(parameter.name, value)? {
            Value::Auto => {}
            value => accepted.0.push((parameter.name, value)),
        }
    }
    for parameter in &parameters {
        for (_, value) in accepted.0.iter().filter(|pair| pair.0 == parameter.name) {
            (parameter.set)(&mut request, value, &accepted)?;
        }
    }
    request.names_divergence |= accepted.has("divergence");
    match request.method.check(0) {
        Ok(()) => Ok((request, accepted)),
        Err(Error::Setting { name, problem }) => {
            let own = parameters.iter().find(|parameter| parameter.engine_name == name);
            Err(Error::setting(own.map_or(name, |parameter| parameter.name), problem))
        }
        Err(error) => Err(error),
    }
}

/// The options that give `request`, but for those that it leaves to nembed or that have no effect on it.
pub fn values(request: &Request) -> Vec<(&'static str, Value)> {
    let value = |parameter: &Parameter| Some((parameter.name, parameter.value(request)?));
    let acting = TABLE.iter().filter(|parameter| parameter.idle_reason(request, &Given::default()).is_none());
    let is_named = |name: &str| name != "divergence" || request.names_divergence;
    acting.filter_map(value).filter(|pair| pair.1 != Value::Auto && is_named(pair.0)).collect()
}

/// How a front end writes an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// `--s-mode weight_exp`.
    Command,
    /// `s_mode='weight_exp'`.
    Python,
    /// `s_mode = "weight_exp"`.
    R,
}

impl Dialect {
    /// `text`, with each `name` or `name=value` between backticks written as the front end takes it.
    pub fn reword(self, text: &str) -> String {
        let (mut done, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('`') {
            let option = after.split_once('`').and_then(|(piece, tail)| Some((self.option(piece)?, tail)));
            // Any other backtick is part of somebody's name or file.
            let (written, tail) = option.unwrap_or(("`".into(), after));
            done.extend([before, &written]);
            rest = tail;
        }
        done + rest
    }

    fn option(self, piece: &str) -> Option<String> {
        // The labels of a supervised map are input, so the table does not have them.
        if piece == "supervise" {
            return Some(if self == Self::Command { "--supervise" } else { "y" }.into());
        }
        // Nor has it the columns about the samples.
        if ["batch", "preserve", "labels", "time", "track"].contains(&piece) {
            return Some(if self == Self::Command { format!("--{piece}") } else { piece.into() });
        }
        let (name, value) = piece.split_once('=').map_or((piece, None), |(name, value)| (name, Some(value)));
        let long = TABLE.iter().find(|parameter| parameter.name == name)?.long();
        Some(match (self, value) {
            (Self::Command, None) => format!("--{long}"),
            (Self::Command, Some(value)) => format!("--{long} {value}"),
            (Self::Python, Some(word)) if word.parse::<f64>().is_err() => format!("{name}='{word}'"),
            (Self::R, Some(word)) if word.parse::<f64>().is_err() => format!("{name} = {word:?}"),
            (Self::R, Some(number)) => format!("{name} = {number}"),
            (Self::Python | Self::R, _) => piece.into(),
        })
    }
}
