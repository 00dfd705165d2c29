# The job on the cells of a Seurat object or a SingleCellExperiment.

# The `model`, the `map`, the `latent` coordinates, the `clusters` and, if all cells were fitted, the `graph`.
map_cells <- function(method, object, origin, arguments, subsample, by) {
  is_shared <- names(arguments) %in% shared_arguments
  if (length(is_shared) != length(arguments)) refuse("each option needs its name", class = "option")
  shared <- arguments[is_shared]
  options <- arguments[!is_shared]
  shared$random_state <- shared$random_state %||% drawn_seed()
  samples <- do.call(samples_of, c(list(quote(object), takes_counts(method, options)), origin))
  rows <- if (!is.null(subsample)) drawn_rows(samples, subsample, by, shared$random_state %||% 42)
  if (is.null(subsample) && !is.null(by)) refuse("by has no effect without subsample", class = "option")
  if (length(rows) %in% c(0, samples$count)) {
    found <- fit(method, samples, options, shared, graph = TRUE)
    found[c("map", "latent", "clusters")] <- list(found$model$embedding, latent(found$model), found$model$clusters)
  } else {
    found <- map_some_cells(method, samples, rows, options, shared)
  }
  found$model$origin <- origin
  found
}

drawn_rows <- function(samples, most, by, seed) {
  groups <- as_columns(by, samples, "by") %||% list(rep(1, samples$count))
  # In the order of their first cells, as the command draws from its files.
  groups <- lapply(groups, \(own) match(own, unique(own)))
  groups <- split(seq_len(samples$count), groups, drop = TRUE)
  sort(engine("draw_rows", groups = groups, most = check_count(most, 1, "subsample"), seed = check_number(seed)))
}

# Fits the cells in `rows`, and places the others.
map_some_cells <- function(method, samples, rows, options, shared) {
  if (!is.null(shared$time) || !is.null(shared$track)) refuse("a subsample would leave gaps in time", class = "option")
  given <- intersect(names(shared), column_arguments)
  columns <- Map(\(own, name) as_columns(own, samples, name), shared[given], given)
  part <- function(rows) lapply(Filter(length, columns), \(own) lapply(own, `[`, rows))
  shared[names(part(1))] <- part(rows)
  model <- fit(method, some_samples(samples, rows), options, shared)$model
  others <- some_samples(samples, -rows)
  if (!is.null(shared$features)) others <- some_features(others, shared$features)
  placed <- place(
    model, others, list(batch = part(-rows)$batch), positions_only = is.null(model$clusters), latent = TRUE,
    is_same_data = TRUE, n_threads = shared$n_threads, verbose = shared$verbose %||% interactive()
  )
  places <- order(c(rows, seq_len(samples$count)[-rows]))
  joined <- function(fitted, placed, prefix) {
    named_map(rbind(fitted, placed)[places, , drop = FALSE], prefix, samples$names)
  }
  clusters <- Map(\(fitted, placed) c(fitted, placed)[places], model$clusters, placed$labels[names(model$clusters)])
  list(
    model = model, map = joined(model$embedding, placed$embedding, method),
    latent = joined(latent(model), placed$latent, "latent"), clusters = clusters
  )
}

# The columns `dims` of a reduction, as the values of cells.
reduced_samples <- function(coordinates, dims, about) {
  if (!is.null(dims) && !all(dims %in% seq_len(ncol(coordinates)))) {
    refuse("dims must lie from 1 to ", ncol(coordinates), class = "option")
  }
  new_samples(as.matrix(coordinates)[, dims %||% TRUE, drop = FALSE], about = about, content = "embedding")
}

check_among <- function(name, known, what) {
  if (!check_text(name, what) %in% known) refuse("the object has no ", what, " ", name, "; it has ", listed(known))
  name
}
