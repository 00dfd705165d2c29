# The arguments and the results of Rtsne and uwot.

#' Map data by UMAP
#'
#' A call of uwot's `umap()` or `umap_transform()` works too, with nembed's defaults. Its arguments for speed, such as
#' `n_trees` and `fast_sgd`, are ignored, and one that nembed lacks is an error that says what to use.
#'
#' @inheritParams psne
#' @param n_neighbors,n_components,metric The first options, which may be given in this order.
#' @param ... The method's other options, or those of uwot, by name.
#' @param model A model.
#' @inheritSection psne Columns
#' @section Options: A matrix or a data frame is taken as it is unless `preprocess` is given.
#' `r options_list("umap")`
#' @return A model, as from [psne()]. As in uwot it is also the matrix of the map, unless `ret_model`, `ret_nn` or
#'   `ret_extra` asks for a list. `umap_transform()` gives the matrix of the new samples' positions.
#' @examples
#' model <- umap(iris, n_neighbors = 20)
#' head(model$embedding)
#' umap_transform(iris[1:3, ], model)
#' @export
umap <- function(X, n_neighbors = NULL, n_components = NULL, metric = NULL, ..., labels = NULL, batch = NULL,
                 preserve = NULL, time = NULL, track = NULL, y = NULL, features = NULL, cluster = FALSE,
                 random_state = NULL, n_threads = NULL, verbose = interactive()) {
  given <- Filter(Negate(is.null), c(mget(c("n_neighbors", "n_components", "metric")), list(...)))
  shared <- from_uwot_shared(mget(shared_arguments), given[["seed"]])
  wanted <- uwot_results(given)
  lists <- if (is.list(given[["nn_method"]])) given$nn_method
  options <- from_uwot(given)
  if (is.null(X) && !is.null(lists)) {
    X <- distance_graph(lists)
    options$metric <- "precomputed"
  } else if (is.null(metric) && could_be_distances(X)) {
    refuse("a square sparse matrix could be features or distances; set metric = \"euclidean\" or \"precomputed\"")
  }
  neighbors <- if (!is.null(lists)) neighbor_lists(lists)
  options$n_neighbors <- options[["n_neighbors"]] %||% neighbors$k
  fitted <- fit("umap", X, options, shared, graph = "fgraph" %in% wanted, neighbors = neighbors)
  model <- fitted$model
  model$fgraph <- fitted$graph
  if ("nn" %in% wanted) {
    model$nn <- stats::setNames(list(lists %||% uwot_neighbors(model, X, shared$n_threads)), model$options$metric)
  }
  if (length(wanted) > 0) model else as_map(model)
}

#' @rdname umap
#' @export
umap_transform <- function(X, model, ..., n_threads = NULL, verbose = FALSE) {
  given <- Filter(Negate(is.null), list(...))
  usual <- list(init = "weighted", init_weighted = TRUE)
  refuse_lacking(given, usual, "it places each sample by one rule; see predict()")
  unknown <- unknown_names(given, c(uwot_tuning, "batch", "seed", names(usual)))
  if (length(unknown) > 0) refuse("umap_transform() has no ", listed(unknown), "; see predict()", class = "option")
  samples <- samples_for(model, X)
  placed <- place(model, samples, list(), positions_only = TRUE, n_threads = at_least_one(n_threads), verbose = verbose)
  named_map(placed$embedding, model$method, samples$names)
}

uwot_tuning <- c(
  "n_trees", "search_k", "approx_pow", "pcg_rand", "fast_sgd", "n_sgd_threads", "grain_size", "tmpdir",
  "pca_method", "rng_type", "nn_args", "init_sdev"
)

# Refuses those of `given` that differ from the peer's `usual` values.
refuse_lacking <- function(given, usual, remedy) {
  for (name in intersect(names(given), names(usual))) {
    if (!isTRUE(all.equal(given[[name]], usual[[name]]))) {
      refuse("nembed has no ", name, " = ", deparse(given[[name]], nlines = 1), ": ", remedy, class = "option")
    }
  }
}

