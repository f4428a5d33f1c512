package io.weft.expression.function;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.weft.record.BadValueException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A SQL/JSON path of member and array accessors. In strict mode, a step that does not fit the document is an error. In lax
 * mode it finds nothing, a member accessor looks into each element of an array, and an array accessor takes any other value
 * for an array of one.
 */
record JsonPath(String text, boolean strict, List<Step> steps) {
    private static final Pattern START = Pattern.compile("\\s*+(?i:(lax|strict)\\s*+)?\\$\\s*+");
    private static final String QUOTED = "\"(?:[^\"\\\\]++|\\\\.)*+\"";
    private static final Pattern STEP =
            Pattern.compile("(?:\\.\\s*+(?:\\*|(?<name>[\\p{L}\\p{M}\\p{N}_$@-]++)|(?<quoted>" + QUOTED + "))"
                    + "|\\[\\s*+(?:(?<bracketed>" + QUOTED
                    + ")|'(?<single>[^'\\\\]*+)'|(?<subscripts>[^]]++))\\s*+])\\s*+");
    private static final String INDEX = "(\\d{1,9}|last(?:\\s*+-\\s*+\\d{1,9})?)";
    private static final Pattern RANGE = Pattern.compile(INDEX + "(?:\\s++to\\s++" + INDEX + ")?");

    sealed interface Step {}

    /** @param name null for every member */
    private record Member(@Nullable String name) implements Step {}

    /** Both ends are included. A negative index counts from the end, with -1 for the last element. */
    private record Range(int first, int last) implements Step {}

    private record AllElements() implements Step {}

    /** @throws BadValueException if the text is not a path */
    static JsonPath parse(String text) {
        Matcher start = START.matcher(text);
        if (!start.lookingAt()) {
            throw invalid(text, text);
        }
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(text);
        for (int position = start.end(); position < text.length(); position = step.end()) {
            if (!step.region(position, text.length()).lookingAt()) {
                throw invalid(text, text.substring(position));
            }
            steps.add(step(step, text));
        }
        return new JsonPath(text, "strict".equalsIgnoreCase(start.group(1)), List.copyOf(steps));
    }

    private static Step step(Matcher step, String text) {
        String quoted = step.group("quoted") != null ? step.group("quoted") : step.group("bracketed");
        String subscripts = step.group("subscripts");
        if (quoted != null) {
            JsonNode name = JsonTrees.parse(quoted);
            if (name == null) {
                throw invalid(text, quoted);
            }
            return new Member(name.asText());
        } else if (subscripts == null) {
            return new Member(step.group("name") != null ? step.group("name") : step.group("single"));
        }
        return subscripts.strip().equals("*") ? new AllElements() : range(subscripts.strip(), text);
    }

    private static Range range(String written, String text) {
        Matcher range = RANGE.matcher(written);
        if (!range.matches()) {
            throw invalid(text, written);
        }
        return new Range(index(range.group(1)), index(requireNonNullElse(range.group(2), range.group(1))));
    }

    private static int index(String written) {
        int number = Integer.parseInt("0" + written.replaceAll("\\D", ""));
        return written.startsWith("last") ? -1 - number : number;
    }

    private static BadValueException invalid(String text, String part) {
        return new BadValueException(
                "the JSON path " + BadValueException.quote(text) + " cannot be read at " + BadValueException.quote(part)
                        + ". A path is $ and steps such as .name, .\"a name\", .*, [0], [last], [1 to 3] and [*], with no filters or methods");
    }

    /** Whether the path asks for several values, as {@code $.items[*]} does. */
    boolean isPlural() {
        return steps.stream()
                .anyMatch(step -> step instanceof Member member
                        ? member.name == null
                        : !(step instanceof Range range && range.first == range.last));
    }

    /** The values that the path finds, in order. Null if it is strict and does not fit the document. */
    @Nullable
    List<JsonNode> find(JsonNode root) {
        List<JsonNode> found = List.of(root);
        for (Step step : steps) {
            List<JsonNode> next = new ArrayList<>();
            for (JsonNode node : found) {
                boolean fits =
                        step instanceof Member member ? addMembers(node, member, next) : addElements(node, step, next);
                if (strict && !fits) {
                    return null;
                }
            }
            found = next;
        }
        return found;
    }

    private static boolean addMembers(JsonNode node, Member member, List<JsonNode> found) {
        for (JsonNode object : node.isArray() ? node : List.of(node)) {
            if (member.name == null && object.isObject()) {
                object.forEach(found::add);
            } else if (member.name != null && object.has(member.name)) {
                found.add(object.get(member.name));
            }
        }
        return node.isObject() && (member.name == null || node.has(member.name));
    }

    private static boolean addElements(JsonNode node, Step step, List<JsonNode> found) {
        JsonNode array = node.isArray() ? node : JsonTrees.NODES.arrayNode().add(node);
        if (!(step instanceof Range range)) {
            array.forEach(found::add);
            return node.isArray();
        }
        int first = range.first < 0 ? array.size() + range.first : range.first;
        int last = range.last < 0 ? array.size() + range.last : range.last;
        for (int index = Math.max(first, 0); index <= Math.min(last, array.size() - 1); index++) {
            found.add(array.get(index));
        }
        return node.isArray() && 0 <= first && first <= last && last < array.size();
    }
}
