/**
 * CSV and TSV files. {@code CsvChunks} cuts a file into blocks of bytes, {@code CsvBlock} finds the rows of a block, and
 * {@code CsvCursor} finds the cells of a row when they are asked for.
 */
package io.weft.format.csv;
