/**
 * Avro's binary encoding and its container files. Avro's library parses schemas; readers and writers are compiled here,
 * once per schema, so that bytes become rows with nothing in between.
 */
package io.weft.format.avro;
