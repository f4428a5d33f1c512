package io.weft.expression.function;

import static io.weft.expression.function.Parameter.TEXT;
import static io.weft.expression.function.Parameter.WHOLE;
import static java.util.Objects.requireNonNullElse;

import com.google.re2j.Matcher;
import io.weft.record.BadValueException;
import io.weft.record.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** LIKE, SIMILAR TO and the functions of regular expressions. */
final class PatternFunctions {
    private static final Type TEXTS = new Type.ArrayOf(Type.VARCHAR);
    private static final Parameter<Like> LIKE = Parameter.parsed("pattern", Like::new);
    private static final Parameter<Regex> SIMILAR = Parameter.parsed("pattern", Regex::similarTo);
    private static final Parameter<Regex> REGEX = Parameter.parsed("pattern", Regex::new);
    private static final Parameter<String> FLAGS = flags("ci");

    private PatternFunctions() {}

    static FunctionTable table() {
        FunctionTable table = new FunctionTable();
        like(table, "LIKE", LIKE, (like, text) -> like.matches(text, false));
        like(table, "ILIKE", LIKE, (like, text) -> like.matches(text, true));
        like(
                table,
                "SIMILAR TO",
                SIMILAR,
                (regex, text) -> regex.matcher(text, "").find());
        table.define(Type.BOOLEAN, "REGEXP_LIKE")
                .of(TEXT, REGEX, (text, regex) -> regex.matcher(text, "").find())
                .of(
                        TEXT,
                        REGEX,
                        FLAGS,
                        (text, regex, flags) -> regex.matcher(text, flags).find());
        table.define(Type.VARCHAR, "REGEXP_REPLACE")
                .of(TEXT, REGEX, TEXT, (text, regex, replacement) -> replace(text, regex, replacement, ""))
                .of(TEXT, REGEX, TEXT, flags("cig"), PatternFunctions::replace);
        table.define(Type.VARCHAR, "REGEXP_SUBSTR").of(TEXT, REGEX, (text, regex) -> extract(text, regex, 0));
        table.define(Type.VARCHAR, "REGEXP_EXTRACT")
                .of(
                        TEXT,
                        REGEX,
                        (text, regex) -> groups(text, regex, "") instanceof List<?> found ? found.get(0) : null)
                .of(TEXT, REGEX, WHOLE, PatternFunctions::extract);
        table.define(TEXTS, "REGEXP_MATCH")
                .of(TEXT, REGEX, (text, regex) -> groups(text, regex, ""))
                .of(TEXT, REGEX, FLAGS, PatternFunctions::groups);
        table.define(Type.INT, "REGEXP_INSTR").of(TEXT, REGEX, (text, regex) -> {
            Matcher matcher = regex.matcher(text, "");
            return matcher.find() ? CodePoints.position(text, matcher.start()) : 0;
        });
        table.define(Type.INT, "REGEXP_COUNT").of(TEXT, REGEX, PatternFunctions::count);
        table.define(TEXTS, "REGEXP_SPLIT_TO_ARRAY").of(TEXT, REGEX, PatternFunctions::split);
        return table;
    }

    private static <T> void like(FunctionTable table, String name, Parameter<T> pattern, BiPredicate<T, String> test) {
        table.define(Type.BOOLEAN, name)
                .of(TEXT, pattern, (text, parsed) -> test.test(parsed, text))
                .of(
                        TEXT,
                        TEXT,
                        TEXT,
                        (text, written, escape) ->
                                test.test(pattern.reader().apply(Like.withBackslash(written, escape)), text));
    }

    private static Parameter<String> flags(String allowed) {
        return Parameter.parsed("flags", flags -> {
            if (!flags.chars().allMatch(flag -> allowed.indexOf(flag) >= 0)) {
                throw new BadValueException(
                        "the flags " + BadValueException.quote(flags) + " may have only letters of '" + allowed + "'");
            }
            return flags;
        });
    }

    private static @Nullable String extract(String text, Regex regex, long group) {
        Matcher matcher = regex.matcher(text, "");
        if (group < 0 || group > matcher.groupCount()) {
            throw new IllegalArgumentException("the pattern has no such group");
        }
        return matcher.find() ? matcher.group((int) group) : null;
    }

    /** The groups of the first match, or the whole match if the pattern has none. */
    private static @Nullable Object groups(String text, Regex regex, String flags) {
        Matcher matcher = regex.matcher(text, flags);
        int count = matcher.groupCount();
        return matcher.find()
                ? IntStream.rangeClosed(Math.min(1, count), count)
                        .mapToObj(matcher::group)
                        .toList()
                : null;
    }

    private static int count(String text, Regex regex) {
        Matcher matcher = regex.matcher(text, "");
        int count = 0;
        for (boolean found = matcher.find(); found; found = Regex.findNext(matcher, text)) {
            count++;
        }
        return count;
    }

    private static List<String> split(String text, Regex regex) {
        Matcher matcher = regex.matcher(text, "");
        List<String> parts = new ArrayList<>();
        int start = 0;
        for (boolean found = matcher.find(); found; found = Regex.findNext(matcher, text)) {
            // An empty match does not split at either end, or right after another match.
            if (matcher.start() < text.length() && matcher.end() > start) {
                parts.add(text.substring(start, matcher.start()));
                SizeLimits.elements(parts.size() + 1L);
                start = matcher.end();
            }
        }
        parts.add(text.substring(start));
        return parts;
    }

    private static String replace(String text, Regex regex, String replacement, String flags) {
        Matcher matcher = regex.matcher(text, flags);
        StringBuilder result = new StringBuilder();
        int copied = 0;
        for (boolean found = matcher.find(); found; found = flags.contains("g") && Regex.findNext(matcher, text)) {
            SizeLimits.append(result, text.substring(copied, matcher.start()));
            expand(replacement, matcher, result);
            copied = matcher.end();
        }
        SizeLimits.append(result, text.substring(copied));
        return result.toString();
    }

    /** {@code \1} to {@code \9} stand for groups, {@code \&} for the match and {@code \\} for a backslash. */
    private static void expand(String replacement, Matcher match, StringBuilder result) {
        for (int i = 0; i < replacement.length(); i++) {
            char next = replacement.charAt(i) == '\\' && i + 1 < replacement.length() ? replacement.charAt(i + 1) : ' ';
            int group = "&123456789".indexOf(next);
            if (group < 0) {
                result.append(replacement.charAt(i));
            } else if (group <= match.groupCount()) {
                SizeLimits.append(result, requireNonNullElse(match.group(group), ""));
            }
            if (group >= 0 || next == '\\') {
                i++;
            }
        }
    }
}
