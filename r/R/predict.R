# New samples.

#' Place new samples on a map
#'
#' `predict()` leaves the map as it is. With `update()` the new samples attract each other and join the model, after
#' the old ones, which do not move. Features are matched by name where both sides have names.
#'
#' @param object A model.
#' @param newdata The new samples, as `X` in [psne()]. The others are evidence for each one's `is_novel` and
#'   confidence, so place them in one call.
#' @param batch The new samples' batches, or one name for all. By default they come from the columns that the model
#'   was corrected for, if `newdata` has them.
#' @param labels The new samples' labels, which may have new classes.
#' @param any_values Allows normalized values on a map of raw counts, or the reverse.
#' @param false_alarms The share of ordinary samples that may be called novel.
#' @param ... Not used.
#' @inheritParams psne
#' @return `predict()` gives a list. `$embedding` has the positions. `$novelty` is near 1 for a typical sample, and
#'   `$is_novel` marks those of a kind that the model lacks. `$labels` and `$confidence` are data frames with a
#'   column for each of the model's labels. `update()` gives the grown model.
#' @examples
#' odd <- seq(1, 150, 2)
#' model <- umap(iris[odd, ])
#' placed <- predict(model, iris[-odd, 1:4])
#' table(placed$labels$Species, iris$Species[-odd])
#' update(model, iris[-odd, ], labels = "Species")
#' @importFrom stats predict
#' @export
predict.nembed <- function(object, newdata, ..., batch = NULL, time = NULL, track = NULL, any_values = FALSE,
                           false_alarms = 0.05, n_threads = NULL, verbose = interactive()) {
  check_unused(...)
  samples <- samples_for(object, newdata)
  placed <- place(
    object, samples, list(batch = batch, time = time, track = track), any_values = check_flag(any_values),
    false_alarms = check_number(false_alarms), n_threads = n_threads, verbose = verbose
  )
  list(
    embedding = named_map(placed$embedding, object$method, samples$names),
    novelty = placed$novelty, is_novel = placed$is_novel,
    labels = as_table(placed$labels, samples$names), confidence = as_table(placed$confidence, samples$names)
  )
}

#' @rdname predict.nembed
#' @importFrom stats update
#' @export
update.nembed <- function(object, newdata, ..., labels = NULL, batch = NULL, any_values = FALSE,
                          n_threads = NULL, verbose = interactive()) {
  check_unused(...)
  samples <- samples_for(object, newdata)
  grown <- place(
    object, samples, list(batch = batch, labels = as_columns(labels, samples, "labels")), update = TRUE,
    positions_only = TRUE, any_values = check_flag(any_values), n_threads = n_threads, verbose = verbose
  )
  names <- c(rownames(object$embedding), samples$names)
  model <- new_model(grown, if (length(names) == nrow(grown$about$embedding)) names)
  model$history <- object$history
  model$origin <- object$origin
  model
}

# An object gives the values from where the model's came.
samples_for <- function(model, x) {
  check_model(model)
  do.call(samples_of, c(list(quote(x), model$takes_counts), model$origin))
}

place <- function(model, samples, columns, ...) {
  batch <- columns$batch
  if (is.null(batch) && are_column_names(model$batch_columns, samples)) {
    columns$batch <- model$batch_columns
  } else if (is.atomic(batch) && length(batch) == 1 && !are_column_names(batch, samples)) {
    columns$batch <- rep(batch, samples$count)
  }
  input <- as_input(samples, columns, model = handle(model), is_new = TRUE)
  engine("place", model = handle(model), input = input, ...)
}
