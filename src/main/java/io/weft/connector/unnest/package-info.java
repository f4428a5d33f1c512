/** References whose rows are the elements of an array, or the entries of a map, that the record itself has. */
package io.weft.connector.unnest;
