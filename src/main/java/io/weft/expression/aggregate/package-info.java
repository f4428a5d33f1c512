/** The aggregate functions, as accumulators that do not know where their values come from. */
package io.weft.expression.aggregate;
