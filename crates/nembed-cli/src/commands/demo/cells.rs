//! The three methods and PCA on simulated cells, each with the input that it is usually given.

use anyhow::Result;
use nembed::quality::{NEIGHBORS, label_accuracy};
use nembed::space::{Preparation, Preprocess};
use nembed::{Data, Dense, Map, Method, Metric, Points, Psne, Samples, Silent, Tsne, Umap};
use nembed_io::{Dataset, write_map};
use nembed_plot::{Column, Figure, Panel};

use super::shared::{Settings, write_npy};
use super::tissue::{CELLS, GENES, Tissue};
use crate::outputs::{Writer, print};
use crate::report::Report;
use crate::{table, wording};

/// Each map's method and input, and the map.
fn maps(counts: &Data, seed: u64, report: &Report) -> Result<Vec<(&'static str, String, Map)>> {
    let usual = Preparation {
        preprocess: Preprocess::LogNorm,
        pca: Some(50),
        keep_copies: true,
        ..Preparation::default()
    };
    let reduced = Points::fit(Samples::new(counts.view()), &usual, Metric::Euclidean, seed, report)?;
    let (scores, mut maps) = (Data::from(reduced.matrix().view()), Vec::new());
    let methods: [(Method, _, _); 3] = [
        (Psne::default().into(), counts, "raw counts".to_owned()),
        (Tsne::default().into(), &scores, usual.to_string()),
        (Umap::default().into(), &scores, usual.to_string()),
    ];
    for (mut method, data, input) in methods {
        method.common_mut().seed = seed;
        maps.push((method.name(), input, method.fit(data, report)?.map));
    }
    let (values, width) = (reduced.matrix().values(), reduced.matrix().cols());
    maps.push(("PCA", "lognorm".into(), Dense::from_fn(CELLS, 2, |cell, axis| values[cell * width + axis])));
    Ok(maps)
}

pub fn run(demo: &Settings, figure_file: &str, report: &Report) -> Result<()> {
    let Tissue { counts, codes, types, depths } = Tissue::new(demo.seed);
    let mut cells = Dataset::new(counts.into());
    let maps = maps(&cells.data.whole()?, demo.seed, report)?;

    let colors = [Column::classes("cell type", &types), Column::numbers("counts per cell", depths)];
    let (mut by_type, mut by_depth) = (Vec::new(), Vec::new());
    let mut scores = vec![vec!["label accuracy".to_owned()], vec!["cells".to_owned()]];
    for (method, input, map) in &maps {
        let accuracy = wording::score(label_accuracy(map, &codes, NEIGHBORS, demo.seed, &Silent)?);
        let panel = |color| Panel::map(format!("{method}, {input}"), map, Some(color));
        by_type.push(panel(&colors[0]).note(format!("label accuracy {accuracy}")));
        by_depth.push(panel(&colors[1]));
        scores[0].push((*method).into());
        scores[1].push(accuracy);
    }
    let figure = Figure::grid(maps.len(), by_type.into_iter().chain(by_depth).collect()).with_title(format!(
        "{CELLS} simulated cells × {GENES} genes: separate types, a branching trajectory and uneven depth"
    ));

    let mut writer = Writer::in_folder(report, &demo.out)?;
    writer.bytes(figure_file, || Ok(figure.render(demo.format)?));
    cells.labels.push(nembed_io::Column::text("type", types));
    writer.file("cells.h5ad", |path| Ok(write_map(Some(path), "psne", &maps[0].2, &cells, &[]).map(drop)?));
    for (method, _, map) in &maps {
        write_npy(&mut writer, &format!("cells-{}", wording::short_name(method)), map);
    }
    writer.standard_output(|| print(&(table::aligned(&scores, 1) + "\n")));
    writer.finish()
}
