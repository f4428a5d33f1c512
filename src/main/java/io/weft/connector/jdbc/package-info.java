/**
 * Reads and writes SQL databases through JDBC, and knows nothing of Kafka or of plans. What differs from one database to
 * the next is in its {@link io.weft.connector.jdbc.Dialect}.
 */
package io.weft.connector.jdbc;
