# Seurat 4 and 5.

#' Map the cells of a Seurat object
#'
#' p-SNE reads the counts. t-SNE and UMAP read the normalized data, or else the counts, and prepare them as the
#' command does, with a PCA of the variable features. Split layers are read as one.
#'
#' @param object A Seurat object.
#' @param ... The options and the arguments of [psne()], [tsne()] or [umap()]. `batch` and the like may name columns
#'   of the metadata.
#' @param assay,layer Where the values are, if not in the usual layer of the default assay.
#' @param reduction,dims A reduction to map instead, such as `"pca"`, and which of its dimensions.
#' @param reduction.name The name of the map.
#' @param subsample,by Fit only so many cells of each class of the column `by`, and place the others.
#' @param random_state The seed. `NULL` draws it from R's generator.
#' @return The object, with these under the map's name, such as `psne`:
#'   * The map is the reduction `psne`, and its model is `Misc(object[["psne"]], "model")`.
#'   * The coordinates in which neighbors were found, after any batch correction, are the reduction `psne_latent`.
#'   * The graph is the assay's `RNA_snn`, which `FindClusters()` reads. If another tool's is there, it is
#'     `psne_snn`. A subsample gives no graph.
#'   * With `cluster = TRUE`, the identities are the clusters, and the levels are the columns `psne_cluster`,
#'     `psne_cluster_coarse` and `psne_cluster_fine`.
#' @examplesIf requireNamespace("SeuratObject", quietly = TRUE)
#' cells <- RunPSNE(SeuratObject::pbmc_small, perplexity = 15, cluster = TRUE)
#' head(SeuratObject::Embeddings(cells, "psne"))
#' @export
RunPSNE <- function(object, ..., assay = NULL, layer = NULL, reduction = NULL, dims = NULL,
                    reduction.name = "psne", subsample = NULL, by = NULL, random_state = 42) {
  run_seurat("psne", environment(), list(..., random_state = random_state))
}

#' @rdname RunPSNE
#' @export
RunNembedTSNE <- function(object, ..., assay = NULL, layer = NULL, reduction = if (!is.null(dims)) "pca",
                          dims = NULL, reduction.name = "tsne", subsample = NULL, by = NULL, random_state = 42) {
  run_seurat("tsne", environment(), list(..., random_state = random_state))
}

#' @rdname RunPSNE
#' @export
RunNembedUMAP <- function(object, ..., assay = NULL, layer = NULL, reduction = if (!is.null(dims)) "pca",
                          dims = NULL, reduction.name = "umap", subsample = NULL, by = NULL, random_state = 42) {
  run_seurat("umap", environment(), list(..., random_state = random_state))
}

run_seurat <- function(method, call, arguments) {
  object <- call$object
  if (!inherits(object, "Seurat")) refuse("object must be a Seurat object, not ", class(object)[1])
  name <- check_text(call$reduction.name, "reduction.name")
  origin <- mget(c("assay", "layer", "reduction", "dims"), call)
  found <- map_cells(method, object, origin, arguments, call$subsample, call$by)
  assay <- origin$assay %||% SeuratObject::DefaultAssay(object)
  graph_name <- if (!is.null(found$graph)) free_graph_name(object, assay, name)
  reduction <- function(coordinates, name, misc = list()) {
    key <- paste0(gsub("[^[:alnum:]]", "", name), "_")
    colnames(coordinates) <- paste0(key, seq_len(ncol(coordinates)))
    SeuratObject::CreateDimReducObject(coordinates, key = key, assay = assay, misc = misc)
  }
  misc <- list(model = found$model)
  if (!is.null(graph_name)) {
    graph <- SeuratObject::as.Graph(found$graph)
    methods::slot(graph, "assay.used") <- assay
    object[[graph_name]] <- graph
    misc$graph <- list(name = graph_name, weight = sum(graph@x))
  }
  object[[name]] <- reduction(found$map, name, misc)
  object[[paste0(name, "_latent")]] <- reduction(found$latent, paste0(name, "_latent"))
  for (level in names(found$clusters)) {
    object[[paste0(name, "_", level)]] <- stats::setNames(found$clusters[[level]], rownames(found$map))
  }
  if (length(found$clusters) > 0) SeuratObject::Idents(object) <- paste0(name, "_cluster")
  object
}

# A graph is replaced only if this map made it, which the sum of its weights tells.
free_graph_name <- function(object, assay, name) {
  usual <- paste0(assay, "_snn")
  present <- object@graphs[[usual]]
  earlier <- if (name %in% names(object@reductions)) object@reductions[[name]]@misc$graph
  if (is.null(present) || identical(earlier, list(name = usual, weight = sum(present@x)))) {
    return(usual)
  }
  own <- paste0(name, "_snn")
  message("The object has a graph ", usual, " already, so this map's is ", own, "; give that as graph.name.")
  own
}

seurat_samples <- function(object, takes_counts, assay = NULL, layer = NULL, reduction = NULL, dims = NULL) {
  if (!is.null(reduction)) {
    coordinates <- SeuratObject::Embeddings(object, check_among(reduction, names(object@reductions), "reduction"))
    return(reduced_samples(coordinates, dims, object[[]][rownames(coordinates), , drop = FALSE]))
  }
  if (!is.null(dims)) refuse("dims has no effect without reduction", class = "option")
  assay <- object[[check_among(assay %||% SeuratObject::DefaultAssay(object), names(object@assays), "assay")]]
  values <- seurat_layer(assay, layer %||% c(if (takes_counts) "counts", "data", "counts"))
  variable <- SeuratObject::VariableFeatures(assay)
  variable <- if (any(rownames(values) %in% variable)) rownames(values) %in% variable
  new_samples(values, TRUE, object[[]][colnames(values), , drop = FALSE], "expression", variable)
}

# The first of the layers `wanted` that the assay has.
seurat_layer <- function(assay, wanted) {
  if (!inherits(assay, "StdAssay")) {
    known <- Filter(\(slot) length(methods::slot(assay, slot)) > 0, c("counts", "data", "scale.data"))
    return(methods::slot(assay, check_among(c(intersect(wanted, known), wanted)[1], known, "layer")))
  }
  # Seurat 4 lacks these functions.
  seurat <- asNamespace("SeuratObject")
  known <- seurat$Layers(assay)
  parts <- function(name) known[known == name | startsWith(known, paste0(name, "."))]
  name <- Find(\(name) length(parts(name)) > 0, wanted) %||% check_among(wanted[1], known, "layer")
  if (!name %in% known) {
    name <- if (length(parts(name)) == 1) parts(name) else name
    if (!name %in% known) assay <- seurat$JoinLayers(assay, layers = name, new = name)
  }
  values <- seurat$LayerData(assay, name)
  places <- aligned(colnames(values), colnames(assay))
  if (is.null(places)) values else values[, places, drop = FALSE]
}
