package io.weft.connector.sequence;

import com.google.common.collect.Lists;
import io.weft.plan.ReferencePlan;
import io.weft.record.BadValueException;
import io.weft.record.Field;
import io.weft.record.Names;
import io.weft.record.Texts;
import io.weft.reference.Budget;
import io.weft.reference.JoinKey;
import io.weft.reference.KeyEncoding;
import io.weft.reference.LookupRequest;
import io.weft.reference.LookupResult;
import io.weft.reference.Reference;
import io.weft.reference.list.Ids;
import io.weft.support.ConfigException;
import io.weft.support.RunFailedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A sequence as a reference sees it: rows of the number and then the key's fields. */
public final class SequenceReference implements Reference {
    private final ReferencePlan plan;
    private final SequenceSource source;
    private final Dictionary dictionary;
    private final List<Boolean> padded;

    /** For each field after the number, its place in the dictionary's keys. */
    private final int[] places;

    /** @throws ConfigException if the sequence has another key than the reference says */
    public SequenceReference(ReferencePlan plan, Dictionary dictionary) {
        this.plan = plan;
        this.source = (SequenceSource) plan.source();
        this.dictionary = dictionary;
        this.padded = plan.padded();
        this.places = source.keyFields().stream()
                .mapToInt(name -> Names.indexOf(name, dictionary.fields()))
                .toArray();
        if (IntStream.of(places).anyMatch(place -> place < 0)
                || (!source.restores()
                        && IntStream.of(places).distinct().count()
                                != dictionary.fields().size())) {
            throw new ConfigException(
                    source.endpoint().position(),
                    "The key of the " + source.endpoint() + " is (" + String.join(", ", dictionary.fields())
                            + "), but '"
                            + plan.name() + "' gives (" + String.join(", ", source.keyFields())
                            + "). Use its names, in any order, or a sequence of another name.");
        }
    }

    @Override
    public List<LookupResult> lookUp(List<? extends LookupRequest> requests, Budget budget) {
        List<JoinKey> keys = Lists.transform(requests, LookupRequest::key);
        budget.spend(keys.size());
        return source.restores()
                ? restore(keys)
                : number(keys, source.endpoint().assigns());
    }

    @Override
    public Optional<LookupResult> peek(JoinKey key, Budget budget) {
        return Optional.of((source.restores() ? restore(List.of(key)) : number(List.of(key), false)).get(0));
    }

    private List<LookupResult> number(List<JoinKey> keys, boolean assigns) {
        List<List<String>> spelled = keys.stream().map(this::spell).toList();
        List<Optional<Long>> numbers = new ArrayList<>(dictionary.numbers(spelled));
        List<Integer> unknown = IntStream.range(0, keys.size())
                .filter(i -> numbers.get(i).isEmpty())
                .boxed()
                .toList();
        if (assigns && !unknown.isEmpty()) {
            List<List<String>> claimed = Lists.transform(unknown, spelled::get);
            dictionary.claim(claimed);
            Iterator<Optional<Long>> assigned = dictionary.numbers(claimed).iterator();
            unknown.forEach(i -> numbers.set(i, Optional.of(assigned.next().orElseThrow())));
        }
        List<LookupResult> rows = new ArrayList<>(keys.size());
        for (int i = 0; i < keys.size(); i++) {
            Long number = numbers.get(i).orElse(null);
            rows.add(
                    number == null
                            ? LookupResult.MISS
                            : LookupResult.of(Collections.singletonList(row(number, keys.get(i)))));
        }
        return rows;
    }

    private Object[] row(long number, JoinKey key) {
        return Lists.asList(number, key.values().toArray()).toArray();
    }

    private List<String> spell(JoinKey key) {
        String[] parts = new String[places.length];
        for (int part = 0; part < parts.length; part++) {
            parts[places[part]] = Ids.spell(key.values().get(part), padded.get(part));
        }
        return Arrays.asList(parts);
    }

    private List<LookupResult> restore(List<JoinKey> keys) {
        List<String> numbers =
                keys.stream().map(key -> KeyEncoding.spell(key.values().get(0))).toList();
        List<Optional<List<String>>> found = dictionary.keys(numbers);
        List<LookupResult> rows = new ArrayList<>(keys.size());
        for (int i = 0; i < keys.size(); i++) {
            List<String> key = found.get(i).orElse(null);
            rows.add(
                    key == null
                            ? LookupResult.MISS
                            : LookupResult.of(Collections.singletonList(row(Long.parseLong(numbers.get(i)), key))));
        }
        return rows;
    }

    private Object[] row(long number, List<String> key) {
        Object[] row = new Object[places.length + 1];
        row[0] = number;
        for (int field = 1; field < row.length; field++) {
            Field declared = plan.type().field(field);
            try {
                row[field] = Texts.parse(key.get(places[field - 1]), declared.type());
            } catch (BadValueException unfit) {
                throw new RunFailedException(
                        "The number " + number + " of the " + source.endpoint() + " cannot be restored: "
                                + declared.name() + ": " + unfit.getMessage() + ". Declare it VARCHAR under 'types'.",
                        unfit);
            }
        }
        return row;
    }
}
