package io.cellbus.sql.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cellbus.api.CellbusException;
import io.cellbus.api.stored.Plan;
import io.cellbus.sql.query.PlanText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs the case files through the planner and the engine. */
class QueryCasesTest {
    private static final Path CASES = Path.of("src/test/resources/queries");

    @TestFactory
    Stream<DynamicTest> cases() throws IOException {
        return CaseFile.readAll(CASES).stream().flatMap(file -> {
            Workspace workspace = new Workspace(file.streams());
            return file.cases().stream()
                    .map(given -> DynamicTest.dynamicTest(file.name() + ":" + given.line(), () -> {
                        if (given.bounded()) {
                            check(workspace, given, true, file.name());
                        }
                        if (given.continuous()) {
                            check(workspace, given, false, file.name());
                        }
                    }));
        });
    }

    @Test
    void everyExampleInTheManualIsACase() throws IOException {
        List<String> statements = CaseFile.readAll(CASES).stream()
                .flatMap(file -> file.cases().stream())
                .map(CaseFile.Case::sql)
                .toList();
        List<String> examples = Pattern.compile("(?s)```sql\n(.*?)\n```")
                .matcher(Files.readString(Path.of("../../docs/sql.md")))
                .results()
                .map(example -> example.group(1))
                .toList();

        assertThat(examples).isNotEmpty().isSubsetOf(statements);
    }

    private static void check(Workspace workspace, CaseFile.Case given, boolean bounded, String file) {
        String place = file + ":" + given.line() + (bounded ? ", bounded" : ", continuous");
        if (given.outcome() == CaseFile.Outcome.ERROR) {
            assertThatThrownBy(() -> workspace.plan(given.sql(), bounded), "%s", place)
                    .isInstanceOf(CellbusException.class)
                    .hasMessageContainingAll(given.expected().toArray(String[]::new));
            return;
        }
        Plan plan = workspace.plan(given.sql(), bounded);
        String text = PlanText.of(plan);
        if (given.outcome() == CaseFile.Outcome.PLAN) {
            assertThat(text).as(place).containsSubsequence(given.expected());
        } else if (!bounded) {
            assertThat(Workspace.compacted(plan, workspace.runWhole(plan)))
                    .as("%s%n%s", place, text)
                    .containsExactlyInAnyOrderElementsOf(given.expected());
            assertThat(Workspace.compacted(plan, workspace.runInterrupted(plan)))
                    .as("%s, interrupted%n%s", place, text)
                    .containsExactlyInAnyOrderElementsOf(given.expected());
        } else if (given.ordered()) {
            assertThat(workspace.runWhole(plan).take())
                    .as("%s%n%s", place, text)
                    .isEqualTo(given.expected());
        } else {
            assertThat(workspace.runWhole(plan).take())
                    .as("%s%n%s", place, text)
                    .containsExactlyInAnyOrderElementsOf(given.expected());
        }
    }
}
