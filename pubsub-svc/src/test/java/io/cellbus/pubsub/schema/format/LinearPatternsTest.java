package io.cellbus.pubsub.schema.format;

import static io.cellbus.pubsub.schema.format.Definitions.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.node.TextNode;
import io.cellbus.api.Form;
import io.cellbus.api.Reason;
import io.cellbus.api.v1.Schema;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class LinearPatternsTest {
    private static final String HOSTNAME = "^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.){1,126}[a-z]{2,63}$";
    private static final String GRIN = Character.toString(0x1f600);
    private static final String NO_BREAK = Character.toString(0xa0);

    private static void match(String pattern, String text) {
        Definitions.validate(
                Definitions.compile(Schema.Type.JSON_SCHEMA, "{'pattern':" + TextNode.valueOf(pattern) + "}"),
                Form.JSON,
                Definitions.json(TextNode.valueOf(text).toString()));
    }

    static List<Arguments> patterns() {
        return List.of(
                arguments(HOSTNAME, "subdomain.".repeat(9) + "com", "subdomain.".repeat(9) + "-"),
                arguments(HOSTNAME, "a.".repeat(125) + "com", "a".repeat(64) + ".com"),
                arguments("^(?:\\w{1,64},){0,1000}$", "word,".repeat(500), "word,".repeat(500) + "!"),
                arguments("id-[0-9]{1,200}", "an id-7", "an id-x"),
                arguments("^\\uD83D\\uDE00{2}$", GRIN + GRIN, GRIN),
                arguments("^[\\ud83d\\ude00-\\ud83d\\ude4f]$", GRIN, "a"),
                arguments("^\\u{1F600}\\u0041$", GRIN + "A", GRIN),
                arguments("^\\\\u0041$", "\\u0041", "A"),
                arguments("^.$", GRIN, "\r"),
                arguments("^.$", NO_BREAK, Character.toString(0x2028)),
                arguments("^.$", "\t", Character.toString(0x2029)),
                arguments("^[.]\\.\\Q.\\E$", "...", "..a"),
                arguments("^(?s:.).$", "\ra", "\r\r"),
                arguments("(?s)^(.)(?-s).$", "\ra", "\r\r"),
                arguments(
                        "^\\s+$",
                        NO_BREAK + Character.toString(0xfeff) + Character.toString(0xb),
                        Character.toString(0x85)),
                arguments("^\\S$", GRIN, NO_BREAK),
                arguments("^[\\s-x]+$", NO_BREAK + "-x", "a"),
                arguments("^[^\\s]$", "a", Character.toString(0x3000)),
                arguments("^[\\S ]+$", "a b", NO_BREAK),
                arguments("^[^\\S\\r\\n]$", NO_BREAK, "\n"),
                arguments("(?i)^a[\\s\\S]+$", "A\r" + NO_BREAK + GRIN, "A"));
    }

    @ParameterizedTest
    @MethodSource("patterns")
    void aPatternMeansWhatItDoesInEcmaScript(String pattern, String good, String bad) {
        match(pattern, good);

        assertThat(refused(Reason.SCHEMA_VIOLATION, () -> match(pattern, bad))).contains("pattern");
    }

    @Test
    void aPatternWhoseCaseCannotBeFoldedIsRefused() {
        for (String pattern :
                List.of("(?i)" + Character.toString(0x1c80), "(?i:[\\x80-\\uFFFF])", "(?i)[a-\\x{10000}]")) {
            assertThat(refused(Reason.INVALID_ARGUMENT, () -> match(pattern, "")))
                    .contains("flag i");
        }
    }

    @Test
    void aPatternThatKeepsMostOfItsStatesLiveIsCutOff() {
        refused(Reason.TOO_LARGE, () -> match("(.{0,300}a){1,300}!", "a".repeat(2000)));
    }
}
