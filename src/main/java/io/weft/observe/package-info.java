/** Watches a run from outside: its health, its status and its metrics. A run that serves no HTTP loads none of this. */
package io.weft.observe;
