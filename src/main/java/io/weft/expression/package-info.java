/** SQL expressions over the pipes of a topology. {@link io.weft.expression.Expressions} is the way in. */
package io.weft.expression;
