/** Sequences as they lie on the cluster and on local disk. {@link io.weft.sequence.SequenceRecord} gives the stored format. */
package io.weft.sequence;
