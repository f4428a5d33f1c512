/** What a run counts. */
package io.weft.merge.count;
