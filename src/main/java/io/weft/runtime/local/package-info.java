/**
 * Runs a topology whose input is a file or a database, and the cases of {@code weft test}. It feeds the merge directly, on
 * all cores, and writes the outcomes in the input's order. It needs no broker of its own.
 */
package io.weft.runtime.local;
