# SingleCellExperiment.

#' Map the cells of a SingleCellExperiment
#'
#' p-SNE reads the counts. t-SNE and UMAP read `logcounts`, `exprs` or `counts`, whichever comes first, and prepare
#' them as the command does. A DelayedArray is read in blocks.
#'
#' @param x A SingleCellExperiment.
#' @param ... The options and the arguments of [psne()], [tsne()] or [umap()]. `batch` and the like may name columns
#'   of `colData(x)`.
#' @param assay The name of the assay, if not the usual one.
#' @param dimred,dims A reduced dimension to map instead, such as `"PCA"`, and which of its columns.
#' @param name The name of the map.
#' @param subsample,by Fit only so many cells of each class of the column `by`, such as each file of a cytometry
#'   experiment, and place the others.
#' @return `x`, with these under the map's name, such as `PSNE`:
#'   * The map is the reduced dimension `PSNE`, and its model is `metadata(x)$PSNE`.
#'   * The coordinates in which neighbors were found, after any batch correction, are `PSNE_latent`.
#'   * The graph is `colPair(x, "PSNE")`. A subsample gives no graph.
#'   * With `cluster = TRUE`, the levels are the columns `PSNE_cluster`, `PSNE_cluster_coarse` and
#'     `PSNE_cluster_fine`. The first is also `colLabels(x)`, unless there are labels already.
#' @examplesIf requireNamespace("SingleCellExperiment", quietly = TRUE)
#' kind <- rep(1:3, 100)
#' counts <- matrix(rpois(30 * 300, 1 + 5 * outer(rep(1:3, 10), kind, "==")), 30)
#' cells <- SingleCellExperiment::SingleCellExperiment(list(counts = counts))
#' cells <- runPSNE(cells, cluster = TRUE)
#' table(cells$label, kind)
#' @rdname experiments
#' @export
runPSNE <- function(x, ..., assay = NULL, dimred = NULL, dims = NULL, name = "PSNE", subsample = NULL, by = NULL) {
  run_experiment("psne", environment(), list(...))
}

#' @rdname experiments
#' @export
runNembedTSNE <- function(x, ..., assay = NULL, dimred = NULL, dims = NULL, name = "TSNE", subsample = NULL,
                          by = NULL) {
  run_experiment("tsne", environment(), list(...))
}

#' @rdname experiments
#' @export
runNembedUMAP <- function(x, ..., assay = NULL, dimred = NULL, dims = NULL, name = "UMAP", subsample = NULL,
                          by = NULL) {
  run_experiment("umap", environment(), list(...))
}

run_experiment <- function(method, call, arguments) {
  x <- call$x
  if (!methods::is(x, "SingleCellExperiment")) refuse("x must be a SingleCellExperiment, not ", class(x)[1])
  name <- check_text(call$name, "name")
  origin <- list(assay = call$assay, reduction = call$dimred, dims = call$dims)
  found <- map_cells(method, x, origin, arguments, call$subsample, call$by)
  SingleCellExperiment::reducedDim(x, name) <- found$map
  SingleCellExperiment::reducedDim(x, paste0(name, "_latent")) <- found$latent
  if (!is.null(found$graph)) dimnames(found$graph) <- list(NULL, NULL)
  SingleCellExperiment::colPair(x, name) <- found$graph
  S4Vectors::metadata(x)[[name]] <- found$model
  if (length(found$clusters) > 0 && (is.null(x$label) || identical(x$label, x[[paste0(name, "_cluster")]]))) {
    x$label <- found$clusters$cluster
  }
  for (level in names(found$clusters)) x[[paste0(name, "_", level)]] <- found$clusters[[level]]
  x
}

experiment_samples <- function(x, takes_counts, assay = NULL, layer = NULL, reduction = NULL, dims = NULL) {
  about <- as.data.frame(SummarizedExperiment::colData(x), optional = TRUE)
  if (!is.null(reduction)) {
    check_among(reduction, SingleCellExperiment::reducedDimNames(x), "reduced dimension")
    return(reduced_samples(SingleCellExperiment::reducedDim(x, reduction), dims, about))
  }
  if (!is.null(dims)) refuse("dims has no effect without dimred", class = "option")
  known <- SummarizedExperiment::assayNames(x)
  usual <- intersect(c(if (takes_counts) "counts", "logcounts", "exprs", "counts"), known)
  assay <- if (!is.null(assay)) check_among(assay, known, "assay") else if (length(usual) > 0) usual[1] else 1
  new_samples(SummarizedExperiment::assay(x, assay), TRUE, about, "expression")
}
