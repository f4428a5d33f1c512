package io.weft.connector.sequence;

import java.util.List;
import java.util.Optional;

/** The keys of a sequence and their numbers. A key is its parts as text, in the order of {@link #fields}. */
public interface Dictionary {
    List<String> fields();

    List<Optional<Long>> numbers(List<List<String>> keys);

    /** @param numbers as {@link KeyEncoding#spell} has them */
    List<Optional<List<String>>> keys(List<String> numbers);

    /** Returns once each of the keys has a number. */
    void claim(List<List<String>> keys);
}
