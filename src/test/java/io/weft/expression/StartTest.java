package io.weft.expression;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.weft.record.RecordType;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Starting Calcite takes longer than all the rest of planning, so plain reads must do without it. */
class StartTest {
    public static final class PlainReads implements Supplier<List<String>> {
        @Override
        public List<String> get() {
            Scope pipes = Scope.of(new Scope.Pipe(
                    "order", 0, RecordType.of(SqlTypes.field("first name", "ROW(a DECIMAL(4,2))")), List.of()));
            Scope scope = pipes.withKeys(List.of(Expressions.compile("order.\"first name\"", pipes)));
            return Stream.of("ORDER.\"first name\".a", "order._matched", "_key[ 1 ]")
                    .map(text -> Expressions.compile(text, scope).type().toString())
                    .toList();
        }
    }

    @Test
    void plainReadsLoadNoCalciteClass() throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : Splitter.on(File.pathSeparator).split(System.getProperty("java.class.path"))) {
            classPath.add(Path.of(entry).toUri().toURL());
        }
        List<String> loaded = new ArrayList<>();
        try (URLClassLoader fresh =
                new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
                    @Override
                    protected Class<?> findClass(String name) throws ClassNotFoundException {
                        loaded.add(name);
                        return super.findClass(name);
                    }
                }) {
            Supplier<?> reads = (Supplier<?>)
                    fresh.loadClass(PlainReads.class.getName()).getConstructor().newInstance();
            assertThat(reads.get()).isEqualTo(List.of("DECIMAL(4,2)", "BOOLEAN", "ROW(a DECIMAL(4,2))"));
        }
        assertThat(loaded)
                .contains(Expressions.class.getName())
                .noneMatch(name -> name.startsWith("org.apache.calcite"));
    }
}
