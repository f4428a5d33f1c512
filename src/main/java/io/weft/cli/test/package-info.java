/** {@code weft test}: users' own tests, run on the real Kafka Streams topology and real stores, with no broker. */
package io.weft.cli.test;
