/**
 * Reference data on local disk. {@link io.weft.store.RowStore} holds the rows of a topic or a file, and
 * {@link io.weft.store.PairStore} those of an xref list or a sequence.
 */
package io.weft.store;
