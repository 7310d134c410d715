model: { parallel: 1 }
concurrency: 1
