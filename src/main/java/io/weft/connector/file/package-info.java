/** Files as inputs, references and outputs. */
package io.weft.connector.file;
