/** Sequences as they lie on the cluster and on local disk. {@link io.weft.connector.sequence.SequenceRecord} gives the stored format. */
package io.weft.connector.sequence;
