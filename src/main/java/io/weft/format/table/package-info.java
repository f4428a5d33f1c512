/** What CSV, TSV and xlsx share: finding the header, naming the columns, and reading cells as people spell them. */
package io.weft.format.table;
