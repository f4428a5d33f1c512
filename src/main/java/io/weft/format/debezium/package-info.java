/** Debezium's change events, in JSON and in Avro. */
package io.weft.format.debezium;
