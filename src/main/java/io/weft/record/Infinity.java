package io.weft.record;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's {@code infinity} and {@code -infinity}, which dates and timestamps may have. They are held as the greatest
 * and least value of the type's Java class, so that they compare rightly with no further code.
 */
public enum Infinity {
    POSITIVE("infinity", LocalDateTime.MAX),
    NEGATIVE("-infinity", LocalDateTime.MIN);

    private final String spelling;
    private final LocalDateTime timestamp;

    Infinity(String spelling, LocalDateTime timestamp) {
        this.spelling = spelling;
        this.timestamp = timestamp;
    }

    /** The infinity that a value stands for, or null if it is any other value. */
    public static @Nullable Infinity of(Object value) {
        if (value instanceof LocalDate date) {
            return date.equals(LocalDate.MAX) ? POSITIVE : date.equals(LocalDate.MIN) ? NEGATIVE : null;
        } else if (value instanceof LocalDateTime local) {
            return local.equals(LocalDateTime.MAX) ? POSITIVE : local.equals(LocalDateTime.MIN) ? NEGATIVE : null;
        } else if (value instanceof Instant instant && Math.abs(instant.getEpochSecond()) > 1L << 54) {
            // The first test spares ordinary instants the conversion.
            return instant.equals(POSITIVE.as(Kind.TIMESTAMPTZ))
                    ? POSITIVE
                    : instant.equals(NEGATIVE.as(Kind.TIMESTAMPTZ)) ? NEGATIVE : null;
        }
        return null;
    }

    /** The infinity that a text spells in any letter case, or null. */
    public static @Nullable Infinity parse(String text) {
        return POSITIVE.spelling.equalsIgnoreCase(text)
                ? POSITIVE
                : NEGATIVE.spelling.equalsIgnoreCase(text) ? NEGATIVE : null;
    }

    /** This infinity as a value of DATE, TIMESTAMP or TIMESTAMPTZ. */
    public Object as(Kind kind) {
        return switch (kind) {
            case DATE -> timestamp.toLocalDate();
            case TIMESTAMP -> timestamp;
            case TIMESTAMPTZ -> timestamp.toInstant(ZoneOffset.UTC);
            default -> throw new IllegalArgumentException(kind + " has no infinity");
        };
    }

    @Override
    public String toString() {
        return spelling;
    }
}