from_uwot <- function(given) {
  lacking <- list(
    "use local_connectivity or set_op_mix_ratio" = list(bandwidth = 1, binary_edge_weights = FALSE),
    "its PCA is always centered, so reduce X first" = list(pca_center = TRUE),
    "use densmap = TRUE and dens_lambda" = list(dens_scale = 0),
    "use learning_rate and n_epochs" = list(opt_args = list()),
    "use verbose = TRUE" = list(epoch_callback = NULL)
  )
  for (remedy in names(lacking)) refuse_lacking(given, lacking[[remedy]], remedy)
  own <- c("scale", "nn_method", "seed", "ret_model", "ret_nn", "ret_extra")
  options <- given[!names(given) %in% c(uwot_tuning, own, unlist(lapply(lacking, names)))]
  scale <- tolower(given[["scale"]] %||% "none")
  if (scale %in% c("true", "z", "scale")) {
    options$preprocess <- "standardize"
  } else if (!scale %in% c("false", "none")) {
    refuse("nembed has no scale = \"", scale, "\": use scale = TRUE, or scale X first", class = "option")
  }
  if (identical(given[["nn_method"]], "fnn")) options$search <- "exact"
  starts <- c(normlaplacian = "spectral", laplacian = "spectral", agspectral = "spectral", lvrandom = "random",
              spca = "pca")
  if (isTRUE(is.character(given[["init"]]) && given$init %in% names(starts))) options$init <- starts[[given$init]]
  options
}

# uwot's `batch` is a flag about its descent, and its 0 threads are one.
from_uwot_shared <- function(shared, seed) {
  if (is.logical(shared$batch) && length(shared$batch) == 1) shared$batch <- NULL
  shared$random_state <- shared$random_state %||% seed
  shared$n_threads <- at_least_one(shared$n_threads)
  shared
}

at_least_one <- function(n_threads) if (isTRUE(n_threads == 0)) 1 else n_threads

uwot_results <- function(given) {
  wanted <- c(given[["ret_extra"]], if (isTRUE(given[["ret_model"]])) "model", if (isTRUE(given[["ret_nn"]])) "nn")
  unknown <- setdiff(wanted, c("model", "nn", "fgraph"))
  if (length(unknown) > 0) {
    refuse("nembed has no ret_extra = \"", unknown[1], "\": for local radii, use output_dens = TRUE", class = "option")
  }
  wanted
}

# uwot takes any sparse matrix for distances.
could_be_distances <- function(x) {
  methods::is(x, "sparseMatrix") && nrow(x) == ncol(x) && isTRUE(all(Matrix::diag(x) == 0))
}

neighbor_lists <- function(lists) {
  if (is.null(lists$idx) && length(lists) == 1) lists <- lists[[1]]
  if (!is.numeric(lists$idx) || !is.matrix(lists$idx) || !identical(dim(lists$idx), dim(lists$dist))) {
    refuse("nn_method must be a list of the matrices idx and dist, of one shape", class = "option")
  }
  list(k = ncol(lists$idx), indices = as.integer(t(lists$idx)), distances = as.double(t(lists$dist)))
}

distance_graph <- function(lists) {
  lists <- neighbor_lists(lists)
  size <- length(lists$indices) / lists$k
  Matrix::sparseMatrix(rep(seq_len(size), each = lists$k), lists$indices, x = lists$distances, dims = c(size, size))
}

# Each sample is its own first neighbor.
uwot_neighbors <- function(model, x, n_threads) {
  metric <- model$options$metric
  if (metric != "precomputed") x <- latent(model)
  found <- find_neighbors(x, model$options$n_neighbors - 1, metric = metric, n_threads = n_threads)
  list(idx = cbind(seq_len(nrow(found$idx)), found$idx), dist = cbind(0, found$dist))
}

