package io.weft.reference;

/**
 * What a local store holds.
 *
 * @param rows exact for a small store, and estimated from a sample for a large one
 * @param bytes on disk and in write buffers
 */
public record Size(long rows, long bytes) {}
