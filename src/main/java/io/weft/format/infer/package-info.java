/** Writes a schema from sample records, for {@code weft infer}. */
package io.weft.format.infer;
