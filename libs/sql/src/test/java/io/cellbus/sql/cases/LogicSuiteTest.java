package io.cellbus.sql.cases;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.cellbus.api.CellbusException;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** A seeded sample of sqllogictest's expression and aggregate files. docs/sql.md gives its counts. */
class LogicSuiteTest {
    private static final int FILES = Integer.getInteger("logic.files", 5);
    private static final int QUERIES_A_FILE = Integer.getInteger("logic.queries", 100);

    @Test
    void expressions() throws IOException {
        assertThat(run("expr", 120)).isEqualTo(Map.of("passed", FILES * QUERIES_A_FILE));
    }

    @Test
    void aggregates() throws IOException {
        assertThat(run("aggregates", 130)).isEqualTo(Map.of("passed", FILES * QUERIES_A_FILE));
    }

    @Test
    void aWrongAnswerDoesNotPass() {
        assertThat(outcome(new Workspace(List.of()), new LogicScript.Question("SELECT 1 + 1", List.of("3"))))
                .startsWith("wrong");
    }

    /** How many queries had each outcome. */
    private static Map<String, Integer> run(String suite, int files) throws IOException {
        Random random = new Random(1);
        Map<String, Integer> outcomes = new TreeMap<>();
        for (int file : random.ints(0, files).distinct().limit(FILES).toArray()) {
            LogicScript script = LogicScript.read("test/random/" + suite + "/slt_good_" + file + ".test");
            Workspace workspace = new Workspace(script.tables());
            random.ints(0, script.questions().size())
                    .distinct()
                    .limit(Math.min(QUERIES_A_FILE, script.questions().size()))
                    .forEach(query ->
                            outcomes.merge(outcome(workspace, script.questions().get(query)), 1, Integer::sum));
        }
        return outcomes;
    }

    private static String outcome(Workspace workspace, LogicScript.Question question) {
        try {
            List<String> rows =
                    workspace.runWhole(workspace.plan(question.sql(), true)).take();
            if (question.isAnsweredBy(Lists.transform(rows, LogicSuiteTest::integers))) {
                return "passed";
            }
            return "wrong: " + question + " " + rows;
        } catch (CellbusException e) {
            return "refused: " + e.problem().getDetail().replaceFirst("Line \\d+, column \\d+: ", "");
        }
    }

    /** The files give every value as an integer, cut toward zero. */
    private static List<String> integers(String row) {
        return Splitter.on(',')
                .splitToStream(row.replaceAll("\"(?:[^\"\\\\]|\\\\.)*+\":|[{}]", ""))
                .map(value -> value.equals("null")
                        ? "NULL"
                        : new BigDecimal(value).toBigInteger().toString())
                .toList();
    }
}
