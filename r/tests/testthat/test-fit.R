cells <- draw_cells()
counts <- cells$counts

test_that("each method parts the kinds, and keeps the samples' names", {
  for (method in list(psne, tsne, umap)) {
    model <- quietly(method(counts))
    expect_s3_class(model, "nembed")
    expect_identical(rownames(model$embedding), rownames(counts))
    expect_gt(agreement(model$embedding, cells$kind), 0.98)
    expect_output(print(model), "map of 240 samples and 60 features")
  }
})

test_that("every kind of matrix gives one map", {
  map <- function(x) unname(psne(x, random_state = 1)$embedding)
  whole <- counts
  storage.mode(whole) <- "integer"
  layouts <- c("CsparseMatrix", "RsparseMatrix", "TsparseMatrix", "denseMatrix")
  for (x in c(list(whole, as.data.frame(counts)), lapply(layouts, methods::as, object = counts))) {
    expect_identical(map(x), map(counts))
  }
  expect_identical(map(counts > 2), map(methods::as(counts > 2, "CsparseMatrix")))
})

test_that("a DelayedArray is read in blocks along either axis", {
  skip_if_not_installed("DelayedArray")
  expected <- psne(counts, random_state = 1)$embedding
  for (x in list(counts, methods::as(counts, "CsparseMatrix"))) {
    expect_identical(psne(DelayedArray::DelayedArray(x), random_state = 1)$embedding, expected)
  }
  # An RleArray can have a chunk for each column.
  chunked <- DelayedArray::RleArray(S4Vectors::Rle(c(counts)), dim(counts), chunksize = nrow(counts))
  for (x in list(DelayedArray::DelayedArray(counts), chunked)) {
    values <- list(collected = read_blocks(x, FALSE, block_values = 1000))
    settings <- as_settings("psne", list(random_state = 1))
    map <- engine("fit", settings = settings, input = list(matrix = values))$model$about$embedding
    expect_identical(map, unname(expected))
  }
})

test_that("a sparse matrix stays sparse", {
  # A dense copy would take 40 GB.
  tall <- draw_cells(2500)
  wide <- methods::as(unname(tall$counts), "CsparseMatrix")
  wide <- cbind(wide, Matrix::sparseMatrix(integer(), integer(), x = double(), dims = c(2500, 2e6)))
  expect_gt(agreement(psne(wide)$embedding, tall$kind), 0.98)
})

test_that("a dist is its square matrix", {
  distances <- dist(counts)
  square <- tsne(as.matrix(distances), metric = "precomputed", random_state = 1)
  expect_identical(tsne(distances, random_state = 1)$embedding, square$embedding)
  expect_error(psne(distances), "needs counts", class = "nembed_input_error")
})

test_that("a data frame's factors are labels, and its gaps are filled with a warning", {
  flowers <- iris
  flowers$Sepal.Width[3] <- NA
  expect_warning(model <- tsne(flowers), "missing values", class = "nembed_warning")
  expect_identical(model$feature_names, names(iris)[1:4])
  expect_identical(model$labels$Species, iris$Species)
  expect_identical(tsne(iris, features = 3:4)$feature_names, names(iris)[3:4])
})

test_that("set.seed decides the map, and the threads do not", {
  seeded <- function(seed, ...) {
    set.seed(seed)
    quietly(umap(counts, ...))$embedding
  }
  expect_identical(seeded(1, n_threads = 1), seeded(1, n_threads = 3))
  expect_false(identical(seeded(1), seeded(2)))
  expect_identical(in_new_process(quote(cat(nembed::tsne(iris)$options$random_state))), "42")
})

test_that("batches are corrected, by values or by a column", {
  donors <- draw_donors()
  model <- psne(donors$counts, batch = donors$about$donor, random_state = 1)
  expect_gt(agreement(psne(donors$counts)$embedding, donors$about$donor), 0.95)
  expect_lt(agreement(model$embedding, donors$about$donor), 0.7)
  frame <- data.frame(donors$counts, batch = donors$about$donor)
  expect_identical(psne(frame, batch = "batch", random_state = 1)$embedding, model$embedding)
  shuffled <- stats::setNames(donors$about$donor, rownames(donors$counts))[sample(300)]
  expect_identical(psne(donors$counts, batch = shuffled, random_state = 1)$embedding, model$embedding)
})

test_that("labels guide a map, and times smooth it", {
  noise <- matrix(rnorm(240 * 5), 240)
  expect_gt(agreement(umap(noise, y = cells$kind)$embedding, cells$kind), 0.9)
  days <- as.Date("2020-01-01") + seq_len(240)
  expect_identical(psne(counts, time = days, smoothing = 86400)$options$smoothing, 86400)
  expect_named(tsne(noise, output_dens = TRUE)$radii, c("input", "map"))
})

test_that("bad input is an error that names the cause", {
  broken <- counts
  broken[2, 3] <- -1
  expect_error(psne(broken), 'sample "s1-cell2", feature "g3" is -1', class = "nembed_input_error")
  broken[2, 3] <- NA
  expect_error(tsne(unname(broken)), "sample 2, feature 3 is NaN")
  expect_error(tsne(counts, perplexity = -1), "perplexity", class = "nembed_option_error")
  expect_error(tsne(counts, perplexity = NA), "perplexity")
  expect_error(tsne(counts, perplexty = 5), "no option \"perplexty\"")
  expect_error(tsne(counts, 5), "needs its name")
  expect_error(tsne(counts, dens_lambda = 5), "has no effect")
  expect_error(tsne(counts, labels = 1:3), "3 values for 240 samples")
  expect_error(tsne(iris, batch = "species"), "names no column species")
  expect_error(tsne(counts, n_threads = 0.5), "n_threads")
  expect_error(tsne(letters), "must be a matrix")
  expect_error(tsne(matrix("a", 3, 3)), "must hold numbers")
  expect_error(tsne(counts[0, ]), class = "nembed_input_error")
  expect_error(tsne(counts[, 0]), class = "nembed_input_error")
})

test_that("each method's help page lists its options", {
  pages <- tools::Rd_db("nembed")
  for (method in c("psne", "tsne", "umap")) {
    page <- paste(pages[[paste0(method, ".Rd")]], collapse = "")
    expect_identical(Filter(\(name) !grepl(name, page, fixed = TRUE), method_options(method)$name), character())
  }
})

test_that("a panic is an error", {
  expect_error(engine("absent"), "nembed has a bug: there is no job", class = "nembed_internal_error")
})

test_that("a condition from R ends a job, and the next one runs", {
  expect_s3_class(tryCatch(tsne(counts, perplexity = 200), warning = identity), "nembed_warning")
  endless <- function(...) umap(iris, n_epochs = 1e9, ...)
  expect_match(tryCatch(endless(verbose = TRUE), message = conditionMessage), "\\[[#.]{20}\\]")
  skip_on_os("windows")
  system(sprintf("sleep 1 && kill -INT %d", Sys.getpid()), wait = FALSE)
  expect_identical(tryCatch(endless(), interrupt = \(condition) "stopped"), "stopped")
  expect_identical(dim(umap(iris)), c(150L, 2L))
})

test_that("results survive a collection at every allocation", {
  model <- handle(umap(iris))
  call <- list(job = "place", given = list(model = model, input = as_input(samples_of(iris[1:3, ], FALSE))))
  run <- function() .Call(C_engine, call, \(news) NULL)
  expected <- run()
  gctorture(TRUE)
  found <- run()
  gctorture(FALSE)
  expect_identical(found, expected)
})
