/**
 * Types and values. A row is an {@code Object[]} as wide as its {@link io.weft.record.RecordType}; fields that nothing
 * uses stay null. {@link io.weft.record.Kind} gives the Java class of each kind of value.
 */
package io.weft.record;
