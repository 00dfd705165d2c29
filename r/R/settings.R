# The options of a method.

#' The options of a method
#'
#' Each has the name, the default and the meaning that it has in the command and in Python.
#'
#' @param method `"psne"`, `"tsne"` or `"umap"`.
#' @return A data frame with each option's name, kind, default and help.
#' @examples
#' method_options("umap")[c("name", "default")]
#' @export
method_options <- function(method = c("psne", "tsne", "umap")) {
  table <- engine("options", method = match.arg(method))
  column <- function(get) vapply(table, get, "", USE.NAMES = FALSE)
  data.frame(
    name = names(table), kind = column(\(own) own$kind),
    default = column(\(own) own$otherwise %||% toString(own$default)), help = column(\(own) own$help)
  )
}

# The list in a method's help page.
options_list <- function(method) {
  table <- method_options(method)
  table <- table[table$name != "random_state", ]
  paste0("\n* `", table$name, "`: ", table$help, " Default: ", table$default, ".", collapse = "")
}

# `is_raw` leaves the values as they are unless `preprocess` is given, as Rtsne and uwot do.
as_settings <- function(method, options, samples = NULL, is_raw = is.null(samples$content)) {
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    refuse("each option needs its name", class = "option")
  }
  if (inherits(samples$values, "dist")) {
    if (method == "psne") refuse("p-SNE needs counts; map a dist by tsne() or umap()")
    options$metric <- "precomputed"
  }
  layout <- NULL
  if (!is.null(dim(options[["init"]])) || inherits(options[["init"]], "nembed")) {
    layout <- as_coordinates(options$init, samples$names, "init")
    options$init <- NULL
  }
  list(method = method, options = Map(plain_option, options, names(options)), layout = layout, is_raw = is_raw)
}

plain_option <- function(value, name) {
  if (is.list(value)) value <- unlist(value)
  if (is.factor(value)) value <- as.character(value)
  if (!is.numeric(value)) {
    if (is.null(value) || is.atomic(value)) value else NA
  } else if (name == "cofactor" && !is.null(names(value))) {
    lapply(value, as.double)
  } else {
    as.double(value)
  }
}

# The seed of a job that was given none. It follows `set.seed()`, and until R's generator is used it is left to nembed.
drawn_seed <- function() {
  if (exists(".Random.seed", globalenv(), inherits = FALSE)) sample.int(.Machine$integer.max, 1)
}
