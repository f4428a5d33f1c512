/** What the merge asks of reference data, wherever that lives: keys in, rows out. */
package io.weft.reference;
