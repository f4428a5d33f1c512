/**
 * Reference rows in RocksDB. A store is a cache of its source, and is rebuilt whenever there is doubt.
 * {@link io.weft.store.Entries} gives the layout.
 */
package io.weft.store;
