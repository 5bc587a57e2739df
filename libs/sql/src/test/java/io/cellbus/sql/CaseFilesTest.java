package io.cellbus.sql;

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
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the files in cases/. A line is a comment (#), a part of the message for the lines below (@), or SQL followed by
 * "==>" and its verdict or the start of its refusal. SQL alone must be TRUE.
 */
class CaseFilesTest {
    private static final String ARROW = "==>";

    @TestFactory
    Stream<DynamicTest> fields() throws IOException {
        return cases("fields");
    }

    @TestFactory
    Stream<DynamicTest> operators() throws IOException {
        return cases("operators");
    }

    @TestFactory
    Stream<DynamicTest> functions() throws IOException {
        return cases("functions");
    }

    @TestFactory
    Stream<DynamicTest> refusals() throws IOException {
        return cases("refusals");
    }

    private static Stream<DynamicTest> cases(String file) throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        Message message = Message.json("{}");
        for (String line :
                Resources.readLines(Resources.getResource("cases/" + file + ".txt"), StandardCharsets.UTF_8)) {
            if (line.startsWith("@")) {
                message = changed(message, line);
            } else if (!line.isBlank() && !line.startsWith("#")) {
                Message current = message;
                tests.add(DynamicTest.dynamicTest(line, () -> check(line, current)));
            }
        }
        return tests.stream();
    }

    private static Message changed(Message message, String line) {
        String[] words = line.split(" ", 2);
        return switch (words[0]) {
            case "@json" -> Message.json(words[1]);
            case "@text" -> Message.text(words[1]);
            case "@key" -> message.withKey(words[1]);
            case "@subject" -> message.withSubject(words[1]);
            case "@header" -> message.withHeader(words[1].split("=", 2)[0], words[1].split("=", 2)[1]);
            default -> throw new IllegalArgumentException(line);
        };
    }

    private static void check(String line, Message message) {
        String[] parts = line.split(ARROW, 2);
        String sql = parts[0].stripTrailing();
        String expected = parts.length == 1 ? "TRUE" : parts[1].strip();
        if (Character.isDigit(expected.charAt(0))) {
            assertThatThrownBy(() -> SqlConditions.compile(sql), "%s", sql)
                    .as(sql)
                    .matches(failure -> CellbusException.is(failure, Reason.INVALID_ARGUMENT))
                    .hasMessageStartingWith("Line 1, column " + expected);
        } else {
            assertThat(Verdicts.of(sql, message)).as(sql).isEqualTo(expected);
        }
    }
}
