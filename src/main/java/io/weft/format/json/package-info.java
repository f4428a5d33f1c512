/** JSON messages, JSON Lines and JSON arrays, read token by token into rows with no tree in between. */
package io.weft.format.json;
