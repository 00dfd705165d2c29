skip_if_not_installed("SingleCellExperiment")

donors <- draw_donors()
experiment <- function(...) SingleCellExperiment::SingleCellExperiment(list(...), colData = donors$about)
map_of <- function(x, name) SingleCellExperiment::reducedDim(x, name)

test_that("the results are where Bioconductor looks for them", {
  mapped <- runPSNE(experiment(counts = donors$by_gene), batch = "donor", cluster = TRUE, random_state = 1)
  expected <- psne(donors$counts, batch = donors$about$donor, random_state = 1)
  expect_identical(map_of(mapped, "PSNE"), expected$embedding)
  expect_same_classes(SingleCellExperiment::colLabels(mapped), donors$about$kind)
  graph <- SingleCellExperiment::colPair(mapped, "PSNE")
  expect_gt(mean(mapped$kind[S4Vectors::from(graph)] == mapped$kind[S4Vectors::to(graph)]), 0.98)
  mapped$label <- "mine"
  expect_identical(unique(runPSNE(mapped, cluster = TRUE)$label), "mine")
  expect_identical(dim(map_of(runNembedTSNE(mapped, dimred = "PSNE_latent"), "TSNE")), c(300L, 2L))
  skip_if_not_installed("scater")
  expect_s3_class(scater::plotReducedDim(mapped, "PSNE", colour_by = "label"), "ggplot")
})

test_that("a DelayedArray and a sheet give the same map", {
  sheet <- data.frame(donor = c("d2", "d1"), site = c("d2", "d1"))
  delayed <- experiment(counts = DelayedArray::DelayedArray(donors$by_gene))
  expect_identical(
    map_of(quietly(runPSNE(delayed, batch = sheet, random_state = 1)), "PSNE"),
    map_of(runPSNE(experiment(counts = donors$by_gene), batch = "donor", random_state = 1), "PSNE")
  )
})

test_that("each file gives a subsample, and the other cells are placed", {
  cytometry <- experiment(counts = donors$by_gene, exprs = asinh(t(donors$counts) / 5))
  mapped <- quietly(runNembedUMAP(
    cytometry, assay = "exprs", features = paste0("g", 1:30), subsample = 60, by = "donor", batch = "donor",
    cluster = TRUE, random_state = 1
  ))
  model <- S4Vectors::metadata(mapped)$UMAP
  expect_equal(c(table(donors$about[rownames(model$embedding), "donor"])), c(d1 = 60, d2 = 60))
  expect_identical(map_of(mapped, "UMAP")[rownames(model$embedding), ], model$embedding)
  expect_gt(agreement(map_of(mapped, "UMAP"), mapped$kind), 0.98)
  expect_gt(agreement(map_of(mapped, "UMAP_latent"), mapped$kind), 0.98)
  expect_same_classes(mapped$UMAP_cluster_coarse, mapped$kind)
})
