package io.weft.connector.jdbc;

/** A row to write or, by its upsert key, to delete. */
@SuppressWarnings("ArrayRecordComponent") // Rows are handed on, never compared.
public record RowChange(Object[] row, boolean delete) {}
