# Columns with a value for each sample, such as labels and batches.

# `given` as a named list of vectors. It is the values, a table of them, a sheet, or names in the table `samples$about`.
as_columns <- function(given, samples, name) {
  if (is.null(given)) {
    return(NULL)
  }
  if (are_column_names(given, samples)) {
    return(as.list(samples$about)[given])
  }
  if (methods::is(given, "DataFrame")) given <- as.data.frame(given, optional = TRUE)
  if (is.data.frame(given)) {
    return(table_columns(given, samples, name))
  }
  columns <- if (is.list(given) && !is.object(given)) given else list(given)
  if (is.null(names(columns))) names(columns) <- make.unique(rep(name, length(columns)))
  lapply(columns, fitted_column, samples, name)
}

are_column_names <- function(given, samples) {
  is.character(given) && length(given) > 0 && all(given %in% names(samples$about))
}

fitted_column <- function(values, samples, name) {
  if (length(values) != samples$count) {
    if (is.character(values) && length(values) < 10 && !is.null(samples$about)) {
      absent <- setdiff(values, names(samples$about))
      refuse(name, " names no column ", toString(absent), "; the columns are ", listed(names(samples$about)))
    }
    refuse(name, " has ", length(values), " values for ", samples$count, " samples; give one for each")
  }
  places <- aligned(names(values), samples$names)
  if (is.null(places)) values else values[places]
}

table_columns <- function(table, samples, name) {
  if (nrow(table) == samples$count) {
    places <- aligned(row_names(table), samples$names)
    return(as.list(if (is.null(places)) table else table[places, , drop = FALSE]))
  }
  known <- Filter(\(column) is.character(column) || is.factor(column) || is.integer(column), samples$about)
  join <- engine("join_sheet", table = encoded(table), known = encoded(known))
  if (is.null(join)) {
    refuse(name, " has ", nrow(table), " rows for ", samples$count, " samples; give one for each sample, ",
           "or for each class of a column")
  }
  as.list(table[join$rows, setdiff(seq_along(table), join$key), drop = FALSE])
}

# Those that do more than count the rows.
row_names <- function(table) if (is.character(attr(table, "row.names"))) rownames(table)

# The columns in the few types that the compiled part reads.
encoded <- function(columns) {
  lapply(columns, function(values) {
    if (is.factor(values)) {
      list(levels = levels(values), codes = as.integer(values))
    } else if (!is.object(values) && (is.numeric(values) || is.logical(values))) {
      as.vector(values)
    } else {
      as.character(values)
    }
  })
}

# Dates count in seconds.
time_column <- function(time, samples) {
  if (identical(time, "rows")) time <- seq_len(samples$count)
  lapply(as_columns(time, samples, "time"), function(values) {
    if (inherits(values, c("Date", "POSIXt"))) values <- as.double(as.POSIXct(values))
    if (inherits(values, "difftime")) as.double(values, units = "secs") else values
  })
}

as_table <- function(columns, sample_names = NULL) {
  table <- list2DF(lapply(columns, \(values) replace(values, is.na(values), NA)))
  if (length(columns) > 0 && !anyDuplicated(sample_names) && !anyNA(sample_names)) rownames(table) <- sample_names
  table
}
