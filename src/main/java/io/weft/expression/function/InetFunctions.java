package io.weft.expression.function;

import static io.weft.expression.function.Parameter.BYTES;
import static io.weft.expression.function.Parameter.EXACT;
import static io.weft.expression.function.Parameter.INET;
import static io.weft.expression.function.Parameter.WHOLE;

import io.weft.record.Inet;
import io.weft.record.Type;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Functions of IP addresses and blocks. Those that PostgreSQL has go by its names. */
final class InetFunctions {
    private InetFunctions() {}

    static FunctionTable table() {
        FunctionTable table = new FunctionTable();
        table.define(Type.BOOLEAN, "INET_CONTAINS", ">>=").of(INET, INET, Inet::contains);
        table.define(Type.BOOLEAN, "<<=").of(INET, INET, (part, block) -> block.contains(part));
        table.define(Type.INT, "FAMILY").of(INET, Inet::family);
        table.define(Type.INT, "MASKLEN").of(INET, Inet::maskLength);
        table.define(Type.VARCHAR, "HOST").of(INET, value -> value.host().toString());
        table.define(Type.INET, "NETWORK").of(INET, Inet::network);
        table.define(Type.INET, "BROADCAST").of(INET, Inet::broadcast);
        table.define(Type.INET, "INET_LAST").of(INET, Inet::last);
        table.define(Type.INET, "INET_UNMAP").of(INET, Inet::unmapped);
        table.define(Type.INET, "SET_MASKLEN")
                .of(
                        INET,
                        WHOLE,
                        (value, length) -> length == -1 ? value.host() : value.withMaskLength(Math.toIntExact(length)));
        table.define(Type.DECIMAL, "INET_NUMBER").of(INET, value -> new BigDecimal(value.number()));
        // The family is never guessed from the size of a number: a range of IPv6 addresses that starts at 0 would
        // then begin in IPv4, and cover all of it.
        table.define(Type.INET, "TO_INET")
                .of(EXACT, number -> Inet.ofNumber(number.toBigIntegerExact(), Inet.IPV4))
                .of(
                        EXACT,
                        WHOLE,
                        (number, family) -> Inet.ofNumber(number.toBigIntegerExact(), Math.toIntExact(family)))
                .of(BYTES, InetFunctions::ofBytes);
        return table;
    }

    private static Inet ofBytes(byte[] bytes) {
        int family = bytes.length == Integer.BYTES ? Inet.IPV4 : Inet.IPV6;
        if (bytes.length != Inet.bits(family) / Byte.SIZE) {
            throw new IllegalArgumentException("an address has 4 or 16 bytes");
        }
        return Inet.ofNumber(new BigInteger(1, bytes), family);
    }
}
