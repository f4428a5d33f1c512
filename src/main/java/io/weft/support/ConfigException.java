package io.weft.support;

import java.util.List;
import java.util.stream.Collectors;

/** Mistakes in a topology or on the command line, found before any record is read. The exit code is 2. */
public class ConfigException extends RuntimeException {
    private final transient List<Problem> problems;

    public ConfigException(List<Problem> problems) {
        super(problems.stream().map(Problem::toString).collect(Collectors.joining("\n")));
        this.problems = List.copyOf(problems);
    }

    public ConfigException(Position position, String message) {
        this(List.of(new Problem(position, message)));
    }

    public List<Problem> problems() {
        return problems;
    }
}
