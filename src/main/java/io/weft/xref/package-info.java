/** Xref lists as they lie on the cluster and in files. {@link io.weft.xref.ListRecord} gives the stored format. */
package io.weft.xref;
