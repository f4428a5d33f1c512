/** The merge itself: a batch of input records in, the messages of each record out. It imports nothing of Kafka. */
package io.weft.merge;
