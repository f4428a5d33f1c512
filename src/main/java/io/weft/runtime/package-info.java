/** The life of a run, from a plan to its summary: the cluster, the input, the stores, the streams and the files. */
package io.weft.runtime;
