package io.cellbus.expr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Resources;
import io.cellbus.api.CellbusException;
import io.cellbus.api.Message;
import io.cellbus.api.Reason;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs cases.txt. Each of its lines is a payload for the cases after it, or an expression and what it gives. */
class CasesTest {
    static List<String[]> cases() throws IOException {
        List<String[]> cases = new ArrayList<>();
        String payload = "{}";
        for (String line : Resources.readLines(Resources.getResource("cases.txt"), StandardCharsets.UTF_8)) {
            if (line.startsWith("payload ")) {
                payload = line.substring("payload ".length());
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                String[] sides = line.split(" => ", 2);
                cases.add(new String[] {sides[0], sides[1], payload});
            }
        }
        return cases;
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("cases")
    void givesWhatTheFileSays(String source, String expected, String payload) {
        if (expected.startsWith("refused: ")) {
            assertThatThrownBy(() -> Notation.expression(source))
                    .as(source)
                    .matches(failure -> CellbusException.is(failure, Reason.INVALID_ARGUMENT))
                    .hasMessageContaining(expected.substring("refused: ".length()));
        } else {
            assertThat(Trials.run(source, payload)).as(source).isEqualTo(expected);
            assertThat(Trials.run(source, Message.text(payload))).as(source).isEqualTo(expected);
        }
    }
}
