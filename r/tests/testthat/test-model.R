cells <- draw_cells()
others <- draw_cells(90, seed = 2)
model <- psne(cells$counts, labels = list(kind = cells$kind), cluster = TRUE, random_state = 1)

test_that("new samples get positions, labels and clusters", {
  placed <- predict(model, others$counts[, 60:1])
  expect_named(placed, c("embedding", "novelty", "is_novel", "labels", "confidence"))
  expect_identical(placed$labels$kind, others$kind)
  expect_gt(mean(placed$confidence$kind), 0.9)
  expect_same_classes(placed$labels$cluster, others$kind)
  expect_lt(mean(placed$is_novel), 0.15)
  strangers <- others$counts[1:30, ]
  strangers[, 41:60] <- 9 * strangers[, 41:60]
  expect_warning(placed <- predict(model, strangers), "form a group", class = "nembed_warning")
  expect_gt(mean(placed$is_novel), 0.9)
  expect_error(predict(model, others$counts, batches = 1), "unused argument batches")
})

test_that("an update keeps the old positions and learns labels", {
  grown <- update(model, others$counts, labels = list(kind = others$kind))
  expect_identical(grown$embedding[1:240, ], model$embedding)
  expect_identical(grown$labels$kind, c(cells$kind, others$kind))
})

test_that("a model survives saveRDS in a new process, and its file", {
  files <- replicate(3, tempfile())
  saveRDS(list(model = model, counts = others$counts), files[1])
  output <- in_new_process(bquote({
    library(nembed)
    saved <- readRDS(.(files[1]))
    saveRDS(list(predict(saved$model, saved$counts), cluster_table(saved$model)), .(files[2]))
  }))
  expect_identical(output, character())
  expect_identical(readRDS(files[2]), list(predict(model, others$counts), cluster_table(model)))
  save_model(model, files[3])
  expect_identical(predict(load_model(files[3]), others$counts), predict(model, others$counts))
  expect_error(load_model(files[1]), class = "nembed_input_error")
  expect_error(save_model(model, file.path(files[1], "below")), class = "nembed_error")
})

test_that("clusters, their table and markers find the kinds", {
  expect_same_classes(model$clusters$cluster, cells$kind)
  table <- cluster_table(model, cells$counts)
  expect_equal(table$size[table$level == "default"], rep(80, 3))
  expect_silent(cluster_table(find_clusters(tsne(iris)), iris))
  expect_named(find_clusters(model, resolution = 1)$clusters, "cluster")
  markers <- find_markers(cells$counts, cells$kind, top = 10)
  expect_setequal(markers$feature[markers$group == "NK"], paste0("g", 11:20))
  expect_identical(unique(find_markers(cells$counts, cells$kind, group = "B", against = "T")$group), "B")
  expect_error(find_markers(cells$counts, cells$kind, group = "C"), "no sample has the class")
})

test_that("scores and neighbors agree with plain R", {
  expect_output(print(summary(model)), "label accuracy 1.000 \\(kind\\)")
  points <- matrix(rnorm(200 * 4), 200)
  scores <- quality(points, points[, 1:2], labels = points[, 1] > 0)
  expect_equal(scores[["distance_correlation"]], cor(dist(points), dist(points[, 1:2])), tolerance = 1e-4)
  expect_gt(scores[["label_accuracy"]], 0.9)
  expect_gt(quality(iris, iris[3:4], labels = "Species")[["label_accuracy"]], 0.9)
  nearest <- t(apply(as.matrix(dist(points)), 1, order))[, 2:4]
  expect_identical(find_neighbors(points, 3)$idx, unname(nearest))
})

test_that("figures and the page are drawn", {
  drawn <- function(extension, draw, ...) {
    file <- draw(..., file = tempfile(fileext = extension))
    readChar(file, file.size(file), useBytes = TRUE)
  }
  expect_match(drawn(".svg", plot, model, names = c("0" = "first & best")), "first &amp; best")
  expect_match(drawn(".svg", plot, model, X = cells$counts, color = c("g7", "kind")), ">g7<")
  expect_match(drawn(".svg", plot, model, "kind", palette = c(B = "firebrick3")), "#cd2626")
  expect_match(drawn(".html", plot, model, X = cells$counts), "nembed::psne\\(X")
  expect_match(drawn(".svg", dot_plot, cells$counts, cells$kind, features = "g21"), ">g21<")
  expect_match(drawn(".svg", median_heatmap, iris, "Species"), "Petal.Width")
  expect_error(plot(model, file = tempfile(fileext = ".jpg")), "png, svg, pdf or html")
  expect_error(plot(model, color = "absent", file = tempfile(fileext = ".png")), "absent")

  page <- tempfile(fileext = ".pdf")
  pdf(page, compress = FALSE)
  plot(model)
  plot(model, col = cells$kind, main = "by base R")
  dev.off()
  text <- readLines(page, warn = FALSE)
  expect_true(any(grepl("/Subtype /Image", text, useBytes = TRUE)))
  expect_true(any(grepl("base R", text, useBytes = TRUE)))
})

test_that("text keeps its characters in any encoding", {
  names <- c("\u00e9t\u00e9", "\u00b5", "b")
  labels <- iconv(names[cells$kind], "UTF-8", "latin1")
  expect_setequal(levels(psne(cells$counts, labels = labels)$labels[[1]]), names)
})
