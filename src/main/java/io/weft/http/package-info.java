/** The HTTP side of a run. */
package io.weft.http;
