/** Xref lists as they lie on the cluster. {@link io.weft.connector.xref.ListRecord} gives the stored format. */
package io.weft.connector.xref;
