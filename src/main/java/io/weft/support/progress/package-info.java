/** Shows long work as it goes: bars on a terminal, plain lines elsewhere. */
package io.weft.support.progress;
