package io.weft.merge.reject;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.format.json.JsonText;
import io.weft.plan.InputPlan;
import io.weft.record.RecordType;
import java.util.List;

/** Spells a row of a database input for its reject: the columns in use, as a JSON object. */
final class DatabaseRecords {
    private DatabaseRecords() {}

    static byte[] original(InputPlan input, Object[] row) {
        List<Integer> used = input.projection().used().stream().sorted().toList();
        RecordType type =
                new RecordType(used.stream().map(input.source().type()::field).toList());
        return JsonText.write(used.stream().map(field -> row[field]).toArray(), type)
                .getBytes(UTF_8);
    }
}
