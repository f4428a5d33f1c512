/** A real single-node Kafka inside this process, on loopback. */
package io.weft.runtime.broker;
