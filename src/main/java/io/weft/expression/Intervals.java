package io.weft.expression;

import io.weft.record.Type;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Weft has no interval type. Adding an interval to a date or a timestamp is compiled as a call of TIMESTAMPADD. */
final class Intervals {
    private final Binder binder;

    private record Interval(Operand amount, SqlIntervalQualifier unit) {}

    Intervals(Binder binder) {
        this.binder = binder;
    }

    static ExpressionException alone(int offset) {
        return new ExpressionException(
                offset,
                "An interval can only be added to a date or timestamp, or taken from one. To measure time, write TIMESTAMPDIFF(DAY, start, end).");
    }

    /** The sum or difference, or null if neither side is an interval. */
    @Nullable
    Expression shift(SqlCall call, int offset) {
        boolean minus = call.getKind() == SqlKind.MINUS;
        int side = 1;
        Interval interval = interval(call.operand(side));
        if (interval == null && !minus) {
            side = 0;
            interval = interval(call.operand(side));
        }
        if (interval == null) {
            return null;
        } else if (interval.unit().timeUnitRange.endUnit != null) {
            throw new ExpressionException(
                    interval.amount().offset(),
                    "An interval has one unit. Add them in turn, as in + INTERVAL '1' HOUR + INTERVAL '30' MINUTE.");
        }
        Operand amount = minus ? apply("-", interval.amount()) : interval.amount();
        return Calls.call(
                "TIMESTAMPADD",
                List.of(binder.operand(interval.unit()), amount, binder.operand(call.operand(1 - side))),
                offset);
    }

    private @Nullable Interval interval(SqlNode node) {
        if (node instanceof SqlIntervalLiteral literal) {
            var value = literal.getValueAs(SqlIntervalLiteral.IntervalValue.class);
            Operand text = new Operand(new Constant(Type.VARCHAR, value.getIntervalLiteral()), binder.offset(node));
            Operand amount = value.getIntervalQualifier().timeUnitRange.endUnit == null
                    ? new Operand(text.as(Type.DECIMAL), text.offset())
                    : text;
            return new Interval(value.getSign() < 0 ? apply("-", amount) : amount, value.getIntervalQualifier());
        } else if (node instanceof SqlCall call && call.getKind() == SqlKind.INTERVAL) {
            return new Interval(binder.operand(call.operand(0)), call.operand(1));
        } else if (node instanceof SqlCall call && call.getKind() == SqlKind.TIMES) {
            int side = call.operand(0) instanceof SqlIntervalLiteral ? 0 : 1;
            Interval factor = interval(call.operand(side));
            return factor == null
                    ? null
                    : new Interval(apply("*", factor.amount(), binder.operand(call.operand(1 - side))), factor.unit());
        }
        return null;
    }

    private static Operand apply(String operator, Operand... operands) {
        return new Operand(Calls.call(operator, List.of(operands), operands[0].offset()), operands[0].offset());
    }
}
