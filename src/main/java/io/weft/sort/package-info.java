/** Sorting more than fits in memory. */
package io.weft.sort;
