# Matrices as the compiled part reads them: `rows` are samples, and `by_row` says that a sample's values are adjacent.

# With `turned`, the samples are the columns of `x`.
as_values <- function(x, turned = FALSE) {
  if (inherits(x, "dist")) {
    return(triangle_values(x))
  }
  if (length(dim(x)) != 2) {
    refuse("X must be a matrix, a data frame, a dist, a Seurat or a SingleCellExperiment, not ", class(x)[1])
  }
  shape <- if (turned) rev(dim(x)) else dim(x)
  values <- list(rows = shape[1], cols = shape[2], by_row = turned)
  if (methods::is(x, "sparseMatrix")) {
    c(values, sparse_slots(x))
  } else if (is.matrix(x) || methods::is(x, "Matrix")) {
    x <- if (is.matrix(x)) x else as.matrix(x)
    if (!is.numeric(x) && !is.logical(x)) refuse("X must hold numbers, not ", typeof(x))
    c(values, list(x = x))
  } else {
    c(values, list(collected = read_blocks(x, turned)))
  }
}

triangle_values <- function(x) {
  size <- attr(x, "Size")
  if (!isTRUE(length(x) == choose(size, 2))) refuse("the dist has the wrong length for its Size")
  list(rows = size, cols = size, triangle = if (is.double(x)) x else as.double(x))
}

sparse_slots <- function(x) {
  x <- methods::as(methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix"), "dMatrix")
  list(p = x@p, i = x@i, x = x@x)
}

# Reads a DelayedArray, or another matrix that is not in memory, along the axis on which its chunks are thinner.
read_blocks <- function(x, turned, block_values = 2^24) {
  is_delayed <- methods::is(x, "DelayedArray")
  sample_axis <- if (turned) 2 else 1
  chunk <- if (is_delayed) DelayedArray::chunkdim(x)
  axis <- if (is.null(chunk)) sample_axis else which.min(chunk / dim(x))
  unit <- max(chunk[axis], 1)
  width <- dim(x)[3 - axis]
  step <- unit * max(1, block_values %/% (unit * as.double(width)))
  realize <- if (is_delayed && !DelayedArray::is_sparse(x)) as.matrix else \(x) methods::as(x, "dgCMatrix")
  collector <- engine("collector", width = width, by_feature = axis != sample_axis)
  for (first in seq(1, by = step, length.out = ceiling(dim(x)[axis] / step))) {
    span <- first:min(first + step - 1, dim(x)[axis])
    block <- if (axis == 1) x[span, , drop = FALSE] else x[, span, drop = FALSE]
    collector <- engine("collect", collector = collector, block = as_values(realize(block), axis == 2))
  }
  engine("collected", collector = collector)
}

# A map, with its rows in the order of the samples.
as_coordinates <- function(x, sample_names, name) {
  x <- if (inherits(x, "nembed")) x$embedding else as.matrix(x)
  if (!is.numeric(x)) refuse(name, " must be a matrix of numbers with a row for each sample")
  x <- x[aligned(rownames(x), sample_names) %||% TRUE, , drop = FALSE]
  list(rows = nrow(x), cols = ncol(x), x = as.double(x))
}

# The places among `names` of the samples, if those are their names in another order.
aligned <- function(names, sample_names) {
  if (length(names) == 0 || length(names) != length(sample_names) || identical(names, sample_names)) {
    return(NULL)
  }
  places <- match(sample_names, names)
  if (!anyNA(places) && !anyDuplicated(places)) places
}

as_sparse_graph <- function(graph, sample_names) {
  size <- length(graph$p) - 1L
  methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
    p = graph$p, i = graph$i, x = graph$x, Dim = c(size, size), Dimnames = list(sample_names, sample_names)
  )
}
