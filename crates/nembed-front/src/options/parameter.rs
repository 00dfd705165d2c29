//! One entry of the table of options.

use nembed::layout::Schedule;
use nembed::{Common, Method, Metric, Psne, Result, Tsne, Umap};

use super::value::{Kind, Typed, Value};
use crate::preparation::Preparing;
use crate::request::Request;

/// The settings that an option reads and writes. It belongs to the methods that have them.
pub(super) trait Part: 'static {
    fn of(request: &mut Request) -> Option<&mut Self>;
}

macro_rules! parts {
    ($($part:ty: $request:pat => $found:expr;)*) => {$(
        impl Part for $part {
            fn of(request: &mut Request) -> Option<&mut Self> {
                #[allow(irrefutable_let_patterns)]
                let $request = request else { return None };
                Some($found)
            }
        }
    )*};
}

parts! {
    Request: request => request;
    Preparing: request => &mut request.preparing;
    Method: request => &mut request.method;
    Common: request => request.method.common_mut();
    Psne: Request { method: Method::Psne(psne), .. } => psne;
    Tsne: Request { method: Method::Tsne(tsne), .. } => tsne;
    Umap: Request { method: Method::Umap(umap), .. } => umap;
    Schedule: Request { method: Method::Psne(Psne { schedule, .. }) | Method::Tsne(Tsne { schedule, .. }), .. } => schedule;
    Metric: Request { method: Method::Tsne(Tsne { metric, .. }) | Method::Umap(Umap { metric, .. }), .. } => metric;
}

/// The options that were given, by name.
#[derive(Debug, Default)]
pub(super) struct Given(pub Vec<(&'static str, Value)>);

impl Given {
    pub fn get<T: Typed>(&self, name: &str) -> Option<T> {
        T::from_value(&self.0.iter().find(|pair| pair.0 == name)?.1)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|pair| pair.0 == name)
    }
}

type Getter = Box<dyn Fn(&mut Request) -> Option<Value> + Send + Sync>;
type Condition = Box<dyn Fn(&mut Request, &Given) -> bool + Send + Sync>;
type Setter = Box<dyn Fn(&mut Request, &Value, &Given) -> Result<()> + Send + Sync>;

/// An option of the command and a parameter in Python.
pub struct Parameter {
    /// Its name in Python. A command line has hyphens for the underscores.
    pub name: &'static str,
    /// The command's shorter name, if it has one.
    pub short_name: Option<&'static str>,
    /// Its type.
    pub kind: Kind,
    /// What it means, in whole sentences, with other options as `name` or `name=value` between backticks.
    pub help: &'static str,
    /// The heading under which a command's help lists it.
    pub section: &'static str,
    /// What happens without it, where that is no value that could be given.
    pub otherwise: Option<String>,
    /// Whether it belongs to a metric, so that Python also takes it in `metric_params` or `metric_kwds`.
    pub is_of_metric: bool,
    /// What the engine's errors call the setting.
    pub(super) engine_name: &'static str,
    /// When it has an effect, and the rest of the sentence that says why it has none otherwise.
    condition: Option<(Condition, &'static str)>,
    get: Getter,
    pub(super) set: Setter,
}

impl Parameter {
    /// An option that is one field of the settings.
    pub(super) fn field<P: Part, T: Typed + 'static>(
        name: &'static str,
        field: fn(&mut P) -> &mut T,
        help: &'static str,
    ) -> Self {
        let set = move |part: &mut P, value, _: &Given| {
            *field(part) = value;
            Ok(())
        };
        Self::rule(name, move |part: &mut P| field(part).to_value(), set, help)
    }

    /// An option that takes some work: `get` reads it from the settings, and `set` writes a given value.
    pub(super) fn rule<P: Part, T: Typed>(
        name: &'static str,
        get: impl Fn(&mut P) -> Value + Send + Sync + 'static,
        set: impl Fn(&mut P, T, &Given) -> Result<()> + Send + Sync + 'static,
        help: &'static str,
    ) -> Self {
        let set = move |request: &mut Request, value: &Value, given: &Given| {
            P::of(request).zip(T::from_value(value)).map_or(Ok(()), |(part, value)| set(part, value, given))
        };
        Self {
            name,
            short_name: None,
            kind: T::kind(),
            help,
            section: "",
            otherwise: None,
            is_of_metric: false,
            engine_name: name,
            condition: None,
            get: Box::new(move |request| P::of(request).map(&get)),
            set: Box::new(set),
        }
    }

    pub(super) fn short_name(self, name: &'static str) -> Self {
        Self { short_name: Some(name), ..self }
    }

    pub(super) fn engine_name(self, engine_name: &'static str) -> Self {
        Self { engine_name, ..self }
    }

    pub(super) fn otherwise(self, text: impl ToString) -> Self {
        Self { otherwise: Some(text.to_string()), ..self }
    }

    pub(super) fn of_metric(self) -> Self {
        Self { is_of_metric: true, ..self }
    }

    /// The option has an effect only if `holds`. `unless` ends the sentence "It has no effect…".
    pub(super) fn acts_if<P: Part>(self, holds: fn(&P, &Given) -> bool, unless: &'static str) -> Self {
        let condition =
            move |request: &mut Request, given: &Given| P::of(request).is_none_or(|part| holds(part, given));
        Self { condition: Some((Box::new(condition), unless)), ..self }
    }

    /// Why the option has no effect on `request`, if it has none.
    pub(super) fn idle_reason(&self, request: &Request, given: &Given) -> Option<&'static str> {
        let (holds, unless) = self.condition.as_ref()?;
        (!holds(&mut request.clone(), given)).then_some(unless)
    }

    /// Its name on a command line, without the leading hyphens.
    pub fn long(&self) -> String {
        self.short_name.unwrap_or(self.name).replace('_', "-")
    }

    /// Its value in `request`; `None` if that method lacks it.
    pub fn value(&self, request: &Request) -> Option<Value> {
        (self.get)(&mut request.clone())
    }

    /// Its default, where `defaults` are its method's.
    pub fn default(&self, defaults: &Request) -> Value {
        self.value(defaults).filter(|_| self.otherwise.is_none()).unwrap_or(Value::Auto)
    }
}
