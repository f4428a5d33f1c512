/** Xref lists as the merge and {@code XREF_READ} see them: pairs of an old id and a new one, wherever they are kept. */
package io.weft.reference.list;
