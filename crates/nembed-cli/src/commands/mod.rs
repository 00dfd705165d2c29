//! One module per command.

mod compare;
mod demo;
mod explain;
mod fit;
mod info;
mod plot;
mod score;
mod transform;

use anyhow::Result;
use clap::Subcommand;
use clap_complete::Shell;

use crate::options::{ForPsne, ForTsne, ForUmap};
use crate::report::Report;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Map raw counts, such as cells, words or spikes, by p-SNE
    #[command(after_help = "Examples:
  nembed psne counts.npz --labels labels.txt -o map.csv --plot map.png
  nembed psne cells.h5ad --labels cell_type -o mapped.h5ad --plot map.html
  nembed psne genes_by_cells.tsv.gz --samples columns --save-model cells.nembed -o map.csv")]
    Psne(fit::Fit<ForPsne>),
    /// Map any data by t-SNE
    #[command(after_help = "Examples:
  nembed tsne filtered_feature_bc_matrix --plot map.html
  nembed tsne counts.npz --preprocess lognorm --pca 50 -o map.csv
  nembed tsne vectors.npy --metric cosine --perplexity 30,300 --global-strength 0.15 -o map.npy")]
    Tsne(fit::Fit<ForTsne>),
    /// Map any data by UMAP
    #[command(after_help = "Examples:
  nembed umap donor1.fcs donor2.fcs -o map.parquet --plot map.png
  nembed umap cells.h5ad --layer X_pca --min-dist 0.3 -o mapped.h5ad
  nembed umap table.csv --labels species --drop weight --dims 3 --plot map.html")]
    Umap(fit::Fit<ForUmap>),
    /// Describe an input without mapping it
    #[command(after_help = "Examples:
  nembed info filtered_feature_bc_matrix.h5
  nembed info cells.h5ad --layer counts --json")]
    Info(info::Info),
    /// Score any tool's map against its data
    #[command(after_help = "Examples:
  nembed score vectors.npy map.csv --labels labels.txt
  nembed score cells.h5ad cells.h5ad --map-layer X_umap --json")]
    Score(score::Score),
    /// Compare the methods, each from a random start, from an informative one, and from that with --global-strength
    #[command(after_help = "Examples:
  nembed compare counts.npz --labels labels.txt --out study
  nembed compare events.fcs --sizes 1000,10000 --draws 1 --format svg --out study")]
    Compare(compare::Compare),
    /// Place new samples on a saved map, with their novelty and likely labels
    #[command(after_help = "Examples:
  nembed psne atlas.h5ad --labels cell_type --save-model atlas.nembed -o atlas.csv
  nembed transform atlas.nembed patient.h5ad -o patient.csv --plot patient.png")]
    Transform(transform::Transform),
    /// Draw any tool's map
    #[command(after_help = "Examples:
  nembed plot map.csv -o map.svg
  nembed plot map.npy --labels labels.txt -o map.png -o map.html
  nembed plot map.csv --data cells.h5ad --color CD3E,MS4A1 --split donor -o genes.pdf")]
    Plot(plot::Plot),
    /// List the features that set each group of samples apart
    #[command(after_help = "Examples:
  nembed explain cells.h5ad --labels leiden
  nembed explain cells.h5ad --labels cluster --group 3 --against 5 --where 'depth>500'
  nembed explain table.csv --labels groups.txt --top 50 -o markers.csv")]
    Explain(explain::Explain),
    /// Draw a figure from simulated data; nothing is downloaded
    #[command(after_help = "Examples:
  nembed demo counts
  nembed demo circle --format svg --out figures")]
    Demo(demo::Demo),
    /// Print the licenses of nembed, and of the libraries and fonts in it
    #[command(after_help = "Examples:
  nembed licenses > NOTICES.txt")]
    Licenses,
    /// Print a shell's completion script
    #[command(after_help = "Examples:
  source <(nembed completions bash)
  nembed completions fish > ~/.config/fish/completions/nembed.fish")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

impl Command {
    pub fn run(&self, report: &Report, parser: fn() -> clap::Command) -> Result<()> {
        match self {
            Self::Psne(command) => command.run(report),
            Self::Tsne(command) => command.run(report),
            Self::Umap(command) => command.run(report),
            Self::Info(command) => command.run(report),
            Self::Score(command) => command.run(report),
            Self::Compare(command) => command.run(report),
            Self::Transform(command) => command.run(report),
            Self::Plot(command) => command.run(report),
            Self::Explain(command) => command.run(report),
            Self::Demo(command) => command.run(report),
            Self::Licenses => crate::outputs::print(include_str!("../../licenses/NOTICES.txt")),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(*shell, &mut parser(), "nembed", &mut script);
                crate::outputs::print(&String::from_utf8(script)?)
            }
        }
    }
}
