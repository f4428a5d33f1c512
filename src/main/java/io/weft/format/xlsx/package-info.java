/**
 * Excel workbooks. They are written by fastexcel. They are read part by part with Woodstox, because the workbook
 * libraries keep all shared strings on the heap.
 */
package io.weft.format.xlsx;
