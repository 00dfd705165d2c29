# Figures and pages.

look_options <- c("size", "dpi", "point_size", "palette", "limits", "xlim", "ylim", "axes")

#' Draw a map, or write its interactive page
#'
#' @param x A model.
#' @param labels What to color by. By default the model's clusters or labels.
#' @param ... How a figure looks: `size` in inches or as `"180x90mm"`, `dpi`, `point_size`, `palette`, the `limits` of
#'   color bars, `xlim`, `ylim` and `axes`. With graphical parameters such as `col` or `pch`, base R draws the map.
#' @param file A file to write, whose extension is png, svg, pdf or html. Without it, the current device is used.
#' @param X The data behind the map. With it, a page has the scores, the true neighbors and the features, and then
#'   contains much of `X`.
#' @param color The names of labels or features, one panel each, or the values themselves.
#' @param split Classes, one panel each.
#' @param names Names for the classes, such as `c("0" = "B cells")`, which are written on the map.
#' @param as_classes,as_numbers The columns to draw as classes, or as numbers, whatever they look like.
#' @param per_row How many panels a row has.
#' @param title A heading.
#' @inheritParams psne
#' @return The file, invisibly.
#' @examples
#' model <- umap(iris)
#' plot(model)
#' plot(model, X = iris, color = c("Petal.Length", "Sepal.Width"))
#' plot(model, X = iris, file = tempfile(fileext = ".html"))
#' @export
plot.nembed <- function(x, labels = NULL, ..., file = NULL, X = NULL, color = NULL, split = NULL, names = NULL,
                        as_classes = NULL, as_numbers = NULL, per_row = NULL, title = "", n_threads = NULL) {
  if (!all(...names() %in% look_options) && is.null(c(labels, file, color, split))) {
    return(plot(x$embedding, ...))
  }
  data <- if (!is.null(X)) samples_for(x, X)
  samples <- model_samples(x)
  about <- Filter(\(column) is.atomic(column) && is.null(dim(column)), as.list(data$about))
  if (is.data.frame(data$values)) about <- about[!base::names(about) %in% x$feature_names]
  samples$about <- c(as.list(x$labels), about[!base::names(about) %in% base::names(x$labels)])
  shown <- as_columns(labels, samples, "labels") %||% x$labels[union(base::names(x$clusters), base::names(x$labels))]
  if (!is.null(per_row)) check_count(per_row, 1)
  draw(
    file, list(...), title, names, model = handle(x), map = as_coordinates(x, NULL, "the map"),
    input = if (!is.null(data)) as_input(data, model = handle(x)), sample_names = samples$names,
    labels = encoded(shown), own_labels = encoded(samples$about), call = call_text(x),
    color = picked(color, samples, "color"), split = picked(split, samples, "split"), per_row = per_row,
    as_classes = as.character(as_classes), as_numbers = as.character(as_numbers),
    is_clustered = !is.null(x$clustering), resolution = x$clustering$resolution, n_threads = n_threads
  )
}

#' Draw features by group
#'
#' In a dot plot, a dot's area is the share of a group that has a feature, and its color the mean. The heatmap has
#' each group's median.
#'
#' @param X The data, as in [psne()]. Counts are normalized for depth.
#' @param groups Each sample's class, or the name of such a column.
#' @param features The names of the features to show. By default each group's highest markers.
#' @param split Classes, such as conditions. Each group gets a row for each of them.
#' @param ... `size`, `dpi` and `palette`, as in [plot.nembed()].
#' @inheritParams plot.nembed
#' @return The file, invisibly.
#' @examples
#' dot_plot(iris, "Species")
#' median_heatmap(iris, "Species")
#' @export
dot_plot <- function(X, groups, ..., file = NULL, features = NULL, split = NULL, names = NULL, title = "",
                     n_threads = NULL) {
  overview(X, groups, split, file, list(...), title, names, color = as.character(features), n_threads = n_threads)
}

#' @rdname dot_plot
#' @export
median_heatmap <- function(X, groups, ..., file = NULL, features = NULL, split = NULL, names = NULL, title = "",
                           n_threads = NULL) {
  overview(X, groups, split, file, list(...), title, names, color = as.character(features), is_heatmap = TRUE,
           n_threads = n_threads)
}

overview <- function(x, groups, by, ...) {
  samples <- samples_of(x, TRUE)
  settings <- as_settings("tsne", list(), is_raw = FALSE)
  input <- as_input(samples, list(groups = groups, split = by), settings = settings)
  if (length(input$groups) != 1) refuse("groups must be one column")
  draw(..., settings = settings, input = input, group_by = input$groups, split = input$split)
}

# Names for the compiled part to look up, or the values themselves.
picked <- function(given, samples, name) {
  if (is.character(given) && length(given) != samples$count) given else encoded(as_columns(given, samples, name))
}

draw <- function(file, look, title, class_names, ...) {
  unknown <- unknown_names(look, look_options)
  if (length(unknown) > 0) refuse("a figure has no option ", listed(dQuote(unknown, FALSE)), class = "option")
  if (is.null(file)) look <- utils::modifyList(list(size = grDevices::dev.size(), dpi = 200), look)
  palette <- look$palette
  if (length(palette) > 1 || !is.null(names(palette))) palette[] <- lapply(palette, hex_color)
  look$palette <- if (is.null(names(palette))) palette
  look <- Map(\(own, name) paste(own, collapse = if (name == "size") "x" else ","), look, names(look))
  picture <- engine(
    "draw", extension = if (!is.null(file)) tools::file_ext(check_text(file)), look = look,
    class_colors = if (!is.null(names(palette))) as.list(palette), title = check_text(title),
    naming = if (!is.null(class_names)) lapply(as.list(class_names), as.character), ...
  )
  if (is.null(file)) show_pixels(picture) else write_file(picture, file)
}

# R's names for colors are not those of the web.
hex_color <- function(color) grDevices::rgb(t(grDevices::col2rgb(color)), maxColorValue = 255)

show_pixels <- function(picture) {
  height <- length(picture$pixels) / picture$width
  raster <- structure(picture$pixels, dim = c(height, picture$width), class = "nativeRaster", channels = 4L)
  earlier <- graphics::par(mar = rep(0, 4))
  on.exit(graphics::par(earlier))
  graphics::plot.new()
  graphics::plot.window(c(0, picture$width), c(0, height), xaxs = "i", yaxs = "i", asp = 1)
  graphics::rasterImage(raster, 0, 0, picture$width, height)
  invisible()
}

# The call that makes the map again.
call_text <- function(model) {
  defaults <- lapply(engine("options", method = model$method), \(own) own$default)
  changed <- model$options[!mapply(identical, model$options, defaults[names(model$options)])]
  deparse1(as.call(c(str2lang(paste0("nembed::", model$method)), quote(X), changed)))
}
