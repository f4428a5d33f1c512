package io.weft.support.sort;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiskSortTest {
    @TempDir
    private Path folder;

    @Test
    void manyRunsMergeStablyAndLeaveNoFile() throws IOException {
        Random random = new Random(1);
        List<String> added = new ArrayList<>();
        List<String> sorted = new ArrayList<>();
        try (DiskSort sort = new DiskSort(folder, 20_000)) {
            for (int i = 0; i < 20_000; i++) {
                String key = "é9z".substring(random.nextInt(4)).repeat(random.nextInt(4));
                String value = i + "-".repeat(i % 1000 == 0 ? 50_000 : 0);
                sort.add(key.getBytes(UTF_8), value.getBytes(UTF_8));
                added.add(key + ":" + value);
            }
            sort.forEach((key, value) -> sorted.add(new String(key, UTF_8) + ":" + new String(value, UTF_8)));
        }
        added.sort(Comparator.comparing(entry -> entry.substring(0, entry.indexOf(':'))));
        assertThat(sorted).isEqualTo(added);
        assertThat(folder).isEmptyDirectory();
    }
}
