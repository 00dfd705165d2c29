# The call to the compiled part, and the conditions that come of it.

#' @useDynLib nembed, .registration = TRUE, .fixes = "C_"
NULL

engine <- function(job, ..., n_threads = NULL, verbose = FALSE) {
  if (!is.null(n_threads)) check_count(n_threads, 1)
  bar <- progress_bar(check_flag(verbose))
  on.exit(bar$clear())
  attend <- function(news) {
    # Sleeping is where R looks for an interrupt.
    Sys.sleep(0)
    if (!is.null(news$progress)) bar$show(news$progress)
    if (!is.null(news$notice)) {
      bar$clear()
      notify(news$notice)
    }
  }
  answer <- .Call(C_engine, in_utf8(list(job = job, threads = n_threads, given = list(...))), attend)
  if (!is.null(answer$class)) refuse(answer$message, class = answer$class)
  answer$value
}

in_utf8 <- function(x) {
  if (is.character(x)) {
    x <- enc2utf8(x)
    is_broken <- !validUTF8(x)
    x[is_broken] <- iconv(x[is_broken], "UTF-8", "UTF-8", sub = "byte")
  } else if (is.list(x)) {
    x <- lapply(unclass(x), in_utf8)
    if (!is.null(names(x))) names(x) <- in_utf8(names(x))
  }
  x
}

progress_bar <- function(is_shown) {
  shown <- ""
  write <- function(line) {
    if (is_shown && line != shown) {
      message("\r", formatC(line, width = -nchar(shown)), if (line == "") "\r", appendLF = FALSE)
      shown <<- line
    }
  }
  show <- function(progress) {
    filled <- round(20 * min(progress$share, 1))
    bar <- paste0(strrep("#", filled), strrep(".", 20 - filled))
    write(sprintf("%-10s [%s] %3.0f%%  %s", progress$stage, bar, 100 * progress$share, progress$left))
  }
  list(show = show, clear = function() write(""))
}

refuse <- function(..., class = "input") {
  stop(errorCondition(paste0(...), class = c(paste0("nembed_", class, "_error"), "nembed_error")))
}

notify <- function(...) {
  warning(warningCondition(paste0(...), class = "nembed_warning"))
}

check_count <- function(x, least, name = deparse(substitute(x))) {
  if (!is.numeric(x) || length(x) != 1 || !isTRUE(x >= least && x <= .Machine$integer.max && x == round(x))) {
    refuse(name, " must be a whole number of at least ", least, class = "option")
  }
  x
}

check_number <- function(x, name = deparse(substitute(x))) {
  if (!is.numeric(x) || length(x) != 1 || !is.finite(x)) refuse(name, " must be a number", class = "option")
  x
}

check_flag <- function(x, name = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) refuse(name, " must be TRUE or FALSE", class = "option")
  isTRUE(x)
}

check_text <- function(x, name = deparse(substitute(x))) {
  if (!is.character(x) || length(x) != 1 || is.na(x)) refuse(name, " must be one string", class = "option")
  x
}

# S3 methods must take `...`, where a misspelled argument would otherwise be lost.
check_unused <- function(...) {
  if (...length() > 0) refuse("unused argument ", toString(...names()), class = "option")
}

# An item without a name is unknown too.
unknown_names <- function(given, known) setdiff(names(given) %||% character(length(given)), known)

listed <- function(x) toString(c(utils::head(x, 6), if (length(x) > 6) "..."))

`%||%` <- function(x, otherwise) if (is.null(x)) otherwise else x
