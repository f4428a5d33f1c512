/** JSON and Avro on topics: puts the encoding, the framing and the envelope together as a topology asks. */
package io.weft.format.message;
