skip_if_not_installed("Seurat")

donors <- draw_donors()
object <- Seurat::CreateSeuratObject(donors$by_gene, meta.data = donors$about)
mapped <- RunPSNE(object, batch = "donor", cluster = TRUE)

test_that("the results are where Seurat looks for them", {
  expected <- psne(donors$counts, batch = donors$about$donor, random_state = 42)
  expect_identical(unname(Seurat::Embeddings(mapped, "psne")), unname(expected$embedding))
  expect_identical(unname(Seurat::Embeddings(mapped, "psne_latent")), unname(latent(expected)))
  expect_same_classes(Seurat::Idents(mapped), donors$about$kind)
  expect_s3_class(Seurat::DimPlot(mapped, reduction = "psne"), "ggplot")
  clustered <- Seurat::FindClusters(mapped, resolution = 0.2, verbose = FALSE)
  expect_same_classes(clustered$seurat_clusters, donors$about$kind)
})

test_that("a graph is replaced only by the map that made it", {
  expect_named(RunPSNE(mapped)@graphs, "RNA_snn")
  theirs <- Seurat::FindNeighbors(mapped, reduction = "psne_latent", verbose = FALSE)
  expect_message(both <- RunPSNE(theirs), "psne_snn")
  expect_identical(both[["RNA_snn"]], theirs[["RNA_snn"]])
})

test_that("t-SNE and UMAP take a layer or a reduction, and the model places another object", {
  normalized <- Seurat::NormalizeData(mapped, verbose = FALSE)
  for (own in list(object, normalized)) {
    map <- suppressMessages(quietly(RunNembedTSNE(own)))
    expect_gt(agreement(Seurat::Embeddings(map, "tsne"), donors$about$kind), 0.98)
  }
  map <- suppressMessages(RunNembedUMAP(mapped, reduction = "psne_latent", dims = 1:5))
  model <- Seurat::Misc(map[["umap"]], "model")
  expect_identical(model$n_features, 5L)
  expect_identical(predict(model, mapped[, 1:9])$embedding, model$embedding[1:9, ])
  grown <- update(model, mapped[, 1:9])
  expect_identical(dim(predict(grown, mapped[, 1:9])$embedding), c(9L, 2L))
  expect_error(RunPSNE(object, assay = "ADT"), "no assay ADT; it has RNA")
  expect_error(RunNembedUMAP(object, dims = 1:5), "no reduction pca")
  expect_error(RunPSNE(object, layer = "scale.data"), "no layer scale.data")
})

test_that("uwot's result is a matrix to Seurat", {
  map <- umap(Seurat::Embeddings(mapped, "psne_latent"))
  reduction <- suppressWarnings(Seurat::CreateDimReducObject(map, key = "umap_", assay = "RNA"))
  expect_identical(dim(reduction), c(300L, 2L))
})

test_that("split layers are read as one", {
  skip_if_not_installed("Seurat", "5.0.0")
  object[["RNA"]] <- split(object[["RNA"]], f = object$kind)
  expect_length(SeuratObject::Layers(object), 3)
  joined <- RunPSNE(object, batch = "donor")
  expect_identical(Seurat::Embeddings(joined, "psne"), Seurat::Embeddings(mapped, "psne"))
})
