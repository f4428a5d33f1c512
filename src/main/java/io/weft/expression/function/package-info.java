/**
 * What operators, casts and functions do to values, and which types they take. Nothing here knows of pipes or of the
 * parser. {@link io.weft.expression.function.Functions} is the allow-list.
 */
package io.weft.expression.function;
