/** What a run counts. */
package io.weft.metrics;
