package io.cellbus.e2e.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The import rules of the production classes. A module is a package under io.cellbus. */
class ArchitectureTest {
    private static final List<String> LIBRARIES =
            List.of("api", "client", "engine", "expr", "fluxdb", "platform", "sql");
    private static final List<String> SERVICES = List.of("pubsub", "routing", "streaming");
    private static final String CELL = "cell";

    private static final JavaClasses PRODUCTION = new ClassFileImporter()
            .withImportOption(location -> !location.contains("/io/cellbus/e2e/"))
            .importPackages("io.cellbus");

    @Test
    void everyModuleIsCovered() {
        assertThat(PRODUCTION.getPackage("io.cellbus").getSubpackages())
                .map(module -> module.getRelativeName())
                .containsExactlyInAnyOrderElementsOf(Stream.of(LIBRARIES, SERVICES, List.of(CELL))
                        .flatMap(List::stream)
                        .toList());
    }

    @ParameterizedTest
    @FieldSource("SERVICES")
    void noLibraryOrOtherServiceImportsAService(String service) {
        noClasses()
                .that()
                .resideOutsideOfPackages(module(service), module(CELL))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(module(service))
                .check(PRODUCTION);
    }

    @Test
    void nothingImportsTheCell() {
        noClasses()
                .that()
                .resideOutsideOfPackage(module(CELL))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(module(CELL))
                .check(PRODUCTION);
    }

    @Test
    void theClientNeedsNoQuarkusAndNoServerCode() {
        noClasses()
                .that()
                .resideInAnyPackage(module("api"), module("client"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.quarkus..", "io.smallrye..", "jakarta..", module("platform"), module("fluxdb"))
                .check(PRODUCTION);
    }

    @Test
    void onlyFluxdbImportsMinio() {
        noClasses()
                .that()
                .resideOutsideOfPackage(module("fluxdb"))
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.minio..")
                .check(PRODUCTION);
    }

    @Test
    void modulesAndPackagesHaveNoCycles() {
        slices().matching("io.cellbus.(*)..").should().beFreeOfCycles().check(PRODUCTION);
        slices().matching("io.cellbus.(**)").should().beFreeOfCycles().check(PRODUCTION);
    }

    private static String module(String name) {
        return "io.cellbus." + name + "..";
    }
}
