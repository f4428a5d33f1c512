package io.weft.reference;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CachedReferenceTest {
    private final List<Object> asked = new ArrayList<>();

    /** Has a row for each even number. */
    private final Reference evens = (keys, budget) -> keys.stream()
            .map(LookupRequest::key)
            .map(key -> {
                asked.add(key.values().get(0));
                return (int) key.values().get(0) % 2 == 0
                        ? LookupResult.of(List.<Object[]>of(key.values().toArray()))
                        : LookupResult.MISS;
            })
            .toList();

    @Test
    void remembersRowsAndNeverAMiss() {
        Reference cached = new CachedReference(evens, new CachedReference.Limits(100, Duration.ofHours(1)));

        assertThat(counts(cached, 1, 2)).containsExactly(0, 1);
        assertThat(counts(cached, 2, 1, 4)).containsExactly(1, 0, 1);
        assertThat(asked).containsExactly(1, 2, 1, 4);
    }

    @ParameterizedTest
    @CsvSource({"1, PT1H", "100, PT0S"})
    void forgetsWhatIsTooMuchOrTooOld(int rows, Duration age) {
        Reference cached = new CachedReference(evens, new CachedReference.Limits(rows, age));

        Stream.of(2, 4, 2).forEach(key -> counts(cached, key));

        assertThat(asked).containsExactly(2, 4, 2);
    }

    private static List<Integer> counts(Reference reference, Integer... keys) {
        KeyEncoding encoding = new KeyEncoding(List.of(false));
        return reference
                .lookUp(
                        Stream.of(keys)
                                .map(key -> encoding.key(new Object[] {key}))
                                .toList(),
                        new Budget(100))
                .stream()
                .map(result -> result.rows().size())
                .toList();
    }
}
