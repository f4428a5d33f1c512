/**
 * Outputs that are not topics. Their rows go to a topic of Weft's own inside the transaction, and are taken from there
 * once committed.
 */
package io.weft.drain;
