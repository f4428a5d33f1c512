package io.weft.expression.function;

import static io.weft.expression.function.Parameter.BYTES;
import static io.weft.expression.function.Parameter.SPELLED;
import static io.weft.expression.function.Parameter.TEXT;
import static io.weft.expression.function.Parameter.WHOLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import io.weft.record.Texts;
import io.weft.record.Type;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Functions of text. None depends on the locale. */
final class TextFunctions {
    /** The distance takes time in proportion to the product of the lengths. */
    private static final int LONGEST_FOR_DISTANCE = 1000;

    private static final Parameter<Normalizer.Form> FORM = Parameter.oneOf("form", Normalizer.Form.class);

    private TextFunctions() {}

    static FunctionTable table() {
        FunctionTable table = new FunctionTable();
        measures(table);
        parts(table);
        changes(table);
        return table;
    }

    private static void measures(FunctionTable table) {
        table.define(Type.INT, "LENGTH", "CHAR_LENGTH", "CHARACTER_LENGTH")
                .of(TEXT, CodePoints::length)
                .of(BYTES, bytes -> bytes.length);
        table.define(Type.INT, "OCTET_LENGTH")
                .of(TEXT, text -> text.getBytes(UTF_8).length)
                .of(BYTES, bytes -> bytes.length);
        table.define(Type.INT, "POSITION")
                .of(TEXT, TEXT, (part, text) -> CodePoints.position(text, text.indexOf(part)));
        table.define(Type.INT, "STRPOS").of(TEXT, TEXT, (text, part) -> CodePoints.position(text, text.indexOf(part)));
        table.define(Type.BOOLEAN, "STARTS_WITH").of(TEXT, TEXT, (text, part) -> text.startsWith(part));
        table.define(Type.BOOLEAN, "ENDS_WITH").of(TEXT, TEXT, String::endsWith);
        table.define(Type.BOOLEAN, "CONTAINS").of(TEXT, TEXT, String::contains);
        table.define(Type.INT, "ASCII").of(TEXT, text -> text.isEmpty() ? 0 : text.codePointAt(0));
        table.define(Type.INT, "LEVENSHTEIN").of(TEXT, TEXT, TextFunctions::distance);
    }

    private static void parts(FunctionTable table) {
        table.define(Type.VARCHAR, "LEFT").of(TEXT, WHOLE, CodePoints::left);
        table.define(Type.VARCHAR, "RIGHT").of(TEXT, WHOLE, CodePoints::right);
        table.define(Type.VARCHAR, "SUBSTRING", "SUBSTR")
                .of(TEXT, WHOLE, CodePoints::substring)
                .of(TEXT, WHOLE, WHOLE, CodePoints::substring);
        table.define(Type.VARCHAR, "SPLIT_PART").of(TEXT, TEXT, WHOLE, TextFunctions::splitPart);
        table.define(new Type.ArrayOf(Type.VARCHAR), "STRING_TO_ARRAY", "SPLIT").of(TEXT, TEXT, TextFunctions::split);
        trim(table, "BTRIM", true, true);
        trim(table, "LTRIM", true, false);
        trim(table, "RTRIM", false, true);
    }

    private static void changes(FunctionTable table) {
        table.define(Type.VARCHAR, "UPPER").of(TEXT, text -> CodePoints.map(text, Character::toUpperCase));
        table.define(Type.VARCHAR, "LOWER").of(TEXT, text -> CodePoints.map(text, Character::toLowerCase));
        table.define(Type.VARCHAR, "INITCAP").of(TEXT, TextFunctions::capitalize);
        table.define(Type.VARCHAR, "REVERSE").of(TEXT, StringUtils::reverse);
        table.define(Type.VARCHAR, "REPEAT").of(TEXT, WHOLE, CodePoints::repeat);
        table.define(Type.VARCHAR, "REPLACE").of(TEXT, TEXT, TEXT, TextFunctions::replace);
        table.define(Type.VARCHAR, "TRANSLATE").of(TEXT, TEXT, TEXT, TextFunctions::translate);
        table.define(Type.VARCHAR, "OVERLAY")
                .of(
                        TEXT,
                        TEXT,
                        WHOLE,
                        (text, insert, start) -> CodePoints.overlay(text, insert, start, CodePoints.length(insert)))
                .of(TEXT, TEXT, WHOLE, WHOLE, CodePoints::overlay);
        table.define(Type.VARCHAR, "CHR").of(WHOLE, TextFunctions::character);
        table.define(Type.VARCHAR, "NORMALIZE")
                .of(TEXT, text -> Normalizer.normalize(text, Normalizer.Form.NFC))
                .of(TEXT, FORM, Normalizer::normalize);
        // stripAccents leaves text decomposed, which would take Korean syllables apart.
        table.define(Type.VARCHAR, "UNACCENT")
                .of(TEXT, text -> Normalizer.normalize(StringUtils.stripAccents(text), Normalizer.Form.NFC));
        pad(table, "LPAD", true);
        pad(table, "RPAD", false);
        table.custom(
                "value, ...",
                arguments -> joining(arguments, 1, values -> SizeLimits.join("", Arrays.asList(values))),
                "CONCAT");
        table.custom(
                "separator, value, ...", arguments -> joining(arguments, 2, TextFunctions::joinWithFirst), "CONCAT_WS");
    }

