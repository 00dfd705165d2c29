# The result of `umap()`, which is a model and, as in uwot, the matrix of the map.

map_class <- c("nembed_map", "nembed", "matrix", "array")

# Seurat and Bioconductor check by S4's rules that a map is a matrix.
methods::setOldClass(map_class[1:3])

as_map <- function(model) structure(model$embedding, model = model, class = map_class)

plain_map <- function(x) {
  if (inherits(x, "nembed_map")) attributes(x) <- attributes(x)[intersect(c("dim", "dimnames"), names(attributes(x)))]
  x
}

#' @export
`$.nembed_map` <- function(x, name) attr(x, "model")[[name]]

#' @export
`[[.nembed_map` <- function(x, i, ...) {
  if (is.character(i) && ...length() == 0) attr(x, "model")[[i]] else NextMethod()
}

#' @export
Ops.nembed_map <- function(e1, e2) {
  if (missing(e2)) get(.Generic)(plain_map(e1)) else get(.Generic)(plain_map(e1), plain_map(e2))
}

#' @export
Math.nembed_map <- function(x, ...) get(.Generic)(plain_map(x), ...)

#' @export
t.nembed_map <- function(x) t(plain_map(x))

#' @export
as.matrix.nembed_map <- function(x, ...) plain_map(x)

#' @export
as.data.frame.nembed_map <- function(x, ...) as.data.frame(plain_map(x), ...)

utils::globalVariables(".Generic")
