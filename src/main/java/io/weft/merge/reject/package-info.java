/** Rejects: the records that could not be merged, written so that they can be replayed. */
package io.weft.merge.reject;
