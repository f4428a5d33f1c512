package io.weft.cli.test;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.testing.Job;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestGroupsTest {
    @Test
    void groupsCoverAllRowsOfAllRecordsAndAFailedOneIsARejectThatNamesIt(@TempDir Path folder) {
        Job job = new Job(folder).topology("""
                name: orders
                input: {name: o, topic: orders, types: {id: INT, shop: VARCHAR, code: CHAR(3), at: DOUBLE}}
                references:
                  line: {file: absent.csv, types: {id: INT, qty: INT}, match: {id: o.id}, multiple: all}
                outputs:
                  shops:
                    topic: shops
                    groupBy: [o.shop]
                    fields:
                      counts: {orders: COUNT(*), lines: COUNT(line.*)}
                      qty: SUM(line.qty)
                      ratio: 6 / (COUNT(*) - 3)
                      known: "CASE WHEN o.shop IN ('a', 'b') AND COUNT(*) > 0 THEN COALESCE(o.shop, '?') END"
                      at: SUM(o.at)
                  codes: {topic: codes, groupBy: [o.code, o.id > 0], fields: {c: o.code, n: COUNT(*)}}
                  none: {file: none.csv, where: o.id < 0, groupBy: [], fields: {n: COUNT(*), top: MAX(o.id)}}
                  sorted: {file: sorted.csv, orderBy: [shop DESC NULLS FIRST], fields: {id: o.id, shop: o.shop}}
                """).write("job.test.yaml", """
                topology: job.yaml
                references:
                  line: [{id: 1, qty: 2}, {id: 1, qty: 3}, {id: 2, qty: 10}]
                tests:
                  one:
                    input:
                      - {id: 1, shop: a, code: x, at: 0.1}
                      - {id: 2, shop: a, code: "x ", at: 0.2}
                      - {id: 3, code: x}
                      - {id: 4, shop: b, code: x}
                      - {id: 5, shop: b, code: x}
                      - {id: 6, shop: b, code: x}
                    outputs:
                      shops:
                        - {_key: a, counts: {orders: 2, lines: 3}, qty: 15, ratio: -6, known: a, at: 0.3}
                        - {_key: "\\0", counts: {orders: 1, lines: 0}, qty: null, known: null, at: null}
                      codes: [{_key: '{"c":"x","key2":true}', n: 6}]
                      none: [{n: 0, top: null}]
                      sorted: [{id: 3}, {id: 4}, {id: 5}, {id: 6}, {id: 1}, {id: 2}]
                    rejects: [{reason: expression, message: 'for the group {"shop":"b"}'}]
                """);
        assertThat(job.weft("test", job.path("job.test.yaml").toString())
                        .expect(0)
                        .out())
                .contains("1 passed, 0 failed");
    }
}
