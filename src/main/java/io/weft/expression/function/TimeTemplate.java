package io.weft.expression.function;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import io.weft.record.BadValueException;
import java.time.DayOfWeek;
import java.time.Month;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns PostgreSQL's templates, such as {@code DD/MM/YYYY HH24:MI}, into formatters, which threads can share. A
 * template for which PostgreSQL would guess, or would ignore a letter, is refused.
 */
final class TimeTemplate {
    private static final Pattern PIECE = Pattern.compile(
            "\"(?<quoted>[^\"]*)\"|(?<compact>FM)?(?<code>YYYY|YY|IYYY|IW|ID|MONTH|MON|MM|MI|MS|DDD|DD|DAY|DY|D|HH24|HH12|HH|SS|US|FF[1-9]|AM|PM|Q|TZH:TZM|OF)|(?<other>.)",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    private static final int LONGEST_NAME = "September".length();
    private static final int CENTURY_START = 1970;
    private static final int LONGEST_TEMPLATE = 1000;

    private final DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    private final Set<TemporalField> fields = new HashSet<>();
    private final String template;
    private final boolean reading;

    private TimeTemplate(String template, boolean reading) {
        this.template = template;
        this.reading = reading;
        if (template.length() > LONGEST_TEMPLATE) {
            throw wrong("is longer than " + LONGEST_TEMPLATE + " characters");
        } else if (template.matches("(?is).*HH(12|24)?:MM.*")) {
            throw wrong("has MM, the month, where MI, the minute, belongs; write HH24:MI");
        }
        Matcher piece = PIECE.matcher(template);
        while (piece.find()) {
            if (piece.group("code") != null) {
                boolean runsOn = piece.end() < template.length() && Character.isLetter(template.charAt(piece.end()));
                code(piece.group("code"), piece.group("compact") != null, runsOn);
            } else if (piece.group().matches("[A-SU-Za-z\"]")) {
                throw wrong(
                        "has " + piece.group()
                                + ", which is no code such as YYYY, MM, DD, HH24, MI or SS; put plain letters in \"double quotes\"");
            } else {
                builder.appendLiteral(requireNonNullElse(piece.group("quoted"), piece.group()));
            }
        }
    }

    static DateTimeFormatter forWriting(String template) {
        return new TimeTemplate(template, false).builder.toFormatter(Locale.ROOT);
    }

    static DateTimeFormatter forReading(String template) {
        return new TimeTemplate(template, true)
                .withDefaults()
                .toFormatter(Locale.ROOT)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    private DateTimeFormatterBuilder withDefaults() {
        if (!fields.contains(ChronoField.YEAR)) {
            throw wrong("has no year");
        }
        if (!fields.contains(ChronoField.DAY_OF_YEAR)) {
            builder.parseDefaulting(ChronoField.MONTH_OF_YEAR, 1).parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
        }
        return builder.parseDefaulting(
                        fields.contains(ChronoField.CLOCK_HOUR_OF_AMPM)
                                ? ChronoField.AMPM_OF_DAY
                                : ChronoField.HOUR_OF_DAY,
                        0)
                .parseDefaulting(ChronoField.MINUTE_OF_HOUR, 0)
                .parseDefaulting(ChronoField.SECOND_OF_MINUTE, 0)
                .parseDefaulting(ChronoField.OFFSET_SECONDS, 0);
    }

    /** Appends one code of the template. When parsing, a leading zero is optional wherever a separator follows. */
    private void code(String written, boolean compact, boolean runsOn) {
        boolean full = reading ? runsOn : !compact;
        String code = written.toUpperCase(Locale.ROOT);
        switch (code) {
            case "YYYY" -> year(ChronoField.YEAR, compact);
            case "IYYY" -> year(IsoFields.WEEK_BASED_YEAR, compact);
            case "YY" -> builder.appendValueReduced(use(ChronoField.YEAR), 2, 2, CENTURY_START);
            case "Q" -> number(IsoFields.QUARTER_OF_YEAR, 1, full);
            case "MM" -> number(ChronoField.MONTH_OF_YEAR, 2, full);
            case "IW" -> number(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2, full);
            case "DDD" -> number(ChronoField.DAY_OF_YEAR, 3, full);
            case "DD" -> number(ChronoField.DAY_OF_MONTH, 2, full);
            case "D" -> number(WeekFields.SUNDAY_START.dayOfWeek(), 1, full);
            case "ID" -> number(ChronoField.DAY_OF_WEEK, 1, full);
            case "HH24" -> number(ChronoField.HOUR_OF_DAY, 2, full);
            case "HH12", "HH" -> number(ChronoField.CLOCK_HOUR_OF_AMPM, 2, full);
            case "MI" -> number(ChronoField.MINUTE_OF_HOUR, 2, full);
            case "SS" -> number(ChronoField.SECOND_OF_MINUTE, 2, full);
            case "MS" -> fraction(3);
            case "US" -> fraction(6);
            case "MONTH", "MON" ->
                names(ChronoField.MONTH_OF_YEAR, Month.values(), written, code.equals("MON"), compact);
            case "DAY", "DY" -> names(ChronoField.DAY_OF_WEEK, DayOfWeek.values(), written, code.equals("DY"), compact);
            case "AM", "PM" ->
                builder.appendText(
                        use(ChronoField.AMPM_OF_DAY), Map.of(0L, inCaseOf(written, "AM"), 1L, inCaseOf(written, "PM")));
            case "OF", "TZH:TZM" -> offset(code.equals("OF"));
            default -> fraction(Character.digit(code.charAt(2), 10));
        }
    }

    /** When parsing, a year must have four digits, so that 24 is not taken for the year 24. */
    private void year(TemporalField field, boolean compact) {
        if (reading) {
            number(field, 4, true);
        } else {
            builder.appendValue(field, compact ? 1 : 4, 10, SignStyle.NORMAL);
        }
    }

    private void number(TemporalField field, int width, boolean full) {
        builder.appendValue(use(field), full ? width : 1, width, SignStyle.NOT_NEGATIVE);
    }

    private void fraction(int digits) {
        builder.appendFraction(use(ChronoField.NANO_OF_SECOND), reading ? 1 : digits, digits, false);
    }

    private void offset(boolean brief) {
        if (reading) {
            builder.optionalStart()
                    .appendOffset("+HHMM", "Z")
                    .optionalEnd()
                    .optionalStart()
                    .appendOffset("+HH:mm", "Z")
                    .optionalEnd();
        } else {
            builder.appendOffset(brief ? "+HH:mm" : "+HH:MM", brief ? "+00" : "+00:00");
        }
    }

    private void names(TemporalField field, Enum<?>[] values, String written, boolean brief, boolean compact) {
        Map<Long, String> names = new HashMap<>();
        for (Enum<?> value : values) {
            String name = inCaseOf(written, brief ? value.name().substring(0, 3) : value.name());
            names.put(names.size() + 1L, brief || compact || reading ? name : Strings.padEnd(name, LONGEST_NAME, ' '));
        }
        builder.appendText(use(field), names);
    }

    private static String inCaseOf(String written, String upper) {
        int kept = Character.isLowerCase(written.charAt(0))
                ? 0
                : Character.isLowerCase(written.charAt(1)) ? 1 : upper.length();
        return upper.substring(0, kept) + upper.substring(kept).toLowerCase(Locale.ROOT);
    }

    private TemporalField use(TemporalField field) {
        fields.add(field);
        return field;
    }

    private BadValueException wrong(String why) {
        return new BadValueException("the template " + BadValueException.quote(template) + " " + why);
    }
}
