/** The list of formats. This is the only package that names them all. */
package io.weft.format.catalog;
