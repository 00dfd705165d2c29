//! The one call that the R package makes: a job's name and a list in, a list out. `r/R` is the interface.
//!
//! The list is read whole before the job starts, and the answer is built after it ends, so no job touches R.

mod analysis;
mod answer;
mod clusters;
mod given;
mod held;
mod input;
mod matrix;
mod model;
mod picture;
mod settings;

use std::panic::{AssertUnwindSafe, catch_unwind};

use nembed::{Error, Observer, Result};
use nembed_front::options::Dialect;
use nembed_front::relay::{Event, Progress, attended};
use savvy::ffi::SEXP;
use savvy::{FunctionArgs, FunctionSexp, Sexp};

use crate::answer::{Answer, list};
use crate::given::Given;

#[global_allocator]
static ALLOCATOR: nembed_front::Allocator = nembed_front::Allocator;

fn run(job: &str, given: &Given, observer: &dyn Observer) -> Result<Answer> {
    match job {
        "options" => settings::table(given),
        "takes_counts" => Ok(settings::request(given)?.takes_counts().into()),
        "collector" => Ok(matrix::collector(given)),
        "collect" => matrix::collect(given),
        "collected" => matrix::collected(given),
        "measured" => input::measured(given, observer),
        "join_sheet" => input::join_sheet(given, observer),
        "draw_rows" => Ok(input::draw_rows(given)),
        "fit" => model::fit(given, observer),
        "open" => model::open(given),
        "place" => model::place(given, observer),
        "latent" => model::latent(given),
        "write" => model::write(given),
        "cluster" => clusters::find(given, observer),
        "cluster_table" => clusters::table(given, observer),
        "summary" => analysis::summary(given, observer),
        "quality" => analysis::quality(given, observer),
        "markers" => analysis::markers(given, observer),
        "neighbors" => analysis::neighbors(given, observer),
        "draw" => picture::draw(given, observer),
        _ => panic!("there is no job {job:?}"),
    }
}

/// Runs the job that `call` describes, and calls the function `attend` meanwhile. `r/src/init.c` passes on what R itself has
/// raised in that function.
#[expect(unsafe_code, reason = "R finds the function by its name")]
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
pub extern "C" fn nembed_call(call: SEXP, attend: SEXP) -> SEXP {
    let answer = catch_unwind(AssertUnwindSafe(|| answer(Sexp(call), &FunctionSexp(attend)))).unwrap_or_else(
        |panic| {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Ok(failure("internal", format!("nembed has a bug: {}", text.unwrap_or("a panic"))))
        },
    );
    answer.and_then(Answer::into_sexp).map_or_else(savvy::handle_error, |answer| answer.0)
}

fn answer(call: Sexp, attend: &FunctionSexp) -> savvy::Result<Answer> {
    let call = Given::read(&call)?;
    let threads = call["threads"].some().map_or_else(nembed_front::threads::available, Given::count);
    let job = |observer: &dyn Observer| run(call["job"].text(), &call["given"], observer);
    let pass_on = |progress: Option<Progress>, event| {
        let progress = progress.map(|Progress { stage, done, total, left }| {
            list! { stage: stage, share: done as f64 / total.max(1) as f64, left: left }
        });
        let notice =
            if let Some(Event::Notice(text)) = event { Some(Dialect::R.reword(&text)) } else { None };
        let mut arguments = FunctionArgs::new();
        arguments.add("news", list! { progress: progress, notice: notice })?;
        attend.call(arguments).map(drop)
    };
    Ok(match attended((Some(threads), None), job, pass_on)? {
        Ok(value) => list! { value: value },
        Err(error) => refusal(error, &call["given"]["input"]),
    })
}

fn refusal(error: Error, input: &Given) -> Answer {
    let (class, message) = match &error {
        Error::Value { sample, feature, value, problem } => {
            let [sample, feature] =
                [("sample_names", sample), ("feature_names", feature)].map(|(names, &index)| {
                    nembed_front::words::called(input[names].some().map(Given::texts), index)
                });
            ("input", format!("sample {sample}, feature {feature} is {value}: {problem}"))
        }
        Error::Kind(_) => ("input", format!("{error}, or set any_values = TRUE to place them as they are")),
        Error::Setting { .. } => ("option", error.to_string()),
        Error::Memory { .. } => ("memory", error.to_string()),
        _ => ("input", error.to_string()),
    };
    failure(class, Dialect::R.reword(&message))
}

fn failure(class: &str, message: String) -> Answer {
    list! { class: class, message: message }
}
