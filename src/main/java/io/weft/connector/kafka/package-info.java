/** The cluster, as everything but Kafka Streams itself talks to it: clients, topics, offsets and outages. */
package io.weft.connector.kafka;
