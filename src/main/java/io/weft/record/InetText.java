package io.weft.record;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * The text of an {@link Inet}. The parsers of the JDK and Guava are not used, because they turn an IPv4-mapped address
 * into an IPv4 one, and may look up a host name or a network interface.
 */
public final class InetText {
    private static final int GROUPS = 8;
    private static final int GROUP_DIGITS = 4;
    private static final int GROUPS_PER_HALF = 4;
    private static final int MOST_OCTET = 255;

    private final String text;
    private int position;

    private InetText(String text) {
        this.text = text;
    }

    /** @throws BadValueException unless the text is a whole address, with or without a mask length */
    static Inet parse(String text) {
        return new InetText(text).value();
    }

    /** PostgreSQL's spelling: RFC 5952 for IPv6, and no mask length for a single address. */
    static String format(Inet value) {
        return value.isSingleAddress() ? address(value) : address(value) + "/" + value.maskLength();
    }

    /** The ways in which programs commonly write the value, for finding it in a column of text. */
    public static List<String> usualSpellings(Inet value) {
        Stream<String> addresses = value.family() == Inet.IPV4
                ? Stream.of(address(value))
                : Stream.of(address(value), groups(value, 0, GROUPS), padded(value))
                        .flatMap(address -> Stream.of(address, address.toUpperCase(Locale.ROOT)));
        String mask = "/" + value.maskLength();
        return addresses
                .flatMap(address ->
                        value.isSingleAddress() ? Stream.of(address, address + mask) : Stream.of(address + mask))
                .distinct()
                .toList();
    }

    private Inet value() {
        Inet address = text.indexOf(':') < 0 ? new Inet(Inet.IPV4, octets() << Integer.SIZE, 0, Integer.SIZE) : ipv6();
        if (take('%')) {
            throw invalid("it has a zone, which means nothing on another host. SPLIT_PART(text, '%', 1) takes it off");
        }
        Inet value = take('/') ? address.withMaskLength(decimal(address.maskLength())) : address;
        if (position < text.length()) {
            throw malformed();
        }
        return value;
    }

    private long octets() {
        long address = decimal(MOST_OCTET);
        for (int octet = 1; octet < Integer.BYTES; octet++) {
            expect('.');
            address = address << Byte.SIZE | decimal(MOST_OCTET);
        }
        return address;
    }

    private int decimal(int most) {
        int start = position;
        int number = 0;
        while (peek() >= '0' && peek() <= '9') {
            number = number * 10 + (text.charAt(position++) - '0');
            if (number > most) {
                throw StringUtils.isNumeric(text)
                        ? invalid("for an address that is given as a number, read the number and use TO_INET")
                        : invalid("it has a number above " + most);
            }
        }
        if (position == start) {
            throw malformed();
        } else if (text.charAt(start) == '0' && position > start + 1) {
            throw invalid("it has a leading zero, which some programs read as octal and others as decimal");
        }
        return number;
    }

    private Inet ipv6() {
        long[] groups = new long[GROUPS];
        int count = 0;
        // The number of groups before "::", if there is one.
        int gap = -1;
        if (take(':')) {
            expect(':');
            gap = 0;
        }
        while (count < GROUPS && (gap != count || HexFormat.isHexDigit(peek()))) {
            int start = position;
            groups[count++] = hexadecimal();
            if (peek() == '.' && count < GROUPS) {
                position = start;
                long octets = octets();
                groups[count - 1] = octets >>> Short.SIZE;
                groups[count++] = octets & 0xFFFF;
                break;
            } else if (count == GROUPS || !take(':')) {
                break;
            } else if (gap < 0 && take(':')) {
                gap = count;
            }
        }
        if ((gap < 0) != (count == GROUPS)) {
            throw malformed();
        }
        long[] halves = new long[2];
        for (int index = 0; index < count; index++) {
            int place = index < gap ? index : index + GROUPS - count;
            halves[place / GROUPS_PER_HALF] |= groups[index] << shiftOf(place);
        }
        return new Inet(Inet.IPV6, halves[0], halves[1], Inet.bits(Inet.IPV6));
    }

    private int hexadecimal() {
        int start = position;
        while (position < start + GROUP_DIGITS && HexFormat.isHexDigit(peek())) {
            position++;
        }
        if (position == start) {
            throw malformed();
        }
        return HexFormat.fromHexDigits(text, start, position);
    }

    private char peek() {
        return position < text.length() ? text.charAt(position) : '\0';
    }

    private boolean take(char expected) {
        boolean found = peek() == expected;
        position += found ? 1 : 0;
        return found;
    }

    private void expect(char expected) {
        if (!take(expected)) {
            throw malformed();
        }
    }

    private BadValueException malformed() {
        return invalid("expected an address or block such as 192.0.2.1, 10.0.0.0/8 or 2001:db8::1");
    }

    private BadValueException invalid(String why) {
        return new BadValueException(BadValueException.quote(text) + " is not a value of type INET: " + why);
    }

    private static String address(Inet value) {
        if (value.family() == Inet.IPV4) {
            return dotted(value.high() >>> Integer.SIZE);
        } else if (value.isMapped()) {
            return "::ffff:" + dotted(value.low());
        }
        // The first of the longest runs of zeros becomes "::".
        int start = 0;
        int length = 0;
        int run = 0;
        for (int index = 0; index < GROUPS; index++) {
            run = group(value, index) == 0 ? run + 1 : 0;
            if (run > length) {
                length = run;
                start = index + 1 - run;
            }
        }
        if (start == 0 && length == GROUPS - 2) {
            return "::" + dotted(value.low());
        }
        return length < 2
                ? groups(value, 0, GROUPS)
                : groups(value, 0, start) + "::" + groups(value, start + length, GROUPS);
    }

    private static String dotted(long bits) {
        return (bits >>> 24 & MOST_OCTET) + "." + (bits >>> 16 & MOST_OCTET) + "." + (bits >>> 8 & MOST_OCTET) + "."
                + (bits & MOST_OCTET);
    }

    private static String groups(Inet value, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(index -> Integer.toHexString(group(value, index)))
                .collect(Collectors.joining(":"));
    }

    private static String padded(Inet value) {
        return IntStream.range(0, GROUPS)
                .mapToObj(index -> HexFormat.of().toHexDigits((short) group(value, index)))
                .collect(Collectors.joining(":"));
    }

    private static int group(Inet value, int index) {
        return (int) ((index < GROUPS_PER_HALF ? value.high() : value.low()) >>> shiftOf(index)) & 0xFFFF;
    }

    private static int shiftOf(int group) {
        return Short.SIZE * (GROUPS_PER_HALF - 1 - group % GROUPS_PER_HALF);
    }
}
