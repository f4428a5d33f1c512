/** Fills reference stores from files and topics, keeps them current, and fences lookups behind them. */
package io.weft.load;
