/** CSV and TSV files, on FastCSV. */
package io.weft.format.csv;
