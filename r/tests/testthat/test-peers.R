flowers <- as.matrix(unique(iris)[1:4])
species <- unique(iris)$Species

test_that("Rtsne's calls give its result", {
  found <- Rtsne(flowers, perplexity = 20, theta = 0, check_duplicates = FALSE, max_iter = 500, eta = 200)
  expect_s3_class(found, "Rtsne")
  expect_identical(dim(found$Y), c(149L, 2L))
  expect_gt(agreement(found$Y, species), 0.9)
  expect_length(found$costs, 149)
  expect_equal(sum(found$costs), found$model$loss, tolerance = 0.01)
  expect_identical(found$model$options$learning_rate, 50)
  expect_identical(dim(Rtsne(dist(flowers), 3)$Y), c(149L, 3L))
  expect_identical(Rtsne(flowers, initial_dims = 2)$origD, 2)
  expect_gt(cor(dist(Rtsne(flowers, Y_init = found$Y)$Y), dist(found$Y)), 0.95)
  expect_error(Rtsne(flowers, momentum = 0.1), "use eta or max_iter", class = "nembed_option_error")
  expect_error(Rtsne(flowers, dof = 2), "tsne\\(\\) takes")
})

test_that("uwot's calls give a matrix", {
  map <- umap(flowers, 10, n_components = 3, init = "spca", scale = TRUE, n_sgd_threads = 2, batch = TRUE, seed = 3)
  expect_true(is.matrix(map) && is.numeric(map))
  expect_identical(map[, 1:3], map$embedding)
  expect_identical(map * 1, map$embedding)
  expect_identical(dim(data.frame(map, species)), c(149L, 4L))
  used <- list(preprocess = "standardize", init = "pca", random_state = 3, n_neighbors = 10)
  expect_identical(map$options[names(used)], used)
  expect_error(umap(flowers, dens_scale = 1), "use densmap", class = "nembed_option_error")
  expect_error(umap(flowers, scale = "range"), "scale X first")
  expect_error(umap(flowers, ret_extra = "sigma"), "output_dens")
})

test_that("uwot's models, neighbors and graph have its shapes", {
  model <- umap(flowers, ret_model = TRUE, ret_nn = TRUE, ret_extra = "fgraph", seed = 1)
  expect_true(is.list(model))
  expect_identical(umap_transform(flowers[1:5, ], model), model$embedding[1:5, ])
  expect_error(umap_transform(flowers, model, n_epochs = 3), "has no n_epochs")
  lists <- model$nn$euclidean
  expect_identical(lists$idx[, 1], 1:149)
  expect_equal(lists$dist, unname(t(apply(as.matrix(dist(flowers)), 1, sort))[, 1:15]), tolerance = 1e-5)
  expect_true(Matrix::isSymmetric(model$fgraph) && max(model$fgraph) == 1)
  expect_gt(agreement(umap(NULL, nn_method = lists), species), 0.9)
  # The given neighbors decide the map.
  expect_gt(agreement(umap(flowers[sample(149), ], nn_method = lists), species), 0.9)
  expect_error(umap(model$fgraph), "features or distances")
})
