/**
 * The life of a run, from a plan to its summary. This package has what both runtimes share: the cluster, the state
 * directory and the references.
 */
package io.weft.runtime;
