# A fitted model, its file and its summary.

new_model <- function(opened, sample_names = NULL) {
  model <- opened$about
  model$embedding <- named_map(model$embedding, model$method, sample_names)
  model$labels <- as_table(model$labels, sample_names)
  model$options <- lapply(model$options, unlist)
  levels <- intersect(c("cluster", "cluster_coarse", "cluster_fine"), names(model$labels))
  if (length(levels) > 0) model$clusters <- model$labels[levels]
  model$cache <- list2env(list(handle = opened$handle), parent = emptyenv())
  structure(model, class = "nembed")
}

named_map <- function(map, prefix, sample_names) {
  dimnames(map) <- list(sample_names, paste0(prefix, seq_len(ncol(map))))
  map
}

check_model <- function(model) {
  if (!inherits(model, "nembed")) refuse("a model of nembed was expected, not ", class(model)[1])
  model
}

# The compiled part's own copy of the model, which `saveRDS()` does not keep.
handle <- function(model) {
  cache <- check_model(model)$cache
  if (identical(cache$handle, methods::new("externalptr"))) {
    cache$handle <- engine("open", bytes = model$bytes, only_handle = TRUE)
  }
  cache$handle
}

#' Model files
#'
#' The command and the Python package read and write the same files. A failed save leaves an earlier file as it was.
#'
#' @param model A model.
#' @param file A path.
#' @return `load_model()` gives the model, without the names of its samples.
#' @examples
#' file <- tempfile(fileext = ".nembed")
#' save_model(umap(iris), file)
#' load_model(file)
#' @export
save_model <- function(model, file) {
  write_file(check_model(model)$bytes, file)
}

#' @rdname save_model
#' @export
load_model <- function(file) {
  if (!utils::file_test("-f", check_text(file))) refuse("there is no file ", file)
  new_model(engine("open", bytes = readBin(file, "raw", file.size(file))))
}

write_file <- function(bytes, file) {
  engine("write", path = path.expand(check_text(file)), bytes = bytes)
  invisible(file)
}

#' The coordinates in which neighbors were found
#'
#' They are those after any preprocessing and batch correction, for other tools to work on.
#'
#' @param model A model.
#' @return A matrix with a row for each sample.
#' @examples
#' head(latent(umap(iris, pca = 2)))
#' @export
latent <- function(model) {
  named_map(engine("latent", model = handle(model)), "latent", rownames(model$embedding))
}

#' @export
print.nembed <- function(x, ...) {
  cat(sprintf(
    "%s map of %d samples and %d features in %d dimensions, from the %s start\n",
    x$title, nrow(x$embedding), x$n_features, ncol(x$embedding), x$start
  ))
  for (name in names(x$labels)) cat(sprintf("  %s: %d classes\n", name, nlevels(x$labels[[name]])))
  invisible(x)
}

#' The scores of a map
#'
#' They are measured in the space of the fit, and the report is that of the command.
#'
#' @param object A model.
#' @param labels Classes or numbers to score the map by. By default the model's labels, but for its clusters.
#' @inheritParams psne
#' @param ... Not used.
#' @return An object that prints as a report, with the numbers in `$scores`.
#' @examples
#' summary(tsne(iris))$scores
#' @export
summary.nembed <- function(object, labels = NULL, ..., n_threads = NULL) {
  check_unused(...)
  labels <- as_columns(labels, model_samples(object), "labels") %||%
    object$labels[setdiff(names(object$labels), names(object$clusters))]
  found <- engine(
    "summary", model = handle(object), labels = encoded(labels), is_clustered = !is.null(object$clustering),
    resolution = object$clustering$resolution, n_threads = n_threads
  )
  heading <- utils::capture.output(print(object))[1]
  structure(list(heading = heading, lines = unlist(found$lines), scores = unlist(found$scores)),
            class = "summary.nembed")
}

#' @export
print.summary.nembed <- function(x, ...) {
  cat(x$heading, formatDL(names(x$lines), x$lines, indent = 11, width = getOption("width")), sep = "\n")
  invisible(x)
}

# The model's samples, as far as `as_columns()` needs them.
model_samples <- function(model) {
  list(count = nrow(model$embedding), names = rownames(model$embedding), about = model$labels)
}
