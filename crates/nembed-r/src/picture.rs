//! Figures and pages.

use nembed::{Error, Observer, Result};
use nembed_front::figures::{self, Overview, Scene, Shown};
use nembed_front::naming::Naming;
use nembed_front::time;
use nembed_plot::{Format, View};

use crate::answer::{Answer, list};
use crate::given::Given;
use crate::held::held;
use crate::input::{Source, column, columns};
use crate::{clusters, matrix, settings};

/// The bytes of a file with the given `extension`, or without one the pixels for a device.
pub fn draw(given: &Given, observer: &dyn Observer) -> Result<Answer> {
    let extension = given["extension"].some().map_or("png", Given::text);
    let format = Format::from_extension(extension).ok_or_else(|| {
        Error::Input(format!("a picture's extension must be png, svg, pdf or html, not {extension:?}"))
    })?;
    let request = settings::request(given)?;
    let source =
        given["input"].some().map(|input| Source::read(input, request.method.metric(), None, observer));
    let (source, map) = (source.transpose()?, given["map"].some().map(matrix::coordinates).transpose()?);
    let mut scene = Scene::new(request, columns(&given["labels"])?);
    scene.title = given["title"].text().into();
    scene.names = given["sample_names"].some().map(Given::texts);
    scene.input = source.as_ref().map(Source::input).transpose()?;
    scene.overview = if given["is_heatmap"].is_true() { Overview::Heatmap } else { Overview::DotPlot };
    scene.wishes = wishes(given, &mut scene)?;
    if let Some(map) = &map {
        let held = held(given);
        let model = held.reference.model();
        let mut view = View::new(model.method().name(), map);
        (view.history, view.settings) = (&held.history, given["call"].text().into());
        scene.maps.push(Shown { view, model: Some(model) });
        scene.wishes.timeline = scene.wishes.timeline.or_else(|| model.annotations().timeline.clone());
    }
    if given["is_clustered"].is_true() && format == Format::Html {
        let review = clusters::review(given, observer)?;
        scene.wishes.clusters = review.profiles(&clusters::columns(given, &review, None, observer)?);
    }
    scene.input.iter_mut().for_each(|input| input.timeline.clone_from(&scene.wishes.timeline));
    columns(&given["own_labels"])?.into_iter().for_each(|column| scene.add_own_labels(column));
    scene.check(Some(format))?;
    let bytes = scene.render(format, observer)?;
    if given["extension"].some().is_some() { Ok(bytes.into()) } else { Ok(pixels(&bytes)) }
}

fn wishes(given: &Given, scene: &mut Scene) -> Result<figures::Wishes> {
    // Each is some names, or a list of the values themselves.
    let mut names = |role: &str| match &given[role] {
        Given::List(_) => Ok(columns(&given[role])?.into_iter().map(|own| scene.add_values(own)).collect()),
        names => Ok::<Vec<_>, Error>(names.texts().to_vec()),
    };
    let mut wishes = figures::Wishes::default();
    (wishes.color, wishes.split, wishes.group_by) =
        (names("color")?, names("split")?.pop(), names("group_by")?.pop());
    (wishes.as_classes, wishes.as_numbers) = (names("as_classes")?, names("as_numbers")?);
    wishes.per_row = given["per_row"].some().map(Given::count);
    wishes.look = figures::look(&given["look"].pairs())?;
    given["class_colors"]
        .pairs()
        .iter()
        .try_for_each(|(class, color)| wishes.look.palette.set(class, color))?;
    wishes.naming = given["naming"].some().map(|names| Naming::new("", names.pairs())).transpose()?;
    wishes.timeline = time::of(column(&given["time"])?.as_ref(), column(&given["track"])?.as_ref())?;
    Ok(wishes)
}

/// A PNG as the rows of R's `nativeRaster`, which has red in the lowest byte.
fn pixels(png: &[u8]) -> Answer {
    let mut decoder = png::Decoder::new_with_limits(png, png::Limits { bytes: usize::MAX });
    decoder.set_transformations(png::Transformations::ALPHA);
    let mut reader = decoder.read_info().expect("nembed-plot writes valid files");
    let mut bytes = vec![0; reader.output_buffer_size()];
    let info = reader.next_frame(&mut bytes).expect("nembed-plot writes valid files");
    let packed = bytes.as_chunks().0.iter().map(|&pixel| i32::from_le_bytes(pixel));
    list! { width: info.width as usize, pixels: Answer::Integers(packed.collect()) }
}
