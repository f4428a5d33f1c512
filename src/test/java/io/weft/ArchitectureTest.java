package io.weft;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.weft");

    @Test
    void importsRunOneWay() {
        slices().matching("io.weft.format.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void theMergeAndItsPlanImportNothingOfKafka() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "io.weft.merge..",
                        "io.weft.plan..",
                        "io.weft.topology..",
                        "io.weft.format..",
                        "io.weft.expression..",
                        "io.weft.store..",
                        "io.weft.support..",
                        "io.weft.reference..",
                        "io.weft.record..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.kafka..", "io.weft.connector.kafka..")
                .check(PRODUCT);
    }

    @Test
    void kafkaStreamsIsUsedThroughItsPublicInterfaces() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.kafka.streams..internals..")
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "org.apache.calcite.., io.weft.expression..",
        "org.apache.avro.., io.weft.format..",
        "org.snakeyaml.., io.weft.topology.yaml..",
        "picocli.., io.weft.cli..",
        "kafka.., io.weft.runtime.broker..",
        "io.micrometer.., io.weft.observe..",
        "org.eclipse.jetty.., io.weft.observe.http.."
    })
    void eachLibraryStaysInItsPackage(String library, String home) {
        noClasses()
                .that()
                .resideOutsideOfPackage(home)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library)
                .check(PRODUCT);
    }
}
