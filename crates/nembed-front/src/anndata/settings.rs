//! The `params` of a stored map: the arguments that make the same map again.

use nembed::{Method, Result, Start};
use serde_json::{Map, Value as Json, json};

use crate::options::{self, Value};
use crate::request::Request;
use crate::words;

/// Which parts of an AnnData a map is made from. The fields are named as the arguments of `nembed.tl` are.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Source {
    /// A layer or `raw`, in place of `X`.
    pub layer: Option<String>,
    /// An entry of `obsm`, or `X`.
    pub use_rep: Option<String>,
    /// How many of that entry's columns.
    pub n_pcs: Option<usize>,
    /// The names or the positions of the only features that are read; null for all.
    pub features: Json,
    /// The column of `var` that marks the features to compare.
    pub mask_var: Option<String>,
    /// A cofactor for each feature, if they differ. It is a list because a name may be no valid key in a file.
    pub cofactor: Vec<f64>,
    /// The key of a graph in `uns`.
    pub neighbors_key: Option<String>,
    /// The key in `obsp` of the distances to each cell's neighbors, which take the place of a search.
    pub precomputed_knn: Option<String>,
    /// The columns of `obs` that hold the batches.
    pub batch_key: Vec<String>,
    /// The columns of `obs` whose differences the batch correction leaves.
    pub preserve_key: Vec<String>,
    /// The column of `obs` that guides the map.
    pub supervise: Option<String>,
    /// The column of `obs` that says when each sample was taken, or [`crate::time::ROWS`].
    pub time_key: Option<String>,
    /// The column of `obs` that says in which track.
    pub track_key: Option<String>,
}

impl Source {
    /// What `params` say of it.
    pub fn of(params: &Json) -> Self {
        let word = |name| text(&params[name]).map(String::from);
        let words = |name| items(&params[name]).iter().filter_map(Json::as_str).map(Into::into).collect();
        Self {
            layer: word("layer"),
            use_rep: word("use_rep"),
            n_pcs: count(&params["n_pcs"]),
            features: params["features"].clone(),
            mask_var: word("mask_var"),
            cofactor: params["cofactor"].as_array().into_iter().flatten().filter_map(Json::as_f64).collect(),
            neighbors_key: word("neighbors_key"),
            precomputed_knn: word("precomputed_knn"),
            batch_key: words("batch_key"),
            preserve_key: words("preserve_key"),
            supervise: word("supervise"),
            time_key: word("time_key"),
            track_key: word("track_key"),
        }
    }

    /// Those of its fields that are set.
    pub fn params(&self) -> Map<String, Json> {
        let columns = |names: &[String]| if let [only] = names { json!(only) } else { json!(names) };
        let fields = [
            ("layer", json!(self.layer)),
            ("use_rep", json!(self.use_rep)),
            ("n_pcs", json!(self.n_pcs)),
            ("features", self.features.clone()),
            ("mask_var", json!(self.mask_var)),
            ("cofactor", json!(self.cofactor)),
            ("neighbors_key", json!(self.neighbors_key)),
            ("precomputed_knn", json!(self.precomputed_knn)),
            ("batch_key", columns(&self.batch_key)),
            ("preserve_key", columns(&self.preserve_key)),
            ("supervise", json!(self.supervise)),
            ("time_key", json!(self.time_key)),
            ("track_key", json!(self.track_key)),
        ];
        let is_set = |value: &Json| !value.is_null() && *value != json!([]);
        fields
            .into_iter()
            .filter(|(_, value)| is_set(value))
            .map(|(name, value)| (name.into(), value))
            .collect()
    }

    /// The columns of `obs` that it names.
    pub(super) fn columns(&mut self) -> impl Iterator<Item = &mut String> {
        let time = self.time_key.iter_mut().filter(|key| *key != crate::time::ROWS);
        let of_batches = self.batch_key.iter_mut().chain(&mut self.preserve_key);
        of_batches.chain(&mut self.supervise).chain(time).chain(&mut self.track_key)
    }

    /// The entry of `obsm` that is mapped, if it is one.
    pub(super) fn representation(&self) -> Option<&str> {
        self.use_rep.as_deref().filter(|key| *key != "X")
    }
}

/// The options that give `method` again. `init` is the start that was asked for, since the automatic one may differ
/// from each that has a name.
pub(super) fn options_of(method: &Method) -> Map<String, Json> {
    let values = options::values(&Request::of(method));
    let mut params = Map::from_iter(values.into_iter().map(|(name, value)| (name.into(), to_json(value))));
    params
        .entry("init")
        .or_insert(if method.common().start == Start::Given { "given" } else { Value::AUTO }.into());
    params
}

/// The request that the `params` of a map by `method` stand for, but for its start.
pub(super) fn request_of(method: &str, params: &Json) -> Result<Request> {
    /// What scanpy stores that matters once a map is made. Its other settings may have other meanings here.
    const SCANPYS: [&str; 3] = ["a", "b", "perplexity"];
    let [others @ .., umap] = Request::defaults();
    let defaults =
        others.into_iter().find(|other| words::short_name(other.method.name()) == method).unwrap_or(umap);
    let is_kept = |name: &str| if is_ours(params) { name != "init" } else { SCANPYS.contains(&name) };
    let given = options::parameters(&defaults).into_iter().filter(|parameter| is_kept(parameter.name));
    let given = given.filter_map(|parameter| {
        let value = parameter.kind.convert(&from_json(&params[parameter.name])?)?;
        Some((parameter.name.into(), value))
    });
    options::restore(defaults, &Vec::from_iter(given))
}

/// Every release of nembed has stored `init`, and scanpy does not.
pub(super) fn is_ours(params: &Json) -> bool {
    !params["init"].is_null()
}

fn to_json(value: Value) -> Json {
    match value {
        Value::Auto => Value::AUTO.into(),
        Value::Flag(flag) => flag.into(),
        Value::Integer(number) => (number as u64).into(),
        Value::Real(number) => number.into(),
        Value::Reals(numbers) if numbers.len() == 1 => numbers[0].into(),
        Value::Reals(numbers) => numbers.into(),
        Value::ByFeature(entries) => {
            entries.iter().find(|entry| entry.0.is_none()).map(|entry| entry.1).into()
        }
        Value::Word(word) => word.into(),
    }
}

fn from_json(value: &Json) -> Option<Value> {
    Some(match single(value) {
        Json::Null => return None,
        Json::Bool(flag) => Value::Flag(*flag),
        Json::Number(number) => number.as_i128().map(Value::Integer).or(number.as_f64().map(Value::Real))?,
        Json::String(word) => Value::Word(word.clone()),
        Json::Array(numbers) => Value::Reals(numbers.iter().map(Json::as_f64).collect::<Option<_>>()?),
        Json::Object(named) => Value::ByFeature(
            named
                .iter()
                .map(|(name, number)| Some((Some(name.clone()), number.as_f64()?)))
                .collect::<Option<_>>()?,
        ),
    })
}

/// The items of a list, or any other value by itself.
fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Files from R hold a single value as a list of one.
fn single(value: &Json) -> &Json {
    if let [only] = items(value) { only } else { value }
}

pub(super) fn text(value: &Json) -> Option<&str> {
    single(value).as_str()
}

pub(super) fn number(value: &Json) -> Option<f64> {
    single(value).as_f64()
}

pub(super) fn count(value: &Json) -> Option<usize> {
    number(value).filter(|number| *number >= 0.0).map(|number| number as usize)
}
