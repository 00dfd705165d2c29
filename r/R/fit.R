# The three methods.

#' Map sparse counts by p-SNE
#'
#' p-SNE compares counts as counts, so it suits single cells, spikes and words without any normalization.
#'
#' @param X A matrix, a sparse Matrix, a DelayedArray, a data frame or a `dist`, with the samples as rows.
#'   A Seurat object or a SingleCellExperiment gives its cells.
#' @param ... The method's options, by name.
#' @param labels Classes that the model hands on to new samples. They do not change the map.
#' @param batch Each sample's batch. Batch effects are corrected.
#' @param preserve A condition that the batch correction must leave, such as a treatment.
#' @param time,track When each sample was taken, or `"rows"`, and in which trial or subject.
#' @param y Classes or numbers that guide the map.
#' @param features The names or the numbers of the only features that are used.
#' @param cluster Whether to run [find_clusters()].
#' @param random_state The seed. By default it is drawn from R's generator, so [set.seed()] decides it. Until that
#'   generator has been used it is 42, as in Python and the command.
#' @param n_threads How many threads to use; by default every core. The map does not depend on it.
#' @param verbose Whether to show a progress bar.
#' @section Columns: `labels`, `batch`, `preserve`, `time`, `track` and `y` each take a vector, a data frame, or
#'   the names of columns of `X` or of its cells' metadata. A data frame may also have a row for each class of such a
#'   column.
#' @section Conditions: Errors have the class `nembed_error`. Whatever nembed assumes is a warning of the class
#'   `nembed_warning`.
#' @section Options: Each has the name that it has in Python.
#' `r options_list("psne")`
#' @return A model of the class `nembed`, which survives [saveRDS()]. The map is its `$embedding`. It also has the
#'   `$options` that were used, `$labels`, `$history` and, with `output_dens`, `$radii`.
#' @seealso [predict.nembed()], [plot.nembed()], [summary.nembed()], [RunPSNE()], [runPSNE()]
#' @examples
#' kind <- rep(c("a", "b", "c"), 100)
#' counts <- matrix(rpois(300 * 30, 1 + 5 * outer(kind, rep(c("a", "b", "c"), 10), "==")), 300)
#' model <- psne(counts, labels = kind)
#' summary(model)
#' plot(model)
#' @export
psne <- function(X, ..., labels = NULL, batch = NULL, preserve = NULL, time = NULL, track = NULL, y = NULL,
                 features = NULL, cluster = FALSE, random_state = NULL, n_threads = NULL, verbose = interactive()) {
  fit("psne", X, list(...), mget(shared_arguments))$model
}

#' Map data by t-SNE
#'
#' @inheritParams psne
#' @inheritSection psne Columns
#' @section Options: A matrix or a data frame is taken as it is unless `preprocess` is given.
#' `r options_list("tsne")`
#' @inherit psne return
#' @seealso [Rtsne()], which takes the arguments of that package.
#' @examples
#' model <- tsne(iris, perplexity = 20)
#' head(model$embedding)
#' @export
tsne <- function(X, ..., labels = NULL, batch = NULL, preserve = NULL, time = NULL, track = NULL, y = NULL,
                 features = NULL, cluster = FALSE, random_state = NULL, n_threads = NULL, verbose = interactive()) {
  fit("tsne", X, list(...), mget(shared_arguments))$model
}

column_arguments <- c("labels", "batch", "preserve", "time", "track", "y")
shared_arguments <- c(column_arguments, "features", "cluster", "random_state", "n_threads", "verbose")

takes_counts <- function(method, options) {
  if (!is.character(options[["init"]])) options$init <- NULL
  engine("takes_counts", settings = as_settings(method, options))
}

# The model, and whichever of the `graph` and the `costs` that `...` asks for.
fit <- function(method, x, options, shared, ...) {
  is_clustered <- check_flag(shared$cluster %||% FALSE, "cluster")
  options$random_state <- shared$random_state %||% drawn_seed()
  samples <- samples_of(x, takes_counts(method, options))
  settings <- as_settings(method, options, samples)
  input <- as_input(samples, shared[intersect(column_arguments, names(shared))], shared$features, settings)
  verbose <- shared$verbose %||% interactive()
  fitted <- engine("fit", settings = settings, input = input, ..., n_threads = shared$n_threads, verbose = verbose)
  model <- new_model(fitted$model, samples$names)
  model$history <- as_table(fitted$extras$history)
  if (!is.null(fitted$extras$radii)) model$radii <- as_table(fitted$extras$radii, samples$names)
  if (is_clustered) model <- find_clusters(model, n_threads = shared$n_threads, verbose = verbose)
  graph <- if (!is.null(fitted$extras$graph)) as_sparse_graph(fitted$extras$graph, samples$names)
  list(model = model, graph = graph, costs = fitted$extras$costs)
}
