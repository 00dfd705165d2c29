# Clusters, markers, scores and neighbors.

#' Clusters at three levels
#'
#' A split stands only if it holds on samples that did not define it, so pure noise is one cluster. The levels become
#' labels of the model, and new samples get all three.
#'
#' @param model A model.
#' @param resolution Gives one level of plain Leiden clusters instead, and more of them at a higher value.
#' @param X The model's input, from which the table gets each cluster's depth and top features.
#' @inheritParams psne
#' @return `find_clusters()` gives the model with `$clusters`, a data frame of the factors `cluster`,
#'   `cluster_coarse` and `cluster_fine`. The largest cluster is `"0"`. `cluster_table()` gives a data frame with a
#'   row for each cluster of each level.
#' @examples
#' model <- find_clusters(umap(iris))
#' table(model$clusters$cluster, iris$Species)
#' cluster_table(model, iris)
#' @export
find_clusters <- function(model, resolution = NULL, n_threads = NULL, verbose = interactive()) {
  if (!is.null(resolution)) check_number(resolution)
  found <- engine("cluster", model = handle(model), resolution = resolution, n_threads = n_threads, verbose = verbose)
  clustered <- new_model(found, rownames(model$embedding))
  for (name in c("history", "radii", "origin")) clustered[[name]] <- model[[name]]
  clustered$clustering <- list(resolution = resolution)
  clustered
}

#' @rdname find_clusters
#' @export
cluster_table <- function(model, X = NULL, n_threads = NULL) {
  input <- if (!is.null(X)) as_input(samples_for(model, X), model = handle(model))
  if (is.null(model$clustering)) refuse("the model's clusters are not known; call find_clusters() first")
  as_table(engine(
    "cluster_table", model = handle(model), resolution = model$clustering$resolution, input = input,
    n_threads = n_threads
  ))
}

#' The features that set groups apart
#'
#' Counts are compared as rates, and other values by their effect sizes. A marker needs the support of most of its
#' group. There are no p-values, since clusters come from the same data.
#'
#' @inheritParams psne
#' @param groups Each sample's class, or the name of such a column.
#' @param top How many markers each group gets.
#' @param group,against Only the markers of these classes, against only those.
#' @param among A logical vector of the samples that take part.
#' @param ... The options `preprocess` and `cofactor`, which set the scale of the values.
#' @return A data frame with a row for each marker of each group.
#' @examples
#' find_markers(iris, "Species", top = 2)
#' @export
find_markers <- function(X, groups, top = 10, group = NULL, against = NULL, among = NULL, ..., features = NULL,
                         n_threads = NULL) {
  samples <- samples_of(X, TRUE)
  settings <- as_settings("tsne", list(...), samples, is_raw = FALSE)
  input <- as_input(samples, list(groups = groups), features, settings)
  if (length(input$groups) != 1) refuse("groups must be one column")
  if (!is.null(among) && !is.logical(among)) refuse("among must be TRUE or FALSE for each sample")
  as_table(engine(
    "markers", settings = settings, input = input, groups = input$groups, top = check_count(top, 1),
    group = as.character(group), against = as.character(against), among = among, n_threads = n_threads
  ))
}

#' Score any tool's map
#'
#' @inheritParams psne
#' @param Y The map, or a model.
#' @param labels Classes or numbers to score the map by.
#' @param ... The space in which `X` is measured: the options `metric`, `preprocess`, `cofactor` and `pca` of [tsne()].
#' @param k The size of a neighborhood.
#' @return Named numbers. The best score is 1, or 0 for `false_gaps`.
#' @examples
#' quality(iris[1:4], prcomp(iris[1:4])$x[, 1:2], labels = iris$Species)
#' @export
quality <- function(X, Y, labels = NULL, ..., batch = NULL, preserve = NULL, time = NULL, track = NULL, k = 10,
                    features = NULL, n_threads = NULL) {
  samples <- samples_of(X, takes_counts("tsne", list(...)))
  settings <- as_settings("tsne", list(...), samples)
  columns <- mget(c("batch", "preserve", "time", "track"))
  # A table's column of labels is scored like any other, and is no feature.
  if (are_column_names(labels, samples)) columns$scored <- labels
  columns$labels <- as_columns(labels, samples, "labels")
  input <- as_input(samples, columns, features, settings)
  map <- as_coordinates(Y, samples$names, "Y")
  unlist(engine("quality", settings = settings, input = input, map = map, k = check_count(k, 1), n_threads = n_threads))
}

#' Each sample's nearest others
#'
#' @inheritParams psne
#' @param k How many.
#' @param ... The options `metric` and `search` of [tsne()].
#' @return A list of the matrices `idx` and `dist`, nearest first.
#' @examples
#' head(find_neighbors(iris[1:4], 3)$idx)
#' @export
find_neighbors <- function(X, k, ..., n_threads = NULL) {
  samples <- samples_of(X, FALSE)
  settings <- as_settings("tsne", list(...), samples)
  input <- as_input(samples, settings = settings)
  found <- engine("neighbors", settings = settings, input = input, k = check_count(k, 1), n_threads = n_threads)
  lapply(list(idx = found$indices, dist = found$distances), matrix, nrow = samples$count, byrow = TRUE)
}
