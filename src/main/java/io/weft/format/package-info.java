/** What the engine asks of a format. Each format is a package below this one. */
package io.weft.format;
