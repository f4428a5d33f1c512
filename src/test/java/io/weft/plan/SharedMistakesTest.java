package io.weft.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedMistakesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {xref: 'a b', match: {old_id: t.id}}                            | {file: o.csv, copy: t}                               | must be up to 120 letters
            {xref: a, match: {old_id: t.day}}                               | {file: o.csv, copy: t}                               | CAST(t.day AS VARCHAR)
            {xref: a, match: {id: t.id}}                                    | {file: o.csv, copy: t}                               | has no field 'id'
            {xref: a, mode: append, match: {old_id: t.id}}                  | {file: o.csv, copy: t}                               | no setting 'mode'
            {xref: a, match: {old_id: t.id}}                                | {xref: a, copy: t}                                   | old_id and new_id and no others
            {xref: a, match: {old_id: t.id}}                                | {xref: a, fields: {old_id: t.id, new_id: t.day}}     | new_id is DATE
            {xref: a, match: {old_id: t.id}}                                | {sequence: a, copy: t}                               | is for references
            {xref: a, match: {old_id: "XREF_READ(t.id, t.id)"}}             | {file: o.csv, copy: t}                               | in single quotes
            {xref: a, match: {old_id: "XREF_READ('a', t.day)"}}             | {file: o.csv, copy: t}                               | text or a number
            {sequence: a, match: {number: t.id}}                            | {file: o.csv, copy: t}                               | assign: false
            {sequence: a, assign: false, match: {number: t.id}}             | {file: o.csv, copy: t}                               | would never match
            {sequence: a, types: {id: INT}, match: {id: t.id}}              | {file: o.csv, copy: t}                               | would never match
            {sequence: a, match: {id: t.id, ID: t.day}}                     | {file: o.csv, copy: t}                               | twice
            """)
    void eachIsNamedWithItsFix(String reference, String output, String message, @TempDir Path folder) {
        Job job = new Job(folder).write("in.csv", "id,day\n").topology("""
                name: any
                input: {name: t, file: in.csv, types: {day: DATE}}
                references: {r: %s}
                outputs: {out: %s}
                """.formatted(reference, output));

        assertThat(job.command("check").expect(2).err()).contains(message);
    }
}
