/** Benchmarks. {@code src/bench/run --help} lists them. Nothing here is part of the product. */
package io.weft.bench;
