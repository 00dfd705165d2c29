# Times one contender of bench/r.py on the doubles in a file, and writes its map and its seconds.
arguments <- commandArgs(trailingOnly = TRUE)
folder <- arguments[1]
X <- matrix(readBin(file.path(folder, "X"), "double", 1e9), ncol = as.integer(arguments[2]), byrow = TRUE)
call <- str2lang(arguments[3])
seconds <- c()
while (length(seconds) < 3 && sum(seconds) < 10) {
  set.seed(42)
  seconds <- c(seconds, system.time(map <- eval(call))[["elapsed"]])
}
writeBin(c(median(seconds), t(map)), file.path(folder, "map"))
