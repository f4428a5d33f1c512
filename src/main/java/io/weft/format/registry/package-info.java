/** A client of Confluent's schema registry API, and the framing that puts a schema's id before a message. */
package io.weft.format.registry;
