/** Sorting more than fits in memory. */
package io.weft.support.sort;
