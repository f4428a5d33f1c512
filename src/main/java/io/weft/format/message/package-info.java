/** The values and keys of topics: puts format, framing and envelope together as a topology asks. */
package io.weft.format.message;
