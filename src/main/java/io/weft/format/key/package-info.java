/** Kafka keys by their value: what identifies a row, and which of its fields a key gives. */
package io.weft.format.key;
