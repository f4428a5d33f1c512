/** Xref lists as they lie on the cluster. {@link io.weft.xref.ListRecord} gives the stored format. */
package io.weft.xref;
