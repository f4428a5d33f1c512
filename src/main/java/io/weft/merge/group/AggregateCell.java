package io.weft.merge.group;

import io.weft.record.Type;
import io.weft.record.Values;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** One running value of a group. It is null until it has been given something. */
public record AggregateCell(Type type, Rule rule) {
    public static final AggregateCell COUNT = new AggregateCell(Type.BIGINT, Rule.SUM);
    public static final AggregateCell TOTAL = new AggregateCell(Type.DECIMAL, Rule.SUM);

    /** How two values become one. Each is named as in SQL. */
    public enum Rule {
        SUM,
        MIN,
        MAX
    }

    @Nullable
    Object combine(@Nullable Object left, @Nullable Object right) {
        if (left == null || right == null) {
            return left == null ? right : left;
        } else if (rule == Rule.SUM) {
            return left instanceof Long count
                    ? (Object) (count + (Long) right)
                    : ((BigDecimal) left).add((BigDecimal) right);
        }
        int order = Values.compare(left, right);
        if (order == 0 && left instanceof BigDecimal decimal) {
            // 1.0 equals 1.00, and which of them is kept must not depend on which came first.
            order = Integer.compare(decimal.scale(), ((BigDecimal) right).scale());
        }
        return (order < 0) == (rule == Rule.MIN) ? left : right;
    }
}
