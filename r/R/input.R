# From what users pass as X to what the compiled part reads.

# The samples of `x`: their `values`, whether those are `turned` to have a column for each, and a table `about` them.
samples_of <- function(x, takes_counts, ...) {
  if (inherits(x, "nembed_samples")) {
    return(x)
  }
  if (inherits(x, "Seurat")) {
    return(seurat_samples(x, takes_counts, ...))
  }
  if (methods::is(x, "SummarizedExperiment")) {
    return(experiment_samples(x, takes_counts, ...))
  }
  if (inherits(x, "nembed")) x <- x$embedding
  if (methods::is(x, "DataFrame")) x <- as.data.frame(x, optional = TRUE)
  new_samples(x, about = if (is.data.frame(x)) x)
}

new_samples <- function(values, turned = FALSE, about = NULL, content = NULL, variable = NULL) {
  samples <- list(values = values, turned = turned, about = about, content = content, variable = variable)
  if (inherits(values, "dist")) {
    samples[c("count", "names")] <- list(attr(values, "Size"), attr(values, "Labels"))
  } else if (is.data.frame(values)) {
    samples[c("count", "names")] <- list(nrow(values), row_names(values))
  } else {
    axes <- if (turned) 2:1 else 1:2
    names <- dimnames(values)
    samples[c("count", "names", "features")] <- list(dim(values)[axes[1]], names[[axes[1]]], names[[axes[2]]])
  }
  samples["names"] <- list(if (!is.null(samples$names)) as.character(samples$names))
  structure(samples, class = "nembed_samples")
}

some_samples <- function(samples, rows) {
  values <- if (samples$turned) samples$values[, rows, drop = FALSE] else samples$values[rows, , drop = FALSE]
  new_samples(values, samples$turned, samples$about[rows, , drop = FALSE], samples$content, samples$variable)
}

some_features <- function(samples, features) {
  places <- if (is.character(features)) match(features, samples$features) else features
  if (anyNA(places)) refuse("X has no feature ", listed(features[is.na(places)]))
  values <- if (samples$turned) samples$values[places, , drop = FALSE] else samples$values[, places, drop = FALSE]
  new_samples(values, samples$turned, samples$about, samples$content, samples$variable[places])
}

# The input of a job with `settings` or on `model`. Each of `columns` is what `as_columns()` takes.
as_input <- function(samples, columns = list(), features = NULL, settings = NULL, model = NULL, is_new = FALSE) {
  is_frame <- is.data.frame(samples$values)
  by_name <- if (is_frame) Filter(\(given) are_column_names(given, samples), columns)
  # A table's own labels are read with it.
  if (!is.null(by_name$labels)) columns$labels <- NULL
  resolve <- \(given, name) if (name == "time") time_column(given, samples) else as_columns(given, samples, name)
  input <- Map(\(given, name) encoded(resolve(given, name)), columns, names(columns))
  if (is_frame) {
    if (!is.null(features) && !is.character(features)) features <- names(samples$values[features])
    # A factor is a label without a warning. Of new samples, the model says what it is.
    factors <- setdiff(names(Filter(is.factor, samples$values)), features)
    others <- c(unlist(by_name, use.names = FALSE), if (!is_new) factors)
    roles <- list(features = features, labels = by_name$labels, others = others)
    return(c(input, frame_values(samples$values), list(sample_names = samples$names, roles = roles)))
  }
  if (!is.null(features)) {
    # Who names the features wants all of them.
    samples <- some_features(samples, features)
    samples["variable"] <- list(NULL)
  } else if (identical(samples$content, "expression") && !is.null(samples$features)) {
    measured <- engine("measured", names = samples$features, settings = settings, model = model)
    if (!is.null(measured)) samples <- some_features(samples, measured)
  }
  c(input, list(
    matrix = as_values(samples$values, samples$turned), sample_names = samples$names,
    feature_names = samples$features, variable = samples$variable, content = samples$content
  ))
}

# The columns of numbers as one matrix, and what each column holds.
frame_values <- function(frame) {
  cells <- lapply(frame, function(values) {
    if (is.matrix(values) && is.numeric(values)) {
      list(kind = "list", values = as.double(t(values)), lengths = rep(ncol(values), nrow(values)))
    } else if (is.list(values) && all(vapply(values, \(own) is.numeric(own) || is.null(own), NA))) {
      list(kind = "list", values = as.double(unlist(values)), lengths = lengths(values))
    } else if (!is.object(values) && (is.numeric(values) || is.logical(values))) {
      list(kind = typeof(values))
    } else {
      list(kind = "other", values = encoded(list(values))[[1]])
    }
  })
  numbers <- as.list(frame)[vapply(cells, \(own) is.null(own$values), NA)]
  values <- unlist(numbers, use.names = FALSE) %||% double()
  list(cells = cells, matrix = list(rows = nrow(frame), cols = length(numbers), x = values))
}
