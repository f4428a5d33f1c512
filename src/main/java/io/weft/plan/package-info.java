/** Turns a topology into what runs: types, compiled expressions, the fields in use, and a mapper for each output. */
package io.weft.plan;
