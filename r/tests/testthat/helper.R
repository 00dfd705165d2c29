# Counts of three kinds of cells, each with ten busy genes of its own. Samples are rows.
draw_cells <- function(count = 240, seed = 1, effect = 1) {
  set.seed(seed)
  kind <- factor(rep_len(c("B", "T", "NK"), count), c("T", "NK", "B"))
  rates <- 0.5 + 5 * outer(as.integer(kind), (0:59) %/% 10 + 1, "==")
  counts <- matrix(as.double(stats::rpois(length(rates), rates * rep(effect, each = count))), count)
  dimnames(counts) <- list(sprintf("s%d-cell%d", seed, seq_len(count)), paste0("g", 1:60))
  list(counts = counts, kind = kind)
}

# Two donors, of which the second has an effect on every other gene.
draw_donors <- function() {
  parts <- list(draw_cells(150, 1), draw_cells(150, 2, effect = rep(c(1, 4), 30)))
  counts <- rbind(parts[[1]]$counts, parts[[2]]$counts)
  about <- data.frame(kind = c(parts[[1]]$kind, parts[[2]]$kind), donor = rep(c("d1", "d2"), each = 150))
  rownames(about) <- rownames(counts)
  list(counts = counts, about = about, by_gene = methods::as(t(counts), "CsparseMatrix"))
}

# How often a sample's nearest other in the map has its class.
agreement <- function(map, classes) {
  distances <- as.matrix(stats::dist(map)) + diag(Inf, nrow(map))
  mean(classes[apply(distances, 1, which.min)] == classes)
}

expect_same_classes <- function(found, classes) {
  expect_equal(unname(rowSums(table(found, classes) > 0)), rep(1, length(unique(classes))))
}

quietly <- function(code) suppressWarnings(code, classes = "nembed_warning")

in_new_process <- function(code) {
  script <- tempfile(fileext = ".R")
  writeLines(c(sprintf(".libPaths(%s)", deparse1(.libPaths())), deparse(code)), script)
  suppressWarnings(system2(file.path(R.home("bin"), "Rscript"), script, stdout = TRUE, stderr = TRUE))
}