#' Map data by t-SNE, with the arguments and the result of Rtsne
#'
#' An argument that is not given has nembed's default, so the map starts from the PCA and takes fewer iterations.
#' Equal rows are allowed.
#'
#' @param X A matrix, a data frame or a `dist`.
#' @param dims,perplexity,max_iter,Y_init,stop_lying_iter,eta,exaggeration_factor As in Rtsne.
#' @param pca,initial_dims,pca_scale Whether to keep so many principal components, of standardized columns.
#' @param theta 0 gives the exact method, and a number below 0.5 Barnes-Hut with that angle. Otherwise nembed chooses.
#' @param is_distance Whether `X` holds distances.
#' @param num_threads How many threads to use; by default or with 0, every core.
#' @param verbose Whether to show a progress bar.
#' @param ... `check_duplicates`, `partial_pca` and `normalize` change nothing here. Rtsne's other arguments must have
#'   their defaults.
#' @return A list as from Rtsne, with the map as `$Y`. It also has the `$model`.
#' @examples
#' plot(Rtsne(iris[1:4], perplexity = 20)$Y, col = iris$Species)
#' @export
Rtsne <- function(X, dims = 2, initial_dims = 50, perplexity = 30, theta = 0.5, ..., pca = TRUE, max_iter = NULL,
                  verbose = getOption("verbose", FALSE), is_distance = inherits(X, "dist"), Y_init = NULL,
                  pca_scale = FALSE, stop_lying_iter = if (!is.null(Y_init)) 0, eta = NULL,
                  exaggeration_factor = 12, num_threads = 0) {
  check_rtsne_rest(list(...))
  options <- list(
    n_components = dims, perplexity = perplexity, max_iter = max_iter, init = Y_init,
    early_exaggeration = exaggeration_factor, early_exaggeration_iter = stop_lying_iter,
    # Rtsne leaves the factor 4 out of its gradient.
    learning_rate = if (!is.null(eta)) check_number(eta) / 4,
    preprocess = if (pca && pca_scale) "standardize" else "none"
  )
  if (is_distance) {
    options$metric <- "precomputed"
  } else if (pca && check_count(initial_dims, 1) < NCOL(X)) {
    options$pca <- initial_dims
  }
  if (check_number(theta) == 0) {
    options$method <- "exact"
  } else if (theta < 0.5) {
    options[c("method", "angle")] <- list("barnes_hut", theta)
  }
  shared <- list(n_threads = if (check_count(num_threads, 0) > 0) num_threads, verbose = verbose)
  fitted <- fit("tsne", X, options, shared, costs = TRUE)
  model <- fitted$model
  structure(class = c("Rtsne", "list"), list(
    N = nrow(model$embedding), Y = unname(model$embedding), costs = fitted$costs, itercosts = model$history$loss,
    origD = if (!is_distance) options[["pca"]] %||% model$n_features, perplexity = perplexity, theta = theta,
    max_iter = model$iterations, stop_lying_iter = stop_lying_iter %||% NA, mom_switch_iter = NA, momentum = NA,
    final_momentum = NA, eta = eta %||% NA, exaggeration_factor = exaggeration_factor, model = model
  ))
}

check_rtsne_rest <- function(given) {
  momentum <- list(momentum = 0.5, final_momentum = 0.8, mom_switch_iter = 250)
  refuse_lacking(given, momentum, "its momentum is fixed, so use eta or max_iter")
  refuse_lacking(given, list(pca_center = TRUE), "its PCA is always centered, so reduce X first")
  known <- c(names(momentum), "pca_center", "check_duplicates", "partial_pca", "normalize")
  unknown <- unknown_names(given, known)
  if (length(unknown) > 0) {
    refuse("Rtsne() has no argument ", listed(unknown), "; tsne() takes all of nembed's options", class = "option")
  }
}
