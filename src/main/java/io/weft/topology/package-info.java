/** A topology file as records: what the user wrote, with defaults filled in. Nothing here opens data. */
package io.weft.topology;
