/** The places that Weft reads and writes, one package for each, and what they have in common. */
package io.weft.connector;
