/** Lists and sequences as files: {@code weft xref import} and {@code export}, and {@code weft sequence export}. */
package io.weft.cli.transfer;