    private static void trim(FunctionTable table, String name, boolean leading, boolean trailing) {
        table.define(Type.VARCHAR, name)
                .of(TEXT, text -> CodePoints.trim(text, " ", leading, trailing))
                .of(TEXT, TEXT, (text, characters) -> CodePoints.trim(text, characters, leading, trailing));
    }

    private static void pad(FunctionTable table, String name, boolean leading) {
        table.define(Type.VARCHAR, name)
                .of(TEXT, WHOLE, (text, width) -> CodePoints.pad(text, width, " ", leading))
                .of(TEXT, WHOLE, TEXT, (text, width, fill) -> CodePoints.pad(text, width, fill, leading));
    }

    private static @Nullable Routine joining(List<Argument> arguments, int least, Routine.Body body) {
        List<Type> types =
                Definition.accept(Collections.nCopies(Math.max(least, arguments.size()), SPELLED), arguments);
        return types == null ? null : new Routine(types, Type.VARCHAR, false, body);
    }

    private static @Nullable String joinWithFirst(Object[] values) {
        return values[0] == null
                ? null
                : SizeLimits.join(Texts.format(values[0]), Arrays.asList(values).subList(1, values.length));
    }

    private static List<String> split(String text, String separator) {
        if (text.isEmpty() || separator.isEmpty()) {
            return text.isEmpty() ? List.of() : List.of(text);
        }
        List<String> parts =
                Splitter.on(separator).limit(SizeLimits.MOST_ELEMENTS + 1).splitToList(text);
        SizeLimits.elements(parts.size());
        return parts;
    }

    private static String splitPart(String text, String separator, long number) {
        if (number == 0) {
            throw new IllegalArgumentException("parts count from 1, or from -1 at the end");
        }
        List<String> parts = split(text, separator);
        long index = number > 0 ? number - 1 : parts.size() + number;
        return index >= 0 && index < parts.size() ? parts.get((int) index) : "";
    }

    private static String replace(String text, String from, String to) {
        if (to.length() > from.length()) {
            SizeLimits.characters(
                    text.length() + (long) StringUtils.countMatches(text, from) * (to.length() - from.length()));
        }
        return from.isEmpty() ? text : text.replace(from, to);
    }

    private static String translate(String text, String from, String to) {
        int[] targets = to.codePoints().toArray();
        return CodePoints.map(text, character -> {
            int position = CodePoints.position(from, from.indexOf(character));
            return position == 0 ? character : position <= targets.length ? targets[position - 1] : -1;
        });
    }

    private static String capitalize(String text) {
        boolean[] inWord = {false};
        return CodePoints.map(text, character -> {
            int changed = inWord[0] ? Character.toLowerCase(character) : Character.toUpperCase(character);
            inWord[0] =
                    Character.isLetterOrDigit(character) || Character.getType(character) == Character.NON_SPACING_MARK;
            return changed;
        });
    }

    private static String character(long code) {
        if (code < 1 || code > Character.MAX_CODE_POINT || Character.getType((int) code) == Character.SURROGATE) {
            throw new IllegalArgumentException("there is no such character");
        }
        return Character.toString((int) code);
    }

    /** The library counts UTF-16 units, so each distinct character is first given a unit of its own. */
    private static int distance(String left, String right) {
        if (Math.max(CodePoints.length(left), CodePoints.length(right)) > LONGEST_FOR_DISTANCE) {
            throw new IllegalArgumentException("it takes text of up to " + LONGEST_FOR_DISTANCE + " characters");
        }
        Map<Integer, Integer> units = new HashMap<>();
        IntUnaryOperator unit =
                character -> requireNonNullElse(units.putIfAbsent(character, units.size()), units.size() - 1);
        return LevenshteinDistance.getDefaultInstance().apply(CodePoints.map(left, unit), CodePoints.map(right, unit));
    }
}
